"""A PostgreSQL server in a scratch folder, reachable only through a private socket."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Callable, Iterator, Mapping, Optional, Sequence

from scratch.installation import Installation, ScratchError, clean_environment, server_account

SUPERUSER = "postgres"
PORT = 5432
PATIENCE_SECONDS = 120
DEFAULT_SETTINGS = {
    "listen_addresses": "",
    "port": str(PORT),
    "timezone": "UTC",
    "jit": "off",
    # The data is thrown away, and what a killed process wrote is still in the kernel's cache.
    "fsync": "off",
}


def wait_until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise ScratchError(f"timed out waiting until {what}")
        time.sleep(0.02)


def _living_processes() -> dict[int, int]:
    """The parent of each process that has not yet exited."""
    listing = subprocess.check_output(["ps", "-A", "-o", "pid=,ppid=,stat="], text=True)
    rows = (line.split() for line in listing.splitlines())
    return {int(process): int(parent) for process, parent, state in rows if state[0] != "Z"}


class Server:
    def __init__(self, installation: Installation) -> None:
        self.installation = installation
        self.folder = installation.new_folder()
        self.data_folder = self.folder / "data"
        self.log_file = self.folder / "server.log"
        self._postmaster: Optional["subprocess.Popen[bytes]"] = None

    def environment(self, database: str = "postgres") -> dict[str, str]:
        """An environment in which PostgreSQL's client programs reach this server."""
        return clean_environment() | {
            "PGHOST": str(self.folder),
            "PGPORT": str(PORT),
            "PGUSER": SUPERUSER,
            "PGDATABASE": database,
            "PGCLIENTENCODING": "UTF8",
        }

    def run(self, program: str, *arguments: str, database: str = "postgres") -> str:
        """Run one of PostgreSQL's programs as the server's account, and return its output."""
        result: "subprocess.CompletedProcess[str]" = subprocess.run(
            [self.installation.program(program), *arguments],
            env=self.environment(database),
            cwd=self.folder,
            capture_output=True,
            text=True,
            **server_account(),
        )
        if result.returncode != 0:
            raise ScratchError(f"{program} failed:\n{result.stdout}{result.stderr}")
        return result.stdout

    def psql(self, *arguments: str, folder: Optional[Path] = None) -> int:
        """Run psql on the caller's terminal, and return its exit status."""
        command = [str(self.installation.program("psql")), "--no-psqlrc", *arguments]
        locale = {name: os.environ[name] for name in ("LANG", "LC_ALL") if name in os.environ}
        history = {"PSQL_HISTORY": str(self.folder / "history")}
        return subprocess.call(command, env=self.environment() | locale | history, cwd=folder)

    def initialize(self, options: Sequence[str]) -> None:
        fixed = ("--no-sync", "--auth=trust", "--encoding=UTF8", "--no-locale")
        self.run("initdb", *fixed, f"--username={SUPERUSER}", *options, str(self.data_folder))

    def follow(self, primary: "Server") -> None:
        """Become a streaming standby of primary."""
        options = ("--no-sync", "--checkpoint=fast", "--write-recovery-conf")
        self.run("pg_basebackup", *options, f"--host={primary.folder}", f"-D{self.data_folder}")

    def configure(self, settings: Mapping[str, str]) -> None:
        with open(self.data_folder / "postgresql.conf", "a") as configuration:
            for name, value in settings.items():
                configuration.write(f"{name} = '{value}'\n")

    def start(self) -> None:
        # In a session of its own, the server does not receive the terminal's Ctrl-C.
        with open(self.log_file, "ab") as log:
            self._postmaster = subprocess.Popen(
                [self.installation.program("postgres"), "-D", self.data_folder],
                env=clean_environment(),
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                **server_account(),
            )
        self.wait_until_ready()

    def wait_until_ready(self) -> None:
        def is_ready() -> bool:
            if self._postmaster is None or self._postmaster.poll() is not None:
                raise ScratchError(f"the server is not running:\n{self.log_tail()}")
            probe = [str(self.installation.program("pg_isready")), "--quiet"]
            return subprocess.call(probe, env=self.environment()) == 0

        wait_until(is_ready, "the server accepts connections")

    def stop(self, cleanly: bool = True) -> None:
        if self._postmaster is not None:
            self._postmaster.send_signal(signal.SIGINT if cleanly else signal.SIGQUIT)
            self._postmaster.wait(PATIENCE_SECONDS)
            self._postmaster = None

    def kill(self) -> None:
        """End all of the server's processes with SIGKILL."""
        assert self._postmaster is not None
        postmaster = self._postmaster.pid
        # Stopped first, so that it neither starts nor reaps a child after the listing.
        os.kill(postmaster, signal.SIGSTOP)
        children = {child for child, parent in _living_processes().items() if parent == postmaster}
        for process in (*children, postmaster):
            with suppress(ProcessLookupError):
                os.kill(process, signal.SIGKILL)
        self._postmaster.wait()
        self._postmaster = None
        wait_until(lambda: children.isdisjoint(_living_processes()), "the backends have exited")

    def log_tail(self, lines: int = 40) -> str:
        return "\n".join(self.log_file.read_text(errors="replace").splitlines()[-lines:])


@contextmanager
def scratch_server(
    installation: Installation,
    settings: Optional[Mapping[str, str]] = None,
    initdb_options: Sequence[str] = (),
    primary: Optional[Server] = None,
) -> Iterator[Server]:
    """Run a new server, or a standby of primary, until the block ends."""
    server = Server(installation)
    if primary is None:
        server.initialize(initdb_options)
    else:
        server.follow(primary)
    socket = {"unix_socket_directories": str(server.folder)}
    server.configure({**DEFAULT_SETTINGS, **socket, **(settings or {})})
    try:
        server.start()
        yield server
    finally:
        server.stop(cleanly=False)


def run_script(main: Callable[[], int]) -> None:
    """Exit with main's status, and without a traceback when set-up fails or the user gives up."""
    try:
        sys.exit(main())
    except ScratchError as error:
        sys.exit(f"snowprune: {error}")
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)

"""A private copy of a PostgreSQL installation, with the extension built and installed in it.

PostgreSQL finds its libraries and shared files relative to its own executable, so a tree with the
same shape as the real installation works from anywhere.
"""

import fcntl
import os
import pwd
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Iterator

CHECKOUT = Path(__file__).resolve().parents[2]
PG_CONFIG = os.environ.get("PG_CONFIG", "pg_config")

# These resolve symbolic links to find where they are, so they must be real copies.
RELOCATED_PROGRAMS = ("postgres", "initdb")
# A socket's whole path must fit in about 100 bytes.
LONGEST_TEMPORARY_FOLDER = 40


class ScratchError(Exception):
    """The scratch installation or one of its servers could not be set up."""


def pg_config(option: str) -> str:
    return subprocess.check_output([PG_CONFIG, f"--{option}"], text=True).strip()


def suite_program(suite: str, name: str) -> Path:
    """One of the test drivers that are installed beside PGXS."""
    return Path(pg_config("pgxs")).parents[1] / "test" / suite / name


def clean_environment() -> dict[str, str]:
    """The environment without anything that could lead a program to the user's own server."""
    ignored = ("PG", "PSQL", "LC_", "LANG", "MAKELEVEL", "MAKEFLAGS", "MFLAGS")
    return {name: value for name, value in os.environ.items() if not name.startswith(ignored)}


def server_account() -> dict[str, Any]:
    """Arguments for subprocess that drop root's rights, with which PostgreSQL refuses to run."""
    if os.geteuid() != 0:
        return {}
    account = pwd.getpwnam("nobody")
    return {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}


def server_can_enter(folder: Path) -> bool:
    return subprocess.run(["test", "-x", str(folder)], **server_account()).returncode == 0


def make_command(*arguments: str) -> list[str]:
    return ["make", "-s", "-C", str(CHECKOUT), f"PG_CONFIG={PG_CONFIG}", *arguments]


class Installation:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._root = folder / "root"
        self._programs = Path(pg_config("bindir"))

    def program(self, name: str) -> Path:
        if name in RELOCATED_PROGRAMS:
            return self._relocated(self._programs) / name
        return self._programs / name

    def new_folder(self) -> Path:
        """An empty folder that only the server's account can enter."""
        folder = Path(tempfile.mkdtemp(prefix="", dir=self.folder))
        if account := server_account():
            os.chown(folder, account["user"], account["group"])
        return folder

    def populate(self) -> None:
        if not server_can_enter(self._programs):
            raise ScratchError(f'the server runs as "nobody", who cannot read {self._programs}')
        self._install_extension()
        self._relocated(self._programs).mkdir(parents=True, exist_ok=True)
        for name in RELOCATED_PROGRAMS:
            shutil.copy(self._programs / name, self.program(name))
        for option in ("sharedir", "pkglibdir"):
            original = Path(pg_config(option))
            self._link_contents(original)
            if (self._programs.parent / "conda-meta").is_dir():
                self._rewrite_built_in_path(original)
        for folder, _, _ in os.walk(self.folder):
            os.chmod(folder, 0o755)

    def _relocated(self, path: Path) -> Path:
        return self._root / path.relative_to(path.anchor)

    def _install_extension(self) -> None:
        print(f"Building snowprune for {pg_config('version')}", file=sys.stderr, flush=True)
        command = make_command(f"-j{os.cpu_count() or 1}", "install", f"DESTDIR={self._root}")
        # Runs for different servers link the same snowprune.so, so they take turns.
        with open(CHECKOUT / "Makefile") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if subprocess.run(command, env=clean_environment()).returncode != 0:
                raise ScratchError("could not build the extension")

    def _rewrite_built_in_path(self, original: Path) -> None:
        """conda writes absolute paths into padded slots of the program, which then cannot move."""
        new = bytes(self._relocated(original)) + b"\0"
        old = bytes(original).ljust(len(new), b"\0")
        program = self.program("postgres")
        program.write_bytes(program.read_bytes().replace(old, new))

    def _link_contents(self, original: Path) -> None:
        copy = self._relocated(original)
        copy.mkdir(parents=True, exist_ok=True)
        for entry in original.iterdir():
            link = copy / entry.name
            if link.is_dir() and not link.is_symlink():
                self._link_contents(entry)
            elif not os.path.lexists(link) and not entry.name.startswith("snowprune"):
                link.symlink_to(entry)


def _temporary_parent() -> Path:
    preferred = Path(tempfile.gettempdir())
    usable = len(str(preferred)) <= LONGEST_TEMPORARY_FOLDER and server_can_enter(preferred)
    return preferred if usable else Path("/tmp")


@contextmanager
def scratch_installation() -> Iterator[Installation]:
    """Build and install into a new folder, which is removed however the block ends."""
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    with tempfile.TemporaryDirectory(prefix="snowprune-", dir=_temporary_parent()) as folder:
        installation = Installation(Path(folder))
        installation.populate()
        yield installation

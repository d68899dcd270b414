"""Runs the server's regression and isolation suites on a scratch server."""

import os
import re
import shutil
import subprocess
from contextlib import closing
from dataclasses import dataclass

from scratch.installation import pg_config, server_account, suite_program
from scratch.session import Session

SETTINGS = {
    # It would change plans, and where heap puts rows, at moments of its own.
    "autovacuum": "off",
    "max_prepared_transactions": "10",
}
RECOVERY_SECONDS = 5
LIBRARIES = ("src/test/regress/regress.c", "contrib/spi/refint.c", "contrib/spi/autoinc.c")


@dataclass(frozen=True)
class Suite:
    name: str
    driver: str
    schedule: str
    script_pattern: str
    unscheduled: tuple[str, ...] = ()


REGRESSION = Suite("regress", "pg_regress", "parallel_schedule", "sql/{}.sql")
ISOLATION = Suite(
    "isolation",
    "pg_isolation_regress",
    "isolation_schedule",
    "specs/{}.spec",
    ("prepared-transactions", "prepared-transactions-cic"),
)
SUITES = (REGRESSION, ISOLATION)


class SuiteRunner:
    """Holds a copy of the source that the server's account can read, with its C modules built."""

    def __init__(self, installation, source):
        self.folder = installation.new_folder() / "source"
        shutil.copytree(source, self.folder)
        compiler = [os.environ.get("CC", "cc"), "-shared", "-fPIC", "-D_GNU_SOURCE"]
        headers = [f"-I{pg_config(option)}" for option in ("includedir-server", "includedir")]
        for file in (self.folder / name for name in LIBRARIES):
            library = self.folder / f"{file.stem}.so"
            options = ["-DREFINT_VERBOSE", "-o", library]
            subprocess.run([*compiler, *headers, *options, file], check=True)

    def _inputs(self, suite):
        return self.folder / "src" / "test" / suite.name

    def scripts(self, suite):
        """The text of each test, by its name."""
        schedule = (self._inputs(suite) / suite.schedule).read_text()
        names = " ".join(re.findall(r"^test: (.*)", schedule, re.MULTILINE)).split()
        return {
            name: read_text(self._inputs(suite) / suite.script_pattern.format(name))
            for name in (*names, *suite.unscheduled)
        }

    def run(self, suite, server, results):
        """Put the tests' output in results, and return how many gave what upstream expects."""
        outputs = server.installation.new_folder()
        is_ready = server.installation.program("pg_isready")
        # Otherwise a crash would fail every test that starts while the server recovers.
        launcher = f"""sh -c '"$0" -q || sleep {RECOVERY_SECONDS}; exec "$@"' {is_ready}"""
        command = [
            suite_program(suite.name, suite.driver),
            f"--bindir={pg_config('bindir')}",
            f"--inputdir={self._inputs(suite)}",
            f"--outputdir={outputs}",
            f"--dlpath={self.folder}",
            f"--schedule={self._inputs(suite) / suite.schedule}",
            "--max-connections=1",
            f"--launcher={launcher}",
            *suite.unscheduled,
        ]
        environment = server.environment()
        run = subprocess.run(
            command, env=environment, cwd=outputs, capture_output=True, **server_account()
        )
        # Status 1 says only that some output differs from upstream's.
        assert run.returncode in (0, 1), run.stdout.decode() + run.stderr.decode()
        shutil.copytree(outputs / "results", results)
        (results / "driver.log").write_bytes(run.stdout)
        return run.stdout.count(b" ... ok ")


def read_text(path):
    return path.read_bytes().decode(errors="backslashreplace")


def install_in_templates(server):
    with closing(Session(server)) as session:
        session.run("ALTER DATABASE template0 ALLOW_CONNECTIONS true")
        for template in ("template0", "template1"):
            with closing(Session(server, template)) as template_session:
                template_session.run("CREATE EXTENSION snowprune")
        session.run("ALTER DATABASE template0 ALLOW_CONNECTIONS false")


def access_methods_in_use(server):
    """Those of some tables that the regression suite creates first and leaves behind."""
    with closing(Session(server, "regression")) as session:
        rows = session.run(
            "SELECT DISTINCT amname FROM pg_class JOIN pg_am ON pg_am.oid = relam "
            "WHERE relname IN ('tenk1', 'onek', 'int4_tbl')"
        )
    return [name for (name,) in rows]

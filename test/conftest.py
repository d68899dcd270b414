"""Fixtures: one installation and one shared server a run, and a fresh database a test."""

import itertools
from contextlib import ExitStack, closing

import pytest

from scratch.installation import scratch_installation
from scratch.server import scratch_server
from scratch.session import Session
from support.server_log import check_log

SHARED_SETTINGS = {"autovacuum": "off", "max_prepared_transactions": "4"}
# A statement that hangs must fail its test rather than stall the run.
TIME_LIMIT = {"statement_timeout": "120s"}

database_numbers = itertools.count()


def pytest_addoption(parser):
    parser.addoption("--accept", action="store_true", help="rewrite expected/*.out")


def pytest_unconfigure(config):
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter is not None:
        passed, failed, errors = (reporter.stats.get(n, []) for n in ("passed", "failed", "error"))
        failures = {report.nodeid for report in failed + errors}
        successes = {report.nodeid for report in passed} - failures
        reporter.write_line(f"{len(successes)} passed, {len(failures)} failed")


@pytest.fixture(scope="session")
def installation():
    with scratch_installation() as installation:
        yield installation


@pytest.fixture(scope="session")
def shared_server(installation):
    with scratch_server(installation, SHARED_SETTINGS | TIME_LIMIT) as server:
        yield server


@pytest.fixture
def new_database(shared_server):
    """A function that creates a database with the extension, and returns its name."""
    log_start = shared_server.log_file.stat().st_size
    names = []

    def create():
        names.append(f"test_{next(database_numbers)}")
        with closing(Session(shared_server)) as session:
            session.run(f"CREATE DATABASE {names[-1]}")
        with closing(Session(shared_server, names[-1])) as session:
            session.run("CREATE EXTENSION snowprune")
        return names[-1]

    yield create
    shared_server.wait_until_ready()
    check_log(shared_server, log_start)
    with closing(Session(shared_server)) as session:
        for name in names:
            session.run(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture
def connect(shared_server, new_database):
    """A function that opens one more connection to this test's database."""
    database = new_database()
    with ExitStack() as sessions:
        yield lambda: sessions.enter_context(closing(Session(shared_server, database)))


@pytest.fixture
def session(connect):
    return connect()


@pytest.fixture
def own_server(installation):
    """A function that starts a server which the test may configure, stop or kill."""
    with ExitStack() as servers:

        def start(settings=None, **options):
            server = servers.enter_context(
                scratch_server(installation, TIME_LIMIT | (settings or {}), **options)
            )
            servers.callback(check_log, server)
            if "primary" not in options:
                with closing(Session(server)) as session:
                    session.run("CREATE EXTENSION snowprune")
            return server

        yield start

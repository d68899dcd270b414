"""What survives when every process of the server is killed."""

import random
import time
from contextlib import closing

import pytest

from scratch.session import Session
from support import batches
from support.batches import BULK, SMALL, Traffic, visible_batches
from support.inspection import assert_sound
from support.transfers import Transfers

CRASHES = 5
MINIMAL_WAL = {"wal_level": "minimal", "max_wal_senders": "0"}
# Few buffers and frequent checkpoints leave the file with a mixture of old and new pages.
RESTLESS = {"shared_buffers": "2MB", "min_wal_size": "2MB", "max_wal_size": "2MB"}
INITDB_OPTIONS = ("--data-checksums", "--wal-segsize=1")

each_configuration = pytest.mark.parametrize(
    "settings", [{}, RESTLESS, RESTLESS | MINIMAL_WAL], ids=["default", "restless", "minimal_wal"]
)


def crash_and_reconnect(server):
    server.kill()
    server.start()
    return closing(Session(server))


def kill_repeatedly(server, workload, commits):
    for crash in range(CRASHES):
        with workload.running(seed=crash, commits=commits, until_crash=True):
            time.sleep(random.Random(crash).uniform(0, 0.1))
            server.kill()
        server.start()
        with closing(Session(server)) as session:
            workload.audit(session)

    with closing(Session(server)) as session:
        for table in workload.TABLES:
            batches.reclaim(session, table)
        workload.audit(session)
    server.stop()
    server.run("pg_checksums", "--check", str(server.data_folder))


@each_configuration
def test_kill_during_loads(own_server, settings):
    server = own_server(settings, initdb_options=INITDB_OPTIONS)
    batches.create_table(Session(server))
    kill_repeatedly(server, Traffic(server), commits=25)


@each_configuration
def test_kill_during_transfers(own_server, settings):
    server = own_server(settings, initdb_options=INITDB_OPTIONS)
    kill_repeatedly(server, Transfers(server), commits=200)


def test_open_transaction_is_lost_though_its_pages_were_written(own_server):
    server = own_server(initdb_options=INITDB_OPTIONS)
    committer, loser = Session(server), Session(server)
    batches.create_table(committer)
    loser.run("BEGIN")
    batches.load(loser, 1, BULK)
    batches.load(loser, 2, SMALL)
    committer.run("CHECKPOINT")
    batches.load(committer, 3, SMALL)

    with crash_and_reconnect(server) as session:
        batches.load(session, 4, BULK)
        batches.reclaim(session)
        assert visible_batches(session) == {3: SMALL, 4: BULK}
        assert_sound(session, "batches")


def test_unlogged_table_comes_back_empty(own_server):
    server = own_server(initdb_options=INITDB_OPTIONS)
    session = Session(server)
    batches.create_table(session, persistence="UNLOGGED")
    batches.load(session, 1, BULK)
    batches.load(session, 2, SMALL)
    server.stop()
    server.start()
    assert visible_batches(Session(server)) == {1: BULK, 2: SMALL}

    with crash_and_reconnect(server) as session:
        assert visible_batches(session) == {}
        batches.load(session, 3, BULK)
        assert visible_batches(session) == {3: BULK}
        assert_sound(session, "batches")


@pytest.mark.parametrize("threshold", ["0", "1GB"], ids=["synced_at_commit", "logged_at_commit"])
def test_new_files_that_skip_wal(own_server, threshold):
    settings = MINIMAL_WAL | {"wal_skip_threshold": threshold}
    server = own_server(settings, initdb_options=INITDB_OPTIONS)
    session = Session(server)
    tables = ("created", "truncated", "rewritten")
    for table in tables[1:]:
        batches.create_table(session, table)
    batches.load(session, 0, BULK, "truncated")

    session.run("BEGIN")
    batches.create_table(session, "created")
    session.run("TRUNCATE truncated")
    for table in tables:
        batches.load(session, 1, BULK, table)
        batches.load(session, 2, SMALL, table)
    session.run("COMMIT")
    session.run("VACUUM FULL rewritten")
    for table in tables:
        batches.load(session, 3, SMALL, table)

    with crash_and_reconnect(server) as session:
        for table in tables:
            assert visible_batches(session, table) == {1: BULK, 2: SMALL, 3: SMALL}
            assert_sound(session, table)


def test_prepared_transactions_outlive_a_crash(own_server):
    server = own_server({"max_prepared_transactions": "2"})
    session = Session(server)
    batches.create_table(session)
    for name, first_batch in (("kept", 1), ("dropped", 3)):
        session.run("BEGIN")
        batches.load(session, first_batch, BULK)
        batches.load(session, first_batch + 1, SMALL)
        session.run(f"PREPARE TRANSACTION '{name}'")

    with crash_and_reconnect(server) as session:
        session.run("VACUUM batches")
        assert visible_batches(session) == {}
        session.run("COMMIT PREPARED 'kept'")
        session.run("ROLLBACK PREPARED 'dropped'")
        batches.reclaim(session)
        assert visible_batches(session) == {1: BULK, 2: SMALL}
        assert_sound(session, "batches")

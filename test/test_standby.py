"""A streaming standby holds the same pages and gives the same answers."""

from contextlib import closing

import psycopg2
import psycopg2.errorcodes
import pytest

from scratch.server import wait_until
from scratch.session import Session
from support import batches
from support.batches import BULK, SMALL, Traffic, visible_batches
from support.inspection import Plan, assert_sound
from support.transfers import Transfers

SETTINGS = {
    # The standby stops if replaying a record gives any page but the one the primary wrote.
    "wal_consistency_checking": "all",
    "max_standby_streaming_delay": "0",
    "autovacuum": "off",
}


class Replication:
    def __init__(self, own_server):
        self.primary = own_server(SETTINGS)
        self.writer = Session(self.primary)
        batches.create_table(self.writer)
        self.standby = own_server(SETTINGS, primary=self.primary)

    def caught_up_reader(self):
        # A commit of its own makes the primary flush, and so send, all that came before.
        self.writer.run("SELECT pg_logical_emit_message(true, 'test', '')")
        position = self.writer.value("SELECT pg_current_wal_flush_lsn()")
        reader = Session(self.standby)
        replayed = "SELECT pg_last_wal_replay_lsn() >= %s"
        wait_until(lambda: reader.value(replayed, [position]), "the standby has caught up")
        return reader

    def assert_is_conflict(self, error):
        # The driver reports the end of an idle connection without its SQLSTATE.
        assert error.pgcode in (psycopg2.errorcodes.SERIALIZATION_FAILURE, None), error
        assert "conflict with recovery" in self.standby.log_file.read_text()

    def file_size(self):
        return self.writer.value("SELECT pg_relation_size('batches')")


@pytest.fixture
def replication(own_server):
    return Replication(own_server)


def test_standby_follows_and_takes_over(replication):
    traffic = Traffic(replication.primary)
    with traffic.running(seed=1, commits=60):
        pass
    reader = replication.caught_up_reader()
    assert visible_batches(reader) == traffic.committed
    assert_sound(reader, "batches")
    plan = Plan.of(reader, f"SELECT * FROM batches WHERE batch = {max(traffic.committed)}")
    assert plan.total("Pruned by Filter") > 0

    assert reader.value("SELECT pg_promote()")
    batches.load(reader, -1, BULK)
    batches.load(reader, -2, SMALL)
    batches.reclaim(reader)
    assert visible_batches(reader) == traffic.committed | {-1: BULK, -2: SMALL}
    assert_sound(reader, "batches")


@pytest.mark.parametrize("delay", ["0", "10s"], ids=["readers_cancelled", "replay_waits"])
def test_transfers_add_up_on_the_standby(replication, delay):
    transfers = Transfers(replication.primary)
    replication.standby.configure({"max_standby_streaming_delay": delay})
    replication.caught_up_reader().run("SELECT pg_reload_conf()")
    answers = []

    def has_read_enough():
        try:
            with closing(Session(replication.standby)) as reader:
                answers.append(transfers.balanced_ledger(reader))
        except psycopg2.Error as error:
            replication.assert_is_conflict(error)
        return len(set(map(len, answers))) >= 20 and len(transfers.committed) >= 600

    with transfers.running(seed=1, commits=20):
        wait_until(has_read_enough, "the standby has shown many states of the ledger")
    reader = replication.caught_up_reader()
    transfers.audit(reader)

    assert reader.value("SELECT pg_promote()")
    transfers.server = replication.standby
    with transfers.running(seed=2, commits=100):
        pass
    transfers.audit(reader)


def test_reused_pages_are_replayed(replication):
    writer, rounds = replication.writer, 10
    sizes = []
    for batch in range(rounds):
        writer.run("BEGIN")
        batches.load(writer, -1, 10 * BULK)
        sizes.append(replication.file_size())
        writer.run("ROLLBACK")
        batches.load(writer, batch, SMALL)
        batches.reclaim(writer)
    assert sizes[-1] < sizes[0] * rounds / 2, "freed pages were not reused"

    reader = replication.caught_up_reader()
    assert visible_batches(reader) == dict.fromkeys(range(rounds), SMALL)
    assert_sound(reader, "batches")


def test_old_snapshot_is_cancelled_rather_than_misled(replication):
    writer = replication.writer
    for batch in range(30):
        batches.load(writer, batch, SMALL)
    query = "SELECT * FROM batches"
    expected = sorted(writer.run(query))
    reader = replication.caught_up_reader()
    reader.run(f"BEGIN; DECLARE reading CURSOR FOR {query}")
    rows = reader.run("FETCH 5 FROM reading")

    for batch in range(30, 34):
        batches.reclaim(writer)
        batches.load(writer, batch, BULK)
    assert visible_batches(replication.caught_up_reader()) == visible_batches(writer)

    try:
        rows += reader.run("FETCH ALL FROM reading")
    except psycopg2.Error as error:
        replication.assert_is_conflict(error)
    else:
        assert sorted(rows) == expected

"""What concurrent transactions see of each other, for staged rows and sealed ones alike."""

import psycopg2.errors
import pytest

from support import batches
from support.batches import BULK, SMALL, Traffic, visible_batches
from support.inspection import assert_sound

each_size = pytest.mark.parametrize("size", [SMALL, BULK], ids=["staged", "bulk"])


@pytest.fixture(autouse=True)
def table(session):
    batches.create_table(session)


def assert_sees(session, expected):
    """Check the rows, and also totals that may come from the zone maps alone."""
    assert visible_batches(session) == expected
    totals = session.run("SELECT count(*), max(batch) FROM batches")
    assert totals == [(sum(expected.values()), max(expected, default=None))]


@each_size
@pytest.mark.parametrize("level", ["READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE"])
def test_snapshots(connect, session, level, size):
    reader, early_writer = connect(), connect()
    batches.load(session, 1, size)
    early_writer.run("BEGIN")
    batches.load(early_writer, 2, size)
    reader.run(f"BEGIN ISOLATION LEVEL {level}")
    assert_sees(reader, {1: size})
    assert_sees(early_writer, {1: size, 2: size})

    early_writer.run("COMMIT")
    batches.load(session, 3, size)
    everything = {1: size, 2: size, 3: size}
    expected = everything if level == "READ COMMITTED" else {1: size}
    assert_sees(reader, expected)
    batches.reclaim(session)
    assert_sees(reader, expected)
    reader.run("COMMIT")
    assert_sees(reader, everything)


@each_size
def test_old_snapshot_after_vacuum_full(connect, session, size):
    reader = connect()
    batches.load(session, 1, size)
    reader.run("BEGIN ISOLATION LEVEL REPEATABLE READ; SELECT 1")
    batches.load(session, 2, size)
    session.run("VACUUM FULL batches")
    assert_sees(reader, {1: size})
    assert_sees(session, {1: size, 2: size})


@each_size
def test_maintenance_spares_an_open_load(connect, session, size):
    writer = connect()
    batches.load(session, 1, size)
    writer.run("BEGIN")
    batches.load(writer, 2, size)
    batches.load(session, 3, size)
    batches.reclaim(session)
    batches.load(session, 4, BULK)
    assert_sees(session, {1: size, 3: size, 4: BULK})
    writer.run("COMMIT")
    assert_sees(session, {1: size, 2: size, 3: size, 4: BULK})
    assert_sound(session, "batches")


@each_size
@pytest.mark.parametrize("order", ["read_first", "write_first"])
def test_write_skew_is_refused(connect, session, order, size):
    """Each looks for the other's batch, in a scan that prunes every partition."""
    batches.load(session, 0, BULK)
    first, second = connect(), connect()

    def read(transaction, batch):
        assert transaction.value(f"SELECT count(*) FROM batches WHERE batch = {3 - batch}") == 0

    def write(transaction, batch):
        batches.load(transaction, batch, size)

    for transaction in (first, second):
        transaction.run("BEGIN ISOLATION LEVEL SERIALIZABLE")
    for action in (read, write) if order == "read_first" else (write, read):
        action(first, 1)
        action(second, 2)
    first.run("COMMIT")
    with pytest.raises(psycopg2.errors.SerializationFailure):
        second.run("COMMIT")
    assert_sees(session, {0: BULK, 1: size})


@each_size
def test_serializable_loads_that_read_nothing_both_commit(connect, session, size):
    writers = {1: connect(), 2: connect()}
    for batch, writer in writers.items():
        writer.run("BEGIN ISOLATION LEVEL SERIALIZABLE")
        batches.load(writer, batch, size)
    for writer in writers.values():
        writer.run("COMMIT")
    assert_sees(session, {1: size, 2: size})


@pytest.mark.parametrize("seed", [1, 2])
def test_loaders_readers_and_maintenance_together(session, seed):
    traffic = Traffic(session.server, session.database)
    with traffic.running(seed, commits=150):
        traffic.check(session)
    assert_sees(session, traffic.committed)
    assert_sound(session, "batches")


@pytest.mark.parametrize("fetched", [0, 5, BULK + 5], ids=["unread", "in_sealed", "in_staged"])
def test_open_cursor_outlives_seal_vacuum_and_loads(connect, session, fetched):
    batches.load(session, 0, BULK)
    for batch in range(1, 20):
        batches.load(session, batch, SMALL)
    expected = sorted(session.run("SELECT * FROM batches"))
    reader = connect()
    reader.run("BEGIN; DECLARE reading CURSOR FOR SELECT * FROM batches")
    rows = reader.run(f"FETCH {fetched} FROM reading")

    for batch in range(20, 26, 2):
        batches.reclaim(session)
        batches.load(session, batch, BULK)
        batches.load(session, batch + 1, SMALL)
        rows += reader.run("FETCH 50 FROM reading")
    rows += reader.run("FETCH ALL FROM reading")
    assert sorted(rows) == expected
    assert_sound(session, "batches")


@each_size
def test_cursor_does_not_see_its_own_later_loads(session, size):
    session.run("BEGIN")
    batches.load(session, 1, size)
    session.run("DECLARE reading CURSOR FOR SELECT batch FROM batches")
    batches.load(session, 2, size)
    assert session.run("FETCH ALL FROM reading") == [(1,)] * size


@each_size
@pytest.mark.parametrize("ending", ["COMMIT", "ROLLBACK"])
def test_prepared_transaction(connect, session, ending, size):
    writer = connect()
    writer.run("BEGIN")
    batches.load(writer, 1, size)
    writer.run("PREPARE TRANSACTION 'load'")
    try:
        batches.load(writer, 2, size)
        batches.reclaim(session)
        assert_sees(writer, {2: size})
    finally:
        session.run(f"{ending} PREPARED 'load'")
    assert_sees(session, {1: size, 2: size} if ending == "COMMIT" else {2: size})
    assert_sound(session, "batches")

"""Left to VACUUM and autovacuum, a table stays compact, bounded and right."""

from contextlib import closing

import pytest

from scratch.server import wait_until
from scratch.session import Session
from support.commits import check_trickle_fills_partitions, commit_each
from support.inspection import assert_sound, partition_sizes

EAGER_AUTOVACUUM = {"autovacuum_naptime": "1s", "autovacuum_vacuum_cost_delay": "0"}
XID_SPACE = 2**32
# pg_resetwal can move to the start of a page of the commit log without its file being there.
XIDS_PER_PAGE = 32768
# autovacuum_freeze_max_age, past which autovacuum must freeze.
FREEZE_AGE = 200_000_000
ROWS = 4000


def create_items(session, table="items", method="snowprune"):
    session.run(f"CREATE TABLE {table} (id integer PRIMARY KEY, count integer) USING {method}")
    if method == "snowprune":
        session.run("SELECT snowprune.set_options(%s, partition_rows => 500)", [table])
    session.run(f"INSERT INTO {table} SELECT generate_series(1, {ROWS}), 0")


def summary(session, column):
    return session.value(f"SELECT {column} FROM snowprune.tables WHERE table_name::text = 'items'")


def test_autovacuum_seals_and_removes_dead_rows(own_server):
    server = own_server(EAGER_AUTOVACUUM)
    with closing(Session(server)) as session:
        session.run("CREATE TABLE items (id integer) USING snowprune")
        session.run("ALTER TABLE items SET (autovacuum_enabled = off)")
        commit_each(session, "INSERT INTO items VALUES (n)", 1, ROWS)
        assert summary(session, "staged_rows") == ROWS
    with closing(Session(server)) as session:
        session.run("ALTER TABLE items RESET (autovacuum_enabled)")
        wait_until(lambda: summary(session, "staged_rows") == 0, "autovacuum has sealed")
        session.run("DELETE FROM items WHERE id % 2 = 0; SELECT pg_stat_force_next_flush()")
        wait_until(lambda: partition_sizes(session, "items") == [ROWS // 2], "dead rows are gone")
        assert session.run("SELECT count(*), sum(id % 2) FROM items") == [(ROWS // 2, ROWS // 2)]
        assert_sound(session, "items")


def leave_every_kind_of_trace(session, table, number):
    """Inserts, marks and locks, committed and not."""
    for ending, offset in (("COMMIT", 0), ("ROLLBACK", 1)):
        slot = 2 * number + offset
        start = ROWS + 1000 * slot
        session.run(
            f"""BEGIN;
            INSERT INTO {table} SELECT generate_series({start + 1}, {start + 600}), {slot};
            INSERT INTO {table} VALUES ({start + 700}, {slot});
            UPDATE {table} SET count = count + 1 WHERE id % 400 = {slot} OR id = 399;
            DELETE FROM {table} WHERE id % 400 = {100 + slot};
            SELECT FROM {table} WHERE id % 400 = 200 FOR SHARE;
            {ending}"""
        )


def assert_same_as_heap(session):
    expected = session.run("SELECT * FROM heap_items ORDER BY id")
    for scans_table in ("on", "off"):
        session.run(f"SET enable_seqscan = {scans_table}")
        assert sorted(session.run("SELECT * FROM items WHERE id > 0")) == expected
    session.run("BEGIN; SELECT FROM items FOR UPDATE NOWAIT; ROLLBACK")
    assert_sound(session, "items")


def test_data_outlives_transaction_id_wraparound(own_server):
    server = own_server(EAGER_AUTOVACUUM)
    tables = {"items": "snowprune", "heap_items": "heap"}
    with closing(Session(server)) as session:
        for table, method in tables.items():
            create_items(session, table, method)
            # This leaves only the vacuum that prevents wraparound.
            session.run(f"ALTER TABLE {table} SET (autovacuum_enabled = off)")
    oldest = "SELECT max(age(datfrozenxid)) FROM pg_database"
    for number in range(1, 7):
        with closing(Session(server)) as session:
            for table in tables:
                leave_every_kind_of_trace(session, table, number)
        server.stop()
        # A quarter of the way round, stopping just short, so that the counter wraps by itself.
        epoch, xid = divmod(number * XID_SPACE // 4 - XIDS_PER_PAGE, XID_SPACE)
        server.run("pg_resetwal", "-e", str(epoch), "-x", str(xid), str(server.data_folder))
        server.start()
        with closing(Session(server)) as session:
            commit_each(session, "PERFORM pg_current_xact_id()", 0, XIDS_PER_PAGE)
            wait_until(lambda: session.value(oldest) < FREEZE_AGE, "autovacuum has frozen all")
            age = "SELECT age(relfrozenxid) FROM pg_class WHERE relname = 'items'"
            assert 0 <= session.value(age) < FREEZE_AGE
            assert_same_as_heap(session)
    assert int(Session(server).value("SELECT pg_current_xact_id()")) > XID_SPACE


@pytest.mark.parametrize(
    "rows, statements",
    [("true", 1), ("id % 20 = n % 20", 4), (f"id = 1 + n * 7919 % {ROWS}", 200), ("id = 1", 200)],
    ids=["whole_table", "slices", "scattered_rows", "one_row"],
)
def test_endless_updates_stay_bounded(session, rows, statements):
    create_items(session)
    rounds = 120
    history = []
    measure = "SELECT pg_relation_size('items'), pg_indexes_size('items')"
    for first in range(0, rounds * statements, statements):
        update = f"UPDATE items SET count = count + 1 WHERE {rows}"
        commit_each(session, update, first, first + statements - 1)
        session.run("VACUUM items")
        history.append((*session.run(measure)[0], len(partition_sizes(session, "items"))))

    # Steady growth would put the second half's peak at nearly twice the first half's.
    for name, figures in zip(("table", "indexes", "partitions"), zip(*history)):
        assert max(figures[rounds // 2 :]) <= 1.25 * max(figures[: rounds // 2]), (name, figures)
    numbers = f"generate_series(0, {rounds * statements - 1}) AS n"
    ids = f"generate_series(1, {ROWS}) AS id"
    updates = session.value(f"SELECT count(*) FROM {numbers}, {ids} WHERE {rows}")
    assert session.run("SELECT count(*), sum(count) FROM items") == [(ROWS, updates)]
    assert_sound(session, "items")


@pytest.mark.parametrize("rows_between_vacuums", [37, 450, 2600])
def test_single_row_commits_end_as_full_partitions(session, rows_between_vacuums):
    check_trickle_fills_partitions(session, 10_000, rows_between_vacuums, partition_rows=1000)
    assert_sound(session, "trickle")


@pytest.mark.parametrize("rows", [20, 3000], ids=["staged", "sealed"])
@pytest.mark.parametrize("secret", ["0-Mq7Zx4", "8-Mq7Zx4", "z-Mq7Zx4"], ids=["min", "mid", "max"])
def test_deleted_value_leaves_the_file(session, rows, secret):
    def file_holds(text):
        session.run("CHECKPOINT")
        path = session.value("SELECT pg_relation_filepath('people')")
        return text.encode() in (session.server.data_folder / path).read_bytes()

    kept = "7-Kw9Jv2"
    session.run("CREATE TABLE people (id integer, name text) USING snowprune")
    session.run("SELECT snowprune.set_options('people', compression => 'none')")
    session.run(
        "INSERT INTO people SELECT id, CASE id WHEN 5 THEN %s WHEN 6 THEN %s "
        f"ELSE md5(id::text) END FROM generate_series(1, {rows}) AS id",
        [secret, kept],
    )
    assert file_holds(secret)
    session.run("DELETE FROM people WHERE id = 5")
    session.run("SELECT snowprune.compact('people')")
    session.run("VACUUM people")
    assert file_holds(kept) and not file_holds(secret)
    assert session.value("SELECT count(*) FROM people") == rows - 1
    assert_sound(session, "people")

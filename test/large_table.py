"""What shows only in a large table. Run by "make test-large"."""

from scratch.session import Session
from support.commits import check_trickle_fills_partitions
from support.inspection import Plan, assert_sound

ROWS = 104_000_000
# Row numbers from here on have TIDs whose blocks lie far beyond the end of the file.
FIRST = 100_000_000
STEP = 100
INDEXED = f"id % {STEP} = 0"
QUERY = f"SELECT count(*), sum(id), sum(flag) FROM narrow WHERE {INDEXED} AND id >= {FIRST}"
PARALLEL = "SET max_parallel_workers_per_gather = 2; SET parallel_setup_cost = 0"
# The settings, and what the plan must then show.
PATHS = (
    ("SET enable_bitmapscan = off", lambda plan: plan.has_node("Index Scan")),
    ("SET enable_indexscan = off", lambda plan: plan.total("Exact Heap Blocks") > 0),
    (
        "SET enable_indexscan = off; SET work_mem = '64kB'; SET effective_io_concurrency = 16",
        lambda plan: plan.total("Lossy Heap Blocks") > 0,
    ),
    (
        f"SET enable_indexscan = off; {PARALLEL}; SET min_parallel_table_scan_size = 0",
        lambda plan: plan.has_node("Bitmap Heap Scan"),
    ),
)


def check_paths(session, ids, flags):
    for settings, is_intended in PATHS:
        session.run("RESET ALL; SET enable_seqscan = off; SET max_parallel_workers_per_gather = 0")
        session.run(settings)
        assert is_intended(Plan.of(session, QUERY)), settings
        assert session.run(QUERY) == [(len(ids), sum(ids), flags)], settings


def test_indexes_past_100_million_rows(own_server):
    session = Session(own_server({"statement_timeout": "0", "autovacuum": "off"}))
    session.run("CREATE TABLE narrow (id integer, flag integer) USING snowprune")
    session.run(f"INSERT INTO narrow SELECT generate_series(1, {ROWS - 1000}), 0")
    session.run(f"CREATE UNIQUE INDEX ON narrow (id) WHERE {INDEXED}")
    session.run(f"INSERT INTO narrow SELECT generate_series({ROWS - 999}, {ROWS}), 0")
    session.run("ANALYZE narrow")
    ids = range(FIRST, ROWS + 1, STEP)
    check_paths(session, ids, flags=0)

    session.run(f"DELETE FROM narrow WHERE {INDEXED} AND id > {ids[-501]}")
    session.run(f"UPDATE narrow SET flag = 1 WHERE {INDEXED} AND id BETWEEN {FIRST} AND {ids[99]}")
    check_paths(session, ids[:-500], flags=100)
    session.run("VACUUM narrow")
    check_paths(session, ids[:-500], flags=100)
    assert_sound(session, "narrow")


def test_million_single_row_commits(session):
    check_trickle_fills_partitions(session, 1_000_000, 5000, partition_rows=65536)
    assert_sound(session, "trickle")

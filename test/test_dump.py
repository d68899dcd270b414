"""pg_dump keeps a table's rows and options, and the options hold while the dump loads."""

from contextlib import closing

import pytest

from scratch.session import Session
from support.inspection import assert_sound, partition_sizes
from support.transfers import Transfers

LOAD = "INSERT INTO notes SELECT n, repeat('note ', 20) || n FROM generate_series({}, {}) AS n"
ROWS = "SELECT * FROM notes ORDER BY id"
LAYOUT = "SELECT encoding FROM snowprune.zone_maps('notes') WHERE column_name = 'body'"


@pytest.mark.parametrize("scope", [(), ("--table=notes",)], ids=["database", "table"])
@pytest.mark.parametrize("form", ["plain", "custom"])
def test_dump_and_restore(session, new_database, form, scope):
    session.run("CREATE TABLE notes (id integer, body text) USING snowprune")
    session.run(
        "SELECT snowprune.set_options('notes', partition_rows => 100, compression => 'lz4')"
    )
    session.run(LOAD.format(1, 1200))
    assert partition_sizes(session, "notes") == [100] * 12

    server, target = session.server, new_database()
    dump = str(server.folder / f"{target}.dump")
    server.run("pg_dump", f"--format={form}", f"--file={dump}", *scope, database=session.database)
    if form == "plain":
        server.run("psql", "--no-psqlrc", "--set=ON_ERROR_STOP=1", f"--file={dump}", target)
    else:
        server.run("pg_restore", "--exit-on-error", f"--dbname={target}", dump)

    with closing(Session(server, target)) as restored:
        assert restored.run(ROWS) == session.run(ROWS)
        assert partition_sizes(restored, "notes") == [100] * 12
        restored.run(LOAD.format(1201, 1500))
        assert partition_sizes(restored, "notes") == [100] * 15
        assert all("lz4" in encoding for (encoding,) in restored.run(LAYOUT))
        assert_sound(restored, "notes")


@pytest.mark.parametrize("scope", [(), ("--table=accounts",)], ids=["database", "table"])
def test_parallel_dump_during_transfers(own_server, scope):
    source, target = own_server(), own_server()
    transfers = Transfers(source)
    dump = str(source.folder / "dump")
    with transfers.running(seed=1, commits=100):
        snapshot_holder = Session(source)
        snapshot_holder.run("BEGIN ISOLATION LEVEL REPEATABLE READ")
        snapshot = snapshot_holder.value("SELECT pg_export_snapshot()")
        source.run("pg_dump", "-Fd", "--jobs=2", f"--snapshot={snapshot}", f"--file={dump}", *scope)
    target.run("pg_restore", "--exit-on-error", "--jobs=2", "--dbname=postgres", dump)

    restored = Session(target)
    for table in ["accounts"] if scope else transfers.TABLES:
        rows = f"SELECT * FROM {table} ORDER BY id"
        assert restored.run(rows) == snapshot_holder.run(rows)
        assert_sound(restored, table)

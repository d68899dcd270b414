"""Many small transactions, run inside the server for speed."""

from support.inspection import partition_sizes


def commit_each(session, statement, first, last):
    """Run a PL/pgSQL statement for each n of a range, in a transaction of its own."""
    session.run(f"DO $$ BEGIN FOR n IN {first}..{last} LOOP {statement}; COMMIT; END LOOP; END $$")


def check_trickle_fills_partitions(session, rows, rows_between_vacuums, partition_rows):
    session.run("CREATE TABLE trickle (id integer, label text) USING snowprune")
    session.run("SELECT snowprune.set_options('trickle', partition_rows => %s)", [partition_rows])
    for first in range(1, rows + 1, rows_between_vacuums):
        last = min(rows, first + rows_between_vacuums - 1)
        commit_each(session, "INSERT INTO trickle VALUES (n, 'row ' || n)", first, last)
        session.run("VACUUM trickle")

    intact = "SELECT count(*), count(DISTINCT id) FILTER (WHERE label = 'row ' || id) FROM trickle"
    assert session.run(intact) == [(rows, rows)]
    sizes = partition_sizes(session, "trickle")
    assert sum(sizes) == rows
    # Only the newest rows may still be waiting for company.
    assert sum(size for size in sizes if size < 0.9 * partition_rows) <= partition_rows, sizes

"""A table loaded in numbered batches, whose every row can be checked without a second copy."""

import itertools

from support.workload import Workload

# With this many rows to a partition, the first size is staged and the second is not.
PARTITION_ROWS = 500
SMALL, BULK = 20, 1700
PAYLOAD = "md5(batch || '/' || position)"
CONTENTS = f"""
    SELECT batch, count(*), count(DISTINCT position) FILTER (WHERE payload = {PAYLOAD})
    FROM {{}} GROUP BY batch
"""


def create_table(session, table="batches", persistence=""):
    columns = "(batch integer, position integer, payload text)"
    session.run(f"CREATE {persistence} TABLE {table} {columns} USING snowprune")
    session.run("SELECT snowprune.set_options(%s, partition_rows => %s)", [table, PARTITION_ROWS])


def load(session, batch, size, table="batches"):
    session.run(
        f"INSERT INTO {table} SELECT batch, position, {PAYLOAD} "
        f"FROM (VALUES ({batch})) AS given (batch), generate_series(1, {size}) AS position"
    )


def visible_batches(session, table="batches"):
    """The size of each batch that the session sees, having checked its rows."""
    rows = session.run(CONTENTS.format(table))
    assert [batch for batch, count, intact in rows if count != intact] == []
    return {batch: count for batch, count, _ in rows}


def reclaim(session, table="batches"):
    """Seal and vacuum until all that can be freed is ready for reuse."""
    session.run("SELECT snowprune.seal(%s)", [table])
    for _ in range(2):
        # Freed pages wait for the transactions that were running, so let newer ones pass.
        session.run("SELECT pg_current_xact_id()")
        session.run(f"VACUUM {table}")


class Traffic(Workload):
    """Concurrent loaders, a reader and maintenance, with a ledger of what must be in the table."""

    TABLES = ("batches",)

    def __init__(self, server, database="postgres"):
        super().__init__(server, database)
        self._batch_numbers = itertools.count(1)

    def check(self, session):
        required = dict(self.committed)
        visible = visible_batches(session)
        assert required.items() - visible.items() == set(), "committed batches are not whole"
        assert visible.items() - dict(self.offered).items() == set(), "uncommitted rows are visible"

    def steps(self):
        return (self._load_bulk, self._load_small, self._load_mixed, self._read, self._maintain)

    def _transaction(self, session, rng, sizes):
        kept = {}
        session.run("BEGIN")
        for size in sizes:
            batch = next(self._batch_numbers)
            session.run("SAVEPOINT before_batch")
            load(session, batch, size)
            if rng.random() < 0.15:
                session.run("ROLLBACK TO before_batch")
            else:
                kept[batch] = size
        if rng.random() < 0.15:
            session.run("ROLLBACK")
        else:
            self._commit(session, kept)

    def _load_bulk(self, session, rng):
        self._transaction(session, rng, [rng.randint(PARTITION_ROWS, 2 * BULK)])

    def _load_small(self, session, rng):
        self._transaction(session, rng, [rng.randint(1, 3 * SMALL)])

    def _load_mixed(self, session, rng):
        self._transaction(session, rng, rng.choices([1, SMALL, PARTITION_ROWS - 1, BULK], k=3))

    def _read(self, session, rng):
        self.check(session)

    def _maintain(self, session, rng):
        session.run(rng.choice(["SELECT snowprune.seal('batches')", "VACUUM batches"]))

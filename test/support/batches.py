"""A table loaded in numbered batches, whose every row can be checked without a second copy."""

import itertools
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import psycopg2

from scratch.server import wait_until
from scratch.session import Session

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


def reclaim(session):
    """Seal and vacuum until all that can be freed is ready for reuse."""
    session.run("SELECT snowprune.seal('batches')")
    for _ in range(2):
        # Freed pages wait for the transactions that were running, so let newer ones pass.
        session.run("SELECT pg_current_xact_id()")
        session.run("VACUUM batches")


class Traffic:
    """Concurrent loaders, a reader and maintenance, with a ledger of what must be in the table."""

    def __init__(self, server, database="postgres"):
        self.server = server
        self.database = database
        self.committed = {}
        # COMMIT was sent, and may or may not have taken effect.
        self.offered = {}
        self._batch_numbers = itertools.count(1)

    def check(self, session):
        required = dict(self.committed)
        visible = visible_batches(session)
        assert required.items() - visible.items() == set(), "committed batches are not whole"
        assert visible.items() - dict(self.offered).items() == set(), "uncommitted rows are visible"

    @contextmanager
    def running(self, seed, commits, until_crash=False):
        """Enter the block after so many commits; the traffic goes on until it is left."""
        stopping = threading.Event()
        goal = len(self.committed) + commits
        steps = (self._load_bulk, self._load_small, self._load_mixed, self._read, self._maintain)

        def repeat(step):
            rng = random.Random(f"{seed} {step.__name__}")
            try:
                with closing(Session(self.server, self.database)) as session:
                    while not stopping.is_set():
                        step(session, rng)
                        stopping.wait(rng.uniform(0, 0.01))
            except psycopg2.Error as error:
                # An error without an SQLSTATE is a lost connection.
                if not until_crash or error.pgcode is not None:
                    raise

        with ThreadPoolExecutor(len(steps)) as threads:
            tasks = [threads.submit(repeat, step) for step in steps]
            try:
                wait_until(
                    lambda: len(self.committed) >= goal or any(task.done() for task in tasks),
                    "the loaders have committed",
                )
                yield
            finally:
                stopping.set()
        for task in tasks:
            task.result()
        assert len(self.committed) >= goal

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
            self.offered.update(kept)
            session.run("COMMIT")
            self.committed.update(kept)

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

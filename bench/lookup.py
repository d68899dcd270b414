"""How the time to find one row grows with the number of partitions."""

import random
import statistics
from contextlib import closing

from measuring import timed
from scratch.server import Server
from scratch.session import Session

PARTITION_COUNTS = (1_000, 100_000)
PARTITION_ROWS = 10
LOOKUPS = 500


def _load(session: Session, partitions: int) -> int:
    """Fill a table, and return how many partitions it really has."""
    table = f"lookup_{partitions}"
    session.run(f"CREATE TABLE {table} (id bigint, label text) USING snowprune")
    session.run("SELECT snowprune.set_options(%s, partition_rows => %s)", [table, PARTITION_ROWS])
    numbers = f"generate_series(1, {partitions * PARTITION_ROWS}) AS id"
    session.run(f"INSERT INTO {table} SELECT id, 'row ' || id FROM {numbers}")
    session.run(f"VACUUM ANALYZE {table}")
    return int(session.value("SELECT count(*) FROM snowprune.partitions(%s)", [table]))


def run_lookups(server: Server) -> int:
    """Print the times, and return the number of wrong answers."""
    print(
        f"\nSuite lookup: one row by its id, median of {LOOKUPS} ids, each warmed up once",
        flush=True,
    )
    rng = random.Random(0)
    seconds: dict[int, list[float]] = {partitions: [] for partitions in PARTITION_COUNTS}
    wrong_answers = 0
    with closing(Session(server)) as session:
        session.run("CREATE EXTENSION snowprune")
        counts = [_load(session, partitions) for partitions in PARTITION_COUNTS]
        session.run("CHECKPOINT")
        # The tables take turns, so that a change in the machine's load touches both alike.
        for _ in range(LOOKUPS):
            for partitions in PARTITION_COUNTS:
                wanted = rng.randint(1, partitions * PARTITION_ROWS)
                query = f"SELECT * FROM lookup_{partitions} WHERE id = {wanted}"
                wrong_answers += session.run(query) != [(wanted, f"row {wanted}")]
                seconds[partitions].append(timed(lambda: session.run(query))[0])

    medians = [statistics.median(times) for times in seconds.values()]
    for count, median in zip(counts, medians):
        print(f"{count:>9,} partitions {median * 1000:9.3f} ms")
    print(f"The larger table takes {medians[-1] / medians[0]:.2f}x as long.")
    return wrong_answers

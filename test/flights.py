"""Three million real flights give heap's answers. Run by "make test-flights"."""

import random
import subprocess
import tarfile

import duckdb

from differential.column_types import INTEGERS, MOMENTS, STRINGS
from differential.conditions import STABLE_FUNCTION, Conditions
from differential.queries import Query, aggregation
from differential.tables import Column, Table
from differential.twins import HEAP, SNOWPRUNE, TABLE, Twins
from scratch.installation import CHECKOUT
from support.inspection import assert_sound

PACKAGE, VERSION = "vega-datasets", "3.3.1"
CACHE = CHECKOUT / ".cache" / "flights"
FLIGHTS = 3_000_000
GENERATED_QUERIES = 40
COLUMNS = {
    "id": INTEGERS[1],
    "date": MOMENTS[1],
    "delay": INTEGERS[1],
    "distance": INTEGERS[1],
    "origin": STRINGS[0],
    "destination": STRINGS[0],
}
ONE_DAY = (
    f"SELECT count(*), avg(delay), max(distance) FROM {TABLE} "
    "WHERE date >= '2001-03-04' AND date < '2001-03-05'"
)
QUERIES = (
    ONE_DAY,
    f"SELECT count(*), sum(hash_record_extended(whole, 0)) FROM {TABLE} AS whole",
    f"SELECT min(date), max(date), min(delay), sum(distance), max(origin) FROM {TABLE}",
    f"SELECT sum(delay * distance) FROM {TABLE} WHERE delay BETWEEN 15 AND 120 AND distance < 900",
    f"SELECT * FROM {TABLE} WHERE delay > 600 OR (origin, destination) = ('SEA', 'HNL')",
    f"SELECT origin, count(*), avg(delay) FROM {TABLE} WHERE destination IN ('SFO', 'JFK') "
    "GROUP BY origin",
    f"SELECT date_trunc('week', date), count(DISTINCT origin) FROM {TABLE} GROUP BY 1",
)


def flights_csv():
    csv = CACHE / f"flights-{VERSION}.csv"
    if not csv.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        subprocess.run(["npm", "pack", "--silent", f"{PACKAGE}@{VERSION}"], cwd=CACHE, check=True)
        parquet, unfinished = CACHE / "flights-3m.parquet", csv.with_suffix(".part")
        with tarfile.open(CACHE / f"{PACKAGE}-{VERSION}.tgz") as archive:
            parquet.write_bytes(archive.extractfile(f"package/data/{parquet.name}").read())
        flights = duckdb.read_parquet(str(parquet), file_row_number=True)
        names = ", ".join(["file_row_number", *list(COLUMNS)[1:]])
        flights.project(names).write_csv(str(unfinished), header=False)
        unfinished.rename(csv)
    return csv


def test_flights(session):
    twins = Twins(session)
    table = Table(FLIGHTS, [Column(name, kind, []) for name, kind in COLUMNS.items()])
    twins.create(table)
    for name in (HEAP, SNOWPRUNE):
        with open(flights_csv(), "rb") as file:
            session.copy(f"COPY {name} FROM STDIN (FORMAT csv)", file)
    twins.run_on_both(f"ANALYZE {TABLE}")
    assert int(session.value(f"SELECT count(*) FROM {SNOWPRUNE}")) == FLIGHTS

    for query in map(Query, QUERIES):
        assert twins.compare(query, twins.expectation(query)), query.text

    twins.run(STABLE_FUNCTION)
    sample = twins.run(f"SELECT * FROM {HEAP} WHERE id % 1000 = 0 ORDER BY id")
    for column, values in zip(table.columns, zip(*sample)):
        column.values = list(values)
    rng = random.Random(0)
    for _ in range(GENERATED_QUERIES):
        query = aggregation(rng, table, Conditions(rng, table))
        print(query.text)
        twins.compare(query, twins.expectation(query))

    plan = twins.plan(Query(ONE_DAY))
    assert plan.total("Pruned by Filter") > 0.8 * plan.total("Partitions Total")
    assert_sound(session, SNOWPRUNE)

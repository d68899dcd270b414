"""A connection's first statement loads the library midway, and must work all the same."""

import io

import pytest

from support.inspection import Plan

SCHEMA = """
    SET snowprune.partition_rows = 100;
    CREATE TABLE parent (id integer) PARTITION BY RANGE (id);
    CREATE TABLE leaf PARTITION OF parent FOR VALUES FROM (0) TO (100000) USING snowprune;
    CREATE VIEW viewed AS SELECT * FROM leaf;
    CREATE FUNCTION inlined() RETURNS SETOF leaf STABLE LANGUAGE sql AS 'SELECT * FROM leaf';
    INSERT INTO leaf SELECT generate_series(0, 1999);
"""


@pytest.fixture(autouse=True)
def schema(session):
    session.run(SCHEMA)
    assert session.value("SELECT preloaded FROM snowprune.status()") is False


@pytest.mark.parametrize("source", ["leaf", "viewed", "parent", "inlined()"])
@pytest.mark.parametrize("output", ["id", "sum(id)"], ids=["rows", "aggregate"])
def test_first_query_prunes(connect, source, output):
    query = f"SELECT {output} FROM {source} WHERE id = 1234"
    plan = Plan.of(connect(), query)
    assert (plan.total("Partitions Scanned"), plan.total("Partitions Total")) == (1, 20)
    assert connect().value(query) == 1234


@pytest.mark.parametrize("target", ["leaf", "viewed", "parent"])
@pytest.mark.parametrize("rows", [3, 3000])
def test_first_insert_is_kept(connect, session, target, rows):
    connect().run(f"INSERT INTO {target} SELECT 5000 FROM generate_series(1, {rows})")
    assert session.value("SELECT count(*) FROM leaf WHERE id = 5000") == rows


@pytest.mark.parametrize("target", ["leaf", "parent"])
@pytest.mark.parametrize("rows", [3, 3000])
def test_first_copy_is_kept(connect, session, target, rows):
    connect().copy(f"COPY {target} FROM STDIN", io.StringIO("5000\n" * rows))
    assert session.value("SELECT count(*) FROM leaf WHERE id = 5000") == rows

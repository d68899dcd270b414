"""Damage to a data page's structure is reported, and no damage brings a backend down.

Changed values in a sound structure are for data checksums to catch, so those are ignored here.
"""

import random
from contextlib import closing

import psycopg2
import psycopg2.errorcodes
import pytest

from scratch.session import Session

PAGE_SIZE = 8192
PAGE_HEADER_SIZE = 24
PARTITION_ROWS = 100
# In the middle of each partition's labels, so that it is in data pages but in no zone map.
MARKER = "Mq7Zx4Kw9Jv2"
LOAD = f"""
    INSERT INTO {{}}
    SELECT n, n / 10, hashint4(n), n * 0.25, 'kind ' || n % 3,
           CASE n % {PARTITION_ROWS} WHEN 50 THEN '{MARKER}' WHEN 9 THEN NULL
                ELSE (ARRAY['A', 'z'])[1 + n % 2] || n END
    FROM generate_series(0, {4 * PARTITION_ROWS - 1}) AS n
"""
COLUMNS = "id integer, run smallint, noise bigint, price numeric(8, 2), kind text, label text"
# The values stay in the server, which would refuse to send damaged text.
QUERIES = (
    "SELECT sum(hash_record(whole)) FROM {} AS whole",
    "SELECT count(*), sum(price), max(noise) FROM {} WHERE noise > 0 AND kind <> 'kind 1'",
    "SELECT octet_length(label), noise FROM {} WHERE id % 100 = 77",
)


def zero_page(rng, page):
    page[:] = bytes(PAGE_SIZE)


def zero_contents(rng, page):
    page[PAGE_HEADER_SIZE:] = bytes(PAGE_SIZE - PAGE_HEADER_SIZE)


def set_all_bits(rng, page):
    page[PAGE_HEADER_SIZE:] = b"\xff" * (PAGE_SIZE - PAGE_HEADER_SIZE)


def random_contents(rng, page):
    page[PAGE_HEADER_SIZE:] = rng.randbytes(PAGE_SIZE - PAGE_HEADER_SIZE)


def change_few_bytes(rng, page):
    used = [offset for offset in range(PAGE_HEADER_SIZE, PAGE_SIZE) if page[offset] != 0]
    for offset in rng.sample(used, rng.choice([1, 4, 30])):
        page[offset] = rng.choice([0, 0xFF, rng.randrange(256)])


def damaged_tables(server, damages, compression):
    """Create a table for each damage, and return their names."""
    files = {}
    with closing(Session(server)) as session:
        for number in range(len(damages)):
            table = f"damaged_{number}"
            session.run(f"CREATE TABLE {table} ({COLUMNS}) USING snowprune")
            options = [table, PARTITION_ROWS, compression]
            session.run(
                "SELECT snowprune.set_options(%s, partition_rows => %s, compression => %s)", options
            )
            session.run(LOAD.format(table))
            path = session.value("SELECT pg_relation_filepath(%s)", [table])
            files[table] = server.data_folder / path
    server.stop()
    for (table, file), damage in zip(files.items(), damages):
        rng = random.Random(table)
        contents = bytearray(file.read_bytes())
        pages = [memoryview(contents)[at:][:PAGE_SIZE] for at in range(0, len(contents), PAGE_SIZE)]
        damage(rng, rng.choice([page for page in pages if MARKER.encode() in bytes(page)]))
        file.write_bytes(contents)
    server.start()
    return list(files)


def is_reported(session, table):
    """Whether a query or verify notices. Any other error, or a crash, is raised."""
    reported = False
    for query in (*QUERIES, "SELECT * FROM snowprune.verify('{}')"):
        try:
            rows = session.run(query.format(table))
            reported |= query not in QUERIES and rows != []
        except psycopg2.Error as error:
            assert error.pgcode == psycopg2.errorcodes.DATA_CORRUPTED, f"{table}: {error}"
            reported = True
    return reported


@pytest.fixture
def server(own_server):
    return own_server({"ignore_checksum_failure": "on", "autovacuum": "off"})


@pytest.mark.parametrize("compression", ["none", "lz4"])
def test_destroyed_page_is_reported(server, compression):
    damages = [zero_page, zero_contents, set_all_bits, *[random_contents] * 5]
    tables = damaged_tables(server, damages, compression)
    with closing(Session(server)) as session:
        assert [table for table in tables if not is_reported(session, table)] == []


@pytest.mark.parametrize("compression", ["none", "lz4"])
def test_changed_bytes_crash_nothing(server, compression):
    tables = damaged_tables(server, [change_few_bytes] * 100, compression)
    with closing(Session(server)) as session:
        assert sum(is_reported(session, table) for table in tables) >= 10

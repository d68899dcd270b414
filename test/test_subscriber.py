"""A snowprune table follows a heap table through logical replication."""

import pytest

from scratch.server import PORT, SUPERUSER, wait_until
from scratch.session import Session
from support.inspection import assert_sound

ROWS = "SELECT * FROM items ORDER BY id, label"
LOAD = "INSERT INTO items SELECT id, 'row ' || id FROM generate_series({}, {}) AS id"
TRANSACTIONS = (
    f"{LOAD.format(1501, 3000)}; UPDATE items SET label = 'new' WHERE id % 100 = 0",
    "DELETE FROM items WHERE id % 70 = 0; UPDATE items SET id = -id WHERE id % 200 = 0",
    f"TRUNCATE items; {LOAD.format(1, 5)}; DELETE FROM items WHERE id = 3",
)


@pytest.mark.parametrize("key", ["PRIMARY KEY", ""], ids=["by_index", "by_whole_row"])
def test_subscriber_follows(own_server, key):
    origin = own_server({"wal_level": "logical"})
    publisher, subscriber = Session(origin), Session(own_server())
    for session, method in ((publisher, "heap"), (subscriber, "snowprune")):
        session.run(f"CREATE TABLE items (id integer {key}, label text) USING {method}")
        session.run(f"ALTER TABLE items REPLICA IDENTITY {'DEFAULT' if key else 'FULL'}")
    publisher.run(LOAD.format(1, 1500))
    publisher.run("CREATE PUBLICATION changes FOR TABLE items")
    address = f"host={origin.folder} port={PORT} user={SUPERUSER} dbname=postgres"
    subscriber.run(f"CREATE SUBSCRIPTION changes CONNECTION '{address}' PUBLICATION changes")

    def wait_for_same_rows():
        expected = publisher.run(ROWS)
        wait_until(lambda: subscriber.run(ROWS) == expected, "the subscriber has the same rows")
        assert_sound(subscriber, "items")

    wait_for_same_rows()
    for transaction in TRANSACTIONS:
        publisher.run(transaction)
        wait_for_same_rows()
        subscriber.run("VACUUM items")

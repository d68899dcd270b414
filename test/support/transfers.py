"""Money moves between accounts that open and close, and a ledger explains every balance."""

import itertools
from collections import Counter
from contextlib import closing, contextmanager

import psycopg2.errors

from scratch.session import Session
from support.workload import Workload

ACCOUNTS = 600
# Half of all transfers touch these, so that writers meet.
BUSY_ACCOUNTS = 8
PARTITION_ROWS = 50
SCHEMA = f"""
    CREATE TABLE accounts (id integer PRIMARY KEY, balance bigint, audits integer DEFAULT 0)
    USING snowprune;
    CREATE INDEX ON accounts (balance);
    CREATE TABLE ledger (id integer PRIMARY KEY, source integer, target integer, amount bigint)
    USING snowprune;
    SELECT snowprune.set_options('accounts', partition_rows => {PARTITION_ROWS}),
           snowprune.set_options('ledger', partition_rows => {PARTITION_ROWS});
    INSERT INTO accounts SELECT generate_series(1, {ACCOUNTS}), 0
"""
UPSERT = """
    INSERT INTO accounts VALUES (%s, %s)
    ON CONFLICT (id) DO UPDATE SET balance = accounts.balance + excluded.balance
"""
SCAN_KINDS = ("seqscan", "indexscan", "bitmapscan")
LEVELS = ("READ COMMITTED", "READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE")


def _use_only(session, chosen):
    session.run("; ".join(f"SET LOCAL enable_{kind} = {kind == chosen}" for kind in SCAN_KINDS))


def _any_account(rng):
    return rng.randint(1, rng.choice([BUSY_ACCOUNTS, ACCOUNTS]))


class Transfers(Workload):
    TABLES = ("accounts", "ledger")

    def __init__(self, server):
        super().__init__(server)
        self._entry_numbers = itertools.count(1)
        with closing(Session(server)) as session:
            session.run(SCHEMA)

    def steps(self):
        return (self._pay, self._pay_with_locks, self._close, self._touch, self._read, self._keep)

    def check(self, session):
        required = dict(self.committed)
        ledger = self.balanced_ledger(session)
        assert required.items() - ledger.items() == set(), "committed transfers are lost"
        assert ledger.items() - dict(self.offered).items() == set(), "uncommitted ones are visible"

    def balanced_ledger(self, session):
        """The ledger in one snapshot, in which every kind of scan and every balance agrees."""
        session.run("BEGIN ISOLATION LEVEL REPEATABLE READ")
        views = []
        for kind in SCAN_KINDS:
            _use_only(session, kind)
            queries = (
                "SELECT id, balance FROM accounts WHERE id > 0",
                f"SELECT id, balance FROM accounts WHERE balance < {2**62}",
                "SELECT * FROM ledger WHERE id > 0",
                "SELECT count(*), sum(balance) FROM accounts",
            )
            views.append([sorted(session.run(query)) for query in queries])
        session.run("COMMIT")
        assert views[1] == views[0] and views[2] == views[0], "indexes and table disagree"
        accounts, by_balance, entries, totals = views[0]
        assert by_balance == accounts
        assert totals == [(len(dict(accounts)), 0)]
        unexplained = Counter(dict(accounts))
        for _, source, target, amount in entries:
            unexplained[source] += amount
            unexplained[target] -= amount
        assert {account: rest for account, rest in unexplained.items() if rest} == {}
        ledger = {number: tuple(entry) for number, *entry in entries}
        assert len(ledger) == len(entries)
        return ledger

    @contextmanager
    def _transaction(self, session, rng):
        """Gives a list for the transfers made, and records them unless it fails or is undone."""
        level = rng.choice(LEVELS)
        session.run(f"BEGIN ISOLATION LEVEL {level}; SET LOCAL deadlock_timeout = '20ms'")
        _use_only(session, rng.choice(SCAN_KINDS))
        transfers = []
        try:
            yield transfers
            entries = {next(self._entry_numbers): transfer for transfer in transfers}
            for number, entry in entries.items():
                session.run("INSERT INTO ledger VALUES (%s, %s, %s, %s)", [number, *entry])
            if rng.random() < 0.1:
                session.run("ROLLBACK")
            else:
                self._commit(session, entries)
        except psycopg2.errors.DeadlockDetected:
            session.run("ROLLBACK")
        except psycopg2.errors.SerializationFailure:
            assert level != "READ COMMITTED"
            session.run("ROLLBACK")

    def _credit(self, session, account, amount):
        session.run("UPDATE accounts SET balance = balance + %s WHERE id = %s", [amount, account])
        if session.row_count == 0:
            session.run(UPSERT, [account, amount])

    def _pay(self, session, rng):
        with self._transaction(session, rng) as transfers:
            for _ in range(rng.randint(1, 3)):
                source, target, amount = _any_account(rng), _any_account(rng), rng.randint(1, 99)
                session.run("SAVEPOINT payment")
                self._credit(session, source, -amount)
                session.run(UPSERT, [target, amount])
                if rng.random() < 0.15:
                    session.run("ROLLBACK TO payment")
                else:
                    transfers.append((source, target, amount))

    def _pay_with_locks(self, session, rng):
        """Writes balances that it computed itself, so a lock that fails to hold loses money."""
        with self._transaction(session, rng) as transfers:
            rows = session.run(
                "SELECT id, balance FROM accounts WHERE id IN (%s, %s) FOR NO KEY UPDATE",
                [_any_account(rng), _any_account(rng)],
            )
            if len(rows) == 2:
                for (account, balance), change in zip(rows, (-7, 7)):
                    update = "UPDATE accounts SET balance = %s WHERE id = %s"
                    session.run(update, [balance + change, account])
                transfers.append((rows[0][0], rows[1][0], 7))

    def _close(self, session, rng):
        with self._transaction(session, rng) as transfers:
            source, target = _any_account(rng), _any_account(rng)
            delete = "DELETE FROM accounts WHERE id = %s RETURNING balance"
            for (balance,) in session.run(delete, [source]):
                self._credit(session, target, balance)
                transfers.append((source, target, balance))

    def _touch(self, session, rng):
        """Replaces whole partitions' worth of rows, and changes no balance."""
        first = rng.randint(BUSY_ACCOUNTS + 1, ACCOUNTS)
        rows = f"id BETWEEN {first} AND {first + 2 * PARTITION_ROWS}"
        with self._transaction(session, rng):
            if rng.random() < 0.2:
                session.run(f"DELETE FROM accounts WHERE {rows} AND balance = 0")
                reopen = f"SELECT id, 0 FROM generate_series(1, {ACCOUNTS}) AS id WHERE {rows}"
                session.run(f"INSERT INTO accounts {reopen} ON CONFLICT DO NOTHING")
            else:
                session.run(f"UPDATE accounts SET audits = audits + 1 WHERE {rows}")

    def _read(self, session, rng):
        self.check(session)

    def _keep(self, session, rng):
        commands = ("VACUUM {}", "SELECT snowprune.compact('{}')", "SELECT snowprune.seal('{}')")
        session.run(rng.choice(commands).format(rng.choice(["accounts", *self.TABLES])))

"""A snowprune table and a heap table that receive the same statements."""

import io
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Optional

import psycopg2
import psycopg2.errorcodes

from scratch.installation import CHECKOUT
from support.inspection import Plan

# Statements name their table by this placeholder.
TABLE = "@table"
HEAP, SNOWPRUNE = "heap_twin", "snowprune_twin"
DATA_EXCEPTION_CLASS = "22"
REFUSED_CHANGES = (psycopg2.errorcodes.UNIQUE_VIOLATION, psycopg2.errorcodes.INVALID_CURSOR_STATE)
FAILURES_FOLDER = CHECKOUT / "build" / "failures"
LONGEST_PRINTED_SCRIPT = 6000
COPY_ESCAPES = str.maketrans({"\\": "\\\\", "\t": "\\t", "\n": "\\n"})


@dataclass
class Outcome:
    rows: Optional[Counter] = None
    count: int = 0
    sqlstate: Optional[str] = None
    message: str = ""
    condition_fails: bool = False

    @property
    def is_data_exception(self):
        return self.sqlstate is not None and self.sqlstate.startswith(DATA_EXCEPTION_CLASS)


def _assert_same_rows(expected, actual):
    assert actual.rows is not None, f"only snowprune fails: {actual.message}"
    missing = list((expected.rows - actual.rows).elements())[:5]
    surplus = list((actual.rows - expected.rows).elements())[:5]
    assert not missing and not surplus, f"only heap: {missing}\nonly snowprune: {surplus}"


class Twins:
    def __init__(self, session):
        self.session = session
        session.return_text()
        self.script = ["CREATE EXTENSION IF NOT EXISTS snowprune;"]

    def run(self, statement):
        self.script.append(statement + ";")
        return self.session.run(statement)

    def run_on_both(self, statement):
        for table in (HEAP, SNOWPRUNE):
            self.run(statement.replace(TABLE, table))

    def set(self, settings):
        self.run("; ".join(f"SET {name} = '{value}'" for name, value in settings.items()))

    def create(self, table):
        columns = ", ".join(f"{column.name} {column.kind.declaration}" for column in table.columns)
        self.run(f"CREATE TABLE {HEAP} ({columns}) USING heap")
        self.run(f"CREATE TABLE {SNOWPRUNE} ({columns}) USING snowprune")

    def copy(self, rows):
        def field(value):
            return "\\N" if value is None else value.translate(COPY_ESCAPES)

        data = "".join("\t".join(map(field, row)) + "\n" for row in rows)
        for table in (HEAP, SNOWPRUNE):
            self.script.append(f"COPY {table} FROM STDIN;\n{data}\\.")
            self.session.copy(f"COPY {table} FROM STDIN", io.StringIO(data))

    def upkeep(self, function):
        self.run(f"SELECT snowprune.{function}('{SNOWPRUNE}')")

    def _attempt(self, statement):
        """A statement's outcome. Its failure leaves an open transaction usable."""
        protected = self.session.in_transaction
        if protected:
            self.run("SAVEPOINT trial")
        outcome = self._outcome_of([statement])
        if protected:
            self.run(("" if outcome.sqlstate is None else "ROLLBACK TO trial; ") + "RELEASE trial")
        return outcome

    def can_evaluate(self, condition):
        """Whether a condition fails on no row."""
        with self.episode():
            return self._attempt(f"SELECT count({condition}) FROM {HEAP}").sqlstate is None

    def change(self, statement):
        """Run a statement on both, and check that its error, or its count and rows, agree."""
        expected = self._attempt(statement.replace(TABLE, HEAP))
        if expected.sqlstate is None:
            actual = self._outcome_of([statement.replace(TABLE, SNOWPRUNE)])
            _assert_same_rows(expected, actual)
            assert actual.count == expected.count
        else:
            assert (
                expected.is_data_exception or expected.sqlstate in REFUSED_CHANGES
            ), f"the generated statement is invalid: {expected.message}"
            actual = self._attempt(statement.replace(TABLE, SNOWPRUNE))
            assert actual.sqlstate == expected.sqlstate, expected.message + actual.message

    def compare_contents(self):
        self.change(f"SELECT id, md5(CAST(whole AS text)) FROM {TABLE} AS whole")

    def outcome(self, query, table, prefix=""):
        *preparation, statement = query.statements(table)
        return self._outcome_of([*preparation, prefix + statement])

    def _outcome_of(self, statements):
        try:
            for statement in statements:
                rows = self.run(statement)
            return Outcome(rows=Counter(rows), count=self.session.row_count)
        except psycopg2.Error as error:
            if error.pgcode is None:
                raise
            return Outcome(sqlstate=error.pgcode, message=str(error))

    def plan(self, query):
        outcome = self.outcome(query, SNOWPRUNE, Plan.PREFIX)
        assert outcome.rows, f"EXPLAIN ANALYZE failed: {outcome.message}"
        [(output,)] = outcome.rows
        return Plan(output)

    def expectation(self, query):
        expected = self.outcome(query, HEAP)
        assert (
            expected.rows is not None or expected.is_data_exception
        ), f"the generated query is invalid: {expected.message}"
        if expected.rows is None:
            expected.condition_fails = self.outcome(query.conditions_only(), HEAP).rows is None
        return expected

    def compare(self, query, expected):
        """Check snowprune's outcome against heap's, and return whether both gave rows."""
        actual = self.outcome(query, SNOWPRUNE)
        if expected.rows is not None:
            _assert_same_rows(expected, actual)
            return True
        if actual.sqlstate != expected.sqlstate:
            # Skipping rows may avoid a condition's error, and then meet another. The outputs are
            # computed for every matching row, so an error that is theirs alone must be raised.
            assert expected.condition_fails and (
                actual.rows is not None or actual.is_data_exception
            ), f"heap fails with: {expected.message}snowprune: {actual.message or 'no error'}"
        return False

    @contextmanager
    def episode(self):
        """Statements that later ones do not depend on, and that leave the script if all is well."""
        start = len(self.script)
        yield
        del self.script[start:]

    @contextmanager
    def replayable(self, name):
        """Add to any failure a script that replays it in an empty database."""
        try:
            yield
        except (AssertionError, psycopg2.Error):
            script = "\n".join(self.script) + "\n"
            FAILURES_FOLDER.mkdir(parents=True, exist_ok=True)
            path = FAILURES_FOLDER / f"{name}.sql"
            path.write_text(script, encoding="utf-8")
            if len(script) > LONGEST_PRINTED_SCRIPT:
                script = "[...] " + script[-LONGEST_PRINTED_SCRIPT // 2 :]
            print(f"{name} failed. In an empty database, replay it with: psql -f {path}\n{script}")
            raise

"""Statements that change the rows of loaded twins. The ids stay unique."""

from differential.conditions import Conditions
from differential.twins import TABLE

LOCK_STRENGTHS = ("UPDATE", "NO KEY UPDATE", "SHARE", "KEY SHARE")
HIGHEST_ID = 2**30


class Changer:
    def __init__(self, rng, twins, table):
        self.rng = rng
        self.twins = twins
        self.table = table
        self.id_limit = table.row_count

    def step(self):
        self._choose(self.STATEMENTS | self.TRANSACTIONS)

    def _choose(self, steps):
        [step] = self.rng.choices(list(steps), weights=steps.values())
        step(self)

    def _id_range(self, share):
        start = self.rng.randrange(self.table.row_count)
        length = self.rng.choice([0, 3, int(self.table.row_count * share)])
        return f"id BETWEEN {start} AND {start + length}"

    def _condition(self):
        """One that fails on no row, since skipping rows may avoid an error and so change more."""
        while True:
            condition = Conditions(self.rng, self.table).condition(1)
            if self.twins.can_evaluate(condition):
                return condition

    def _some_rows(self):
        return self.rng.choice([self._id_range(0.5), self._condition(), self._condition()])

    def _few_rows(self):
        """Leaves enough of the table for the queries that follow."""
        thinning = f"id % {self.rng.randint(3, 40)} = 1"
        part = self.rng.choice([self._id_range(0.4), thinning])
        return self.rng.choice([self._id_range(0.25), thinning, f"{part} AND {self._condition()}"])

    def _returning(self):
        some = self.rng.choice(self.table.columns).name
        return self.rng.choice(["", "", " RETURNING *", f" RETURNING id, {some}"])

    def _assignments(self, value_of):
        columns = self.rng.sample(self.table.columns[1:], self.rng.randint(1, 2))
        return ", ".join(f"{column.name} = {value_of(column)}" for column in columns)

    def _new_values(self):
        def value_of(column):
            constant = Conditions(self.rng, self.table).constant(column)
            some = f"CASE WHEN id % 3 = 0 THEN {constant} ELSE {column.name} END"
            return self.rng.choice([constant, constant, some, column.name, "DEFAULT"])

        return self._assignments(value_of)

    def _source(self):
        """Generated rows, whose ids may or may not be in the table, with their values shuffled."""
        numbers = range(self.table.row_count)
        count = min(self.rng.choice([1, 5, 150]), len(numbers))
        rows = self.table.rows(self.rng.choices(numbers, k=count))
        for row, number in zip(rows, self.rng.sample(numbers, count)):
            row[0] = str(number)
        kinds = [column.kind for column in self.table.columns]
        lines = (", ".join(kind.literal(value) for kind, value in zip(kinds, row)) for row in rows)
        return "VALUES " + ",\n".join(f"({line})" for line in lines)

    def _fresh_ids(self):
        """An offset that takes any id beyond all that were ever used."""
        offset, self.id_limit = self.id_limit, 2 * self.id_limit
        return offset

    def update(self):
        self.twins.change(
            f"UPDATE {TABLE} SET {self._new_values()} WHERE {self._some_rows()}{self._returning()}"
        )

    def update_key(self):
        if self.id_limit < HIGHEST_ID:
            self.twins.change(
                f"UPDATE {TABLE} SET id = id + {self._fresh_ids()} WHERE {self._few_rows()}"
            )

    def update_from_join(self):
        """Each target row is joined twice, and must be changed once."""
        self.twins.change(
            f"UPDATE {TABLE} AS target SET {self._assignments(lambda c: f'other.{c.name}')} "
            f"FROM (SELECT * FROM {TABLE} WHERE {self._id_range(0.05)}) AS other, "
            "generate_series(1, 2) WHERE target.id = other.id + 1"
        )

    def delete(self):
        self.twins.change(f"DELETE FROM {TABLE} WHERE {self._few_rows()}{self._returning()}")

    def delete_and_reinsert(self):
        self.twins.change(
            f"WITH gone AS (DELETE FROM {TABLE} WHERE {self._some_rows()} RETURNING *) "
            f"INSERT INTO {TABLE} SELECT * FROM gone{self._returning()}"
        )

    def insert(self):
        """Mostly a unique violation, which must leave nothing behind."""
        self.twins.change(f"INSERT INTO {TABLE} {self._source()}")

    def upsert(self):
        update = f"UPDATE SET {self._assignments(lambda column: f'excluded.{column.name}')}"
        action = self.rng.choice(["NOTHING", update, f"{update} WHERE target.id % 2 = 0"])
        self.twins.change(
            f"INSERT INTO {TABLE} AS target {self._source()} "
            f"ON CONFLICT (id) DO {action}{self._returning()}"
        )

    def merge(self):
        names = ", ".join(column.name for column in self.table.columns)
        self.twins.change(
            f"MERGE INTO {TABLE} AS target USING ({self._source()}) AS source ({names}) "
            "ON target.id = source.id "
            f"WHEN MATCHED AND source.id % {self.rng.randint(2, 9)} = 0 THEN DELETE "
            f"WHEN MATCHED THEN UPDATE SET {self._assignments(lambda c: f'source.{c.name}')} "
            "WHEN NOT MATCHED THEN INSERT VALUES (source.*)"
        )

    def lock(self):
        strength = self.rng.choice(LOCK_STRENGTHS)
        self.twins.change(f"SELECT * FROM {TABLE} WHERE {self._some_rows()} FOR {strength}")

    def savepoints(self):
        self.twins.run("BEGIN")
        depth = 0
        for _ in range(self.rng.randint(2, 5)):
            if self.rng.random() < 0.6:
                depth += 1
                self.twins.run(f"SAVEPOINT level_{depth}")
            self._choose(self.STATEMENTS)
            if depth > 0 and self.rng.random() < 0.5:
                depth = self.rng.randint(1, depth)
                if self.rng.random() < 0.6:
                    self.twins.run(f"ROLLBACK TO level_{depth}")
                else:
                    self.twins.run(f"RELEASE level_{depth}")
                    depth -= 1
        self.twins.compare_contents()
        self.twins.run(self.rng.choice(["COMMIT", "COMMIT", "ROLLBACK"]))

    def behind_a_cursor(self):
        """A cursor sees the rows as they were when it was declared."""
        self.twins.run("BEGIN")
        self._choose(self.STATEMENTS)
        self.twins.run_on_both(
            f"DECLARE {TABLE}_cursor CURSOR FOR SELECT * FROM {TABLE} WHERE {self._some_rows()}"
        )
        for _ in range(2):
            self._choose(self.STATEMENTS)
        self.twins.change(f"FETCH ALL FROM {TABLE}_cursor")
        self.twins.run("COMMIT")

    def at_a_cursor(self):
        self.twins.run("BEGIN")
        rows = f"SELECT id FROM {TABLE} WHERE {self._id_range(0.1)} ORDER BY id"
        self.twins.run_on_both(f"DECLARE {TABLE}_cursor CURSOR FOR {rows} FOR UPDATE")
        for _ in range(3):
            self.twins.change(f"FETCH {TABLE}_cursor")
            update = f"UPDATE {TABLE} SET {self._new_values()}"
            for action in self.rng.choices([update, f"DELETE FROM {TABLE}"], k=2):
                self.twins.change(f"{action} WHERE CURRENT OF {TABLE}_cursor")
        self.twins.run("COMMIT")

    def upkeep(self):
        self.twins.upkeep(self.rng.choice(["seal", "compact"]))

    STATEMENTS = {
        update: 5,
        update_key: 1,
        update_from_join: 1,
        delete: 4,
        delete_and_reinsert: 1,
        insert: 1,
        upsert: 3,
        merge: 3,
        lock: 1,
        upkeep: 1,
    }
    TRANSACTIONS = {savepoints: 4, behind_a_cursor: 1.5, at_a_cursor: 1}

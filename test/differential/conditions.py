"""Generated WHERE clauses, with operands that lie among the table's own values."""

from differential.column_types import GROUPS, quote
from differential.tables import scattered
from differential.twins import TABLE

OPERATORS = ("=", "<>", "<", "<=", ">", ">=")
TRUTH_TESTS = ("TRUE", "NOT TRUE", "FALSE", "NOT FALSE", "UNKNOWN", "NOT UNKNOWN")
STABLE_FUNCTION = (
    "CREATE FUNCTION stable_text(value text) RETURNS text STABLE PARALLEL SAFE "
    "LANGUAGE plpgsql AS 'BEGIN RETURN value; END'"
)
STABLE_MOMENTS = (
    "now()",
    "current_date",
    "to_date('2024-03-10', 'YYYY-MM-DD')",
    "timestamptz '2024-03-09 02:30' + interval '1 day'",
)


class Conditions:
    """Makes the conditions of one query, and collects its parameters if it is to be prepared."""

    def __init__(self, rng, table, prepared=False):
        self.rng = rng
        self.table = table
        self.prepared = prepared
        self.parameters = []

    def condition(self, depth=2):
        form = self.rng.random()
        if depth == 0 or form < 0.45:
            return self._leaf()
        if form < 0.85:
            parts = [self.condition(depth - 1) for _ in range(self.rng.randint(2, 3))]
            return "(" + self.rng.choice([" AND ", " OR "]).join(parts) + ")"
        if form < 0.93:
            return f"(NOT {self.condition(depth - 1)})"
        return f"({self.condition(depth - 1)} IS {self.rng.choice(TRUTH_TESTS)})"

    def _leaf(self):
        column = self.rng.choice(self.table.columns)
        if not column.kind.ordered:
            return f"({self.null_test(column)})"
        [leaf] = self.rng.choices(list(self.LEAVES), weights=self.LEAVES.values())
        return f"({leaf(self, column)})"

    def _value(self, column):
        source = self.rng.random()
        if source < 0.03:
            return None
        if source < 0.18:
            return self.rng.choice(column.kind.extremes)
        stored = self.rng.choice(column.values)
        if source < 0.25 or stored is None:
            return scattered(self.rng, column.kind, 1)[0]
        return stored

    def constant(self, column):
        return column.kind.literal(self._value(column))

    def _relative(self, kind):
        """A type that kind can be compared with, which is mostly kind itself."""
        if not kind.family or self.rng.random() < 0.65:
            return kind
        return self.rng.choice([k for group in GROUPS for k in group if k.family == kind.family])

    def _constant_as(self, column, kind):
        value = self._value(column)
        if kind is column.kind:
            return kind.literal(value)
        # An extreme of one type seldom fits another.
        if value in column.kind.extremes or self.rng.random() < 0.2:
            return kind.literal(self.rng.choice(kind.extremes))
        nudge = self.rng.choice(["", " + 0.5"]) if kind.family == "number" else ""
        target = "numeric" if kind.name.startswith("numeric") else kind.name
        return f"CAST({column.kind.literal(value)}{nudge} AS {target})"

    def _operand(self, column):
        kind = self._relative(column.kind)
        if self.prepared and self.rng.random() < 0.7:
            self.parameters.append((kind.name, self._constant_as(column, kind)))
            return f"${len(self.parameters)}"
        form = self.rng.random()
        if form < 0.08:
            return f"CAST(stable_text({quote(self._value(column))}) AS {column.kind.name})"
        if form < 0.14:
            row = self.rng.randint(0, self.table.row_count)
            return f"(SELECT {column.name} FROM {TABLE} WHERE id = {row})"
        if form < 0.2 and kind.family == "moment":
            return self.rng.choice(STABLE_MOMENTS)
        return self._constant_as(column, kind)

    def _operator(self):
        return self.rng.choice(OPERATORS)

    def _maybe_not(self):
        return self.rng.choice(["", "", "NOT "])

    def comparison(self, column):
        sides = [column.name, self._operand(column)]
        if column.kind.family == "string" and self.rng.random() < 0.15:
            sides[0] += ' COLLATE "C"'
        self.rng.shuffle(sides)
        return f" {self._operator()} ".join(sides)

    def between(self, column):
        keyword = self._maybe_not() + self.rng.choice(["BETWEEN", "BETWEEN SYMMETRIC"])
        return f"{column.name} {keyword} {self._operand(column)} AND {self._operand(column)}"

    def in_list(self, column):
        # From nine constants on, the server hashes the list.
        length = self.rng.choice([1, 2, 3, 5, 12])
        item = self.rng.choice([self.constant, self._operand])
        items = ", ".join(item(column) for _ in range(length))
        return f"{column.name} {self._maybe_not()}IN ({items})"

    def quantified(self, column):
        if column.kind.name.endswith("[]"):
            return self.in_list(column)
        kind = self._relative(column.kind)
        items = ", ".join(self._constant_as(column, kind) for _ in range(self.rng.randint(0, 4)))
        arrays = [
            f"CAST(ARRAY[{items}] AS {kind.name}[])",
            f"ARRAY(SELECT {column.name} FROM {TABLE} WHERE id < {self.rng.randint(0, 4)})",
            f"CAST(NULL AS {kind.name}[])",
        ]
        [array] = self.rng.choices(arrays, weights=[8, 2, 1])
        return f"{column.name} {self._operator()} {self.rng.choice(['ANY', 'ALL'])} ({array})"

    def null_test(self, column):
        return f"{column.name} IS {self.rng.choice(['NULL', 'NOT NULL'])}"

    def two_columns(self, column):
        def comparable(kind):
            related = kind.family and kind.family == column.kind.family
            return kind is column.kind or (related and kind.collation == column.kind.collation)

        other = self.rng.choice([other for other in self.table.columns if comparable(other.kind)])
        return f"{column.name} {self._operator()} {other.name}"

    def of_its_type(self, column):
        if column.kind.name == "boolean":
            return column.name
        if column.kind.family == "number":
            expression = f"{column.name} {self.rng.choice('+-*')} {self.rng.randint(-3, 3)}"
            return f"{expression} {self._operator()} {self.constant(column)}"
        if column.kind.family == "string" and column.kind.collation != "caseless":
            prefix = (self._value(column) or "")[: self.rng.choice([1, 3, 130])].rstrip("\\")
            return f"{column.name} {self._maybe_not()}LIKE {quote(prefix + '%')}"
        return f"{column.name} IS {self._maybe_not()}DISTINCT FROM {self.constant(column)}"

    def opaque(self, column):
        row = self.rng.randrange(self.table.row_count)
        return self.rng.choice(
            [
                f"length(CAST({column.name} AS text)) % 2 = 0",
                f"coalesce({column.name}, {self.constant(column)}) = {self.constant(column)}",
                f"id % {self.rng.randint(2, 7)} = 1",
                f"id <> {row} AND 1000 / (id - {row}) > 2",
                f"1000 / (id - {row}) > 2",
            ]
        )

    LEAVES = {
        comparison: 10,
        between: 3,
        in_list: 3,
        quantified: 2,
        null_test: 2,
        two_columns: 1,
        of_its_type: 2,
        opaque: 1.5,
    }

"""DDL and maintenance on loaded twins: indexes, column changes and rewrites."""

import itertools

from differential.column_types import quote
from differential.twins import SNOWPRUNE, TABLE

KEY_INDEX = f"{TABLE}_pkey"
STRINGS = ("text", 'text COLLATE "C"', "text COLLATE linguistic")
# Declarations that accept every value of a type. Those in REINTERPRETED keep the stored bytes, as
# timestamps do where the time zone is UTC.
REINTERPRETED = {
    "integer": ("quantity", "oid"),
    "quantity": ("integer",),
    "numeric(12, 2)": ("numeric",),
    "numeric(18, 0)": ("numeric",),
    "numeric(19, 4)": ("numeric",),
    "varchar(12)": STRINGS,
    "text": STRINGS,
    "timestamp": ("timestamptz",),
    "timestamptz": ("timestamp",),
}
REWRITTEN = {
    "smallint": ("integer", "bigint", "numeric(12, 2)"),
    "integer": ("bigint", "numeric(19, 4)", "text"),
    "bigint": ("numeric", "text"),
    "numeric(12, 2)": ("numeric(38, 10)",),
    "char(8)": STRINGS,
    "uuid": STRINGS,
    "mood": STRINGS,
    "boolean": STRINGS,
}
SPECIAL_METHODS = {
    "integer[]": "gin",
    "text[]": "gin",
    "jsonb": "gin",
    "int4range": "gist",
    "point": "gist",
}


def _index_methods(kind):
    if kind.name in SPECIAL_METHODS:
        return [SPECIAL_METHODS[kind.name]]
    # Around a clock change, the order across these types disagrees with a B-tree's on heap too.
    if kind.family == "moment":
        return ["hash"]
    if kind.family:
        return ["btree", "btree", "hash"]
    return ["btree"] if kind.ordered else []


class Definer:
    def __init__(self, rng, twins, table, type_groups):
        self.rng = rng
        self.twins = twins
        self.table = table
        self.type_groups = type_groups
        self._index_numbers = itertools.count()

    def step(self):
        [step] = self.rng.choices(list(self.STEPS), weights=self.STEPS.values())
        step(self)

    def add_primary_key(self):
        self.twins.run_on_both(f"ALTER TABLE {TABLE} ADD PRIMARY KEY (id)")

    def create_index(self):
        column = self.rng.choice(self.table.columns)
        if not (methods := _index_methods(column.kind)):
            return
        method, name = self.rng.choice(methods), column.name
        keys = [f"({name})", f"({name}) WHERE {name} IS NOT NULL"]
        if method == "btree":
            keys += [f"({name} DESC, id)", f"({name}) INCLUDE (id)", f"((id % 7), {name})"]
        manner = self.rng.choice(["", "CONCURRENTLY "])
        index = f"{TABLE}_{next(self._index_numbers)}"
        self.twins.run_on_both(
            f"CREATE INDEX {manner}{index} ON {TABLE} USING {method} {self.rng.choice(keys)}"
        )

    def reindex(self):
        self.twins.run_on_both(f"REINDEX TABLE {self.rng.choice(['', 'CONCURRENTLY '])}{TABLE}")

    def cluster(self):
        self.twins.run_on_both(f"CLUSTER {TABLE} USING {KEY_INDEX}")

    def seal(self):
        self.twins.upkeep("seal")

    def compact(self):
        self.twins.upkeep("compact")

    def vacuum(self):
        options = ["", "", "FREEZE", "ANALYZE", "FULL", "(INDEX_CLEANUP off)"]
        self.twins.run_on_both(f"VACUUM {self.rng.choice(options)} {TABLE}")

    def add_column(self):
        column = self.table.add_random_column(self.rng, self.type_groups)
        default = self.rng.choice(["", f" DEFAULT {quote(self.rng.choice(column.values))}"])
        definition = f"{column.name} {column.kind.declaration}{default}"
        self.twins.run_on_both(f"ALTER TABLE {TABLE} ADD COLUMN {definition}")

    def drop_column(self):
        if len(self.table.columns) > 3:
            column = self.table.columns.pop(self.rng.randrange(1, len(self.table.columns)))
            self.twins.run_on_both(f"ALTER TABLE {TABLE} DROP COLUMN {column.name}")

    def _alter_type(self, conversions):
        choices = [
            (column, kind)
            for column in self.table.columns[1:]
            for kind in itertools.chain(*self.type_groups)
            if kind.declaration in conversions.get(column.kind.name, ())
        ]
        if choices:
            column, kind = self.rng.choice(choices)
            column.kind = kind
            alter = f"ALTER COLUMN {column.name}"
            self.twins.run_on_both(
                f"ALTER TABLE {TABLE} {alter} DROP DEFAULT, {alter} TYPE {column.kind.declaration}"
            )

    def reinterpret_column(self):
        self._alter_type(REINTERPRETED)

    def rewrite_column(self):
        self._alter_type(REWRITTEN)

    def rewrite_table(self):
        round_trips = [
            ("SET UNLOGGED", "SET LOGGED"),
            ("SET ACCESS METHOD heap", "SET ACCESS METHOD snowprune"),
        ]
        for action in self.rng.choice(round_trips):
            self.twins.run(f"ALTER TABLE {SNOWPRUNE} {action}")

    STEPS = {
        create_index: 3,
        reindex: 0.7,
        cluster: 1,
        seal: 2,
        compact: 3,
        vacuum: 6,
        add_column: 1,
        drop_column: 0.7,
        reinterpret_column: 2,
        rewrite_column: 1,
        rewrite_table: 0.5,
    }

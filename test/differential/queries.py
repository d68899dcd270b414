"""Generated queries whose result, as a bag of rows, does not depend on the order of the scan."""

from dataclasses import dataclass, replace

from differential.conditions import OPERATORS, Conditions
from differential.twins import TABLE


@dataclass(frozen=True)
class Query:
    text: str
    # The type and the argument of $1, $2 and so on.
    parameters: tuple[tuple[str, str], ...] = ()
    # A query with the same conditions, and with outputs that cannot fail.
    conditions_text: str = ""
    # Whether each scan runs once and to its end, so that its counters must add up.
    scans_once: bool = True

    def statements(self, table):
        text = self.text.replace(TABLE, table)
        if not self.parameters:
            return [text]
        types, arguments = (", ".join(parts) for parts in zip(*self.parameters))
        return [
            f"DEALLOCATE ALL; PREPARE query ({types}) AS {text}",
            f"EXECUTE query ({arguments})",
        ]

    def conditions_only(self):
        return replace(self, text=self.conditions_text or self.text)


def _arithmetic(rng, columns, depth):
    if depth == 0:
        return rng.choice([column.name for column in columns] * 3 + ["2", "-7", "0.25", "100000"])
    left = rng.choice(columns).name if depth == 1 else _arithmetic(rng, columns, depth - 1)
    return f"({left} {rng.choice('+-*')} {_arithmetic(rng, columns, rng.randrange(depth))})"


def _aggregate_of_arithmetic(rng, table):
    summable = [
        c for c in table.columns if c.kind.family == "number" and "sum" in c.kind.aggregates
    ]
    doubles = [column for column in summable if column.kind.name == "double precision"]
    function = rng.choice(["sum", "sum", "avg", "min", "max", "count"])
    if doubles and rng.random() < 0.5:
        # One operation on small multiples of a quarter still adds up exactly.
        columns, depth = doubles, 1
    else:
        columns, depth = [c for c in summable if not c.kind.is_float], rng.randint(1, 2)
    spellings = [column.kind.canonical for column in columns if function in ("min", "max")]
    canonical = max(spellings, key=len, default="{}")
    if canonical.startswith("trim_scale"):
        canonical = "trim_scale(CAST({} AS numeric))"
    return f"{function}({_arithmetic(rng, columns, depth)})", canonical


def _aggregate(rng, table):
    """An aggregate call, and the template that gives its result one spelling."""
    form = rng.random()
    if form < 0.2:
        return "count(*)", "{}"
    if form < 0.4:
        return _aggregate_of_arithmetic(rng, table)
    column = rng.choice(table.columns)
    function = rng.choice(["count", *column.kind.aggregates * 2])
    canonical = column.kind.canonical if function in ("min", "max") else "{}"
    return f"{function}({column.name})", canonical


def _source(rng, conditions):
    where = f" WHERE {conditions.condition()}" if rng.random() < 0.92 else ""
    return f"FROM {TABLE}{where}"


def aggregation(rng, table, conditions):
    outputs, counts = [], []
    for _ in range(rng.randint(1, 4)):
        call, canonical = _aggregate(rng, table)
        clause = f" FILTER (WHERE {conditions.condition(1)})" if rng.random() < 0.12 else ""
        outputs.append(canonical.format(call + clause))
        counts.append("count(*)" + clause)
    source = _source(rng, conditions)
    return Query(
        f"SELECT {', '.join(outputs)} {source}",
        conditions_text=f"SELECT {', '.join(counts)} {source}",
    )


def projection(rng, table, conditions):
    names = [column.name for column in table.columns]
    some = ", ".join(rng.choices(names, k=rng.randint(1, 3)))
    [outputs] = rng.choices([some, "*", "whole", "1", "id + 1, " + some], weights=[8, 2, 1, 1, 1])
    source = _source(rng, conditions).replace(TABLE, f"{TABLE} AS whole", 1)
    return Query(f"SELECT {outputs} {source}")


def rescanned(rng, table, conditions):
    """A correlated subquery, which must prune afresh for each outer row."""
    column = rng.choice([column for column in table.columns if column.kind.ordered])
    bounds = ", ".join(f"({conditions.constant(column)})" for _ in range(4))
    where = f"{column.name} {rng.choice(OPERATORS)} bound AND {conditions.condition(0)}"
    inner = f"SELECT ARRAY[count(*), sum(id)] FROM {TABLE} WHERE {where}"
    text = f"SELECT bound, ({inner}) FROM (VALUES {bounds}) AS bounds (bound)"
    return Query(text, scans_once=False)


def by_key(rng, table):
    """A range of ids, which the primary key can serve."""
    start = rng.randrange(table.row_count)
    outputs = rng.choice(["id", "*"])
    return Query(f"SELECT {outputs} FROM {TABLE} WHERE id >= {start} AND id < {start * 2 + 5}")


SHAPES = {aggregation: 10, projection: 7, rescanned: 1}


def generate_query(rng, table):
    conditions = Conditions(rng, table, prepared=rng.random() < 0.2)
    [shape] = rng.choices(list(SHAPES), weights=SHAPES.values())
    query = shape(rng, table, conditions)
    return replace(query, parameters=tuple(conditions.parameters))

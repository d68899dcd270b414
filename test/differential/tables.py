"""Generated tables: columns of a type, filled by a distribution."""

import itertools
from dataclasses import dataclass, field
from typing import Optional

from differential.column_types import INTEGERS, ColumnType


def _window(rng, kind):
    """A range of positions of any bit width, half of the time around zero."""
    width = min(2 ** rng.randint(1, kind.limit.bit_length() + 1), 2 * kind.limit)
    low = -width // 2 if rng.random() < 0.5 else rng.randint(-kind.limit, kind.limit - width)
    return low, low + width


def scattered(rng, kind, count):
    low, high = _window(rng, kind)
    return [kind.value_at(rng.randint(low, high)) for _ in range(count)]


def ascending(rng, kind, count):
    low, high = _window(rng, kind)
    return [kind.value_at(n) for n in sorted(rng.randint(low, high) for _ in range(count))]


def descending(rng, kind, count):
    return ascending(rng, kind, count)[::-1]


def evenly_spaced(rng, kind, count):
    low, high = _window(rng, kind)
    step = max(1, (high - low) // count)
    return [kind.value_at(min(low + row * step, high)) for row in range(count)]


def constant(rng, kind, count):
    return [rng.choice([*scattered(rng, kind, 1), rng.choice(kind.extremes)])] * count


def few_distinct(rng, kind, count):
    return rng.choices(scattered(rng, kind, rng.randint(2, 20)), k=count)


def runs(rng, kind, count):
    longest = rng.choice([4, count // 8 + 1, count // 2 + 1])
    source = rng.choice([scattered(rng, kind, 50), kind.extremes])
    values = []
    while len(values) < count:
        values += [rng.choice(source)] * rng.randint(1, longest)
    return values[:count]


def extremes(rng, kind, count):
    return rng.choices(kind.extremes, k=count)


def with_outliers(rng, kind, count):
    values = ascending(rng, kind, count)
    for _ in range(rng.randint(1, 5)):
        values[rng.randrange(count)] = rng.choice(kind.extremes)
    return values


DISTRIBUTIONS = (
    scattered,
    ascending,
    descending,
    evenly_spaced,
    constant,
    few_distinct,
    runs,
    extremes,
    with_outliers,
)


def with_nulls(rng, values):
    """Blank none, some, most or all of the values, or one stretch of them."""
    if rng.random() < 0.2:
        start, end = sorted(rng.randint(0, len(values)) for _ in range(2))
        return values[:start] + [None] * (end - start) + values[end:]
    [share] = rng.choices([0, 0.01, 0.2, 0.95, 1], weights=[10, 3, 4, 2, 0.5])
    return [None if rng.random() < share else value for value in values]


@dataclass
class Column:
    name: str
    kind: ColumnType
    values: list[Optional[str]]


@dataclass
class Table:
    """The first column is always "id", which numbers the rows from 0."""

    row_count: int
    columns: list[Column]
    _column_numbers: itertools.count = field(default_factory=itertools.count)

    @classmethod
    def numbered(cls, row_count):
        return cls(row_count, [Column("id", INTEGERS[1], list(map(str, range(row_count))))])

    def add_column(self, kind, values):
        self.columns.append(Column(f"c{next(self._column_numbers)}", kind, values))
        return self.columns[-1]

    def add_random_column(self, rng, type_groups):
        kind = rng.choice(rng.choice(type_groups))
        values = rng.choice(DISTRIBUTIONS)(rng, kind, self.row_count)
        return self.add_column(kind, with_nulls(rng, values))

    def rows(self, numbers):
        return [[column.values[number] for column in self.columns] for number in numbers]

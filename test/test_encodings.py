"""Each encoding gives back what it was given, and its zone map tells the truth."""

import random

import pytest

from differential import column_types, tables
from differential.loading import COMPRESSIONS, ENCODINGS
from differential.queries import Query
from differential.twins import HEAP, SNOWPRUNE, TABLE, Twins
from support.inspection import KERNEL_VARIANTS, assert_sound, available_kernels

# On both sides of a 64-bit word of the null bitmap, and of a vector.
ROW_COUNTS = (2, 63, 65, 1023, 1024, 1025, 2500)
# A partition closes at about 16 MB.
MOST_CHARACTERS = 8_000_000
LONGEST_EXACT_BOUND = 128
EXACTLY_COUNTED = ("smallint", "integer", "bigint", "date", "text")


class RoundTrips:
    def __init__(self, session, name):
        self.name = name
        self.rng = random.Random(name)
        self.twins = Twins(session)
        self.kinds = [kind for group in column_types.define_types(self.twins.run) for kind in group]

    def check(self, columns, compression):
        """Store the columns as one partition, and return the words of each one's encoding."""
        table = tables.Table.numbered(len(columns[0][1]))
        stored = [table.add_column(kind, values) for kind, values in columns]
        twins = self.twins
        with twins.replayable(self.name), twins.episode():
            twins.create(table)
            twins.run(
                f"SELECT snowprune.set_options('{SNOWPRUNE}', compression => '{compression}')"
            )
            twins.copy(table.rows(range(table.row_count)))
            twins.upkeep("seal")
            # Sparse and single rows are decoded by other code than whole vectors.
            for condition in ("true", "id % 97 = 1", f"id = {table.row_count - 1}"):
                query = Query(f"SELECT * FROM {TABLE} WHERE {condition}")
                assert twins.compare(query, twins.expectation(query))
            twins.run(f"CREATE TABLE maps AS SELECT * FROM snowprune.zone_maps('{SNOWPRUNE}')")
            encodings = [self._check_zone_map(column) for column in stored]
            assert_sound(twins.session, SNOWPRUNE)
            twins.run(f"DROP TABLE {HEAP}, {SNOWPRUNE}, maps")
        return encodings

    def _check_zone_map(self, column):
        [(least, greatest, nulls, distinct, encoding)] = self.twins.run(
            "SELECT min_value, max_value, null_count, distinct_count, encoding "
            f"FROM maps WHERE column_name = '{column.name}'"
        )
        [(present, spellings)] = self.twins.run(
            f"SELECT count({column.name}), "
            f'count(DISTINCT CAST({column.name} AS text) COLLATE "C") FROM {HEAP}'
        )
        assert int(nulls) == column.values.count(None), column.name
        if column.kind.name in EXACTLY_COUNTED:
            assert distinct == spellings, column.name
        else:
            assert min(1, int(present)) <= int(distinct) <= int(present), column.name

        if present == "0" or not column.kind.ordered:
            assert (least, greatest) == (None, None), column.name
        elif not column.kind.is_linguistic:
            self._check_bound(column, least, "ASC", "<=")
            self._check_bound(column, greatest, "DESC", ">=")
        return set(encoding.split("+"))

    def _check_bound(self, column, bound, direction, encloses):
        name, literal = column.name, column.kind.literal(bound)
        can_be_truncated = column.kind.name in ("text", "bytea")
        [(is_exact, is_bound, length)] = self.twins.run(
            f"SELECT {literal} = {name}, {literal} {encloses} {name}, "
            f"{f'octet_length({name})' if can_be_truncated else 0} "
            f"FROM {HEAP} ORDER BY {name} {direction} NULLS LAST LIMIT 1"
        )
        if int(length) <= LONGEST_EXACT_BOUND:
            assert is_exact == "t", name
        else:
            # No short string lies above one that starts with the greatest characters.
            assert is_bound == "t" or (bound is None and direction == "DESC"), name


@pytest.fixture(params=KERNEL_VARIANTS)
def round_trips(request, session):
    if request.param not in available_kernels(session):
        pytest.skip(f"this CPU lacks {request.param}")
    trips = RoundTrips(session, request.node.name.replace("[", "-").rstrip("]"))
    trips.twins.set({"snowprune.kernels": request.param})
    return trips


def applies(encoding, kind, values=()):
    if encoding in ("auto", "dictionary"):
        return True
    if encoding == "plain":
        return not kind.by_value and kind.family != "number"
    return kind.by_value or (kind in column_types.SHORT_NUMERICS and "NaN" not in values)


@pytest.mark.parametrize("encoding", [*ENCODINGS, "auto"])
def test_every_type_and_distribution(round_trips, encoding):
    rng = round_trips.rng
    round_trips.twins.set({"snowprune.debug_encoding": encoding})
    kinds = [kind for kind in round_trips.kinds if applies(encoding, kind)]
    row_counts = rng.sample(ROW_COUNTS * 2, len(tables.DISTRIBUTIONS))
    for distribution, row_count in zip(tables.DISTRIBUTIONS, row_counts):
        columns = [(k, tables.with_nulls(rng, distribution(rng, k, row_count))) for k in kinds]
        while sum(len(value or "") for _, values in columns for value in values) > MOST_CHARACTERS:
            columns = [(kind, values[::2]) for kind, values in columns]
        used = round_trips.check(columns, rng.choice(COMPRESSIONS))
        for (kind, values), words in zip(columns, used):
            # Two spellings, such as "a" and "a " in char(8), may be one constant.
            varies = len(set(values) - {None}) > 2
            if encoding != "auto" and varies and applies(encoding, kind, values):
                assert encoding in words, (kind.declaration, distribution.__name__)


@pytest.mark.parametrize("encoding", ["frame_of_reference", "delta", "run_length", "dictionary"])
def test_every_bit_width(round_trips, encoding):
    rng = round_trips.rng
    round_trips.twins.set({"snowprune.debug_encoding": encoding})
    columns = []
    for width in range(1, 65):
        low = rng.randint(-(2**63), 2**63 - 2**width)
        offsets = [0, 2**width - 1, *(rng.getrandbits(width) for _ in range(1100))]
        columns.append((column_types.INTEGERS[2], [str(low + offset) for offset in offsets]))
    assert all(encoding in words for words in round_trips.check(columns, "none"))


def test_constant(round_trips):
    columns = [(kind, [kind.value_at(1)] * 1500) for kind in round_trips.kinds]
    used = round_trips.check(columns, "zstd")
    assert [kind.name for (kind, _), words in zip(columns, used) if "constant" not in words] == []


def test_decimals_are_scaled(round_trips):
    kinds = (column_types.SHORT_NUMERICS[0], column_types.FLOATS[4])
    positions = [round_trips.rng.randint(-(10**6), 10**6) for _ in range(1500)]
    columns = [(kind, list(map(kind.value_at, positions))) for kind in kinds]
    assert all("scaled" in words for words in round_trips.check(columns, "none"))


@pytest.mark.parametrize("compression", COMPRESSIONS)
def test_compression(round_trips, compression):
    round_trips.twins.set({"snowprune.debug_encoding": "plain"})
    values = [f"a phrase that repeats in every row, number {row}" for row in range(2500)]
    [words] = round_trips.check([(column_types.STRINGS[0], values)], compression)
    assert words == {"plain", compression} - {"none"}

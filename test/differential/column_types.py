"""The column types under test. Values are kept as the text that the server reads."""

import datetime
import ipaddress
import uuid
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Callable

MOODS = ("angry", "sad", "calm", "glad", "elated")
DEFINITIONS = (
    # A label added in the middle makes the order differ from that of the stored identifiers.
    "CREATE TYPE mood AS ENUM ('angry', 'sad', 'glad', 'elated')",
    "ALTER TYPE mood ADD VALUE 'calm' BEFORE 'glad'",
    "CREATE DOMAIN quantity AS integer",
    "CREATE TYPE pair AS (number integer, label text)",
)
ICU_DEFINITIONS = (
    "CREATE COLLATION linguistic (provider = icu, locale = 'en')",
    "CREATE COLLATION caseless "
    "(provider = icu, locale = 'en@colStrength=secondary', deterministic = false)",
)

# Clocks go forward on this night in New York at 02:00, and in Havana at midnight.
CLOCK_CHANGE = datetime.datetime(2024, 3, 10, 2)
TIME_ZONES = ("UTC", "America/New_York", "America/Havana", "Australia/Lord_Howe", "Pacific/Apia")


@dataclass(frozen=True)
class ColumnType:
    name: str
    # Maps a position from -limit to limit to a value, mostly in ascending order.
    value_at: Callable[[int], str]
    limit: int
    extremes: tuple[str, ...]
    # Types of one family can be compared with each other.
    family: str = ""
    collation: str = ""
    by_value: bool = False
    ordered: bool = True
    # Only those whose result does not depend on the order of the rows.
    aggregates: tuple[str, ...] = ("min", "max")
    # Gives one spelling to values that are equal but print differently, such as 0 and -0.
    canonical: str = "{}"

    @property
    def declaration(self):
        return f"{self.name} COLLATE {self.collation}" if self.collation else self.name

    @property
    def is_float(self):
        return self.name in ("real", "double precision")

    @property
    def is_linguistic(self):
        return self.collation in ("linguistic", "caseless")

    def literal(self, value):
        return f"CAST({quote(value)} AS {self.name})"


def quote(value):
    return "NULL" if value is None else "'" + value.replace("'", "''") + "'"


def _split(text):
    return tuple(text.split("|"))


SUMMABLE = ("min", "max", "sum", "avg")


def _integer(name, bits):
    top = 2 ** (bits - 1) - 1
    extremes = tuple(map(str, (-top - 1, -top, -1, 0, 1, top - 1, top)))
    return ColumnType(name, str, top, extremes, "number", by_value=True, aggregates=SUMMABLE)


def _floats(name, precision, largest, smallest):
    special = _split("NaN|Infinity|-Infinity|-0|0")
    # Small multiples of a quarter add up exactly, in any order.
    quarters = ColumnType(name, lambda n: str(n / 4), 1000, special, "number", by_value=True)
    quarters = replace(quarters, aggregates=SUMMABLE, canonical="({} + 0::real)")
    extremes = special + (largest, f"-{largest}", smallest, str(2**precision), "0.1")
    inexact = replace(quarters, limit=2**precision, extremes=extremes, aggregates=("min", "max"))
    decimals = replace(inexact, value_at=lambda n: str(n / 1000))
    return quarters, decimals, replace(inexact, value_at=lambda n: str(n / 7))


def _fixed_numeric(precision, scale):
    def value_at(position):
        return format(Decimal(f"{position}e{-scale}"), "f")

    top = 10**precision - 1
    extremes = ("NaN", *map(value_at, (-top, -1, 0, 1, top)))
    name = f"numeric({precision}, {scale})"
    return ColumnType(name, value_at, top, extremes, "number", aggregates=SUMMABLE)


def _free_numeric(position):
    return format(Decimal(f"{position // 3}e-1"), "f") + "0" * (position % 3)


def _moment(name, unit, limit, suffix=""):
    extremes = _split(
        "infinity|-infinity|4713-01-02 00:00 BC|294276-12-30 00:00|2000-01-01 00:00"
        "|1999-12-31 23:59:59.999999|2024-03-10 00:30|2024-03-10 02:30|2024-03-10 03:00"
        "|2024-11-03 01:30|2024-11-03 05:30+00|2024-11-03 06:30+00|2024-10-06 02:15"
        "|2011-12-30 12:00|2011-12-31 00:00"
    )

    def value_at(position):
        return f"{CLOCK_CHANGE + position * unit}{suffix}"

    return ColumnType(name, value_at, limit, extremes, "moment", by_value=True)


def _date(position):
    return str(CLOCK_CHANGE.date() + datetime.timedelta(days=position))


def _time(position):
    return str((datetime.datetime(2000, 1, 1, 12) + position * 1001 * MICROSECOND).time())


def _word(position):
    """Mixed case, so that bytewise and linguistic orders disagree."""
    number = position + 6**6 // 2
    return "".join("ABCabc"[number // 6**place % 6] for place in reversed(range(6))).rstrip("A")


def _strings():
    plain = _split("|a|A|b|B|ab|aB|z|Z|0|a b|a ")
    unusual = plain + _split(" |é|e\u0301|ß|日本語|\U0010ffff|%|a_|'|\\|a\tb|a\nb")
    long = ("x" * 127 + "é", "x" * 128, "x" * 129, "\U0010ffff" * 40, "long " * 3000)
    text = ColumnType("text", _word, 6**6 // 2 - 1, unusual + long, "string")
    prefixed = replace(text, value_at=lambda n: "x" * 125 + _word(n), extremes=long)
    return (
        text,
        prefixed,
        replace(text, collation='"C"'),
        replace(text, name="varchar(12)", extremes=unusual),
        replace(text, name="char(8)", extremes=unusual),
        replace(text, name="name", extremes=unusual, family=""),
        replace(text, collation="linguistic"),
        replace(prefixed, collation="linguistic"),
        replace(text, name="char(8)", extremes=unusual, collation="linguistic"),
        replace(text, extremes=plain, collation="caseless", canonical='lower({} COLLATE "C")'),
    )


MICROSECOND = datetime.timedelta(microseconds=1)
QUARTER_HOUR = datetime.timedelta(minutes=15)

INTEGERS = (_integer("smallint", 16), _integer("integer", 32), _integer("bigint", 64))
FLOATS = (
    *_floats("real", 24, "3.4028235e38", "1e-45"),
    *_floats("double precision", 53, "1.7976931348623157e308", "5e-324"),
)
SHORT_NUMERICS = (_fixed_numeric(12, 2), _fixed_numeric(18, 0))
OTHER_NUMERICS = (
    _fixed_numeric(19, 4),
    _fixed_numeric(38, 10),
    _fixed_numeric(5, -2),
    ColumnType(
        "numeric",
        _free_numeric,
        10**22,
        _split(f"NaN|Infinity|-Infinity|0|0.000|1.0|1.00|1e60|1e-30|{2**63}|{-2**63}|{2**127}"),
        "number",
        aggregates=SUMMABLE,
        canonical="trim_scale({})",
    ),
)
DATE = ColumnType(
    "date",
    _date,
    700_000,
    _split("infinity|-infinity|4713-01-02 BC|5874897-12-31|2000-01-01|2024-03-10|2011-12-30"),
    "moment",
    by_value=True,
)
MOMENTS = (
    DATE,
    _moment("timestamp", QUARTER_HOUR, 2**12),
    _moment("timestamp", MICROSECOND, 2**55),
    _moment("timestamptz", QUARTER_HOUR, 2**12, "-05"),
    _moment("timestamptz", MICROSECOND, 2**55, "-05"),
)
STRINGS = _strings()
OTHERS = (
    ColumnType("boolean", lambda n: str(n > 0), 2, ("t", "f"), by_value=True, aggregates=()),
    ColumnType("time", _time, 43_000_000, ("00:00", "24:00", "23:59:59.999999"), by_value=True),
    ColumnType("timetz", lambda n: f"{_time(n)}+0{n % 3}", 43_000_000, ("00:00+15", "24:00-15")),
    ColumnType(
        "interval",
        lambda n: f"{n // 48} days {n % 48} hours",
        10**6,
        _split("0|1 day|24 hours|1 month|30 days|-1 month 30 days|1000 years|-0.000001 seconds"),
        aggregates=SUMMABLE,
        canonical="interval_hash({})",
    ),
    ColumnType(
        "bytea",
        lambda n: f"\\x{n + 2**31:08x}",
        2**31 - 1,
        ("\\x", "\\x00", "\\x0000", "\\xff", "\\x" + "ff" * 200, "\\x" + "00" * 200),
        aggregates=(),
    ),
    ColumnType(
        "uuid",
        lambda n: str(uuid.UUID(int=n + 2**127)),
        2**127 - 1,
        ("0" * 32, "f" * 32),
        aggregates=(),
    ),
    ColumnType("mood", lambda n: MOODS[n + 2], 2, MOODS, by_value=True),
    replace(INTEGERS[1], name="quantity"),
    ColumnType("oid", lambda n: str(n + 2**31), 2**31 - 1, ("0", "4294967295"), by_value=True),
    ColumnType(
        '"char"',
        lambda n: f"\\{n + 128:03o}",
        127,
        ("", "a", "\\377"),
        by_value=True,
        aggregates=(),
    ),
    ColumnType(
        "money", str, 10**15, ("-92233720368547758.08", "92233720368547758.07"), by_value=True
    ),
    ColumnType(
        "inet",
        lambda n: str(ipaddress.IPv4Address(n + 2**31)),
        2**31 - 1,
        _split("0.0.0.0/0|10.0.0.0/8|10.0.0.0|::1|255.255.255.255"),
    ),
    ColumnType(
        "macaddr", lambda n: f"{n + 2**47:012x}", 2**47 - 1, ("0" * 12, "f" * 12), aggregates=()
    ),
    ColumnType(
        "integer[]",
        lambda n: f"{{{n // 4},{n % 4}}}",
        2**30,
        _split("{}|{NULL}|{{1,2},{3,4}}|[0:1]={1,2}|{1,2}"),
    ),
    ColumnType("text[]", lambda n: f'{{"{_word(n)}",x}}', 1000, ("{}", '{NULL,""}')),
    ColumnType(
        "jsonb",
        lambda n: f'{{"key": {n}}}',
        10**9,
        _split('null|[]|{}|1|1.0|"text"|[1, [2]]'),
        aggregates=(),
    ),
    ColumnType(
        "int4range", lambda n: f"[{n},{n + 5})", 2**30, ("empty", "(,)", "[0,)"), aggregates=()
    ),
    ColumnType("pair", lambda n: f"({n},x)", 2**30, ("(,)", "(1,)", "(,x)"), aggregates=()),
    ColumnType(
        "point", lambda n: f"({n},1.5)", 10**6, ("(NaN,0)",), ordered=False, aggregates=()
    ),
    ColumnType(
        "json", lambda n: f"[ {n} ]", 10**6, ("null", "{ }"), ordered=False, aggregates=()
    ),
)

GROUPS = (INTEGERS, FLOATS, SHORT_NUMERICS + OTHER_NUMERICS, MOMENTS, STRINGS, OTHERS)


def define_types(run):
    """Create what the types need, and return them in groups, less those the server lacks."""
    has_icu = bool(run("SELECT 1 FROM pg_collation WHERE collname = 'en-x-icu'"))
    for statement in DEFINITIONS + (ICU_DEFINITIONS if has_icu else ()):
        run(statement)
    return [[kind for kind in group if has_icu or not kind.is_linguistic] for group in GROUPS]

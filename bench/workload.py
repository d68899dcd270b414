"""The weblog workload: its tables, data and named queries."""

import contextlib
import re
import tempfile
import zlib
from dataclasses import dataclass
from pathlib import Path

import duckdb

from scratch.installation import CHECKOUT

FOLDER = Path(__file__).parent / "workload"
CACHE = CHECKOUT / ".cache" / "weblog"
SUITES = ("prune", "scan", "join")
FACT_TABLE = "events"
DIMENSION_TABLES = ("calendar", "tenants", "users")
NEEDLE_COLUMN = "trace_id"
HEAP_INDEX_COLUMNS = ("ts", "event_id", NEEDLE_COLUMN)


@dataclass(frozen=True)
class Query:
    name: str
    text: str
    duckdb_text: str


def schema() -> str:
    return (FOLDER / "schema.sql").read_text()


def queries(suite: str) -> list[Query]:
    pattern = r"^-- name: (\w+)\n(?:-- duckdb: ([^\n]*)\n)?(.*?;)$"
    found = re.findall(pattern, (FOLDER / f"{suite}.sql").read_text(), re.MULTILINE | re.DOTALL)
    return [Query(name, text, duckdb_text or text) for name, duckdb_text, text in found]


def data_folder(rows: int) -> Path:
    """The folder with one CSV file a table, which is generated on first use."""
    script = (FOLDER / "generate.sql").read_text()
    folder = CACHE / f"{rows}-{zlib.crc32(script.encode()):08x}"
    if not folder.exists():
        print(f"Generating {rows:,} rows into {folder}", flush=True)
        CACHE.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=CACHE) as unfinished:
            files = Path(unfinished) / "files"
            files.mkdir()
            with contextlib.chdir(files), duckdb.connect() as connection:
                connection.execute(f"SET VARIABLE rows = {rows}; {script}")
            files.rename(folder)
    return folder

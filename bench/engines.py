"""The contestants, each loaded and queried through the same few methods."""

import threading
from abc import ABC, abstractmethod
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

import duckdb
import psycopg2.errors

import workload
from measuring import Rows, timed, with_peak_memory
from scratch.server import Server
from scratch.session import Session

TIME_LIMIT_SECONDS = 20


class TooSlow(Exception):
    """A query was stopped at the time limit."""


@dataclass(frozen=True)
class Load:
    """The first three describe the fact table before any index; the totals include everything."""

    copy_seconds: float
    table_bytes: int
    peak_memory: Optional[int]
    total_seconds: float
    total_bytes: int


def settle(session: Session) -> None:
    """Write out what was loaded, and read the tables into the cache."""
    session.run("CHECKPOINT")
    # Loads and large scans use a small ring of buffers, so they never fill the cache.
    if session.run("SELECT FROM pg_available_extensions WHERE name = 'pg_prewarm'"):
        session.run("CREATE EXTENSION pg_prewarm")
        session.run("SELECT pg_prewarm(relid) FROM pg_stat_user_tables")


class Engine(ABC):
    name: str

    def load(self, folder: Path) -> Load:
        self._create_tables()
        copy_seconds, peak_memory = timed(lambda: self._copy(workload.FACT_TABLE, folder))
        table_bytes = self._size()

        def finish() -> None:
            for table in workload.DIMENSION_TABLES:
                self._copy(table, folder)
            self._tune()

        finish_seconds, _ = timed(finish)
        self._settle()
        return Load(
            copy_seconds, table_bytes, peak_memory, copy_seconds + finish_seconds, self._size()
        )

    @abstractmethod
    def use_cores(self, cores: int) -> None:
        """Let each later query work on so many cores."""

    @abstractmethod
    def run(self, query: workload.Query) -> tuple[float, Rows]:
        """The seconds that the client waits for the rows, and the rows. May raise TooSlow."""

    @abstractmethod
    def _create_tables(self) -> None:
        """Create the workload's empty tables."""

    @abstractmethod
    def _copy(self, table: str, folder: Path) -> Optional[int]:
        """Load a table durably, and return the peak private memory if it can be told apart."""

    @abstractmethod
    def _tune(self) -> None:
        """Build the indexes that the method allows, and gather statistics."""

    @abstractmethod
    def _size(self) -> int:
        """The bytes on disk of what has been loaded."""

    def _settle(self) -> None:
        """Finish the background work that would otherwise disturb the next measurement."""


class PostgreSQL(Engine):
    """Tables of the access method that the subclass's name gives, in a database of their own."""

    def __init__(self, server: Server) -> None:
        with closing(Session(server)) as session:
            session.run(f"CREATE DATABASE {self.name}")
        self.session = Session(server, self.name)

    def use_cores(self, cores: int) -> None:
        # The leader works too.
        self.session.run(f"SET max_parallel_workers_per_gather = {cores - 1}")
        self.session.run(f"SET max_parallel_maintenance_workers = {cores - 1}")

    def run(self, query: workload.Query) -> tuple[float, Rows]:
        try:
            return timed(lambda: self.session.run(query.text))
        except psycopg2.errors.QueryCanceled as error:
            raise TooSlow from error

    def _create_tables(self) -> None:
        self.session.run(f"SET default_table_access_method = {self.name}; {workload.schema()}")

    def _copy(self, table: str, folder: Path) -> Optional[int]:
        statement = f"COPY {table} FROM '{folder / table}.csv' (FORMAT csv)"
        backend = self.session.value("SELECT pg_backend_pid()")
        peak_memory, _ = with_peak_memory(backend, lambda: self.session.run(statement))
        return peak_memory

    def _tune(self) -> None:
        for table in (workload.FACT_TABLE, *workload.DIMENSION_TABLES):
            self.session.run(f"VACUUM ANALYZE {table}")

    def _size(self) -> int:
        query = "SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables"
        return int(self.session.value(query))

    def _settle(self) -> None:
        settle(self.session)
        self.session.run(f"SET statement_timeout = '{TIME_LIMIT_SECONDS}s'")


class Heap(PostgreSQL):
    name = "heap"

    def _tune(self) -> None:
        for column in workload.HEAP_INDEX_COLUMNS:
            self.session.run(f"CREATE INDEX ON {workload.FACT_TABLE} ({column})")
        super()._tune()


class Snowprune(PostgreSQL):
    name = "snowprune"

    def _create_tables(self) -> None:
        self.session.run("CREATE EXTENSION snowprune")
        super()._create_tables()


class DuckDB(Engine):
    name = "DuckDB"

    def __init__(self, folder: Path) -> None:
        self.file = folder / "weblog.duckdb"
        self.connection = duckdb.connect(str(self.file))
        self.connection.execute("SET TimeZone = 'UTC'; SET enable_progress_bar = false")

    def use_cores(self, cores: int) -> None:
        self.connection.execute(f"SET threads = {cores}")

    def run(self, query: workload.Query) -> tuple[float, Rows]:
        def fetch() -> Rows:
            return list(self.connection.execute(query.duckdb_text).fetchall())

        alarm = threading.Timer(TIME_LIMIT_SECONDS, self.connection.interrupt)
        alarm.start()
        try:
            return timed(fetch)
        except duckdb.InterruptException as error:
            raise TooSlow from error
        finally:
            alarm.cancel()
            alarm.join()

    def _create_tables(self) -> None:
        self.connection.execute(workload.schema())

    def _copy(self, table: str, folder: Path) -> None:
        statement = f"COPY {table} FROM '{folder / table}.csv' (HEADER false); CHECKPOINT"
        self.connection.execute(statement)

    def _tune(self) -> None:
        target = f"{workload.FACT_TABLE} ({workload.NEEDLE_COLUMN})"
        self.connection.execute(f"CREATE INDEX needle ON {target}; CHECKPOINT")

    def _size(self) -> int:
        return self.file.stat().st_size

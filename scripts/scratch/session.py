"""A connection to a scratch server. Kept apart so that the demo needs no database driver."""

import os
from typing import IO, Any, Optional, Sequence

import psycopg2
import psycopg2.extensions

from scratch.server import PORT, SUPERUSER, Server

Row = tuple[Any, ...]

# libpq takes defaults such as PGOPTIONS and PGHOSTADDR from this process's environment.
for _name in [name for name in os.environ if name.startswith("PG") and name != "PG_CONFIG"]:
    del os.environ[_name]


class Session:
    """Each statement commits by itself unless it follows an explicit BEGIN."""

    def __init__(self, server: Server, database: str = "postgres") -> None:
        self.server = server
        self.database = database
        self.connection = psycopg2.connect(
            host=str(server.folder), port=PORT, user=SUPERUSER, dbname=database
        )
        self.connection.autocommit = True
        self._cursor = self.connection.cursor()

    def run(self, statement: str, parameters: Optional[Sequence[object]] = None) -> list[Row]:
        self._cursor.execute(statement, parameters)
        return self._cursor.fetchall() if self._cursor.description is not None else []

    def value(self, query: str, parameters: Optional[Sequence[object]] = None) -> Any:
        [(value,)] = self.run(query, parameters)
        return value

    @property
    def row_count(self) -> int:
        """How many rows the last statement returned or changed."""
        return int(self._cursor.rowcount)

    @property
    def in_transaction(self) -> bool:
        status = self.connection.info.transaction_status
        return bool(status != psycopg2.extensions.TRANSACTION_STATUS_IDLE)

    def copy(self, statement: str, file: IO[Any]) -> None:
        self._cursor.copy_expert(statement, file, 1 << 18)

    def return_text(self) -> None:
        """From now on, give every value as the server printed it."""
        types = tuple(psycopg2.extensions.string_types)
        text = psycopg2.extensions.new_type(types, "TEXT", lambda value, _: value)
        psycopg2.extensions.register_type(text, self.connection)

    def close(self) -> None:
        self.connection.close()

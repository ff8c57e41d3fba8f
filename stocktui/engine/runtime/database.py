"""The SQLite file: connections, transactions and migrations. Safe for several threads and processes."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from stocktui.errors import StocktuiError

# Each folder here takes the schema from the version before it to its own.
MIGRATIONS = Path(__file__).with_name("migrations")
_PATIENCE = 60.0  # Seconds to wait for another process's write.

Parameters = Sequence[Any] | Mapping[str, Any]


class StoreError(StocktuiError):
    """The store could not be read or written."""


class DamagedStore(StoreError):
    """The store was damaged and has been set aside. An empty one is ready in its place."""


class _Connection(sqlite3.Connection):
    """A connection that closes with the thread that it belongs to."""

    def __del__(self) -> None:
        self.close()


class Database:
    """The store, with a connection for each thread."""

    def __init__(self, path: Path, migrations: Path = MIGRATIONS) -> None:
        self.path = path
        self._steps = sorted((int(folder.name), folder) for folder in migrations.iterdir())
        self._open()

    @property
    def version(self) -> int:
        return int(self.read("PRAGMA user_version")[0][0])

    def read(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        with self._explained():
            return self._connection().execute(sql, parameters).fetchall()

    def count(self, table: str) -> int:
        return int(self.read(f"SELECT count(*) FROM {table}")[0][0])

    def check(self) -> None:
        """Reads every page. A damaged store is set aside, as when ordinary use comes on the damage."""
        if self.read("PRAGMA quick_check(1)") != [("ok",)]:
            raise DamagedStore(self._set_aside())

    @contextmanager
    def write(self) -> Iterator[sqlite3.Connection]:
        """A transaction. One inside another on the same thread is part of it."""
        with self._explained():
            connection = self._connection()
            if connection.in_transaction:
                yield connection
                return
            connection.execute("BEGIN IMMEDIATE")
            with connection:
                yield connection

    def close(self) -> None:
        """Closes this thread's connection."""
        vars(self._local).clear()

    def _open(self) -> None:
        self._local = threading.local()
        with self._explained():
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if not self.path.exists():
                # SQLite gives its journal files the same mode, so holdings stay the owner's alone.
                os.close(os.open(self.path, os.O_CREAT | os.O_RDWR, 0o600))
            self._inode = self.path.stat().st_ino
            self._migrate()

    def _connection(self) -> sqlite3.Connection:
        if not hasattr(self._local, "connection"):
            self._local.connection = _Connection(
                self.path, timeout=_PATIENCE, isolation_level=None, check_same_thread=False
            )
            # In KB. Every worker has a connection, and the system caches the file for them all.
            self._local.connection.execute("PRAGMA cache_size = -256")
        connection: sqlite3.Connection = self._local.connection
        return connection

    def _migrate(self) -> None:
        newest = self._steps[-1][0]
        if self.version > newest:
            raise StocktuiError(
                f"{self.path} is from a newer stocktui (format {self.version}, and this one reads up to "
                f"{newest}). It was left untouched: upgrade stocktui."
            )
        if self.version == newest:
            return
        self._use_wal()
        with self.write() as connection:
            for version, folder in self._steps:
                if version > self.version:  # Read again: another process may have got here first.
                    for script in sorted(folder.glob("*.sql")):
                        for statement in _statements(script):
                            connection.execute(statement)
                    connection.execute(f"PRAGMA user_version = {version}")

    def _use_wal(self) -> None:
        # This pragma does not wait for a lock as other statements do.
        deadline = time.monotonic() + _PATIENCE
        while True:
            try:
                self._connection().execute("PRAGMA journal_mode = WAL")
                return
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise
        except (sqlite3.DatabaseError, OSError) as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise DamagedStore(self._set_aside()) from error
            raise StoreError(f"cannot use the store at {self.path}: {error}") from error

    def _set_aside(self) -> str:
        kept = self.path.with_name(f"{self.path.name}.damaged-{self._inode}")
        # Another thread or process may have done this already, and the new store must then stay.
        with suppress(FileNotFoundError):
            if self.path.stat().st_ino == self._inode:
                for part in ("-wal", "-shm", ""):
                    with suppress(FileNotFoundError):
                        Path(f"{self.path}{part}").rename(f"{kept}{part}")
        self._open()
        return f"the store was damaged, so a new one was started; the old one is kept at {kept}"


def _statements(script: Path) -> Iterator[str]:
    """The statements of an SQL file. `executescript` would commit the transaction that they belong in."""
    statement = ""
    for line in script.read_text("utf-8").splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            yield statement
            statement = ""
    yield statement

"""Reading and writing the store, from several threads and processes, whatever becomes of its file."""

import json
import logging
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from stocktui.engine.runtime.salvage import is_damage, is_unwritable
from stocktui.engine.runtime.schema import MIGRATIONS, SOUND_ROWS
from stocktui.engine.runtime.store_file import StoreFile, connect
from stocktui.errors import StocktuiError

T = TypeVar("T")
Parameters = Sequence[Any] | Mapping[str, Any]
log = logging.getLogger(__name__)

_COPY_LASTS = 300.0  # Seconds, after which the disk is tried again.
_FAILURES = (sqlite3.DatabaseError, OSError, UnicodeDecodeError)


class StoreError(StocktuiError):
    """The store could not be read or written."""


class StoreReplaced(StoreError):
    """The work was undone, since the store was rebuilt or moved into memory. It can be done again."""


class _MemoryCopy(NamedTuple):
    """What stands in for a store on a disk that cannot be written."""

    uri: str
    keeper: sqlite3.Connection  # The copy is gone once its last connection closes.
    until: float


class _ThreadState(threading.local):
    connection: sqlite3.Connection | None = None
    target: int | str | None = None  # What it is connected to: the file's inode, or the address of a copy.
    in_transaction = False


class Database:
    """The store, with a connection for each thread.

    A file that turns out to be damaged is rebuilt, and `note` is told. If it cannot be written, caches go to
    a copy in memory, so that reading and fetching still work, and only the user's own changes fail.
    """

    def __init__(
        self, path: Path, note: Callable[[str], None] = log.warning, migrations: Path = MIGRATIONS
    ) -> None:
        self.path = path
        self._file = StoreFile(path, migrations)
        self._note = note
        self._thread = _ThreadState()
        self._copy: _MemoryCopy | None = None
        self._replacements = 0
        if any(
            self.read(f"SELECT 1 FROM {name} WHERE ({sound}) IS NOT 1") for name, sound in SOUND_ROWS.items()
        ):
            self._repair()

    @property
    def version(self) -> int:
        return int(self.read("PRAGMA user_version")[0][0])

    def read(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        for _ in range(3):
            try:
                return self._connection().execute(sql, parameters).fetchall()
            except _FAILURES as error:
                if self._thread.in_transaction:
                    raise  # The transaction must be undone first.
                failure = self._recover(error, in_memory=True)
                if not isinstance(failure, StoreReplaced):
                    break
        raise failure

    def read_for(self, wanted: Sequence[str], sql: str) -> list[Any]:
        """The rows of a query that says `IN wanted`, for any number of keys."""
        return self.read(f"WITH wanted AS (SELECT value FROM json_each(?)) {sql}", (json.dumps(wanted),))

    def count(self, table: str) -> int:
        return int(self.read(f"SELECT count(*) FROM {table}")[0][0])

    def check(self) -> None:
        """Reads every page, and rebuilds the store if any is damaged."""
        if self.read("PRAGMA quick_check(1)") != [("ok",)]:
            self._repair()

    def write(self) -> AbstractContextManager[sqlite3.Connection]:
        """A transaction for what the program fetched or computed. One inside another is part of it."""
        return self._transaction(in_memory=True)

    @contextmanager
    def edit(self) -> Iterator[sqlite3.Connection]:
        """A transaction for a change of the user's own. It reaches the disk or fails."""
        with self._transaction(in_memory=False) as connection:
            if isinstance(self._thread.target, str):
                raise StoreError(f"cannot write the store at {self.path}")
            yield connection
            connection.execute("UPDATE edits SET count = count + 1")

    def at_one_moment(self, read: Callable[[], T]) -> T:
        """Runs `read`, whose queries all see the store as it was at the first. It must write nothing."""

        def in_transaction() -> T:
            with self._transaction(in_memory=True, begin="BEGIN"):
                return read()

        return self.retrying(in_transaction)

    def discard(self, sql: str, parameters: Parameters) -> None:
        """Deletes a cached row that turned out to be damaged. `retrying` takes that for a replacement."""
        with suppress(StoreReplaced), self.write() as connection:
            connection.execute(sql, parameters)
        self._replacements += 1

    def last_edit(self) -> object:
        """A value that changes with every `edit`, whichever process makes it."""
        return self.read("SELECT count FROM edits"), self._thread.target

    def retrying(self, work: Callable[[], T]) -> T:
        """Runs `work`, and again if the store was replaced meanwhile, which can have cost it a cache."""
        before = self._replacements
        with suppress(StoreReplaced):
            result = work()
            if self._replacements == before:
                return result
        return work()

    def close(self) -> None:
        """Closes this thread's connection."""
        if self._thread.connection:
            self._thread.connection.close()
        self._thread.connection = None

    @contextmanager
    def _transaction(self, in_memory: bool, begin: str = "BEGIN IMMEDIATE") -> Iterator[sqlite3.Connection]:
        if self._thread.in_transaction:
            yield self._connection()
            return
        if not in_memory:
            self._copy = None
        try:
            connection = self._begin(begin)
            self._thread.in_transaction = True
            try:
                with connection:
                    yield connection
            finally:
                self._thread.in_transaction = False
        except _FAILURES as error:
            raise self._recover(error, in_memory) from error

    def _begin(self, begin: str) -> sqlite3.Connection:
        while True:
            connection = self._connection()
            connection.execute(begin)
            # The file may have been replaced during the wait for the lock.
            if self._thread.target == self._target():
                return connection
            connection.rollback()

    def _target(self) -> int | str | None:
        copy = self._copy
        if copy and time.monotonic() > copy.until:
            copy = self._copy = None
        return copy.uri if copy else self._file.inode()

    def _connection(self) -> sqlite3.Connection:
        thread = self._thread
        while thread.connection is None or not (thread.in_transaction or thread.target == self._target()):
            thread.connection, thread.target = None, self._target()
            thread.connection = (
                connect(thread.target) if isinstance(thread.target, str) else self._file.open()
            )
            # In KB. Every worker has a connection, and the system caches the file for them all.
            thread.connection.execute("PRAGMA cache_size = -256")
        return thread.connection

    def _recover(self, error: Exception, in_memory: bool) -> Exception:
        """Does what can be done about a failure, and gives the error for the work that it ended."""
        if isinstance(error, sqlite3.IntegrityError | sqlite3.ProgrammingError):
            return error
        problem = f"cannot use the store at {self.path}: {getattr(error, 'strerror', None) or error}"
        with suppress(*_FAILURES):
            if is_damage(error):
                self._repair()
                return StoreReplaced(
                    "the store was damaged and has been rebuilt, so that was not done: try again"
                )
            if in_memory and is_unwritable(error) and not isinstance(self._thread.target, str):
                self._move_to_memory(problem)
                return StoreReplaced(problem)
        return StoreError(problem)

    def _repair(self) -> None:
        self.close()
        if not isinstance(inode := self._thread.target, str) and (outcome := self._file.repair(inode)):
            self._note(outcome)
        self._replacements += 1

    def _move_to_memory(self, problem: str) -> None:
        self.close()
        if self._copy is None:
            uri = f"file:/store-{time.monotonic_ns()}?vfs=memdb"
            self._copy = _MemoryCopy(uri, self._file.copy_to(uri), time.monotonic() + _COPY_LASTS)
            self._note(f"{problem}; what is fetched is not being saved")
        self._replacements += 1

"""The store's file: making it, migrating it, replacing it when damaged, and reading it from a full disk."""

import fcntl
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path

from stocktui.engine.runtime import schema
from stocktui.engine.runtime.salvage import is_damage, salvage
from stocktui.errors import StocktuiError

_PATIENCE = 60.0  # Seconds to wait for another process's write.


class _Connection(sqlite3.Connection):
    """A connection that closes once its thread has ended and it is collected."""

    def __del__(self) -> None:
        self.close()


def connect(uri: str) -> sqlite3.Connection:
    return _Connection(uri, timeout=_PATIENCE, isolation_level=None, check_same_thread=False, uri=True)


class StoreFile:
    """One SQLite file. While a process makes, migrates or replaces it, no other can open it."""

    def __init__(self, path: Path, migrations: Path) -> None:
        self.path = path
        self._uri = path.absolute().as_uri()
        self._migrations = migrations
        self._newest = schema.newest(migrations)

    def inode(self) -> int | None:
        """A number that changes when the file is replaced. None while there is no file."""
        try:
            return self.path.stat().st_ino
        except FileNotFoundError:
            return None

    def open(self) -> sqlite3.Connection:
        """A connection to the file, which is first made or migrated if it needs to be."""
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self._locked(fcntl.LOCK_SH):
            if self.inode():
                with _closed_on_failure(connect(self._uri)) as connection:
                    if self._version(connection) == self._newest:
                        return connection
                connection.close()
        with self._locked(fcntl.LOCK_EX):
            if not self.inode():
                self._create()
            elif not self.path.stat().st_size:
                raise schema.Malformed("it is empty")
            with _closed_on_failure(connect(self._uri)) as connection:
                if 0 < (version := self._version(connection)) < self._newest:
                    with _replacing(Path(f"{self.path}.format-{version}")) as backup:
                        connection.execute("VACUUM INTO ?", (str(backup),))
                connection.execute("PRAGMA journal_mode = WAL")
                schema.migrate(connection, self._migrations, self._newest)
        return connection

    def repair(self, inode: int | None) -> str | None:
        """Replaces a damaged file with what can be read of it, and says what came of that.

        None if `inode` is no longer the store's, since another thread or process has done this already.
        """
        with self._locked(fcntl.LOCK_EX):
            if self.inode() != inode:
                return None
            kept = next(path for n in count(1) if not (path := Path(f"{self.path}.damaged-{n}")).exists())
            with closing(connect(self._uri)) as damaged, _replacing(self.path) as draft:
                with suppress(sqlite3.DatabaseError, UnicodeDecodeError):
                    damaged.execute("BEGIN IMMEDIATE")  # No other process may add to it from here on.
                with closing(connect(draft.absolute().as_uri())) as new:
                    lost = salvage(damaged, new, self._migrations, kept)
                    new.execute("PRAGMA journal_mode = WAL")
                for part in ("-wal", "-shm", ""):
                    with suppress(FileNotFoundError):
                        Path(f"{self.path}{part}").rename(f"{kept}{part}")
        outcome = (
            f"these could not all be read: {', '.join(lost)}" if lost else "none of your own data was lost"
        )
        return f"the store was damaged and has been rebuilt; {outcome}. The old one is kept at {kept}"

    def copy_to(self, uri: str) -> sqlite3.Connection:
        """Copies the store to a database in memory, which lasts as long as the connection that is given."""
        copy = connect(uri)
        # The usual way to open it needs a file of shared memory, the second only a lock, the last nothing.
        ways = (("mode=rw", "NORMAL"), ("mode=rw", "EXCLUSIVE"), ("immutable=1", "NORMAL"))
        for options, locking in ways if self.inode() else ():
            try:
                with closing(connect(f"{self._uri}?{options}")) as source:
                    source.execute("PRAGMA busy_timeout = 1000")
                    source.execute(f"PRAGMA locking_mode = {locking}")
                    self._version(source)
                    source.execute("VACUUM INTO ?", (uri,))
                break
            except sqlite3.DatabaseError as error:
                if is_damage(error) or (options, locking) == ways[-1]:
                    raise
        schema.migrate(copy, self._migrations, self._newest)
        return copy

    def _create(self) -> None:
        with _replacing(self.path) as draft, closing(connect(draft.absolute().as_uri())) as new:
            schema.migrate(new, self._migrations, self._newest)
            new.execute("PRAGMA journal_mode = WAL")
            for part in ("-wal", "-shm"):  # Of a store that was deleted.
                Path(f"{self.path}{part}").unlink(missing_ok=True)

    def _version(self, connection: sqlite3.Connection) -> int:
        if (version := schema.version_of(connection)) > self._newest:
            raise StocktuiError(
                f"{self.path} is from a newer stocktui (format {version}, and this one reads up to "
                f"{self._newest}). It was left untouched: upgrade stocktui."
            )
        return version

    @contextmanager
    def _locked(self, how: int) -> Iterator[None]:
        folder = os.open(self.path.parent, os.O_RDONLY)
        try:
            with suppress(OSError):  # Some network file systems cannot lock a folder.
                fcntl.flock(folder, how)
            yield
        finally:
            os.close(folder)


@contextmanager
def _closed_on_failure(connection: sqlite3.Connection) -> Iterator[sqlite3.Connection]:
    """An exception would otherwise keep the connection, and its locks, for as long as it is being handled."""
    try:
        yield connection
    except BaseException:
        connection.close()
        raise


def _start_empty(path: Path) -> None:
    """Makes an empty file for its owner alone. SQLite gives its journals the same mode."""
    for part in ("", "-wal", "-shm", "-journal"):
        Path(f"{path}{part}").unlink(missing_ok=True)
    path.touch(0o600)


@contextmanager
def _replacing(path: Path) -> Iterator[Path]:
    """An empty file that takes the place of `path` once it has been written whole."""
    draft = Path(f"{path}.new")
    _start_empty(draft)
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)

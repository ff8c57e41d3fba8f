"""Carrying what can still be read of a damaged store into a new one."""

import json
import sqlite3
from contextlib import suppress
from pathlib import Path

from stocktui.engine.runtime import schema

LOST = "lost:"
"""The prefix of the memo for each table of user data that was not read whole. It names the damaged file."""


def salvage(damaged: sqlite3.Connection, new: sqlite3.Connection, migrations: Path, kept: Path) -> list[str]:
    """Fills the empty database `new`, and gives the tables of user data that lost rows."""
    version = newest = schema.newest(migrations)
    with suppress(sqlite3.DatabaseError, UnicodeDecodeError):
        damaged.text_factory = lambda text: text.decode(errors="replace")
        damaged.execute("PRAGMA writable_schema = ON")  # Reads on past a bad schema, or a file cut short.
        version = min(schema.version_of(damaged) or newest, newest)
    schema.migrate(new, migrations, version)
    new.execute("BEGIN")
    with new:
        tables = new.execute("SELECT name, sql FROM sqlite_master WHERE type = 'table'").fetchall()
        # The counters of ids go first, or copying the rows would start them afresh.
        new.execute("DELETE FROM sqlite_sequence")
        tables.sort(key=lambda table: table[0] != "sqlite_sequence")
        broken = [name for name, sql in tables if not _copy(damaged, new, name, "WITHOUT ROWID" not in sql)]
        for name, sound in schema.SOUND_ROWS.items():
            if name in dict(tables) and new.execute(f"DELETE FROM {name} WHERE ({sound}) IS NOT 1").rowcount:
                broken.append(name)
        if "splits" in broken:
            new.execute("DELETE FROM series")  # Splits are listed again only with a whole history.
        lost = [name for name in schema.USER_TABLES if name in broken]
        memos = [(LOST + name, json.dumps(str(kept))) for name in lost]
        new.executemany("REPLACE INTO memos (key, value) VALUES (?, ?)", memos)
    return lost


def _copy(damaged: sqlite3.Connection, new: sqlite3.Connection, table: str, has_rowid: bool) -> bool:
    """Copies a table from each end, as far as the damage. Says whether that was all of it."""
    columns = ["rowid"] * has_rowid + [column[1] for column in new.execute(f"PRAGMA table_info({table})")]
    names, places = ", ".join(columns), ", ".join("?" * len(columns))
    for direction in ("ASC", "DESC"):
        try:
            rows = damaged.execute(f"SELECT {names} FROM {table} NOT INDEXED ORDER BY 1 {direction}")
            new.executemany(f"INSERT OR IGNORE INTO {table} ({names}) VALUES ({places})", rows)
        except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
            if is_unwritable(error):
                raise
        else:
            return direction == "ASC"
    return False


def is_damage(error: Exception) -> bool:
    """Whether an error comes of bytes in the file that are not as they were written."""
    return (
        _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
        or isinstance(error, schema.Malformed | UnicodeDecodeError)  # SQLite's message can quote them.
        or str(error).startswith(("Could not decode", "unsupported file format"))
    )


def is_unwritable(error: Exception) -> bool:
    """Whether an error is that of a disk that is full or read-only."""
    codes = (sqlite3.SQLITE_FULL, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN)
    return isinstance(error, OSError) or _code(error) in codes


def _code(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF

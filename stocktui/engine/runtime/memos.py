"""Small things to remember between runs: the list in view, when a source last answered."""

from pathlib import Path
from typing import Any, TypeVar

from stocktui.engine.runtime.database import Database
from stocktui.engine.runtime.salvage import LOST
from stocktui.engine.runtime.stored_json import decoded, encoded

T = TypeVar("T")


def get(db: Database, key: str, kind: type[T]) -> T | None:
    return decoded(db.read("SELECT key, value FROM memos WHERE key = ?", (key,)), kind).get(key)


def put(db: Database, key: str, value: Any) -> None:
    def write() -> None:
        with db.write() as connection:
            connection.execute("REPLACE INTO memos (key, value) VALUES (?, ?)", (key, encoded(value)))

    db.retrying(write)


def drop(db: Database, key: str) -> None:
    with db.write() as connection:
        connection.execute("DELETE FROM memos WHERE key = ?", (key,))


def loss(db: Database, table: str) -> str | None:
    """What to tell the user, if a table lost rows with a damaged store that they have not yet dealt with."""
    kept = get(db, LOST + table, str)
    if kept is None or not Path(kept).exists():
        return None
    return f"some {table} may have been lost with the damaged store: add them again, or delete {kept}"


def forget_loss(db: Database, table: str) -> None:
    drop(db, LOST + table)


def under(db: Database, prefix: str, kind: type[T]) -> dict[str, T]:
    """The memos whose keys start with `prefix`, by the rest of the key."""
    rows = db.read("SELECT key, value FROM memos WHERE key >= ? AND key < ?", (prefix, prefix + "\U0010ffff"))
    return {key.removeprefix(prefix): value for key, value in decoded(rows, kind).items()}

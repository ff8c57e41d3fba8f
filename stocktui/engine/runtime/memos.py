"""Small things to remember between runs: the list in view, when a source last answered."""

from typing import Any, TypeVar

import msgspec

from stocktui.engine.runtime.database import Database

T = TypeVar("T")


def get(db: Database, key: str, kind: type[T]) -> T | None:
    rows = db.read("SELECT value FROM memos WHERE key = ?", (key,))
    return msgspec.json.decode(rows[0][0], type=kind) if rows else None


def put(db: Database, key: str, value: Any) -> None:
    with db.write() as connection:
        connection.execute(
            "REPLACE INTO memos (key, value) VALUES (?, ?)", (key, msgspec.json.encode(value).decode())
        )


def under(db: Database, prefix: str, kind: type[T]) -> dict[str, T]:
    """The memos whose keys start with `prefix`, by the rest of the key."""
    rows = db.read("SELECT key, value FROM memos WHERE key >= ? AND key < ?", (prefix, prefix + "\U0010ffff"))
    return {key.removeprefix(prefix): msgspec.json.decode(value, type=kind) for key, value in rows}

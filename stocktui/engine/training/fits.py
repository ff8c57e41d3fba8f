"""The finished fits of comparisons, so that a rerun does only the rest."""

import msgspec

from stocktui.engine.runtime.database import Database

_KEPT = 5_000  # The newest. Any can be fitted again.


class Fit(msgspec.Struct, frozen=True):
    train: tuple[float, ...]
    seconds: float
    forecasts: bytes  # Quantiles on the test bars, as 64-bit floats. Scores depend on the rest of the grid.


def get(db: Database, key: str) -> Fit | None:
    rows = db.read("SELECT outcome FROM fits WHERE key = ?", [key])
    return msgspec.msgpack.decode(rows[0][0], type=Fit) if rows else None


def put(db: Database, key: str, fit: Fit) -> None:
    with db.write() as connection:
        connection.execute(
            "REPLACE INTO fits (key, outcome) VALUES (?, ?)", [key, msgspec.msgpack.encode(fit)]
        )
        connection.execute("DELETE FROM fits WHERE rowid <= last_insert_rowid() - ?", [_KEPT])

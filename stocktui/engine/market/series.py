"""Bars in the store."""

import json
from datetime import datetime

import numpy as np

from stocktui.engine.market.bars import ROW, Bars
from stocktui.engine.runtime.database import Database

_RECENT = 30


def read(db: Database, symbol: str, interval: str) -> Bars | None:
    rows = db.read(
        "SELECT bars, unfinished FROM series WHERE symbol = ? AND interval = ?", (symbol, interval)
    )
    return Bars(symbol, interval, np.frombuffer(rows[0][0], ROW), bool(rows[0][1])) if rows else None


def write(db: Database, bars: Bars, updated: datetime, imported: bool = False) -> None:
    """Replaces the series, but never an imported one with a fetched one."""
    recent = json.dumps([float(f"{close:.7g}") for close in bars.close[-_RECENT:]])
    with db.write() as connection:
        connection.execute(
            "REPLACE INTO series SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7"
            " WHERE ?3 OR NOT EXISTS (SELECT 1 FROM series WHERE symbol = ?1 AND imported)",
            (
                bars.symbol,
                bars.interval,
                imported,
                updated.timestamp(),
                bars.unfinished,
                recent,
                bars.rows.tobytes(),
            ),
        )


def has(db: Database, symbol: str) -> bool:
    return bool(db.read("SELECT 1 FROM series WHERE symbol = ? LIMIT 1", (symbol,)))


def forget(db: Database, symbol: str) -> None:
    """Drops a symbol's bars, and the quote and forecast that go with them."""
    with db.write() as connection:
        for table in ("series", "quotes", "latest_forecasts"):
            connection.execute(f"DELETE FROM {table} WHERE symbol = ?", (symbol,))

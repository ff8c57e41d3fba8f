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


def write(db: Database, bars: Bars, source: str, updated: datetime) -> None:
    """Replaces the series, but never an imported one with a fetched one."""
    recent = json.dumps([float(f"{close:.7g}") for close in bars.close[-_RECENT:]])
    values = (bars.symbol, bars.interval, source, updated.timestamp(), bars.unfinished, recent)
    with db.write() as connection:
        connection.execute(
            "REPLACE INTO series (symbol, interval, source, updated, unfinished, recent, bars)"
            " SELECT ?1, ?2, ?3, ?4, ?5, ?6, ?7"
            " WHERE ?3 = 'file' OR NOT EXISTS (SELECT 1 FROM series WHERE symbol = ?1 AND source = 'file')",
            (*values, bars.rows.tobytes()),
        )


def source_of(db: Database, symbol: str) -> str | None:
    """Where the symbol's bars came from, if it has any."""
    rows = db.read("SELECT source FROM series WHERE symbol = ? LIMIT 1", (symbol,))
    return rows[0][0] if rows else None

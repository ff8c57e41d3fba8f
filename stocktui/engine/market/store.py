"""Quotes, earnings times and splits, and what is known of a series without reading its bars."""

import json
import math
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime
from typing import NamedTuple

import msgspec

from stocktui.engine.market.quote import Quote
from stocktui.engine.runtime.database import Database

_DECODER = msgspec.json.Decoder(Quote)
_AMONG = "symbol IN (SELECT value FROM json_each(?))"


class SeriesOutline(NamedTuple):
    """A stored series, less its bars."""

    source: str
    updated: datetime
    unfinished: bool
    recent: list[float]


def quotes(db: Database, symbols: Sequence[str]) -> dict[str, Quote]:
    rows = db.read(f"SELECT symbol, quote FROM quotes WHERE {_AMONG}", (json.dumps(symbols),))
    return {symbol: _DECODER.decode(quote) for symbol, quote in rows}


def write_quotes(db: Database, quotes: Iterable[Quote]) -> None:
    with db.write() as connection:
        rows = ((quote.symbol, msgspec.json.encode(quote).decode()) for quote in quotes)
        connection.executemany("REPLACE INTO quotes (symbol, quote) VALUES (?, ?)", rows)


def any_stored(db: Database) -> bool:
    return bool(db.read("SELECT 1 FROM quotes UNION ALL SELECT 1 FROM series LIMIT 1"))


def quotes_matching(db: Database, text: str) -> list[Quote]:
    rows = db.read(
        "SELECT quote FROM quotes"
        " WHERE instr(lower(symbol || ' ' || coalesce(json_extract(quote, '$.name'), '')), lower(?))"
        " ORDER BY length(symbol) LIMIT 8",
        (text,),
    )
    return [_DECODER.decode(quote) for (quote,) in rows]


def outlines(db: Database, symbols: Sequence[str], interval: str = "1d") -> dict[str, SeriesOutline]:
    rows = db.read(
        f"SELECT symbol, source, updated, unfinished, recent FROM series WHERE {_AMONG} AND interval = ?",
        (json.dumps(symbols), interval),
    )
    return {
        symbol: SeriesOutline(
            source,
            datetime.fromtimestamp(updated, UTC),
            bool(unfinished),
            msgspec.json.decode(recent),
        )
        for symbol, source, updated, unfinished, recent in rows
    }


def imported(db: Database) -> dict[str, str]:
    """The interval of each symbol that came from a file."""
    return dict(db.read("SELECT symbol, interval FROM series WHERE source = 'file'"))


def splits(db: Database, symbol: str) -> list[tuple[date, float]]:
    rows = db.read("SELECT day, ratio FROM splits WHERE symbol = ? ORDER BY day", (symbol,))
    return [(date.fromisoformat(day), ratio) for day, ratio in rows]


def split_since(db: Database, symbol: str, day: date) -> float:
    """How many shares one that was held at the close of `day` has become."""
    return math.prod(ratio for split_day, ratio in splits(db, symbol) if split_day > day)


def add_splits(db: Database, symbol: str, found: Iterable[tuple[date, float]]) -> None:
    """A split replaces the same one at a nearby date, which was a guess from rewritten prices."""
    with db.write() as connection:
        for day, ratio in found:
            values = (symbol, str(day), ratio)
            connection.execute(
                "DELETE FROM splits WHERE symbol = ? AND abs(julianday(day) - julianday(?)) < 30"
                " AND abs(ratio / ? - 1) < 0.01",
                values,
            )
            connection.execute("REPLACE INTO splits (symbol, day, ratio) VALUES (?, ?, ?)", values)


def forget(db: Database, symbol: str) -> None:
    """Drops a symbol's bars and its quote."""
    with db.write() as connection:
        for table in ("series", "quotes"):
            connection.execute(f"DELETE FROM {table} WHERE symbol = ?", (symbol,))


def earnings(db: Database, symbol: str) -> list[tuple[datetime, bool]]:
    """Each report's time, and whether it is an estimate."""
    rows = db.read("SELECT time, estimated FROM earnings WHERE symbol = ? ORDER BY time", (symbol,))
    return [(datetime.fromtimestamp(time, UTC), bool(estimated)) for time, estimated in rows]


def add_earnings(db: Database, symbol: str, reports: Iterable[tuple[datetime, bool]]) -> None:
    """A report replaces any within a month of it, which is the same report before its date moved."""
    with db.write() as connection:
        for time, estimated in reports:
            connection.execute(
                "DELETE FROM earnings WHERE symbol = ? AND abs(time - ?) < 35 * 86400",
                (symbol, time.timestamp()),
            )
            connection.execute(
                "INSERT INTO earnings (symbol, time, estimated) VALUES (?, ?, ?)",
                (symbol, time.timestamp(), estimated),
            )

"""Quotes, earnings times and the names of imports in the store."""

import math
from collections.abc import Iterable, Sequence
from datetime import UTC, date, datetime
from itertools import count

from stocktui.engine.market.quote import Quote
from stocktui.engine.runtime import memos
from stocktui.engine.runtime.database import Database
from stocktui.engine.runtime.stored_json import decoded, encoded


def quotes(db: Database, symbols: Sequence[str]) -> dict[str, Quote]:
    rows = db.read_for(
        symbols,
        "SELECT symbol, quote FROM quotes WHERE symbol IN wanted"
        " UNION ALL SELECT symbol, quote FROM imports WHERE symbol IN wanted",
    )
    return {symbol: quote for symbol, quote in decoded(rows, Quote).items() if quote.symbol == symbol}


def quote(db: Database, symbol: str) -> Quote | None:
    return quotes(db, [symbol]).get(symbol)


def write_quotes(db: Database, quotes: Iterable[Quote]) -> None:
    with db.write() as connection:
        rows = ((quote.symbol, encoded(quote)) for quote in quotes)
        connection.executemany("REPLACE INTO quotes (symbol, quote) VALUES (?, ?)", rows)


def keep_jump(db: Database, before: Quote, after: Quote) -> None:
    """Remembers a fall or a rise between two quotes that is large enough to date a split by."""
    if before.price * after.price > 0 and not math.isclose(before.price, after.price, rel_tol=0.15):
        memos.put(db, f"jump:{after.symbol}", (after.day, before.price / after.price))


def last_jump(db: Database, symbol: str) -> tuple[date, float] | None:
    """The day of the latest such jump, and the price before it over the price after."""
    return memos.get(db, f"jump:{symbol}", tuple[date, float])


def any_stored(db: Database) -> bool:
    return bool(
        db.read("SELECT 1 FROM quotes UNION ALL SELECT 1 FROM series UNION ALL SELECT 1 FROM imports LIMIT 1")
    )


def quotes_matching(db: Database, text: str) -> list[Quote]:
    rows = db.read("SELECT symbol, quote FROM quotes UNION ALL SELECT symbol, quote FROM imports")
    stored = decoded(rows, Quote).values()
    found = [each for each in stored if text.lower() in f"{each.symbol} {each.name or ''}".lower()]
    return sorted(found, key=lambda quote: len(quote.symbol))[:8]


def imported(db: Database) -> dict[str, bool]:
    """The symbols that came from a file, and whether each holds its name only until a source lists it."""
    rows = db.read("SELECT symbol, provisional FROM imports")
    return {symbol: bool(provisional) for symbol, provisional in rows}


def file_name_for(symbol: str, number: int = 1) -> str:
    """The name of a file's bars whose own is a live symbol's. A prefix leaves the exchange's suffix last."""
    return f"FILE{number if number > 1 else ''}_{symbol}"


def move_import(db: Database, symbol: str) -> str:
    """Gives an import another name, so that its own can be fetched, and says which."""
    with db.edit() as connection:
        taken = imported(db)
        name = next(name for n in count(1) if (name := file_name_for(symbol, n)) not in taken)
        connection.execute(
            "UPDATE imports SET symbol = ?1, provisional = 0, quote = json_set(quote, '$.symbol', ?1)"
            " WHERE symbol = ?2",
            (name, symbol),
        )
    return name


def forget(db: Database, symbol: str) -> None:
    """Drops a symbol's bars and its quote, whether fetched or imported."""
    with db.edit() as connection:
        for table in ("series", "quotes", "imports"):
            connection.execute(f"DELETE FROM {table} WHERE symbol = ?", (symbol,))


def earnings(db: Database, symbol: str) -> list[tuple[datetime, bool]]:
    """Each report's time, and whether it is an estimate."""
    rows = db.read(
        "SELECT time, estimated FROM earnings WHERE symbol = ? AND time BETWEEN 0 AND 1e10 ORDER BY time",
        (symbol,),
    )
    return [(datetime.fromtimestamp(time, UTC), bool(estimated)) for time, estimated in rows]


def add_earnings(db: Database, symbol: str, reports: Iterable[tuple[datetime, bool]]) -> None:
    """Stores reports. Each replaces any within a month of it, which is itself before its date moved."""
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

"""Bars in the store."""

import zlib
from datetime import date, datetime
from typing import Any

import numpy as np

from stocktui.engine.market.bars import ROW, Bars
from stocktui.engine.market.outline import SeriesOutline
from stocktui.engine.market.quote import Quote
from stocktui.engine.runtime.database import Database, StoreError
from stocktui.engine.runtime.stored_json import decoded, encoded

_RECENT = 30


def read(db: Database, symbol: str, interval: str) -> Bars | None:
    """A symbol's fetched bars. Damaged ones are dropped, so that they are fetched again."""
    where = "FROM series WHERE symbol = ? AND interval = ?"
    rows = db.read(f"SELECT outline, checksum, bars {where}", (symbol, interval))
    if rows and (bars := _bars(symbol, interval, *rows[0])) is not None:
        return bars
    if rows:
        db.discard(f"DELETE {where}", (symbol, interval))
    return None


def write(
    db: Database,
    bars: Bars,
    updated: datetime,
    watched_from: date = date.min,
    fetched_whole: datetime | None = None,
) -> None:
    with db.write() as connection:
        connection.execute(
            "REPLACE INTO series (symbol, interval, outline, checksum, bars) VALUES (?, ?, ?, ?, ?)",
            _columns(bars, updated, watched_from=watched_from, fetched_whole=fetched_whole),
        )


def checksums(db: Database, symbol: str) -> list[tuple[int, bool]]:
    """What tells one state of a symbol's daily or imported bars from another, without reading them."""
    columns = "SELECT checksum, outline"
    rows = db.read(
        f"{columns} FROM series WHERE symbol = ?1 AND interval = '1d'"
        f" UNION ALL {columns} FROM imports WHERE symbol = ?1",
        (symbol,),
    )
    outlines = decoded(((text, text) for _, text in rows), SeriesOutline)
    return [(checksum, outlines[text].unfinished) for checksum, text in rows if text in outlines]


def source_of(db: Database, symbol: str) -> str | None:
    """Where the symbol's fetched bars came from, if it has any."""
    rows = db.read("SELECT interval, outline FROM series WHERE symbol = ?", (symbol,))
    return next((outline.source for outline in decoded(rows, SeriesOutline).values()), None)


def read_imported(db: Database, symbol: str) -> Bars | None:
    rows = db.read("SELECT interval, outline, checksum, bars FROM imports WHERE symbol = ?", (symbol,))
    bars = _bars(symbol, *rows[0]) if rows else None
    if rows and bars is None:
        raise StoreError(f"{symbol}: its imported bars are damaged: import the file again with `replace`")
    return bars


def write_imported(db: Database, bars: Bars, quote: Quote, provisional: bool) -> None:
    with db.edit() as connection:
        connection.execute(
            "REPLACE INTO imports (symbol, interval, outline, checksum, bars, quote, provisional)"
            " VALUES (?, ?, ?, ?, ?, ?, ?)",
            (*_columns(bars, quote.fetched), encoded(quote), provisional),
        )


def _columns(bars: Bars, updated: datetime, **more: Any) -> tuple[str, str, str, int, bytes]:
    days, content = bars.days, bars.rows.tobytes()
    closes = bars.close[np.append(days[1:] != days[:-1], True)][-_RECENT:]
    outline = SeriesOutline(
        bars.source,
        updated,
        bool(bars.unfinished),
        [float(f"{close:.7g}") for close in closes],
        days[-1].item(),
        bars.calendar,
        bars.backup,
        **more,
    )
    return bars.symbol, bars.interval, encoded(outline), zlib.crc32(content), content


def _bars(symbol: str, interval: str, text: str, checksum: int, content: object) -> Bars | None:
    """The bars of a stored row. None if it is damaged."""
    outline = decoded([(symbol, text)], SeriesOutline).get(symbol)
    if outline is None or not isinstance(content, bytes) or zlib.crc32(content) != checksum:
        return None
    rows = np.frombuffer(content, ROW)
    return Bars(symbol, interval, rows, outline.unfinished, outline.calendar, outline.source, outline.backup)

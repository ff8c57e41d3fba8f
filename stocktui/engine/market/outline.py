"""What is known of a stored series without reading its bars. It needs no numpy."""

import json
from collections.abc import Sequence
from datetime import date, datetime

import msgspec

from stocktui.engine.runtime.database import Database
from stocktui.engine.runtime.decoding import decoded


class SeriesOutline(msgspec.Struct, frozen=True, omit_defaults=True):
    """A stored series, less its bars."""

    source: str  # A service's name, FILE or SAMPLE.
    updated: datetime  # When the first source last answered. A second source's bars do not move it.
    unfinished: bool
    recent: list[float]  # The last daily closes.
    last_day: date | None = None
    calendar: str | None = None
    backup: tuple[str, date] | None = None  # A second source, and the day from which the bars are its own.
    watched_from: date = date.min  # The last day of the first fetch: no earlier split can be seen to happen.
    fetched_whole: datetime | None = None


def outlines(db: Database, symbols: Sequence[str], interval: str = "1d") -> dict[str, SeriesOutline]:
    """The outline of each symbol's fetched bars of an interval, or of its imported ones of any."""
    among = "symbol IN (SELECT value FROM json_each(?1))"
    rows = db.read(
        f"SELECT symbol, outline FROM series WHERE {among} AND interval = ?2"
        f" UNION ALL SELECT symbol, outline FROM imports WHERE {among}",
        (json.dumps(symbols), interval),
    )
    return decoded(rows, SeriesOutline)

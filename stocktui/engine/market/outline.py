"""What is known of a stored series without reading its bars. It needs no numpy."""

from collections.abc import Sequence
from datetime import date, datetime

import msgspec

from stocktui.engine.runtime.database import Database
from stocktui.engine.runtime.stored_json import decoded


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


def outlines(db: Database, symbols: Sequence[str]) -> dict[str, SeriesOutline]:
    """The outline of each symbol's fetched daily bars, or of its imported ones of any interval."""
    rows = db.read_for(
        symbols,
        "SELECT symbol, outline FROM series WHERE symbol IN wanted AND interval = '1d'"
        " UNION ALL SELECT symbol, outline FROM imports WHERE symbol IN wanted",
    )
    return decoded(rows, SeriesOutline)

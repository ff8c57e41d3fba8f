"""Headlines from a user's file."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from stocktui.engine.files.table import read_table
from stocktui.engine.runtime.context import Note, no_note
from stocktui.engine.runtime.text import plain
from stocktui.errors import StocktuiError

Row = tuple[str | None, int, bool, str, str, str]


@dataclass(frozen=True, eq=False)
class HeadlineFile:
    """Columns of equal length, in the file's order. Iterating gives rows of the same six fields."""

    symbols: list[str | None]
    published: NDArray[np.int64]  # Unix seconds; midnight UTC of the date where the time is not known.
    timed: NDArray[np.bool_]  # The time of day is known.
    titles: list[str]
    publishers: list[str]  # Empty where not given, like the addresses.
    urls: list[str]

    def __len__(self) -> int:
        return len(self.titles)

    def __iter__(self) -> Iterator[Row]:
        published, timed = self.published.tolist(), self.timed.tolist()
        return zip(self.symbols, published, timed, self.titles, self.publishers, self.urls, strict=True)


def read_headlines(path: Path | str, day_first: bool | None = None, note: Note = no_note) -> HeadlineFile:
    """Symbols are in capitals, titles and publishers are plain text, and an address is http(s) or empty."""
    table = read_table(path, ("date", "title"), ("time", "symbol", "publisher", "url"), note)
    dates = table.dates(day_first)
    # Exports pad a bare date with 00:00:00. Taken as a time, that would date the news before it broke.
    midnight = dates.timed & (dates.seconds == 0)
    timed = dates.timed & ~midnight if midnight.sum() > dates.timed.sum() / 10 else dates.timed
    if (timed & ~dates.zoned).any():
        note(f"{table.label}: times with no zone were read as UTC")
    published = np.where(timed, dates.utc, dates.days).view(np.int64)
    titles = list(map(plain, table.text("title")))
    titled = np.fromiter(map(bool, titles), bool, len(titles))
    if not titled.any():
        raise StocktuiError(f"{table.label}: no titles")
    if not titled.all():
        note(f"{table.label}: left out {np.count_nonzero(~titled):,} of {len(titled):,} rows, with no title")
    publishers = table.text("publisher")
    names = {cell: plain(cell) for cell in set(publishers)}
    return HeadlineFile(
        [symbol or None for symbol in compress(table.symbols(), titles)],
        published[titled],
        timed[titled],
        list(filter(None, titles)),
        [names[cell] for cell in compress(publishers, titles)],
        [url if _is_address(url) else "" for url in compress(table.text("url"), titles)],
    )


def _is_address(url: str) -> bool:
    return url.startswith(("http://", "https://")) and url.isprintable()

"""Headlines from a user's file."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from stocktui.engine.files.table import read_table
from stocktui.engine.news.headline import FeedItem
from stocktui.engine.runtime.context import Note, no_note
from stocktui.engine.runtime.text import link, plain
from stocktui.errors import StocktuiError


def read_headlines(
    path: Path | str, day_first: bool | None = None, note: Note = no_note
) -> dict[str | None, list[FeedItem]]:
    """Each symbol's headlines, in the file's order. Those that name no symbol are under None."""
    table = read_table(path, ("date", "title"), ("time", "symbol", "publisher", "url"), note)
    dates = table.dates(day_first)
    # Exports pad a bare date with 00:00:00. Taken as a time, that would date the news before it broke.
    midnight = dates.timed & (dates.seconds == 0)
    timed = dates.timed & ~midnight if midnight.sum() > dates.timed.sum() / 10 else dates.timed
    if (timed & ~dates.zoned).any():
        note(f"{table.label}: times with no zone were read as UTC")
    published = np.where(timed, dates.utc, dates.days).view(np.int64)
    publishers = table.text("publisher")
    names = {cell: plain(cell) or None for cell in set(publishers)}
    columns = (published.tolist(), timed.tolist(), map(plain, table.text("title")), publishers)
    rows = zip(table.symbols(), *columns, table.text("url"), strict=True)
    found: defaultdict[str | None, list[FeedItem]] = defaultdict(list)
    for symbol, time, has_time, title, publisher, url in rows:
        if title:
            address = link(url) if url else None
            found[symbol or None].append(FeedItem(time, has_time, title, names[publisher], address))
    if not found:
        raise StocktuiError(f"{table.label}: no titles")
    if untitled := len(table) - sum(map(len, found.values())):
        note(f"{table.label}: left out {untitled:,} of {len(table):,} rows, with no title")
    return dict(found)

"""Filling the archive with past headlines from Google News, a window of days at a time."""

import re
import time
from datetime import date, datetime, timedelta
from functools import partial
from typing import NamedTuple
from zoneinfo import ZoneInfo

from stocktui.engine.news.archive import Archive
from stocktui.engine.news.feeds import GOOGLE_PACE, Feeds
from stocktui.engine.news.headline import FeedItem
from stocktui.engine.news.progress import NewsProgress, OnProgress
from stocktui.engine.runtime import limits, memos
from stocktui.engine.runtime.context import Context
from stocktui.engine.runtime.processes import Stop
from stocktui.errors import Cancelled, SourceError, UsageError

_UNITS = {"d": 1, "w": 7, "m": 30.44, "y": 365.25}  # Days.
_PERIOD = re.compile(r"(\d{1,6}) ?(d|days?|w|wk|weeks?|m|mo|months?|y|yr|years?)", re.IGNORECASE | re.ASCII)
_PACIFIC = ZoneInfo("America/Los_Angeles")  # Google's days.
_WINDOW = 7  # Days, at most.
_FULL = 95  # Google gives at most 100 items, so an answer with this many may have been cut short.
_SETTLED = 2  # Days after which a day is taken to have all its stories.
_TIMED = timedelta(days=7)  # An older item's time of day cannot be trusted.


class Filled(NamedTuple):
    """What one run did for one symbol."""

    added: int
    days_left: int
    problem: str = ""  # Why it ended early, unless it was cancelled.


def days_in(period: str) -> int:
    """The length of a period such as 90d, 6m or 2y."""
    match = _PERIOD.fullmatch(period.strip())
    days = round(int(match[1]) * _UNITS[match[2][0].lower()]) if match else 0
    if not days:
        raise UsageError("give a period such as 90d, 8w, 6m or 2y")
    if days > limits.BACKFILL_YEARS * 366:
        raise UsageError(f"the longest period is {limits.BACKFILL_YEARS}y")
    return days


class Backfill:
    """Asks for the days that no earlier run has covered, newest first."""

    def __init__(self, context: Context, archive: Archive, feeds: Feeds) -> None:
        self._context = context
        self._archive = archive
        self._feeds = feeds
        self._asked = -float("inf")

    def fill(self, symbol: str, days: int, report: OnProgress, cancelled: Stop) -> Filled:
        """Each window is kept as it comes, so a run that ends early loses nothing."""
        subject, today = self._archive.subject(symbol), self._context.now().astimezone(_PACIFIC).date()
        key = f"backfill:{symbol}:{subject.query}"  # Under other names there are other stories to find.
        left = {today - timedelta(days=back) for back in range(days + 1)} - self._covered(key)
        added, width = 0, _WINDOW
        try:
            while left:
                report(NewsProgress(f"fetching {symbol}", max(days - len(left), 0), days, "days"))
                window = _newest_run(left, width)
                self._wait_for_turn(cancelled)
                items = self._feeds.past(subject, window[-1], window[0])
                whole = len(items) < _FULL or len(window) == 1
                settled = {day for day in window if whole and (today - day).days >= _SETTLED}
                added += self._context.db.retrying(partial(self._keep, symbol, items, key, settled))
                if not whole:
                    width = len(window) // 2
                    continue
                left.difference_update(window)
                if len(items) < _FULL // 2:
                    width = min(2 * width, _WINDOW)
        except Cancelled:
            if self._context.closing.is_set():
                raise
            return Filled(added, min(len(left), days))
        except SourceError as error:
            return Filled(added, min(len(left), days), str(error))
        report(NewsProgress(f"fetching {symbol}", days, days, "days"))
        return Filled(added, 0)

    def _covered(self, key: str) -> set[date]:
        return memos.get(self._context.db, key, set[date]) or set()

    def _keep(self, symbol: str, items: list[FeedItem], key: str, days: set[date]) -> int:
        db, old = self._context.db, (self._context.now() - _TIMED).timestamp()
        dated = [item if item.published > old else _without_time(item) for item in items if item.dated]
        with db.write():
            memos.put(db, key, self._covered(key) | days)
            return self._archive.add(symbol, dated)

    def _wait_for_turn(self, cancelled: Stop) -> None:
        """Every request keeps to the pace. The service's own pacing would let the first dozen go at once."""
        turn = self._asked + GOOGLE_PACE * self._context.settings.network.pace
        while not (cancelled() or self._context.closing.is_set()):
            if (wait := turn - time.monotonic()) <= 0:
                self._asked = time.monotonic()
                return
            self._context.closing.wait(min(wait, 0.05))
        raise Cancelled


def _newest_run(days: set[date], most: int) -> list[date]:
    """The last of the days and those that lead up to it without a gap, newest first."""
    run = [max(days)]
    while len(run) < most and (earlier := run[-1] - timedelta(days=1)) in days:
        run.append(earlier)
    return run


def _without_time(item: FeedItem) -> FeedItem:
    """The item as known only by its day, so that it counts once that day has ended in California."""
    if not item.timed:
        return item
    midnight = datetime.fromtimestamp(item.published, _PACIFIC).replace(hour=0, minute=0, second=0)
    return item._replace(published=int(midnight.timestamp()), timed=False)

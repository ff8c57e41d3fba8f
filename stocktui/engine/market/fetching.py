"""Bringing a symbol's stored bars up to date."""

import math
from dataclasses import replace
from datetime import date, datetime, timedelta

from stocktui.engine.market import dividends, series, split_events, store
from stocktui.engine.market.bars import Bars
from stocktui.engine.market.calendars import Calendars
from stocktui.engine.market.cleaning import clean
from stocktui.engine.market.continuity import unit_factor
from stocktui.engine.market.merging import OVERLAP, joined, rewritten_by, with_quoted_day
from stocktui.engine.market.outline import SeriesOutline, outlines
from stocktui.engine.market.resampling import can_make
from stocktui.engine.market.sources.protocol import BarSource, FetchedBars, NotListed
from stocktui.engine.market.split_events import SplitEvent
from stocktui.engine.market.suspected_splits import with_suspects
from stocktui.engine.runtime.context import Context, Note, no_note
from stocktui.errors import StocktuiError

# The intervals that are fetched, with the days that a source keeps of each. The rest are made of these.
REACH = {"1d": None, "1h": 730, "15m": 60, "5m": 60, "2m": 60, "1m": 8}
_WHOLE_EVERY = timedelta(days=30)  # A source also mends bars and splits that are long past.


def fetched_interval(interval: str) -> str:
    for fetched in REACH:
        if can_make(interval, fetched):
            return fetched
    raise StocktuiError(f"no {interval} bars can be fetched: the shortest are 1m")


class BarFetcher:
    """Fetches what is new of a series, joins it to what is stored, and keeps the record of splits in step."""

    def __init__(self, context: Context, source: BarSource, calendars: Calendars) -> None:
        self._context = context
        self._db = context.db
        self._source = source
        self._calendars = calendars

    def daily(self, symbol: str, note: Note = no_note) -> None:
        now, outline = self._context.now(), outlines(self._db, [symbol]).get(symbol)
        old, events = self._own_bars(symbol), split_events.read(self._db, symbol)
        if old and outline:
            answer, events, fetched_whole = self._update(old, outline, events, note)
            watched_from = outline.watched_from
        else:
            answer, fetched_whole = self._fetch(symbol, "1d", None, None, events, note), now
            watched_from = answer.bars.days[-1].item()
        bars = answer.bars
        if answer.quote:
            bars = with_quoted_day(bars, answer.quote, self._calendars.of(bars), now)
        bars, suspects = with_suspects(bars, events, store.quote(self._db, symbol), now)
        events = split_events.reconciled(events, answer.splits, watched_from, now) + suspects
        bars = self._with_calendar(clean(bars, note), answer)
        with self._db.write():
            # Without this check, a split that another process has just recorded would count twice.
            if self._unchanged(symbol, outline):
                series.write(self._db, bars, now, watched_from, fetched_whole)
                split_events.write(self._db, symbol, events)

    def intraday(self, symbol: str, interval: str, note: Note = no_note) -> None:
        now, old = self._context.now(), series.read(self._db, symbol, interval)
        since = _reach_back(old, [], now.date()) if old else None
        if since and (now.date() - since).days >= (REACH[interval] or 0) - 1:
            since = None
        answer = self._fetch(symbol, interval, since, old, [], note)
        bars = answer.bars
        if old:  # Its older bars can no longer be fetched, so they are brought into line with any split.
            if (ratio := rewritten_by(old, bars)) is None:  # They share no bar, but the daily ones know.
                self.daily(symbol)
                ratio = split_events.shares_since(self._db, symbol, old.days[-1].item())
            bars = clean(joined(old.scaled(1 / ratio), bars), note)
        daily = outlines(self._db, [symbol]).get(symbol)
        bars = (
            replace(bars, calendar=daily.calendar)
            if daily and daily.calendar
            else self._with_calendar(bars, answer)
        )
        series.write(self._db, bars, now)

    def _update(
        self, old: Bars, outline: SeriesOutline, events: list[SplitEvent], note: Note
    ) -> tuple[FetchedBars, list[SplitEvent], datetime | None]:
        """The whole series and listing as they are now, the events with any rewrite, and `fetched_whole`."""
        symbol, now = old.symbol, self._context.now()
        since = _reach_back(old, events, now.date())
        listed = {(event.day, event.ratio) for event in events if event.listed}
        if self._context.age(outline.fetched_whole) <= _WHOLE_EVERY:
            answer = self._fetch(symbol, "1d", since, old, events, note)
            if set(answer.splits) <= listed and rewritten_by(old, answer.bars) == 1:
                splits = [*(split for split in listed if split[0] <= since), *answer.splits]
                return (
                    answer._replace(bars=joined(old, answer.bars), splits=splits),
                    events,
                    outline.fetched_whole,
                )

        answer = self._fetch(symbol, "1d", None, old, events, note)
        new, finished = answer.bars, old.finished()
        # A split shows in the bars before its day, which is within the overlap unless it was listed late.
        newly_listed = [day for day, _ in set(answer.splits) - listed]
        end_of_overlap = finished.between(start=since).days[:OVERLAP][-1:].tolist()
        if (ratio := rewritten_by(old, new, min(newly_listed + end_of_overlap, default=None))) is None:
            ratio = _split_across_gap(finished, answer)
            old = old.scaled(1 / ratio)
        if ratio != 1:
            cause = "a split" if newly_listed else self._source.name
            note(f"{symbol}: {cause} rewrote past prices; refetched them all")
            suspected = [event.day for event in events if event.state == "suspected"]
            day = suspected[0] if suspected else self._likely_day(finished, new, ratio)
            events = [*events, split_events.rewrite_event(day, ratio, now)]
        return answer._replace(bars=joined(old, new, rewritten=ratio != 1)), events, now

    def _likely_day(self, old: Bars, new: Bars, ratio: float) -> date:
        """The day of a split that is not listed: when the quotes jumped by its ratio, or else the latest."""
        earliest: date = self._calendars.of(new).after(old.days[-1], 1)[0].item()
        jump = store.last_jump(self._db, old.symbol)
        seen = jump is not None and jump[0] >= earliest and math.isclose(jump[1], ratio, rel_tol=0.25)
        return jump[0] if jump and seen else max(earliest, new.days[-1].item())

    def _own_bars(self, symbol: str) -> Bars | None:
        """The stored daily bars that came from this source, if any has finished."""
        bars = series.read(self._db, symbol, "1d")
        if bars and bars.backup:
            bars = bars.between(end=bars.backup[1] - timedelta(1))
        return bars if bars and bars.source == self._source.name and len(bars.finished()) else None

    def _unchanged(self, symbol: str, before: SeriesOutline | None) -> bool:
        """Whether no other process has fetched or imported the symbol since `before` was read."""
        now = outlines(self._db, [symbol]).get(symbol)
        return now is None or (before is not None and now.updated == before.updated)

    def _with_calendar(self, bars: Bars, answer: FetchedBars) -> Bars:
        return replace(bars, calendar=self._calendars.choose(bars, answer.hours))

    def _fetch(
        self,
        symbol: str,
        interval: str,
        since: date | None,
        old: Bars | None,
        events: list[SplitEvent],
        note: Note,
    ) -> FetchedBars:
        """The source's answer with its bars cleaned, and in the unit that the symbol is stored in."""
        known = store.quote(self._db, symbol)
        answer = self._source.bars(symbol, interval, since)
        bars, quote = dividends.in_listing_unit(answer, self._source, note), answer.quote
        counted = [(event.day, event.ratio) for event in events if event.counts and not event.listed]
        bars = clean(bars, note, splits=[*answer.splits, *counted], price=quote.price if quote else None)
        if not len(bars):
            raise NotListed(f"{self._source.name} has no {interval} prices for it")
        answer = answer._replace(bars=bars)
        bars = (
            replace(bars, calendar=old.calendar)
            if old and old.calendar
            else self._with_calendar(bars, answer)
        )
        if answer.hours is None:
            bars = replace(bars, unfinished=self._calendars.is_forming(bars, self._context.now()))
        before = float(old.close[-1]) if old else known.price if known else None
        if quote and (factor := unit_factor(quote, before, known.currency if known else None)) != 1:
            note(f"{symbol}: its unit has changed a hundredfold; prices were kept in the one before")
            bars, quote = bars.scaled(factor, volume=False), None
        return answer._replace(bars=bars, quote=quote)


def _split_across_gap(old: Bars, answer: FetchedBars) -> float:
    """The listed splits since bars that an answer does not reach back to, if its prices bear them out."""
    ratio = math.prod(each for day, each in answer.splits if day > old.days[-1].item())
    step = abs(old.close[-1] / answer.bars.close[0])
    return ratio if abs(math.log(step / ratio)) < abs(math.log(step)) else 1


def _reach_back(old: Bars, events: list[SplitEvent], today: date) -> date:
    """The day to fetch from: a few bars before the last that is stored, or before an unsettled split."""
    unsettled = [event.day for event in events if event.is_unsettled(today)]
    days = (old.between(end=min(unsettled) - timedelta(1)) or old).days if unsettled else old.days
    first: date = days[-OVERLAP:][0].item()
    return first - timedelta(1)

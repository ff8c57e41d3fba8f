"""Bringing a symbol's stored bars up to date."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta

import numpy as np

from stocktui.engine.market import series, store, symbols
from stocktui.engine.market.bars import Bars
from stocktui.engine.market.calendars import Calendars
from stocktui.engine.market.cleaning import clean
from stocktui.engine.market.continuity import as_split, unit_factor
from stocktui.engine.market.resampling import can_make
from stocktui.engine.market.sources.protocol import SETTLING, NotListed, PriceSource
from stocktui.engine.runtime.context import Context, Note, no_note
from stocktui.errors import StocktuiError

# The intervals that are fetched, with the days that a source keeps of each. The rest are made of these.
REACH = {"1d": None, "1h": 730, "15m": 60, "5m": 60, "2m": 60, "1m": 8}
_OVERLAP = 5  # Stored bars that are fetched again, to see whether the past has been rewritten.
_SAME = 0.002  # Prices within this share of each other agree.
Splits = list[tuple[date, float]]


def fetched_interval(interval: str) -> str:
    for fetched in REACH:
        if can_make(interval, fetched):
            return fetched
    raise StocktuiError(f"no {interval} bars can be fetched: the shortest are 1m")


class BarFetcher:
    """Decides which bars are due, fetches them and joins them to those that are stored."""

    def __init__(self, context: Context, source: PriceSource, calendars: Calendars) -> None:
        self._context = context
        self._db = context.db
        self._source = source
        self._calendars = calendars
        self._quoted_at_fetch: dict[str, object] = {}

    def due(self, wanted: Sequence[str]) -> list[str]:
        """The symbols whose daily bars date from before their market's last bell."""
        if not self._context.live:
            return []
        now = self._context.now()
        outlines, imported = store.outlines(self._db, wanted), store.imported(self._db)
        names = {symbol: symbols.calendar_name(symbol) for symbol in wanted if symbol not in imported}
        # An open can bring a split, a close finishes the day's bar, and the bar can change until it settles.
        bells = {}
        for name in set(names.values()):
            calendar = self._calendars.named(name)
            closes = (calendar.last_close(now - wait) + wait for wait in (timedelta(minutes=1), SETTLING))
            bells[name] = max(calendar.last_open(now), *closes)
        return [s for s, name in names.items() if s not in outlines or outlines[s].updated < bells[name]]

    def is_current(self, symbol: str) -> bool:
        """Whether this process has fetched the daily bars, and no bell or quote has outdated them since."""
        return self._quoted_at_fetch.get(symbol) == self._quoted(symbol) and not self.due([symbol])

    def refresh(self, symbol: str, interval: str = "1d", note: Note = no_note) -> None:
        """Fetches what is new, and follows a split that has rewritten the past."""
        if not self._context.live or symbol in store.imported(self._db):
            return
        now, interval = self._context.now(), fetched_interval(interval)
        old, reach = series.read(self._db, symbol, interval), REACH[interval]
        since = old.days[max(len(old) - _OVERLAP, 0)].item() - timedelta(1) if old else None
        if reach and since and (now.date() - since).days >= reach - 1:
            since = None
        bars, splits = self._fetch(symbol, interval, since, old, note)
        if old and reach:
            # The older of these can no longer be fetched, so they are brought into line.
            bars, splits = _joined(old.scaled(1 / self._split_between(old, bars)), bars, note), []
        elif old:
            ratio, listed = _rewritten_by(old, bars), set(splits) - set(store.splits(self._db, symbol))
            if listed or ratio not in (None, 1):
                cause = "a split" if listed else self._source.name
                note(f"{symbol}: {cause} rewrote past prices; refetched them all")
                bars, splits = self._fetch(symbol, interval, None, old, note)
                # A source can rewrite prices before it lists the split, and alerts must follow at once.
                unlisted = ratio and set(splits) <= set(store.splits(self._db, symbol)) and as_split(ratio)
                splits += [(old.finished().days[-1].item() + timedelta(1), unlisted)] if unlisted else []
            else:
                bars = _joined(old, bars, note)
        with self._db.write():
            series.write(self._db, bars, self._source.name, now)
            store.add_splits(self._db, symbol, splits if interval == "1d" else ())
        if interval == "1d":
            self._quoted_at_fetch[symbol] = self._quoted(symbol)

    def _quoted(self, symbol: str) -> object:
        """What a new bar or a split would change in the symbol's quote."""
        quote = store.quotes(self._db, [symbol]).get(symbol)
        return (quote.day, quote.previous_close, quote.state == "open" or quote.price) if quote else ()

    def _fetch(
        self, symbol: str, interval: str, since: date | None, old: Bars | None, note: Note
    ) -> tuple[Bars, Splits]:
        known = store.quotes(self._db, [symbol]).get(symbol)
        timezone = known.timezone if known and known.timezone != "UTC" else None
        fetched = self._source.bars(symbol, interval, since, timezone)
        bars = clean(
            fetched.bars, note, splits=fetched.splits, price=fetched.quote.price if fetched.quote else None
        )
        if not len(bars):
            raise NotListed(f"{self._source.name} has no {interval} prices for it")
        if not fetched.has_hours:
            bars = replace(bars, unfinished=self._calendars.is_forming(bars, self._context.now()))
        before = known.price if known else float(old.close[-1]) if old else None
        if (
            fetched.quote
            and (factor := unit_factor(fetched.quote, before, known.currency if known else None)) != 1
        ):
            note(f"{symbol}: its unit has changed a hundredfold; prices were kept in the one before")
            bars = bars.scaled(factor, volume=False)
        return bars, fetched.splits

    def _split_between(self, old: Bars, new: Bars) -> float:
        ratio = _rewritten_by(old, new)
        if ratio is None:  # They share no bar, but the daily ones list every split.
            self.refresh(old.symbol)
            return store.split_since(self._db, old.symbol, old.days[-1].item())
        return ratio


def _joined(old: Bars, new: Bars, note: Note) -> Bars:
    return clean(replace(new, rows=np.concatenate([old.rows[old.time < new.time[0]], new.rows])), note)


def _rewritten_by(old: Bars, new: Bars) -> float | None:
    """What the shared bars of two series were divided by, if any. One changed bar is a correction."""
    old = old.finished()
    _, in_old, in_new = np.intersect1d(old.time, new.time, return_indices=True)
    if not len(in_old):
        return None
    ratios = old.close[in_old] / new.close[in_new]
    return 1 if np.isclose(ratios, 1, rtol=_SAME).mean() > 0.5 else float(np.median(ratios))

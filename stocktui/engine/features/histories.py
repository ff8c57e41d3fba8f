"""Gathering a History for a symbol or a price file."""

from collections.abc import Callable, Collection
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np

from stocktui.engine.features.exogenous import daily_sentiment, latest_known
from stocktui.engine.features.history import History
from stocktui.engine.market import symbols
from stocktui.engine.market.bars import Bars, Floats, Times
from stocktui.engine.market.earnings import Earnings, Report
from stocktui.engine.market.earnings_dates import EarningsDates
from stocktui.engine.market.prices import Prices
from stocktui.engine.market.quotes import Quotes
from stocktui.engine.news.headline import FeedItem
from stocktui.engine.runtime.context import Context, Note, no_note
from stocktui.errors import SourceError, StocktuiError, UsageError

T = TypeVar("T")
_MARKET_INPUTS = {"vix": "^VIX", "yield": "^TNX"}


class Histories:
    def __init__(self, context: Context, quotes: Quotes, prices: Prices, reports: EarningsDates) -> None:
        self._context = context
        self._quotes = quotes
        self._prices = prices
        self._reports = reports
        self._files = _Files()
        self._quoted: set[str] = set()
        self._market_input = lru_cache(len(_MARKET_INPUTS))(self._load_market_input)

    def stored(self, symbol: str, exogenous: Collection[str] = (), last: int | None = None) -> History | None:
        """Daily, from the store alone: all of its bars, or the `last` so many."""
        bars = self._prices.stored(symbol)
        return self._history(bars[-(last or 0) :], exogenous=exogenous, fetch=False) if bars else None

    def expect(self, sources: Collection[str]) -> None:
        """Gets the quotes, which have the next earnings dates, of all that are about to be loaded at once."""
        with suppress(StocktuiError):  # Loading each says what is wrong.
            wanted = [symbols.parse(source) for source in sources if not symbols.is_file(source)]
            self._quotes.refresh(wanted)
            self._quoted = set(wanted)

    def load(
        self,
        source: str,
        *,
        interval: str | None = None,
        exogenous: Collection[str] = (),
        earnings_file: Path | None = None,
        headlines_file: Path | None = None,
        day_first: bool | None = None,
        note: Note = no_note,
    ) -> list[History]:
        """One for each series in a file, or a symbol's after asking for what is new.

        `exogenous` names the wanted series of `History.exogenous`; one that cannot be had is left out.
        """
        from_file = symbols.is_file(source)
        found = self._prices.load(source, interval, day_first=day_first, note=note)
        if not from_file:
            try:
                if found[0].symbol in self._quoted:
                    self._quoted.remove(found[0].symbol)
                else:
                    self._quotes.refresh([found[0].symbol])
                self._reports.refresh(found[0].symbol)
            except SourceError as error:
                note(f"{found[0].symbol}: earnings dates may be missing ({error})")
        reports = self._files.read(_earnings, earnings_file, day_first, note) if earnings_file else {}
        stories = self._files.read(_headlines, headlines_file, day_first, note) if headlines_file else None
        histories = []
        for bars in found:
            symbol = bars.symbol.upper()
            items = None if stories is None else stories.get(symbol, []) + stories.get(None, [])
            if items == []:
                note(f"{headlines_file} has no headlines for {symbol}")
            histories.append(self._history(bars, reports.get(symbol), from_file, exogenous, items, note=note))
        return histories

    def _history(
        self,
        bars: Bars,
        earnings: Earnings = None,
        from_file: bool = False,
        exogenous: Collection[str] = (),
        items: list[FeedItem] | None = None,
        fetch: bool = True,
        note: Note = no_note,
    ) -> History:
        bars = bars.finished()
        calendar = self._prices.calendars.of(bars)
        if earnings is None and not from_file:
            earnings = self._reports.stored(bars.symbol, calendar)
        if earnings is None and symbols.asset_class(bars.symbol) != "security":
            earnings = ()
        series: dict[str, Floats] = {}
        if exogenous and len(bars) and not bars.segment.any():
            ends = calendar.ends(bars)
            if "sentiment" in exogenous or "headlines" in exogenous:
                series |= self._sentiment(bars.symbol, ends, items)
            for name in _MARKET_INPUTS.keys() & set(exogenous):
                symbol = _MARKET_INPUTS[name]
                source = self._market_input(symbol, self._context.now().strftime("%F %R"), fetch)
                if source is None:
                    note(f"{symbol} cannot be had: fetch it while online, or import a file of it")
                    continue
                values = latest_known(source.close, self._prices.calendars.of(source).ends(source), ends)
                if np.isfinite(values).any():
                    series[name] = values
        return History(bars, calendar, earnings, series)

    def _sentiment(self, symbol: str, ends: Times, items: list[FeedItem] | None) -> dict[str, Floats]:
        from stocktui.engine.news.archive import Archive, distinct

        archive = Archive(self._context)
        if items is None:
            known, scores = archive.scores(symbol.upper(), int(ends[0].astype(np.int64)))
        else:
            first, last = ends[[0, -1]].astype(np.int64)
            items = distinct(item for item in items if first - 86_400 <= item.known < last)
            sentiments = archive.scorer.score([item.title for item in items], archive.subject(symbol.upper()))
            known, scores = [item.known for item in items], [sentiment.score for sentiment in sentiments]
        sentiment, counts = daily_sentiment(known, scores, ends)
        return {"sentiment": sentiment, "headlines": counts} if counts.any() else {}

    def _load_market_input(self, symbol: str, _minute: str, fetch: bool) -> Bars | None:
        if fetch:
            with suppress(StocktuiError):
                self._prices.refresh(symbol)
        bars = self._prices.stored(symbol)
        return bars.finished() if bars and len(bars) > 1 else None


class _Files:
    """Reads a file once, however many sources it serves."""

    def __init__(self) -> None:
        self._last: dict[object, tuple[object, Any]] = {}

    def read(
        self, reader: Callable[[Path, bool | None, Note], T], path: Path, day_first: bool | None, note: Note
    ) -> T:
        if not path.is_file():
            raise UsageError(f"{path}: no such file")
        version = (path, path.stat().st_mtime_ns, day_first)
        if self._last.get(reader, (None,))[0] != version:
            self._last[reader] = version, reader(path, day_first, note)
        return cast(T, self._last[reader][1])


def _earnings(path: Path, day_first: bool | None, note: Note) -> dict[str, tuple[Report, ...]]:
    from stocktui.engine.market.files import read_earnings

    return read_earnings(path, day_first, note)


def _headlines(path: Path, day_first: bool | None, note: Note) -> dict[str | None, list[FeedItem]]:
    from stocktui.engine.news.files import read_headlines

    return read_headlines(path, day_first, note)

"""Gathering a History for a symbol or a price file."""

import zlib
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from stocktui.config import ScorerName
from stocktui.engine.features.exogenous import daily_sentiment, latest_known
from stocktui.engine.features.history import History
from stocktui.engine.market import symbols
from stocktui.engine.market.bars import Bars, Floats, Times
from stocktui.engine.market.earnings import Earnings, Report
from stocktui.engine.market.earnings_dates import EarningsDates
from stocktui.engine.market.macro import SERIES, Macro
from stocktui.engine.market.prices import Prices
from stocktui.engine.market.quotes import Quotes
from stocktui.engine.market.symbols import SymbolOrFile
from stocktui.engine.news.archive import Archive
from stocktui.engine.news.headline import FeedItem
from stocktui.engine.news.progress import OnProgress, as_notes
from stocktui.engine.runtime.context import Note, no_note
from stocktui.engine.runtime.processes import Stop, never
from stocktui.errors import SourceError, StocktuiError, UsageError

if TYPE_CHECKING:
    from stocktui.engine.news.polling import Poller

_MARKET_INPUTS = {"vix": "^VIX", "yield": "^TNX"}
_SCORERS: dict[str, ScorerName | None] = {"sentiment": None, "vader": "vader"}  # None is the settings' own.
_Scores = tuple[list[int], list[float]]  # When each headline was surely out, and its score.


@dataclass(frozen=True)
class InputFiles:
    """The files that one request gives beside its prices. Each is read once, for all its series."""

    earnings: Path | None = None
    headlines: Path | None = None
    day_first: bool | None = None  # How dates such as 01/02/2024 read, in these and in price files.
    note: Note = no_note

    def __post_init__(self) -> None:
        for path in filter(None, (self.earnings, self.headlines)):
            if not path.is_file():
                raise UsageError(f"{path}: no such file")

    @cached_property
    def reports(self) -> Mapping[str, tuple[Report, ...]]:
        if self.earnings is None:
            return {}
        from stocktui.engine.market.files import read_earnings

        return read_earnings(self.earnings, self.day_first, self.note)

    def stories(self, symbol: str) -> list[FeedItem] | None:
        """The file's headlines for a symbol. None without a file, when the archive's count."""
        if self.headlines is None:
            return None
        if not (items := self._stories.get(symbol, []) + self._stories.get(None, [])):
            self.note(f"{self.headlines} has no headlines for {symbol}")
        return items

    @cached_property
    def _stories(self) -> Mapping[str | None, list[FeedItem]]:
        from stocktui.engine.news.files import read_headlines

        return read_headlines(self.headlines, self.day_first, self.note) if self.headlines else {}


@dataclass(frozen=True)
class Histories:
    """Joins a symbol's bars with its calendar, its earnings dates and the other series that a model reads."""

    quotes: Quotes
    prices: Prices
    earnings_dates: EarningsDates
    archive: Archive
    macro: Macro
    poller: Callable[[], "Poller"]  # Its libraries load only when it is wanted.

    def stored(self, symbol: str, exogenous: Collection[str] = ()) -> History | None:
        """A daily history from the store alone. In the app, a bar's sentiment is NaN until it is scored."""
        bars = self.prices.stored(symbol)
        if not bars:
            return None
        earnings = self.earnings_dates.stored(symbol, self.prices.calendars.of(bars))
        return self._history(bars, earnings, exogenous, self._stored_scores)

    def version(self, symbol: str) -> int:
        """A number that changes with the bars and the reports of `stored`, and is far quicker to get."""
        return zlib.crc32(repr((self.prices.version(symbol), self.earnings_dates.version(symbol))).encode())

    def refresh_quotes(self, sources: Sequence[SymbolOrFile], note: Note = no_note) -> None:
        """Quotes have the next earnings dates, and one request gets them for all that are to be loaded."""
        try:
            self.quotes.refresh(self.quotes.outdated([each for each in sources if isinstance(each, str)]))
        except SourceError as error:
            note(f"earnings dates may be missing ({error})")

    def refresh_headlines(self, symbol: str, note: Note = no_note) -> None:
        """Asks the feeds for what is new, unless an open app or another command just has."""
        if self.poller().overdue([symbol]):
            self.poller().poll(symbol, social=False, note=note)

    def refresh_exogenous(self, names: Collection[str], note: Note = no_note) -> None:
        """Asks for what is new of the market's and the economy's series among `names`."""
        for name in _MARKET_INPUTS.keys() & set(names):
            with suppress(StocktuiError):  # `_history` says so if nothing is stored either.
                self.prices.load(_MARKET_INPUTS[name], reuse=True)
        for name in sorted(SERIES.keys() & set(names)):
            try:
                self.macro.refresh(name)
            except StocktuiError as error:
                note(f"{name} could not be brought up to date ({error})")

    def load(
        self,
        source: SymbolOrFile,
        *,
        interval: str | None = None,
        exogenous: Collection[str] = (),
        files: InputFiles | None = None,
        note: Note = no_note,
        progress: OnProgress | None = None,
        cancelled: Stop = never,
    ) -> list[History]:
        """A history for each series in a file, or a symbol's after asking for what is new.

        `exogenous` names the wanted series of `History.exogenous`. One that is not available is left out.
        It waits for headlines to be scored, and tells `progress` of that, or else `note`.
        """
        files = files or InputFiles()
        found = self.prices.load(source, interval, day_first=files.day_first, reuse=True, note=note)
        known: Earnings = None
        if isinstance(source, str):
            try:
                self.earnings_dates.refresh(source)
            except SourceError as error:
                note(f"{source}: earnings dates may be missing ({error})")
            known = self.earnings_dates.stored(source, self.prices.calendars.of(found[0]))
        self.refresh_exogenous(exogenous, note)
        histories = []
        for bars in found:
            symbol = bars.symbol.upper()
            earnings = files.reports.get(symbol, known)
            scores = partial(self._scores, files.stories(symbol), progress or as_notes(note), cancelled)
            histories.append(self._history(bars, earnings, exogenous, scores, note))
        return histories

    def _history(
        self,
        bars: Bars,
        earnings: Earnings,
        exogenous: Collection[str],
        scores: Callable[[str, Times, ScorerName | None], _Scores],
        note: Note = no_note,
    ) -> History:
        bars = bars.finished()
        calendar = self.prices.calendars.of(bars)
        if earnings is None and symbols.asset_class(bars.symbol) != "security":
            earnings = ()
        series: dict[str, Floats] = {}
        if exogenous and len(bars) and not bars.segment.any():
            ends = calendar.ends(bars)
            for name in _SCORERS.keys() & set(exogenous):
                sentiment, counts = daily_sentiment(*scores(bars.symbol.upper(), ends, _SCORERS[name]), ends)
                series |= {name: sentiment, "headlines": counts} if counts.any() else {}
            for name in _MARKET_INPUTS.keys() & set(exogenous):
                series |= self._market_input(name, ends, note)
            for name in SERIES.keys() & set(exogenous):
                series |= self._macro_input(name, ends)
        return History(bars, calendar, earnings, series)

    def _stored_scores(self, symbol: str, ends: Times, scorer: ScorerName | None) -> _Scores:
        return self.archive.scores_promptly(symbol, int(ends[0].astype(np.int64)), scorer)

    def _scores(
        self,
        stories: list[FeedItem] | None,
        progress: OnProgress,
        cancelled: Stop,
        symbol: str,
        ends: Times,
        scorer: ScorerName | None,
    ) -> _Scores:
        first, last = ends[[0, -1]].astype(np.int64).tolist()
        if stories is None:
            return self.archive.scores(symbol, first, scorer=scorer, progress=progress, cancelled=cancelled)
        within = [item for item in stories if first - 86_400 <= item.known < last]
        return self.archive.scores_of(symbol, within, scorer=scorer, progress=progress, cancelled=cancelled)

    def _market_input(self, name: str, ends: Times, note: Note) -> dict[str, Floats]:
        symbol = _MARKET_INPUTS[name]
        bars = self.prices.stored(symbol)
        if bars is None or len(bars) < 2:
            note(f"{symbol} is not available: fetch it while online, or import a file of it")
            return {}
        bars = bars.finished()
        values = latest_known(bars.close, self.prices.calendars.of(bars).ends(bars), ends)
        return {name: values} if np.isfinite(values).any() else {}

    def _macro_input(self, name: str, ends: Times) -> dict[str, Floats]:
        known, figures = self.macro.stored(name)
        if not known:
            return {}
        return {name: latest_known(np.array(figures), np.array(known, "M8[s]"), ends, SERIES[name].lasts)}

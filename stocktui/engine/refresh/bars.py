"""The refresh jobs of bars, and of the forecasts that are made from them."""

import time
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

from stocktui.engine.analysis.snapshots import SymbolSnapshot
from stocktui.engine.engine import Engine
from stocktui.engine.forecast.result import BUILT_IN
from stocktui.engine.market import intervals
from stocktui.engine.refresh.job import FOREMOST, SLICE, Focus, JobResult, RefreshJob, wait_after
from stocktui.engine.runtime.context import Note
from stocktui.engine.runtime.failures import Outage
from stocktui.errors import SourceError, StocktuiError

_FORECASTS, _STEPS = 100, 10  # So many between two repaints, or as many as finish a list in so many steps.
_INTRADAY = timedelta(minutes=1)  # Between fetches of the chart in view, while its market trades.
_DAILY = timedelta(minutes=5)  # The same for daily bars. Quotes move the last one in between.


class DailyBarsJob(RefreshJob):
    """Fetches daily bars and earnings dates, and forecasts from them."""

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._forced: set[str] = set()
        self._forecast_from: dict[str, object] = {}  # What each symbol's forecast was last made from.

    def force(self, focus: Focus) -> None:
        super().force(focus)
        self._forecast_from.clear()
        self._forced.update(filter(None, [focus.selected]))

    def step(self, focus: Focus, note: Note) -> JobResult:
        engine = self._engine
        listed = [each for each in engine.snapshots.of(self._followed(focus)) if not each.unknown]
        wanted = [each.symbol for each in listed]
        due = {*engine.prices.due(wanted), *self._forced.copy()}
        # Each step reads the whole list, so a longer one takes larger steps, and its reading is not counted.
        deadline, most = time.monotonic() + SLICE, max(_FORECASTS, len(listed) // _STEPS)
        outdated: list[str] = []
        for each in listed:
            symbol = each.symbol
            tried = (symbol in due or _is_urgent(each, focus)) and self._may_fetch(symbol, focus)
            if tried:
                self._forced.discard(symbol)
                with self._backing_off(symbol):
                    engine.prices.refresh(symbol, note=note)
                (each,) = engine.snapshots.of([symbol])
            basis = (each.series, each.quote and each.quote.reports, self._context.settings.forecast)
            if each.series and self._forecast_from.get(symbol) != basis:
                self._forecast_from[symbol] = basis
                outdated.append(symbol)
                if symbol == focus.selected or len(outdated) == most:
                    break
            if (tried or outdated) and time.monotonic() > deadline:
                break
        else:
            # Past earnings only sharpen a forecast, so they wait until every symbol has one.
            outdated = outdated or self._fetch_earnings(wanted, deadline)
            if not outdated:
                return JobResult(False, 10 if due else 30)
        engine.forecasts.refresh(outdated)  # Where there can be none, the screens say why.
        return JobResult(bool(outdated), 0)

    def _may_fetch(self, symbol: str, focus: Focus) -> bool:
        affordable = symbol == focus.selected or self._budget.has_room
        return self._context.live and affordable and symbol not in self._waits

    def _fetch_earnings(self, wanted: Sequence[str], deadline: float) -> list[str]:
        fetched = []
        dates, budget = self._engine.earnings_dates, self._budget
        with suppress(SourceError):
            for symbol in dates.due(wanted if budget.has_spare else wanted[:FOREMOST]):
                if not (budget.has_room if symbol in wanted[:FOREMOST] else budget.has_spare):
                    break
                fetched.append(symbol)
                dates.refresh(symbol)
                if time.monotonic() > deadline:
                    break
        return fetched


class IntradayBarsJob(RefreshJob):
    """Fetches intraday bars, only for the chart in view."""

    def step(self, focus: Focus, note: Note) -> JobResult:
        if not self._context.live or not intervals.is_intraday(focus.interval):
            return JobResult(False, 60)
        changed, at_rest = False, timedelta(seconds=self._context.settings.watch.refresh_closed)
        for each in self._engine.snapshots.of(focus.charted):
            key = (each.symbol, focus.interval)
            if key in self._waits or not (each.symbol == focus.selected or self._budget.has_room):
                continue
            try:
                self._engine.prices.refresh(*key)
            except Outage:
                break  # The source's own pause says when to ask again.
            except StocktuiError as error:
                self._waits.start(key, wait_after(error))
            else:
                self._waits.start(key, _INTRADAY if each.trading else at_rest)
                changed = True
        return JobResult(changed, 5)


class ModelInputsJob(RefreshJob):
    """Fetches the market's and the economy's series that the models in use read, such as VIX."""

    def step(self, focus: Focus, note: Note) -> JobResult:
        engine = self._engine
        own = bool(engine.saved_models.chosen()) or self._context.settings.forecast.model not in BUILT_IN
        if not (self._context.live and own and (names := engine.catalogue.exogenous_in_use())):
            return JobResult(False, 600)
        engine.histories.refresh_exogenous(names)
        catalogue = engine.catalogue
        engine.forecasts.refresh(
            [each for each in self._followed(focus) if catalogue.exogenous(catalogue.name_for(each))]
        )
        return JobResult(True, 600)


def _is_urgent(snapshot: SymbolSnapshot, focus: Focus) -> bool:
    """Whether bars are wanted before they are due: for the chart in view, or since a quote has left them."""
    quote, series = snapshot.quote, snapshot.series
    if quote is None or series is None or (quote.stale and not quote.doubted):
        return False
    age = snapshot.taken - series.updated
    if not snapshot.split_consistent:
        return age > (
            _INTRADAY if series.updated < quote.time and not snapshot.suspected_split else 3 * _DAILY
        )
    in_view = snapshot.trading and snapshot.symbol in (focus.selected, *focus.charted)
    return in_view and age > (_DAILY if series.last_day == quote.day else _INTRADAY)

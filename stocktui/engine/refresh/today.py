"""The refresh job of the Today screen."""

from contextlib import suppress

from stocktui.engine.market.indices import markets_of
from stocktui.engine.refresh.job import Focus, JobResult, RefreshJob
from stocktui.engine.runtime.context import Note
from stocktui.errors import SourceError


class TodayJob(RefreshJob):
    """While Today is in view, fetches the markets' bars, their movers, and news and reports for the list."""

    _forced = False

    def force(self, focus: Focus) -> None:
        super().force(focus)
        self._forced = focus.movers is not None

    def step(self, focus: Focus, note: Note) -> JobResult:
        engine = self._engine
        if focus.movers is None or not self._context.live:
            engine.yahoo.movers_service.forget()
            return JobResult(False, 60)
        for market in engine.prices.due(markets_of(focus.listed)):
            if market not in self._waits:
                with self._backing_off(market):
                    engine.prices.refresh(market, note=note)
                return JobResult(True, 0)
        for symbol in engine.earnings_dates.due(focus.visible) if self._budget.has_room else ():
            with suppress(SourceError):
                engine.earnings_dates.refresh(symbol)
            engine.forecasts.refresh([symbol])
            return JobResult(True, 0)
        forced, self._forced = self._forced, False
        affordable = forced or self._budget.has_room or not engine.movers.stored("losers")
        if affordable and "movers" not in self._waits:
            with self._backing_off("movers"):
                if engine.movers.refresh(forced):
                    return JobResult(True, 0)
        for symbol in engine.poller.overdue(focus.movers) if self._budget.has_room else ():
            engine.poller.poll(symbol, social=False)
            return JobResult(True, 0)
        return JobResult(False, 5)

"""The refresh job of the Today screen."""

from contextlib import suppress

from stocktui.engine.engine import Engine
from stocktui.engine.market.indices import markets_of
from stocktui.engine.refresh.job import Focus, JobResult, RefreshJob, Waits, wait_after
from stocktui.engine.runtime.context import Note
from stocktui.engine.runtime.database import StoreError
from stocktui.errors import SourceError, StocktuiError


class TodayJob(RefreshJob):
    """While Today is in view, fetches the markets' bars, their movers, and news and reports for the list."""

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._retries = Waits(engine.context)
        self._forced = False

    def force(self, focus: Focus) -> None:
        self._retries.clear()
        self._forced = focus.movers is not None

    def step(self, focus: Focus, note: Note) -> JobResult:
        engine = self._engine
        if focus.movers is None or not self._context.live:
            engine.yahoo.movers_service.forget()
            return JobResult(False, 60)
        for market in engine.prices.due(markets_of(focus.listed)):
            if market not in self._retries:
                try:
                    engine.prices.refresh(market, note=note)
                except StoreError:
                    raise
                except StocktuiError as error:
                    self._retries.start(market, wait_after(error))
                return JobResult(True, 0)
        for symbol in engine.earnings_dates.due(focus.visible) if self._budget.has_room else ():
            with suppress(SourceError):
                engine.earnings_dates.refresh(symbol)
            engine.forecasts.refresh([symbol])
            return JobResult(True, 0)
        forced, self._forced = self._forced, False
        if "movers" not in self._retries and (
            forced or self._budget.has_room or not engine.movers.stored("losers")
        ):
            try:
                if engine.movers.refresh(forced):
                    return JobResult(True, 0)
            except SourceError as error:
                self._retries.start("movers", wait_after(error))
        for symbol in engine.poller.overdue(focus.movers) if self._budget.has_room else ():
            engine.poller.poll(symbol, social=False)
            return JobResult(True, 0)
        return JobResult(False, 5)

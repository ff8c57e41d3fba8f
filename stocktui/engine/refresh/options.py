"""The refresh job of the options view."""

from stocktui.engine.market.sources.protocol import NotListed
from stocktui.engine.refresh.job import Focus, JobResult, RefreshJob, wait_after
from stocktui.engine.runtime.context import Note
from stocktui.engine.runtime.failures import Outage
from stocktui.errors import SourceError


class OptionsJob(RefreshJob):
    """Fetches option chains, one expiry a step, and only while they are in view."""

    def force(self, focus: Focus) -> None:
        super().force(focus)
        if focus.selected and focus.expiry:
            self._engine.option_chains.forget(focus.selected)

    def step(self, focus: Focus, note: Note) -> JobResult:
        if not (self._context.live and (symbol := focus.selected) and focus.expiry):
            self._engine.yahoo.options_service.forget()
            return JobResult(False, 60)
        chains = self._engine.option_chains
        for expiry in chains.due(symbol, focus.expiry):
            if (symbol, expiry) not in self._waits and symbol not in self._waits:
                try:
                    chains.fetch(symbol, expiry)
                except (SourceError, NotListed) as error:
                    alone = expiry and not isinstance(error, Outage | NotListed)
                    self._waits.start((symbol, expiry) if alone else symbol, wait_after(error))
                return JobResult(True, 0)
        return JobResult(False, 5)

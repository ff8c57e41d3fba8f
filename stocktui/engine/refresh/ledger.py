"""The job that fetches what the ledger needs beyond the quotes and bars of what is held."""

from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import partial

from stocktui.engine.refresh.job import Focus, JobResult, RefreshJob
from stocktui.engine.runtime.context import Note
from stocktui.engine.runtime.database import StoreError
from stocktui.engine.runtime.failures import Outage
from stocktui.errors import StocktuiError

_REST = 30  # Seconds.
_ASK_AGAIN = timedelta(minutes=30)


class LedgerJob(RefreshJob):
    """Looks up listings and sectors, and fetches the bars of rates, of the benchmark and of past holdings."""

    def step(self, focus: Focus, note: Note) -> JobResult:
        if not len(self._engine.holdings.ledger) or not self._budget.has_room:
            return JobResult(False, _REST)
        if self._engine.listing_lookup.resolve(3, note):
            return JobResult(True, 0)
        for key, fetch in self._wanted(note) if self._context.live else ():
            if key not in self._waits:
                self._waits.start(key, _ASK_AGAIN)
                try:
                    fetch()
                except Outage:
                    self._waits.start(key, timedelta())
                    break
                except StoreError:
                    raise
                except StocktuiError:
                    pass  # The screens name what is missing.
                return JobResult(True, 0)
        return JobResult(False, _REST)

    def _wanted(self, note: Note) -> Iterator[tuple[object, Callable[[], None]]]:
        engine, holdings = self._engine, self._engine.holdings
        benchmark, past = self._context.settings.holdings.benchmark, holdings.past_symbols()
        quoted = engine.quotes.stored([benchmark, *past])
        if unquoted := tuple(each for each in (benchmark, *past, *holdings.rates()) if each not in quoted):
            yield unquoted, partial(engine.quotes.refresh, unquoted)
        for symbol in [*engine.prices.due([*holdings.pairs(whole=True), benchmark]), *past]:
            if not engine.quotes.unknown(symbol):
                yield symbol, partial(engine.prices.refresh, symbol, note=note)
        for quote in holdings.without_profile(engine.profiles):
            yield ("profile", quote.symbol), partial(engine.profiles.refresh, quote)

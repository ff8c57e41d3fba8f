"""The refresh job of quotes."""

from datetime import timedelta

from stocktui.engine.engine import Engine
from stocktui.engine.market import store as market_store
from stocktui.engine.refresh.job import Focus, JobResult, RefreshJob
from stocktui.engine.runtime.context import Note
from stocktui.errors import SourceError

_FIRST_QUOTES = 5  # Requests in one step, for symbols that have had no answer yet.
# How much longer the wait between requests is, when one cannot take every quote that is due.
_LONG_LIST = 1.2
# How much sooner a quote's turn comes round if it is on the screen, or is held or has an alert.
_IN_VIEW, _AT_STAKE = 16, 8


class QuotesJob(RefreshJob):
    """Fetches the quotes that are due, with exchange rates: one request a step, however long the list."""

    def __init__(self, engine: Engine) -> None:
        super().__init__(engine)
        self._stale: set[str] = set()

    def force(self, focus: Focus) -> None:
        self._engine.quotes.forget()
        self._engine.yahoo.forget_login()

    def step(self, focus: Focus, note: Note) -> JobResult:
        quotes, unreachable = self._engine.quotes, ""
        wanted = [*self._followed(focus), *focus.quoted_too, *self._engine.holdings.rates()]
        due = self._ranked(quotes.due(wanted, quotes.stored(wanted)), focus)
        new = [symbol for symbol in due if quotes.waited(symbol) == timedelta.max]
        loading = bool(new) and self._budget.has_room
        try:
            quotes.refresh(new if loading else due, _FIRST_QUOTES if loading else 1, note)
        except SourceError as error:
            unreachable = "" if market_store.any_stored(self._context.db) else str(error)
        known = quotes.stored(wanted)
        before, self._stale = self._stale, {symbol for symbol, quote in known.items() if quote.stale}
        left = quotes.due(due, known)
        if quotes.failing_among(wanted):
            rest = min(quotes.until_due(known), 5)
        elif loading and any(quotes.waited(symbol) == timedelta.max for symbol in left):
            rest = 0
        elif left:
            rest = _LONG_LIST * self._context.settings.watch.refresh_open
        else:
            rest = min(quotes.until_due(known), 15)  # Short enough to notice waking from sleep.
        return JobResult(bool(due) or before != self._stale, rest, unreachable)

    def _ranked(self, due: list[str], focus: Focus) -> list[str]:
        weights = dict.fromkeys(self._at_stake(), _AT_STAKE)
        weights |= dict.fromkeys(focus.quoted_too, _IN_VIEW)
        weights |= dict.fromkeys([*filter(None, [focus.selected]), *focus.charted, *focus.visible], _IN_VIEW)
        waited = self._engine.quotes.waited
        return sorted(due, key=lambda symbol: -weights.get(symbol, 1) * waited(symbol).total_seconds())

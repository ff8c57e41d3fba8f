"""What an alert on many symbols is on just now: a list's members, or the holdings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from stocktui.engine.analysis.expressions import read_expression
from stocktui.engine.runtime.context import Context
from stocktui.engine.watch.alerts.alert import HOLDINGS
from stocktui.engine.watch.lists import Watchlist, Watchlists

if TYPE_CHECKING:
    from stocktui.engine.portfolio.holdings import Holdings


@dataclass(frozen=True)
class Scopes:
    """Resolves a scope, which is HOLDINGS or the key of a list."""

    context: Context
    lists: Watchlists
    members_of: Callable[[Watchlist], Sequence[str]]
    holdings: "Holdings"

    @property
    def benchmark(self) -> str:
        return self.context.settings.holdings.benchmark

    def name(self, scope: str | None) -> str | None:
        """What the user calls a scope. None if it is no list that still exists."""
        if scope == HOLDINGS:
            return "Holdings"
        watchlist = self.lists.by_key(scope) if scope else None
        return watchlist.name if watchlist else None

    def members(self, scope: str) -> Sequence[str]:
        return self.holdings.symbols() if scope == HOLDINGS else self.members_of(self._list(scope))

    def reads(self, scope: str) -> Sequence[str]:
        """The symbols whose prices it takes to know the members."""
        if scope == HOLDINGS:
            return self.holdings.symbols()
        watchlist = self._list(scope)
        relative = watchlist.filter and read_expression(watchlist.filter).reads_benchmark
        return [self.benchmark, *watchlist.symbols] if relative else watchlist.symbols

    def shorts(self) -> set[str]:
        """The symbols of which more are sold short than held."""
        return {symbol for symbol, held in self.holdings.profits().held.items() if held.quantity < 0}

    def _list(self, key: str) -> Watchlist:
        return self.lists.by_key(key) or Watchlist("")

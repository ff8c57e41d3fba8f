"""Reading the list in view, as a worker does for the app's state."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from stocktui.api import lists, watch
from stocktui.api.session import Session
from stocktui.engine.analysis.snapshots import SymbolSnapshot
from stocktui.engine.watch.lists import Watchlist


class Listed(NamedTuple):
    """A list with a snapshot of each of its symbols, whether or not they pass its filter."""

    session: Session
    watchlist: Watchlist
    snapshots: list[SymbolSnapshot]
    names: list[str]  # Of every list.
    source: str | None  # What the list follows, if it is a saved filter.
    splits: Mapping[str, float]
    computed: Sequence[str] = ()  # The expressions whose values the snapshots have.

    @classmethod
    def read(cls, session: Session, name: str | None) -> "Listed":
        """It loads no numpy, so the first paint can use it."""
        watchlist = lists.current_list(session, name)
        found = watch.snapshots(session, watchlist.symbols)
        names, source = lists.list_names(session), lists.source_of(session, watchlist)
        return cls(session, watchlist, found, names, source, watch.observed_splits(session))

    def with_values(self, filter: str) -> "Listed":
        """With the values of its columns, of its own filter and of this one."""
        texts = watch.expressions_of(self.session, self.watchlist, filter)
        found = watch.with_values(self.session, self.snapshots, texts)
        # A snapshot keeps its live range, so the app's thread need not work it out.
        watch.arranged(found, self.watchlist)
        return self._replace(snapshots=found, computed=texts)

    def lacks_values(self, filter: str) -> bool:
        return not set(watch.expressions_of(self.session, self.watchlist, filter)) <= set(self.computed)

"""The rows of a watchlist."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import msgspec

from stocktui.api import arguments
from stocktui.api.rows import Messages, Rows, with_fields
from stocktui.api.session import Api, Session, read_only
from stocktui.engine.analysis import metrics
from stocktui.engine.analysis.metrics import COLUMNS, METRICS
from stocktui.engine.analysis.snapshots import SymbolSnapshot
from stocktui.engine.catch_up import catch_up
from stocktui.engine.news.progress import as_notes
from stocktui.engine.watch.lists import Watchlist
from stocktui.errors import UsageError


@with_fields(
    {each.name: metrics.TYPES.get(each.unit, float) | None for each in METRICS if each.name != "symbol"}
)
class WatchRow(msgspec.Struct, frozen=True):
    """A symbol with every figure of the Watch screen."""

    symbol: str

    if TYPE_CHECKING:

        def __getattr__(self, metric: str) -> Any: ...


class WatchRows(Rows[WatchRow]):
    """The rows of `watch`, with what the screen would draw them from."""

    snapshots: Sequence[SymbolSnapshot]
    chosen_columns: Sequence[str]


class WatchApi(Api):
    @read_only
    def watch(
        self,
        *symbols: str,
        list: str | None = None,
        filter: str = "",
        sort: str | None = None,
        reverse: bool = False,
    ) -> WatchRows:
        """The Watch screen's rows: prices, next-day ranges and how unusual each move is.

        Parameters
        ----------
        symbols
            With none, and no list, those of the watchlist last in view.
        filter
            Keep the symbols and names that contain this.
        sort
            A column, such as day or unusual: figures from high to low. By default, the list's own order.
        reverse
            Turn the sorted order round.
        """
        engine, messages = self._engine, self._session.messages()
        if not symbols and list is None:
            list = engine.lists.current().name
        wanted = arguments.symbols(self._session, symbols, list, messages)
        layout = Watchlist("") if list is None else engine.lists.named(list)
        if sort is not None:
            layout = sorted_by(msgspec.structs.replace(layout, sort=None), _column(sort))
        catch_up(engine, wanted, messages.note)
        found = snapshots(self._session, wanted)
        if unscored := [each.symbol for each in found if each.mood and each.mood.score is None]:
            for symbol in unscored:
                engine.archive.score_mood(symbol, as_notes(messages.note))
            found = snapshots(self._session, wanted)
        for symbol in (each.symbol for each in found if not each.quote):
            messages.fail(symbol, engine.quotes.why_missing(symbol))
        found = metrics.arranged(found, filter, layout.sort, layout.descending != reverse)
        rows = watch_rows(found, messages)
        rows.snapshots, rows.chosen_columns = found, columns_of(self._session, layout)
        return rows


def snapshots(session: Session, symbols: Sequence[str]) -> list[SymbolSnapshot]:
    """What the store holds of each symbol."""
    return session.engine.snapshots.of(symbols)


def why_unknown(session: Session, symbol: str) -> str:
    return session.engine.quotes.why_missing(symbol)


def arranged(found: Iterable[SymbolSnapshot], watchlist: Watchlist, filter: str = "") -> list[SymbolSnapshot]:
    """The snapshots that pass the filter, in the list's order."""
    return metrics.arranged(found, filter, watchlist.sort, watchlist.descending)


def columns_of(session: Session, watchlist: Watchlist) -> list[str]:
    """A list's columns after the symbol, most wanted first. The one that it is sorted by leads."""
    chosen = session.settings.watch.columns if watchlist.columns is None else watchlist.columns
    return [
        name
        for name in dict.fromkeys((watchlist.sort, *chosen))
        if name and name != "symbol" and name in COLUMNS
    ]


def sorted_by(watchlist: Watchlist, column: str | None) -> Watchlist:
    """The list sorted by a column, or in the user's own order. The same column again turns it round."""
    descending = (
        not watchlist.descending if column == watchlist.sort else metrics.sorts_descending(column or "symbol")
    )
    earlier = (
        watchlist.earlier_order if watchlist.sort == "unusual" else (watchlist.sort, watchlist.descending)
    )
    return msgspec.structs.replace(watchlist, sort=column, descending=descending, earlier_order=earlier)


def unusual_first(watchlist: Watchlist) -> Watchlist:
    """The list with its most unusual moves first or, if it is sorted so, in the order that it had before."""
    if watchlist.sort != "unusual":
        return sorted_by(watchlist, "unusual")
    sort, descending = watchlist.earlier_order
    return msgspec.structs.replace(watchlist, sort=sort, descending=descending)


def watch_rows(found: Iterable[SymbolSnapshot], messages: Messages | None = None) -> WatchRows:
    rows = [WatchRow(*(metric.value(each) for metric in METRICS)) for each in found]
    return WatchRows(WatchRow, rows, messages)


def _column(name: str) -> str:
    """The column that a user means by its own name or by its field's."""
    for column, metric in COLUMNS.items():
        if name in (column, metric.name):
            return column
    raise UsageError(f"`sort` takes one of {', '.join(COLUMNS)}")

"""The rows of a watchlist."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec.structs import replace

from stocktui.api import arguments
from stocktui.api.arguments import Words
from stocktui.api.rows import Messages, Rows, with_expressions, with_fields
from stocktui.api.session import Api, Session, read_only
from stocktui.engine.analysis.columns import (
    column_metric,
    column_name,
    condition_of,
    filtered,
    in_order,
    sorts_descending,
)
from stocktui.engine.analysis.expressions import read_expression
from stocktui.engine.analysis.metrics import COLUMNS, METRICS, TYPES
from stocktui.engine.analysis.snapshots import SymbolSnapshot
from stocktui.engine.market import split_events
from stocktui.engine.refresh.catch_up import catch_up
from stocktui.engine.watch.lists import Watchlist
from stocktui.errors import UsageError

_SHOWN_AS = {"close": "last", "days_to_report": "earnings", "news_count": "news"}


@with_fields({each.name: TYPES.get(each.unit, float) | None for each in METRICS if each.name != "symbol"})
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
        column: Words = (),
        sort: str | None = None,
        reverse: bool = False,
    ) -> WatchRows:
        """The Watch screen's rows: prices, next-day ranges and how unusual each move is.

        Parameters
        ----------
        symbols
            With none, and no list, those of the watchlist last in view.
        filter
            Keep those that pass a condition, such as "rsi(14) < 30", or whose symbol or name has this text.
        column
            An expression to add as a column, such as "rsi(14)". May be repeated.
        sort
            A column or an expression: figures from high to low. By default, the list's own order.
        reverse
            Turn the sorted order round.
        """
        session, engine, messages = self._session, self._engine, self._session.messages()
        list = arguments.list_or_current(session, symbols, list)
        layout = arguments.watchlist(session, list)
        layout = _laid_out(session, layout, filter, [column] if isinstance(column, str) else column, sort)
        wanted = arguments.symbols(session, symbols, list, messages)
        shown = columns_of(session, layout, filter)
        # Without its filter, since other symbols can stand beside its members.
        layout = replace(layout, columns=tuple(shown), filter="")
        catch_up(engine, [*dict.fromkeys([*benchmark_of(session, layout, filter), *wanted])], messages.note)
        found = with_values(session, snapshots(session, wanted), expressions_of(session, layout, filter))
        for symbol in (each.symbol for each in found if not each.quote):
            messages.fail(symbol, engine.quotes.why_missing(symbol))
        found = arranged(found, replace(layout, descending=layout.descending != reverse), filter)
        return watch_rows(found, shown, messages)


def _laid_out(
    session: Session, watchlist: Watchlist, filter: str, more: Sequence[str], sort: str | None
) -> Watchlist:
    """The columns and order of one call, which are checked here, as is its filter."""
    with arguments.naming("filter"):
        condition_of(filter)
    with arguments.naming("column"):
        names = (*chosen_columns(session, watchlist), *map(column_name, more))
    watchlist = replace(watchlist, columns=names)
    try:
        return watchlist if sort is None else sorted_by(replace(watchlist, sort=None), column_name(sort))
    except UsageError as error:
        raise UsageError(f"`sort` takes one of {', '.join(COLUMNS)}, or an expression: {error}") from None


def snapshots(session: Session, symbols: Sequence[str]) -> list[SymbolSnapshot]:
    """What the store holds of each symbol."""
    return session.engine.snapshots.of(symbols)


def with_values(
    session: Session, found: list[SymbolSnapshot], expressions: Sequence[str]
) -> list[SymbolSnapshot]:
    """The snapshots with the values of some expressions. With none, it loads no numpy."""
    return session.engine.screener.with_values(found, expressions) if expressions else found


def expressions_of(session: Session, watchlist: Watchlist, filter: str = "") -> list[str]:
    """The expressions whose values a list needs, for its columns and its filters."""
    texts = (*columns_of(session, watchlist, filter), watchlist.filter, condition_of(filter))
    return [text for text in dict.fromkeys(texts) if text and text not in COLUMNS]


def benchmark_of(session: Session, watchlist: Watchlist, filter: str = "") -> list[str]:
    """The benchmark's symbol, if a list's columns or filters read it."""
    reads = any(read_expression(text).reads_benchmark for text in expressions_of(session, watchlist, filter))
    return [session.settings.holdings.benchmark] if reads else []


def held(session: Session) -> frozenset[str]:
    """The symbols that the user holds, long or short."""
    return frozenset(session.engine.holdings.symbols())


def why_unknown(session: Session, symbol: str) -> str:
    return session.engine.quotes.why_missing(symbol)


def arranged(found: Iterable[SymbolSnapshot], watchlist: Watchlist, filter: str = "") -> list[SymbolSnapshot]:
    """The snapshots that pass the list's filter and this one, in the list's order."""
    passing = filtered(filtered(found, watchlist.filter), filter)
    return in_order(passing, watchlist.sort, watchlist.descending)


def observed_splits(session: Session) -> dict[str, float]:
    """What splits have divided each symbol's stored prices by since they were first fetched."""
    return split_events.observed(session.engine.context.db)


def chosen_columns(session: Session, watchlist: Watchlist) -> Sequence[str]:
    """A list's own columns, or else those of the settings."""
    own = watchlist.columns
    return [column_name(name) for name in session.settings.watch.columns] if own is None else own


def columns_of(session: Session, watchlist: Watchlist, filter: str = "") -> list[str]:
    """A list's columns after the symbol, most wanted first, with the metrics that its filters name.

    The one that it is sorted by leads.
    """
    chosen = chosen_columns(session, watchlist)
    conditions = [read_expression(text) for text in (watchlist.filter, condition_of(filter)) if text]
    named = [_SHOWN_AS.get(name) or column_name(name) for each in conditions for name in each.metrics]
    names = dict.fromkeys((watchlist.sort, *chosen[:2], *named, *chosen[2:]))
    return [name for name in names if name and name != "symbol"]


def sorted_by(watchlist: Watchlist, column: str | None) -> Watchlist:
    """The list sorted by a column, or in the user's own order. The same column again turns it round."""
    descending = (
        not watchlist.descending if column == watchlist.sort else sorts_descending(column or "symbol")
    )
    earlier = (
        watchlist.earlier_order if watchlist.sort == "unusual" else (watchlist.sort, watchlist.descending)
    )
    return replace(watchlist, sort=column, descending=descending, earlier_order=earlier)


def unusual_first(watchlist: Watchlist) -> Watchlist:
    """The list with its most unusual moves first or, if it is sorted so, in the order that it had before."""
    if watchlist.sort != "unusual":
        return sorted_by(watchlist, "unusual")
    sort, descending = watchlist.earlier_order
    return replace(watchlist, sort=sort, descending=descending)


def watch_rows(
    found: Sequence[SymbolSnapshot], columns: Sequence[str], messages: Messages | None = None
) -> WatchRows:
    """Rows with every metric, and with those of the `columns` that are expressions."""
    more = tuple(sorted(name for name in columns if name not in (*COLUMNS, *WatchRow.__struct_fields__)))
    kind, metrics = with_expressions(WatchRow, more), [*METRICS, *map(column_metric, more)]
    rows = WatchRows(kind, [kind(*(metric.value(each) for metric in metrics)) for each in found], messages)
    rows.snapshots, rows.chosen_columns = found, columns
    return rows

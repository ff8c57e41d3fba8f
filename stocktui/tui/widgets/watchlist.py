"""The list in view, and the keys that change it."""

from collections.abc import Callable, Sequence
from functools import partial

from msgspec.structs import replace

from stocktui.api import lists, watch
from stocktui.api.lists import ListsApi
from stocktui.display import watchlist as display
from stocktui.display.tables import Cell, Column
from stocktui.engine.analysis.snapshots import SymbolSnapshot
from stocktui.engine.watch.lists import Watchlist
from stocktui.tui.state import Removal
from stocktui.tui.widgets.rows import CursorTable


class WatchTable(CursorTable[SymbolSnapshot]):
    """The watchlist, whose cursor is the selected symbol."""

    def __init__(self) -> None:
        self._names: list[str] = []
        self._layout_of: object = None
        super().__init__([], self._row_cells, lambda row: row.symbol, "watchlist")
        self.moved = lambda: self.state.select(self.items[self.cursor].symbol)

    @property
    def chosen(self) -> Sequence[str]:
        state = self.state
        own = state.watchlist.columns
        return state.session.settings.watch.columns if own is None else own

    def reload(self) -> None:
        state = self.state
        watchlist = state.watchlist
        wanted = display.wanted(watch.columns_of(state.session, watchlist), state.rows)
        names = display.shown(wanted, state.rows)
        layout = (watchlist.name, state.filter, wanted, names, watchlist.sort, watchlist.descending)
        if layout != self._layout_of:
            self._layout_of, self._names = layout, names
            expendable = [names.index(name) for name in reversed(wanted) if name in names]
            self.set_columns([self._column(name) for name in names], expendable)
        self.empty = (
            f"Nothing in {watchlist.name} matches '{state.filter}'. Esc clears the filter."
            if state.filter
            else f"{watchlist.name} is empty. Press + to add symbols, or I to import a price file."
        )
        self.styles.height = len(state.rows) + 1
        self.show(state.rows, state.symbol)

    def _column(self, name: str) -> Column:
        state, column = self.state, display.column(name, self._names)
        title = (
            f"{state.watchlist.name} /{state.filter}".removesuffix(" /") if name == "symbol" else column.title
        )
        if name == state.watchlist.sort:
            title = f"{'↓' if state.watchlist.descending else '↑'}{title}"
        return Column(title, column.right, column.elastic)

    def _row_cells(self, row: SymbolSnapshot) -> list[Cell]:
        state = self.state
        return display.cells(row, self._names, asked=state.refresher.answered or not state.session.live)

    def add(self, symbols: Sequence[str]) -> None:
        state = self.state
        state.filter = ""
        first_new = next((symbol for symbol in symbols if symbol not in state.by_symbol), symbols[0])
        state.edit(
            partial(ListsApi(state.session).lists_add, state.watchlist.name, *symbols), select=first_new
        )

    def remove_symbol(self) -> None:
        state, symbol = self.state, self.state.symbol
        state.leave_sample()
        if symbol and symbol in state.watchlist.symbols:
            name = state.watchlist.name
            state.removals.append(Removal(name, symbol, state.watchlist.symbols.index(symbol)))
            state.edit(partial(ListsApi(state.session).lists_remove, name, symbol))
            state.tell(f"Removed {symbol}. Press u to undo.")

    def undo(self) -> None:
        """Puts the last symbol that was removed back, and goes to it."""
        state = self.state
        if not state.removals:
            state.tell("There is nothing to undo.")
            return
        name, symbol, position = state.removals.pop()

        def show(_: None) -> None:
            state.open_list(name, select=symbol)
            state.tell(f"{symbol} is back in {name}.")

        state.edits.run(partial(lists.insert_symbol, state.session, name, symbol, position), show)

    def shift(self, by: int) -> None:
        state, symbol = self.state, self.state.symbol
        if state.watchlist.sort or state.filter:
            state.tell("Symbols move only in your own order, unfiltered: press s and choose it.")
        elif symbol:
            state.leave_sample()
            state.edit(partial(lists.move_symbol, state.session, state.watchlist.name, symbol, by))

    def sort_by(self, name: str | None) -> None:
        self._change(lambda watchlist: watch.sorted_by(watchlist, name), top=name is not None)

    def toggle_unusual(self) -> None:
        self._change(watch.unusual_first, top=self.state.watchlist.sort != "unusual")

    def toggle_column(self, name: str) -> None:
        default = self.state.session.settings.watch.columns

        def toggled(watchlist: Watchlist) -> Watchlist:
            old = default if watchlist.columns is None else watchlist.columns
            # A new one goes near the front, where a narrow screen will not drop it.
            new = tuple(each for each in old if each != name) if name in old else (*old[:2], name, *old[2:])
            return replace(watchlist, columns=new)

        self._change(toggled)

    def _change(self, edit: Callable[[Watchlist], Watchlist], top: bool = False) -> None:
        state = self.state
        new = edit(state.watchlist)
        first = watch.arranged(state.rows, new)[0].symbol if top and state.rows else None
        session, own, name = state.session, state.own, state.watchlist.name

        def change() -> None:
            lists.change_layout(session, name, edit)
            if own is not session:  # The sample is only standing in.
                lists.change_layout(own, lists.current_list(own).name, edit)

        state.edit(change, select=first)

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
from stocktui.tui.widgets.rows import CursorTable


class WatchTable(CursorTable[SymbolSnapshot]):
    """The watchlist, whose cursor is the selected symbol."""

    def __init__(self) -> None:
        self._names: list[str] = []
        self._layout_of: object = None
        self._removed: list[tuple[str, str, int]] = []
        super().__init__([], self._row_cells, lambda row: row.symbol, "watchlist")

    @property
    def chosen(self) -> Sequence[str]:
        state = self.state
        own = state.watchlist.columns
        return state.session.settings.watch.columns if own is None else own

    def reload(self) -> None:
        state = self.state
        watchlist, wanted = state.watchlist, watch.columns_of(state.session, state.watchlist)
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

    def move(self, index: int) -> None:
        super().move(index)
        if self.current:  # At once: a reload before a message was handled would put the cursor back.
            self.state.select(self.current.symbol)

    def _column(self, name: str) -> Column:
        state, column = self.state, display.column(name)
        title = (
            f"{state.watchlist.name} /{state.filter}".removesuffix(" /") if name == "symbol" else column.title
        )
        if name == state.watchlist.sort:
            title = f"{'↓' if state.watchlist.descending else '↑'}{title}"
        return Column(title, column.right, column.elastic)

    def _row_cells(self, row: SymbolSnapshot) -> list[Cell]:
        return display.cells(row, self._names)

    def add(self, symbols: Sequence[str]) -> None:
        state = self.state
        state.filter = ""
        state.edit(
            partial(ListsApi(state.session).lists_add, state.watchlist.name, *symbols), select=symbols[0]
        )

    def remove_symbol(self) -> None:
        state = self.state
        if state.symbol:
            self._removed.append(
                (state.watchlist.name, state.symbol, state.watchlist.symbols.index(state.symbol))
            )
            state.edit(partial(ListsApi(state.session).lists_remove, state.watchlist.name, state.symbol))
            self.state.tell(f"Removed {state.symbol}. Press u to undo.")

    def undo(self) -> None:
        state = self.state
        if self._removed:
            name, symbol, position = self._removed.pop()
            state.edit(partial(lists.insert_symbol, state.session, name, symbol, position), select=symbol)

    def shift(self, by: int) -> None:
        state = self.state
        if state.watchlist.sort or state.filter:
            self.state.tell("Symbols move only in your own order, unfiltered: press s and choose it.")
        elif state.symbol:
            state.edit(partial(lists.move_symbol, state.session, state.watchlist.name, state.symbol, by))

    def sort_by(self, name: str | None) -> None:
        self._change(lambda watchlist: watch.sorted_by(watchlist, name), top=name is not None)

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
        state.edit(partial(lists.change_layout, state.session, state.watchlist.name, edit), select=first)

"""The list in view, and the keys that change it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from msgspec.structs import replace

from stocktui.display import watchlist as fields
from stocktui.display.tables import Cell, Column
from stocktui.engine.analysis.snapshots import SymbolSnapshot
from stocktui.engine.watch.lists import Watchlist
from stocktui.tui.widgets.rows import CursorTable

_ASCENDING_FIRST = ("symbol", "name", "earnings")


class WatchTable(CursorTable[SymbolSnapshot]):
    def __init__(self) -> None:
        self._names: list[str] = []
        self._layout_of: object = None
        self._removed: list[tuple[str, str, int]] = []
        super().__init__([], self._row_cells, lambda row: row.symbol, "watchlist")

    @property
    def chosen(self) -> Sequence[str]:
        state = self.app.state
        own = state.watchlist.columns
        return state.engine.context.settings.watch.columns if own is None else own

    def reload(self) -> None:
        state = self.app.state
        watchlist = state.watchlist
        # The sorted column is the last to go when the screen is narrow, and an empty one the first.
        quiet = not any(row.quote and row.quote.extended for row in state.rows)
        wanted = [
            name for name in dict.fromkeys((watchlist.sort or "symbol", *self.chosen)) if name != "symbol"
        ]
        wanted = [name for name in wanted if not (quiet and name == "extended")]
        layout = (watchlist.name, state.filter, wanted, watchlist.sort, watchlist.descending)
        if layout != self._layout_of:
            self._layout_of = layout
            self._names = [name for name in fields.FIELDS if name == "symbol" or name in wanted]
            self.set_columns(
                [self._column(name) for name in self._names], [self._names.index(n) for n in reversed(wanted)]
            )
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
            self.app.state.select(self.current.symbol)

    def _column(self, name: str) -> Column:
        state, column = self.app.state, fields.FIELDS[name].column
        title = (
            f"{state.watchlist.name} /{state.filter}".removesuffix(" /") if name == "symbol" else column.title
        )
        if name == state.watchlist.sort:
            title = f"{'↓' if state.watchlist.descending else '↑'}{title}"
        return Column(title, column.right, column.elastic)

    def _row_cells(self, row: SymbolSnapshot) -> list[Cell]:
        return fields.cells(row, self._names, self.app.state.engine.context.now())

    def add(self, symbols: Sequence[str]) -> None:
        state = self.app.state
        state.filter = ""
        state.edit(partial(state.engine.lists.add, state.watchlist.name, symbols), select=symbols[0])

    def remove_symbol(self) -> None:
        state = self.app.state
        if state.symbol:
            self._removed.append(
                (state.watchlist.name, state.symbol, state.watchlist.symbols.index(state.symbol))
            )
            state.edit(partial(state.engine.lists.remove, state.watchlist.name, state.symbol))
            self.app.tell(f"Removed {state.symbol}. Press u to undo.")

    def undo(self) -> None:
        state = self.app.state
        if self._removed:
            name, symbol, position = self._removed.pop()
            state.edit(partial(state.engine.lists.add, name, [symbol], position), select=symbol)

    def shift(self, by: int) -> None:
        state = self.app.state
        if state.watchlist.sort or state.filter:
            self.app.tell("Symbols move only in your own order, unfiltered: press s and choose it.")
        elif state.symbol:
            state.edit(partial(state.engine.lists.move, state.watchlist.name, state.symbol, by))

    def sort_by(self, name: str | None) -> None:
        """The same column again turns the order round."""
        old = self.app.state.watchlist
        descending = not old.descending if name == old.sort else name not in _ASCENDING_FIRST
        self._change(
            lambda watchlist: replace(watchlist, sort=name, descending=descending), top=name is not None
        )

    def toggle_column(self, name: Any) -> None:
        default = self.app.state.engine.context.settings.watch.columns

        def toggled(watchlist: Watchlist) -> Watchlist:
            old = default if watchlist.columns is None else watchlist.columns
            # A new one goes near the front, where a narrow screen will not drop it.
            new = tuple(each for each in old if each != name) if name in old else (*old[:2], name, *old[2:])
            return replace(watchlist, columns=new)

        self._change(toggled)

    def _change(self, edit: Callable[[Watchlist], Watchlist], top: bool = False) -> None:
        state = self.app.state
        new = edit(state.watchlist)
        first = fields.ordered(state.rows, new.sort, new.descending)[0].symbol if top and state.rows else None
        state.edit(partial(state.engine.lists.change, state.watchlist.name, edit), select=first)

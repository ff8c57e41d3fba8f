"""The list in view, and the keys that change it."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from msgspec.structs import replace

from stocktui.display import watchlist as fields
from stocktui.display.tables import Cell, Column
from stocktui.engine.analysis.snapshots import Row
from stocktui.engine.watch.lists import Watchlist
from stocktui.tui.widgets.rows import Rows

_ASCENDING_FIRST = ("symbol", "name", "earnings")


class WatchTable(Rows[Row]):
    def __init__(self) -> None:
        self._names: list[str] = []
        self._layout_of: object = None
        self._removed: list[tuple[str, str, int]] = []
        super().__init__([], self._row_cells, lambda row: row.symbol, "watchlist")

    @property
    def chosen(self) -> Sequence[str]:
        desk = self.app.desk
        own = desk.watchlist.columns
        return desk.engine.context.settings.watch.columns if own is None else own

    def reload(self) -> None:
        desk = self.app.desk
        watchlist = desk.watchlist
        # The sorted column is the last to go when the screen is narrow, and an empty one the first.
        quiet = not any(row.quote and row.quote.extended for row in desk.rows)
        wanted = [
            name for name in dict.fromkeys((watchlist.sort or "symbol", *self.chosen)) if name != "symbol"
        ]
        wanted = [name for name in wanted if not (quiet and name == "extended")]
        layout = (watchlist.name, desk.filter, wanted, watchlist.sort, watchlist.descending)
        if layout != self._layout_of:
            self._layout_of = layout
            self._names = [name for name in fields.FIELDS if name == "symbol" or name in wanted]
            self.set_columns(
                [self._column(name) for name in self._names], [self._names.index(n) for n in reversed(wanted)]
            )
        self.empty = (
            f"Nothing in {watchlist.name} matches '{desk.filter}'. Esc clears the filter."
            if desk.filter
            else f"{watchlist.name} is empty. Press + to add symbols, or I to import a price file."
        )
        self.styles.height = len(desk.rows) + 1
        self.show(desk.rows, desk.symbol)

    def move(self, index: int) -> None:
        super().move(index)
        if self.current:  # At once: a reload before a message was handled would put the cursor back.
            self.app.desk.select(self.current.symbol)

    def _column(self, name: str) -> Column:
        desk, column = self.app.desk, fields.FIELDS[name].column
        title = (
            f"{desk.watchlist.name} /{desk.filter}".removesuffix(" /") if name == "symbol" else column.title
        )
        if name == desk.watchlist.sort:
            title = f"{'↓' if desk.watchlist.descending else '↑'}{title}"
        return Column(title, column.right, column.elastic)

    def _row_cells(self, row: Row) -> list[Cell]:
        return fields.cells(row, self._names, self.app.desk.engine.context.now())

    def add(self, symbols: Sequence[str]) -> None:
        desk = self.app.desk
        desk.filter = ""
        desk.edit(partial(desk.engine.lists.add, desk.watchlist.name, symbols), select=symbols[0])

    def remove_symbol(self) -> None:
        desk = self.app.desk
        if desk.symbol:
            self._removed.append(
                (desk.watchlist.name, desk.symbol, desk.watchlist.symbols.index(desk.symbol))
            )
            desk.edit(partial(desk.engine.lists.remove, desk.watchlist.name, desk.symbol))
            self.app.tell(f"Removed {desk.symbol}. Press u to undo.")

    def undo(self) -> None:
        desk = self.app.desk
        if self._removed:
            name, symbol, position = self._removed.pop()
            desk.edit(partial(desk.engine.lists.add, name, [symbol], position), select=symbol)

    def shift(self, by: int) -> None:
        desk = self.app.desk
        if desk.watchlist.sort or desk.filter:
            self.app.tell("Symbols move only in your own order, unfiltered: press s and choose it.")
        elif desk.symbol:
            desk.edit(partial(desk.engine.lists.move, desk.watchlist.name, desk.symbol, by))

    def sort_by(self, name: str | None) -> None:
        """The same column again turns the order round."""
        old = self.app.desk.watchlist
        descending = not old.descending if name == old.sort else name not in _ASCENDING_FIRST
        self._change(
            lambda watchlist: replace(watchlist, sort=name, descending=descending), top=name is not None
        )

    def toggle_column(self, name: Any) -> None:
        default = self.app.desk.engine.context.settings.watch.columns

        def toggled(watchlist: Watchlist) -> Watchlist:
            old = default if watchlist.columns is None else watchlist.columns
            # A new one goes near the front, where a narrow screen will not drop it.
            new = tuple(each for each in old if each != name) if name in old else (*old[:2], name, *old[2:])
            return replace(watchlist, columns=new)

        self._change(toggled)

    def _change(self, edit: Callable[[Watchlist], Watchlist], top: bool = False) -> None:
        desk = self.app.desk
        new = edit(desk.watchlist)
        first = fields.ordered(desk.rows, new.sort, new.descending)[0].symbol if top and desk.rows else None
        desk.edit(partial(desk.engine.lists.change, desk.watchlist.name, edit), select=first)

"""What every screen shares: the engine, the list in view, its rows and the selected symbol."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from stocktui.display import watchlist as columns
from stocktui.engine.analysis.snapshots import SymbolSnapshot
from stocktui.engine.engine import Engine
from stocktui.engine.watch.lists import Watchlist
from stocktui.tui.worker import SerialWorker

if TYPE_CHECKING:
    from stocktui.tui.app import Stocktui
    from stocktui.tui.screens.page import Change


class AppState:
    def __init__(self, app: "Stocktui", engine: Engine, unreachable: str = "") -> None:
        self.engine = engine
        self.unreachable = unreachable  # Why the sample is standing in for Yahoo, if it is.
        self.answered = False  # Yahoo has been asked for quotes, to whatever end.
        self.problem = ""  # What keeps the store from being refreshed, other than a source.
        self.activity = ""
        self.filter = ""
        self.symbol: str | None = None
        self.rows: list[SymbolSnapshot] = []  # Filtered and sorted.
        self._app = app
        self._list: str | None = None  # This app's own: another may have a different one in view.
        self._reading = SerialWorker(app, "rows")
        self._changes: set[Change] = set()
        self._editing = SerialWorker(app, "edit", every=True)
        self._take(self._read())

    @property
    def row(self) -> SymbolSnapshot | None:
        return self.by_symbol.get(self.symbol or "")

    def select(self, symbol: str) -> None:
        if symbol != self.symbol:
            self.symbol = symbol
            self._app.changed("symbol")

    def step(self, by: int) -> None:
        symbols = [row.symbol for row in self.rows]
        if self.symbol in symbols:
            self.select(symbols[(symbols.index(self.symbol) + by) % len(symbols)])

    def open(self, name: str) -> None:
        self._list = name
        self.edit(partial(self.engine.lists.choose, name))

    def narrow(self, text: str) -> None:
        self.filter = text
        self._arrange()
        self._app.changed("all")

    def reload(self, change: "Change") -> None:
        """Reads the rows again, on a worker, and then tells the screen in view."""

        def done(read: tuple[Watchlist, list[SymbolSnapshot]]) -> None:
            symbol = self.symbol
            self._take(read)
            changes, self._changes = self._changes, set()
            self._app.changed(changes.pop() if len(changes) == 1 and symbol == self.symbol else "all")

        self._changes.add(change)
        self._reading.run(self._read, done)

    def edit(self, change: Callable[[], Any], select: str | None = None) -> None:
        """Changes the lists on a worker, in the order asked."""

        def work() -> tuple[Watchlist, list[SymbolSnapshot]]:
            change()
            return self._read()

        def done(read: tuple[Watchlist, list[SymbolSnapshot]]) -> None:
            self._take(read, select)
            self._app.changed("all")
            if self._reading.busy:  # What it is reading is from before the change.
                self.reload("all")

        self._editing.run(work, done)

    def _read(self) -> tuple[Watchlist, list[SymbolSnapshot]]:
        watchlist = self.engine.lists.current(self._list)
        return watchlist, self.engine.snapshots.of(watchlist.symbols)

    def _take(self, read: tuple[Watchlist, list[SymbolSnapshot]], select: str | None = None) -> None:
        self.watchlist, rows = read
        self._list = self._list or self.watchlist.name
        self.by_symbol = {row.symbol: row for row in rows}
        self.symbol = select or self.symbol
        self._arrange()

    def _arrange(self) -> None:
        before = [row.symbol for row in self.rows]
        text = self.filter.casefold()
        rows = [row for row in self.by_symbol.values() if text in f"{row.symbol} {row.name}".casefold()]
        self.rows = columns.ordered(rows, self.watchlist.sort, self.watchlist.descending)
        if all(row.symbol != self.symbol for row in rows):
            # The cursor stays where it was, on whichever row is there now.
            place = before.index(self.symbol) if self.symbol in before else 0
            self.symbol = self.rows[min(place, len(rows) - 1)].symbol if rows else None

"""The list in view, and the keys that change it."""

from collections.abc import Callable, Sequence
from functools import partial

from msgspec.structs import replace

from stocktui.api import lists, watch
from stocktui.api.lists import ListsApi, add_symbols
from stocktui.display import watchlist as display
from stocktui.display.tables import Cell, Column, spans
from stocktui.engine.analysis.columns import condition_of
from stocktui.engine.analysis.snapshots import SymbolSnapshot
from stocktui.engine.watch.lists import Watchlist
from stocktui.tui.state import Removal
from stocktui.tui.widgets.rows import CursorTable
from stocktui.tui.worker import SerialWorker


class WatchTable(CursorTable[SymbolSnapshot]):
    """The watchlist, whose cursor is the selected symbol."""

    def __init__(self) -> None:
        self._names: list[str] = []
        self._layout_of: object = None
        super().__init__([], self._row_cells, lambda row: row.symbol, "watchlist")
        self._held: frozenset[str] = frozenset()
        self._reading_held = SerialWorker(self, "held")
        self.moved = lambda: self.state.select(self.items[self.cursor].symbol)

    @property
    def chosen(self) -> Sequence[str]:
        return watch.chosen_columns(self.state.session, self.state.watchlist)

    @property
    def about(self) -> list[Cell]:
        """What the rows are, if a condition or an index has chosen them."""
        state, watchlist = self.state, self.state.watchlist
        typed = condition_of(state.filter)
        if not (conditions := [text for text in (watchlist.filter, typed) if text]):
            return [(f" The index's members as of {watchlist.dated}", "muted")] if watchlist.dated else []
        count = "…" if state.pending else f"{len(state.rows):,}"
        source = f" in {state.source}" if state.source else ""
        open_rows = [] if state.pending else self._unjudged()
        loading = sum(not (row.recent or row.unknown) for row in open_rows) if state.session.live else 0
        lacking = f"{loading:,} still loading" if loading else f"{len(open_rows):,} without the data"
        line = [
            (f" {lacking} ·" if open_rows else "", "warn"),
            (f" {count} of {len(state.by_symbol) - len(open_rows):,}{source} pass ", "muted"),
            (" / ".join(conditions), "forecast"),
        ]
        return [line, ("S saves it, Esc clears it", "muted")] if typed else [line]

    def _unjudged(self) -> list[SymbolSnapshot]:
        """Those that neither pass nor fail, for want of a figure."""
        state = self.state
        conditions = [text for text in (state.watchlist.filter, condition_of(state.filter)) if text]
        answers = ((row, [row.values.get(text) for text in conditions]) for row in state.by_symbol.values())
        return [row for row, own in answers if None in own and 0 not in own]

    def can_change_symbols(self) -> bool:
        """If not, it says why."""
        state = self.state
        if state.source:
            state.tell(f"{state.watchlist.name} is a filter of {state.source}: change the symbols there.")
        return not state.source

    def reload(self) -> None:
        state = self.state
        watchlist = state.watchlist
        wanted = display.wanted(state.columns, state.rows)
        names = display.shown(wanted, state.rows)
        layout = (watchlist.name, state.filter, wanted, names, watchlist.sort, watchlist.descending)
        if layout != self._layout_of:
            self._layout_of, self._names = layout, names
            expendable = [names.index(name) for name in reversed(wanted) if name in names]
            self.set_columns([self._column(name) for name in names], expendable)
        if state.filter:
            self.empty = f"Nothing in {watchlist.name} matches '{state.filter}'. Esc clears the filter."
        elif watchlist.filter:
            self.empty = (
                "Screening…"
                if state.pending
                else f"Nothing is in {watchlist.name} just now. Press l for another list."
            )
        else:
            self.empty = f"{watchlist.name} is empty. Press + to add symbols, or I to import a price file."
        self.styles.height = len(state.rows) + 1
        self.show(state.rows, state.symbol)
        if state.refresher.running:  # The first paint does not wait for a long ledger.
            self._reading_held.run(partial(watch.held, state.session), self._mark_held)

    def _mark_held(self, held: frozenset[str]) -> None:
        if held != self._held:
            self._held = held
            self.redraw()

    def _column(self, name: str) -> Column:
        state, column = self.state, display.column(name, self._names)
        text = "" if condition_of(state.filter) else state.filter
        title = f"{state.watchlist.name} /{text}".removesuffix(" /") if name == "symbol" else column.title
        if name == state.watchlist.sort:
            title = f"{'↓' if state.watchlist.descending else '↑'}{title}"
        return Column(title, column.right, column.elastic)

    def _row_cells(self, row: SymbolSnapshot) -> list[Cell]:
        state = self.state
        symbol, *rest = display.cells(
            row, self._names, asked=state.refresher.answered or not state.session.live
        )
        return [[*spans(symbol), (" •", "warn")] if row.symbol in self._held else symbol, *rest]

    def add(self, symbols: Sequence[str]) -> None:
        state = self.state
        state.filter = ""
        first_new = next((symbol for symbol in symbols if symbol not in state.by_symbol), symbols[0])
        state.edit(partial(add_symbols, state.session, state.watchlist.name, symbols), select=first_new)

    def remove_symbol(self) -> None:
        state, symbol = self.state, self.state.symbol
        state.leave_sample()
        if symbol and symbol in state.watchlist.symbols and self.can_change_symbols():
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
        elif symbol and self.can_change_symbols():
            state.leave_sample()
            state.edit(partial(lists.move_symbol, state.session, state.watchlist.name, symbol, by))

    def sort_by(self, name: str | None) -> None:
        self._change(lambda watchlist: watch.sorted_by(watchlist, name), top=name is not None)

    def toggle_unusual(self) -> None:
        self._change(watch.unusual_first, top=self.state.watchlist.sort != "unusual")

    def toggle_column(self, name: str) -> None:
        session = self.state.session

        def toggled(watchlist: Watchlist) -> Watchlist:
            old = watch.chosen_columns(session, watchlist)
            # A new one goes near the front, where a narrow screen will not drop it.
            new = tuple(each for each in old if each != name) if name in old else (*old[:2], name, *old[2:])
            sort = None if name in old and watchlist.sort == name else watchlist.sort  # Or it would stay.
            return replace(watchlist, columns=new, sort=sort)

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

"""The Holdings screen."""

from functools import partial

from textual.app import ComposeResult

from stocktui.api import holdings, watch
from stocktui.api.holdings import AddedLots, HoldingRow, HoldingRows, HoldingsApi
from stocktui.api.rows import Rows
from stocktui.display import holdings as display
from stocktui.display import numbers
from stocktui.display.tables import Cell
from stocktui.engine.analysis.snapshots import SymbolSnapshot
from stocktui.engine.portfolio.lots import EXAMPLE, Lot
from stocktui.tui import keys
from stocktui.tui.dialogs import prompts
from stocktui.tui.screens.page import Page
from stocktui.tui.state import Change
from stocktui.tui.widgets.pane import Text
from stocktui.tui.widgets.rows import CursorTable


class HoldingsScreen(Page):
    BINDINGS = [*keys.HOLDINGS]
    AUTO_FOCUS = "CursorTable"

    def __init__(self) -> None:
        super().__init__()
        self.rows = CursorTable[HoldingRow](display.COLUMNS, display.cells, lambda row: row.id)
        self.rows.set_columns(display.COLUMNS, [9, 2, 7, 3, 1, 8, 5])
        self.rows.empty = ("No holdings. Press + to add a lot, or I to import a CSV file.", "muted")
        self._totals: list[Cell] = []
        self._head = Text(lambda _: self._totals, "totals")
        self._removed: list[int] = []
        self._snapshots: dict[str, SymbolSnapshot] = {}
        self.rows.moved = self.status.redraw

    @property
    def api(self) -> HoldingsApi:
        return HoldingsApi(self.session)

    @property
    def snapshot(self) -> SymbolSnapshot | None:
        return self._snapshots.get(self.rows.current.symbol) if self.rows.current else None

    def body(self) -> ComposeResult:
        yield from (self._head, self.rows)

    def reload(self, change: Change) -> None:
        session = self.session

        def read() -> tuple[HoldingRows, list[SymbolSnapshot]]:
            rows = holdings.stored_holdings(session)
            return rows, watch.snapshots(session, list({row.symbol for row in rows}))

        self.load(change, read, self._show)

    def action_add(self) -> None:
        self.state.leave_sample()
        prompts.ask_to_save(
            self, "Add a lot", partial(holdings.add_typed_lot, self.session), EXAMPLE, self._changed
        )

    def action_remove(self) -> None:
        if (row := self.rows.current) is None:
            return

        def removed(lots: Rows[Lot]) -> None:
            if lots:
                self._removed.append(row.id)
                self.state.tell(f"Removed {numbers.quantity(row.quantity)} {row.symbol}. Press u to undo.")
            else:
                self.state.tell("That lot has been removed already.")
            self.reload("all")

        self.state.edits.run(partial(self.api.holdings_remove, row.id), removed)

    def action_undo(self) -> None:
        if self._removed:
            self.state.edits.run(
                partial(holdings.restore_lot, self.session, self._removed.pop()), self._changed
            )

    def action_import_file(self) -> None:
        def added(rows: Rows[AddedLots]) -> None:
            self.report(rows, f"Added {numbers.count(rows[0].added, 'lot')}.")
            self._changed(rows)

        self.state.leave_sample()
        example = "A CSV file with symbol, quantity and cost, and if known date and currency"
        prompts.ask_for_file(self, "Import lots from", self.api.holdings_import, example, added)

    def action_export(self) -> None:
        self.export("holdings", self.api.holdings_export())

    def _changed(self, _rows: object) -> None:
        self.state.changed("all")

    def _show(self, read: tuple[HoldingRows, list[SymbolSnapshot]]) -> None:
        rows, snapshots = read
        self._snapshots = {each.symbol: each for each in snapshots}
        self.rows.show(rows)
        self.status.redraw()
        self._totals = [[(" ", "text"), *display.totals(rows)]] if rows else []
        self._head.redraw()

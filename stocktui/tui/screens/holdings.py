"""The Holdings screen."""

from functools import partial

from textual.app import ComposeResult

from stocktui.api import holdings
from stocktui.api.holdings import AddedLots, HoldingRow, HoldingRows, HoldingsApi
from stocktui.api.rows import Rows
from stocktui.display import holdings as display
from stocktui.display import numbers
from stocktui.display.tables import Cell
from stocktui.engine.portfolio.lots import EXAMPLE, Lot
from stocktui.tui import keys
from stocktui.tui.dialogs import prompts
from stocktui.tui.screens.page import Page
from stocktui.tui.state import Change
from stocktui.tui.widgets.pane import Text
from stocktui.tui.widgets.rows import CursorTable
from stocktui.tui.worker import SerialWorker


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
        self._reading, self._editing = SerialWorker(self, "holdings"), SerialWorker(self, "lots", every=True)

    @property
    def api(self) -> HoldingsApi:
        return HoldingsApi(self.session)

    def body(self) -> ComposeResult:
        yield from (self._head, self.rows)

    def reload(self, change: Change) -> None:
        self._reading.run(partial(holdings.stored_holdings, self.session), self._show)

    def action_add(self) -> None:
        self.state.leave_sample()
        self.ask(
            "Add a lot", partial(holdings.add_typed_lot, self.session), example=EXAMPLE, done=self._changed
        )

    def action_remove(self) -> None:
        def removed(lots: Rows[Lot]) -> None:
            self._removed += [row.id] if row and lots else []
            self.report(lots, *(f"Removed {lot.quantity:g} {lot.symbol}. Press u to undo." for lot in lots))
            self.reload("all")

        if row := self.rows.current:
            self._editing.run(partial(self.api.holdings_remove, row.id), removed)

    def action_undo(self) -> None:
        if self._removed:
            self._editing.run(partial(holdings.restore_lot, self.session, self._removed.pop()), self._changed)

    def action_import_file(self) -> None:
        def added(rows: Rows[AddedLots]) -> None:
            self.report(rows, f"Added {numbers.count(rows[0].added, 'lot')}.")
            self._changed(rows)

        self.state.leave_sample()
        example = "A CSV file with symbol, quantity and cost, and if known date and currency"
        self.ask(
            "Import lots from",
            partial(prompts.with_file, self.api.holdings_import),
            example=example,
            done=added,
        )

    def action_export(self) -> None:
        self.export("holdings", self.api.holdings_export())

    def _changed(self, _rows: object) -> None:
        self.state.changed("all")

    def _show(self, rows: HoldingRows) -> None:
        self.rows.show(rows)
        self._totals = [[(" ", "text"), *display.totals(rows)]] if rows else []
        self._head.redraw()

"""The Holdings screen."""

from functools import partial
from pathlib import Path
from typing import Any

from textual.app import ComposeResult

from stocktui.display import holdings as display
from stocktui.display import numbers
from stocktui.display.tables import Cell
from stocktui.engine.portfolio.holdings import Position
from stocktui.engine.portfolio.lots import EXAMPLE, Lot
from stocktui.tui import keys
from stocktui.tui.screens.page import Change, Page
from stocktui.tui.widgets.pane import Text
from stocktui.tui.widgets.rows import CursorTable
from stocktui.tui.worker import SerialWorker


class HoldingsScreen(Page):
    BINDINGS = keys.HOLDINGS
    AUTO_FOCUS = "CursorTable"

    def __init__(self) -> None:
        super().__init__()
        self.rows = CursorTable[Position](display.COLUMNS, display.cells, lambda position: position.id)
        self.rows.set_columns(display.COLUMNS, [9, 2, 7, 3, 1, 8, 5])
        self.rows.empty = ("No holdings. Press + to add a lot, or I to import a CSV file.", "muted")
        self._totals = Text(self._summary, "totals")
        self._removed: list[Lot] = []
        self._reading, self._editing = SerialWorker(self, "holdings"), SerialWorker(self, "lots", every=True)

    def body(self) -> ComposeResult:
        yield from (self._totals, self.rows)

    def reload(self, change: Change) -> None:
        self._reading.run(self.engine.holdings.positions, self._show)

    def action_add(self) -> None:
        self.app.leave_sample()
        holdings = self.engine.holdings
        self.ask(
            "Add a lot",
            lambda text: holdings.add([holdings.parse(text)]),
            example=EXAMPLE,
            done=self._changed,
        )

    def action_remove(self) -> None:
        def removed(lot: Lot) -> None:
            self._removed.append(lot)
            self.app.tell(f"Removed {lot.quantity:g} {lot.symbol}. Press u to undo.")
            self.reload("all")

        if position := self.rows.current:
            self._editing.run(partial(self.engine.holdings.remove, position.id), removed)

    def action_undo(self) -> None:
        if self._removed:
            self._editing.run(partial(self.engine.holdings.add, [self._removed.pop()]), self._changed)

    def action_import_file(self) -> None:
        self.app.leave_sample()
        notes: list[str] = []

        def add(text: str) -> int:
            path, _, order = text.partition(" --")
            day_first = {"day-first": True, "month-first": False}.get(order)
            return self.engine.holdings.import_file(
                Path(path.strip("'\" ")).expanduser(), day_first, notes.append
            )

        def added(count: int) -> None:
            self.app.tell("\n".join([f"Added {numbers.count(count, 'lot')}.", *notes]))
            self._changed()

        example = "A CSV file with symbol, quantity and cost, and if known date and currency"
        self.ask("Import lots from", add, example=example, done=added)

    def action_export(self) -> None:
        self.export("holdings", [vars(position.lot) for position in self.rows.items])

    def _changed(self, _result: Any = None) -> None:
        self.app.changed("all")

    def _show(self, positions: list[Position]) -> None:
        self.rows.show(positions)
        self._totals.redraw()

    def _summary(self, width: int) -> list[Cell]:
        currency = self.engine.context.settings.holdings.currency
        return [[(" ", "text"), *display.totals(self.rows.items, currency)]] if self.rows.items else []

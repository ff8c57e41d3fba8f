"""The Alerts screen: those that are set, and those that have fired."""

from functools import partial

from textual.app import ComposeResult

from stocktui.api.alerts import AlertRow, AlertsApi
from stocktui.api.rows import Rows
from stocktui.display.tables import Cell, Column
from stocktui.engine.watch.alerts.alert import FiredAlert
from stocktui.tui import keys
from stocktui.tui.dialogs import prompts
from stocktui.tui.screens.page import Page
from stocktui.tui.state import Change
from stocktui.tui.widgets.pane import Text
from stocktui.tui.widgets.rows import CursorTable
from stocktui.tui.worker import SerialWorker


class AlertsScreen(Page):
    BINDINGS = [*keys.ALERTS]
    AUTO_FOCUS = "CursorTable"

    def __init__(self) -> None:
        super().__init__()
        self._removed: list[AlertRow] = []
        left = Column.left
        self.alerts = CursorTable[AlertRow](
            [left("Symbol"), left("Alert on", True), left("")], _cells, lambda row: row.id
        )
        self.alerts.empty = ("No alerts. Press + to set one.", "muted")
        self.fired = CursorTable[FiredAlert]([left(""), left("", True)], _fired_cells)
        self.fired.empty = ("None has fired yet.", "muted")
        self._reading, self._editing = SerialWorker(self, "alerts"), SerialWorker(self, "edit", every=True)

    @property
    def api(self) -> AlertsApi:
        return AlertsApi(self.session)

    def body(self) -> ComposeResult:
        yield self.alerts
        yield Text(lambda width: [[("─ ", "faint"), ("Fired ", "text"), ("─" * (width - 8), "faint")]])
        yield self.fired

    def reload(self, change: Change) -> None:
        api = self.api
        self._reading.run(lambda: (api.alerts(), api.alerts_history()), self._show)

    def action_add(self) -> None:
        prompts.alert(self)

    def action_remove(self) -> None:
        def removed(rows: Rows[AlertRow]) -> None:
            self._removed += rows
            self.report(
                rows,
                *(f"Removed the alert for {row.symbol}: {row.condition}. Press u to undo." for row in rows),
            )
            self.reload("all")

        if self.alerts.current and self.alerts.has_focus:
            self._editing.run(partial(self.api.alerts_remove, self.alerts.current.id), removed)

    def action_undo(self) -> None:
        if self._removed:
            row = self._removed.pop()
            add = partial(self.api.alerts_add, row.symbol, row.kind, f"{row.level:.12f}")
            self._editing.run(add, lambda _: self.reload("all"))

    def action_export(self) -> None:
        if self.fired.has_focus:
            self.export("fired", Rows(FiredAlert, self.fired.items))
        else:
            self.export("alerts", Rows(AlertRow, self.alerts.items))

    def _show(self, read: tuple[Rows[AlertRow], Rows[FiredAlert]]) -> None:
        self.alerts.show(read[0])
        self.fired.show(read[1])


def _cells(row: AlertRow) -> list[Cell]:
    state = ("armed", "muted") if row.armed else ("fired, and still holds", "text")
    return [row.symbol, row.condition, ("waiting for fresh data", "warn") if row.waiting else state]


def _fired_cells(fired: FiredAlert) -> list[Cell]:
    return [(f"{fired.time.astimezone():%b %d %H:%M}", "muted"), fired.message]

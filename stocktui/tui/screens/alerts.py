"""The Alerts screen: those that are set, and those that have fired."""

from functools import partial

from textual.app import ComposeResult

from stocktui.display.tables import Cell, Column
from stocktui.engine.watch.alerts.alert import Alert, FiredAlert
from stocktui.tui import keys
from stocktui.tui.dialogs import prompts
from stocktui.tui.screens.page import Change, Page
from stocktui.tui.widgets.pane import Text
from stocktui.tui.widgets.rows import CursorTable
from stocktui.tui.worker import SerialWorker


class AlertsScreen(Page):
    BINDINGS = keys.ALERTS
    AUTO_FOCUS = "CursorTable"

    def __init__(self) -> None:
        super().__init__()
        self._unchecked: list[Alert] = []
        self._removed: list[Alert] = []
        left = Column.left
        self.alerts = CursorTable[Alert](
            [left("Symbol"), left("Alert on", True), left("")], self._alert_cells, lambda each: each.id
        )
        self.alerts.empty = ("No alerts. Press + to set one.", "muted")
        self.fired = CursorTable[FiredAlert]([left(""), left("", True)], _fired_cells)
        self.fired.empty = ("None has fired yet.", "muted")
        self._reading, self._editing = SerialWorker(self, "alerts"), SerialWorker(self, "edit", every=True)

    def body(self) -> ComposeResult:
        yield self.alerts
        yield Text(lambda width: [[("─ ", "faint"), ("Fired ", "text"), ("─" * (width - 8), "faint")]])
        yield self.fired

    def reload(self, change: Change) -> None:
        alerts = self.engine.alerts
        self._reading.run(lambda: (alerts.all(), alerts.history(), alerts.unchecked()), self._show)

    def action_add(self) -> None:
        prompts.alert(self)

    def action_remove(self) -> None:
        def removed(alert: Alert) -> None:
            self.app.tell(f"Removed the alert for {alert.symbol}: {alert.condition}. Press u to undo.")
            self._removed.append(alert)
            self.reload("all")

        if self.alerts.current and self.alerts.has_focus:
            self._editing.run(partial(self.engine.alerts.remove, self.alerts.current.id), removed)

    def action_undo(self) -> None:
        if self._removed:
            alert = self._removed.pop()
            add = partial(self.engine.alerts.add, alert.symbol, f"{alert.kind} {alert.level:.12f}")
            self._editing.run(add, lambda _: self.reload("all"))

    def _show(self, read: tuple[list[Alert], list[FiredAlert], list[Alert]]) -> None:
        alerts, fired, self._unchecked = read
        self.alerts.show(alerts)
        self.fired.show(fired)

    def _alert_cells(self, alert: Alert) -> list[Cell]:
        state = ("armed", "muted") if alert.armed else ("fired, and still holds", "text")
        return [
            alert.symbol,
            alert.condition,
            ("waiting for fresh data", "warn") if alert in self._unchecked else state,
        ]


def _fired_cells(fired: FiredAlert) -> list[Cell]:
    return [(f"{fired.time.astimezone():%b %d %H:%M}", "muted"), fired.message]

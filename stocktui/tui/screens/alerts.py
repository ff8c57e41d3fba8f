"""The Alerts screen: those that are set, and those that have fired."""

from functools import partial

from textual.app import ComposeResult

from stocktui.api import watch
from stocktui.api.alerts import AlertRow, AlertsApi, restore_alert
from stocktui.api.rows import Rows
from stocktui.display import numbers
from stocktui.display.tables import Cell, Column, ruled
from stocktui.engine.analysis.snapshots import SymbolSnapshot
from stocktui.engine.runtime.text import some
from stocktui.engine.watch.alerts.alert import PRICE_KINDS, FiredAlert
from stocktui.tui import keys
from stocktui.tui.dialogs import prompts
from stocktui.tui.screens.symbol_page import SymbolPage
from stocktui.tui.state import Change
from stocktui.tui.widgets.pane import Text
from stocktui.tui.widgets.rows import CursorTable

_Read = tuple[Rows[AlertRow], Rows[FiredAlert], list[SymbolSnapshot]]


class AlertsScreen(SymbolPage):
    BINDINGS = [*keys.ALERTS]
    AUTO_FOCUS = "CursorTable"

    def __init__(self) -> None:
        super().__init__()
        self._removed: list[AlertRow] = []
        left = Column.left
        self.alerts = CursorTable[AlertRow](
            [left("Symbol"), left("Alert on", True), left(""), Column("Last"), Column("To go")],
            self._cells,
            lambda row: row.id,
        )
        self.alerts.empty = ("No alerts. Press + to set one.", "muted")
        self.fired = CursorTable[FiredAlert]([left(""), left("", True)], self._fired_cells)
        self.alerts.moved = self.fired.moved = self.status.redraw
        self.alerts.opened = self.fired.opened = self.action_company
        self._snapshots: dict[str, SymbolSnapshot] = {}

    @property
    def api(self) -> AlertsApi:
        return AlertsApi(self.session)

    @property
    def snapshot(self) -> SymbolSnapshot | None:
        row = self.fired.current if self.fired.is_focused else self.alerts.current
        return self._snapshots.get(row.symbol or "") if row else None

    def body(self) -> ComposeResult:
        yield self.alerts
        yield Text(lambda width: [ruled("Fired", "", width)])
        yield self.fired

    def reload(self, change: Change) -> None:
        session, api = self.session, self.api
        stopped = "The sample's clock is stopped, so no alert fires in it."
        self.fired.empty = (stopped if session.mode == "demo" else "None has fired yet.", "muted")

        def read() -> _Read:
            alerts, fired = api.alerts(), api.alerts_history()
            symbols = {row.symbol for rows in (alerts, fired) for row in rows if row.symbol}
            return alerts, fired, watch.snapshots(session, list(symbols))

        self.load(change, read, self._show)

    def action_add(self) -> None:
        prompts.alert(self, self.state.symbol)

    def action_remove(self) -> None:
        def removed(rows: Rows[AlertRow]) -> None:
            self._removed += rows
            self.report(
                rows,
                *(f"Removed the alert for {row.subject}: {row.condition}. Press u to undo." for row in rows),
            )
            self.reload("all")

        if self.alerts.current and self.alerts.is_focused:
            self.state.edits.run(partial(self.api.alerts_remove, self.alerts.current.id), removed)

    def action_undo(self) -> None:
        if self._removed:
            restore = partial(restore_alert, self.session, self._removed.pop().id)
            self.state.edits.run(restore, lambda _: self.reload("all"))

    def action_export(self) -> None:
        if self.fired.is_focused:
            self.export("fired", Rows(FiredAlert, self.fired.items))
        else:
            self.export("alerts", Rows(AlertRow, self.alerts.items))

    def _show(self, read: _Read) -> None:
        alerts, fired, snapshots = read
        self._snapshots = {each.symbol: each for each in snapshots}
        self.alerts.show(alerts)
        newest = fired[0] if fired and fired[:1] != self.fired.items[:1] else None
        self.fired.show(fired, at=newest)
        self.status.redraw()

    def _cells(self, row: AlertRow) -> list[Cell]:
        snapshot = self._snapshots.get(row.symbol or "")
        if not (quote := snapshot and snapshot.quote):
            return [row.subject, row.condition, _state(row), "", ""]
        level = row.level if row.kind in PRICE_KINDS else row.stop
        to_go = (
            numbers.change(100 * (level / quote.price - 1), 1)
            if level and row.armed and quote.price > 0
            else ""
        )
        return [
            row.subject,
            row.condition,
            _state(row),
            numbers.price(quote.price, places=quote.decimals),
            to_go,
        ]

    def _fired_cells(self, fired: FiredAlert) -> list[Cell]:
        return [(numbers.moment(fired.time, self.session.now()), "muted"), fired.message]


def _state(row: AlertRow) -> Cell:
    state = ("armed", "muted") if row.armed else ("fired, and still holds", "text")
    if row.fired_for and not row.symbol:
        state = (f"holds for {some(row.fired_for.split(), 2)}", "text")
    elif row.stop and row.armed:
        state = (f"armed at {numbers.price(row.stop)}", "muted")
    waiting = ("waiting for fresh data" if row.symbol else "some wait for fresh data", "warn")
    return waiting if row.waiting else state

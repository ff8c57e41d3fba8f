from cyclopts import App

from stocktui.api.alerts import AlertRow, AlertsApi
from stocktui.api.rows import Rows
from stocktui.cli.common import Run, command, say


def _hint(_run: Run, rows: Rows[AlertRow]) -> None:
    if not rows:
        say("no alerts: set one with `stocktui alerts add AAPL above 250`")


app = App(name="alerts", help="Set and check alerts.")
app.default(app.command(command(AlertsApi.alerts, _hint), name="list"))
app.command(command(AlertsApi.alerts_add, signed=["words"]), name="add")
app.command(command(AlertsApi.alerts_remove), name="remove")
app.command(command(AlertsApi.alerts_check), name="check")
app.command(command(AlertsApi.alerts_history), name="history")

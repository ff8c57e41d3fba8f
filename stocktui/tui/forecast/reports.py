"""The symbol's last earnings reports against their forecasts, and the next."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rich.console import Group

from stocktui.api.earnings import stored_reports
from stocktui.api.rows import Rows
from stocktui.api.session import Session
from stocktui.display import earnings as display
from stocktui.display.look import Look
from stocktui.display.tables import Lines, Prose
from stocktui.tui.forecast.view import ForecastSubject, ForecastView
from stocktui.tui.widgets.sheet import rendered

_LEAST_CHART = 8  # Lines.


class ReportsView(ForecastView):
    tab, export_name = "reports", "earnings"

    def present(self, subject: ForecastSubject) -> None:
        self.show(partial(_draw, self.state.session, subject.forecast.symbol))

    def exported(self, subject: ForecastSubject) -> Callable[[], Rows[Any]]:
        return partial(stored_reports, self.state.session, subject.forecast.symbol)


def _draw(session: Session, symbol: str, width: int, height: int, look: Look) -> Lines:
    rows = stored_reports(session, symbol)
    remarks = Prose(display.remarks(rows, rows.records[symbol]), look)
    below = rendered(Group(display.table(rows, look), "", remarks), width)
    room = height - len(below)
    return (display.chart(rows, look).lines(width, room) if room >= _LEAST_CHART else []) + below

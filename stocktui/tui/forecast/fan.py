"""The fan and its table, with the reasons for its width."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rich.console import Group

from stocktui.api import forecasts
from stocktui.api.rows import Rows
from stocktui.api.session import Session
from stocktui.display import forecast as ranges
from stocktui.display import outlook
from stocktui.display import record as records
from stocktui.display.look import Look
from stocktui.display.tables import Cell, Lines, Prose
from stocktui.engine.forecast.plan_terms import PlanTerms
from stocktui.engine.forecast.record import Record
from stocktui.tui.forecast.view import ForecastSubject, ForecastView
from stocktui.tui.widgets.sheet import rendered


class FanView(ForecastView):
    tab, export_name = "fan", "forecast"

    def present(self, subject: ForecastSubject) -> None:
        session, levels, symbol = self.state.session, self.state.levels, subject.forecast.symbol
        self.show(partial(_draw, session, subject, levels.prices.get(symbol), levels.plans.get(symbol)))

    def exported(self, subject: ForecastSubject) -> Callable[[], Rows[Any]]:
        level = self.state.levels.prices.get(subject.forecast.symbol)
        return partial(forecasts.forecast_rows, [subject.forecast], level)


def _draw(
    session: Session,
    subject: ForecastSubject,
    level: float | None,
    plan: PlanTerms | None,
    width: int,
    height: int,
    look: Look,
) -> Lines:
    forecast, record = subject.forecast, subject.track and subject.track.record
    horizons = (1, 2, 3, 5, 10, 15, 20) if height > 30 else (1, 5, 10, 20)
    report = forecasts.latest_report(session, forecast, subject.at_close, horizons, subject.horizon, level)
    words: list[Cell] = [
        *ranges.remarks(report, 7 if height > 30 else 2),
        outlook.held_in_words(forecasts.recent_hit_rate(session, forecast)),
        *((note, "warn") for note in (*forecast.notes, forecast.why_not_live) if note),
    ]
    if isinstance(record, Record) and (record.drift or record.old):
        words.append((f"{records.remarks(record, ())[-1][0][0]}. Press t to retrain.", "warn"))
    below = rendered(Group(ranges.table(report, look), Prose([line for line in words if line], look)), width)
    levels = [*ranges.levels(plan), *([] if level is None else [(level, "warn")])]
    chart = ranges.chart(report.bars, forecast, look, past=max(width // 2, 40), levels=levels)
    return chart.lines(width, max(height - len(below), 7)) + below

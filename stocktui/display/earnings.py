"""Earnings reports: each one's forecast beside the move that came, and the next."""

from collections.abc import Sequence
from datetime import date

import numpy as np
from rich.console import Group, RenderableType

from stocktui.api.earnings import EarningsRow, EarningsRows
from stocktui.display import numbers
from stocktui.display.chart import Chart
from stocktui.display.forecast import EARNINGS, HOURS
from stocktui.display.layers import Band, Points, Rule
from stocktui.display.look import Look
from stocktui.display.outlook import held_on_reports
from stocktui.display.tables import Cell, Column, Prose, Span, Table, spaced
from stocktui.engine.forecast.result import ReportRecord
from stocktui.engine.runtime.text import printable

_SHORT_HOURS = {"before_open": "before open", "after_close": "after close", "unknown": "not known"}


def report(rows: EarningsRows, look: Look) -> RenderableType:
    """Each symbol in full or, for the reports of a period, one table."""
    if not rows.records:
        return Group(table(rows, look, named=True), Prose(_footnotes(rows), look))
    parts: list[RenderableType] = []
    for symbol, record in rows.records.items():
        own = [row for row in rows if row.symbol == symbol]
        title = [(printable(symbol), "text"), (f"  {record.model}", "muted")]
        parts.append(Group(Prose([title], look), table(own, look), Prose(remarks(own, record), look)))
    return spaced(parts)


def table(rows: Sequence[EarningsRow], look: Look, named: bool = False) -> Table:
    left = Column.left
    columns: list[Column | str] = [left("Report"), left("Hour"), "Forecast", "80% range", "Move", left("")]
    if named:
        return Table(
            [left("Symbol"), *columns], [[printable(row.symbol), *_cells(row)] for row in rows], look
        )
    return Table(columns, [_cells(row) for row in rows], look)


def chart(rows: Sequence[EarningsRow], look: Look) -> Chart:
    """Each report's 80% range as a block, with the move that came."""
    figures = np.array([(row.low, row.high, row.move, row.held) for row in rows], float)
    low, high, move, held = figures.T
    blocks = [
        Band([low[at]] * 2, [high[at]] * 2, [at - 0.25, at + 0.25], "" if number else "80% range", inner=True)
        for number, at in enumerate(np.flatnonzero(np.isfinite(low)).tolist())
    ]
    points = (
        Points(np.where(held == 0, np.nan, move), label="move", mark="●"),
        Points(np.where(held == 0, move, np.nan), "warn", label="outside", mark="×"),
    )
    return Chart(
        [*blocks, Rule(0), *points],
        look=look,
        times=np.array([row.date for row in rows], "M8[s]"),
        x_range=(-0.5, len(rows) - 0.5),
        y_format=lambda percent: f"{percent:zg}%",
    )


def remarks(rows: Sequence[EarningsRow], record: ReportRecord) -> list[Cell]:
    """The lines beneath one symbol's table."""
    warning = [] if record.widens else [(f"{record.model} does not widen its range for a report", "warn")]
    return [_next_line(rows[-1], record.widens), *warning, held_on_reports(record), *_footnotes(rows)]


def _next_line(row: EarningsRow, with_move: bool) -> list[Span]:
    if not row.coming:
        return [("The day of the next report is not known yet", "muted")]
    hour = "estimated" if row.estimated else HOURS[row.when]
    line = [(f"{EARNINGS} Next on {row.date:%A} {numbers.day(row.date)}, {hour}", "warn")]
    if row.forecast_move is None or not with_move:
        return line
    return [*line, (": expect a move of ", "text"), (numbers.either_way(row.forecast_move), "forecast")]


def _footnotes(rows: Sequence[EarningsRow]) -> list[Cell]:
    seen = any(row.in_sample for row in rows)
    return [("* The model was trained on that day, so it is no test of it", "muted")] if seen else []


def _cells(row: EarningsRow) -> list[Cell]:
    ends = [numbers.change(end, 1) for end in (row.low, row.high)]
    return [
        (_day(row.date), "warn" if row.coming else "text"),
        ("estimated" if row.estimated else _SHORT_HOURS[row.when], "muted"),
        (numbers.either_way(row.forecast_move), "forecast"),
        (numbers.MISSING if row.low is None else f"{ends[0]} to {ends[1]:>6}", "muted"),
        numbers.toned(row.move, 1),
        [_outcome(row), ("*" if row.in_sample else "", "muted")],
    ]


def _outcome(row: EarningsRow) -> Span:
    if row.held is not None:
        return ("held", "text") if row.held else ("outside", "warn")
    return ("to come", "warn") if row.coming else ("just out" if row.move is None else "", "muted")


def _day(day: date) -> str:
    return f"{day:%a %b} {day.day:2} {day.year}"

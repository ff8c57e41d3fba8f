"""The move that was forecast for each earnings report, and the move that came."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

import numpy as np

from stocktui.engine.features.history import History
from stocktui.engine.forecast.model import Model, first_unseen
from stocktui.engine.forecast.moves import mean_move
from stocktui.engine.forecast.ranges import RangeModel
from stocktui.engine.forecast.result import BOUNDS, LEVELS, ReportRecord
from stocktui.engine.market.bars import Floats
from stocktui.engine.market.calendars import Calendar
from stocktui.engine.market.earnings import Report
from stocktui.errors import StocktuiError

_SHOWN = 12  # Past reports: three years' worth.
# The forecast of the eve of a report, over one made earlier as if it were the eve. Fitted on 2019 to 2022.
_EVE = 1.06
_LONGEST_SPAN = np.timedelta64(10, "D")  # Around a report. Longer than any holiday, so bars are missing.


@dataclass(frozen=True)
class ReportMove:
    """One report's forecast and its outcome, in per cent of the last close before it."""

    report: Report
    move: float | None = None  # To the first close after it.
    forecast_move: float | None = None  # The mean size of the move, up or down.
    low: float | None = None  # The 80% range.
    high: float | None = None
    in_sample: bool = False

    @property
    def held(self) -> bool | None:
        if self.move is None or self.low is None or self.high is None:
            return None
        return self.low <= self.move <= self.high

    @property
    def counts(self) -> bool:
        """Whether it is a fair test: the model never saw it, and its day was more than a guess."""
        return self.held is not None and not self.in_sample and not self.report.estimated


def is_out(report: Report, calendar: Calendar, now: datetime) -> bool:
    """Whether the report has been published: by its stated time, or else by the bell after it."""
    if report.time and (report.when == "before_open" or report.time > now):
        return report.time <= now
    opens, closes, *_ = calendar.hours_on(np.array([report.day], "M8[D]"))
    bell = opens if report.when == "before_open" else closes
    return bool(bell.astype(np.int64)[0] <= now.timestamp())


def latest_reports(history: History, listed: Sequence[Report], coming: Sequence[Report] = ()) -> list[Report]:
    """The last twelve reports whose reactions the bars show, one that is out since, and the next."""
    first, last = history.bars.days[[0, -1]].tolist()
    out = [report for report in listed if report not in coming and _reaction_days(report)[0] > first]
    shown = [report for report in out if _reaction_days(report)[1] <= last]
    # Where the bars end early, as a file's can, only the first report after them is of interest.
    return [*shown[-_SHOWN:], *out[len(shown) :][:1], *coming[:1]]


def record_on_reports(model: Model, history: History) -> ReportRecord:
    """How the model's 80% range held over the last twelve reports."""
    return record_of(model, report_moves(model, history, *latest_reports(history, history.earnings or ())))


def record_of(model: Model, moves: Sequence[ReportMove]) -> ReportRecord:
    held = [bool(each.held) for each in moves if each.counts]
    return ReportRecord(model.name, sum(held), len(held), isinstance(model, RangeModel))


def report_moves(model: Model, history: History, *reports: Report) -> list[ReportMove]:
    """Each report as it was forecast at the last close before it. One of unknown hour spans two bars.

    A report that is further off is forecast as if it came before the next bar.
    """
    bars, unseen = history.bars, first_unseen(model, history.bars)
    days = np.append(bars.days, history.calendar.after(bars.days[-1], 2))
    spans = {}  # The bar before each reaction, and the one that ends it, which may be yet to come.
    for report in reports:
        first, end = days.searchsorted(np.array(_reaction_days(report), "M8[D]")).tolist()
        near = end < len(bars) or (first <= len(bars) and end < len(days) and not report.estimated)
        if near and first > 0 and days[end] - days[first - 1] <= _LONGEST_SPAN:
            spans[report] = first - 1, end
    origins = sorted({origin for origin, _ in spans.values()})
    quantiles = dict(zip(origins, _quantiles(model, history, origins), strict=True))

    def move_of(report: Report) -> ReportMove:
        if report not in spans:
            ahead = _reaction_days(report)[1] > bars.days[-1].item()
            return _forecast(report, _as_if_next(model, history)) if ahead else ReportMove(report)
        origin, end = spans[report]
        came = end < len(bars) and bars.close[origin] > 0
        move = 100 * float(bars.close[end] / bars.close[origin] - 1) if came else None
        said = _forecast(report, quantiles[origin][end - origin - 1])
        return replace(said, move=move, in_sample=origin < unseen)

    return [move_of(report) for report in reports]


def _reaction_days(report: Report) -> tuple[date, date]:
    """The earliest and the latest day on which the price can first react."""
    day, following = report.day, report.day + timedelta(1)
    return (
        following if report.when == "after_close" else day,
        day if report.when == "before_open" else following,
    )


def _as_if_next(model: Model, history: History) -> Floats:
    last = history.bars.days[-1].item()
    earlier = (report for report in history.earnings or () if _reaction_days(report)[1] <= last)
    moved = Report(history.calendar.after(last, 1)[0].item(), "before_open")
    told = replace(history, earnings=(*earlier, moved))
    return np.asarray(_EVE * _quantiles(model, told, [len(history) - 1])[0, 0])


def _quantiles(model: Model, history: History, origins: list[int]) -> Floats:
    """The model's quantiles one and two bars ahead. NaN where it has none, since the moves still stand."""
    if origins:
        with suppress(StocktuiError):
            return model.quantiles(history, np.array(origins), (1, 2))
    return np.full((len(origins), 2, len(LEVELS)), np.nan)


def _forecast(report: Report, returns: Floats) -> ReportMove:
    if np.isnan(returns).any():
        return ReportMove(report)
    low, high = (100 * np.expm1(returns[[*BOUNDS[80]]])).tolist()
    return ReportMove(report, None, 100 * float(mean_move(returns)), low, high)

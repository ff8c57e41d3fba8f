"""Earnings reports: the moves that were forecast for past ones and that came, and what is expected next."""

import datetime
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path

import msgspec

from stocktui.api import arguments
from stocktui.api.arguments import Day, File
from stocktui.api.histories import histories
from stocktui.api.rows import Messages, Rows, row_from
from stocktui.api.session import Api, Session, read_only
from stocktui.engine.features.history import History
from stocktui.engine.forecast import reports
from stocktui.engine.forecast.reports import ReportMove
from stocktui.engine.forecast.result import DEFAULT, ReportRecord
from stocktui.engine.market import symbols as symbol_rules
from stocktui.engine.market.calendars import Calendar
from stocktui.engine.market.earnings import Report, When
from stocktui.engine.market.symbols import SymbolOrFile
from stocktui.errors import StocktuiError

Days = tuple[date, date]
"""The first and the last day of a period."""
_IN_A_QUOTE = 2  # Reports: the last and the next.
_HOURS = ("before_open", "unknown", "after_close")


class EarningsRow(msgspec.Struct, frozen=True):
    """One report. Moves are in per cent, from the last close before it to the first close after."""

    symbol: str
    date: datetime.date
    when: When
    forecast_move: float | None  # The mean size of the move, up or down.
    move: float | None
    held: bool | None
    low: float | None  # The 80% range.
    high: float | None
    coming: bool  # It is not out yet.
    estimated: bool
    model: str
    in_sample: bool


class EarningsRows(Rows[EarningsRow]):
    """The rows of `earnings`, with each symbol's record over them unless they are of a period."""

    records: dict[str, ReportRecord]


class EarningsApi(Api):
    @read_only
    def earnings(
        self,
        *sources: SymbolOrFile,
        list: str | None = None,
        start: Day | None = None,
        end: Day | None = None,
        earnings: File | None = None,
        day_first: bool | None = None,
    ) -> EarningsRows:
        """The last twelve earnings reports and the next: the move forecast for each, and the one that came.

        Parameters
        ----------
        start
            Instead, every report from this day on, in order of time.
        end
            Instead, every report up to this day, in order of time.
        """
        session, messages = self._session, self._session.messages()
        first, last = arguments.days(start, end)
        period = (first or date.min, last or date.max) if first or last else None
        wanted = arguments.sources(session, sources, list, messages)
        found = []
        for source, history in histories(session, wanted, None, "1d", earnings, day_first, messages):
            symbol, listed = history.bars.symbol, history.earnings
            if listed is None and isinstance(source, str):
                listed = self._engine.earnings_dates.listed(symbol, history.calendar)
            if not history:
                messages.fail(symbol, "it has no finished daily bars yet")
            elif listed is None:
                remedy = "" if isinstance(source, str) else ": give them in `earnings`"
                messages.fail(symbol, f"its earnings dates are not known{remedy}")
            elif not listed:
                messages.note(f"{symbol} is not a company, and has no earnings reports")
            else:
                from_file = isinstance(source, Path)
                found.append(_company(session, symbol, listed, history.calendar, history, period, from_file))
        return _rows(found, bool(period), messages)


def stored_reports(session: Session, symbol: str) -> EarningsRows:
    """The rows of `earnings` for one symbol, from the store alone."""
    history = session.engine.forecasts.history(symbol)
    if history.earnings == ():
        raise StocktuiError(f"{symbol} is not a company, and has no earnings reports.")
    if not (listed := session.engine.earnings_dates.listed(symbol, history.calendar)):
        raise StocktuiError(f"The earnings dates of {symbol} are not known.")
    rows, record = _company(session, symbol, listed, history.calendar, history)
    awaited = session.engine.earnings_dates.due([symbol])
    return _rows([(_unless_past_is_missing(rows, listed) if awaited else rows, record)], by_time=False)


def reports_by_day(session: Session, symbols: Sequence[str], first: date, last: date) -> EarningsRows:
    """The symbols' reports of those days in order of time, from the store alone.

    Only the symbols that report then have their bars read. One with no bars yet has a row without moves.
    One whose past reports have yet to come has no forecast, since they tell how far the next will move it.
    """
    engine, found = session.engine, []
    for symbol in engine.earnings_dates.reporting(symbols, first, last):
        try:
            history = engine.forecasts.history(symbol)
            calendar = history.calendar
        except StocktuiError:
            history, calendar = None, engine.prices.calendars.named(symbol_rules.calendar_name(symbol))
        listed = engine.earnings_dates.listed(symbol, calendar) or ()
        rows, record = _company(session, symbol, listed, calendar, history, (first, last))
        found.append((_unless_past_is_missing(rows, listed), record))
    return _rows(found, by_time=True)


def _company(
    session: Session,
    symbol: str,
    listed: Sequence[Report],
    calendar: Calendar,
    history: History | None,
    period: Days | None = None,
    from_file: bool = False,
) -> tuple[list[EarningsRow], ReportRecord]:
    """The rows of the `listed` reports in a period or, with none, of the last twelve and the next."""
    chosen = [report for report in listed if not period or period[0] <= report.day <= period[1]]
    coming = [report for report in chosen if not reports.is_out(report, calendar, session.now())]
    if not period:
        chosen = reports.latest_reports(history, listed, coming) if history else coming[:1]
    service, model, moves = session.engine.forecasts, DEFAULT, [*map(ReportMove, chosen)]
    if history and chosen:
        with suppress(StocktuiError):  # Another may stand in for the symbol's own.
            model = (service.as_of(history, None) if from_file else service.at_close(symbol)).model
        moves = service.run_cached(reports.report_moves, model, history, *chosen)
    rows = [_row(symbol, model, each, each.report in coming) for each in moves]
    return rows, reports.record_of(session.engine.catalogue.model(model), moves)


def _unless_past_is_missing(rows: list[EarningsRow], listed: Sequence[Report]) -> list[EarningsRow]:
    """The rows, without their forecasts if no more reports are known than a quote tells of."""
    if len(listed) > _IN_A_QUOTE:
        return rows
    return [msgspec.structs.replace(row, forecast_move=None, low=None, high=None, held=None) for row in rows]


def _rows(
    companies: Sequence[tuple[list[EarningsRow], ReportRecord]],
    by_time: bool,
    messages: Messages | None = None,
) -> EarningsRows:
    every = [row for own, _ in companies for row in own]
    if by_time:
        every.sort(key=lambda row: (row.date, _HOURS.index(row.when)))
    rows = EarningsRows(EarningsRow, every, messages)
    rows.records = {} if by_time else {own[0].symbol: record for own, record in companies if own}
    return rows


def _row(symbol: str, model: str, move: ReportMove, coming: bool) -> EarningsRow:
    figures = {name: getattr(move, name) for name in ("forecast_move", "move", "low", "high")}
    rounded = {name: None if value is None else round(value, 4) for name, value in figures.items()}
    report = {"date": move.report.day, "when": move.report.when, "estimated": move.report.estimated}
    return row_from(EarningsRow, move, symbol=symbol, model=model, coming=coming, **report, **rounded)

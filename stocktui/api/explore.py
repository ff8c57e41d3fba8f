"""Returns, risk and correlations over a period."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date
from itertools import combinations, repeat
from typing import Literal, TypeVar

import msgspec

from stocktui.api import arguments
from stocktui.api.arguments import Day
from stocktui.api.rows import LazyRows, Messages, Rows
from stocktui.api.session import Api, Session, read_only
from stocktui.engine.analysis import explore
from stocktui.engine.analysis.explore import (
    Regression,
    ReturnSeries,
    ReturnSummary,
    SummaryColumn,
)
from stocktui.engine.analysis.explore import correlations as correlations
from stocktui.engine.analysis.explore import histogram as histogram
from stocktui.engine.analysis.periods import Period
from stocktui.engine.market.symbols import SymbolOrFile
from stocktui.engine.refresh.catch_up import within_budget
from stocktui.errors import StocktuiError, UsageError

R = TypeVar("R", bound=msgspec.Struct)
ExploreView = Literal["summary", "returns", "histogram", "pairs", "correlation", "risk"]


class DailyReturnRow(msgspec.Struct, frozen=True, gc=False):
    """One day's return, with its dividend."""

    symbol: str
    date: date
    return_pct: float


class CorrelationRow(msgspec.Struct, frozen=True):
    """The correlation of two symbols on the days that both traded."""

    x: str
    y: str
    of: Literal["prices", "returns"]
    correlation: float | None
    old: bool  # Either of the two is, like the next.
    short: bool


class RegressionRow(CorrelationRow, frozen=True):
    """A correlation, with the regression of `y` on `x`."""

    slope: float | None
    intercept: float | None
    days: int | None


class ExploreRows(Rows[R]):
    """The rows of `explore`, with the series that they are of."""

    series: Sequence[ReturnSeries]
    view: ExploreView


AnyExploreRows = (
    ExploreRows[ReturnSummary]
    | ExploreRows[DailyReturnRow]
    | ExploreRows[CorrelationRow]
    | ExploreRows[RegressionRow]
)


class ExploreApi(Api):
    @read_only
    def explore(
        self,
        *sources: SymbolOrFile,
        view: ExploreView = "summary",
        list: str | None = None,
        period: Period = "1Y",
        start: Day | None = None,
        end: Day | None = None,
        prices: bool = False,
        sort: SummaryColumn | None = None,
        reverse: bool = False,
        day_first: bool | None = None,
    ) -> AnyExploreRows:
        """Returns with dividends, risk and correlations. Figures are in per cent.

        Parameters
        ----------
        sources
            Symbols or price files. With none, and no list, those of the watchlist last in view.
        view
            The kind of rows: one for each symbol, for each day, or for each pair.
        period
            Calendar months or years back from each last bar, unless a start is given.
        prices
            Pairs and correlations of prices, not of returns.
        sort
            Put the symbols in the order of this figure, from high to low.
        reverse
            Turn the order round.
        """
        engine, messages = self._engine, self._session.messages()
        arguments.check_choice(view, ExploreView, "view")
        arguments.check_choice(period, Period, "period")
        if sort is not None:
            arguments.check_choice(sort, SummaryColumn, "sort")
        first, last = arguments.days(start, end)
        list = arguments.list_or_current(self._session, sources, list)

        def load(source: SymbolOrFile) -> Iterator[ReturnSeries]:
            found = engine.prices.load(source, "1d", day_first=day_first, reuse=True, note=messages.note)
            return (explore.series(bars, period, first, last, self._session.now().date()) for bars in found)

        wanted = arguments.sources(self._session, sources, list, messages)
        every = messages.gather(within_budget(engine, wanted, messages.note, messages.fail), load)
        if view in ("pairs", "correlation") and len(every) < 2 and not messages.failures:
            raise UsageError(f"the {view} `view` needs two symbols")
        for each in every:
            if each.old:
                messages.note(f"{each.symbol} is old: it ends on {each.days[-1]}")
            if each.short:
                messages.note(f"{each.symbol} is short: it starts on {each.days[0]}")
        every = in_order(every, sort, reverse)
        return view_rows(every, view, prices, messages)


def view_rows(
    every: Sequence[ReturnSeries], view: ExploreView, prices: bool, messages: Messages | None = None
) -> AnyExploreRows:
    rows: AnyExploreRows
    if view == "returns":
        daily = LazyRows(every, (len(each.days) - 1 for each in every), _daily_rows)
        rows = ExploreRows(DailyReturnRow, daily, messages)
    elif view == "correlation":
        rows = ExploreRows(CorrelationRow, list(_correlation_rows(every, prices)), messages)
    elif view == "pairs":
        rows = ExploreRows(RegressionRow, list(_regression_rows(every, prices)), messages)
    else:
        rows = ExploreRows(ReturnSummary, summaries(every), messages)
    rows.series, rows.view = every, view
    return rows


def stored_series(session: Session, symbols: Sequence[str], period: Period) -> list[ReturnSeries]:
    """The series of those symbols that have enough stored bars."""
    found = []
    for symbol in symbols:
        with suppress(StocktuiError):
            if bars := session.engine.prices.stored(symbol):
                found.append(explore.series(bars, period, today=session.now().date()))
    return found


def in_order(every: Sequence[ReturnSeries], sort: str | None, reverse: bool) -> list[ReturnSeries]:
    """The series sorted: symbols from A to Z, figures from high to low, and a missing figure last."""
    if sort is None:
        return list(reversed(every) if reverse else every)
    values = {each: getattr(explore.summary(each), sort) for each in every}
    known = [each for each in every if values[each] is not None]
    known.sort(key=values.__getitem__, reverse=descends(sort, reverse))
    return known + [each for each in every if values[each] is None]


def descends(sort: str | None, reverse: bool) -> bool:
    return (sort != "symbol") != reverse


def summaries(every: Sequence[ReturnSeries]) -> list[ReturnSummary]:
    return [explore.summary(each) for each in every]


def regressions(every: Sequence[ReturnSeries], prices: bool) -> dict[tuple[str, str], Regression | None]:
    """The regression of each symbol on each one before it, by their names."""
    return {(x.symbol, y.symbol): explore.regression(x, y, prices) for x, y in combinations(every, 2)}


def _daily_rows(series: ReturnSeries, part: slice) -> Iterator[DailyReturnRow]:
    days, returns = series.days[1:][part].tolist(), (100 * series.returns[part]).tolist()
    return map(DailyReturnRow, repeat(series.symbol), days, returns)


def _correlation_rows(every: Sequence[ReturnSeries], prices: bool) -> Iterator[CorrelationRow]:
    matrix = correlations(every, prices).tolist()
    for (i, x), (j, y) in combinations(enumerate(every), 2):
        value = matrix[i][j]
        yield CorrelationRow(*_pair(x, y, prices, value if value == value else None))


def _regression_rows(every: Sequence[ReturnSeries], prices: bool) -> Iterator[RegressionRow]:
    for x, y in combinations(every, 2):
        fit = explore.regression(x, y, prices)
        figures = (fit.slope, fit.intercept, len(fit.x)) if fit else (None, None, None)
        yield RegressionRow(*_pair(x, y, prices, fit.correlation if fit else None), *figures)


def _pair(
    x: ReturnSeries, y: ReturnSeries, prices: bool, correlation: float | None
) -> tuple[str, str, Literal["prices", "returns"], float | None, bool, bool]:
    of: Literal["prices", "returns"] = "prices" if prices else "returns"
    return x.symbol, y.symbol, of, correlation, x.old or y.old, x.short or y.short

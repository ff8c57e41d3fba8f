from collections.abc import Iterator
from datetime import date
from itertools import combinations
from typing import Literal

from rich.console import Group
from rich.segment import SegmentLines

from stocktui.cli.common import Common, DayFirst, Row, Run, running
from stocktui.display import explore as display
from stocktui.display.tables import Table
from stocktui.engine.analysis import explore as figures
from stocktui.engine.analysis.explore import Series, Summary
from stocktui.errors import StocktuiError, UsageError

_CHARTED = 4  # Symbols in a grid of pairs.
_IN_A_MATRIX = 30  # Symbols in a heatmap. Rows of JSON or CSV have no such bound.


def explore(
    *sources: str,
    view: Literal["summary", "returns", "histogram", "pairs", "correlation", "risk"] = "summary",
    list: str | None = None,
    period: Literal["1M", "3M", "6M", "1Y", "3Y", "5Y", "MAX"] = "1Y",
    start: date | None = None,
    end: date | None = None,
    prices: bool = False,
    day_first: DayFirst = None,
    common: Common = Common(),
) -> None:
    """Returns with dividends, risk and correlations. Figures are in per cent.

    Parameters
    ----------
    sources
        Symbols or price files. With none, the symbols of a watchlist.
    list
        The watchlist. By default, the one last in view.
    period
        Counted back from each last bar, unless --start is given.
    prices
        Pairs and correlations of prices, not of returns.
    """
    with running(common) as run:
        engine = run.engine

        def load(source: str) -> tuple[Series, ...]:
            found = engine.prices.load(source, "1d", day_first=day_first, note=run.note)
            return tuple(figures.series(bars, period, start, end) for bars in found)

        every = run.gather(
            sources or (engine.lists.named(list) if list else engine.lists.current()).symbols, load
        )
        if not every:
            run.print([], columns=["symbol"])
        elif view in ("pairs", "correlation"):
            _between(run, every, view, prices)
        elif view == "returns":
            rows = (
                {"symbol": each.symbol, "date": day, "return_pct": 100 * value}
                for each in every
                for day, value in zip(each.days[1:].tolist(), each.returns.tolist(), strict=True)
            )
            run.print(rows, lambda: Group(*(display.returns(each, run.look) for each in every)))
        else:
            _summaries(run, every, view)


def _summaries(run: Run, every: list[Series], view: str) -> None:
    summaries = [figures.summary(each) for each in every]

    def table() -> Group:
        charts = [display.risk(summaries, None, run.look)] if view == "risk" else []
        if view == "histogram":
            charts = [display.histogram(each, run.console.width // 2, run.look) for each in every]
        return Group(*charts, Table(display.COLUMNS, [display.cells(each) for each in summaries], run.look))

    run.print(map(vars, summaries), table, list(Summary.__annotations__))


def _between(run: Run, every: list[Series], view: str, prices: bool) -> None:
    if len(every) < 2:
        raise (StocktuiError if run.failed else UsageError)(f"the {view} view needs two symbols")

    def drawn() -> SegmentLines:
        if len(every) > (most := _CHARTED if view == "pairs" else _IN_A_MATRIX):
            run.note(f"the first {most} are drawn; --format csv has all")
        some = every[:most]
        if view == "pairs":
            lines = display.grid(some, prices, run.console.width, 24 if len(some) == 4 else 16, run.look)
        else:
            lines = display.heatmap(
                [each.symbol for each in some], figures.correlations(some, prices), run.look
            )
        return SegmentLines(lines, new_lines=True)

    def rows() -> Iterator[Row]:
        matrix = figures.correlations(every, prices).tolist()
        for (i, first), (j, second) in combinations(enumerate(every), 2):
            row: Row = {"x": first.symbol, "y": second.symbol, "of": "prices" if prices else "returns"}
            row["correlation"] = matrix[i][j]
            if view == "pairs":
                pair = figures.pair(first, second, prices)
                row |= {
                    "slope": pair and pair.slope,
                    "intercept": pair and pair.intercept,
                    "days": pair and len(pair.x),
                }
            yield row

    run.print(rows(), drawn)

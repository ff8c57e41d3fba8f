"""A backtest: its equity beside holding, its drawdown, its figures and its trades."""

from collections.abc import Sequence
from datetime import date, datetime

from rich.console import Group

from stocktui.api.backtests import BacktestRow
from stocktui.display import numbers
from stocktui.display.chart import Chart
from stocktui.display.layers import Line
from stocktui.display.look import Look, direction
from stocktui.display.tables import Cell, Column, Span, Table
from stocktui.engine.analysis.backtest import Backtest, BacktestTrade, drawdown
from stocktui.engine.runtime.text import printable

_GUTTER = 9  # The same for both charts, so that their dates line up.


def charts(test: Backtest, look: Look, height: int = 16) -> Group:
    """The equity over the drawdown, in that `height` together."""
    below = max(height // 3, 4)
    equity = [Line(test.hold, "muted", label="holding"), Line(test.equity, "forecast", label="signals")]
    falls = [Line(drawdown(test.equity), "down")]
    log = max(test.hold.max(), test.equity.max()) > 4 * min(test.hold.min(), test.equity.min())
    return Group(
        Chart(equity, "What 1 became", height - below, look, x_axis=False, log=log, gutter=_GUTTER),
        Chart(falls, "Drawdown", below, look, test.times, y_format=lambda y: f"{y:z.0f}%", gutter=_GUTTER),
    )


def headline(row: BacktestRow) -> list[Cell]:
    chance = "" if row.p_value is None or not row.trades else f" (p = {max(row.p_value, 0.01):.2f})"
    chance = " (p < 0.01)" if chance and (row.p_value or 0) < 0.01 else chance
    dividends = "with dividends" if row.dividends else "no dividends known"
    lines: list[Cell] = [
        [
            (f"{printable(row.symbol)} ", "text"),
            _change(row.total_return),
            (" against ", "muted"),
            _change(row.hold_return),
            (": ", "muted"),
            (row.verdict + chance, _verdict_tone(row.verdict)),
        ],
        f"Drawdown {row.max_drawdown:z.1f}% against {row.hold_drawdown:z.1f}%"
        f" · invested {row.exposure:.0f}% of the time",
    ]
    if row.trades:
        lines.append(
            f"{numbers.count(row.trades, 'trade')} of {row.average_bars:,.0f} bars · {row.win_rate:.0f}% won"
            f" · mean {numbers.change(row.average_win, 1)} or {numbers.change(row.average_loss, 1)}"
            f" · profit factor {numbers.number(row.profit_factor, '.2f')}"
        )
    return [*lines, (f"{_when(row.first)} to {_when(row.last)}, after costs, {dividends}", "muted")]


def summary_table(rows: Sequence[BacktestRow], look: Look) -> Table:
    titles = ("Return", "Holding", "Drawdown", "Trades", "Won", "Invested")
    cells: list[list[Cell]] = [
        [
            printable(row.symbol),
            _change(row.total_return),
            _change(row.hold_return),
            f"{row.max_drawdown:z.1f}%",
            f"{row.trades:,}",
            numbers.share(row.win_rate and row.win_rate / 100),
            f"{row.exposure:.0f}%",
            (_briefly(row.verdict), _verdict_tone(row.verdict)),
        ]
        for row in rows
    ]
    return Table([Column.left("Symbol"), *titles, Column.left("Verdict", elastic=True)], cells, look)


def trades_table(trades: Sequence[BacktestTrade], look: Look) -> Table:
    cells: list[list[Cell]] = [
        [
            printable(trade.symbol),
            _when(trade.entry_date),
            numbers.price(trade.entry_price),
            ("still held", "muted") if trade.still_open else _when(trade.exit_date),
            numbers.price(trade.exit_price),
            f"{trade.bars:,}",
            _change(trade.return_pct),
        ]
        for trade in trades
    ]
    left = Column.left
    return Table([left("Symbol"), left("Bought"), "At", left("Sold"), "At", "Bars", "Return"], cells, look)


def _change(percent: float) -> Span:
    return numbers.change(percent, 1 if abs(percent) < 1000 else 0), direction(percent, 1)


def _when(moment: date) -> str:
    return f"{moment:%Y-%m-%d %H:%M}" if isinstance(moment, datetime) else str(moment)


def _briefly(verdict: str) -> str:
    return verdict.removesuffix(" holding").removesuffix(" than").removesuffix(" of").removesuffix(" as")


def _verdict_tone(verdict: str) -> str:
    return {"better": "up", "worse": "down"}.get(verdict.partition(" ")[0], "text")

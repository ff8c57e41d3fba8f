"""Positions, the portfolio's summary, and the chart of its returns."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from stocktui.api.performance import Returns, SummaryRow
from stocktui.api.portfolio import PortfolioLine, PositionRow
from stocktui.display import numbers
from stocktui.display.holdings import money, priced, worth
from stocktui.display.look import Look, direction
from stocktui.display.tables import GAP, Cell, Column, Lines, Span, Table, width_of

COLUMNS = [
    Column.left("Symbol"),
    *map(Column, ("Shares", "Avg cost", "Last", "Value", "Day", "Profit", "%", "Weight", "Risk")),
    *map(Column, ("Of currency", "Realised", "Dividends", "1-in-20 day", "Beta")),
    Column.left("Reports"),
    Column.left("Account", elastic=True),
]
EXPENDABLE = [16, 14, 10, 15, 13, 12, 11, 9, 2, 8, 7, 3, 1, 5]
"""The order in which COLUMNS give way."""
_FEWEST_FOR_IRR = 30  # Days. A yearly rate from fewer is noise.


def cells(row: PositionRow) -> list[Cell]:
    return [
        row.symbol,
        numbers.quantity(row.quantity),
        priced(row.average_cost, row.currency, row.decimals),
        priced(row.price, row.currency, row.decimals),
        *worth(row.value, row.day_profit, row.profit, row.problem, row.stale),
        numbers.toned(row.profit_pct, 1),
        per_cent(row.weight),
        per_cent(row.risk_share),
        *(money(each) if each else "" for each in (row.currency_profit, row.realised, row.dividends)),
        (numbers.number(row.bad_day, ",.0f"), "muted"),
        (numbers.number(row.beta, "z.2f"), "muted"),
        (numbers.day(row.report) if row.report else "", "muted"),
        (row.accounts or "", "muted"),
    ]


def positions_table(rows: Sequence[PositionRow], look: Look, width: int | None) -> Table:
    """With as many columns as fit, if there is a `width`."""
    body, shown = [cells(row) for row in rows], list(range(len(COLUMNS)))
    widths = [
        max(map(width_of, column)) for column in zip([each.title for each in COLUMNS], *body, strict=True)
    ]
    for index in EXPENDABLE if width else ():
        if sum(widths[at] + GAP for at in shown) - GAP > (width or 0):
            shown.remove(index)
    return Table([COLUMNS[at] for at in shown], [[row[at] for at in shown] for row in body], look)


def line(totals: PortfolioLine, width: int) -> list[Span]:
    """As much of the portfolio's summary as fits in one line."""
    day = [money(totals.day_profit)]
    if totals.day_pct is not None:
        day.append((f" {numbers.change(totals.day_pct, 1)}", direction(totals.day_pct)))
    parts = [
        [(f"Value {numbers.number(totals.value, ',.0f')} {totals.base}", "text")],
        [(f"{totals.unvalued:,} left out", "warn")] if totals.unvalued else [],
        [("day ", "muted"), *day],
        [("profit ", "muted"), money(totals.profit)],
        [("1-in-20 day ", "muted"), (numbers.number(totals.bad_day, ",.0f"), "text")],
        [("realised ", "muted"), money(totals.realised)] if totals.realised else [],
        [("dividends ", "muted"), money(totals.dividends)] if totals.dividends else [],
        [("cash ", "muted"), (f"{totals.cash:,.0f}", "text")] if totals.cash is not None else [],
    ]
    spans, gap = parts[0], "  " if totals.unvalued and width < 90 else "   "
    for part in filter(None, parts[1:]):
        if width_of(spans + part) + len(gap) > width:
            break
        spans = [*spans, (gap, "text"), *part]
    return spans


def profit_parts(row: PositionRow) -> list[Span]:
    """Where a position's profit has come from."""
    return [(row.symbol, "price"), *_parts(row), (f"   {row.problem}" if row.problem else "", "warn")]


def summary(row: SummaryRow) -> list[Cell]:
    """Every figure of the row, in a few lines."""
    cash = f", of which {row.cash:,.2f} is cash" if row.cash else ""
    risk = f"1-in-20 day {numbers.number(row.bad_day, ',.0f')}   beta {numbers.number(row.beta, 'z.2f')}"
    return [f"Value {numbers.number(row.value, ',.2f')} {row.base}{cash}", *returns(row), risk]


def returns(row: SummaryRow) -> list[Cell]:
    if row.first is None or row.last is None:
        return []
    has_irr = row.irr is not None and (row.last - row.first).days >= _FEWEST_FOR_IRR
    irr = f"{numbers.change(row.irr, 1)} a year" if has_irr else numbers.MISSING
    rates = [
        *(("Time-weighted ", "muted"), numbers.toned(row.twr, 1)),
        *((f"   {row.benchmark_symbol} ", "muted"), numbers.toned(row.benchmark, 1)),
        *(("   IRR ", "muted"), (irr, "text")),
        *(("   worst fall ", "muted"), (numbers.change(row.max_drawdown, 1).removeprefix("+"), "text")),
    ]
    period = [(f"{row.first} to {row.last}", "muted"), *_labelled({"gain": row.gain})]
    period += [("   paid in ", "muted"), (numbers.number(row.paid_in, "z,.0f"), "text")]
    others = {"interest": row.interest or None, "fees": -row.fees or None}
    return [rates, period, [("In all", "muted"), *_parts(row), *_labelled(others)]]


def growth_chart(period: Returns, width: int, height: int, look: Look) -> Lines:
    """The portfolio's return beside the benchmark's, above its drawdown."""
    from stocktui.display.chart import Chart
    from stocktui.display.layers import Layer, Line, Rule

    if (series := period.series) is None or len(series.days) < 2:
        return []
    layers: list[Layer] = [Rule(0)]
    if series.benchmark is not None:
        label = f"{period.benchmark_symbol} {numbers.change(100 * series.benchmark[-1] - 100, 1)}"
        layers.append(Line(100 * series.benchmark - 100, "ma10", label=label))
    layers.append(
        Line(100 * series.growth - 100, label=f"Portfolio {numbers.change(100 * series.growth[-1] - 100, 1)}")
    )
    frame = Chart(
        [], look=look, gutter=9, y_format=lambda value: f"{value:+z.4g}%", times=series.days.astype("M8[s]")
    )
    if height < 12:
        return replace(frame, layers=layers).lines(width, height)
    falls, below = 100 * series.drawdown, max(height // 4, 5)
    worst = [(float(falls.min()), numbers.change(falls.min(), 1), "down")]
    lower = replace(frame, layers=[Line(falls, "down", label="Drawdown")], y_ticks=False, tags=worst)
    return replace(frame, layers=layers, x_axis=False).lines(width, height - below) + lower.lines(
        width, below
    )


def per_cent(value: float | None) -> str:
    return numbers.MISSING if value is None else f"{value:z.0f}%"


def reports_soon(rows: Sequence[PositionRow], today: date) -> list[Span]:
    soon = sorted((row.report, row.symbol) for row in rows if row.report and (row.report - today).days < 7)
    named = ", ".join(f"{symbol} {numbers.weekday(day)}" for day, symbol in soon)
    return [("Reports in the next 7 days: ", "muted"), (named, "warn") if named else ("none known", "text")]


def _parts(row: PositionRow | SummaryRow) -> list[Span]:
    others = {"currency": row.currency_profit, "realised": row.realised, "dividends": row.dividends}
    return _labelled({"price": row.price_profit} | {name: each or None for name, each in others.items()})


def _labelled(sums: dict[str, float | None]) -> list[Span]:
    known = ((name, amount) for name, amount in sums.items() if amount is not None)
    return [span for name, amount in known for span in ((f"   {name} ", "muted"), money(amount))]

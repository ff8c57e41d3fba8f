"""Charts and tables of returns, risk and correlation."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date

import numpy as np
from rich.segment import Segment
from rich.style import Style

from stocktui.display import numbers
from stocktui.display.chart import Chart
from stocktui.display.layers import Columns, Label, Layer, Line, Points, Rule
from stocktui.display.look import Look
from stocktui.display.tables import Cell, Column, Lines, Span, fit, segments
from stocktui.engine.analysis.explore import Histogram, Regression, ReturnSeries, ReturnSummary
from stocktui.engine.market.bars import Floats

TITLES = {
    "symbol": ("Symbol", "Symbol"),
    "total_return": ("Return", "Return over the period"),
    "mean_return": ("Mean/yr", "Mean return, a year"),
    "risk": ("Risk/yr", "Risk: the standard deviation, a year"),
    "skew": ("Skew", "Skew"),
    "kurtosis": ("Kurt.", "Excess kurtosis"),
    "best": ("Best day", "The best day"),
    "worst": ("Worst day", "The worst day"),
    "drawdown": ("Drawdown", "The largest drawdown"),
    "days": ("Days", "Days of returns"),
}
"""Each column's title and its meaning, by its field."""


def columns(sort: str | None = None, descending: bool = False) -> list[Column]:
    """The table's columns, with an arrow on the one that it is sorted by."""
    arrows = {sort: "↓" if descending else "↑"}
    return [Column(title + arrows.get(name, ""), name != "symbol") for name, (title, _) in TITLES.items()]


def cells(of: ReturnSummary) -> list[Cell]:
    return [
        [(of.symbol, "text"), (f" {mark}" if (mark := _mark(of)) else "", "warn")],
        *(numbers.toned(value, 1) for value in (of.total_return, of.mean_return)),
        f"{of.risk:.1f}%",
        numbers.number(of.skew, "+z.2f"),
        numbers.number(of.kurtosis, ".1f"),
        *(numbers.change(value, 1) for value in (of.best, of.worst, of.drawdown)),
        (f"{of.days:,}", "muted"),
    ]


def spans(summaries: Sequence[ReturnSummary]) -> list[list[Span]]:
    """A line for each pair of dates that returns run between, with its symbols."""
    alike: dict[tuple[date, date, str], list[str]] = {}
    for each in summaries:
        alike.setdefault((each.first, each.last, _mark(each)), []).append(each.symbol)
    return [
        [
            (", ".join(symbols) if len(symbols) < 4 else f"{len(symbols)} symbols", "text"),
            (f" from the close of {first} to {last}", "muted"),
            (f": {mark}" if mark else "", "warn"),
        ]
        for (first, last, mark), symbols in alike.items()
    ]


def returns(of: ReturnSeries, look: Look) -> Chart:
    layers: list[Layer] = [Rule(0), Line(100 * of.returns)]
    return Chart(layers, f"{of.symbol} daily return", look=look, times=of.days[1:], y_format=_percent)


def histogram(of: Histogram, look: Look) -> Chart:
    skew, kurtosis = numbers.number(of.summary.skew, "+z.2f"), numbers.number(of.summary.kurtosis, ".1f")
    title = f"{of.summary.symbol} days by return: skew {skew}, excess kurtosis {kurtosis}"
    layers: list[Layer] = [
        Columns(of.days, x=of.returns),
        Line(of.density, "forecast", of.returns, "density"),
    ]
    return Chart(layers, title, look=look, x_format=_percent)


def _scatter(x: str, y: str, pair: Regression | None, prices: bool, look: Look) -> Chart:
    title = f"{y} ↑ {x} →"
    if pair is None:
        return Chart([], f"{title}  too few days in common", look=look)
    ends = np.array([pair.x.min(), pair.x.max()])
    layers: list[Layer] = [Line(pair.intercept + pair.slope * ends, "ma10", ends), Points(pair.y, x=pair.x)]
    write = None if prices else _percent
    title += f"  r {pair.correlation:+.2f}  slope {pair.slope:.2f}  {len(pair.x):,} days"
    return Chart(layers, title, look=look, x_format=write, y_format=write)


def grid(
    pairs: Mapping[tuple[str, str], Regression | None], prices: bool, width: int, height: int, look: Look
) -> Lines:
    """A scatter for each pair of symbols. Small ones have no axes."""
    across = min(len(pairs), 3)
    down = -(-len(pairs) // across)
    wide, tall = width // across, height // down
    lines: Lines = [[] for _ in range(tall * down)]
    for number, ((x, y), pair) in enumerate(pairs.items()):
        chart = _scatter(x, y, pair, prices, look)
        if wide < 44:
            chart = replace(
                chart, title=chart.title.partition("  slope")[0], x_axis=False, y_ticks=False, gutter=2
            )
        drawn = chart.lines(wide, tall)
        for row in range(tall):
            lines[number // across * tall + row] += drawn[row] if row < len(drawn) else [Segment(" " * wide)]
    return lines


def heatmap(symbols: Sequence[str], matrix: Floats, look: Look) -> Lines:
    """The figure is in every cell, so the shade only helps."""
    side = max(map(len, symbols)) + 2
    head = [(" " * side, "text"), *((symbol[:5].rjust(6), "muted") for symbol in symbols)]
    lines = [segments(head, look)]
    for symbol, values in zip(symbols, matrix, strict=True):
        line = segments(fit(f" {symbol}", side), look)
        line += [
            Segment(look.spell(numbers.number(value, "z.2f").rjust(6)), _shade(value, look))
            for value in values
        ]
        lines.append(line)
    return lines


def risk(summaries: Sequence[ReturnSummary], selected: str | None, look: Look) -> Chart:
    x, y = np.array([(each.risk, each.mean_return) for each in summaries]).T
    first = sorted(summaries, key=lambda each: each.symbol != selected)
    layers: list[Layer] = [Rule(0), Points(y, x=x, mark="●")]
    layers += [
        Label(
            s.risk,
            s.mean_return,
            f"{s.symbol} {_mark(s)}".strip(),
            "forecast" if s.symbol == selected else "text",
        )
        for s in first
    ]
    margin = (np.ptp(x) or 1) / 10
    return Chart(
        layers,
        "Mean return ↑ risk →, both a year",
        look=look,
        x_range=(x.min() - margin, x.max() + margin),
        x_format=_percent,
        y_format=_percent,
    )


def _mark(of: ReturnSummary) -> str:
    return ", ".join(word for word, holds in (("old", of.old), ("short", of.short)) if holds)


def _shade(value: float, look: Look) -> Style:
    if not np.isfinite(value):
        return look.style("muted")
    tone = "price" if value > 0 else "ma10"
    if not look.tints:
        return look.style(tone if abs(value) >= 0.3 else "muted", bold=abs(value) >= 0.6)
    return look.style("text" if value > 0 else tone) + look.tint(tone, 0.5 * abs(value))


def _percent(value: float) -> str:
    return f"{value:z,.6g}%"

"""Daily sentiment and the number of headlines, against the price."""

from dataclasses import replace

import numpy as np

from stocktui.display import numbers
from stocktui.display.chart import Chart, Lines
from stocktui.display.layers import Columns, Label, Layer, Line, Points
from stocktui.display.look import Look
from stocktui.engine.features.history import History


def against_price(history: History, width: int, height: int, look: Look) -> Lines:
    """With room, three charts on one axis; without, marks on the price over the counts."""
    bars, last = history.bars, float(history.bars.close[-1])
    counts = history.outside.get("headlines", np.zeros(len(bars)))
    scores = np.where(counts > 0, history.outside.get("sentiment", 0.0), np.nan)
    frame = Chart(
        [], look=look, x_range=(-0.5, len(bars) - 0.5), gutter=len(numbers.price(last)) + 3, x_axis=False
    )
    marks: list[Layer] = [
        Points(np.where(scores > 0.15, bars.close, np.nan), "up", label="good news", mark="▲"),
        Points(np.where(scores < -0.15, bars.close, np.nan), "down", label="bad news", mark="▼"),
    ]
    rows = max(height // 6, 1)
    charts = [
        (
            replace(
                frame,
                layers=[Columns(counts), Label(-0.5, max(counts.max(), 1), "headlines", "muted")],
                y_ticks=False,
                y_range=(0, max(counts.max(), 1)),
                tags=[(max(counts.max(), 1), f"{counts.max():.0f}", "muted")],
                x_axis=True,
                times=bars.time,
            ),
            rows + 1,
        )
    ]
    if height >= 12:
        layers: list[Layer] = [
            Columns(np.fmax(scores, 0), "up"),
            Columns(np.fmin(scores, 0), "down"),
        ]
        layers.append(Label(-0.5, 1, "sentiment", "muted"))
        tags = [(1, "+1", "muted"), (-1, "-1", "muted")]
        charts.insert(0, (replace(frame, layers=layers, y_range=(-1, 1), y_ticks=False, tags=tags), 2 * rows))
    price = replace(
        frame,
        layers=[Line(bars.close), *marks],
        title=bars.symbol,
        tags=[(last, numbers.price(last), "price")],
    )
    charts.insert(0, (price, height - sum(rows for _, rows in charts)))
    return [line for chart, rows in charts for line in chart.lines(width, rows)]

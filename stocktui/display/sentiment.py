"""Daily sentiment and the number of headlines, against the price."""

from dataclasses import replace

import numpy as np

from stocktui.display import numbers
from stocktui.display.chart import Chart
from stocktui.display.headlines import LEAN
from stocktui.display.layers import Columns, Label, Layer, Line, Points
from stocktui.display.look import Look
from stocktui.display.tables import Lines
from stocktui.engine.analysis.charts import SentimentSeries


def against_price(series: SentimentSeries, width: int, height: int, look: Look) -> Lines:
    """Charts on one axis. Without room for sentiment's own, the marks on the price stand for it."""
    bars, scores, counts, last = series.bars, series.scores, series.counts, float(series.bars.close[-1])
    when = (
        "now" if series.live else f"{'last seen' if bars.unfinished else 'at the close of'} {bars.when(-1)}"
    )
    gutter = len(numbers.price(last)) + 3
    waiting = int((np.isnan(scores) & (counts > 0)).sum())
    unscored = f", {numbers.count(waiting, 'day')} not scored yet" if waiting else ""
    frame = Chart([], look=look, x_range=(-0.5, len(bars) - 0.5), gutter=gutter, x_axis=False)

    def strip(name: str, layers: list[Layer], low: float, high: float) -> Chart:
        tags = [(value, f"{value:.0f}", "muted") for value in (low, high)]
        named = [*layers, Label(-0.5, high, name, "muted")]
        return replace(frame, layers=named, y_range=(low, high), y_ticks=False, tags=tags)

    marked: list[Layer] = [
        Line(bars.close),
        Points(np.where(scores > LEAN, bars.close, np.nan), "up", label="good news", mark="▲"),
        Points(np.where(scores < -LEAN, bars.close, np.nan), "down", label="bad news", mark="▼"),
    ]
    price = replace(
        frame,
        layers=marked,
        title=f"{bars.symbol} {numbers.price(last)} {when}{unscored}",
        tags=[(last, numbers.price(last), "price")],
    )
    mood = strip("sentiment", [Columns(np.fmax(scores, 0), "up"), Columns(np.fmin(scores, 0), "down")], -1, 1)
    volume = strip("headlines", [Columns(counts)], 0, max(counts.max(), 1))
    rows = max(height // 6, 1)
    mood_rows = 2 * rows if height >= 12 else 0
    return [
        *price.lines(width, height - mood_rows - rows - 1),
        *mood.lines(width, mood_rows),
        *replace(volume, x_axis=True, times=bars.time).lines(width, rows + 1),
    ]

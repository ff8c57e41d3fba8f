"""A chart: layers with round axes and a legend, at any size."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby

import numpy as np
from numpy.typing import ArrayLike
from rich.console import Console, ConsoleOptions
from rich.segment import Segment

from stocktui.display import ticks
from stocktui.display.canvas import Canvas, Scale, xs
from stocktui.display.layers import Band, Candles, Columns, Label, Layer, Line, Points, Rule
from stocktui.display.look import Look
from stocktui.display.tables import Lines, Span, fit, segments, width_of
from stocktui.engine.market.bars import Times


@dataclass(frozen=True)
class Chart:
    """As a Rich renderable it fills the width, and takes `height` rows or else all that it is given."""

    layers: Sequence[Layer]
    title: str = ""  # Shown with the legend, in a row above the chart.
    height: int | None = None
    look: Look = field(default_factory=Look)
    times: Times | None = None  # Of x = 0, 1, 2..., for an axis of dates. Without it the axis is of numbers.
    x_axis: bool = True
    y_ticks: bool = True
    x_range: tuple[float, float] | None = None
    y_range: tuple[float, float] | None = None
    x_format: Callable[[float], str] | None = None
    y_format: Callable[[float], str] | None = None
    log: bool = False
    tags: Sequence[tuple[float, str, str]] = ()  # Values to point out on the y axis: value, text, tone.
    gutter: int | None = None  # The y axis's width, for lining up stacked charts.
    cursor: float | None = None

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Segment]:
        for line in self.lines(options.max_width, self.height or options.height or 12):
            yield from line
            yield Segment.line()

    def lines(self, width: int, height: int) -> Lines:
        legend = self._legend(width)
        head = [segments(fit(legend, width), self.look)] if legend and height > 3 else []
        rows = height - len(head) - self.x_axis
        x, y = self._scales()
        if rows < 1 or width < 12 or x is None or y is None:
            return head
        most = min(max(rows // 2, 2), 8)
        marks = (
            ticks.logarithmic(y.low, y.high, most)
            if y.log
            else ticks.numbers(y.low, y.high, most, self.y_format)
        )
        labels = [*((value, text, "muted") for value, text in marks if self.y_ticks), *self.tags]
        gutter = min(self.gutter or max((len(text) for _, text, _ in labels), default=0) + 2, width // 2)
        canvas = Canvas(width - gutter, rows, x, y, self.look)
        if self.cursor is not None:
            canvas.put((slice(None), canvas.column(self.cursor)), "┊", "muted")
        canvas.draw(self.layers)
        axis = {int(canvas.row(value)): [("┤ ", "faint"), (text, tone)] for value, text, tone in labels}
        body = [
            self._row(canvas, row) + segments(fit(axis.get(row, ("│", "faint")), gutter), self.look)
            for row in reversed(range(rows))
        ]
        return head + body + ([self._x_axis(canvas, width)] if self.x_axis else [])

    def _scales(self) -> tuple[Scale | None, Scale | None]:
        across: list[ArrayLike] = [[]]
        up: list[ArrayLike] = [[]]
        for layer in self.layers:
            if isinstance(layer, Line | Points | Columns):
                across.append(xs(layer.x, layer.y))
                up += [layer.y, [0.0] if isinstance(layer, Columns) else []]
            elif isinstance(layer, Band | Candles):
                across.append(xs(layer.x, layer.low))
                up += [layer.low, layer.high, layer.close if isinstance(layer, Candles) else []]
            elif isinstance(layer, Rule):
                up.append([layer.y])
        return _scale(self.x_range or np.concatenate(across)), _scale(
            self.y_range or np.concatenate(up), self.log
        )

    def _legend(self, width: int) -> list[Span]:
        legend = [(f" {self.title}  ", "text")] if self.title else []
        for layer in self.layers:
            if isinstance(layer, Candles | Rule | Label) or not layer.label:
                continue
            if isinstance(layer, Band):
                sample = ("▒" if layer.inner else "░", "forecast")
            else:
                sample = ("─" if isinstance(layer, Line) else getattr(layer, "mark", "▄") or "·", layer.tone)
            entry = [sample, (f" {layer.label}", "muted")]
            legend += [*entry, ("  ", "muted")] if width_of(legend + entry) <= width else []
        return [*legend[:-1], (legend[-1][0].rstrip(), legend[-1][1])] if legend else []

    def _row(self, canvas: Canvas, row: int) -> list[Segment]:
        text, line, start = self.look.spell("".join(canvas.text[row])), [], 0
        for (tone, behind), run in groupby(zip(canvas.tones[row], canvas.behind[row], strict=True)):
            end = start + len(list(run))
            line.append(Segment(text[start:end], self.look.style(tone, behind)))
            start = end
        return line

    def _x_axis(self, canvas: Canvas, width: int) -> list[Segment]:
        most = max(canvas.width // 9, 1)
        if self.times is None:
            marks = ticks.numbers(canvas.x.low, canvas.x.high, most, self.x_format)
        else:
            marks = ticks.dates(self.times, most)
        line = ""
        for value, text in marks:
            start = max(int(canvas.column(value)) - len(text) // 2, 0)
            if (start > len(line) or not line) and start + len(text) <= width:
                line = line.ljust(start) + text
        return segments([(line.ljust(width), "muted")], self.look)


def _scale(values: ArrayLike, log: bool = False) -> Scale | None:
    numbers = np.asarray(values, np.float64)
    numbers = numbers[np.isfinite(numbers)]
    if not len(numbers):
        return None
    low, high = float(numbers.min()), float(numbers.max())
    if high - low <= abs(high) * 1e-9:
        margin = abs(high) / 100 or 1
        low, high = low - margin, high + margin
    return Scale(low, high, log and low > 0)

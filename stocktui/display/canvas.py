"""Layers drawn into a grid of characters. The only importer of plotext."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import plotext
from numpy.typing import ArrayLike, NDArray

from stocktui.display.layers import Band, Candles, Columns, Label, Layer, Line, Points, Rule
from stocktui.display.look import Look
from stocktui.engine.market.bars import Floats, Ints

_PLOTEXT = threading.Lock()  # It has one figure for the whole process.
_MARKERS = {"braille": ("braille", 2, 4), "block": ("hd", 2, 2), "ascii": ("*", 1, 1)}


@dataclass(frozen=True)
class Scale:
    """The range of an axis."""

    low: float
    high: float
    log: bool = False

    def __call__(self, values: ArrayLike) -> Floats:
        """Where values fall: 0 at `low` and 1 at `high`."""
        ends, values = np.array([self.low, self.high]), np.asarray(values, np.float64)
        if self.log:
            ends, values = np.log(ends), np.log(np.where(values > 0, values, np.nan))
        return np.asarray((values - ends[0]) / (ends[1] - ends[0]))


def xs(x: ArrayLike | None, like: ArrayLike) -> Floats:
    return np.arange(np.size(like), dtype=np.float64) if x is None else np.asarray(x, np.float64)


class Canvas:
    """A grid of characters with their tones and backgrounds. Row 0 is the bottom one."""

    def __init__(self, width: int, height: int, x: Scale, y: Scale, look: Look) -> None:
        self.width, self.height, self.x, self.y, self.look = width, height, x, y, look
        self.text = np.full((height, width), " ")
        self.tones = np.full((height, width), "text", object)
        self.behind = np.full((height, width), None, object)

    def column(self, x: ArrayLike) -> Ints:
        return _cells(self.x(x), self.width)

    def row(self, y: ArrayLike) -> Ints:
        return _cells(self.y(y), self.height)

    def draw(self, layers: Sequence[Layer]) -> None:
        """Bands, rules and columns go behind lines and dots; candles, marks and labels in front."""
        for layer in layers:
            if isinstance(layer, Band):
                self._band(layer)
            elif isinstance(layer, Rule) and 0 <= self.y(layer.y) <= 1:
                self.put((self.row(layer.y), slice(None)), "┄", layer.tone)
            elif isinstance(layer, Columns):
                self._columns(layer)
        edged = [layer for layer in layers if isinstance(layer, Band) and layer.edged and self.look.tints]
        edges = [Line(edge, "edge", band.x) for band in edged for edge in (band.low, band.high)]
        series = (each for each in layers if isinstance(each, Line | Points))
        dotted = [each for each in series if isinstance(each, Line) or not each.mark]
        if edges or dotted:
            self._plot([*edges, *dotted])
        for layer in layers:
            if isinstance(layer, Candles):
                self._candles(layer)
            elif isinstance(layer, Points) and layer.mark:
                seen = np.isfinite(self.y(layer.y))
                self.put(
                    (self.row(layer.y)[seen], self.column(xs(layer.x, layer.y))[seen]), layer.mark, layer.tone
                )
        taken = np.zeros(self.text.shape, bool)
        for layer in layers:
            if isinstance(layer, Label):
                self._label(layer, taken)

    def put(self, where: object, text: ArrayLike, tone: str) -> None:
        self.text[where], self.tones[where] = text, tone  # type: ignore[call-overload]

    def _between(self, low: Ints, high: Ints) -> NDArray[np.bool_]:
        rows = np.arange(self.height)[:, None]
        return (rows >= low) & (rows <= high)

    def _plot(self, layers: Sequence[Line | Points]) -> None:
        marker, across, up = _MARKERS[self.look.glyphs]
        grid = across * self.width, up * self.height
        with _PLOTEXT:
            _clear_figure(self.width, self.height)
            for index, layer in enumerate(layers):
                x, y = _dots(self.x(xs(layer.x, layer.y)), self.y(layer.y), *grid, isinstance(layer, Line))
                # In ASCII the last line, which is the main one, must stand out without colour.
                mark = "." if marker == "*" and index < len(layers) - 1 else marker
                if len(x):  # A layer's colour is its index, by which its cells are found below.
                    plotext.scatter(x.tolist(), y.tolist(), marker=mark, color=index)
            plot = plotext.active().monitor
            plot.build_plot()
            text, owners = np.array(plot.matrix.marker), np.array(plot.matrix.fullground, object)
        if self.look.tints:  # A column stays whole behind a line that crosses it.
            self.behind = np.where((text != " ") & (self.text == "█"), self.tones, self.behind)
        for index, layer in enumerate(layers):
            self.put(owners == index, text[owners == index], layer.tone)

    def _band(self, band: Band) -> None:
        x, low, high = self.x(xs(band.x, band.low)), np.asarray(band.low, float), np.asarray(band.high, float)
        known = np.isfinite(low + high)
        if not known.any():
            return
        at = (np.arange(self.width) + 0.5) / self.width
        bottom, top = (np.interp(at, x[known], edge[known]) for edge in (low, high))
        half = 0.5 / self.width
        inside = (
            self._between(self.row(bottom), self.row(top))
            & (at > x[known][0] - half)
            & (at < x[known][-1] + half)
        )
        if self.look.tints:
            self.behind[inside] = f"band{band.inner:d}"
        else:
            self.put(inside, "▒" if band.inner else "░", "forecast")

    def _columns(self, layer: Columns) -> None:
        y, x = np.asarray(layer.y, np.float64), self.column(xs(layer.x, layer.y))
        zero = float(np.clip(self.y(0), 0, 1)) * self.height
        rows = np.arange(self.height)[:, None]
        for sign, glyphs in ((1, " ▁▂▃▄▅▆▇█"), (-1, "  ▔▀▀▀███")):
            tallest = np.zeros(self.width)
            np.fmax.at(tallest, x, sign * (self.y(y) * self.height - zero))
            # Each stands on the edge between rows that is nearest to zero.
            filled = tallest - (rows - round(zero) if sign > 0 else round(zero) - 1 - rows)
            eighths = np.ceil(np.clip(filled, 0, 1) * 8).astype(int) * ((rows >= round(zero)) == (sign > 0))
            self.put(eighths > 0, np.array(list(glyphs))[eighths[eighths > 0]], layer.tone)

    def _candles(self, candles: Candles) -> None:
        close = np.asarray(candles.close, np.float64)
        opened = np.where(np.isfinite(candles.open), candles.open, close)
        bottom, top = np.minimum(opened, close), np.maximum(opened, close)
        wick = self._between(self.row(np.fmin(candles.low, bottom)), self.row(np.fmax(candles.high, top)))
        body = self._between(self.row(bottom), self.row(top))
        columns = self.column(xs(candles.x, close))
        # A rise is hollow and a fall solid, so neither needs its colour.
        for which, solid, tone in ((close >= opened, "║", "up"), (close < opened, "┃", "down")):
            for part, glyph in ((wick, "│"), (body, solid)):
                rows, bars = np.nonzero(part & which)
                self.put((rows, columns[bars]), glyph, tone)

    def _label(self, label: Label, taken: NDArray[np.bool_]) -> None:
        text = list(label.text[: self.width])
        column = int(self.column(label.x))
        if label.y is not None:
            column = column + 2 if column + 2 + len(text) <= self.width else column - 1 - len(text)
        column = min(max(column, 0), self.width - len(text))
        wanted = 0 if label.y is None else int(self.row(label.y))
        for row in (wanted, wanted + 1, wanted - 1):
            where = (row, slice(column, column + len(text)))
            if 0 <= row < self.height and not taken[where].any():
                taken[row, max(column - 1, 0) : column + len(text) + 1] = True
                return self.put(where, text, label.tone)
        return None


def _clear_figure(width: int, height: int) -> None:
    """Leaves plotext's figure empty, with no frame or ticks, and both axes from 0 to 1."""
    plotext.clear_figure()
    plotext.limit_size(False, False)
    plotext.plot_size(width, height)
    plotext.frame(False)
    plotext.xticks([])
    plotext.yticks([])
    plotext.xlim(0, 1)
    plotext.ylim(0, 1)


def _cells(fractions: Floats, count: int) -> Ints:
    return np.asarray(np.clip(np.nan_to_num(fractions) * count, 0, count - 1), np.int64)


def _dots(x: Floats, y: Floats, across: int, up: int, joined: bool) -> tuple[Floats, Floats]:
    """Each dot that a series lights, once. plotext can join points too, but is slow for each of them."""
    x, y = x * across, y * up
    if joined and len(x) > 1:
        sound = np.flatnonzero(np.isfinite(x[1:] + x[:-1] + y[1:] + y[:-1]))
        dx, dy = np.diff(x)[sound], np.diff(y)[sound]
        steps = np.minimum(np.ceil(np.maximum(abs(dx), abs(dy))), across + up).astype(np.int64) + 1
        stretch = np.repeat(np.arange(len(sound)), steps)
        along = (np.arange(steps.sum()) - np.repeat(steps.cumsum() - steps, steps)) / steps[stretch]
        x = np.append(x, x[sound][stretch] + along * dx[stretch])
        y = np.append(y, y[sound][stretch] + along * dy[stretch])
    inside = (x >= 0) & (x <= across) & (y >= 0) & (y <= up)
    lit = np.zeros((across, up), bool)
    lit[_cells(x[inside] / across, across), _cells(y[inside] / up, up)] = True
    columns, rows = np.nonzero(lit)
    return columns / max(across - 1, 1), rows / max(up - 1, 1)

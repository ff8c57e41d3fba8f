"""The metrics of many symbols' bars at once. No value depends on a later bar."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from stocktui.engine.features import indicators
from stocktui.engine.features.exogenous import latest_known
from stocktui.engine.market.bars import Bars, Floats, Ints

_YEAR = 365 * 86_400  # Seconds.
_VOLUME_BARS = 20
_ROUNDING = 1e-12  # Two figures this close are equal: an average of equal closes is not above them.


def compare(operator: np.ufunc, left: Floats, right: Floats) -> Floats:
    """1 where a comparison holds, 0 where it does not, and NaN where either side is missing."""
    difference = left - right
    held = operator(np.where(abs(difference) <= _ROUNDING * abs(left), 0, difference), 0)
    return np.where(np.isnan(difference), np.nan, held)


class Panel:
    """Series side by side: a row for each, ending in the last column, with NaN before its first bar.

    Each public method is the term of that name in `vocabulary`, and gives an array of the panel's `shape`.
    """

    def __init__(self, series: Sequence[Bars], benchmark: Bars | None = None) -> None:
        self.shape = (len(series), max([1, *map(len, series)]))
        self._series, self._benchmark = series, benchmark
        self._fields: dict[str, Floats] = {}

    def close(self) -> Floats:
        return self._field("close")

    price = close

    def open(self) -> Floats:
        return self._field("open")

    def high(self) -> Floats:
        return self._field("high")

    def low(self) -> Floats:
        return self._field("low")

    def volume(self) -> Floats:
        return self._field("volume")

    def sma(self, n: int, x: Floats | None = None) -> Floats:
        return indicators.moving_average(self.close() if x is None else x, n)

    def ema(self, n: int, x: Floats | None = None) -> Floats:
        return indicators.exponential_average(self.close() if x is None else x, n)

    def rsi(self, n: int) -> Floats:
        return indicators.rsi(self.close(), n)

    def atr(self, n: int) -> Floats:
        return indicators.average_true_range(self.high(), self.low(), self.close(), n)

    def change(self, n: int) -> Floats:
        return _percent(self.close(), self.ago(n))

    def gap(self) -> Floats:
        return _percent(self.open(), self.ago(1))

    def from_high(self) -> Floats:
        return _percent(self.close(), self._best_of_year(np.fmax(self.high(), self.close())))

    def from_low(self) -> Floats:
        return _percent(self.close(), -self._best_of_year(-np.fmin(self.low(), self.close())))

    def relative_volume(self) -> Floats:
        return self.volume() / self.ago(1, self.sma(_VOLUME_BARS, self.volume()))

    def strength(self, n: int) -> Floats:
        if not (benchmark := self._benchmark):
            return np.full(self.shape, np.nan)
        close, days = np.ascontiguousarray(benchmark.close), np.ascontiguousarray(benchmark.time)
        theirs = self._stack([_on_same_days(close, days, bars) for bars in self._series])
        return self.change(n) - _percent(theirs, self.ago(n, theirs))

    def macd(self) -> Floats:
        return indicators.macd(self.close())[0]

    def macd_signal(self) -> Floats:
        return indicators.macd(self.close())[1]

    def highest(self, n: int, x: Floats | None = None) -> Floats:
        return indicators.rolling(np.maximum, self.high() if x is None else x, n)

    def lowest(self, n: int, x: Floats | None = None) -> Floats:
        return indicators.rolling(np.minimum, self.low() if x is None else x, n)

    def ago(self, n: int, x: Floats | None = None) -> Floats:
        return indicators.lagged(self.close() if x is None else x, n)

    def crosses_above(self, a: Floats, b: Floats) -> Floats:
        above = compare(np.greater, a, b)
        return above * (1 - self.ago(1, above))

    def crosses_below(self, a: Floats, b: Floats) -> Floats:
        return self.crosses_above(b, a)

    def abs(self, x: Floats) -> Floats:
        return np.abs(x)

    def min(self, a: Floats, b: Floats) -> Floats:
        return np.minimum(a, b)

    def max(self, a: Floats, b: Floats) -> Floats:
        return np.maximum(a, b)

    def _field(self, name: str) -> Floats:
        if name not in self._fields:
            self._fields[name] = self._stack([bars.rows[name] for bars in self._series])
        return self._fields[name]

    def _stack(self, rows: Sequence[Any]) -> Floats:
        stacked = np.full(self.shape, np.nan)
        for place, values in zip(stacked, rows, strict=True):
            place[len(place) - len(values) :] = values
        return stacked

    def _best_of_year(self, values: Floats) -> Floats:
        """The highest of the last 52 weeks, by date. It is missing until there are bars for that long."""
        lengths = self._stack([_bars_in_year(bars.time.view(np.int64).copy()) for bars in self._series])
        ends = np.flatnonzero(lengths > 0)  # In the rows laid end to end; no window leaves its own row.
        windows = lengths.ravel()[ends].astype(np.int64)
        best, highest, span = np.full(values.size, np.nan), values.ravel(), 1
        shortest, longest = (windows.min(), windows.max()) if len(ends) else (0, 0)
        while span <= longest:  # Two stretches of `span` bars cover any window up to twice that.
            if shortest < 2 * span:
                fits = (span <= windows) & (windows < 2 * span)
                end = ends[fits]
                best[end] = np.maximum(highest[end - span + 1], highest[end - windows[fits] + 1])
            highest = np.maximum(highest[:-span], highest[span:])  # Of the stretch that starts at each bar.
            span *= 2
        return best.reshape(self.shape)


def _bars_in_year(seconds: Ints) -> Ints:
    """How many bars the 52 weeks up to each have. 0 until the series is that long."""
    counts = np.zeros(len(seconds), np.int64)
    first = seconds.searchsorted(seconds[0] + _YEAR) if len(seconds) else 0
    counts[first:] = (
        np.arange(first, len(seconds)) + 1 - seconds.searchsorted(seconds[first:] - _YEAR, "right")
    )
    return counts


def _percent(value: Floats, base: Floats) -> Floats:
    return 100 * (value - base) / abs(base)


def _on_same_days(close: Floats, days: Any, bars: Bars) -> Floats:
    """A daily close for each of the bars. An intraday bar has none, since its day's close is yet to come."""
    return np.full(len(bars), np.nan) if bars.interval != "1d" else latest_known(close, days, bars.time)

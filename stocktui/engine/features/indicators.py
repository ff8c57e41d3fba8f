"""Technical indicators on plain arrays. Each value uses only its own bar and earlier ones; warm-up is NaN."""

from itertools import accumulate

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from stocktui.engine.market.bars import Floats

_BAND_BARS, _BAND_DEVIATIONS = 20, 2.0
_RSI_BARS = 14
_MACD_FAST, _MACD_SLOW, _MACD_SIGNAL = 12, 26, 9


def moving_average(values: Floats, length: int) -> Floats:
    average = np.full(len(values), np.nan)
    if len(values) >= length:
        average[length - 1 :] = sliding_window_view(values, length).mean(axis=1)
    return average


def bollinger(close: Floats) -> tuple[Floats, Floats, Floats]:
    """The lower band, the moving average and the upper band."""
    middle = moving_average(close, _BAND_BARS)
    variance = np.maximum(moving_average(close**2, _BAND_BARS) - middle**2, 0)
    width = _BAND_DEVIATIONS * np.sqrt(variance)
    return middle - width, middle, middle + width


def bollinger_position(close: Floats) -> Floats:
    """The close's place in its bands: 0 at the lower, 1 at the upper, and 0.5 for a flat price."""
    lower, middle, upper = bollinger(close)
    flat = upper - lower <= 1e-6 * np.abs(middle)
    return _ratio_or_half(close - lower, np.where(flat, 0, upper - lower))


def rsi(close: Floats) -> Floats:
    """Wilder's relative strength index, from 0 to 100; 50 for a price that has not moved."""
    change = np.diff(close, prepend=np.nan)
    gain = _exponential_smoothing(np.maximum(change, 0), _RSI_BARS, 1 / _RSI_BARS)
    movement = _exponential_smoothing(np.abs(change), _RSI_BARS, 1 / _RSI_BARS)
    return 100 * _ratio_or_half(gain, movement)


def macd(close: Floats) -> tuple[Floats, Floats, Floats]:
    """The MACD line, its signal line and the histogram between them."""
    line = exponential_average(close, _MACD_FAST) - exponential_average(close, _MACD_SLOW)
    signal = exponential_average(line, _MACD_SIGNAL)
    return line, signal, line - signal


def exponential_average(values: Floats, length: int) -> Floats:
    return _exponential_smoothing(values, length, 2 / (length + 1))


def _ratio_or_half(part: Floats, whole: Floats) -> Floats:
    shares = np.full(len(part), 0.5)
    np.divide(part, whole, out=shares, where=whole != 0)
    return shares


def _exponential_smoothing(values: Floats, length: int, weight: float) -> Floats:
    """A running average that starts from the mean of the first `length` values, and skips missing ones."""
    smooth = np.full(len(values), np.nan)
    known = np.flatnonzero(np.isfinite(values))
    if len(known) >= length:
        start, rest = float(values[known[:length]].mean()), values[known[length:]].tolist()
        steps = accumulate(rest, lambda level, value: level + weight * (value - level), initial=start)
        smooth[known[length - 1 :]] = list(steps)
    return smooth

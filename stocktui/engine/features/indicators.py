"""Technical indicators on plain arrays. Each value uses only its own bar and earlier ones; warm-up is NaN."""

from itertools import accumulate

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from stocktui.engine.market.bars import Floats


def moving_average(values: Floats, length: int) -> Floats:
    average = np.full(len(values), np.nan)
    if len(values) >= length:
        average[length - 1 :] = sliding_window_view(values, length).mean(axis=1)
    return average


def bollinger(close: Floats, length: int = 20, width: float = 2.0) -> tuple[Floats, Floats, Floats]:
    """The lower band, the moving average and the upper band."""
    middle = moving_average(close, length)
    variance = np.maximum(moving_average(close**2, length) - middle**2, 0)
    reach = width * np.sqrt(variance)
    return middle - reach, middle, middle + reach


def bollinger_position(close: Floats) -> Floats:
    """0 at the lower band and 1 at the upper; 0.5 where a flat price has closed the bands."""
    lower, middle, upper = bollinger(close)
    flat = upper - lower <= 1e-6 * np.abs(middle)
    return _share(close - lower, np.where(flat, 0, upper - lower))


def rsi(close: Floats, length: int = 14) -> Floats:
    """Wilder's relative strength index, from 0 to 100; 50 for a price that has not moved."""
    change = np.diff(close, prepend=np.nan)
    gain = _smoothed(np.maximum(change, 0), length, 1 / length)
    movement = _smoothed(np.abs(change), length, 1 / length)
    return 100 * _share(gain, movement)


def macd(close: Floats, fast: int = 12, slow: int = 26, signal: int = 9) -> tuple[Floats, Floats, Floats]:
    """The MACD line, its signal line and the histogram between them."""
    line = exponential_average(close, fast) - exponential_average(close, slow)
    trigger = exponential_average(line, signal)
    return line, trigger, line - trigger


def exponential_average(values: Floats, length: int) -> Floats:
    return _smoothed(values, length, 2 / (length + 1))


def _share(part: Floats, whole: Floats) -> Floats:
    shares = np.full(len(part), 0.5)
    np.divide(part, whole, out=shares, where=whole != 0)
    return shares


def _smoothed(values: Floats, length: int, weight: float) -> Floats:
    """Starts from the mean of the first `length` values, and steps over missing ones."""
    smooth = np.full(len(values), np.nan)
    known = np.flatnonzero(np.isfinite(values))
    if len(known) >= length:
        start, rest = float(values[known[:length]].mean()), values[known[length:]].tolist()
        steps = accumulate(rest, lambda level, value: level + weight * (value - level), initial=start)
        smooth[known[length - 1 :]] = list(steps)
    return smooth

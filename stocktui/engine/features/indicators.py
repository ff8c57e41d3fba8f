"""Technical indicators along an array's last axis. No value uses a later bar, and warm-up is NaN."""

import math
from functools import reduce

import numpy as np

from stocktui.engine.market.bars import Floats

_BAND_BARS, _BAND_DEVIATIONS = 20, 2.0
_RSI_BARS = 14
_MACD_FAST, _MACD_SLOW, _MACD_SIGNAL = 12, 26, 9
_LOG_SMALLEST = math.log(1e-200)


def lagged(values: Floats, bars: int) -> Floats:
    """The values as they were so many bars before."""
    earlier = np.full(values.shape, np.nan)
    earlier[..., bars:] = values[..., :-bars]
    return earlier


def rolling(combine: np.ufunc, values: Floats, length: int) -> Floats:
    """The sum, maximum or minimum of the last `length` values, from windows that double in size."""
    result, count = np.full(values.shape, np.nan), values.shape[-1] - length + 1
    parts, span = [], 1
    while span <= length and count > 0:
        if length & span:
            parts.append(values[..., length % span :][..., :count])
        if 2 * span <= length:
            values = combine(values[..., :-span], values[..., span:])
        span *= 2
    if parts:
        result[..., length - 1 :] = reduce(combine, parts)
    return result


def moving_average(values: Floats, length: int) -> Floats:
    return rolling(np.add, values, length) / length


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


def rsi(close: Floats, length: int = _RSI_BARS) -> Floats:
    """Wilder's relative strength index, from 0 to 100; 50 for a price that has not moved."""
    change = close - lagged(close, 1)
    gain, movement = _exponential_smoothing(
        np.stack([np.maximum(change, 0), abs(change)]), length, 1 / length
    )
    return 100 * _ratio_or_half(gain, movement)


def average_true_range(high: Floats, low: Floats, close: Floats, length: int) -> Floats:
    """Wilder's. The first bar's true range is its own."""
    before = lagged(close, 1)
    true_range = np.where(np.isnan(high - low), np.nan, np.fmax(high, before) - np.fmin(low, before))
    return _exponential_smoothing(true_range, length, 1 / length)


def macd(close: Floats) -> tuple[Floats, Floats, Floats]:
    """The MACD line, its signal line and the histogram between them."""
    line = exponential_average(close, _MACD_FAST) - exponential_average(close, _MACD_SLOW)
    signal = exponential_average(line, _MACD_SIGNAL)
    return line, signal, line - signal


def exponential_average(values: Floats, length: int) -> Floats:
    return _exponential_smoothing(values, length, 2 / (length + 1))


def _ratio_or_half(part: Floats, whole: Floats) -> Floats:
    shares = np.full(part.shape, 0.5)
    np.divide(part, whole, out=shares, where=whole != 0)
    return shares


def _exponential_smoothing(values: Floats, length: int, weight: float) -> Floats:
    """A running average that starts from the mean of the first `length` values, and skips missing ones."""
    if weight == 1:
        return values.copy()
    known = np.isfinite(values)
    count = known.cumsum(axis=-1, dtype=np.int32)
    decays = np.maximum(count - length, 0)  # How often the level has decayed so far.
    added = np.where(known, values, 0) * np.where(decays > 0, weight, 1 / length)
    # Each level is the last one decayed, plus what is added. A cumulative sum solves that for a whole
    # block, which ends before what is left of its first level is too small for a float.
    block = max(min(int(_LOG_SMALLEST / math.log(1 - weight)), values.shape[-1]), 1)
    powers, smooth = (1 - weight) ** np.arange(block + 1), np.empty(values.shape)
    for start in range(0, values.shape[-1], block):
        part, before = np.s_[..., start : start + block], np.s_[..., start - 1 : start]
        left = powers.take(decays[part] - decays[before] if start else decays[part])
        smooth[part] = left * ((smooth[before] if start else 0) + (added[part] / left).cumsum(axis=-1))
    return np.where(known & (count >= length), smooth, np.nan)

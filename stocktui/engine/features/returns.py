"""Log returns, past and coming. There is none across two segments, or from or to a price of 0 or less."""

from collections.abc import Sequence

import numpy as np

from stocktui.engine.market.bars import Bars, Floats, Ints


def log(values: Floats) -> Floats:
    """The natural log, with NaN for what is not positive."""
    return np.log(np.where(values > 0, values, np.nan))


def past(bars: Bars) -> Floats:
    """Each bar's return from the close before it."""
    returns = np.diff(log(bars.close), prepend=np.nan)
    returns[1:][np.diff(bars.segment) != 0] = np.nan
    return returns


def ahead(bars: Bars, origins: Ints, horizons: Sequence[int] | Ints) -> Floats:
    """The return after the close of each origin, shaped (origin, horizon). NaN where it is yet to come."""
    start = origins[:, None]
    wanted = start + np.asarray(horizons)
    end = np.minimum(wanted, len(bars) - 1)
    returns = log(bars.close[end]) - log(bars.close[start])
    return np.where((end == wanted) & (bars.segment[end] == bars.segment[start]), returns, np.nan)

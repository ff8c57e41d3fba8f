"""The mean size of a forecast move, which is what a straddle prices."""

from statistics import NormalDist

import numpy as np

from stocktui.engine.forecast.baselines import NORMAL_QUANTILES
from stocktui.engine.market.bars import Floats

_SCORES = np.array([NormalDist().inv_cdf((part + 0.5) / 400) for part in range(400)])  # Equally likely.
_BELOW = np.clip(NORMAL_QUANTILES.searchsorted(_SCORES) - 1, 0, len(NORMAL_QUANTILES) - 2)
_ALONG = (_SCORES - NORMAL_QUANTILES[_BELOW]) / np.diff(NORMAL_QUANTILES)[_BELOW]


def mean_move(returns: Floats) -> Floats:
    """The mean size of the move, as a share of the price, from quantiles of the log return.

    The return is normal between two quantiles, as in `chance_above`, and goes on so past the outer ones.
    """
    outcomes = returns[..., _BELOW] + _ALONG * np.diff(returns)[..., _BELOW]
    return np.asarray(abs(np.expm1(outcomes)).mean(axis=-1))

"""Series from elsewhere, lined up with a symbol's bars so that no bar knows of anything after its close."""

from collections.abc import Sequence

import numpy as np

from stocktui.engine.market.bars import Floats, Times


def daily_sentiment(known: Sequence[int], scores: Sequence[float], ends: Times) -> tuple[Floats, Floats]:
    """The mean score of each bar's headlines (0 without any), and their count. The bars close at `ends`.

    A headline belongs to the first close after it was surely out.
    """
    closes, times = ends.astype(np.int64), np.asarray(known, np.int64)
    bar = np.searchsorted(closes, times, side="right")
    # The first bar would otherwise take in all that came before the history.
    kept = (bar < len(closes)) & (times >= closes[0] - 86_400)
    counts = np.bincount(bar[kept], minlength=len(closes)).astype(np.float64)
    totals = np.bincount(bar[kept], np.asarray(scores, np.float64)[kept], minlength=len(closes))
    return totals / np.maximum(counts, 1), counts


def latest_known(values: Floats, known: Times, ends: Times, days: int = 7) -> Floats:
    """The last of `values` that was known by each bar's close. NaN if it came out over `days` before."""
    index = np.searchsorted(known, ends, side="right") - 1
    fresh = (index >= 0) & (ends - known[index] <= np.timedelta64(days, "D"))
    return np.where(fresh, values[index], np.nan)

"""Splits that a vendor lists but has not applied."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from stocktui.engine.market.bars import PRICES, Bars, Floats, Ints
from stocktui.engine.market.split_events import Split
from stocktui.engine.runtime.context import Note

_SMALLEST = math.log(1.045)  # A smaller split cannot be told from a day's move.
_UNMISTAKABLE = math.log(1.9)


def apply_splits(bars: Bars, splits: Iterable[Split], note: Note) -> Bars:
    """Adjusts what comes before each split whose step still shows. The bars are oldest first."""
    splits = sorted(split for split in splits if 0 < split[1] < math.inf)
    if not splits:
        return bars
    bars = replace(bars, rows=bars.rows.copy())
    priced = np.flatnonzero((bars.close > 0) & np.isfinite(bars.close))
    places = np.searchsorted(bars.time[priced], np.array([day for day, _ in splits], "M8[s]"))
    applied = []
    for (day, ratio), at in zip(splits, places.tolist(), strict=True):
        if first := _step(bars, priced, at, ratio):
            for name in (*PRICES, "dividend"):
                bars.rows[name][:first] /= ratio
            bars.volume[:first] *= ratio
            applied.append(f"{ratio:g}:1 on {day}" if ratio > 1 else f"1:{1 / ratio:.4g} on {day}")
    if applied:
        which = (
            f"a split of {applied[0]}"
            if len(applied) == 1
            else f"{len(applied)} splits, the last {applied[-1]}"
        )
        note(f"{bars.symbol}: adjusted earlier prices for {which}")
    return bars


def implied_splits(bars: Bars, adjusted: Floats) -> list[Split]:
    """The splits shown by a close that steps by a round ratio while the vendor's adjusted close does not."""
    known = np.flatnonzero((bars.close > 0) & (adjusted > 0))
    factors = bars.close[known] / adjusted[known]
    steps = factors[:-1] / factors[1:]
    splits = []
    for at in np.flatnonzero((steps > 1.45) | (steps < 1 / 1.45)):
        size = max(steps[at], 1 / steps[at])
        ratio = round(size * 2) / 2
        # A spin-off's ratio is not round, and 100 is more often pence against pounds.
        if abs(size / ratio - 1) < 0.01 and not 95 < ratio < 105:
            splits.append((bars.days[known[at + 1]].item(), ratio if steps[at] > 1 else 1 / ratio))
    return splits


def _step(bars: Bars, priced: Ints, at: int, ratio: float) -> int | None:
    """The first bar on the new basis, if those before `priced[at]` are still on the old one."""
    size = math.log(ratio)
    if abs(size) < _SMALLEST:
        return None
    # Vendors' dates can be a bar out, and a weekly bar starts before the day of its split.
    for near in (at, at - 1, at + 1) if abs(size) > _UNMISTAKABLE else (at,):
        if 0 < near < len(priced) and (at < len(priced) or bars.interval.endswith(("wk", "mo"))):
            fall = math.log(bars.close[priced[near - 1]]) - math.log(bars.close[priced[near]])
            if abs(fall - size) < min(abs(size) / 3, 0.7):
                return int(priced[near - 1]) + 1
    return None

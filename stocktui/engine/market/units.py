"""Prices that switch between pence and pounds, or cents and rand, within one series."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from stocktui.engine.market import symbols
from stocktui.engine.market.bars import PRICES, Bars, Floats, Ints
from stocktui.engine.runtime.context import Note

_TWO_UNITS = (".L", ".IL", ".JO", ".TA")  # Markets that quote in hundredths.
# How far the day's own move may take a step from 100. Less is allowed where a switch is unlikely.
_SLACK, _SLACK_ELSEWHERE = 1.5, 1.15
_NEAR = 10  # Bars on either side of a step that show what it was.


def one_unit(bars: Bars, price: float | None, note: Note) -> Bars:
    """Otherwise clean bars, all in the unit of `price`, a current quote, or else of the latest of them."""
    if not len(bars) or symbols.asset_class(bars.symbol.upper()) == "crypto":  # Coins do lose 99% in a day.
        return bars
    likely = bars.symbol.upper().endswith(_TWO_UNITS)
    slack = _SLACK if likely else _SLACK_ELSEWHERE
    levels = np.cumsum(_switches(bars, slack, likely))
    # One stray last row does not decide the unit.
    levels -= int(np.median(levels[-3:])) if len(bars) > 2 else levels[-1]
    if price and (likely or levels.any()):
        levels += _hundreds(bars.close[-1:] / 100.0 ** levels[-1], np.array([price]), _SLACK)[0]
    closes = _scaled(bars.close, levels)
    # A figure can be in the other unit by itself. One that is near the close before it is a real move.
    before = np.append(closes[0], closes[:-1])
    changed, rows = levels != 0, bars.rows
    for name in (*PRICES, "dividend"):
        powers = levels
        if name in ("open", "high", "low"):
            own = _hundreds(bars.rows[name], closes, _SLACK)
            if own.any() or levels.any():
                stray = (own == _hundreds(bars.rows[name], before, _SLACK)) & (likely | (closes > 0.01))
                as_it_is = np.abs(bars.rows[name] / closes - 1) < _SLACK - 1
                powers = np.where(stray & (own != 0), own, np.where(as_it_is, 0, levels))
        if powers.any():
            rows = rows.copy() if rows is bars.rows else rows
            rows[name] = _scaled(rows[name], powers)
            changed |= powers != 0
    if changed.any():
        first, last = bars.days[changed][[0, -1]]
        span = (
            f"the bar of {first}" if changed.sum() == 1 else f"{changed.sum():,} bars from {first} to {last}"
        )
        note(f"{bars.symbol}: repaired {span}, 100 times out (a switch of unit, as from pence to pounds)")
    return replace(bars, rows=rows)


def _scaled(values: Floats, powers: Ints) -> Floats:
    if not powers.any():
        return values
    return np.where(powers > 0, values / 100.0 ** np.abs(powers), values * 100.0 ** np.abs(powers))


def _hundreds(values: Floats, beside: Floats, slack: float) -> Ints:
    """1 where a value is about 100 times the one beside it, -1 where about a hundredth, else 0."""
    with np.errstate(all="ignore"):
        ratios = values / beside
    above, below = ((ratios > size / slack) & (ratios < size * slack) for size in (100, 0.01))
    return above.astype(np.int64) - below


def _switches(bars: Bars, slack: float, likely: bool) -> NDArray[np.int64]:
    """For each bar, the step in unit since the bar before."""
    steps = np.append(0, _hundreds(bars.close[1:], bars.close[:-1], slack))
    places = np.flatnonzero(steps)
    places = places[bars.segment[places] == bars.segment[places - 1]]
    if not likely:  # At a hundredth of a cent, one tick can be such a step.
        places = places[np.minimum(bars.close[places], bars.close[places - 1]) > 0.005]
    # No market undoes such a move within days.
    undone = (np.diff(places) <= _NEAR) & (steps[places[1:]] != steps[places[:-1]])
    switches = np.zeros_like(steps)
    for number, at in enumerate(places):
        if undone[max(number - 1, 0) : number + 1].any() or not _is_real(bars, at, likely):
            switches[at] = steps[at]
    return switches


def _is_real(bars: Bars, at: int, likely: bool) -> bool:
    """Whether the trading round a step of 100 shows a crash or a reverse split."""
    bar, before, after = bars.rows[at], bars[max(at - _NEAR, 0) : at], bars[at : at + _NEAR]
    if bar["low"] <= bar["close"] <= bar["high"] and bar["high"] > 2 * bar["low"]:
        return True
    if bars.time[at] - bars.time[at - 1] > np.timedelta64(100, "D"):
        return True
    usual, since = (volume[volume > 0] for volume in (before.volume, after.volume))
    if len(usual) and len(since):
        if bar["close"] < before.close[-1] and since[0] > 10 * np.median(usual):
            return True
        if bar["close"] > before.close[-1] and np.median(since) < np.median(usual) / 10:
            return True
    moves = np.abs(after.close[1:] / after.close[:-1] - 1)
    return not likely and len(moves) > 0 and bool(np.median(moves) > 0.1)

"""The one step between every source of bars and the store."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from stocktui.engine.market.bars import PRICES, Bars
from stocktui.engine.market.split_events import Split
from stocktui.engine.market.splits import apply_splits
from stocktui.engine.market.units import one_unit
from stocktui.engine.runtime.context import Note, no_note


def clean(bars: Bars, note: Note = no_note, splits: Iterable[Split] = (), price: float | None = None) -> Bars:
    """Bars that are fit to chart and to model, with a note for each kind of repair.

    `splits` are those that the vendor lists, applied or not. `price` is a current quote, which settles the
    unit. The bars given are not changed, and cleaning the result changes nothing.
    """
    bars = _one_bar_a_time(bars, note)
    _blank_false_figures(bars, note)
    bars = one_unit(apply_splits(bars, splits, note), price, note)
    _widen_ranges(bars, note)
    return bars


def _one_bar_a_time(bars: Bars, note: Note) -> Bars:
    """A copy, oldest first, with the last row that has a close for each time."""
    dated = np.flatnonzero(~np.isnat(bars.time))
    rows = bars.rows.take(dated[np.argsort(bars.time[dated].view(np.int64), kind="stable")])
    given = replace(bars, rows=rows)
    priced = np.isfinite(given.close) & (given.close != 0)
    kept = np.flatnonzero(priced)
    repeated = np.zeros(len(rows), bool)
    repeated[kept[:-1]] = given.time[kept[:-1]] == given.time[kept[1:]]
    _report(given, ~priced, "left out {} with no close", "row", note)
    _report(given, repeated, "left out {} that a later one repeats", "row", note)
    rows["dividend"][~(np.isfinite(given.dividend) & (given.dividend > 0))] = 0
    dropped = ~priced | repeated
    if not dropped.any():
        return given
    bars = given[~dropped]
    # A dividend outlives its row: it goes to the bar of that time, or the next.
    for row in rows[dropped & (given.dividend > 0)]:
        heir = np.searchsorted(bars.time, row["time"])
        if heir < len(bars) and bars.dividend[heir] == 0:
            bars.dividend[heir] = row["dividend"]
    return bars


def _blank_false_figures(bars: Bars, note: Note) -> None:
    blanked = np.zeros(len(bars), bool)
    for values in (bars.open, bars.high, bars.low):
        false = (values == 0) | np.isinf(values)
        values[false] = np.nan
        blanked |= false
    _report(bars, blanked, "{} had 0 or infinity for an open, high or low, now missing", "bar", note)
    false = (bars.volume < 0) | np.isinf(bars.volume)
    bars.volume[false] = np.nan
    _report(bars, false, "{} had an impossible volume, now missing", "bar", note)
    if not (bars.volume > 0).any():  # How vendors write that a currency pair or an index has none.
        bars.volume[:] = np.nan


def _widen_ranges(bars: Bars, note: Note) -> None:
    """Widens each high and low to take in the other prices. The close, which all rests on, stays."""
    highest, lowest = bars.close, bars.close
    for name in PRICES:
        highest, lowest = np.fmax(highest, bars.rows[name]), np.fmin(lowest, bars.rows[name])
    too_low, too_high = bars.high < highest, bars.low > lowest
    bars.high[too_low], bars.low[too_high] = highest[too_low], lowest[too_high]
    _report(
        bars, too_low | too_high, "widened the high or low of {} to take in the open and close", "bar", note
    )


def _report(bars: Bars, which: NDArray[np.bool_], message: str, noun: str, note: Note) -> None:
    if count := np.count_nonzero(which):
        last = bars.days[which][-1]
        what, when = (f"1 {noun}", last) if count == 1 else (f"{count:,} {noun}s", f"the last on {last}")
        note(f"{bars.symbol}: {message.format(what)} ({when})")

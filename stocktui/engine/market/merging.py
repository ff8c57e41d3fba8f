"""Joining newly fetched bars to stored ones, so that a poorer answer costs nothing that was known."""

import math
from dataclasses import replace
from datetime import date, datetime

import numpy as np

from stocktui.engine.market.bars import PRICES, Bars, Floats, Times
from stocktui.engine.market.calendars import Calendar
from stocktui.engine.market.quote import Quote

OVERLAP = 5  # Stored bars that are fetched again, to see whether the past has been rewritten.
_MONTH = 21  # Bars.
_SAME = 0.002  # Prices within this share of each other agree.
_PLAUSIBLE = 0.15  # A quote farther than this from the last close may be in other shares.


def rewritten_by(old: Bars, new: Bars, before: date | None = None) -> float | None:
    """What the bars that two series share were divided by. None if they share none.

    It goes by the first few, or by a month of them `before` a day. A minority that changed are corrections.
    """
    times, ratios = _ratios(old.finished(), new)
    end = max(int(times.searchsorted(np.datetime64(before))) if before else 0, OVERLAP)
    ratios = ratios[max(end - _MONTH, 0) : end]
    if not len(ratios):
        return None
    return 1 if np.isclose(ratios, 1, rtol=_SAME).mean() > 0.5 else float(np.median(ratios))


def joined(old: Bars, new: Bars, rewritten: bool = False) -> Bars:
    """The new bars, with the old ones and the old figures that they lack.

    If the past was `rewritten`, each old bar that stays is scaled as its neighbour was.
    """
    if old.time[-1] < new.time[-1]:
        old = old.finished()  # The close of a bar that was still forming is no close.
    rows = old.rows.copy()
    times, ratios = _ratios(old.finished(), new)
    if rewritten and len(times):
        factors = ratios[np.maximum(times.searchsorted(old.time, side="right") - 1, 0)]
        for name in (*PRICES, "dividend"):
            rows[name] /= factors
        rows["volume"] *= factors

    fresh = new.rows.copy()
    _, in_old, in_new = np.intersect1d(old.time, new.time, assume_unique=True, return_indices=True)
    agree = np.isclose(rows["close"][in_old], new.close[in_new], rtol=_SAME)
    for name in ("open", "high", "low", "volume"):
        blank = agree & (np.nan_to_num(fresh[name][in_new]) == 0)
        fresh[name][in_new[blank]] = rows[name][in_old[blank]]

    kept = np.delete(rows, in_old)
    # Cleaning hands the dividend of a row without prices to the next bar, where it would now count twice.
    for row in kept[(kept["dividend"] > 0) & (kept["time"] < new.time[-1])]:
        heir = fresh[new.time.searchsorted(row["time"])]
        if math.isclose(heir["dividend"], row["dividend"], rel_tol=_SAME):
            heir["dividend"] = 0

    whole = np.concatenate([kept, fresh])
    unfinished = old.unfinished if len(old) and old.time[-1] > new.time[-1] else new.unfinished
    return replace(new, rows=whole[np.argsort(whole["time"], kind="stable")], unfinished=unfinished)


def with_quoted_day(bars: Bars, quote: Quote, calendar: Calendar, now: datetime) -> Bars:
    """Daily bars with one more from the quote, if that is of the very next session and they lack it."""
    finished = bars.finished()
    if bars.unfinished and quote.state == "open" and bars.days[-1].item() >= quote.day:
        return bars
    if not len(finished) or not math.isclose(quote.price, finished.close[-1], rel_tol=_PLAUSIBLE):
        return bars
    if calendar.after(finished.days[-1], 1)[0] != np.datetime64(quote.day):
        return bars
    if calendar.last_open(quote.time) < calendar.close_of(finished.days[-1]):
        return bars  # A fund's price can be stamped on the morning after its day.
    figures = {"high": quote.high, "low": quote.low, "volume": quote.volume}
    last = Bars.of(
        bars.symbol, "1d", [quote.day], close=quote.price, **{k: v for k, v in figures.items() if v}
    )
    unfinished = quote.state == "open" or now < calendar.close_of(quote.day)
    return replace(bars, rows=np.concatenate([finished.rows, last.rows]), unfinished=unfinished)


def _ratios(old: Bars, new: Bars) -> tuple[Times, Floats]:
    """The times that two series share, and the old close over the new at each."""
    times, in_old, in_new = np.intersect1d(old.time, new.time, assume_unique=True, return_indices=True)
    return times, old.close[in_old] / new.close[in_new]

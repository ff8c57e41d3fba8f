from dataclasses import replace
from datetime import date

import numpy as np

from stocktui.engine.features.history import History
from stocktui.engine.market.bars import PRICES, Bars
from stocktui.engine.market.calendars import Calendar
from stocktui.engine.market.earnings import Report

_DAYS = np.arange(np.datetime64("2000-01-03"), np.datetime64("2040-01-01"))
_DAYS = _DAYS[np.is_busday(_DAYS)]
WEEKDAYS = Calendar("24/5", _DAYS, _DAYS.astype("M8[s]"), (_DAYS + np.timedelta64(1, "D")).astype("M8[s]"))
FRIDAY = date(2026, 3, 27)


def wander(days=400, seed=0, symbol="WALK", earnings=None, daily=0.015):
    """A random walk up to FRIDAY, with the highs and lows of a path through each day."""
    rng = np.random.default_rng(seed)
    path = 100 * np.exp(rng.normal(0, daily / 4, days * 16).cumsum()).reshape(days, 16)
    times = np.busday_offset(FRIDAY, np.arange(1 - days, 1))
    prices = {"open": path[:, 2], "high": path[:, 2:].max(1), "low": path[:, 2:].min(1), "close": path[:, -1]}
    return History(
        Bars.of(symbol, "1d", times, volume=rng.lognormal(14, 0.3, days), **prices), WEEKDAYS, earnings
    )


def changed(history, **columns):
    rows = history.bars.rows.copy()
    for name, values in columns.items():
        rows[name] = values
    return replace(history, bars=replace(history.bars, rows=rows))


def scaled(history, factor):
    return changed(history, **{name: history.bars.rows[name] * factor for name in PRICES})


def quarterly(last, count=8, when="after_close"):
    return tuple(
        Report(date.fromordinal(last.toordinal() - 91 * back), when) for back in reversed(range(count))
    )


def last(history):
    return np.array([len(history) - 1])


def width(step):
    low, high = step.range(80)
    return np.log(high / low)

"""Sharing a forecast's variance out among the nights, sessions and reports that lie ahead of it."""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import median

import numpy as np
from numpy.typing import NDArray

from stocktui.engine.features import returns
from stocktui.engine.features.history import History
from stocktui.engine.features.reactions import EarningsReactions
from stocktui.engine.forecast.result import Forecast, Step
from stocktui.engine.forecast.targets import reports_between, target_times
from stocktui.engine.forecast.trading_period import ALL_DAY, USUAL_SESSION, TradingPeriod, session_weight
from stocktui.engine.market import intervals, symbols
from stocktui.engine.market.bars import ONE_DAY, Floats, Ints, Times, as_dates
from stocktui.engine.market.earnings import Report
from stocktui.engine.runtime import limits

_SPARE = 5  # Bars past the longest horizon, for a price that is later than the next close.
_HORIZONS = np.arange(1, limits.HORIZON + _SPARE + 1)
_YEAR = 250
# A report also stirs the session after it: by this share of a small one, and by at most so many usual days.
_STIR, _MOST_STIR = 0.65, 4.5
_UNSETTLED = 0.08  # The share of a report's gap that comes between its release and the open. Not measured.
_MOST_SKEW, _MOST_DRIFT = 0.13, 0.022  # Those of shares in the long run.
# Seconds. A report with no hour is taken to be out so long after the close, or before the open.
_AFTER_CLOSE, _BEFORE_OPEN = 1_800, 3_600


def with_periods(forecast: Forecast, history: History) -> Forecast:
    """The forecast with all that its paths are made of. `history` ends at the bar that it is from."""
    build = _of_intraday_bars if history.bars.intraday else _of_days
    last = forecast.steps[-1]
    low, high = np.log(np.array(last.range(90)) / last.median).tolist()
    skew = -1.8 * (high + low) / (high - low or 1)  # What makes the paths' 90% range as lopsided.
    # However sure a model is of a direction, the paths get no more than the base rate.
    drift = math.log(last.median / forecast.close) / (last.deviation * math.sqrt(last.horizon) or 1)
    return replace(
        forecast,
        periods=build(forecast, history),
        skew=round(min(max(skew, 0.0), _MOST_SKEW), 6),
        drift=min(max(drift, 0.0), _MOST_DRIFT),
    )


def _of_days(forecast: Forecast, history: History) -> tuple[TradingPeriod, ...]:
    calendar, last = history.calendar, np.array([len(history) - 1])
    firsts = target_times(history, last, np.append(_HORIZONS, _HORIZONS[-1] + 1))[0].astype("M8[D]")
    days = firsts[:-1]
    if history.bars.interval != "1d":
        days = calendar.after(firsts[0] - ONE_DAY, int((firsts[-1] - firsts[0]) / ONE_DAY))
        days = days[days < firsts[-1]]
    bar = firsts.searchsorted(days, "right")
    opens, closes, lunch_starts, lunch_ends = (times.astype(np.int64) for times in calendar.hours_on(days))
    starts = np.append(forecast.price_time.timestamp(), closes[:-1])
    ends = days.astype(np.int64)
    before = np.append(history.bars.days[-1].astype(np.int64), ends[:-1])
    if history.bars.interval == "1d":
        due = EarningsReactions.of(history.earnings).chance(before, ends) > 1e-9
        ordinary, jump = _variances(forecast.steps, due)
    else:
        before[0] = ends[0] - 1
        whole, _ = _variances(forecast.steps, np.zeros(len(_HORIZONS), bool))
        ordinary, jump = whole[bar - 1] / np.bincount(bar)[bar], np.zeros(len(days))
    minutes = (closes - opens - (lunch_ends - lunch_starts)) / 60
    even = median((closes - opens).tolist()) >= ALL_DAY
    share = 1.0 if even else _session_share(history)
    shortened = session_weight(0, minutes) / session_weight(0, median(minutes.tolist()))  # By a half day.
    lunches = [
        pair if pair[0] < pair[1] else None
        for pair in zip(lunch_starts.tolist(), lunch_ends.tolist(), strict=True)
    ]
    stir = _STIR * jump * ordinary / (ordinary + _STIR * jump / _MOST_STIR + 1e-30)
    return tuple(
        map(
            TradingPeriod,
            bar.tolist(),
            as_dates(firsts[bar - 1], intraday=False),
            starts.tolist(),
            opens.tolist(),
            closes.tolist(),
            lunches,
            [even] * len(days),
            ordinary.tolist(),
            ((1 - share) * ordinary + _UNSETTLED * (jump - stir)).tolist(),
            (share * shortened * ordinary + stir).tolist(),
            ((1 - _UNSETTLED) * (jump - stir)).tolist(),
            _releases(history.earnings or (), days, starts, opens),
            reports_between(history, before, ends),
        )
    )


def _of_intraday_bars(forecast: Forecast, history: History) -> tuple[TradingPeriod, ...]:
    bars, calendar = history.bars, history.calendar
    targets = target_times(history, np.array([len(bars) - 1]), _HORIZONS)[0]
    opens = targets.astype(np.int64)
    closes = calendar.bar_ends(targets, bars.interval).astype(np.int64)
    starts = np.append(forecast.price_time.timestamp(), closes[:-1])
    variance, _ = _variances(forecast.steps, np.zeros(len(_HORIZONS), bool))
    # The first bar after a pause holds a gap, and as much of the session's variance as the clock gives it.
    first = 1 - session_weight(min(intervals.seconds(bars.interval) / 60, 390), 390) / session_weight(0, 390)
    gap = (opens > starts) * (1 - USUAL_SESSION) / (1 - USUAL_SESSION + USUAL_SESSION * first)
    days = np.append(bars.days[-1], targets.astype("M8[D]")).astype(np.int64)
    return tuple(
        map(
            TradingPeriod,
            _HORIZONS.tolist(),
            as_dates(targets, intraday=True),
            starts.tolist(),
            opens.tolist(),
            closes.tolist(),
            [None] * len(opens),
            [True] * len(opens),
            variance.tolist(),
            (gap * variance).tolist(),
            ((1 - gap) * variance).tolist(),
            [0.0] * len(opens),
            opens.tolist(),
            reports_between(history, days[:-1], days[1:]),
        )
    )


def _variances(steps: Sequence[Step], due: NDArray[np.bool_]) -> tuple[Floats, Floats]:
    """The ordinary variance of each bar ahead, and what the model adds to it where a report is `due`."""
    horizons, totals = [0, *(step.horizon for step in steps)], [0, *(step.deviation**2 for step in steps)]
    added = np.diff(np.interp(np.append(0, _HORIZONS), horizons, totals))
    forecast = horizons[-1] >= _HORIZONS
    quiet = added[forecast & ~due & (added > 0)]
    usual = median(quiet.tolist()) if len(quiet) else totals[-1] / horizons[-1]
    # Where one model stands in for another, a longer range can be the narrower.
    added = np.where(forecast & (added > 0), added, usual)
    ordinary = np.where(due, np.minimum(added, usual), added)
    return ordinary, added - ordinary


def _session_share(history: History) -> float:
    """The share of a day's variance that falls between the open and the close, going by the last year."""
    bars = history.bars[-_YEAR:]
    # A future opens in the evening.
    if bars.interval != "1d" or symbols.asset_class(bars.symbol) == "future":
        return USUAL_SESSION
    days = bars.days.astype(np.int64)
    session = (returns.log(bars.close) - returns.log(bars.open))[1:]
    gap = returns.past(bars)[1:] - session
    known = np.isfinite(gap) & ~EarningsReactions.of(history.earnings).inside(days[:-1], days[1:])
    sizes = np.array([abs(session[known]).sum(), abs(gap[known]).sum()]) ** 2
    if not sizes.all():
        return USUAL_SESSION
    trust = known.sum() / (known.sum() + 10)
    shown = min(0.2 + 0.7 * sizes[0] / sizes.sum(), 0.85)  # A year's share goes only so far in the next.
    return float(trust * shown + (1 - trust) * USUAL_SESSION)


def _releases(reports: Sequence[Report], days: Times, starts: Floats, opens: Ints) -> list[float]:
    """When a report that a day reacts to is out. One whose hour is in doubt is out only at the open."""
    released = opens.astype(float)
    for report in reports:
        late = report.when == "after_close"
        if report.when == "unknown" or abs((report.day - days[0].item()).days) > 60:
            continue
        index = int(days.searchsorted(np.datetime64(report.day), "right" if late else "left"))
        if index < len(days) and (report.day - days[index].item()).days > -5:
            stated = report.time.timestamp() if report.time else 0
            usual = starts[index] + _AFTER_CLOSE if late else opens[index] - _BEFORE_OPEN
            # Yahoo gives the closing hour itself for a report that is only known to come after it.
            released[index] = stated if starts[index] < stated <= opens[index] else usual
    return list(released.tolist())

"""The alerts that read bars: expressions and trailing stops."""

from collections.abc import Mapping, Sequence
from datetime import date

import numpy as np

from stocktui.engine.analysis.expressions import read_expression, stored_expression
from stocktui.engine.analysis.screener import Screener, bars_needed, is_current, last_values
from stocktui.engine.analysis.snapshots import SymbolSnapshot
from stocktui.engine.market.bars import Bars, Floats
from stocktui.engine.watch.alerts.alert import Alert, AlertState, Trail
from stocktui.engine.watch.alerts.conditions import AlertReading, fresh_quote

_LOOK_BACK = 30  # Bars in which a condition is seen to have lapsed, though no check was running then.


def on_expression(
    alert: Alert, snapshots: Sequence[SymbolSnapshot], before: Mapping[str, AlertState], screener: Screener
) -> list[AlertReading | None]:
    if (condition := stored_expression(alert.expression)) is None:
        return [None] * len(snapshots)
    length = bars_needed([condition]) + _LOOK_BACK if condition.reads_bars else 0
    series = [screener.bars(each, length) for each in snapshots]
    scaled = series if alert.shares == 1 else [bars.scaled(alert.shares) for bars in series]
    expressions = [condition, *map(read_expression, condition.metrics)]
    values = last_values(expressions, scaled, screener.benchmark([condition], length), snapshots, _LOOK_BACK)
    readings: list[AlertReading | None] = []
    for row, (snapshot, bars) in enumerate(zip(snapshots, series, strict=True)):
        quote = fresh_quote(snapshot)
        if quote is None or not snapshot.split_consistent or (length and not is_current(bars, snapshot)):
            readings.append(None)
            continue
        crossing = _crossing(
            values[0, row], bars, quote.day, before.get(snapshot.symbol, AlertState()).crossing
        )
        figures = zip(condition.metrics, values[1:, row, -1].tolist(), strict=True)
        told = ", ".join(f"{name} is {_figure(value)}" for name, value in figures if value == value)
        readings.append(
            AlertReading(AlertState(crossing), f"passes {alert.condition}: {told}".removesuffix(": "))
        )
    return readings


def _crossing(passed: Floats, bars: Bars, today: date, fired_on: str | None) -> str | None:
    """The day on which the alert fired for the condition's present run, by its values on the last bars."""
    if np.isnan(passed[-1]):  # A value can be missing for a moment, as while a headline is being scored.
        return fired_on if fired_on == str(today) else None
    if not passed[-1]:
        return None
    lapsed = bars.days[-_LOOK_BACK:][passed[_LOOK_BACK - min(len(bars), _LOOK_BACK) :] == 0]
    return str(today) if fired_on is None or (len(lapsed) and str(lapsed[-1]) >= fired_on) else fired_on


def on_trailing(
    percent: float, short: bool, snapshot: SymbolSnapshot, trail: Trail | None, screener: Screener
) -> AlertReading | None:
    """The reading of a trailing stop. It trails the quotes seen and, after its first day, the bars too."""
    quote, sign = fresh_quote(snapshot), -1 if short else 1
    if quote is None or quote.price <= 0 or not snapshot.split_consistent:
        return None
    bars = screener.bars(snapshot, max((quote.day - trail.anchor).days, 0) + 5 if trail else 2)
    if len(bars) < 2 or not is_current(bars, snapshot) or bars.close.min() <= 0:
        return None
    if trail is None or sign * trail.best < 0 or not bars.between(end=trail.anchor):
        trail = Trail(bars.when(-2), quote.day, sign * quote.price / float(bars.close[-2]))
    anchor = float(bars.between(end=trail.anchor).close[-1])
    trail = trail._replace(best=max(trail.best, sign * quote.price / anchor))
    later = bars[len(bars.between(end=trail.since)) :]
    extremes = np.fmax(sign * later.close, sign * (later.low if short else later.high))
    best = abs(float(extremes.max(initial=trail.best * anchor)))
    stop = float(f"{best * (1 - sign * percent / 100):.12g}")
    message = (
        f"is at {quote.price:,.10g}, {abs(100 * (quote.price / best - 1)):.1f}% from its "
        f"{'low' if short else 'high'} of {_figure(best)}: the trailing stop was {_figure(stop)}"
    )
    return AlertReading(
        AlertState("crossed" if sign * quote.price <= sign * stop else None, trail), message, stop
    )


def _figure(value: float) -> str:
    return f"{value:,.2f}".removesuffix(".00") if abs(value) >= 2 else f"{value:.4g}"

"""What accuracy.py sets against the shipped model beside GARCH: HAR, and the options market's volatility."""

import numpy as np
import pandas as pd

from stocktui.engine.features import returns
from stocktui.engine.features.reactions import EarningsReactions
from stocktui.engine.features.volatility import Rolling, Volatility
from stocktui.engine.forecast.baselines import NORMAL_QUANTILES
from stocktui.engine.forecast.result import HEADLINE_HORIZONS, LEVELS

HORIZONS = np.array(HEADLINE_HORIZONS)
YEAR = 252  # Bars.


def report_chance(history, origins, bars):
    """The chance that a reaction to earnings falls in the next so many bars."""
    days = np.append(history.bars.days, history.calendar.after(history.bars.days[-1], bars)).astype(int)
    return EarningsReactions.of(history.earnings).chance(days[origins], days[origins + bars])


def reacted(history):
    return np.append(0, report_chance(history, np.arange(len(history) - 1), 1))


def har_inputs(history):
    """Corsi's HAR, on the size of gaps and of ranges over 1, 5, 22 and 250 days without a report."""
    volatility, ordinary = Volatility.of(history.bars), 1 - reacted(history)
    sizes = [Rolling(size, ordinary) for size in (abs(volatility.gap), volatility.high_low)]
    means = [size.mean(bars, size.mean(250), 0.01) for size in sizes for bars in (1, 5, 22, 250)]
    return np.log(np.column_stack(means) + 0.001)


class ImpliedVolatility:
    """A file of `symbol,date,iv`: the yearly volatility of the call nearest the price, 13 to 48 days out."""

    def __init__(self, path):
        table = pd.read_csv(path, parse_dates=["date"], index_col="date")
        self.series = dict(iter(table.groupby("symbol")["iv"]))

    def daily(self, history):
        """A day's deviation at each bar. NaN where the file has none."""
        return self.series[history.bars.symbol].reindex(history.bars.days).to_numpy() / np.sqrt(YEAR)

    def normal(self, history, origins):
        """Quantiles as traders read them off: a normal that widens by the root of time."""
        return (self.daily(history)[origins, None] * np.sqrt(HORIZONS))[..., None] * NORMAL_QUANTILES

    def inputs(self, history):
        """The volatility, and whether a report inflates it surely, probably or possibly."""
        near = (report_chance(history, np.arange(len(history)), bars) for bars in (9, 20, 33))
        return np.column_stack([np.log(self.daily(history)), *near])


class Regression:
    """A range whose log width is linear in some inputs, widened for a report by the size of past ones.

    One fit serves all symbols. Its shape is that of the fitted years' returns over their widths.
    """

    def __init__(self, inputs, histories, origins):
        self._inputs = inputs
        self._slopes, self._shapes = [], []
        known = [self._known(*each) for each in zip(histories, origins, strict=True)]
        rows, jumps, chances = map(np.concatenate, zip(*known, strict=True))
        pairs = list(zip(histories, origins, strict=True))
        happened = np.concatenate([returns.ahead(history.bars, own, HORIZONS) for history, own in pairs])
        for at, horizon in enumerate(HORIZONS):
            sizes = np.concatenate(
                [Rolling(Volatility.of(each.bars).size).mean(horizon)[own + horizon] for each, own in pairs]
            )
            sound = np.isfinite(rows.sum(axis=1) + happened[:, at]) & (sizes > 0)
            ordinary = sound & (chances[:, at] == 0)
            self._slopes.append(np.linalg.lstsq(rows[ordinary], np.log(sizes[ordinary]))[0])
            scaled = happened[:, at] / self._width(rows, jumps, chances, at)
            self._shapes.append([np.quantile(scaled[kind], LEVELS) for kind in (ordinary, sound & ~ordinary)])

    def quantiles(self, history, origins):
        rows, jumps, chances = self._known(history, origins)
        found = [
            self._width(rows, jumps, chances, at)[:, None] * np.where(chances[:, at, None], report, ordinary)
            for at, (ordinary, report) in enumerate(self._shapes)
        ]
        return np.stack(found, axis=1)

    def _known(self, history, origins):
        """At each origin: the inputs, the mean size of past reactions, and each horizon's chance of one."""
        move = abs(returns.past(history.bars))
        jumps = Rolling(move, reacted(history)).mean(1_000, 3 * Rolling(move).mean(250), 2)
        chances = np.column_stack([report_chance(history, origins, horizon) for horizon in HORIZONS])
        return (
            np.column_stack([np.ones(len(origins)), self._inputs(history)[origins]]),
            jumps[origins],
            chances,
        )

    def _width(self, rows, jumps, chances, at):
        ordinary = np.exp(2 * rows @ self._slopes[at]) * (HORIZONS[at] - chances[:, at])
        return np.sqrt(ordinary + chances[:, at] * jumps**2)

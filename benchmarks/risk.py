"""Scores total risk on random portfolios of symbols that the model never saw.

docs/research/portfolio-risk.md has the figures.

    python -m benchmarks.risk DATA [--from 2023] [--to 2026] [--portfolios 15]

DATA holds prices/universe and prices/earnings.csv. The same amounts are held at every close.
"""

import argparse
import tempfile
import warnings
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
from arch import arch_model

from stocktui.engine.engine import Engine
from stocktui.engine.features.histories import InputFiles
from stocktui.engine.forecast import scores
from stocktui.engine.forecast.result import HEADLINE_HORIZONS, LEVELS
from stocktui.engine.portfolio.risk import risk_model
from stocktui.engine.runtime.home import Home

HORIZONS = np.array(HEADLINE_HORIZONS)
KINDS = {"5 long": (5, 0), "12 long": (12, 0), "30 long": (30, 0), "12, a third short": (12, 4)}


def load(data, first, last):
    """Every fifth symbol's history, and its quantiles, which are made once for all the portfolios."""
    prices = data / "prices"
    paths = sorted((prices / "universe").iterdir(), key=lambda path: path.name.split(".csv")[0])[::5]
    with tempfile.TemporaryDirectory() as folder:
        engine, files = Engine.open("offline", Home.at(Path(folder))), InputFiles(prices / "earnings.csv")
        whole = (engine.histories.load(path, files=files)[0] for path in paths)
        histories = [history[: len(history.bars.between(end=last))] for history in whole]
        histories = [history for history in histories if len(history.bars.between(end=first)) > 500]
        quantiles = {}
        for history in histories:
            origins = np.arange(len(history.bars.between(end=first)) - 160, len(history))
            quantiles[history.bars.symbol] = found = np.full(
                (len(history), len(HORIZONS), len(LEVELS)), np.nan
            )
            found[origins] = engine.forecasts.log_returns(history, origins, HEADLINE_HORIZONS)
    return histories, quantiles


def portfolios(histories, size, shorts, count):
    chance = np.random.default_rng([size, shorts])
    for _ in range(count):
        amounts = chance.uniform(500, 1_500, size) * np.where(np.arange(size) < shorts, -1, 1)
        yield [histories[at] for at in chance.choice(len(histories), size, replace=False)], amounts


def garch(histories, amounts, days):
    """The yardstick, from arch alone: GARCH(1,1)-t on the portfolio's profits, fitted on 2,500 days."""
    closes = pd.concat([pd.Series(each.bars.close, each.bars.days) for each in histories], axis=1, sort=True)
    profits = closes.pct_change().dropna() @ amounts
    known = profits.index.searchsorted(days[0], "right")
    profits, known = profits.iloc[max(known - 2_500, 0) :], min(known, 2_500)
    unit = profits.iloc[:known].std()
    model = arch_model(profits / unit, dist="t")
    with warnings.catch_warnings(action="ignore"):
        fit = model.fit(last_obs=known, disp="off", show_warning=False)
    daily = fit.forecast(horizon=HORIZONS[-1], start=known - 1).variance.reindex(days).to_numpy()
    spread = np.sqrt(daily.cumsum(axis=1)[:, HORIZONS - 1, None])
    return unit * (
        fit.params["mu"] * HORIZONS[:, None]
        + spread * model.distribution.ppf(list(LEVELS), [fit.params["nu"]])
    )


def figures(ours, theirs, happened):
    """For each horizon: the loss saved, the days inside the 80% range, and those past the 1-in-20 loss."""
    rows = []
    for at in range(len(HORIZONS)):
        due = np.isfinite(happened[:, at] + theirs[:, at, 0])
        own, other, actual = ours[due, at], theirs[due, at], happened[due, at]
        saved = 1 - scores.pinball(own, actual).mean() / scores.pinball(other, actual).mean()
        rows.append([saved, scores.coverage(own, actual, 80), np.mean(actual < own[:, LEVELS.index(0.05)])])
    return 100 * np.array(rows)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--from", dest="first", type=int, default=2023, help="the first year")
    parser.add_argument("--to", dest="last", type=int, default=date.today().year, help="the last year")
    parser.add_argument("--portfolios", type=int, default=15, help="of each kind")
    options = parser.parse_args()
    first = date(options.first, 1, 1)
    histories, quantiles = load(options.data, first, date(options.last, 12, 31))

    def stored(history, origins, _horizons):
        return quantiles[history.bars.symbol][origins]

    print(f"{len(histories)} symbols. At 1, 5 and 20 days, in per cent:\n")
    print("| Portfolios | Loss saved against GARCH-t | 80% range held | Past the 1-in-20 loss |")
    print("|---|---|---|---|")
    means = {}
    for kind, (size, shorts) in KINDS.items():
        results = []
        for held, amounts in portfolios(histories, size, shorts, options.portfolios):
            model = risk_model(held, stored, HEADLINE_HORIZONS, first)
            results.append(
                figures(model.quantiles(amounts), garch(held, amounts, model.days), model.profits(amounts))
            )
        means[kind] = np.mean(results, axis=0)
    for kind, mean in (means | {"All": np.mean(list(means.values()), axis=0)}).items():
        print(
            f"| {kind} | "
            + " | ".join(", ".join(f"{each:.1f}" for each in column) for column in mean.T)
            + " |"
        )


if __name__ == "__main__":
    main()

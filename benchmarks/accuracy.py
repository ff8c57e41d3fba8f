"""Scores the shipped model on symbols and years that it never saw.

docs/research/forecast-model.md has the figures.

    python benchmarks/accuracy.py DATA [--from 2023] [--to 2026] [--model FILE]

DATA/prices holds universe, core, unusual, earnings.csv and implied_volatility.csv.gz.
"""

import argparse
import tempfile
import warnings
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import records
import rivals
from arch import arch_model

from stocktui.engine.engine import Engine
from stocktui.engine.features import returns
from stocktui.engine.features.histories import InputFiles
from stocktui.engine.features.reactions import EarningsReactions
from stocktui.engine.forecast import saved_models as models
from stocktui.engine.forecast import scores
from stocktui.engine.forecast.baselines import Baseline
from stocktui.engine.forecast.ranges import RangeModel
from stocktui.engine.forecast.result import HEADLINE_HORIZONS, LEVELS
from stocktui.engine.forecast.saved_models import SHIPPED
from stocktui.engine.runtime.home import Home

HORIZONS = np.array(HEADLINE_HORIZONS)


def origins_from(history, first):
    return np.arange(len(history) - len(history.bars.between(first)), len(history) - 1)


def garch(history, origins):
    """The yardstick, from arch alone: GARCH(1,1)-t with a constant mean, fitted once on 2,500 days."""
    start = max(origins[0] - 2_500, 1)
    model = arch_model(100 * returns.past(history.bars)[start:], dist="t")
    with warnings.catch_warnings(action="ignore"):
        fit = model.fit(last_obs=origins[0] - start, disp="off", show_warning=False)
    daily = fit.forecast(horizon=HORIZONS[-1], start=origins[0] - start).variance.to_numpy()
    daily = daily[origins - origins[0]]
    spread = np.sqrt(daily.cumsum(axis=1)[:, HORIZONS - 1, None])
    shape = model.distribution.ppf(list(LEVELS), [fit.params["nu"]])
    return (fit.params["mu"] * HORIZONS[:, None] + spread * shape) / 100


def cells(values, spec):
    return "".join(format(value, f">8{spec}") for value in values)


def held(pairs, percent):
    """At each horizon, over all the pairs of quantiles and outcomes."""
    quantiles, happened = map(np.concatenate, zip(*pairs, strict=True))
    due = np.isfinite(happened + quantiles[..., 0]).T
    return [scores.coverage(quantiles[rows, at], happened[rows, at], percent) for at, rows in enumerate(due)]


def fitted(inputs, histories, first, cutoff):
    """A rival, fitted from the year `first` to the model's own cut-off."""
    cut = [history[: len(history.bars.between(end=cutoff))] for history in histories]
    cut = [history for history in cut if len(history) > rivals.YEAR]
    return rivals.Regression(
        inputs, cut, [origins_from(each, date(first, 1, 1))[: -HORIZONS[-1]] for each in cut]
    )


def on_unseen_symbols(model, har, histories, first):
    contenders = {
        "ewma": lambda history, origins: Baseline("ewma").quantiles(history, origins, HORIZONS),
        "HAR, earnings": har.quantiles,
        "prices alone": lambda history, origins: model.quantiles(
            replace(history, earnings=None), origins, HORIZONS
        ),
        "with dates": lambda history, origins: model.quantiles(history, origins, HORIZONS),
        # As in live use when Yahoo gives no past dates.
        "next date only": lambda history, origins: next_date_only(model, history, origins),
    }
    against_garch(contenders, histories, [origins_from(history, first) for history in histories])


def on_symbols_with_options(model, har, implied, histories, first):
    """Only the days that have an implied volatility count."""
    contenders = {
        "implied, normal": implied.normal,
        "implied, fitted": fitted(implied.inputs, histories, 2018, model.cutoff).quantiles,
        "HAR, earnings": har.quantiles,
        "with dates": lambda history, origins: model.quantiles(history, origins, HORIZONS),
    }
    origins = [origins_from(history, first) for history in histories]
    origins = [
        own[np.isfinite(implied.daily(each)[own])] for each, own in zip(histories, origins, strict=True)
    ]
    print()
    against_garch(contenders, histories, origins)
    records.straddles(model, histories, origins, implied)


def against_garch(contenders, histories, origins):
    happened, reacted = [], []
    for history, own in zip(histories, origins, strict=True):
        days = history.bars.days.astype(int)
        happened.append(returns.ahead(history.bars, own, HORIZONS))
        reacted.append(EarningsReactions.of(history.earnings).chance(days[own], days[own + 1]) == 1)
    print(f"{len(histories)} symbols, {sum(map(np.sum, reacted))} reports with a known hour")
    print(f"{'':15}{'gain at 1, 5, 20':>24}{'won':>8}{'80% held':>24}{'95% held':>24}{'reports':>8}")
    yardstick = None
    for name, forecast in ({"GARCH(1,1)-t": garch} | contenders).items():
        pairs = list(zip(map(forecast, histories, origins), happened, strict=True))
        losses = np.array([np.nansum(scores.pinball(*pair), axis=0) for pair in pairs])
        yardstick = losses if yardstick is None else yardstick
        gains = 1 - losses / yardstick
        on_reports = held([(q[rows], y[rows]) for (q, y), rows in zip(pairs, reacted, strict=True)], 80)[0]
        shares = [np.mean(gains[:, 0] > 0), *held(pairs, 80), *held(pairs, 95), on_reports]
        print(f"{name:15}{cells(gains.mean(axis=0), '.2%')}{cells(shares, '.1%')}")


def next_date_only(model, history, origins):
    """Each forecast is told of the first report that is still to be reacted to, and of no other."""
    reports = history.earnings or ()
    reactions = [report.day + timedelta(0 if report.when == "before_open" else 1) for report in reports]
    coming = np.searchsorted(np.array(reactions, "M8[D]"), history.bars.days[origins], "right")
    told = (
        (replace(history, earnings=reports[at : at + 1] or None), coming == at) for at in np.unique(coming)
    )
    return np.concatenate([model.quantiles(own, origins[rows], HORIZONS) for own, rows in told])


def other_series(model, histories, first):
    print(f"\n{'':15}{'bars':>8}{'80% held':>24}{'from closes alone':>24}")
    for history in histories:
        origins, rows = origins_from(history, first), history.bars.rows.copy()
        rows["open"] = rows["high"] = rows["low"] = rows["volume"] = np.nan
        if len(origins) > 2 * HORIZONS[-1]:
            happened = returns.ahead(history.bars, origins, HORIZONS)
            both = (history, replace(history, bars=replace(history.bars, rows=rows)))
            shares = (held([(model.quantiles(each, origins, HORIZONS), happened)], 80) for each in both)
            print(f"{history.bars.symbol:15}{len(origins):8}", *(cells(own, ".1%") for own in shares), sep="")


def published_test(model, histories):
    """The last 39 days to March 2025, on which the published LSTMs report their MAPE."""
    print(f"\n{'MAPE %':15}{'median':>8}{'no-change':>10}")
    for whole in histories:
        history = whole[: len(whole.bars.between(end=date(2025, 3, 31)))]
        origins = np.arange(len(history) - 40, len(history) - 1)
        forecasts = {
            each.name: each.quantiles(history, origins, [1]) for each in (model, Baseline("no-change"))
        }
        ours, theirs = scores.score(history, origins, [1], forecasts)
        print(f"{history.bars.symbol:15}{ours.mape:8.3f}{theirs.mape:10.3f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--from", dest="first", type=int, default=2023, help="the first year")
    parser.add_argument("--to", dest="last", type=int, default=date.today().year, help="the last year")
    parser.add_argument("--model", type=Path, default=SHIPPED, help="another fit of quantile-lstm")
    options = parser.parse_args()
    prices, first = options.data / "prices", date(options.first, 1, 1)
    saved = models.read(options.model)
    model = RangeModel(saved)
    if first <= model.cutoff:
        parser.error(f"the model has seen the days up to {model.cutoff}")

    with tempfile.TemporaryDirectory() as folder:
        engine = Engine.open("offline", Home.at(Path(folder)))

        def load(paths):
            found = (
                engine.histories.load(path, files=InputFiles(prices / "earnings.csv"))[0] for path in paths
            )
            return [history[: len(history.bars.between(end=date(options.last, 12, 31)))] for history in found]

        universe = load(sorted((prices / "universe").iterdir(), key=lambda path: path.name.split(".csv")[0]))
        unseen = universe[::5]
        if seen := {history.bars.symbol for history in unseen} & set(saved.card.symbols):
            parser.error(f"the model was trained on {', '.join(sorted(seen))}")
        har = fitted(rivals.har_inputs, [each for each in universe if each not in unseen], 2008, model.cutoff)
        implied = rivals.ImpliedVolatility(prices / "implied_volatility.csv.gz")
        with_options = [history for history in universe if history.bars.symbol in implied.series]
        on_unseen_symbols(model, har, unseen, first)
        on_symbols_with_options(model, har, implied, with_options, first)
        records.report_days(model, universe, unseen, first)
        other_series(model, load(sorted([*(prices / "unusual").iterdir(), *prices.glob("core/^*")])), first)
        if first <= date(2025, 1, 1) and options.last >= 2025:
            published_test(
                model, load(prices / f"core/{name}.csv" for name in ("AAPL", "GOOG", "MSFT", "AMZN"))
            )


if __name__ == "__main__":
    main()

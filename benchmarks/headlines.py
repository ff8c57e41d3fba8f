"""Do headlines improve sentiment-lstm and quantile-lstm? docs/research/does-news-help.md has the figures.

    python benchmarks/headlines.py DATA [--only MODEL]

DATA holds headlines/timed, prices/universe and prices/earnings.csv.
"""

import argparse
import tempfile
import threading
from dataclasses import replace
from datetime import date
from pathlib import Path
from statistics import NormalDist

import numpy as np
from msgspec import structs
from scipy.optimize import minimize

from stocktui.engine.engine import Engine
from stocktui.engine.features import returns
from stocktui.engine.features.exogenous import daily_sentiment
from stocktui.engine.features.histories import InputFiles
from stocktui.engine.features.volatility import Rolling
from stocktui.engine.forecast import saved_models as models
from stocktui.engine.forecast import scores
from stocktui.engine.forecast.baselines import Baseline
from stocktui.engine.forecast.ranges import RangeModel
from stocktui.engine.forecast.result import BOUNDS, HEADLINE_HORIZONS, MEDIAN
from stocktui.engine.forecast.saved_models import SHIPPED
from stocktui.engine.news.archive import distinct
from stocktui.engine.news.files import read_headlines
from stocktui.engine.news.relevance import subject
from stocktui.engine.news.sentiment import scorer
from stocktui.engine.runtime.home import Home
from stocktui.engine.runtime.processes import ProcessPool, never
from stocktui.engine.training import STARTUP, point_data, recipes
from stocktui.engine.training.jobs import Job
from stocktui.engine.training.point_training import PointTraining

RANGES_FROM, POINTS_FROM = date(2018, 1, 1), date(2020, 1, 1)
CUTOFF, LAST = date(2022, 12, 31), date(2025, 2, 7)
SEEDS = (0, 1, 2)
PAPER = ("AAPL", "AMZN", "GOOGL", "MSFT")  # Price models are slow to fit, so they get these and one seed.
POINT_TRIALS = {
    "return": [("finance", ("sentiment",)), ("finance", ("sentiment", "surprise"))],
    "price": [("finance", ("sentiment",))],
}
BOTH = ("sentiment", "surprise")
RANGE_TRIALS = [
    *(("finance", inputs) for inputs in (("sentiment",), ("surprise",), BOTH)),
    ("vader", ("sentiment",)),
    *((reading, BOTH) for reading in ("relevant", "2 h late", "a day early")),
]


def readings(history, path):
    """The history under each way of reading its headlines. `a day early` leaks on purpose, as a control."""
    about, ends = subject(history.bars.symbol, None), history.calendar.ends(history.bars)
    items = distinct(read_headlines(path)[about.symbol])
    titles, known = [item.title for item in items], np.array([item.known for item in items])
    finance, vader = (
        np.array([each.score for each in scorer(name).score(titles, about)]) for name in ("finance", "vader")
    )
    relevant = np.array([about.is_in(title) for title in titles])

    def told(times, grades):
        sentiment, counts = daily_sentiment(times, grades, ends)
        # A count says as much of the collector as of the news, so it is set against the last quarter's.
        surprise = np.log1p(counts) - Rolling(np.log1p(counts)).mean(63)
        return replace(history, exogenous={"sentiment": sentiment, "headlines": counts, "surprise": surprise})

    return {
        "finance": told(known, finance),
        "vader": told(known, vader),
        "relevant": told(known[relevant], finance[relevant]),
        "2 h late": told(known + 7_200, finance),
        "a day early": told(known - 86_400, finance),
    }


def bars_to(history, day):
    return len(history.bars.between(end=day))


def coverage(symbols):
    print(f"{len(symbols)} symbols{'days with a headline':>42}{'least':>8}{'most':>8}{'a day':>8}")
    for reading in ("finance", "relevant"):
        for first, last in ((RANGES_FROM, CUTOFF), (CUTOFF, LAST)):
            own = (each[reading] for each in symbols)
            counts = np.array([h.exogenous["headlines"][bars_to(h, first) : bars_to(h, last)] for h in own])
            shares = (counts > 0).mean(axis=1)
            spread = f"{shares.mean():8.0%}{shares.min():8.0%}{shares.max():8.0%}"
            print(f"{reading:20}{first} to {last}{spread}{counts.mean():8.1f}")


def duel(without, told, horizon):
    """Losses are shaped (seed, symbol, day). Symbols move together, so a day counts as one observation."""
    saved = (without - told) / without.mean(axis=(0, 2), keepdims=True)
    gain, p = saved.mean(), scores.p_value(saved.mean(axis=(0, 1)), horizon)
    margin = abs(gain * NormalDist().inv_cdf(0.025) / NormalDist().inv_cdf(max(p, 1e-300) / 2))
    return f"{gain:+9.2%} ±{margin:6.2%} p {p:.3f} won {np.sum(saved.mean(axis=(0, 2)) > 0):2}", saved


def point_fit(children, whole, recipe):
    """Each test day's error; then the MAPE beside no-change's, and the accuracy beside always-up's."""
    history = whole[bars_to(whole, POINTS_FROM) :]
    tests = np.arange(bars_to(history, CUTOFF), len(history) - 1)
    origins = len(history) - recipe.window - point_data.features(recipe).warm_up
    recipe = structs.replace(recipe, test=(len(tests) - 0.5) / origins)  # The split rounds up.
    training = PointTraining([history], recipe)
    assert np.array_equal(training.split.test, tests) and training.card.cutoff <= CUTOFF
    quantiles = training.fit(Job(children, lambda stage, curves: None, never, print)).forecasts[history]
    forecasts = {"model": quantiles, "no-change": Baseline("no-change").quantiles(history, tests, [1])}
    ours, theirs = scores.score(history, tests, [1], forecasts)
    errors = abs(quantiles[..., MEDIAN] - returns.ahead(history.bars, tests, [1]))[:, 0]
    return errors, (ours.mape, theirs.mape, 100 * ours.accuracy, 100 * ours.always_up)


def sentiment_lstm(symbols, published):
    children = ProcessPool(threading.Event(), STARTUP)
    few = [each for each in symbols if each["finance"].bars.symbol in PAPER]
    print(f"\n{'sentiment-lstm':38}    MAPE no-change  right    up   gain in absolute error; by seed")
    for target, trials in POINT_TRIALS.items():
        without, (seeds, chosen) = None, (SEEDS[:1], few) if target == "price" else (SEEDS, symbols)
        for reading, inputs in [("finance", ()), *trials]:
            recipe = structs.replace(published, target=target, inputs=("close", *inputs))
            fits = [
                point_fit(children, each[reading], structs.replace(recipe, seed=seed))
                for seed in seeds
                for each in chosen
            ]
            errors, marks = (
                np.reshape(own, (len(seeds), len(chosen), -1)) for own in zip(*fits, strict=True)
            )
            if inputs:
                verdict, saved = duel(without, errors, 1)
                by_seed = [f"{gain:+.2%}" for gain in saved.mean(axis=(1, 2))]
            else:
                without, verdict = errors, "  MAPE by seed"
                by_seed = [f"{mape:.3f}" for mape in marks[..., 0].mean(axis=1)]
            means = "{:8.3f}{:8.3f}{:8.1f}{:7.1f}".format(*marks.mean(axis=(0, 1)))
            print(f"{target:8}{label(reading, inputs):30}{means}", verdict, *by_seed, flush=True)
    children.rest()


def label(reading, inputs):
    return f"{reading}: {', '.join(inputs)}" if inputs else "no headlines"


def signs(history, inputs):
    """Columns that may stretch the range, then as many that may shift it. Each input has a day and a week."""
    pairs = [np.ones((2, len(history)))]
    for name in inputs:
        for values in (history.exogenous[name], Rolling(history.exogenous[name]).mean(5)):
            none = np.zeros(len(history))
            pairs += [(values, values), (abs(values), none)] if name == "sentiment" else [(values, none)]
    return np.transpose(pairs)


def corrected_losses(quantiles, happened, rows, taught, tested):
    """Stretches and shifts the quantiles by linear functions of `rows`, fitted on the `taught` days."""
    low, high = BOUNDS[80]
    median, width = quantiles[..., MEDIAN], quantiles[..., high] - quantiles[..., low]
    shape, outcome = (quantiles - median[..., None]) / width[..., None], (happened - median) / width

    def losses(weights, shape, outcome, rows):
        stretch, shift = np.einsum("sdkc,kc->ksd", rows, weights.reshape(2, -1))
        return scores.pinball(shape * np.exp(stretch)[..., None], outcome - shift)

    lesson, test = ([part[:, days].copy() for part in (shape, outcome, rows)] for days in (taught, tested))
    start = np.zeros(2 * rows.shape[-1])
    fit = minimize(lambda weights: 100 * losses(weights, *lesson).mean(), start, tol=1e-3)
    return (width[:, tested] * losses(fit.x, *test))[None]


def quantile_lstm(symbols):
    model, histories = RangeModel(models.read(SHIPPED)), [each["finance"] for each in symbols]
    origins = [np.arange(bars_to(history, RANGES_FROM), len(history)) for history in histories]
    pairs, seen = list(zip(histories, origins, strict=True)), bars_to(histories[0], CUTOFF) - origins[0][0]
    happened = np.array([returns.ahead(history.bars, own, HEADLINE_HORIZONS) for history, own in pairs])
    for dates, told in (("with earnings dates", {}), ("on prices alone", {"earnings": None})):
        print(f"\nquantile-lstm {dates}: gain in pinball loss at {HEADLINE_HORIZONS} days")
        shipped = np.array([model.quantiles(replace(h, **told), own, HEADLINE_HORIZONS) for h, own in pairs])
        without = {}
        for reading, inputs in [("finance", ()), *RANGE_TRIALS]:
            rows = np.array([signs(each[reading], inputs)[-len(origins[0]) :] for each in symbols])
            cells = []
            for at, horizon in enumerate(HEADLINE_HORIZONS):
                quantiles, outcomes, tested = shipped[:, :, at], happened[..., at], slice(seen, -horizon)
                losses = corrected_losses(quantiles, outcomes, rows, slice(seen - horizon), tested)
                # The constant alone is set against the shipped model, and the rest against the constant.
                rival = without[horizon] if inputs else scores.pinball(quantiles, outcomes)[None, :, tested]
                without.setdefault(horizon, losses)
                cells.append(duel(rival, losses, horizon)[0])
            print(f"{label(reading, inputs):32}", *cells, flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=("sentiment-lstm", "quantile-lstm"))
    options = parser.parse_args()
    prices, symbols = options.data / "prices", []
    with tempfile.TemporaryDirectory() as folder:
        engine = Engine.open("offline", Home.at(Path(folder)))
        for path in sorted((options.data / "headlines" / "timed").iterdir()):
            if path.name != "GOOG.csv.gz":  # A near copy of GOOGL.
                source = prices / "universe" / path.name
                (history,) = engine.histories.load(source, files=InputFiles(prices / "earnings.csv"))
                symbols.append(readings(history[: bars_to(history, LAST)], path))
    coverage(symbols)
    if options.only != "sentiment-lstm":
        quantile_lstm(symbols)
    if options.only != "quantile-lstm":
        sentiment_lstm(symbols, recipes.load({}, Path())["sentiment-lstm"])


if __name__ == "__main__":
    main()

"""Do headlines improve sentiment-lstm and quantile-lstm? docs/research/does-news-help.md has the figures.

    python benchmarks/headlines.py DATA

DATA holds headlines/timed, prices/universe and prices/earnings.csv.
"""

import argparse
import tempfile
from contextlib import closing
from datetime import date
from pathlib import Path
from statistics import fmean

import numpy as np
from scipy.optimize import minimize

import stocktui
from stocktui.engine.engine import Engine
from stocktui.engine.features import returns
from stocktui.engine.features.histories import InputFiles
from stocktui.engine.features.volatility import Rolling
from stocktui.engine.forecast import saved_models, scores
from stocktui.engine.forecast.ranges import RangeModel
from stocktui.engine.forecast.result import BOUNDS, HEADLINE_HORIZONS, MEDIAN
from stocktui.engine.forecast.score_rows import NOISE
from stocktui.engine.runtime.home import Home

RANGES_FROM, POINTS_FROM = date(2018, 1, 1), date(2020, 1, 1)
CUTOFF, LAST = date(2022, 12, 31), date(2025, 2, 7)


def sentiment_lstm(desk, prices, headlines):
    """What `train` reports with its defaults: the fit, the same fit without headlines, and no change."""
    fits = []
    for path in headlines:
        rows = desk.train(prices / "universe" / path.name, headlines=path, start=POINTS_FROM, end=LAST)
        print(rows[0].symbol, rows[0].n_test, "test days:", rows.results[0].headlines, flush=True)
        by_model = {row.model: row for row in rows}
        fits.append((rows[0], by_model["no-headlines"], by_model["no-change"]))
    for title, rows in zip(("with", "without", "no-change"), zip(*fits, strict=True), strict=True):
        mape, right = fmean(row.mape for row in rows), fmean(row.accuracy for row in rows)
        print(f"{title:10} MAPE {mape:.4f}%, direction right {right:.1%}")
    print(f"always up is right {fmean(told.always_up for told, _, _ in fits):.1%}")
    won = np.array([told.mape < without.mape for told, without, _ in fits])
    clear = np.array([without.p_error < NOISE for _, without, _ in fits])
    print(
        f"better on {won.sum()} of {len(won)}; beyond noise {sum(won & clear)}, and worse {sum(~won & clear)}"
    )


def corrected_losses(quantiles, happened, rows, taught, tested):
    """Stretches and shifts the quantiles by linear functions of `rows`, fitted on the `taught` days."""
    low, high = BOUNDS[80]
    median, width = quantiles[..., MEDIAN], quantiles[..., high] - quantiles[..., low]
    shape, outcome = (quantiles - median[..., None]) / width[..., None], (happened - median) / width

    def losses(weights, shape, outcome, rows):
        stretch, shift = np.einsum("sdc,kc->ksd", rows, weights.reshape(2, -1))
        return scores.pinball(shape * np.exp(stretch)[..., None], outcome - shift)

    lesson, test = ([part[:, days].copy() for part in (shape, outcome, rows)] for days in (taught, tested))
    fit = minimize(
        lambda weights: 100 * losses(weights, *lesson).mean(), np.zeros(2 * rows.shape[-1]), tol=1e-3
    )
    return width[:, tested] * losses(fit.x, *test)


def columns(sentiment):
    """A constant, then the sentiment and its size, for the day and for the last five."""
    week = Rolling(sentiment).mean(5)
    return np.column_stack([np.ones(len(week)), sentiment, abs(sentiment), week, abs(week)])


def quantile_lstm(engine, prices, headlines):
    """The shipped model with a correction by sentiment, against the same with a constant alone."""
    model, symbols = RangeModel(saved_models.read(saved_models.SHIPPED)), []
    for path in headlines:
        source, files = prices / "universe" / path.name, InputFiles(prices / "earnings.csv", path)
        (history,) = engine.histories.load(source, exogenous=("sentiment", "vader"), files=files)
        first, cutoff, last = (len(history.bars.between(end=day)) for day in (RANGES_FROM, CUTOFF, LAST))
        days, finance, vader = (
            np.arange(first, last),
            history.exogenous["sentiment"],
            history.exogenous["vader"],
        )
        symbols.append((
            model.quantiles(history, days, HEADLINE_HORIZONS),
            returns.ahead(history.bars, days, HEADLINE_HORIZONS),
            [columns(each)[days] for each in (finance, vader, np.roll(finance, -1))],
            history.has_news[cutoff:last].mean(),
        ))  # fmt: skip
    shipped, happened, trials, with_news = map(np.array, zip(*symbols, strict=True))
    print(f"test days with a headline: {with_news.mean():.0%} ({min(with_news):.0%} to {max(with_news):.0%})")
    for at, horizon in enumerate(HEADLINE_HORIZONS):
        own, split = (
            (shipped[:, :, at], happened[..., at]),
            (slice(cutoff - first - horizon), slice(cutoff - first, None)),
        )
        without = corrected_losses(*own, trials[:, 0, :, :1], *split)
        for trial, title in enumerate(("finance", "vader", "finance, a day early")):
            saved = (without - corrected_losses(*own, trials[:, trial], *split)) / without.mean(
                1, keepdims=True
            )
            p = scores.p_value(saved.mean(0), horizon)  # Symbols move together, so a day is one observation.
            print(f"{horizon:2} days, {title:22} gain {saved.mean():+.2%}, p {p:.3f}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    files = sorted((data / "headlines" / "timed").iterdir())
    headlines = [path for path in files if path.name != "GOOG.csv.gz"]  # A near copy of GOOGL.
    with tempfile.TemporaryDirectory() as home:  # One store, so that each headline is scored once.
        with closing(Engine.open("offline", Home.at(Path(home)))) as engine:
            quantile_lstm(engine, data / "prices", headlines)
        with stocktui.open(offline=True, home=home) as desk:
            sentiment_lstm(desk, data / "prices", headlines)


if __name__ == "__main__":
    main()

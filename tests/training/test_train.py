import os
import signal
import subprocess
import sys
import threading
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from stocktui.engine.forecast.result import MEDIAN
from stocktui.engine.training.grid import Grid
from stocktui.engine.training.sources import Sources
from stocktui.errors import Cancelled, StocktuiError
from tests.replay import walk
from tests.training.small import RECIPES


def train(training, file, recipe="tiny", **changes):
    run = training.train(Sources((file,)), RECIPES[recipe].changed(changes))
    assert not run.failures
    return run.results[0]


def history(engine, file):
    return engine.histories.load(file)[0]


@pytest.mark.parametrize(
    ("recipe", "changes"),
    [
        ("multistep-lstm", {}),
        ("directional-lstm", {"loss": "dmae", "units": [96, 4]}),
        ("attention-lstm", {"loss": "mape"}),
        ("returns-mlp", {"loss": "pinball", "horizons": [1, 5]}),
        ("returns-rnn", {"loss": "mae"}),
        ("returns-cnn", {"inputs": ["close", "ma10"]}),
        ("returns-autoencoder", {}),
    ],
)
def test_a_saved_model_forecasts_what_was_scored(offline, price_file, recipe, changes):
    file = price_file()
    result = train(offline.training, file, recipe, **{"window": 6, "units": [4], "epochs": 2} | changes)
    model, bars = offline.catalogue.model(result.model), history(offline, file).bars
    origins = np.arange(len(bars) - 1 - result.scores[0].n_test, len(bars) - 1)
    quantiles = model.quantiles(history(offline, file), origins, [1])[:, 0]
    seen = np.isfinite(quantiles[:, MEDIAN])
    prices = bars.close[origins] * np.exp(quantiles[:, MEDIAN])
    np.testing.assert_allclose(prices[seen], result.track.predicted[seen], rtol=1e-5)
    assert (np.diff(quantiles[seen]) >= 0).all() and result.refusal is None
    assert result.scores[0].mae == pytest.approx(np.abs(result.track.predicted - result.track.actual).mean())


def test_a_pattern_is_learned_and_called_a_win(training, price_file):
    frame = walk(400, end="2025-03-31")[["close"]]
    frame["close"] = 100 + 5 * np.sin(np.arange(400) / 2)
    result = train(training, price_file(frame=frame), epochs=60, learning_rate=0.01)
    assert result.verdict.startswith("better than no change") and result.scores[0].accuracy > 0.9


def test_no_edge_is_claimed_on_random_walks(training, price_file):
    walks = Sources(tuple(price_file(f"W{seed}", 600, seed) for seed in range(4)))
    results = training.compare(walks, Grid([RECIPES["tiny"].changed({"epochs": 30})])).entries
    assert len(results) == 4
    assert not any(result.verdict.startswith("better") for result in results)
    assert np.mean([result.scores[0].accuracy for result in results]) < 0.56


def test_the_seed_decides_the_model_and_the_test_period_does_not(training, saved_models, price_file):
    frame = walk(200, end="2025-03-31")[["close"]]
    first = train(training, price_file(frame=frame), "tiny-lstm")
    other = train(training, price_file(frame=frame), "tiny-lstm", seed=1)
    frame.loc[frame.index > pd.Timestamp(first.card.cutoff), "close"] *= 10
    again = train(training, price_file(frame=frame), "tiny-lstm")
    assert again.card.details == first.card.details
    assert saved_models.load(again.model).network == saved_models.load(first.model).network
    assert replace(again.curves, seconds=0) == replace(first.curves, seconds=0)
    assert other.curves.train != first.curves.train


def test_a_price_model_refuses_a_price_that_it_never_saw(offline, price_file):
    frame = walk(200, end="2025-03-31")[["close"]]
    frame["close"] *= 1.02 ** np.arange(200)
    file = price_file(frame=frame)
    result = train(offline.training, file, "tiny-lstm", target="price")
    assert "cannot forecast from" in result.refusal and "outside the range" in result.notes[-1]
    with pytest.raises(StocktuiError, match="cannot forecast from"):
        offline.catalogue.model(result.model).quantiles(history(offline, file), np.array([199]), [1])


def test_by_default_a_share_that_has_risen_is_forecast_about_as_well_as_by_no_change(training, price_file):
    frame = walk(300, end="2025-03-31")[["close"]]
    frame["close"] *= 1.003 ** np.arange(300)
    result = train(training, price_file(frame=frame), "tiny-lstm", epochs=100)
    mapes = {row.model: row.mape for row in result.scores if row.horizon == 1}
    assert result.refusal is None and mapes[result.model] <= 1.02 * mapes["no-change"]
    assert result.shipped.scores[1].model == "quantile-lstm" and "the shipped model" in result.shipped.verdict


@pytest.mark.parametrize(("pull", "verdict"), [(0.02, "headlines helped"), (0, "headlines did not help")])
def test_the_result_says_whether_headlines_helped(training, price_file, tmp_path, home, pull, verdict):
    frame, rng = walk(500, end="2025-03-31")[["close"]], np.random.default_rng(1)
    good = rng.random(500) < 0.5
    frame["close"] *= np.exp(np.append(0, pull * np.where(good, 1, -1)[:-1]).cumsum())
    titles = [f"A {'great win' if each else 'terrible loss'} in week {rng.integers(1e9)}" for each in good]
    stories = pd.DataFrame({"published": frame.index + pd.Timedelta("15h"), "title": titles})
    stories.assign(published=stories["published"].dt.tz_localize("UTC")).to_csv(
        tmp_path / "news.csv", index=False
    )
    recipe = RECIPES["tiny"].changed({"inputs": ["close", "sentiment"], "scorer": "vader", "units": [8]})
    recipe = recipe.changed({"epochs": 30, "learning_rate": 0.01})
    (result,) = training.train(
        Sources((price_file(frame=frame),), headlines=tmp_path / "news.csv"), recipe
    ).results
    assert result.headlines.startswith(verdict)
    assert result.scores[-1].model == "no-headlines" and result.scores[-1].n_test == result.scores[0].n_test


def test_progress_goes_through_its_stages(training, price_file):
    seen = []
    training.train(Sources((price_file(),)), RECIPES["tiny"], progress=seen.append)
    assert [each.stage for each in seen] == ["loading", "starting", *["fitting"] * 3, "scoring", "done"]
    assert [len(each.curves.validation) for each in seen[2:5]] == [1, 2, 3]
    assert seen[3].seconds_left > seen[4].seconds_left == 0


def test_a_loss_that_turns_nan_ends_the_fit_and_spoils_no_other(training, saved_models, price_file):
    before = train(training, price_file())
    run = training.train(Sources((price_file(),)), RECIPES["tiny"].changed({"learning_rate": 1e30}))
    assert "lower learning_rate" in run.failures[0].message
    assert saved_models.names() == [before.model]
    assert train(training, price_file()).curves.train == before.curves.train


def test_a_killed_child_ends_only_its_own_fit(training, saved_models, price_file, warm_children):
    doomed = [warm_children[0].call("os:getpid")]

    def kill_once(progress):
        if progress.stage == "starting" and doomed:
            os.kill(doomed[0], signal.SIGSTOP)
            threading.Timer(0.2, os.kill, [doomed.pop(), signal.SIGKILL]).start()

    run = training.train(Sources((price_file("A"), price_file("B"))), RECIPES["tiny"], progress=kill_once)
    assert [(each.subject, "was killed" in each.message) for each in run.failures] == [("A", True)]
    assert saved_models.names() == [run.results[0].model] == ["tiny-B"]


def test_cancelling_saves_nothing(training, saved_models, price_file):
    seen = []
    endless = RECIPES["tiny"].changed({"epochs": 10_000, "patience": 0})
    with pytest.raises(Cancelled):
        training.train(
            Sources((price_file(),)), endless, progress=seen.append, cancelled=lambda: len(seen) > 3
        )
    assert saved_models.names() == []


def test_a_refit_is_set_against_the_model_in_use_after_both_cut_offs(training, saved_models, price_file):
    files = (price_file("A", days=900), price_file("B", days=900, seed=1))
    recipe = RECIPES["quantile-lstm"].changed({"epochs": 1, "horizons": [1]})
    rival = train(training, files[1], test=0.05)
    saved_models.use("B", rival.model)
    run = training.train(Sources(files), recipe)
    first, second = run.results
    assert "of 2 symbols" in run.tally
    assert first.model == second.model and first.card.symbols == ("A", "B")
    assert (first.refit.against, second.refit.against) == ("quantile-lstm", rival.model)
    assert first.refit.scores[0].n_test == first.scores[0].n_test
    assert second.refit.scores[0].n_test == rival.scores[0].n_test < second.scores[0].n_test
    assert "the model in use" in first.refit.verdict and "GARCH" in first.verdict


def test_a_saved_model_runs_without_the_heavy_libraries(training, price_file):
    script = """
import sys, numpy
from stocktui.engine.engine import Engine
from stocktui.engine.features.history import History
from stocktui.engine.market.bars import Bars
engine = Engine.open("offline")
engine.training.rest()
bars = Bars.of("X", "1d", numpy.arange(30).astype("M8[D]"), close=numpy.arange(1, 31))
print(engine.catalogue.model(sys.argv[1]).quantiles(History(bars, None), numpy.array([29]), [1]).size)
print(*{"tensorflow", "keras", "pandas", "sklearn", "scipy"} & set(sys.modules))
"""
    done = subprocess.run(
        [sys.executable, "-c", script, train(training, price_file()).model], capture_output=True
    )
    assert (done.stdout.split(), done.stderr) == ([b"9"], b"")

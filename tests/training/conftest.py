import numpy as np
import pytest

import stocktui.engine.training.startup  # noqa: F401 - tests load TensorFlow as a child does.
from stocktui.engine.features.history import History
from stocktui.engine.market.bars import Bars
from tests.replay import walk
from tests.training.small import SETTINGS


@pytest.fixture(autouse=True)
def small_recipes(warm_children, home):
    with (home / "config.toml").open("a") as config:
        config.write(SETTINGS)


@pytest.fixture
def training(offline):
    return offline.training


@pytest.fixture
def saved_models(offline):
    return offline.saved_models


@pytest.fixture
def price_file(tmp_path):
    """Writes a random walk that ends on 2025-03-31, or the given frame."""

    def write(name="WALK", days=200, seed=0, frame=None):
        path = tmp_path / f"{name}.csv"
        (walk(days, seed, end="2025-03-31") if frame is None else frame).to_csv(path)
        return path

    return write


@pytest.fixture(scope="session")
def history_of():
    def make(close, segment=0, **exogenous):
        days = np.busday_offset("2020-01-01", np.arange(len(close)))
        return History(Bars.of("TEST", "1d", days, close=close, segment=segment), None, exogenous=exogenous)

    return make


@pytest.fixture(scope="session")
def closes():
    return lambda count, seed=0: 100 * np.exp(np.random.default_rng(seed).normal(0, 0.01, count).cumsum())

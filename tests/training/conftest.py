import threading

import numpy as np
import pytest

import stocktui.engine.training.startup  # noqa: F401 - tests load TensorFlow as a child does.
from stocktui.engine.features.history import History
from stocktui.engine.market.bars import Bars
from stocktui.engine.runtime.processes import ProcessPool
from stocktui.engine.training import STARTUP
from tests.replay import walk
from tests.training.small import SETTINGS


@pytest.fixture(scope="session")
def warm_children():
    closing = threading.Event()
    yield ProcessPool(closing, STARTUP), ProcessPool(closing)
    closing.set()


@pytest.fixture(autouse=True)
def share_children(warm_children, monkeypatch, home):
    """TensorFlow and statsmodels each load once for all of these tests."""
    fits, baselines = warm_children
    monkeypatch.setattr("stocktui.engine.training.service.ProcessPool", lambda *_: fits)
    monkeypatch.setattr("stocktui.engine.forecast.stored_estimates.ProcessPool", lambda *_: baselines)
    monkeypatch.setattr(baselines, "rest", lambda: None)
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

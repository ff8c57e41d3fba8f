import numpy as np
import pytest

from stocktui.engine.features import returns
from stocktui.engine.forecast import record, scores
from stocktui.engine.forecast.baselines import NORMAL_QUANTILES
from tests.forecast.series import changed, scaled, wander


def test_a_row_worked_by_hand():
    history = changed(wander(5), close=[100, 110, 110, 99, 108.9])
    quantiles = np.log([1.05, 1.05, 0.95, 0.95])[:, None, None] + 0.05 * NORMAL_QUANTILES
    (row,) = scores.score(history, np.arange(4), [1], {"model": quantiles})
    assert (row.true_up, row.false_up, row.false_down, row.true_down) == (1, 1, 1, 1)
    assert (row.accuracy, row.precision, row.recall, row.f1, row.always_up) == (0.5,) * 5
    assert row.mae == pytest.approx((5 + 5.5 + 5.5 + 14.85) / 4)
    assert row.mape == pytest.approx(25 * (5 / 110 + 5.5 / 110 + 5.5 / 99 + 14.85 / 108.9))
    assert row.coverage80 == 0.75
    assert scores.pinball(np.zeros(9), np.array(-0.02)) == pytest.approx(0.01)


def test_models_are_scored_on_the_same_bars():
    quantiles = np.tile(0.01 * NORMAL_QUANTILES, (50, 2, 1))
    patchy = np.where(np.arange(50)[:, None, None] < 10, np.nan, quantiles)
    rows = scores.score(wander(50), np.arange(50), [1, 5], {"model": quantiles, "patchy": patchy})
    assert [(row.model, row.n_test) for row in rows] == [
        ("model", 39),
        ("patchy", 39),
        ("model", 35),
        ("patchy", 35),
    ]


@pytest.mark.parametrize("horizon", [1, 20])
def test_overlapping_noise_is_seldom_taken_for_a_difference(horizon):
    noise = np.random.default_rng(0).normal(size=(400, 850))
    overlapping = [np.convolve(row, np.ones(horizon), "valid") for row in noise]
    assert np.mean([scores.p_value(row, horizon) < 0.05 for row in overlapping]) < 0.1
    assert scores.p_value(overlapping[0] + 0.3 * horizon, horizon) < 0.01


def test_an_edge_takes_skill_and_not_luck_or_drift():
    rng = np.random.default_rng(0)
    happened = rng.normal(0.2, 1, (300, 500))
    assert not any(record.has_edge(rng.normal(size=500), row, 1) for row in happened)
    assert not record.has_edge(np.ones(500), happened[0], 1)
    assert record.has_edge(happened[0] + rng.normal(size=500), happened[0], 1)


@pytest.mark.parametrize("model", ["quantile-lstm", "arima"])
def test_no_edge_is_claimed_on_a_random_walk(service, model):
    for seed in range(4):
        assert service.as_of(wander(250, seed), None, model).lean == "no edge"


def test_ranges_that_stop_holding_are_flagged():
    history, origins = wander(400), np.arange(399)
    right = np.tile(0.015 * NORMAL_QUANTILES, (399, 1, 1))
    assert record.record(history, origins, [1], {"model": right}).drift is None
    assert "80% range held" in record.record(history, origins, [1], {"model": right / 2}).drift


def test_drivers_see_a_wild_month(service):
    calm = wander(500, seed=1)
    moves = np.nan_to_num(returns.past(calm.bars)) * np.where(np.arange(500) >= 480, 3, 0)
    wild = changed(scaled(calm, np.exp(moves.cumsum())), high=np.nan, low=np.nan)
    found = service.drivers(wild, service.as_of(wild, None), 5)
    assert found.drivers[0].words == "big swings lately"
    assert found.width > 1.8

import pytest

from stocktui.engine.training.grid import Grid
from stocktui.engine.training.sources import Sources
from stocktui.errors import StocktuiError, UsageError
from tests.training.small import RECIPES


def errors(comparison):
    return [entry.scores[0].mae for entry in comparison.entries]


def test_every_fit_is_scored_on_the_same_bars_and_ranked_with_its_spread(training, saved_models, price_file):
    comparison = training.compare(
        Sources((price_file(),)), Grid([RECIPES["tiny"]], windows=[5, 60], seeds=[1, 2])
    )
    assert len(comparison.entries) == 4
    assert {score.n_test for entry in comparison.entries for score in entry.scores} == {28}
    board = comparison.leaderboard("mae")
    assert [row.measures["mae"].mean for row in board] == sorted(row.measures["mae"].mean for row in board)
    assert {row.model for row in board} == {"tiny", "no-change", "ewma", "garch", "arima"}
    (short,) = (row for row in board if row.window == 5)
    one, other = errors(comparison)[:2]
    assert short.seeds == 2
    assert short.measures["mae"].mean == pytest.approx((one + other) / 2)
    assert short.measures["mae"].deviation == pytest.approx(abs(one - other) / 2**0.5)
    accuracies = [row.measures["accuracy"].mean for row in comparison.leaderboard("accuracy")]
    assert accuracies == sorted(accuracies, reverse=True)
    assert saved_models.names() == []


def test_the_default_model_meets_the_others_on_the_same_bars(training, price_file):
    ranges = RECIPES["quantile-lstm"].changed({"epochs": 1, "horizons": [1]})
    board = training.compare(
        Sources((price_file(days=400),)), Grid([RECIPES["tiny"], ranges], windows=[60])
    ).leaderboard()
    assert {row.model: row.window for row in board if row.loss} == {"tiny": 60, "quantile-lstm": None}
    assert len({row.n_test for row in board}) == 1


def test_a_rerun_does_only_what_a_cancel_left(training, price_file):
    sources, grid, seen = Sources((price_file(),)), Grid([RECIPES["tiny"]], seeds=[1, 2, 3]), []

    def in_third_fit():
        return sum(each.stage == "starting" for each in seen) == 3

    stopped = training.compare(sources, grid, progress=seen.append, cancelled=in_third_fit)
    assert stopped.cancelled and len(stopped.entries) == 2
    seen.clear()
    resumed = training.compare(sources, grid, progress=seen.append)
    assert resumed.reused == 2 and sum(each.stage == "starting" for each in seen) == 1
    assert errors(resumed)[:2] == errors(stopped)
    assert errors(resumed)[2] == training.train(sources, grid.cells()[2]).results[0].scores[0].mae


def test_other_bars_or_settings_are_fitted_anew(training, price_file):
    tiny = RECIPES["tiny"]
    training.compare(Sources((price_file(),)), Grid([tiny]))
    assert training.compare(Sources((price_file(),)), Grid([tiny.changed({"epochs": 2})])).reused == 0
    assert training.compare(Sources((price_file(seed=1),)), Grid([tiny])).reused == 0


def test_a_cell_that_cannot_be_fitted_leaves_the_rest(training, price_file):
    notes = []
    grid = Grid([RECIPES["tiny"]], windows=[5, 500], inputs=[["close"], ["close", "sentiment"]])
    comparison = training.compare(Sources((price_file(),)), grid, note=notes.append)
    assert [entry.inputs for entry in comparison.entries] == [("close",)]
    assert len(comparison.failures) == 2 and "needs" in comparison.failures[0].message
    assert any("sentiment was left out" in note for note in notes)


def test_a_grid_past_the_limit_is_refused():
    with pytest.raises(UsageError, match="1,000,000 fits"):
        Grid([RECIPES["tiny"]], windows=range(1, 1001), seeds=range(1000)).cells()


def test_a_cluster_gives_the_same_results_and_the_same_failures(
    training, price_file, warm_children, monkeypatch
):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr("stocktui.engine.training.cluster._children", lambda: warm_children[0])
    sources, tiny = Sources((price_file(),)), RECIPES["tiny"]
    ranges = RECIPES["quantile-lstm"].changed({"epochs": 1, "horizons": [1]})
    grid = Grid([tiny, ranges, tiny.changed({"learning_rate": 1e30})])
    options = {"processes": False, "protocol": "tcp", "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **options) as cluster:
        comparison = training.compare(sources, grid, scheduler=cluster.scheduler_address)
        assert cluster.workers[0].state.executed_count == 3
        cluster.scale(0)
        cluster.sync(cluster._correct_state)
        with pytest.raises(StocktuiError, match="no workers"):
            training.compare(sources, grid, scheduler=cluster.scheduler_address)
    here = [training.train(sources, recipe).results[0] for recipe in (tiny, ranges)]
    assert errors(comparison)[0] == here[0].scores[0].mae
    shared = abs(here[1].track.predicted - here[1].track.actual)[-here[0].scores[0].n_test :]
    assert errors(comparison)[1] == pytest.approx(shared.mean(), rel=1e-9)
    assert "lower learning_rate" in comparison.failures[0].message

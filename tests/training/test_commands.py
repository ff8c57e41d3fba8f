import csv
import io

import numpy as np
import pandas as pd
import pytest

from stocktui.engine.market.quotes import Quotes
from tests.replay import Listing, walk

CONTRACT = (
    "symbol model horizon epochs fit_seconds n_test mae mse rmse mape rmse_return accuracy precision recall "
    "f1 pinball coverage80"
)
BASELINES = ["no-change", "ewma", "garch", "arima"]
TINY = ("--recipe", "tiny", "--offline")
JSON = ("--format", "json")


def test_train_prints_the_model_and_then_its_baselines_at_each_horizon(stocktui, price_file):
    rows = stocktui(
        "train", price_file(), *TINY, "--horizons", "2,1", "--patience", 0, "--epochs", 4, *JSON
    ).rows
    assert [(row["model"], row["horizon"]) for row in rows] == [
        *((model, horizon) for horizon in (1, 2) for model in ("tiny-WALK", *BASELINES)),
        ("quantile-lstm", 1),
        ("quantile-lstm", 2),
    ]
    assert set(CONTRACT.split()) <= set(rows[0])
    assert [row["epochs"] for row in rows[:2]] == [4, None]
    assert len({row["n_test"] for row in rows[:5]}) == 1 and "no change" in rows[0]["verdict"]


def test_the_table_has_the_verdict_the_scores_and_the_charts(stocktui, price_file):
    result = stocktui("train", price_file(), "--recipe", "tiny-lstm", "--offline")
    assert "sentiment was left out" in result.err
    for part in (
        "no change",
        "RMSE",
        "Recall",
        "called up",
        "Loss by epoch",
        "predicted",
    ):
        assert part in result.out


def test_the_last_line_is_the_backtest_of_the_saved_model(stocktui, price_file):
    path = price_file()
    line = stocktui("train", path, *TINY).out.rpartition("Would it have made money on the test days?")[2]
    result = stocktui("backtest", path, "--model", "tiny-WALK", "--offline", *JSON)
    (row,), line = result.rows, " ".join(line.split())
    assert f"holding made {row['hold_return']:+.1f}%" in line
    assert (f"{row['total_return']:+.1f}% after" if row["trades"] else "never called") in line
    assert "cut-off" in result.err


def test_curves_and_predictions_come_as_rows(stocktui, price_file):
    losses = stocktui("train", price_file(), *TINY, "--show", "losses", *JSON).rows
    assert [row["epoch"] for row in losses] == [1, 2, 3] and losses[0]["validation"] > 0
    out = stocktui("train", price_file(), *TINY, "--show", "predictions", "--format", "csv").out
    last = list(csv.DictReader(io.StringIO(out)))[-1]
    assert (last["date"], float(last["actual"])) == (
        "2025-03-31",
        pd.read_csv(price_file())["close"].iloc[-1],
    )


def test_a_source_that_fails_leaves_the_others(stocktui, price_file):
    result = stocktui("train", price_file("SHORT", days=12), "missing.csv", price_file(), *TINY, *JSON)
    assert result.code == 1 and {row["symbol"] for row in result.rows} == {"WALK"}
    assert "and there are 12" in result.err and "missing.csv" in result.err


@pytest.mark.parametrize(
    "flags",
    [
        ("train", "--recipe", "nope"),
        ("train", "--loss", "huber"),
        ("train", "--epochs", "0"),
        ("train", "--set", "colour=red"),
        ("train", "--name", "garch"),
        ("train", "--start", "2025-01-01", "--end", "2024-01-01"),
        ("compare", "--windows", "5,wide"),
        ("compare", "--sort", "luck"),
    ],
)
def test_bad_flags_are_usage_errors(stocktui, price_file, flags):
    result = stocktui(*flags, price_file(), "--offline")
    assert (result.code, result.out) == (2, "") and result.err


def test_headlines_from_a_file_become_an_input(stocktui, price_file, tmp_path):
    days = pd.read_csv(price_file())["date"][::2]
    pd.DataFrame({"published": days, "title": [f"Profit soars {day}" for day in days]}).to_csv(
        tmp_path / "news.csv", index=False
    )
    flags = ("--inputs", "close,sentiment", "--headlines", tmp_path / "news.csv")
    first = stocktui("train", price_file(), *TINY, *flags, *JSON).rows[0]
    assert first["left_out"] == "" and first["news_share"] == pytest.approx(0.5, abs=0.03)
    assert "none are stored" in stocktui("forecast", price_file(), "--model", first["model"], "--offline").err


def test_trades_are_never_read_across_a_time_id(stocktui, tmp_path):
    # Each stretch of trades wobbles by a basis point around a level of its own.
    level = np.repeat(1 + np.arange(20) % 2 / 10, 30) * (1 + np.random.default_rng(0).normal(0, 1e-4, 600))
    columns = {
        "time_id": np.arange(600) // 30,
        "seconds_in_bucket": np.arange(600) % 30,
        "price": level,
        "size": 1,
    }
    pd.DataFrame(columns).to_csv(tmp_path / "trades.csv", index=False)
    rows = stocktui("train", tmp_path / "trades.csv", *TINY, *JSON).rows
    assert rows[0]["n_test"] == 20 * (30 - 6) // 5
    assert max(row["rmse_return"] for row in rows) < 1e-3


def test_a_model_is_trained_used_inspected_and_deleted(stocktui, yahoo):
    assert stocktui("train", "AAPL", "--recipe", "tiny", "--name", "mine", "--use").code == 0
    assert stocktui("forecast", "AAPL", "--horizon", 1, *JSON).rows[0]["model"] == "mine"
    assert "no edge over the base rate" in stocktui("forecast", "AAPL").out
    assert [(row["name"], row["used_by"]) for row in stocktui("models", *JSON).rows] == [("mine", "AAPL")]
    assert stocktui("models", "show", "mine", *JSON).rows[0]["window"] == "5"
    assert len(stocktui("models", "show", "mine", "--scores", *JSON).rows) == 5
    stocktui("models", "unuse", "aapl")
    assert stocktui("models", *JSON).rows[0]["used_by"] == ""
    stocktui("models", "use", "mine")
    assert stocktui("models", "delete", "mine", "other").code == 1
    assert stocktui("models", *JSON).rows == []
    assert stocktui("forecast", "AAPL", *JSON).rows[0]["model"] == "quantile-lstm"


def test_compare_prints_each_fit_and_the_baselines_once(stocktui, price_file):
    flags = (price_file(), *TINY, "--windows", "5,60", "--seed", 1, "--seed", 2)
    rows = stocktui("compare", *flags, *JSON).rows
    assert [(row["window"], row["seed"]) for row in rows[:4]] == [(5, 1), (5, 2), (60, 1), (60, 2)]
    assert [row["model"] for row in rows[4:]] == BASELINES
    again = stocktui("compare", *flags)
    assert "4 of the fits were kept" in again.err and "±" in again.out and "by window" in again.out


def test_the_published_test_days_give_the_known_error_of_no_change(stocktui, real_data):
    dates = ("--start", "2024-04-01", "--end", "2025-03-31")
    rows = stocktui(
        "train", real_data / "prices/core/AAPL.csv", *dates, *TINY, "--window", 60, "--target", "price", *JSON
    ).rows
    assert (rows[1]["n_test"], round(rows[1]["mape"], 2)) == (39, 1.35)


def test_a_source_that_a_pooled_fit_cannot_use_or_score_fails_alone(stocktui, price_file):
    weekly = price_file("WEEKLY", frame=walk(900, end="2025-03-31").iloc[::5])
    ended = price_file("ENDED", frame=walk(300, end="2023-06-30"))
    flags = ("--recipe", "quantile-lstm", "--epochs", 1, "--horizons", 1, "--offline", *JSON)
    result = stocktui("train", price_file(days=900), weekly, ended, price_file("NEW", days=8), *flags)
    assert result.code == 1 and {row["symbol"] for row in result.rows} == {"WALK"}
    for message in ("its bars are 1wk", "ENDED: not scored", "NEW: quantile-lstm needs 21 bars"):
        assert message in result.err
    assert result.err.count("NEW: not trained on") == 1


def test_the_quotes_of_all_symbols_are_asked_for_at_once(stocktui, yahoo, monkeypatch):
    asked, refresh = [], Quotes.refresh
    monkeypatch.setattr(Quotes, "refresh", lambda self, wanted: asked.append(wanted) or refresh(self, wanted))
    assert stocktui("train", "AAPL", "MSFT", "--recipe", "tiny").code == 0
    assert asked == [["AAPL", "MSFT"]]


def test_a_model_with_no_test_bars_is_still_named(stocktui, price_file):
    result = stocktui("train", price_file(), *TINY, "--set", "test=0", "--dropout", ".2", *JSON)
    assert (result.code, result.rows) == (0, []) and "saved as tiny-WALK" in result.err


def test_a_symbols_model_gets_its_inputs_from_a_file_of_any_name(stocktui, yahoo, price_file):
    yahoo.listings["^VIX"] = Listing(walk(seed=7), "VIX")
    assert stocktui("train", "AAPL", "--recipe", "tiny", "--inputs", "close,vix", "--use").code == 0
    path = price_file("download", frame=walk().assign(symbol="AAPL"))
    assert stocktui("forecast", path, "--horizon", 1, *JSON).rows[0]["model"] == "tiny-AAPL"


def test_a_baseline_has_no_symbols_of_its_own_to_use(stocktui):
    assert stocktui("models", "use", "garch").code == 2

import numpy as np
import pandas as pd
import pytest

from stocktui.engine.features import returns
from stocktui.engine.features.history import History
from stocktui.engine.forecast import scores
from stocktui.engine.forecast.targets import target_times
from stocktui.engine.forecast.time_of_day import TimeOfDay
from stocktui.engine.market.bars import Bars

BARS = 78


@pytest.fixture
def history(offline):
    """Sixty days of 5-minute bars with a large gap, and a busy half hour at 14:00 that no clock expects."""
    calendar = offline.prices.calendars.named("XNYS")
    opens = calendar.opens[calendar.days >= np.datetime64("2025-03-10")][:60]
    sizes = np.ones(BARS)
    sizes[0], sizes[54:60] = 8, 3
    moves = np.random.default_rng(0).standard_t(6, (60, BARS)) * sizes / 1000
    times = opens[:, None] + np.arange(BARS) * np.timedelta64(5, "m")
    return History(Bars.of("FAST", "5m", times.ravel(), close=100 * np.exp(moves.cumsum())), calendar)


def test_it_learns_the_day_and_beats_ewma(history, offline):
    origins = np.arange(20 * BARS - 1, len(history) - 1)
    happened = returns.ahead(history.bars, origins, [1])[:, 0]
    ours, ewma = (
        offline.catalogue.model(name).quantiles(history, origins, [1])[:, 0]
        for name in ("time-of-day", "ewma")
    )
    held = scores.inside(ours, happened, 80).reshape(-1, BARS)
    assert [part.mean() for part in (held[:, 0], held[:, 24:54], held[:, 54:60])] == pytest.approx(
        [0.8] * 3, abs=0.1
    )
    assert scores.pinball(ours, happened).sum() < 0.92 * scores.pinball(ewma, happened).sum()


def test_later_bars_change_nothing(history):
    origins = np.array([30, 5 * BARS - 1, 2000])
    together = TimeOfDay().quantiles(history, origins, [1, 20])
    for origin, found in zip(origins, together, strict=True):
        assert TimeOfDay().quantiles(history[: origin + 1], np.array([origin]), [1, 20])[0] == pytest.approx(
            found
        )


def test_evaluate_scores_it_on_intraday_bars(stocktui, written, history):
    result = stocktui("evaluate", written(history[:45]), "--horizon", 1, "--offline", "--format", "json")
    assert result.rows[0]["model"] == "time-of-day"


def test_the_bars_ahead_skip_a_lunch_break(offline):
    times = pd.to_datetime(["2026-03-27 02:20", "2026-03-27 06:20"])  # 11:20 and 15:20 in Tokyo.
    history = History(Bars.of("7203.T", "5m", times, close=1), offline.prices.calendars.named("XTKS"))
    found = target_times(history, np.arange(2), np.array([1, 2])).astype("M8[m]").astype(str).tolist()
    assert found == [["2026-03-27T02:25", "2026-03-27T03:30"], ["2026-03-27T06:25", "2026-03-30T00:00"]]

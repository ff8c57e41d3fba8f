"""The latest forecasts and the live record."""

import subprocess
import sys
from dataclasses import replace
from datetime import UTC, date, datetime

import pytest
from msgspec import structs

from stocktui import config
from stocktui.engine.forecast import store as forecasts
from stocktui.engine.forecast.ranges import RangeModel
from stocktui.engine.forecast.saved_models import SavedModels
from stocktui.engine.market import series
from stocktui.errors import StocktuiError
from tests.forecast.series import FRIDAY, changed, scaled, wander

WHOLE = wander(400)
EARLIER = WHOLE[:-5]  # Up to Friday 20 March.


@pytest.fixture
def keep(offline):
    """Stores the bars, and sets the clock to the given day's late evening."""

    def write(history, day=FRIDAY):
        offline.context.now = lambda: datetime(day.year, day.month, day.day, 23, tzinfo=UTC)
        series.write(offline.context.db, replace(history.bars, source="Yahoo"), offline.context.now())

    return write


def test_the_latest_is_made_again_only_when_something_changed(offline, service, keep, monkeypatch):
    keep(EARLIER)
    first = service.latest("WALK")
    assert [step.horizon for step in first.steps] == list(range(1, 21))
    with monkeypatch.context() as patch:
        patch.delattr(RangeModel, "quantiles")
        assert service.latest("WALK") == first
    keep(WHOLE)
    assert service.latest("WALK").as_of == FRIDAY
    SavedModels(offline.context.home.models, offline.context.db).use("WALK", "ewma")
    assert service.latest("WALK").model == "ewma"


def test_a_glance_holds_the_ranges_for_the_last_session_and_the_next(offline, service, keep):
    keep(WHOLE)
    keep(wander(5, symbol="NEW"))
    service.refresh(["WALK", "NEW", "NONE"])
    (glance,) = forecasts.summaries(offline.context.db, ["WALK", "NEW", "NONE"]).values()
    assert glance.on(date(2026, 3, 30)) == service.latest("WALK").steps[0]
    assert glance.on(FRIDAY).prices == pytest.approx(service.as_of(WHOLE[:-1], None).steps[0].prices)
    assert glance.on(date(2026, 3, 31)) is None


def test_a_forecast_that_can_no_longer_be_made_is_not_left_on_show(offline, service, keep):
    keep(EARLIER)
    service.latest("WALK")
    keep(changed(WHOLE, close=[*WHOLE.bars.close[:-1], -1]))
    with pytest.raises(StocktuiError, match="which was -1"):
        service.latest("WALK")
    assert forecasts.summaries(offline.context.db, ["WALK"]) == {}


def test_the_default_stands_in_for_a_model_that_is_gone(offline, service, keep):
    settings = offline.context.settings
    offline.context.settings = structs.replace(settings, forecast=config.ForecastSettings(model="gone"))
    keep(WHOLE)
    forecast = service.latest("WALK")
    assert forecast.model == "quantile-lstm"
    assert "gone" in forecast.notes[0] and "stands in" in forecast.notes[0]


def test_an_issued_forecast_is_scored_when_due_and_survives_a_split(service, keep):
    keep(EARLIER, date(2026, 3, 20))
    low, high = service.latest("WALK").steps[4].range(80)
    assert [row.n_test for row in service.live_record(EARLIER)] == [0, 0, 0]
    scored = service.live_record(WHOLE)
    assert [(row.issued, row.n_test) for row in scored] == [(1, 1), (1, 1), (1, 0)]
    assert scored[1].coverage80 == (low <= WHOLE.bars.close[-1] <= high)
    assert service.live_record(scaled(WHOLE, 0.25))[1].pinball == pytest.approx(scored[1].pinball)


def test_an_issued_forecast_is_never_rewritten(offline, service, keep):
    keep(WHOLE)
    first, issued = service.latest("WALK"), forecasts.issued(offline.context.db, "WALK")
    keep(wander(400, seed=9))
    assert service.latest("WALK") != first
    assert forecasts.issued(offline.context.db, "WALK") == issued != []


def test_only_targets_still_to_close_are_issued(service, keep):
    keep(EARLIER, date(2026, 3, 24))
    service.as_of(EARLIER, None)
    list(service.since(EARLIER, date(2026, 3, 1), None, [5]))
    assert service.live_record(WHOLE) == []
    service.latest("WALK")
    assert [row.horizon for row in service.live_record(WHOLE, [1, 2, 3, 20])] == [3, 20]
    assert service.live_record(WHOLE, from_file=True) == []


def test_an_unfinished_bar_is_not_a_close(service, keep):
    keep(replace(WHOLE, bars=replace(WHOLE.bars, unfinished=True)))
    assert service.latest("WALK").steps[0].target == FRIDAY


def test_how_often_the_range_held(service, keep):
    keep(WHOLE)
    keep(wander(40, symbol="NEW"))
    held = service.hit_rate(service.latest("WALK"))
    assert (held.share, held.days, held.since) == (pytest.approx(0.8, abs=0.07), 250, None)
    assert service.hit_rate(service.latest("NEW")) is None


def test_the_first_paint_reads_forecasts_without_numpy():
    code = "import sys, stocktui.engine.forecast.store; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0

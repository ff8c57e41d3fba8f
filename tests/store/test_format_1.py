"""What 0.1.0 stored must open whole in every later release. The files in formats/1 are never made again."""

import shutil
from datetime import date
from pathlib import Path

import pytest

from stocktui.engine.engine import Engine
from stocktui.engine.training import recipes


@pytest.fixture
def first(home):
    shutil.copytree(Path(__file__).parent / "formats" / "1", home, dirs_exist_ok=True)
    engine = Engine.open("offline")
    yield engine
    engine.close()


def test_settings_of_format_1(first):
    settings = first.context.settings
    assert (settings.display.theme, settings.news.aliases, settings.keys) == (
        "light",
        {"ACME": ("Roadrunner",)},
        {"watch.add": "n"},
    )
    assert recipes.load(first.context.settings.recipes, first.context.home.config)["tiny"].units == (4,)


def test_a_store_of_format_1(first):
    assert [(each.name, each.symbols) for each in first.lists.all()] == [
        ("Main", ("ACME",)),
        ("Second", ("MINE", "ACME")),
    ]
    assert [len(first.prices.stored(symbol)) for symbol in ("ACME", "MINE")] == [330, 30]
    assert [first.prices.stored(name).source for name in ("ACME", "MINE")] == ["Yahoo", "file"]
    assert [quote.source for quote in first.quotes.stored(["ACME", "MINE"]).values()] == ["Yahoo", "file"]
    history = first.forecasts.history("ACME")
    assert (history.bars.when(-1), history.bars.close[-1], len(history.earnings)) == (
        date(2026, 12, 31),
        114.69,
        3,
    )
    assert [each.title for each in first.archive.latest("ACME", 10)] == ["Acme profit soars"]
    assert [(each.kind, each.level, each.armed) for each in first.alerts.all()] == [("above", 1, False)]
    assert [each.message for each in first.alerts.history()] == ["ACME is at 114.69, above 1"]
    (position,) = first.holdings.valuation().positions
    assert (position.quantity, position.average_cost, position.value) == (20, 100, pytest.approx(2293.8))
    assert {score.model for score in first.forecasts.live_record(history)} == {
        "quantile-lstm",
        "point",
        "ranges",
    }
    assert first.forecasts.latest("ACME").model == "point"


@pytest.mark.parametrize(("model", "q90"), [("point", 115.98898), ("ranges", 117.02117)])
def test_saved_models_of_format_1_forecast_as_they_did(first, model, q90):
    forecast = first.forecasts.as_of(first.forecasts.history("ACME"), None, model)
    assert (forecast.model, forecast.steps[0].range(80)[1]) == (model, pytest.approx(q90, rel=1e-5))


def test_a_new_model_with_a_deleted_ones_name_starts_its_own_record(first):
    saved = first.saved_models.load("ranges")
    first.saved_models.delete("ranges")
    first.saved_models.add("ranges", saved)
    models = {score.model for score in first.forecasts.live_record(first.forecasts.history("ACME"))}
    assert models == {"quantile-lstm", "point", "ranges (deleted)"}

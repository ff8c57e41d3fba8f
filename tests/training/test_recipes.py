from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stocktui.engine.training import form, recipes
from stocktui.errors import UsageError

PATH = Path("my.toml")
BUILT_IN = recipes.load({}, PATH)
LSTM = BUILT_IN["sentiment-lstm"]


@pytest.mark.parametrize("recipe", BUILT_IN.values(), ids=BUILT_IN)
def test_every_recipe_survives_being_shown_and_read_back(recipe):
    assert recipe.changed({field.name: field.value for field in form.fields(recipe)}) == recipe


def test_a_table_changes_a_recipe_and_those_based_on_it():
    loaded = recipes.load(
        {"short": {"base": "sentiment-lstm", "window": 20}, "sentiment-lstm": {"epochs": 5}}, PATH
    )
    assert (loaded["short"].name, loaded["short"].window, loaded["short"].epochs) == ("short", 20, 5)
    assert loaded["sentiment-lstm"].window == 60


@pytest.mark.parametrize(
    ("name", "table", "complaint"),
    [
        ("sentiment-lstm", {"windw": 3}, "unknown key windw"),
        ("sentiment-lstm", {"window": 0}, "bad value for window"),
        ("sentiment-lstm", {"inputs": ["close", "moon"]}, "bad value for inputs"),
        ("sentiment-lstm", {"interval": "daily"}, "bad value for interval"),
        ("sentiment-lstm", {"network": "quantile"}, "bad value for network"),
        ("quantile-lstm", {"loss": "mse"}, "loss is no setting of quantile-lstm"),
        ("sentiment-lstm", {"window": 1000, "batch": 4096}, "GB for one step"),
        ("garch", {"base": "returns-cnn"}, "name of a baseline"),
        ("mine", {"window": 3}, "base must be one of"),
        ("../mine", {"base": "returns-cnn"}, "is no name"),
    ],
)
def test_a_bad_table_names_the_file_and_the_key(name, table, complaint):
    with pytest.raises(UsageError, match=rf"my.toml: \[recipes.{name}\]: .*{complaint}"):
        recipes.load({name: table}, PATH)


def test_text_becomes_settings():
    edited = LSTM.changed({"horizons": "3, 1 3", "dropout": "", "learning-rate": "1e-2", "loss": " dmae "})
    assert (edited.horizons, edited.dropout, edited.learning_rate, edited.loss) == ((1, 3), (), 0.01, "dmae")


def test_fields_offer_choices_and_hide_what_has_no_effect():
    fields = {field.name: field for field in form.fields(LSTM)}
    assert fields["inputs"].many and "rsi" in fields["inputs"].choices
    assert "quantile" not in fields["network"].choices and "warm_start" not in fields
    assert "loss" not in [field.name for field in form.fields(BUILT_IN["quantile-lstm"])]


@given(
    st.sampled_from(list(LSTM.settings)), st.text(max_size=6) | st.sampled_from(["nan", "inf", "-1", "1e99"])
)
def test_any_text_is_taken_or_refused_by_name(name, text):
    try:
        value = getattr(LSTM.changed({name: text}), name)
    except UsageError as error:
        assert name in str(error)
    else:
        assert form.as_text(value) not in ("nan", "inf")


def test_only_as_published_is_a_recipe_one_of_price_levels():
    published = recipes.load({"sentiment-lstm": {"epochs": 5}}, PATH, as_published=True)
    assert {recipe.target for recipe in BUILT_IN.values()} == {"return"}
    levels = [name for name, recipe in published.items() if recipe.target == "price"]
    assert levels == ["sentiment-lstm", "multistep-lstm", "directional-lstm", "attention-lstm"]
    paper = published["sentiment-lstm"]
    assert (paper.scorer, paper.scaler, paper.epochs) == ("vader", "min-max", 5)

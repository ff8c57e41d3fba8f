import shutil
from pathlib import Path

import pytest


@pytest.fixture
def run(stocktui, home):
    """Runs a command on a store with saved models, one of which is the default in the settings."""
    shutil.copytree(Path(__file__).parents[1] / "store" / "formats" / "1", home, dirs_exist_ok=True)
    (home / "config.toml").write_text('[forecast]\nmodel = "point"\n')
    return lambda command: stocktui(*command.split(), "--offline", "--format", "json")


def test_deleting_the_default_model_names_its_symbols_and_breaks_nothing(run):
    run("models unuse ACME")
    deleted = run("models delete point")
    assert {"symbol": "ACME", "model": "quantile-lstm"} in deleted.rows
    assert "forecast.model in the settings still names point" in deleted.err
    evaluated = run("evaluate ACME --horizon 1")
    assert (evaluated.code, evaluated.rows[0]["model"]) == (0, "quantile-lstm")
    assert "quantile-lstm stands in" in evaluated.err

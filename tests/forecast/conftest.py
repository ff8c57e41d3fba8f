import pandas as pd
import pytest

from stocktui.engine.forecast import estimates
from stocktui.engine.forecast import saved_models as models
from stocktui.engine.forecast.ranges import RangeModel
from stocktui.engine.forecast.saved_models import SHIPPED
from stocktui.engine.forecast.stored_estimates import StoredEstimates


@pytest.fixture(scope="session")
def shipped():
    return RangeModel(models.read(SHIPPED))


@pytest.fixture(autouse=True)
def fit_in_process(monkeypatch):
    """A child for each test would load statsmodels each time. test_commands.py runs a real one."""
    monkeypatch.setattr(StoredEstimates, "_fit", lambda _, kind, samples: estimates.estimate(kind, samples))


@pytest.fixture
def service(offline):
    return offline.forecasts


@pytest.fixture
def written(tmp_path):
    def write(history):
        path = tmp_path / f"{history.bars.symbol}.csv"
        frame = pd.DataFrame(history.bars.rows).rename(columns={"time": "date"})
        frame.drop(columns=["dividend", "segment"]).to_csv(path, index=False)
        return path

    return write

import errno
import io
import os
import zipfile
from datetime import UTC, date, datetime, timedelta

import msgspec
import numpy as np
import pytest

from stocktui.engine.forecast import saved_models as models
from stocktui.engine.forecast.network import Network
from stocktui.engine.forecast.saved_models import ModelCard, SavedModel
from stocktui.errors import StocktuiError, UsageError

TRAINED = datetime(2025, 1, 1, tzinfo=UTC)


def saved(**changes):
    card = ModelCard(
        kind="point", recipe={"name": "mine"}, symbols=("AAPL",), interval="1d",
        first_bar="2020-01-02", last_bar="2024-06-28", trained=TRAINED,
    )  # fmt: skip
    return SavedModel.of(msgspec.structs.replace(card, **changes), b"network", [np.eye(2), np.arange(3.0)])


def test_a_model_comes_back_as_it_was_saved(saved_models):
    added = saved_models.add("mine", saved())
    loaded = saved_models.load("mine")
    assert loaded == added and loaded.card.cutoff == date(2024, 6, 28)
    assert [array.tolist() for array in loaded.weights()] == [[[1, 0], [0, 1]], [0, 1, 2]]


def test_no_model_is_overwritten_or_hides_a_built_in_one(saved_models):
    names = [saved_models.add(name, saved()).card.name for name in ("mine", "mine", "garch")]
    assert names == ["mine", "mine-2", "garch-2"]


def test_a_full_disk_leaves_the_old_file_and_no_draft(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / "models" / "mine.model"
    models.write(path, saved())
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(StocktuiError, match="No space left"):
        models.write(path, saved(symbols=("MSFT",)))
    assert models.read(path).card.symbols == ("AAPL",)
    assert list(path.parent.iterdir()) == [path]


def test_a_file_that_cannot_be_read_is_named_and_the_rest_are_listed(saved_models):
    saved_models.add("sound", saved())
    saved_models.add("newer", saved(format=models.FORMAT + 1))
    saved_models.path("cut").write_bytes(saved_models.path("sound").read_bytes()[:300])
    with zipfile.ZipFile(saved_models.path("bare"), "w") as archive:
        archive.writestr("card.json", '{"format": 1}')
    notes = []
    assert [card.name for card in saved_models.cards(notes.append)] == ["sound"]
    assert len(notes) == 3 and "newer stocktui" in notes[2]
    saved_models.delete("cut")
    assert "cut" not in saved_models.names()


def test_weights_that_hold_objects_are_refused():
    packed = io.BytesIO()
    np.save(packed, np.array([{}]), allow_pickle=True)
    with pytest.raises(StocktuiError, match="weights"):
        SavedModel(saved().card, b"", packed.getvalue()).weights()


def test_a_network_that_is_not_one_is_refused():
    with pytest.raises(StocktuiError, match="cannot be run"):
        Network(b"not a network")


@pytest.mark.parametrize("name", ["../store", "a/b", ".hidden", ""])
def test_a_name_is_never_a_path(saved_models, name):
    with pytest.raises(UsageError):
        saved_models.delete(name)


def test_deleting_a_model_returns_its_symbols_to_the_default(saved_models):
    saved_models.add("mine", saved())
    saved_models.use("AAPL", "mine")
    saved_models.use("MSFT", "garch")
    saved_models.delete("mine")
    assert saved_models.chosen() == {"MSFT": "garch"}


def test_a_symbol_cannot_use_an_intraday_model(saved_models):
    saved_models.add("hourly", saved(interval="1h"))
    with pytest.raises(StocktuiError, match="1h bars"):
        saved_models.use("AAPL", "hourly")


def test_a_model_grows_old():
    assert [saved().card.is_old(TRAINED + timedelta(days)) for days in (30, 365)] == [False, True]

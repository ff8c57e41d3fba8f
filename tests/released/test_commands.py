"""The documented commands, on the store, settings and models of format 1.

0.1.0.json holds what that release printed for them: the exit code, the number of rows and the first three.
Rows may gain fields. Any other change breaks users' scripts, and needs an upgrade step in the changelog.
"""

import json
import shutil
from pathlib import Path

import pytest

PRINTED = json.loads(Path(__file__).with_name("0.1.0.json").read_text())
ADDED = {"models recipes tiny": 3}  # Rows for settings that 0.1.0 did not have.


@pytest.fixture
def run(stocktui, home):
    shutil.copytree(Path(__file__).parents[1] / "store" / "formats" / "1", home, dirs_exist_ok=True)
    return lambda command: stocktui(*command.split(), "--offline", "--format", "json")


@pytest.mark.parametrize("command", PRINTED)
def test_a_command_prints_what_it_did(run, command):
    result, before = run(command), PRINTED[command]
    assert (result.code, len(result.rows)) == (before["code"], before["count"] + ADDED.get(command, 0))
    for row, old in zip(result.rows, before["rows"], strict=False):
        if "choices" in old:  # There may be more of these too.
            assert set(old.pop("choices").split()) <= set(row["choices"].split())
        assert {name: row[name] for name in old} == pytest.approx(old, rel=1e-4)


def test_models_are_chosen_and_deleted(run):
    def in_use():
        return run("forecast ACME --horizon 1").rows[0]["model"]

    steps = ("models use ranges", "models unuse ACME", "models use ewma ACME", "models use point")
    assert [(run(step).code, in_use()) for step in steps] == [
        (0, "ranges"),
        (0, "quantile-lstm"),
        (0, "ewma"),
        (0, "point"),
    ]
    assert (run("models delete point").code, in_use()) == (0, "quantile-lstm")
    assert [row["name"] for row in run("models").rows] == ["ranges"]


def test_the_default_model_is_refitted_and_used(run):
    result = run("train ACME --recipe quantile-lstm --epochs 1 --name again --use")
    first = result.rows[0]
    assert (result.code, first["model"], first["recipe"], first["epochs"]) == (0, "again", "quantile-lstm", 1)
    assert {row["model"] for row in result.rows} == {"again", "no-change", "ewma", "garch", "arima"}
    assert "point, the model in use" in first["refit"]
    assert [row["model"] for row in run("forecast ACME").rows] == ["again"] * 3


def test_the_users_own_recipe_is_trained_and_compared(run):
    trained = run("train ACME --recipe tiny").rows[0]
    assert (trained["model"], trained["epochs"], trained["n_test"]) == ("tiny-ACME", 2, 65)
    compared = run("compare ACME --recipes tiny --windows 3,5").rows
    assert [(row["model"], row["window"]) for row in compared[:3]] == [
        ("tiny", 3),
        ("tiny", 5),
        ("no-change", None),
    ]


def test_what_is_exported_is_imported(run, stocktui, tmp_path):
    (tmp_path / "bars.csv").write_text(stocktui("history", "ACME", "--offline", "--format", "csv").out)
    assert run(f"import {tmp_path}/bars.csv --symbol COPY --currency EUR").rows == [
        {"symbol": "COPY", "kind": "1d bars", "count": 330, "first": "2025-09-26", "last": "2026-12-31"}
    ]
    (tmp_path / "lots.csv").write_text(stocktui("holdings", "export").out)
    run("holdings remove 1")
    assert run(f"holdings import {tmp_path}/lots.csv").rows[0]["added"] == 1
    assert run("holdings").rows[0]["value"] == pytest.approx(2293.8)


def test_doctor_finds_the_store_sound(run):
    result = run("doctor")
    assert (result.code, [*result.rows[0]]) == (0, ["section", "name", "value", "ok"])

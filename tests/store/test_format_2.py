"""What 0.2.0 stored must open whole in every later release. The files in formats/2 are never made again."""

import shutil
from datetime import date
from pathlib import Path

import pytest

import stocktui


@pytest.fixture
def desk(home):
    shutil.copytree(Path(__file__).parent / "formats" / "2", home, dirs_exist_ok=True)
    with stocktui.open(offline=True) as opened:
        yield opened


def test_lists_bars_and_headlines(desk):
    assert [(row.name, row.filter) for row in desk.lists()] == [
        ("Main", None),
        ("Second", None),
        ("Rising", "close > sma(20)"),
    ]
    assert [len(desk.history(symbol)) for symbol in ("ACME", "MINE")] == [330, 30]
    assert [row.title for row in desk.news("ACME")] == ["Acme profit soars"]


def test_the_ledger_with_its_split_and_its_mapped_name(desk):
    assert [(row.symbol, row.account, row.quantity, row.cost) for row in desk.holdings()] == [
        ("ACME", "IRA", 15, 100.1),
        ("ACME", "Bank", 3, 90.1),
    ]
    (position,) = desk.portfolio()
    assert (position.realised, position.dividends) == (49.5, 2.4)


def test_the_last_changes_can_still_be_undone(desk):
    desk.holdings_undo()
    desk.holdings_undo()
    assert [row.account for row in desk.holdings()] == ["IRA"]


def test_the_users_layout_knows_what_it_has_imported(desk, tmp_path):
    file = tmp_path / "bank.csv"
    file.write_text(
        "Booked,Paper,Pieces,Each,What\n"
        "2026-09-01,US0000000002,3,90.10,Subscription\n"
        "2026-10-01,US0000000002,1,95,Redemption\n"
    )
    desk.holdings_import(file, account="Bank")
    assert [row.quantity for row in desk.holdings(account="Bank")] == [2]


def test_alerts_of_every_scope(desk):
    assert [(row.kind, row.symbol, row.list, row.holdings, row.armed) for row in desk.alerts()] == [
        ("above", "ACME", None, False, False),
        ("trailing", None, None, True, True),
        ("expression", None, "Second", False, True),
    ]
    assert [row.message for row in desk.alerts_history()] == ["ACME is at 114.69, above 1"]


def test_the_saved_model_forecasts_as_it_did(desk):
    (row,) = desk.forecast("ACME", at_close=True, horizon=[1])
    assert (row.model, row.as_of, row.q90) == (
        "point",
        date(2026, 12, 31),
        pytest.approx(116.99005, rel=1e-5),
    )

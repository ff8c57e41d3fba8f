"""Commands that make a request for each symbol keep to the budget on a long list."""

import pytest
from msgspec.structs import replace

import stocktui
from stocktui.engine.runtime.processes import ProcessPool
from tests.replay import Listing, walk

MANY = [f"C{number}X" for number in range(51)]
BUDGET = 15


@pytest.fixture
def desk(yahoo):
    yahoo.listings |= dict.fromkeys(MANY, Listing(walk(8)))
    with stocktui.open() as desk:
        session = desk._session
        session.settings = replace(session.settings, network=replace(session.settings.network, budget=BUDGET))
        yield desk


def test_history_goes_on_where_it_stopped(desk, yahoo):
    assert "budget" in str(desk.history(*MANY).failures[-1])
    assert len(yahoo.requests) <= BUDGET
    with stocktui.open() as later:
        assert len(later.history(*MANY)) == 8 * len(MANY) == 8 * len(yahoo.asked("/chart/"))
    asked = len(yahoo.requests)
    assert len(desk.history(*MANY, interval="1h").failures) == len(MANY)
    assert len(yahoo.requests) <= asked + 1  # For the quotes.


@pytest.mark.parametrize(("command", "keyword"), [("train", "recipe"), ("compare", "recipes")])
def test_training_names_what_it_had_no_room_for(desk, yahoo, monkeypatch, command, keyword):
    monkeypatch.setattr(ProcessPool, "warm", lambda *_: None)
    rows = getattr(desk, command)(*MANY, **{keyword: "multistep-lstm"})
    assert "budget" in dict(rows.failures)[MANY[-1]]
    assert len(yahoo.requests) <= BUDGET + 1  # The last symbol takes two.


def test_news_asks_first_about_what_it_had_no_room_for(desk, yahoo):
    assert "budget" in desk.news(*MANY).notes[-1] and yahoo.asked("s=C0X&")
    assert len(yahoo.asked("yahoo")) <= BUDGET + 1
    yahoo.requests.clear()
    with stocktui.open() as later:
        later._session.settings = desk._session.settings
        later.news(*MANY)
    assert yahoo.asked("/rss") and not yahoo.asked("s=C0X&")


def test_options_get_the_nearest_expiries_first(desk, yahoo):
    with stocktui.open() as earlier:
        earlier.earnings(*MANY)
    yahoo.requests.clear()
    rows = desk.options(*MANY)
    assert len(yahoo.requests) <= BUDGET and "budget" in dict(rows.failures)[MANY[-1]]
    assert len({row.symbol for row in rows if row.straddle}) == len(yahoo.asked("/options/")) > 5

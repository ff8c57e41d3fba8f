from datetime import timedelta

import pytest

from stocktui.engine.engine import Engine
from stocktui.engine.market.search import search
from stocktui.errors import SourceError

OUTAGES = [
    ((429, "Edge: Too Many Requests"), "rate limited"),
    ((500, "<html>Oops</html>"), "server error"),
    ((500, {"chart": {"result": None, "error": {"code": "x", "description": "Internal"}}}), "server error"),
    ((200, "<html>Will be right back</html>"), "not market data"),
    ((200, "<html>Sign in</html>"), "not market data"),
    ("cut", "cut off"),
    ("hang", "timed out"),
    ("drop", "no connection"),
    ("endless", "over 20 MB"),
]


@pytest.fixture(autouse=True)
def impatient(home):
    (home / "config.toml").write_text("[network]\npace = 0\ntimeout = 0.4\nsecond_source = false\n")


@pytest.mark.parametrize(("answer", "cause"), OUTAGES)
def test_the_last_good_data_stays_with_the_cause_and_returns_by_itself(stocktui, yahoo, answer, cause):
    good = stocktui("history", "AAPL", "--format", "json").rows
    stocktui("quote", "AAPL")
    yahoo.answers["/finance/"] = answer
    quoted, history = (
        stocktui("quote", "AAPL", "--format", "json"),
        stocktui("history", "AAPL", "--format", "json"),
    )
    assert (quoted.code, quoted.rows[0]["price"], quoted.rows[0]["stale"]) == (0, good[-1]["close"], True)
    assert (history.code, history.rows) == (0, good)
    assert cause in quoted.err
    assert cause in history.err
    assert "delisted" not in quoted.err + history.err
    assert stocktui("history", "MSFT").code == 1
    yahoo.answers.clear()
    assert stocktui("quote", "AAPL", "--format", "json").rows[0]["stale"] is False
    assert stocktui("history", "MSFT").code == 0


def test_requests_back_off_together_for_longer_each_time(yahoo):
    engine = Engine.open()
    now = engine.context.now()
    engine.context.now = lambda: now
    yahoo.answers[""] = (429, "Edge: Too Many Requests")
    pauses = []
    for _ in range(3):
        with pytest.raises(SourceError, match="rate limited"):
            engine.quotes.refresh(["AAPL"])
        yahoo.requests.clear()
        for request in (
            lambda: engine.prices.refresh("MSFT"),
            lambda: search(engine.context, engine.yahoo, "x"),
        ):
            with pytest.raises(SourceError, match="rate limited"):
                request()
        assert yahoo.requests == []
        (state,) = engine.upstream.states()
        pauses.append(state.retry - now)
        now = state.retry
    assert pauses == [timedelta(seconds=seconds) for seconds in (30, 60, 120)]
    yahoo.answers.clear()
    engine.quotes.refresh(engine.quotes.due(["AAPL"], {}))
    assert not engine.quotes.stored(["AAPL"])["AAPL"].stale
    assert engine.upstream.states()[0].problem is None


def test_one_symbols_server_error_spares_the_others_and_is_not_remembered(engine, yahoo):
    yahoo.answers["/chart/AAPL"] = (500, "<html>Oops</html>")
    with pytest.raises(SourceError):
        engine.prices.refresh("AAPL")
    engine.prices.refresh("MSFT")
    yahoo.answers.clear()
    engine.prices.refresh("AAPL")
    assert len(engine.prices.stored("AAPL")) == len(engine.prices.stored("MSFT")) == 400


def test_requests_are_paced_after_a_burst(home, yahoo):
    (home / "config.toml").write_text("[network]\npace = 60\n")
    source = Engine.open().upstream.service("test", "news")
    calls = 0
    while source.ready and calls < 100:
        calls += source.call(lambda: 1)
    assert calls == 12


def test_commands_never_fall_back_to_the_sample(stocktui):
    result = stocktui("quote", "AAPL", "--format", "json")
    assert (result.code, result.rows) == (1, [])
    assert "no connection" in result.err

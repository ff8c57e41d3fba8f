import json
import subprocess
import sys
import time
from datetime import UTC, datetime, timedelta

import pandas as pd
import pytest

from stocktui.engine.watch.alerts.alert import parse
from stocktui.errors import StocktuiError


@pytest.fixture
def check(stocktui, yahoo):
    """Checks at a price, and gives the messages that fired."""

    def at(price=None):
        if price:
            yahoo.listings["AAPL"].quote["regularMarketPrice"] = price
        return [row["message"] for row in stocktui("alerts", "check", "--format", "json").rows]

    return at


@pytest.fixture
def last(yahoo):
    return yahoo.listings["AAPL"].bars["close"].iloc[-2]


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("above 250", ("above", 250)),
        ("<$1,200.5", ("below", 1200.5)),
        ("120", ("above", 120)),
        ("80", ("below", 80)),
        ("5%", ("move", 5)),
        ("Earnings", ("earnings", 3)),
        ("range", ("range", 80)),
        ("below -5", ("below", -5)),
    ],
)
def test_what_a_trader_types(text, meaning):
    assert parse(text, 100) == meaning


@pytest.mark.parametrize(
    "text", ["", "soon", "above", "above 1,5", "above nan", "above 5%", "move -3", "news 7"]
)
def test_what_is_no_alert_is_refused(text):
    with pytest.raises(StocktuiError):
        parse(text, 100)


def test_a_price_alert_fires_once_a_crossing(stocktui, check, last):
    stocktui("alerts", "add", "AAPL", "above", last + 2)
    assert [len(check(last + step)) for step in (1, 3, 4, 1, 2.5)] == [0, 1, 0, 0, 1]
    assert len(stocktui("alerts", "history", "--format", "json").rows) == 2
    assert stocktui("alerts", "check").out == ""


def test_stale_data_fires_nothing(stocktui, yahoo, check, last):
    check(last + 5)
    stocktui("history", "AAPL")
    stocktui("alerts", "add", "AAPL", "above", last)
    yahoo.answers["/finance/"] = (429, "")
    assert check() == []
    assert stocktui("alerts", "check").code == 1
    yahoo.answers.clear()
    assert len(check()) == 1


def test_a_move_and_a_move_outside_the_range(stocktui, check, last):
    stocktui("alerts", "add", "AAPL", "move", "8%")
    stocktui("alerts", "add", "AAPL", "range")
    assert check(last * 1.001) == []
    assert ["outside its range" in message for message in check(last * 1.06)] == [True]
    assert check(last * 1.09) == ["AAPL has moved +9.00% on the day"]


@pytest.mark.parametrize("lags", ["nothing", "the previous close", "the list of splits"])
def test_a_level_follows_a_split_and_does_not_fire_on_it(stocktui, yahoo, engine, check, lags):
    listing = yahoo.listings["AAPL"]
    after = listing.bars.copy()
    listing.bars = after[:-1] * 4
    level = round(listing.bars["close"].iloc[-1] * 0.8, 2)
    stocktui("alerts", "add", "AAPL", "below", level)
    stocktui("alerts", "add", "AAPL", "move", "30")
    assert check() == []
    listing.bars, listing.splits = after, {} if lags == "the list of splits" else {after.index[-1]: 4}
    if lags == "the previous close":
        listing.quote["regularMarketPreviousClose"] = 4 * after["close"].iloc[-2]
    assert check() == []
    listing.splits = {after.index[-1]: 4}
    engine.prices.refresh("AAPL")
    assert (check(), engine.alerts.all()[0].level) == ([], level / 4)
    listing.bars.loc[after.index[-1], ["low", "close"]] = level / 4 - 1
    assert len(check()) == 1


def test_a_real_crash_fires_once_the_bars_confirm_it(stocktui, yahoo, check, last):
    stocktui("alerts", "add", "AAPL", "below", last * 0.8)
    assert check() == []
    bars = yahoo.listings["AAPL"].bars
    bars.loc[bars.index[-1], ["low", "close"]] = last * 0.55
    yahoo.listings["AAPL"].quote["regularMarketTime"] = time.time() + 1
    yahoo.answers["/chart/"] = (500, "")
    assert (check(), stocktui("alerts", "check").code) == ([], 1)
    yahoo.answers.clear()
    assert len(check()) == 1


def test_only_strong_news_since_the_alert_was_set_fires(stocktui, yahoo, check):
    listing = yahoo.listings["AAPL"]
    listing.news = [(datetime.now(UTC) - timedelta(hours=2), "Apple profit soars, beating estimates")]
    stocktui("alerts", "add", "AAPL", "news")
    assert check() == []
    listing.news = [
        (datetime.now(UTC), "Apple to hold an event"),
        (datetime.now(UTC), "Apple plunges as sales fall"),
    ]
    assert (check(), check()) == (["AAPL has negative news: Apple plunges as sales fall"], [])


def test_coming_earnings_fire_once(stocktui, yahoo, check):
    stocktui("alerts", "add", "AAPL", "earnings")
    fired = []
    for days in (10, 2, 2):
        yahoo.listings["AAPL"].quote["earningsTimestamp"] = (
            pd.Timestamp.now("UTC") + pd.Timedelta(days=days)
        ).timestamp()
        fired.append(len(check()))
    assert fired == [0, 1, 0]


def test_the_command_gets_json_and_no_shell(stocktui, home, tmp_path, check, last):
    out = tmp_path / "$HOME; out.json"
    command = [sys.executable, "-c", "import sys; open(sys.argv[1], 'w').write(sys.stdin.read())", str(out)]
    (home / "config.toml").write_text(f"[alerts]\ncommand = {json.dumps(command)}\n")
    stocktui("alerts", "add", "AAPL", "above", "1")
    check(last)
    assert {key: json.loads(out.read_text())[key] for key in ("symbol", "kind", "price")} == {
        "symbol": "AAPL",
        "kind": "above",
        "price": last,
    }


def test_an_alert_is_delivered_though_its_check_was_killed_during_the_command(
    stocktui, home, tmp_path, check
):
    started = tmp_path / "started"
    hook = f"import os; f = open({str(started)!r}, 'a'); f.tell() or os.kill(os.getppid(), 9); f.write('x')"
    (home / "config.toml").write_text(f"[alerts]\ncommand = {json.dumps([sys.executable, '-c', hook])}\n")
    stocktui("alerts", "add", "AAPL", "above", "1")
    assert subprocess.run([sys.executable, "-m", "stocktui", "alerts", "check"]).returncode == -9
    while not started.read_text():  # The command outlives the check that it killed.
        time.sleep(0.01)
    assert (len(check()), check(), started.read_text()) == (1, [], "xx")
    assert len(stocktui("alerts", "history", "--format", "json").rows) == 1


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        ("alerts add APPL above 5", "did you mean AAPL?"),
        ("holdings add APPL 1 5", "did you mean AAPL?"),
        ("alerts add BRK.B range --offline", "did you mean BRK-B?"),
        ("holdings add BRK.B 1 5", "did you mean BRK-B?"),
        ("alerts add AAPL below -5", "above 0"),
        ("alerts add aapl 1,000", "already has that alert"),
    ],
)
def test_what_could_only_wait_for_ever_is_refused(stocktui, yahoo, command, reason):
    stocktui("alerts", "add", "AAPL", "above", "1000")
    result = stocktui(*command.split())
    assert (result.code, reason in result.err) == (1, True), result.err


def test_an_alert_that_is_put_back_does_not_fire_again(stocktui, engine, check):
    stocktui("alerts", "add", "AAPL", "above", "1")
    assert len(check()) == 1
    removed = engine.alerts.remove(1)
    assert (engine.alerts.restore(1), check()) == (removed, [])


def test_an_alert_set_after_hours_does_not_fire_on_the_close(stocktui, yahoo, check):
    listing = yahoo.listings["AAPL"]
    close = listing.bars["close"].iloc[-1]
    listing.quote |= {"postMarketPrice": close * 1.1, "postMarketTime": listing.traded() + 3600}
    stocktui("alerts", "add", "AAPL", "below", f"{close * 1.05:.2f}")
    assert check() == []
    listing.quote["postMarketPrice"] = close * 1.04
    assert len(check()) == 1

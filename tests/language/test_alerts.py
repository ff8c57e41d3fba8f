"""Alerts from expressions, on lists and on holdings, and trailing stops."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pandas as pd
import pytest

import stocktui as package
from stocktui.tui.dialogs.prompts import _symbol_and_condition
from tests.replay import walk

PRICES = ["open", "high", "low", "close"]


@pytest.fixture
def desk(yahoo):
    for listing in yahoo.listings.values():
        listing.bars = walk(300, end=pd.Timestamp.now().normalize() - pd.Timedelta(days=8))
        listing.bars[PRICES] = 100.0
    with package.open() as opened:
        yield opened


@pytest.fixture
def check(desk, yahoo):
    """Checks with some symbols at new prices, and gives the symbols that fired."""

    def at(**prices):
        for symbol, price in prices.items():
            yahoo.listings[symbol].quote["regularMarketPrice"] = price
        return [each.symbol for each in desk.alerts_check()]

    return at


def add_day(listing, close, high=None):
    day = listing.bars.index[-1] + pd.offsets.BDay()
    listing.bars.loc[day] = [close, high or close, close, close, 1e6]
    listing.quote.clear()
    return day


def split(listing, ratio):
    close = listing.quote.get("regularMarketPrice", listing.bars["close"].iloc[-1])
    listing.bars[PRICES] /= ratio
    listing.splits = {add_day(listing, close / ratio): ratio}


def test_an_expression_fires_once_each_time_that_it_comes_true(desk, check):
    desk.alerts_add("AAPL", "close > sma(20) and change(1) > 2")
    assert [len(check(AAPL=price)) for price in (101, 103, 104, 101, 105)] == [0, 1, 0, 0, 1]
    assert desk.alerts_history()[0].message.endswith("close is 105, sma(20) is 100.25, change(1) is 5")


def test_a_condition_that_lapsed_between_two_checks_fires_again(desk, yahoo, check):
    listing = yahoo.listings["AAPL"]
    desk.alerts_add("AAPL", "close > 102")
    fired = []
    for closes in ([103], [104], [101, 103]):
        for close in closes:
            add_day(listing, close)
        fired.append(check())
    assert fired == [["AAPL"], [], ["AAPL"]]


@pytest.mark.parametrize("condition", ["close < 95", "trailing 5%"])
def test_a_split_fires_nothing_and_the_level_follows_it(desk, yahoo, check, condition):
    desk.alerts_add("AAPL", condition)
    split(yahoo.listings["AAPL"], 4)
    assert [check(), check(AAPL=23.8), check(AAPL=23.7)] == [[], [], ["AAPL"]]


@pytest.mark.parametrize("condition", ["close < 95", "trailing 5%"])
def test_a_stale_quote_fires_nothing_until_the_source_is_back(desk, yahoo, stocktui, condition):
    desk.alerts_add(condition, list="Main")
    yahoo.listings["MSFT"].quote["regularMarketPrice"] = 90
    desk.quote("MSFT")
    yahoo.answers["/finance/"] = (429, "")
    down = stocktui("alerts", "check")
    assert (down.code, down.out, "not checked" in down.err) == (1, "", True)
    yahoo.answers.clear()
    assert "MSFT" in stocktui("alerts", "check").out


def test_a_trailing_stop_follows_the_quotes_and_the_highs_that_no_check_saw(desk, yahoo, check):
    assert desk.alerts_add("AAPL", "trailing", "10%")[0].stop == 90
    assert [check(AAPL=110), check(AAPL=99.5), desk.alerts()[0].stop] == [[], [], 99]
    add_day(yahoo.listings["AAPL"], 109, high=120)
    assert [check(), check(AAPL=108), check(AAPL=107)] == [[], ["AAPL"], []]
    assert "10.0% from its high of 120" in desk.alerts_history()[0].message


def test_a_stop_on_the_holdings_trails_each_position_on_its_own_side(desk, check):
    desk.holdings_add("AAPL", 10, 100)
    desk.holdings_add("MSFT", -10, 100)
    desk.alerts_add("trailing 5%", holdings=True)
    assert check(AAPL=106, MSFT=94, NVDA=90) == []
    assert check(AAPL=100, MSFT=99) == ["AAPL", "MSFT"]
    desk.holdings_add("NVDA", 1, 90)
    assert [check(), check(NVDA=85.5)] == [[], ["NVDA"]]


def test_an_alert_follows_its_list_through_edits_and_a_rename_and_goes_with_it(desk, check):
    desk.lists_create("Tech", "AAPL", "GONE")
    desk.alerts_add("change(1) > 2", list="tech")
    desk.lists_rename("Tech", "Chips")
    desk.lists_create("Tech", "GOOG")
    assert check(AAPL=103, GOOG=103, NVDA=103) == ["AAPL"]
    desk.lists_add("Chips", "NVDA")
    assert (check(), check(), desk.alerts_check().failures) == (["NVDA"], [], [])
    assert [(row.list, row.fired_for) for row in desk.alerts()] == [("Chips", "AAPL NVDA")]
    assert "alert was removed" in desk.lists_delete("Chips").notes[0]
    desk.lists_create("Chips", "GOOG")
    assert (desk.alerts(), check()) == ([], [])


def test_of_two_processes_only_one_tells_of_each_symbol(desk, yahoo):
    desk.alerts_add("close > 101", list="Main")
    for listing in yahoo.listings.values():
        listing.quote["regularMarketPrice"] = 102
    with package.open() as other, ThreadPoolExecutor(2) as threads:
        fired = [
            each.symbol for rows in threads.map(lambda d: d.alerts_check(), (desk, other)) for each in rows
        ]
    assert sorted(fired) == sorted(yahoo.listings)


def test_a_damaged_expression_costs_only_itself(desk, home, check):
    desk.lists_create("Dips", "AAPL", filter="rsi(14) < 30")
    desk.alerts_add("AAPL", "rsi(14) < 30")
    desk.alerts_add("MSFT", "close > 1")
    with closing(sqlite3.connect(next(home.rglob("store.sqlite")))) as store, store:
        store.execute("UPDATE alerts SET expression = replace(expression, 'rsi', 'r#i')")
        store.execute("UPDATE watchlists SET list = replace(list, 'rsi', 'r#i')")
    assert (check(), len(desk.alerts_check().failures)) == (["MSFT"], 1)
    assert (len(desk.alerts_remove(1)), len(desk.watch(list="Dips"))) == (1, 1)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["AAPL", "rsy(14) < 30"], "did you mean rsi?"),
        (["AAPL", "RSI(14)<30"], "already has that alert"),
        (["AAPL", "trailing", "150%"], "from 0.01 to 99"),
        (["AAPL", "trailing"], "needs a size"),
        (["--list", "Main", "above", "5"], "such as close < 5"),
        (["--list", "Nope", "range"], "no list is named"),
    ],
)
def test_a_mistaken_alert_is_refused(stocktui, words, said):
    stocktui("alerts", "add", "AAPL", "rsi(14) < 30", "--offline")
    result = stocktui("alerts", "add", *words, "--offline")
    assert (result.code > 0, said in result.err) == (True, True), result.err


@pytest.mark.parametrize(
    ("typed", "symbol"),
    [
        *[
            (text, "")
            for text in ("rsi(14) < 30", "close > 200", "close>sma(5)", "not close > 5", "trailing 8%")
        ],
        *[
            (text, "")
            for text in ("CLOSE > SMA(5)", "2 * atr(14) > 5", "high - low > 3", "range > 5", "trail 5")
        ],
        *[(f"{symbol} > 200", symbol) for symbol in ("LOW", "amd")],
        *[(f"{symbol} close > 200", symbol) for symbol in ("LOW", "BRK-B", "EURUSD=X", "list")],
        ("EURUSD=X above 1.1", "EURUSD=X"),
        ("CL=F 70", "CL=F"),
        ("holdings trailing 8%", "holdings"),
    ],
)
def test_the_prompt_tells_a_symbol_from_the_start_of_a_condition(typed, symbol):
    assert _symbol_and_condition(typed) == (symbol, typed.removeprefix(symbol).strip())

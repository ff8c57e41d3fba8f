"""`screen`, filters and columns of `watch`, and the lists that are made of them."""

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import stocktui as package
from tests.replay import Listing, walk

ALL = ["AAPL", "GOOG", "MSFT", "AMZN", "NVDA"]


@pytest.fixture
def desk(yahoo):
    with package.open() as opened:
        yield opened


def symbols(rows):
    return [row.symbol for row in rows]


def test_a_screen_from_an_empty_store_gives_each_metric_named(stocktui, yahoo):
    closes = {symbol: listing.bars["close"] for symbol, listing in yahoo.listings.items()}
    result = stocktui("screen", "close > SMA( 50 )", "--format", "json")
    expected = [
        {
            "symbol": symbol,
            "date": f"{own.index[-1]:%F}",
            "close": own.iloc[-1],
            "sma(50)": pytest.approx(mean),
        }
        for symbol, own in closes.items()
        if own.iloc[-1] > (mean := own[-50:].mean())
    ]
    assert (result.code, result.rows) == (0, expected)
    assert 0 < len(expected) < 5
    assert stocktui("screen", "close > sma(50)", "--format", "csv").out.startswith(
        "symbol,date,close,sma(50)"
    )
    assert len(yahoo.asked("/chart/")) == 5


def test_a_metric_is_an_attribute_and_a_column_in_python(desk):
    rows = desk.screen("rsi(14) > 0 or news_score > 0", "AAPL", "NOPE")
    assert rows[0].rsi_14 == getattr(rows[0], "rsi(14)") == rows.to_pandas()["rsi(14)"][0]
    assert (rows[0].news_score, [each.subject for each in rows.failures]) == (None, ["NOPE"])


def test_in_a_session_the_last_bar_is_the_quote(desk, yahoo):
    listing = yahoo.listings["AAPL"]
    desk.screen("close > 0", "AAPL")
    closes, day = listing.bars["close"].copy(), listing.bars.index[-1] + pd.Timedelta(days=1)
    listing.open = True
    for price in (closes.iloc[-1] * 1.04, closes.iloc[-1] * 0.97):
        listing.bars.loc[day] = [price, price, price, price, 7]
        (row,) = desk.screen("change(1) != 0 and sma(2) > 0 and volume > 0", "AAPL")
        assert (row.date, row.volume, row.sma_2) == (
            day.date(),
            7,
            pytest.approx((price + closes.iloc[-1]) / 2),
        )
    assert len(yahoo.asked("/chart/")) == 1


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.dates(pd.Timestamp("2023-01-10").date(), pd.Timestamp("2024-12-31").date()))
def test_a_past_screen_is_that_of_the_files_as_they_were(tmp_path, day):
    whole = pd.concat({f"S{n}": walk(520, n, "2024-12-31") for n in range(4)}, names=["symbol"])
    whole.to_csv(tmp_path / "whole.csv")
    whole.loc[whole.index.get_level_values("date") <= str(day)].to_csv(tmp_path / "then.csv")
    condition = "rsi(14) > 45 or crosses_above(close, ema(9)) or from_high > -atr(14) or change(2) > 0"
    with package.open(offline=True) as desk:
        past = desk.screen(condition, tmp_path / "whole.csv", as_of=day)
        assert past == desk.screen(condition, tmp_path / "then.csv")


def test_what_has_no_history_is_refused_for_the_past(stocktui):
    result = stocktui("screen", "unusual > 1", "--as-of", "2020-01-02", "--demo")
    assert (result.code, "unusual has no history" in result.err) == (2, True)


def test_strength_fetches_the_benchmark_or_says_that_it_is_missing(desk, yahoo):
    assert "no bars of the benchmark, SPY" in desk.screen("strength(5) < 999").notes[0]
    yahoo.listings["SPY"] = yahoo.listings["MSFT"]
    rows = desk.screen("strength(5) < 999")
    assert [row.symbol for row in rows if row.strength_5 == 0] == ["MSFT"]


def test_watch_filters_sorts_and_shows_expressions(desk, stocktui):
    rsi = {row.symbol: row.rsi_14 for row in desk.screen("rsi(14) > 0")}
    order = sorted(rsi, key=rsi.get, reverse=True)
    rows = desk.watch(filter=f"rsi(14) > {rsi[order[3]]}", sort="RSI(14)", column=["close > sma(5)"])
    assert [(row.symbol, row.rsi_14) for row in rows] == [
        (each, pytest.approx(rsi[each])) for each in order[:3]
    ]
    assert "close > sma(5)" in rows.columns
    assert "atr(14)" in stocktui("watch", "--column", "atr(14)").out
    assert "did you mean rsi?" in stocktui("watch", "--filter", "rsy(14) > 1").err


def test_old_columns_and_expressions_load_from_the_settings(stocktui, home):
    (home / "config.toml").write_text('[watch]\ncolumns = ["last", "up", "unusual", "RSI(14)"]\n')
    assert stocktui("watch", "--demo").out.split()[:5] == ["Symbol", "Last", "Move", "rsi(14)", "Up"]


def test_a_saved_filter_follows_prices_and_its_list_through_a_rename_and_a_deletion(desk, yahoo):
    def members():
        return symbols(desk.quote(list="Dear"))

    for listing in yahoo.listings.values():
        listing.bars = walk()
    last = walk()["close"].iloc[-1]
    desk.lists_create("Tech", "AAPL", "MSFT")
    desk.lists_create("Dear", list="Tech", filter=f"close > {last * 1.01}")
    assert members() == []
    for symbol in ("MSFT", "NVDA"):
        yahoo.listings[symbol].quote["regularMarketPrice"] = last * 1.02
    assert members() == ["MSFT"]
    desk.lists_rename("Tech", "Chips")
    desk.lists_create("Tech", "GOOG")
    desk.lists_add("Chips", "NVDA")
    assert members() == symbols(desk.watch(list="Dear")) == ["MSFT", "NVDA"]
    with pytest.raises(package.StocktuiError, match="a filter of Chips"):
        desk.lists_add("Dear", "AMZN")
    desk.lists_delete("Chips")
    assert members() == ["MSFT", "NVDA"]


def test_every_shipped_list_works_and_none_is_the_users_until_it_is_used():
    with package.open(demo=True) as desk:
        shipped = {row.name: row for row in desk.lists(shipped=True)}
        assert (shipped["S&P 500"].count, shipped["Nasdaq-100"].count) == (503, 102)
        assert "BRK-B" in shipped["S&P 500"].symbols.split()
        assert symbols(desk.watch(list="pullback")) == symbols(desk.screen(shipped["Pullback"].filter)) != []
        assert [row.name for row in desk.lists()] == ["Sample"]
        assert desk.lists_use("sp500")[0].dated == shipped["S&P 500"].dated
        desk.lists_use("sp500")
        assert [(row.name, row.current) for row in desk.lists()] == [("Sample", False), ("S&P 500", True)]


def test_an_index_loads_within_the_budget_and_goes_on_where_it_stopped(stocktui, yahoo, home):
    (home / "config.toml").write_text("[network]\npace = 0\nbudget = 100\n")
    members = stocktui("lists", "--shipped", "--format", "json").rows[-1]["symbols"].split()
    yahoo.listings |= dict.fromkeys(members, Listing(walk(8)))
    first = stocktui("screen", "close > 0", "--list", "nasdaq100", "--format", "json")
    assert len(yahoo.requests) <= 100
    assert all(words in first.err for words in ("as of 2026-10-09", "50 of 102 loaded", "budget"))
    second = stocktui("screen", "close > 0", "--list", "nasdaq100", "--format", "json")
    assert (first.code, second.code, len(second.rows), len(yahoo.asked("/chart/"))) == (1, 0, 102, 102)


def test_explore_keeps_to_the_budget_too_and_asks_only_for_what_is_due(stocktui, yahoo, home):
    (home / "config.toml").write_text("[network]\npace = 0\nbudget = 100\n")
    fund = Listing(walk(70), quote={"quoteType": "ETF"})
    yahoo.listings |= (many := {f"F{number}": fund for number in range(100)})
    first = stocktui("explore", *many, "--format", "json")
    assert len(yahoo.requests) <= 100
    assert all(words in first.err for words in ("50 of 100 loaded", "F99: the hour's budget"))
    second = stocktui("explore", *many, "--format", "json")
    assert (first.code, second.code, len(second.rows), len(yahoo.asked("/chart/"))) == (1, 0, 100, 100)


def test_earnings_pages_count_against_a_long_lists_budget(stocktui, yahoo, home):
    (home / "config.toml").write_text("[network]\npace = 0\nbudget = 100\n")
    yahoo.listings |= (many := dict.fromkeys((f"C{number}" for number in range(60)), Listing(walk(8))))
    assert "budget" in stocktui("backtest", "--model", "no-change", *many).err
    assert yahoo.asked("/calendar/earnings") and len(yahoo.requests) <= 100


def test_a_saved_filter_has_its_members_of_the_past_day(desk, yahoo):
    bars = walk()
    day, halved = bars.index[-50], bars.assign(close=[200.0] * 360 + [100.0] * 40)
    yahoo.listings |= {"FELL": Listing(halved), "ROSE": Listing(halved.assign(close=300 - halved["close"]))}
    desk.lists_create("Dear", "FELL", "ROSE", filter="close > 150")
    assert symbols(desk.screen("volume > 0", list="Dear")) == ["ROSE"]
    assert symbols(desk.screen("volume > 0", "AAPL", list="Dear", as_of=day)) == ["AAPL", "FELL"]
    assert any("hindsight" in note for note in desk.backtest(list="Dear", rule="volume > 0").notes)
    desk.lists_create("Free", "FELL", filter="close < 0")
    assert not desk.screen("volume > 0", list="Free", as_of=day)
    with pytest.raises(package.UsageError, match="days_to_report has no history"):
        desk.screen("volume > 0", list="Reporting soon", as_of=day)


def test_a_screen_names_the_value_that_is_missing(desk, yahoo):
    yahoo.listings["NEW"] = Listing(walk(30))
    assert desk.screen("close > sma(50) and days_to_report < 7 or 1 / 0 > 1", "NEW", "AAPL").notes == [
        "left out for a missing value of sma(50): NEW",
        "left out for a missing value of days_to_report: AAPL",
    ]
    assert "division by 0: AAPL" in desk.screen("close / 0 > 1", "AAPL").notes[0]


def test_watch_says_so_when_nothing_passes(stocktui, yahoo):
    result = stocktui("watch", "AAPL", "--filter", "close < 0")
    assert (result.code, "no symbol passes" in result.err) == (0, True)


def test_an_index_with_no_prices_is_told_of_in_one_line(stocktui):
    result = stocktui("screen", "close > 0", "--list", "sp500", "--demo")
    (line,) = [line for line in result.err.splitlines() if "no 1d bars" in line]
    assert line.startswith("A, ABBV, ") and "AAPL" in result.out

import json
from datetime import UTC, datetime, timedelta

import pytest

from stocktui.engine.market import symbols
from stocktui.engine.market.continuity import normalise_quote
from stocktui.engine.market.search import search
from stocktui.engine.market.sources.yahoo_quote import read_quote
from stocktui.errors import StocktuiError
from tests.replay import Listing, walk

NOW = datetime(2025, 2, 17, tzinfo=UTC)


def quote_of(**fields):
    return read_quote(
        {"symbol": "X", "regularMarketPrice": 10.0, "regularMarketTime": 1_739_000_000} | fields, NOW
    )


def test_a_list_takes_one_request(stocktui, yahoo):
    result = stocktui("quote", "aapl", "MSFT", "--format", "json")
    closes = yahoo.listings["AAPL"].bars["close"]
    assert [row["symbol"] for row in result.rows] == ["AAPL", "MSFT"]
    assert result.rows[0]["price"] == closes.iloc[-1]
    assert result.rows[0]["change_pct"] == pytest.approx(100 * (closes.iloc[-1] / closes.iloc[-2] - 1))
    assert (result.rows[0]["currency"], result.rows[0]["stale"], result.code) == ("USD", False, 0)
    assert len(yahoo.asked("/v7/finance/quote")) == 1


def test_five_hundred_symbols_take_five_requests(engine, yahoo):
    names = [f"S{number}" for number in range(500)]
    yahoo.listings |= dict.fromkeys(names, Listing(walk(3)))
    engine.quotes.refresh(names)
    assert len(engine.quotes.stored(names)) == 500
    assert len(yahoo.asked("/v7/finance/quote")) == 5


def test_an_unknown_symbol_fails_alone_and_a_share_class_is_offered(stocktui, yahoo):
    result = stocktui("quote", "BRK.B", "AAPL", "--format", "json")
    assert (result.code, [row["symbol"] for row in result.rows]) == (1, ["AAPL"])
    assert "did you mean BRK-B?" in result.err


@pytest.mark.parametrize(
    ("typed", "spelled"), [("BRK.B", "BRK-B"), ("BF/B", "BF-B"), ("VOD.L", None), ("7203.T", None)]
)
def test_share_classes_are_told_from_exchanges(typed, spelled):
    assert symbols.share_class(typed) == spelled


@pytest.mark.parametrize("symbol", ["M&M.NS", "^GSPC", "EURUSD=X", "7203.T"])
def test_symbols_stay_whole(stocktui, yahoo, symbol):
    yahoo.listings[symbol] = Listing(walk(10))
    assert stocktui("quote", symbol, "--format", "json").rows[0]["symbol"] == symbol
    assert stocktui("history", symbol, "--format", "csv").out.splitlines()[-1].startswith(f"{symbol},")


@pytest.mark.parametrize("text", ["", "A B", "../x", "A?b=1", "A#", "x" * 70, "\x1b[31mA", "A,B"])
def test_what_is_no_symbol_is_refused(text):
    with pytest.raises(StocktuiError, match="not a symbol"):
        symbols.parse(text)


def test_charts_stand_in_when_the_route_for_quotes_is_refused(stocktui, yahoo):
    yahoo.answers["/v7/finance/quote"] = (401, {"finance": {"error": "Unauthorized"}})
    (row,) = stocktui("quote", "AAPL", "--format", "json").rows
    closes = yahoo.listings["AAPL"].bars["close"]
    assert (row["price"], row["stale"]) == (closes.iloc[-1], False)
    assert row["change_pct"] == pytest.approx(100 * (closes.iloc[-1] / closes.iloc[-2] - 1))


def test_offline_asks_nothing_and_is_stale(stocktui, yahoo):
    stocktui("quote", "AAPL")
    yahoo.requests.clear()
    assert stocktui("--offline", "quote", "AAPL", "--format", "json").rows[0]["stale"] is True
    assert yahoo.requests == []


def test_open_markets_are_due_soon_and_closed_ones_seldom(engine, yahoo):
    yahoo.listings["AAPL"].open = True
    start = datetime(2026, 3, 2, 15, 0, 3, tzinfo=UTC)
    engine.context.now = lambda: start
    engine.quotes.refresh(["AAPL", "MSFT"])

    def due_after(**span):
        engine.context.now = lambda: start + timedelta(**span)
        return engine.quotes.due(["AAPL", "MSFT"], engine.quotes.stored(["AAPL", "MSFT"]))

    assert due_after(seconds=1) == []
    assert due_after(seconds=6) == ["AAPL"]
    assert due_after(hours=9) == ["AAPL", "MSFT"]
    engine.quotes.refresh(["AAPL", "MSFT"])  # As on waking from sleep: once is enough.
    assert due_after(hours=9, seconds=1) == []
    assert due_after(days=-1) == ["AAPL", "MSFT"]  # The clock has stepped back.


@pytest.mark.parametrize("price", [None, 0, float("nan"), "12"])
def test_a_quote_without_a_sound_price_is_none(price):
    assert quote_of(regularMarketPrice=price) is None


def test_a_previous_close_in_pounds_beside_a_price_in_pence_is_no_move():
    quote = quote_of(currency="GBp", regularMarketPrice=337.05, regularMarketPreviousClose=3.4)
    quote = normalise_quote(quote, None, None, split=1)
    assert quote.change_pct == pytest.approx(-0.868, abs=0.001)
    crash = quote_of(currency="USD", regularMarketPrice=1.0, regularMarketPreviousClose=100.0)
    assert normalise_quote(crash, 100, "USD", split=1).change_pct == -99


def test_recorded_quotes_are_read(stocktui, yahoo, engine, real_data):
    for path in (real_data / "responses").glob("quote_v7_*.json"):
        yahoo.answers["/v7/finance/quote"] = (200, path.read_bytes())
        for row in json.loads(path.read_text())["quoteResponse"]["result"]:
            (ours,) = stocktui("quote", row["symbol"], "--format", "json").rows
            assert (ours["price"], ours["currency"]) == (row["regularMarketPrice"], row["currency"])
            assert ours["change_pct"] == pytest.approx(row["regularMarketChangePercent"], abs=0.01), path.name


def test_the_next_report_is_not_the_last_one(real_data):
    rows = json.loads((real_data / "responses/quote_v7_AAPL-BABA.json").read_text())["quoteResponse"][
        "result"
    ]
    day, estimated = read_quote(rows[0], NOW).next_report(NOW)
    assert (str(day), estimated) == ("2025-04-30", True)


def test_search_finds_a_name_and_asks_again_each_time(engine, yahoo):
    assert [match.symbol for match in search(engine.context, engine.yahoo, "alpha")] == ["GOOG"]
    yahoo.listings["GOOGL"] = Listing(walk(3), "Alphabet Inc.")
    assert [match.symbol for match in search(engine.context, engine.yahoo, "alpha")] == ["GOOG", "GOOGL"]


def test_a_recorded_search_leaves_out_options(engine, yahoo, real_data):
    yahoo.answers["/v1/finance/search"] = (200, (real_data / "responses/search_AAPL.json").read_bytes())
    found = search(engine.context, engine.yahoo, "AAPL")
    assert (found[0].symbol, found[0].name) == ("AAPL", "Apple Inc.")
    assert all(match.kind != "Option" for match in found)

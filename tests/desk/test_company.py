"""The company card's figures, whose units differ between Yahoo's routes and between markets."""

import json
from datetime import timedelta

import pytest

import stocktui as package
from tests.replay import Listing, walk

APPLE = {
    "assetProfile": {"sector": "Technology", "longBusinessSummary": "Makes phones. " * 100},
    "summaryDetail": {
        "dividendYield": 0.02,
        "dividendRate": 2,
        "exDividendDate": 1739145600,
        "marketCap": {},
    },
    "financialData": {"targetMeanPrice": {"raw": 120, "fmt": "120.00"}, "recommendationKey": "strong_buy"},
}


def listing(price, profile, currency="USD", **quote):
    bars = walk(300)
    bars[["open", "high", "low", "close"]] *= price / bars["close"].iloc[-1]
    return Listing(bars, currency=currency, quote=quote, profile=profile)


def fields(row, names):
    return [row[name] for name in names.split()]


@pytest.fixture
def company(stocktui):
    return lambda symbol, *flags: stocktui("company", symbol, "--format", "json", *flags).rows[0]


@pytest.fixture
def recorded(real_data, yahoo):
    """Serves a symbol's recorded quote, its recorded profile, or both."""

    def read(name, route):
        return json.loads((real_data / "responses" / f"{name}.json").read_text())[route]["result"]

    def serve(symbol, quotes, with_figures=True, with_profile=False):
        row = next(row for row in read(f"quote_v7_{quotes}", "quoteResponse") if row["symbol"] == symbol)
        profile = read(f"quoteSummary_{symbol}", "quoteSummary")[0] if with_profile else {}
        quote = row if with_figures else {}
        yahoo.listings[symbol] = listing(row["regularMarketPrice"], profile, row["currency"])
        yahoo.listings[symbol].quote = quote

    return serve


@pytest.mark.parametrize("with_figures", [True, False])
def test_either_recorded_route_gives_the_same_units(recorded, company, with_figures):
    recorded("AAPL", "AAPL-BABA", with_figures, with_profile=True)
    row = company("AAPL")
    assert fields(row, "market_cap pe dividend_yield dividend target_mean low_52w high_52w") == pytest.approx(
        [3.68e12, 38.8, 0.41, 1, 252.23, 164.08, 260.1], rel=0.005
    )
    assert fields(row, "sector ex_dividend_date dividend_date analysts rating") == [
        *("Technology", "2025-02-10", "2025-02-13", 40, "buy")
    ]
    assert len(row["summary"]) > 1600


@pytest.mark.parametrize("with_figures", [True, False])
def test_londons_prices_are_pence_and_its_market_cap_pounds(recorded, company, stocktui, with_figures):
    recorded("OCDO.L", "OCDO.L", with_figures, with_profile=True)
    row = company("OCDO.L")
    assert fields(row, "market_cap target_mean low_52w") == pytest.approx([2.55e9, 441.38, 270], rel=0.005)
    assert fields(row, "currency cap_currency pe dividend_yield") == ["GBp", "GBP", None, None]
    card = stocktui("company", "OCDO.L").out
    assert all(words in card for words in ("2.55B GBP" if with_figures else "2.54B GBP", "441.38p +42.9%"))


def test_an_adrs_dividend_is_in_dollars_and_a_coin_or_an_index_has_what_it_has(recorded, company, stocktui):
    for symbol, quotes in (("BABA", "AAPL-BABA"), ("BTC-USD", "BTC-USD"), ("^VXAPL", "index_VXAPL")):
        recorded(symbol, quotes)
    assert fields(company("BABA"), "dividend_yield dividend") == [1.6, 2]
    assert fields(company("BTC-USD"), "market_cap pe sector") == [1904783523840, None, None]
    assert fields(company("^VXAPL"), "market_cap low_52w") == [None, None]
    coin = stocktui("company", "BTC-USD")
    assert (coin.code, "1.90T USD" in coin.out, "P/E" in coin.out, "Yahoo" in coin.err) == (
        0,
        True,
        False,
        False,
    )


def test_a_dividend_in_pounds_and_ratios_of_pence_over_pounds_are_put_right(yahoo, company):
    figures = {"dividendRate": 0.5, "dividendYield": 5, "trailingPE": 1250, "epsTrailingTwelveMonths": 0.8}
    slipped = {"fiftyTwoWeekLow": 7.5, "fiftyTwoWeekHigh": 1100}
    yahoo.listings["XYZ.L"] = listing(1000, None, "GBp", **figures, **slipped)
    assert fields(company("XYZ.L"), "dividend pe low_52w") == [50, 12.5, None]


def test_a_fund_has_its_assets_yield_and_expenses(yahoo, company, stocktui):
    profile = {
        "summaryDetail": {"yield": 0.0054, "totalAssets": 3.28e11, "trailingAnnualDividendYield": 0.0033},
        "fundProfile": {
            "categoryName": "Large Growth",
            "feesExpensesInvestment": {"annualReportExpenseRatio": 0.002},
        },
    }
    yahoo.listings["QQQ"] = listing(500, profile, quoteType="ETF")
    assert fields(company("QQQ"), "dividend_yield assets expense_ratio industry market_cap") == [
        *(0.54, 3.28e11, 0.2, "Large Growth", None)
    ]
    card = stocktui("company", "QQQ").out
    assert ("328B USD" in card, "Target" in card, "(80%)" in card) == (True, False, True)


@pytest.mark.parametrize("value", ["Infinity", -5, 0, 1e300, [], {"raw": "x"}, True, "\x1b[31m"])
def test_an_unsound_field_is_missing(yahoo, company, value):
    names = (
        "trailingPE",
        "marketCap",
        "dividendYield",
        "exDividendDate",
        "targetMeanPrice",
        "fullTimeEmployees",
    )
    yahoo.listings["AAPL"].profile = {"summaryDetail": dict.fromkeys(names, value), "assetProfile": value}
    assert not any(
        fields(company("AAPL"), "pe market_cap dividend_yield ex_dividend_date target_mean employees")
    )


@pytest.mark.parametrize(
    "failure", [(500, ""), (404, "<html>"), (200, "<html>"), (200, {"quoteSummary": {}})]
)
def test_a_profile_is_kept_for_a_day_and_outlives_a_failure(yahoo, failure):
    yahoo.listings["TSLA"] = listing(100, APPLE)
    with package.open() as desk:
        (first,) = desk.company("TSLA")
        assert (first.target_mean, first.rating, first.dividend_yield) == (120, "strong buy", 2)
        desk.company("TSLA")
        assert len(yahoo.asked("quoteSummary")) == 1
        assert "TSLA" not in desk.lists()[0].symbols
        later = first.profile_fetched + timedelta(days=2)
        desk._engine.context.now, yahoo.answers["quoteSummary"] = lambda: later, failure
        rows = desk.company("TSLA")
        assert (rows[0].target_mean, rows[0].profile_fetched) == (120, first.profile_fetched)
        assert rows.notes[0].startswith("Yahoo profiles: ")
        yahoo.answers.clear()
        assert desk.company("TSLA")[0].profile_fetched == later


def test_targets_from_before_a_split_are_not_shown(yahoo, company):
    yahoo.listings["TSLA"] = listing(100, APPLE)
    company("TSLA")
    yahoo.listings["TSLA"], yahoo.answers["quoteSummary"] = listing(25, APPLE), (500, "")
    assert fields(company("TSLA"), "sector target_mean") == ["Technology", None]


def test_a_long_list_stops_at_the_budget_and_an_unknown_symbol_fails_alone(yahoo, home, stocktui):
    (home / "config.toml").write_text("[network]\npace = 0\nbudget = 100\n")
    names = [f"S{number}" for number in range(110)]
    yahoo.listings |= dict.fromkeys(names, Listing(walk(3)))
    result = stocktui("company", *names, "NOPE")
    assert (result.code, len(result.out.splitlines())) == (1, 111)
    assert len(yahoo.requests) <= 100
    assert "budget" in result.err
    assert "does not know NOPE" in result.err

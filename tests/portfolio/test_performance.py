"""Time-weighted and money-weighted returns."""

import pandas as pd
import pytest

import stocktui

HEAD = "date,type,symbol,quantity,price,amount,fee"


def summary(desk, **options):
    return desk.portfolio(view="summary", **options)[0]


@pytest.mark.parametrize("with_cash", [False, True])
@pytest.mark.parametrize("step", ["at the close", "during the day"])
def test_the_example_in_portfolio_performances_manual(written, tmp_path, with_cash, step):
    shares = 1 + 84 / 160.26
    prices = {"2021-06-12": 177.94, "2022-01-14": 160.26, "2022-09-30": 264.57 / shares}
    prices["2023-06-12"] = 426.82 / (shares + 67 / prices["2022-09-30"])
    closes = pd.Series(prices).rename(pd.Timestamp).asfreq("D").ffill()
    if step == "during the day":
        closes[["2022-01-14", "2022-09-30"]] *= 1.05
    closes.rename("close").rename_axis("date").to_csv(tmp_path / "FUND.csv")
    rows = []
    for (day, price), paid in zip(prices.items(), (177.94, 84, 67), strict=False):
        rows += [f"{day},deposit,,,,{paid}"] * with_cash + [
            f"{day},buy,FUND,{paid / price:.10f},{price:.10f}"
        ]
    with stocktui.open(offline=True) as desk:
        desk.import_files(tmp_path / "FUND.csv", currency="USD")
        desk.holdings_import(written(HEAD, *rows))
        row = summary(desk)
    assert [round(each, 2) for each in (row.value, row.twr, row.irr)] == [426.82, 25.58, 17.63]


def test_returns_beside_the_benchmarks_over_all_time_and_over_a_period(desk, imports, lists, yahoo):
    days = lists("A", [100, 110, 99, 108.9, 119.79])
    lists("SPY", [50, 51, 52, 53, 54])
    yahoo.listings["SPY"].dividends = {pd.Timestamp(days[-1]): 1}
    imports(HEAD, f"{days[0]},buy,A,1,100", f"{days[1]},buy,A,500,110", f"{days[3]},sell,A,400,108.9")
    whole, part = summary(desk), summary(desk, start=days[2], end=days[3])
    assert (whole.twr, whole.benchmark, whole.max_drawdown) == pytest.approx((19.79, 10, -10))
    assert (part.twr, part.gain, part.value) == pytest.approx((10, 501 * 9.9, 101 * 108.9))
    assert desk.portfolio(view="daily")[-1].twr == pytest.approx(whole.twr)


@pytest.mark.parametrize(
    ("rows", "twr", "value"),
    [
        (["0,buy,A,10,100,,10"], 100 * (1100 / 1010 - 1), 1100),
        (["0,deposit,,,,2000", "0,buy,A,10,100"], 5, 2100),
        (["0,deposit,,,,400", "0,buy,A,10,100"], 10, 1100),  # The rest came from outside.
        (["0,buy,A,10,100", "1,dividend,A,,,20"], 12.2, 1100),
        (["0,buy,A,10,100", "1,sell,A,10,101", "2,dividend,A,,,10.1"], 100 * (1.01 * 1.0101 - 1), 0),
        (["1,buy,A,10,100", "1,sell,A,10,102"], 2, 0),
        (["0,short,A,10,100"], -10, -1100),
        (["0,transfer,A,10,20"], 10, 1100),  # Its gain before it came is not this portfolio's,
        (["0,buy,A,10,20"], 10, 1100),  # nor that of a lot with an older cost than its date.
        (["0,deposit,,,,200", "0,buy,A,10,20"], 450, 1100),
        (["0,buy,A,10,100", "1,sell,B,10,500"], 10, 1100),
        (["0,buy,B,10,100", "1,sell,B,10,120"], 20, 0),  # B has no prices.
    ],
)
def test_what_counts_as_a_return(desk, imports, lists, rows, twr, value):
    days = lists("A", [100, 100, 110])
    imports(HEAD, *(f"{days[int(row[0])]}{row[1:]}" for row in rows))
    row = summary(desk)
    assert (row.twr, row.value) == pytest.approx((twr, value), abs=1e-3)


def test_a_split_and_a_currency_show_in_returns_as_they_should(desk, imports, lists, yahoo):
    days = lists("A.DE", [25, 25, 25], "EUR")
    lists("EURUSD=X", [1.0, 1.0, 1.1])
    yahoo.listings["A.DE"].splits = {pd.Timestamp(days[1]): 4}
    imports(
        "date,type,symbol,quantity,price,amount",
        f"{days[0]},deposit,,,,2000",
        f"{days[0]},buy,A.DE,10,100",
        f"{days[1]},split,A.DE,4",
    )
    row = summary(desk)
    assert (row.twr, row.cash, row.max_drawdown, row.currency_profit) == pytest.approx((5, 1000, 0, 100))


@pytest.mark.parametrize("closes", [[400, 400, 440], [400, 400, 110], [100, 100, 110]])
def test_a_split_booked_on_the_quotes_day_changes_no_value_whatever_the_prices_show(
    desk, imports, lists, closes
):
    days = lists("A", closes)
    imports(HEAD, f"{days[0]},buy,A,10,400", f"{days[-1]},split,A,4")
    row = summary(desk)
    assert (row.value, row.twr) == (pytest.approx(4400), pytest.approx(10))


def test_prices_with_no_currency_give_no_return_and_say_what_to_do(written, tmp_path):
    with stocktui.open(offline=True) as desk:
        desk.import_files(written("date,close", "2024-01-02,10", "2024-01-03,11"), symbol="FUND")
        desk.holdings_import(written(HEAD, "2024-01-02,buy,FUND,1,10"))
        rows = desk.portfolio(view="summary")
    assert (rows[0].twr, rows[0].gain) == (None, None)
    assert "the prices of FUND name no currency: import them again with one" in rows.notes


def test_an_empty_ledger_has_no_rows(desk):
    views = ("positions", "summary", "closed", "transactions", "daily", "sectors")
    assert [len(desk.portfolio(view=view)) for view in views] == [0] * 6


@pytest.mark.parametrize(("period", "start"), [("1W", "2023-09-14"), ("YTD", "2022-12-31")])
def test_the_week_and_the_year_so_far(stocktui, period, start):
    def summary(*flags):
        return stocktui("portfolio", "--view", "summary", "--demo", "--format", "json", *flags).rows

    assert summary("--period", period) == summary("--start", start) != summary()


def test_a_past_value_is_not_shown_with_todays_cash(stocktui, lists, written):
    days = lists("A", 10)
    file = written(HEAD, f"{days[0]},deposit,,,,100", f"{days[3]},deposit,,,,900")
    stocktui("holdings", "import", file)
    assert "Value 100.00 USD\n" in stocktui("portfolio", "--view", "summary", "--end", days[1]).out

import pytest

from tests.replay import Listing, walk


def positions(stocktui):
    return stocktui("holdings", "--format", "json").rows


def test_value_profit_and_the_bad_day(stocktui, yahoo):
    before, price = yahoo.listings["AAPL"].bars["close"].iloc[-2:]
    stocktui("holdings", "add", "AAPL", "10", "50")
    stocktui("holdings", "add", "AAPL", "-10", "50")
    long, short = positions(stocktui)
    (forecast,) = stocktui("forecast", "AAPL", "--horizon", "1", "--format", "json").rows
    assert [long[name] for name in ("value", "day_profit", "profit")] == pytest.approx(
        [10 * price, 10 * (price - before), 10 * (price - 50)]
    )
    assert (short["value"], short["profit"]) == (-long["value"], -long["profit"])
    assert long["bad_day"] == pytest.approx(10 * (forecast["q05"] - price), rel=1e-3)
    assert short["bad_day"] == pytest.approx(10 * (price - forecast["q95"]), rel=1e-3)


@pytest.mark.parametrize(("unit", "pair"), [("GBp", "GBPUSD=X"), ("ZAc", "ZARUSD=X"), ("ILA", "ILSUSD=X")])
def test_hundredths_are_converted_and_a_missing_rate_is_never_one(stocktui, yahoo, unit, pair):
    yahoo.listings["X.L"] = Listing(walk(20, start=337), currency=unit, quote={"regularMarketPrice": 337.05})
    stocktui("holdings", "add", "X.L", "100", "300")
    (position,) = positions(stocktui)
    assert (position["value"], position["problem"]) == (None, f"no {pair[:3]} rate")
    assert "leaving out 1 lot" in stocktui("holdings").out
    yahoo.listings[pair] = Listing(walk(5), quote={"regularMarketPrice": 1.25})
    (position,) = positions(stocktui)
    assert (position["value"], position["profit"]) == pytest.approx((337.05 * 1.25, 37.05 * 1.25))


def test_a_lot_follows_the_splits_after_its_day(stocktui, yahoo):
    listing = yahoo.listings["AAPL"]
    listing.splits = {listing.bars.index[100]: 4}
    for day in (99, 100):
        stocktui("holdings", "add", "AAPL", "10", "400", "--date", listing.bars.index[day].date())
    assert [(each["quantity"], each["cost"]) for each in positions(stocktui)] == [(40, 100), (10, 400)]


def test_an_export_comes_back_whole_and_only_once(stocktui, tmp_path, monkeypatch):
    stocktui("holdings", "add", "M&M.NS", "1.5", "1,250.75", "--date", "2024-03-01")
    stocktui("holdings", "add", "7203.T", "-100", "2000")
    file = tmp_path / "lots.csv"
    stocktui("holdings", "export", file)
    assert stocktui("holdings", "export", file).code == 1
    monkeypatch.setenv("STOCKTUI_HOME", str(tmp_path / "other"))
    assert [stocktui("holdings", "import", file, "--format", "json").rows for _ in range(2)] == [
        [{"added": 2}],
        [{"added": 0}],
    ]
    assert stocktui("holdings", "export").out == file.read_text()


def test_a_bad_row_is_named_and_nothing_is_added(stocktui, tmp_path):
    (tmp_path / "lots.csv").write_text("Ticker;Shares;Cost\nAAPL;10;187,50\nMSFT;ten;300,10\n")
    result = stocktui("holdings", "import", tmp_path / "lots.csv")
    assert result.code == 1
    assert "line 3" in result.err
    assert stocktui("holdings", "--offline", "--format", "json").rows == []


@pytest.mark.parametrize(
    ("text", "lots"),
    [
        ("Symbol,Action,Quantity,Price\nA,Buy,10,5\nA,SELL,4,6", [(10, 5, None), (-4, 6, None)]),
        ("Symbol,Shares,Cost\nA.L,10,£6.50", [(10, 6.5, "GBP")]),
        ("Symbol,Shares,Cost (GBP)\nA.L,10,6.50", [(10, 6.5, "GBP")]),
        ("SYMBOL,SHARES,AVG COST,CURRENCY\nA.L,10,650,p", [(10, 650, "GBp")]),
        ("Symbol,Shares,Price,Total cost\nA,10,250,1800", [(10, 180, None)]),
        ("Symbol,Shares,Price,Cost\nA,10,250,180", [(10, 180, None)]),
        ("Symbol,Shares,Price,Cost\nA,10,250,1800", "looks like a total"),
        ("Symbol,Action,Quantity,Price\nA,Dividend,10,5", "line 2"),
        ("Symbol,Shares,Cost\nA,1e306,5\nA,1e306,6", "at most"),
        ("Symbol,Shares,Cost,Date\nA,10,5,2099-01-01", "future"),
    ],
)
def test_a_brokers_file_is_read_or_refused_with_the_reason(stocktui, offline, tmp_path, text, lots):
    (tmp_path / "lots.csv").write_text(text)
    result = stocktui("holdings", "import", tmp_path / "lots.csv")
    held = [(lot.quantity, lot.cost, lot.currency) for lot in offline.holdings.lots().values()]
    assert (held == [] and lots in result.err) if isinstance(lots, str) else held == lots


def test_a_typed_cost_in_pounds_is_not_taken_for_pence(offline):
    assert [offline.holdings.parse(f"A.L 1 {cost}").currency for cost in ("£6.50", "650p", "650")] == [
        "GBP",
        "GBp",
        None,
    ]

import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, date, datetime
from pathlib import Path

import pandas as pd
import pytest

from stocktui import open as open_desk
from stocktui.engine.portfolio import lines
from stocktui.errors import StocktuiError
from tests.replay import Listing, walk


def positions(stocktui):
    return stocktui("holdings", "--format", "json").rows


def test_value_profit_and_the_bad_day(stocktui, yahoo):
    before, price = yahoo.listings["AAPL"].bars["close"].iloc[-2:]
    stocktui("holdings", "add", "AAPL", "10", "50")
    stocktui("holdings", "add", "AAPL", "-10", "50", "--account", "Hedge")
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


@pytest.mark.parametrize("sale", ["add AAPL -100 101", "record sell AAPL 100 101"])
def test_a_sale_closes_its_purchase(stocktui, yahoo, sale):
    stocktui("holdings", "add", "AAPL", "100", "100")
    stocktui("holdings", *sale.split())
    (closed,) = stocktui("portfolio", "--view", "closed", "--format", "json").rows
    assert (positions(stocktui), closed["profit"], closed["currency"]) == ([], 100, "USD")


def test_an_option_is_for_100_shares_and_has_no_part_in_the_risk(desk, lists):
    lists("MSFT290119C00400000", 12.5, quoteType="OPTION")
    desk.holdings_add("MSFT290119C00400000", 3, 10)
    assert [(lot.value, lot.cost, lot.profit) for lot in desk.holdings()] == [(3750, 10, 750)]
    assert "an option has no forecast" in " ".join(desk.portfolio().notes)


def test_fils_are_thousandths_of_a_dinar(desk, lists):
    lists("ZAIN.KW", 480, "KWF")
    lists("KWDUSD=X", 3.25)
    desk.holdings_add("ZAIN.KW", 2000, 480)
    assert desk.holdings()[0].value == 3120


@pytest.mark.parametrize(("inverse", "value"), [(True, 2000), (False, None)])
def test_a_rate_that_is_rounded_to_one_figure_is_read_from_its_inverse(desk, lists, inverse, value):
    lists("BBCA.JK", 8000, "IDR")
    lists("IDRUSD=X", 0.0001)
    if inverse:
        lists("IDR=X", 16_000)
    desk.holdings_add("BBCA.JK", 4000, 8000)
    assert desk.holdings()[0].value == value


@pytest.mark.parametrize(
    ("line", "read"),
    [
        ("ON 10 50", ("buy", "ON", 10, 50, None)),
        ("SAP.DE 10 $180", ("buy", "SAP.DE", 10, 180, "USD")),
        ("RY.TO 10 $180", ("buy", "RY.TO", 10, 180, None)),
        ("A.L 1 £6.50", ("buy", "A.L", 1, 6.5, "GBP")),
        ("A.L 1 at 650p on 2024-03-01", ("buy", "A.L", 1, 650, "GBp")),
        ("sell 7203.T 100 2000 jpy in 'My ISA'", ("sell", "7203.T", 100, 2000, "JPY")),
        ("split AAPL 1:8", ("split", "AAPL", 0.125, None, None)),
        ("transfer AAPL -10", ("transfer", "AAPL", -10, None, None)),
        ("deposit €1,000", ("deposit", "", None, None, "EUR")),
        ("dividend AAPL 2.40 fee 0.36", ("dividend", "AAPL", None, None, None)),
    ],
)
def test_a_typed_line_is_read_and_can_be_written_again(line, read):
    row = lines.parse(line)
    assert (row.type, row.symbol, row.quantity, row.price, row.currency) == read
    assert lines.parse(lines.line_of(row)) == row


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("sell AAPL 10", "the price is missing"),
        ("sell 10 AAPL 5", "the symbol comes first"),
        ("AAPL 0 5", "cannot be 0"),
        ("AAPL 1 -5", "cannot be negative"),
        ("AAPL 1 5 2099-01-01", "future"),
        ("AAPL 1 5 01/02/2024", "is not a day"),
        ("AAPL 1 5 6", "one word too many"),
        ("AAPL 10 5 amount 500", "not the quantity times the price"),
        ("A.L 1 650p fee £5", "one unit"),
        ("split AAPL 0", "new shares for old"),
        ("deposit -5", "above 0"),
        ("", "write it like"),
    ],
)
def test_a_bad_line_is_refused_with_its_cause(offline, line, cause):
    with pytest.raises(StocktuiError, match=cause):
        offline.ledger_editor.parse(line)


def test_a_lot_typed_in_new_yorks_evening_is_of_that_day_and_follows_the_next_days_split(desk, yahoo):
    listing = yahoo.listings["AAPL"] = Listing(walk(end="2026-11-02", start=400))
    desk._engine.context.now = lambda: datetime(2026, 11, 3, 0, 30, tzinfo=UTC)
    assert desk.holdings_add("AAPL", 10, 400)[0].date == date(2026, 11, 2)
    whole = pd.concat([listing.bars, listing.bars[-1:].set_axis([pd.Timestamp("2026-11-03")])])
    listing.bars, listing.splits = whole / [4, 4, 4, 4, 1], {whole.index[-1]: 4}
    desk._engine.context.now = lambda: datetime(2026, 11, 3, 22, tzinfo=UTC)
    assert desk.holdings()[0].quantity == 40


def test_the_days_profit_counts_from_a_purchase_and_up_to_a_sale(desk, yahoo):
    before, price = yahoo.listings["AAPL"].bars["close"].iloc[-2:]
    desk.holdings_add("AAPL", 10, price)
    assert desk.holdings()[0].day_profit == 0
    desk.holdings_add("AAPL", 4, 50, date="2020-01-02")
    desk.holdings_record(f"sell AAPL 4 {before + 1}")
    assert desk.portfolio(view="summary")[0].day_profit == pytest.approx(4)


def test_an_earlier_days_sale_is_no_part_of_todays_profit(desk, lists):
    days = lists("A", [100, 100, 110])
    desk.holdings_record(f"A 1 100 {days[0]}")
    desk.holdings_record(f"sell A 1 110 {days[-1]}")
    assert desk.portfolio(view="summary")[0].day_profit is None


def test_price_currency_and_dividends_are_counted_apart_at_their_own_days_rates(desk, lists):
    days = lists("SAP.DE", [100, 110, 120], "EUR")
    lists("EURUSD=X", [1.0, 1.1, 1.2])
    desk.holdings_record(f"buy SAP.DE 20 100 {days[0]}")
    desk.holdings_record(f"dividend SAP.DE 10 {days[1]}")
    desk.holdings_record(f"sell SAP.DE 10 110 {days[1]}")
    (row,) = desk.portfolio()
    assert (row.cost, row.value, row.profit, row.price_profit, row.currency_profit) == (
        1000,
        1440,
        440,
        240,
        200,
    )
    assert (row.realised, row.dividends) == (210, 11)
    assert [(each.profit, each.currency, each.base_profit) for each in desk.portfolio(view="closed")] == [
        (100, "EUR", 210)
    ]


def test_every_change_is_undone_in_turn_by_any_process(desk, stocktui):
    def ledger():
        return list(desk.portfolio(view="transactions"))

    changes = [
        "add AAPL 10 100 --account IRA",
        "record sell AAPL 4 110",
        "edit 1 buy AAPL 12 99",
        "map AAPL MSFT",
    ]
    states = []
    for change in [*changes, "rename IRA Roth", "record transfer MSFT -1", "remove 1 2"]:
        states.append(ledger())
        assert stocktui("holdings", *change.split()).code == 0
    assert [(row.symbol, row.quantity, row.account) for row in states[-1]] == [
        ("MSFT", quantity, "Roth") for quantity in (12, 4, -1)
    ]
    for state in reversed(states):
        desk.holdings_undo()
        assert ledger() == state
    assert "nothing to undo" in stocktui("holdings", "undo").err


def test_a_sale_with_no_purchase_is_marked_and_no_short(desk):
    assert "missing opening lot" in desk.holdings_record("sell AAPL 5 100").notes[-1]
    (closed,) = desk.portfolio(view="closed")
    assert (list(desk.holdings()), closed.profit, closed.opened) == ([], None, None)


def test_a_split_after_what_looks_like_a_whole_sale_leaves_shares_open(desk, yahoo, imports):
    listing = yahoo.listings["AAPL"]
    first, split, last = listing.bars.index[[50, 100, 150]]
    listing.splits = {split: 4}
    imports("date,type,symbol,quantity,price", f"{first:%F},buy,AAPL,10,400", f"{last:%F},sell,AAPL,10,100")
    assert [(lot.quantity, lot.value is None) for lot in desk.holdings()] == [(30, False)]


def test_lots_of_format_1_that_offset_each_other_become_a_closed_trade(home):
    shutil.copytree(Path(__file__).parents[1] / "store" / "formats" / "1", home, dirs_exist_ok=True)
    with closing(sqlite3.connect(home / "store.sqlite")) as store, store:
        rows = [(2, "B", 0.1, 1e-5, "2025-01-02", "GBX"), (3, "B", -0.3, 2e-5, "2025-01-03", "GBX")]
        store.executemany("INSERT INTO lots VALUES (?, ?, ?, ?, ?, ?)", rows)
    with open_desk(offline=True) as desk:
        assert [(lot.id, lot.quantity, lot.cost) for lot in desk.holdings()] == [
            (1, 20, 100),
            (3, -0.2, 2e-5),
        ]
        assert [(each.quantity, each.profit) for each in desk.portfolio(view="closed")] == [(0.1, 1e-6)]


@pytest.mark.parametrize("is_listed", [False, True])
def test_what_is_no_longer_quoted_is_marked_and_adds_nothing_to_the_day(desk, yahoo, is_listed):
    yahoo.listings["OLD"] = Listing(walk(end=date(2024, 6, 28) if is_listed else None))
    for symbol in ("AAPL", "OLD"):
        desk.holdings_add(symbol, 10, 5, date="2024-01-02")
    if not is_listed:
        del yahoo.listings["OLD"]
    alive, old = lots = desk.holdings()
    assert (old.problem, old.day_profit, old.value > 0) == ("no longer quoted", None, True)
    assert desk.portfolio(view="summary")[0].day_profit == alive.day_profit
    assert any("OLD; if a symbol has changed, map it" in note for note in lots.notes)

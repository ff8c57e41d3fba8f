"""What an import adds, which account and listing it is for, and taking it back."""

from datetime import UTC, datetime
from itertools import permutations

import pytest

import stocktui
from stocktui.errors import StocktuiError

HEAD = "Date,Action,Symbol,Description,Quantity,Price,Fees & Comm,Amount"
FILL = "01/15/2025,Buy,AAPL,APPLE,10,$100.00,,-$1000.00"
SALE = "02/18/2025,Sell,AAPL,APPLE,5,$110.00,,$550.00"


def statement(*rows, account="123"):
    title = f'"Positions for account Individual ...{account} as of 04:30 PM ET, 03/14/2025"'
    return title, "", "Symbol,Quantity,Price,Price Change $,Market Value,Cost Basis", *rows


def held(desk):
    return [(lot.symbol, lot.quantity, lot.account) for lot in desk.holdings()]


def test_an_overlapping_export_adds_only_what_is_new_and_identical_fills_stay_two(desk, imports):
    assert imports(HEAD, FILL, FILL)[0].added == 2
    again = imports(HEAD, SALE, FILL, FILL)[0]
    assert (again.added, again.known, held(desk)) == (1, 2, [("AAPL", 5, "Schwab"), ("AAPL", 10, "Schwab")])


def test_the_same_purchase_in_two_accounts_is_two(desk, imports):
    for account in ("One", "Two"):
        imports(HEAD, FILL, account=account)
    assert held(desk) == [("AAPL", 10, "One"), ("AAPL", 10, "Two")]


def test_a_row_that_was_edited_is_not_imported_again(desk, imports):
    imports(HEAD, FILL)
    desk.holdings_edit(1, "buy AAPL 10 101")
    assert (imports(HEAD, FILL)[0].added, desk.holdings()[0].cost) == (0, 101)


def test_a_dry_run_and_an_undo_leave_nothing(desk, imports):
    tried = imports(HEAD, SALE, FILL, dry_run=True)
    assert ([row.type for row in tried.transactions], held(desk)) == (["buy", "sell"], [])
    imports(HEAD, SALE, FILL)
    desk.holdings_undo()
    assert list(desk.portfolio(view="transactions")) == []


def test_positions_and_history_of_one_account_are_reconciled_in_any_order(written, tmp_path):
    files = [
        written(HEAD, SALE),
        written(HEAD, FILL),
        written(*statement("AAPL,8,$1,$0,$8,$860", "Cash,--,--,--,$70,--")),
    ]
    for number, order in enumerate(permutations(files)):
        with stocktui.open(offline=True, home=tmp_path / str(number)) as desk:
            for file in order:
                desk.holdings_import(file)
            assert [(lot.quantity, lot.cost, lot.account) for lot in desk.holdings()] == [
                (5, 100, "Schwab 123"),
                (3, 120, "Schwab 123"),
            ]
            assert [(row.realised, row.cash) for row in desk.portfolio(view="summary")] == [(50, 70)]


def test_two_accounts_at_one_broker_stay_apart_and_a_file_of_neither_must_be_told(desk, imports):
    for account in ("123", "456"):
        imports(*statement("AAPL,8,$1,$0,$8,$860", account=account))
    assert held(desk) == [("AAPL", 8, "Schwab 123"), ("AAPL", 8, "Schwab 456")]
    with pytest.raises(StocktuiError, match="Schwab 123, Schwab 456"):
        imports(HEAD, FILL)


@pytest.mark.parametrize("hour", [2, 15])  # At 2 the day has begun in Europe, and not in New York.
def test_a_new_list_of_positions_replaces_the_last_and_a_later_trade_adds_to_it(desk, imports, hour):
    desk._engine.context.now = lambda: datetime.now(UTC).replace(hour=hour)
    imports("symbol,quantity,cost", "AAPL,10,5", "MSFT,1,5", account="IRA")
    imports("symbol,quantity,cost", "AAPL,12,5", account="ira")
    desk.holdings_record("buy AAPL 1 5 in IRA")
    assert held(desk) == [("AAPL", 12, "IRA"), ("AAPL", 1, "IRA")]


def test_a_list_of_just_what_the_history_has_left_adds_nothing(desk, imports):
    imports(
        "date,type,symbol,quantity,price,fee", "2025-01-15,buy,AAPL,10,100,1", "2025-01-16,sell,AAPL,4,110,1"
    )
    assert imports("symbol,quantity,cost", "AAPL,6,100", "MSFT,1,5")[0].added == 1


def test_a_lot_with_no_cost_is_valued(desk, imports, lists):
    lists("A", 7)
    imports("symbol,quantity,cost", "A,10,", "A,1,5")
    assert [(row.value, row.profit, row.problem) for row in desk.portfolio()] == [(77, 2, "cost not known")]


@pytest.mark.parametrize(
    ("heading", "cell"), [("exchange", "NSE"), ("currency", "INR"), ("isin", "INE000000011")]
)
def test_the_exchange_currency_or_isin_picks_the_listing(desk, imports, lists, heading, cell):
    lists("INFY", 18)
    lists("INFY.NS", 1600, "INR", "Infosys INE000000011")
    lists("INR=X", 80)
    imports(f"symbol,quantity,price,{heading}", f"INFY,10,1500,{cell}")
    assert [(lot.symbol, lot.profit) for lot in desk.holdings()] == [("INFY.NS", 12.5)]


def test_a_ticker_that_two_companies_share_is_marked_until_it_is_mapped(desk, imports, lists):
    for symbol, currency in (("SAN", "USD"), ("SAN.PA", "EUR"), ("SAN.MC", "EUR"), ("EURUSD=X", "USD")):
        lists(symbol, 2, currency)
    file = ("Date,Side,Symbol,Quantity,Price,Currency", "2025-01-15,Buy,SAN,10,90,EUR")
    imports(*file)
    assert [(lot.symbol, lot.value, lot.problem) for lot in desk.holdings()] == [
        ("SAN", None, "listing not known")
    ]
    desk.holdings_map("SAN", "SAN.PA")
    assert (imports(*file)[0].added, [(lot.symbol, lot.value) for lot in desk.holdings()]) == (
        0,
        [("SAN.PA", 40)],
    )


def test_an_isin_is_looked_up_once_the_source_is_back_and_only_in_its_own_currency(
    desk, imports, lists, yahoo
):
    lists("IWDA.L", 100, "USD", "World IE0000000012")
    lists("ACME.L", 100, "USD", "Acme IE0000000020")
    lists("IWDA.AS", 90, "EUR", "World IE0000000012")
    yahoo.answers["yahoo.com"] = (503, "")
    imports(
        "Date,Side,ISIN,Quantity,Price,Currency", *(f"2025-01-15,Buy,IE00000000{n},1,9,EUR" for n in (12, 20))
    )
    yahoo.answers.clear()
    desk._engine.upstream.resume()
    assert [(lot.symbol, lot.price) for lot in desk.holdings()] == [("IE0000000020", None), ("IWDA.AS", 90)]


@pytest.mark.parametrize("row", ["BTC,", "VUSD,IE0000000012"], ids=["a coin", "a fund in London"])
def test_what_is_not_the_us_listing_of_its_ticker_is_not_priced_as_that_even_after_an_export(
    desk, imports, lists, tmp_path, row
):
    lists(row.partition(",")[0], 40)
    imports("Date,Side,Symbol,ISIN,Quantity,Price,Currency", f"2025-01-15,Buy,{row},0.5,900,USD")
    desk.holdings_export(tmp_path / "ledger.csv")
    desk.holdings_import(tmp_path / "ledger.csv", account="Copy")
    assert [lot.problem for lot in desk.holdings()] == ["listing not known"] * 2


def test_a_price_in_a_currency_that_the_file_does_not_name_picks_no_listing(desk, imports):
    head = "Transaction History,Header,Date,Transaction Type,Symbol,Quantity,Price,Gross Amount,Net Amount"
    imports(
        "Summary,Data,Base Currency,GBP",
        head,
        "Transaction History,Data,2025-01-15,Buy,BRK B,2,500,-800,-800",
    )
    with stocktui.open() as again:
        assert [(lot.symbol, lot.cost, lot.value) for lot in again.holdings()] == [("BRK-B", 400, None)]


def test_an_export_is_the_plain_file_and_keeps_a_us_listing_that_was_paid_in_euros(desk, lists, tmp_path):
    lists("SAP", 200)
    lists("SAP.DE", 180, "EUR")
    for line in (
        "SAP 1.5 €180.25 2024-03-01 in =Mine",
        "transfer SAP -0.5 2024-03-04",
        "deposit 10 2024-03-05",
    ):
        desk.holdings_record(line)
    desk.holdings_export(file := tmp_path / "ledger.csv")
    assert file.read_text().splitlines() == [
        "date,type,symbol,quantity,price,amount,currency,account,exchange",
        "2024-03-01,buy,SAP,1.5,180.25,,EUR,Mine,US",
        "2024-03-04,transfer,SAP,-0.5,,,,Mine,",
        "2024-03-05,deposit,,,,10,USD,,",
    ]
    with stocktui.open(home=tmp_path / "other") as other:
        other.holdings_import(file)
        assert list(other.holdings_export()) == list(desk.holdings_export())


def test_a_sale_after_a_split_is_not_said_to_lack_its_lot(yahoo, imports, lists):
    days = lists("A", 25)
    yahoo.listings["A"].splits = {days[2]: 4}
    rows = imports("date,type,symbol,quantity,price", f"{days[0]},buy,A,10,100", f"{days[3]},sell,A,40,25")
    assert rows.notes == []


def test_a_transaction_has_its_listings_unit(desk, imports):
    rows = imports("date,type,symbol,quantity,price", "2024-01-02,buy,VOD.L,10,70").transactions
    assert [row.currency for row in (*rows, *desk.portfolio(view="transactions"))] == ["GBp", "GBp"]

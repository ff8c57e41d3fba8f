"""Brokers' files: each is read right or refused. Every row here is made up."""

import json
from collections import Counter
from contextlib import suppress
from datetime import date

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import stocktui
from stocktui.engine.portfolio import lines
from stocktui.engine.portfolio.brokers import layouts
from stocktui.engine.portfolio.brokers.reading import read_file
from stocktui.errors import StocktuiError

TODAY = date(2026, 6, 1)
SCHWAB = "Date,Action,Symbol,Description,Quantity,Price,Fees & Comm,Amount\n"
ETRADE = "TransactionDate,TransactionType,SecurityType,Symbol,Quantity,Amount,Price,Commission,Description\n"
TRADES = "Date,Action,Symbol,Quantity,Price,Amount\n"


def read(path, own={}):  # noqa: B006
    rows = read_file(path, layouts.known(own), TODAY, None, has_account=False).transactions
    return [lines.line_of(row).replace(f" {row.date}", "") for row in rows]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("symbol,trade_type,quantity,price\nA,buy,40,5\nA,sell,30,6", ["buy A 40 5", "sell A 30 6"]),
        ("Symbol,Trans Code,Quantity,Price\nA,Buy,40,5\nA,Sell,30,6", ["buy A 40 5", "sell A 30 6"]),
        ("Symbol,Whatever,Quantity,Cost\nA,Bought,40,5\nA,Sold,30,6", ["buy A 40 5", "sell A 30 6"]),
        ("Symbol,Action,Quantity,Price\nA,Dividend,10,5", ["dividend A 50"]),
        ("SYMBOL,QUANTITY,COST\nA,10,5.5\nB,-2,3", ["buy A 10 5.5", "short B 2 3"]),
        ("Symbol,Shares,Cost\nA,10,\nCash,,300\nTotal,,300", ["buy A 10"]),
        (
            "Name,Symbol,Shares,Cost\nTotal World,A,10,5\nConoco,COP,1,\nTotal,,11,",
            ["buy A 10 5", "buy COP 1"],
        ),
        (
            "Symbol,Shares,Cost,Exchange\nA,1,5,Nasdaq Global Select\nB,1,5,Nasdaq Stockholm",
            ["buy A 1 5", "buy B.ST 1 5"],
        ),
        ("Symbol,Shares,Cost\nA.L,10,£6.50", ["buy A.L 10 6.5 GBP"]),
        ("Symbol,Shares,Cost basis (per share)\nAB.,10,6.5\nＡＢＣ.,1,2", ["buy AB.L 10 6.5", "buy ABC 1 2"]),
        ("Symbol,Side,Qty,Price,Where,Broker fee\nA,Buy,10,5,ASX,9.5", ["buy A.AX 10 5 fee 9.5"]),
        (
            "Date,ISIN,Quantity,Price,,Total\n2024-01-02,DE0000000014,-2,5,EUR,10",
            ["sell DE0000000014 2 5 EUR"],
        ),
        ("Instrument,Qty.,Avg. cost,LTP,Cur. val\nA,2,5,6,12", ["position A 2 5 INR"]),
        ("Symbol,Shares,Cost (GBP)\nA.L,10,6.50", ["buy A.L 10 6.5 GBP"]),
        ("SYMBOL,SHARES,AVG COST,CURRENCY\nA,10,650,p", ["buy A.L 10 650 GBp"]),
        ("Symbol,Shares,Price,Total cost\nA,10,250,1800", ["buy A 10 amount 1800"]),
        ("Symbol,Shares,Price,Cost\nA,10,250,180", ["buy A 10 180"]),
        ("Symbol,Type,Shares,Price,Market value\nA,ETF,10,250,2500", ["buy A 10"]),
        ("Symbol,Side,Shares,Cost\nA,Long,1,2\nB,Short,3,4", ["buy A 1 2", "short B 3 4"]),
        ("Ticker;Shares;Avg. cost;Purchase date\nm&m.ns;10;1.500,5;31.01.2024", ["buy M&M.NS 10 1500.5"]),
        ("symbol,quantity,cost,date,currency\nA,10.0,1e-05,2024-03-01,EUR", ["buy A 10 0.00001 EUR"]),
        ("Date,Symbol,Quantity,Price\n2024-01-02,BRK.B,-5,10", ["sell BRK-B 5 10"]),
        (
            "date,type,symbol,quantity,price,amount,fee\n2024-01-02,buy,A,10,5,51,1\n"
            "2024-01-03,sell,A,10,6,60,1\n"
            "2024-01-04,withdrawal,,,,-8\n2024-01-05,dividend,A,,,4,1\n2024-01-06,split,A,0.5",
            ["buy A 10 5 fee 1", "sell A 10 6 fee 1", "withdrawal 8", "dividend A 4 fee 1", "split A 0.5"],
        ),
        ("Security,Buy/Sell,Units,Unit Price\nA,B,10,5\nA,S,4,6", ["buy A 10 5", "sell A 4 6"]),
        ("Symbol,Shares,Cost,Rating\nA,10,5,Buy\nB,4,6,Sell", ["buy A 10 5", "buy B 4 6"]),
        ("Symbol,Shares,Cost,Notes\nA,10,5,sell at 9", ["buy A 10 5"]),
        ("Symbol,Shares,Market value,Cost,Gain\nA,10,2500,1800,700", ["buy A 10 amount 1800"]),
        ("Symbol,Shares,Last,Cost basis,Gain\nA,10,250,180,700", ["buy A 10 180"]),
        ("Symbol,Quantity,MarkPrice,CostBasisPrice\nA,10,250,180", ["buy A 10 180"]),
        ("Side,Symbol,Order Qty,Status,Fill Qty,Fill Price\nBuy,A,9,Partially Filled,2,5", ["buy A 2 5"]),
        (  # Merrill.
            '"Trade Date" ,"Symbol/ CUSIP" ,"Quantity" ,"Price" ," "\n"02/15/2024" ,"A" ,"-4" ,"$5.00" ,""',
            ["sell A 4 5"],
        ),
        (
            "Confirmation Number,Trade Date,Buy/ Sell,Security,Units,Average Price ($),Brokerage (inc GST.),"
            "Net Proceeds ($),Confirmation Status\n1,6/11/2024,S,A,100,2.50,10.00,240.00,Confirmed",
            ["sell A 100 2.5 AUD fee 10"],
        ),
        (  # Webull.
            "Name,Symbol,Side,Status,Filled,Total Qty,Price,Avg Price,Placed Time,Filled Time\n"
            "Aa,A,Sell,Cancelled,2,9,@MKT,7.5,01/14/2025 10:00:00 EST,01/14/2025 10:00:01 EST\n"
            "Aa,A,Buy,Cancelled,0,9,@5,,01/14/2025 09:50:00 EST,\n"
            "Aa,A,Buy,Filled,9,9,@7,6.9,01/14/2025 09:40:00 EST,01/14/2025 09:40:01 EST",
            ["buy A 9 6.9", "sell A 2 7.5"],
        ),
        (  # tastytrade.
            "Date,Type,Sub Type,Action,Symbol,Instrument Type,Value,Quantity,Average Price,"
            "Commissions,Fees,Total\n"
            "2025-02-04T15:00:00+0100,Trade,Sell to Open,SELL_TO_OPEN,A     250321P00030000,Equity Option,"
            "120.00,1,120.00,-1.00,-0.14,118.86",
            ["short A250321P00030000 1 amount 120 fee 1.14"],
        ),
        (  # Questrade.
            "Transaction Date,Action,Symbol,Quantity,Price,Gross Amount,Commission,Net Amount,"
            "Currency,Account #\n"
            "2025-01-08 12:00:00 AM,Buy,A.TO,20,4,-80,-4.95,-84.95,CAD,77\n"
            "2025-01-09 12:00:00 AM,CON,,0,0,0,0,100,CAD,77",
            ["buy A.TO 20 4 CAD fee 4.95 in 77", "deposit 100 CAD in 77"],
        ),
        (  # Freetrade.
            "Type,Timestamp,Account Currency,Total Amount,Buy / Sell,Ticker,ISIN,Quantity,"
            "Instrument Currency,"
            "Price per Share,FX Fee (BPS),FX Fee Amount\n"
            "ORDER,2025-01-24T15:16:15.350Z,GBP,80.50,BUY,A,US0000000011,2,USD,50,59,0.50\n"
            "MONTHLY_STATEMENT,2025-02-01T00:00:00.000Z,,,,,,,,,,",
            ["buy A 2 amount 80 GBP fee 0.5"],
        ),
        (  # Sharesight.
            "Trade Date,Instrument Code,Market Code,Quantity,Price,Transaction Type,Brokerage,"
            "Brokerage Currency\n14/03/2024,A,NASDAQ,10,172,BUY,15,AUD\n15/03/2024,B,ASX,1,45,BUY,9,AUD",
            ["buy A 10 172", "fee A 15 AUD", "buy B.AX 1 45 fee 9"],
        ),
        (  # Moomoo, whose total is of the fees.
            "Side,Symbol,Market,Fill Qty,Fill Price,Fill Amount,Commission,Total\n"
            "Buy,00700,HKEX,10,30,300,9,9",
            ["buy 0700.HK 10 30 fee 9"],
        ),
        (  # Chase.
            "Trade Date,Type,Ticker,Price USD,Quantity,Amount USD,Commissions USD,Commissions Local\n"
            "2/13/2024,Buy,A,180,10,-1801,1,1",
            ["buy A 10 180 USD fee 1"],
        ),
        (  # A day trader's platform.
            "T/D,Side,Symbol,Qty,Price,Exec Time\n"
            "02/13/2024,BC,A,5,19,09:41:00\n02/13/2024,SS,A,5,20,09:31:00",
            ["short A 5 20", "cover A 5 19"],
        ),
        (  # Swissquote.
            "Date;Transaction;Symbol;Quantity;Unit price;Costs;Net Amount;Currency\n"
            "30-06-2025 18:01:13;Custody Fees;;1.0;20.00;1.50;-21.50;CHF\n"
            "20-06-2025 16:35:13;Dividend;A;1.0;8.25;0.00;8.25;USD",
            ["dividend A 8.25 USD", "fee 21.5 CHF"],
        ),
        (  # Scalable Capital.
            "date;status;type;isin;shares;price;amount;fee;currency\n"
            "2025-08-01;Executed;Savings plan;IE0000000012;2,500;20,125;-50,3125;0,00;EUR",
            ["buy IE0000000012 2.5 20.125 EUR"],
        ),
        (
            "Date,Ticker,Type,Quantity,Price per share,Total Amount,Currency,FX Rate\n"
            "2025-03-04T13:30:10.514Z,A,BUY - MARKET,2,USD 52.05,USD 104.10,USD,1.07\n"
            "2025-04-01T08:00:00Z,A,STOCK SPLIT,4,,USD 0,USD,1.1",
            ["buy A 2 52.05 USD", "split_shares A 4"],
        ),
        (
            "DATE,TRANSACTION ID,DESCRIPTION,QUANTITY,SYMBOL,PRICE,COMMISSION,AMOUNT,REG FEE\n"
            "03/09/2023,1,Sold Short 20 A @ 8,20,A,8,0.00,159.95,0.05\n***END OF FILE***",
            ["short A 20 8 USD fee 0.05"],
        ),
        (
            "For Account:,####1234\n\n"
            "" + ETRADE + "01/10/25,Sold To Open,OPTN,A Jan 17 '25 $13.50 Put,-1,214.33,2.15,0.67,",
            ["short A250117P00013500 1 2.15 USD fee 0.67 in 1234"],
        ),
        (
            SCHWAB + "03/04/2025,Name Change,NEW,NEW CO,10,,,\n"
            "03/04/2025,Name Change,000000AA1,OLD CO XXXNAME CHANGE,-10,,,\n"
            "02/03/2025,Expired,A 01/17/2025 15.00 C,CALL A,-1,,,\n"
            "01/02/2025,Buy,OLD,OLD CO,10,$2.00,,-$20.00",
            [
                "buy OLD 10 2 USD",
                "expiry A250117C00015000 1 USD",
                "transfer OLD -10 USD",
                "transfer NEW 10 USD",
            ],
        ),
        (
            "Date,Time,Product,ISIN,Description,FX,Change,,Balance,,Order Id\n"
            "02-04-2024,09:00,ACME,GB0000000013,DEGIRO Transaction and/or third party fees,,GBP,"
            "-1.00,GBP,1,a-\n,,,,,,,,,,b\n"
            "02-04-2024,09:00,ACME,GB0000000013,Sell 4 ACME@500 GBX (GB0000000013),,GBP,20.00,GBP,2,a-b",
            ["sell GB0000000013 4 amount 20 GBP fee 1"],
        ),
    ],
)
def test_a_file_is_read(written, text, rows):
    assert read(written(text)) == rows


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            TRADES + "2024-01-02,Buy,A,1,5,-5\n2024-01-03,Buy Cancel,A,1,5,5",
            "line 3: type 'Buy Cancel' is not known",
        ),
        (TRADES + "2024-01-02,,A,1,5,-5", "line 2: the type is missing"),
        (TRADES + "2024-01-02,Buy,A,-1,5,5", "line 2: quantity '-1'"),
        (TRADES + "2024-01-02,Buy,A,1,5,-5\n2024-01-03,Buy,A,1,5,5", "line 3: amount '5' has another sign"),
        (TRADES + "2024-01-02,Buy,A,1,5,-500", "is not the quantity times the price"),
        (TRADES + "2024-01-02,Split,A,4,,", "write its quantity as 4:1"),
        (TRADES + "2024-01-02,Transfer,A,4,,", "which way the shares went"),
        (TRADES + "2024-01-02,Transfer,,,,50", "which way the cash went"),
        (TRADES + "2024-01-02,Reinvestment,A,1,5,5", "make it two rows"),
        (TRADES + "2024-01-02,Sell,A,1,,", "line 2: a sell needs a price"),
        (TRADES + "01/02/2024,Buy,A,1,5,-5", "day or the month first"),
        (TRADES + "2024-01-02,Buy,A,1,000,5,-5000", "7 cells where 6"),
        (TRADES + "2024-01-02,Buy,A,1", "4 cells where 6"),
        (ETRADE + "12/31/19,Dividend,MF,A,5.8,-81.33,0,0,REINVEST", "if it was reinvested"),
        ("Date,Way,Symbol,Quantity,Price\n2024-01-02,V,A,1,5", "no column says whether.*'Way'"),
        ("Date,Symbol,Quantity,Price,Amount\n2024-01-02,A,1,5,5", "no column says whether"),
        ("Description,Symbol,Quantity,Price\nBought A,A,9,5\nSold A,A,4,6", "line 3: .*'Sold A'"),
        ("Date,Symbol,Qty,Cost,In/Out\n2024-01-02,A,9,5,In\n2024-01-03,A,4,6,Out", "line 3: .*'Out'"),
        ("Date,Side,Symbol,Qty,Price,Multiplier\n2024-01-02,B,ES,1,5000,50", "line 2: multiplier '50'"),
        ("Date,Side,Symbol,Qty,Price,Right\n2024-01-02,BUY,A,1,2.5,C", "is an option"),
        ("Symbol,Quantity,Cost,Notes\nA,9,5,\nA,4,6,sold", "line 3: .*'sold'"),
        ("Date,Symbol,Quantity,Market value\n2024-01-31,A,9,50\n2024-02-29,A,9,60", "line 3: .*another day"),
        ("Side,Symbol,Qty,Price,Sent,Done\nBuy,A,1,5,2024-01-02,2024-01-03", "may be in 'Sent', 'Done'"),
        ("Side,Security,Qty,Price\nBuy,Ford,1,5", "line 2: security 'Ford' is a name"),
        ("Side,Symbol,Qty,Price,Status\nBuy,A,9,5,Partially filled", "leaves the quantity in doubt"),
        ("Symbol,Quantity,Date Acquired,Date Sold,Cost Basis\nA,1,2024-01-02,2024-02-02,5", "closed trades"),
        ("Date,Side,Symbol,Qty,Price,Strike\n2024-01-02,BUY,A,1,2.5,150", "is an option"),
        ("Date,Side,Symbol,Qty,Price,Asset class\n2024-01-02,BUY,ES,1,5000,FUT", "size of such a contract"),
        ("Date,Side,Symbol,Qty,Price,Status\n2024-01-02,BUY,A,1,5,Maybe", "status 'Maybe'"),
        ("Trades,Header,Symbol,Quantity,Price\nTrades,Data,A,1,5", "in sections"),
        ("Symbol,Shares,Cost\nA,1,5\n\n" + TRADES + "2024-01-02,Buy,A,1,5,-5", "a second table"),
        ("Symbol,Shares,Price,Cost basis\nA,10,250,180", "that of one share"),
        ("Date,ISIN,Quantity,Price,,Total,\n2024-01-02,US0000000011,-2,5,USD,9,EUR", "two currencies"),
        ("Date,Type,Ticker,Shares,Value,Fees\n2024-01-02,Buy,A,2,51,1", "before or after the fee"),
        ("Symbol,Shares,Price,Cost\nA,10,250,1800", "looks like a total"),
        ("Ticker;Shares;Cost\nAAPL;10;187,50\nMSFT;ten;300,10", "line 3: quantity 'ten'"),
        ("Ticker;Shares;Cost\nAAPL;1.234;187", "decimals or for thousands"),
        ("symbol,quantity,cost\nA,1,2\nB C D,1,2", "line 3: symbol 'B C D' is not a symbol"),
        ("Symbol,Shares,Cost\nA,1e306,5", "at most"),
        ("Symbol,Shares,Cost,Date\nA,10,5,2099-01-01", "future"),
        ("Datum;Antal;Belopp\n2024-01-02;1;5", "no header names a symbol"),
        ("OFXHEADER:100\n<OFX>", "export CSV"),
        ("", "empty"),
    ],
)
def test_a_file_is_refused_with_the_line_and_the_word(written, text, cause):
    with pytest.raises(StocktuiError, match=cause):
        read(written(text))


def test_a_history_is_dated_under_any_heading(written):
    path = written(
        "Side,Symbol,Qty,Price,Ref,Executed on,Settles", "Buy,A,1,5,80415128,17-01-2024,19-01-2024"
    )
    (row,) = read_file(path, {}, TODAY, None, has_account=False).transactions
    assert row.date == date(2024, 1, 17)


@settings(max_examples=120, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(
        st.tuples(st.integers(0, 170), st.sampled_from([*',;"\n-:.e9 \0é@', "", "nan", "0"])), max_size=5
    )
)
def test_a_damaged_file_is_read_or_refused_but_never_a_crash(written, edits):
    text = list(
        SCHWAB + "03/04/2025,Stock Split,A,Acme,10,,,\n01/02/2025,Buy,A,Acme,10,$2.00,$1,-$21.00\n"
        "Total,,,,,,,-$21.00\n"
    )
    for at, character in edits:
        text[min(at, len(text) - 1)] = character
    with suppress(StocktuiError):
        assert len(read(written("".join(text)))) <= 3


def test_a_user_can_declare_a_layout(written):
    path = written("Booked;What;Paper;Pieces;Each", "02.01.2024;Subscription 7;A.DE;3;10,5")
    columns = {"date": "Booked", "type": "What", "symbol": "Paper", "quantity": "Pieces", "price": "Each"}
    bank = {
        "headings": ["Booked", "Paper"],
        "currency": "EUR",
        "columns": columns,
        "types": {"buy": ["Subscription*"]},
    }
    assert read(path, {"bank": bank}) == ["buy A.DE 3 10.5 EUR"]
    with pytest.raises(StocktuiError, match=r"\[layouts.bank\].*colums"):
        read(path, {"bank": {"colums": {}}})
    with pytest.raises(StocktuiError, match='currency: write it like "EUR"'):
        read(path, {"bank": bank | {"currency": "euro"}})
    with pytest.raises(StocktuiError, match="unknown key 'purchase' in types: each is one of buy"):
        read(path, {"bank": bank | {"types": {"purchase": ["Subscription*"]}}})


def test_real_layouts_give_the_right_results_once_and_through_an_export(real_data, tmp_path):
    def figures(desk):
        held, cost, realised = Counter(), Counter(), Counter()
        for lot in desk.holdings():
            held[lot.symbol.split(".")[0]] += lot.quantity
            cost[lot.cost_currency.replace("GBp", "GBX")] += lot.quantity * (lot.cost or 0)
        for trade in desk.portfolio(view="closed"):
            realised[trade.currency] += trade.profit
        return [dict(each) for each in (held, cost, realised)]

    files = json.loads((real_data / "brokers" / "expected.json").read_text())["files"]
    del files["etrade.qfx"]
    for name, right in files.items():
        cost = Counter()
        for position in right["positions"].values():
            cost.update(
                {
                    unit: paid or 0
                    for unit, paid in (position.get("cost") or position["cost_with_fees"]).items()
                }
            )
        held = {symbol.split(".")[0]: position["quantity"] for symbol, position in right["positions"].items()}
        expected = [
            pytest.approx(dict(each)) for each in (held, cost, right.get("with_fees", {}).get("realised", {}))
        ]
        with stocktui.open(offline=True, home=tmp_path / name) as desk:
            desk.holdings_import(real_data / "brokers" / name)
            desk.holdings_export(exported := tmp_path / f"{name}.out")
            again = [desk.holdings_import(each)[0].added for each in (real_data / "brokers" / name, exported)]
            assert (name, figures(desk), again) == (name, expected, [0, 0])
            summary = desk.portfolio(view="summary")
        with stocktui.open(offline=True, home=tmp_path / f"{name}.copy") as desk:
            desk.holdings_import(exported)
            assert (name, figures(desk), list(desk.portfolio(view="summary"))) == (
                name,
                expected,
                list(summary),
            )

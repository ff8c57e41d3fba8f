"""The ledger's pure function, and importing into it."""

from collections import Counter
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from stocktui.engine.market.split_events import SplitEvent
from stocktui.engine.portfolio import lines
from stocktui.engine.portfolio.book import derive
from stocktui.engine.portfolio.brokers.reading import BrokerFile
from stocktui.engine.portfolio.importing import plan_import
from stocktui.engine.portfolio.transaction import END_OF_DAY, TRADES, Transaction

START = date(2024, 1, 1)


def ledger(*typed):
    """Lines, each on the day after the one before unless it has its own."""
    rows = [lines.parse(line) for line in typed]
    return [
        replace(
            row,
            date=START + timedelta(at) if row.date == lines.UNDATED else row.date,
            sequence=END_OF_DAY if row.type == "position" else at,
        )
        for at, row in enumerate(rows)
    ]


def lots(book):
    return [(lot.account, lot.quantity, lot.cost) for lot in book.lots]


def profits(book):
    return [None if trade.lot.cost is None else trade.proceeds - trade.lot.cost for trade in book.closed]


def market(day, ratio, listed=True):
    return {
        "A": [SplitEvent(START + timedelta(day), ratio, "observed", listed, datetime(2025, 1, 1, tzinfo=UTC))]
    }


@st.composite
def ledgers(draw, kinds=("buy", "buy", "sell", "short", "cover", "dividend", "fee")):
    figure = st.decimals("0.01", "500", places=2)
    rows = []
    for at, day in enumerate(sorted(draw(st.lists(st.integers(0, 8), min_size=1, max_size=14)))):
        kind, account = draw(st.sampled_from(kinds)), draw(st.sampled_from(["", "IRA"]))
        row = Transaction(
            START + timedelta(day), kind, draw(st.sampled_from("AB")), account=account, sequence=at
        )
        quantity, fee = Decimal(draw(st.integers(1, 9))), draw(st.none() | figure)
        is_trade = kind in TRADES
        rows.append(
            replace(row, quantity=quantity, price=draw(figure), fee=fee)
            if is_trade
            else replace(row, amount=draw(figure))
        )
    return rows


@given(ledgers())
def test_money_is_conserved(rows):
    book = derive(rows, {})
    cash = sum(-TRADES[row.type] * row.gross - (row.fee or 0) for row in rows if row.type in TRADES)
    realised = sum(trade.proceeds - (trade.lot.cost or 0) for trade in book.closed)
    assert cash == realised - sum(lot.cost for lot in book.lots)
    assert sum(entry.shares for entry in book.entries) == sum(lot.quantity for lot in book.lots)


@given(
    ledgers(), st.integers(1, 8), st.sampled_from(["2", "10", "1.5", "0.1", "0.25"]), st.sampled_from("LMB")
)
def test_a_split_changes_no_value_and_counts_once(rows, day, ratio, source):
    ratio, when = Decimal(ratio), START + timedelta(day)
    split_rows = [
        replace(row, quantity=row.quantity * ratio, price=None, amount=row.gross)
        if row.symbol == "A" and row.date >= when and row.type in TRADES
        else row
        for row in rows
    ]
    own = [Transaction(when, "split", "A", ratio, sequence=-1)] * (source != "M")
    plain, split = (
        derive(rows, {}),
        derive(split_rows + own, market(day, float(ratio)) if source != "L" else {}),
    )
    assert profits(split) == pytest.approx(profits(plain))
    assert [
        (lot.quantity / (ratio if lot.symbol == "A" else 1), round(lot.cost, 8)) for lot in split.lots
    ] == [(lot.quantity, round(lot.cost, 8)) for lot in plain.lots]


@given(ledgers(), st.data())
def test_the_order_of_imports_does_not_matter(rows, data):
    # Identical fills on either side of a cut cannot be told from one that both files have.
    rows = [replace(row, fee=Decimal(at + 1)) for at, row in enumerate(rows)]
    edges = [replace(rows[0], date=START + timedelta(day)) for day in (-1, 20)]
    rows = [edges[0], *rows, edges[1]]
    low = data.draw(st.integers(1, len(rows) - 1))
    files = [rows[: data.draw(st.integers(low, len(rows) - 1))], rows[low:]]
    for order in (files, files[::-1], [*files, rows]):
        stored = []
        for file in order:
            stored += plan_import(BrokerFile("plain", "", file), None, stored, []).new
        assert Counter(replace(row, sequence=0) for row in stored) == Counter(
            replace(row, sequence=0) for row in rows
        )
        book, whole = derive(stored, {}), derive(rows, {})
        assert (lots(book), profits(book)) == (lots(whole), profits(whole))


def test_lots_close_oldest_first_within_each_account():
    book = derive(ledger("A 10 5 in IRA", "A 10 6 fee 1", "A 10 7", "sell A 15 8 fee 3"), {})
    assert (lots(book), profits(book)) == ([("", 5, 35), ("IRA", 10, 50)], [17, 4])


def test_a_sale_that_is_listed_before_its_days_purchase_closes_it():
    assert profits(derive(ledger("sell A 5 8 2024-01-02", "A 5 7 2024-01-02"), {})) == [5]


def test_shares_take_their_cost_and_age_to_another_account():
    book = derive(ledger("A 10 5", "transfer A 4 2024-01-05 in IRA", "transfer A -4 2024-01-05"), {})
    assert (lots(book), book.lots[1].date, book.closed) == ([("", 6, 30), ("IRA", 4, 20)], START, [])


@pytest.mark.parametrize(
    ("report", "splits", "held"),
    [
        ("split A 4 2024-01-09", market(10, 4), [60, 40]),
        ("split A 4 2024-01-09", market(200, 4, listed=False), [60, 40]),
        ("split A 4 2024-01-09", market(200, 4), [240, 160]),
        ("split_shares A 45 2024-01-12", market(10, 4), [60, 40]),
        ("split_shares A 45 2024-01-12", {}, [60, 40]),
        ("split_shares A 60 2024-01-12", market(10, 4), [60, 20, 40]),  # The account had 20, and not 15.
        ("split_shares A -14 2024-01-12", market(10, 0.1), [1, 1]),  # The half share was paid in cash.
        ("split A 0.333333 2024-01-12", {}, [5, Decimal("3.333333333333")]),
    ],
)
def test_a_split_in_one_accounts_history_is_that_of_every_account_and_of_the_market(report, splits, held):
    assert [lot.quantity for lot in derive(ledger("A 15 8", "A 10 8 in IRA", report), splits).lots] == held


def test_thirds_add_up_again():
    assert derive(ledger(*["A 10 1"] * 3, "split A 1:3", "sell A 10 3"), {}).lots == []


@pytest.mark.parametrize(
    ("statement", "held"),
    [
        ("position A 10 5", [("", 10, 50)]),
        ("position A 15 amount 90", [("", 10, 50), ("", 5, 40)]),
        ("position A 4 5", [("", 4, 20)]),
        ("position A -3 5", [("", -3, -15)]),
        ("position B 1 2", [("", 1, 2)]),
        ("position A 3 5 in IRA", [("", 10, 50), ("IRA", 3, 15)]),
    ],
)
def test_a_statement_is_reconciled_with_its_accounts_history(statement, held):
    book = derive(ledger("A 10 5", statement), {})
    assert (lots(book), book.closed) == (held, [])

"""The lots that the user holds, and what they are worth."""

import datetime
import math
from collections.abc import Iterator, Sequence
from decimal import Decimal

import msgspec

from stocktui.api import arguments
from stocktui.api.rows import Messages, Rows, row_from
from stocktui.api.session import Api, Session, read_only
from stocktui.engine.portfolio import listings
from stocktui.engine.portfolio.book import Book
from stocktui.engine.portfolio.transaction import Transaction, multiplier
from stocktui.engine.portfolio.valuation import NOT_QUOTED, Valuation
from stocktui.engine.refresh.catch_up import catch_up_ledger
from stocktui.engine.runtime import memos
from stocktui.engine.runtime.text import some


class HoldingRow(msgspec.Struct, frozen=True, gc=False):
    """An open lot, after any split. Value and profits are in `base`, or else `problem` says why not."""

    id: int
    symbol: str
    date: datetime.date
    quantity: float
    cost: float | None  # Of one share, with fees.
    price: float | None
    currency: str | None
    value: float | None
    day_profit: float | None
    profit: float | None
    profit_pct: float | None
    bad_day: float | None
    stale: bool
    problem: str | None
    base: str
    cost_currency: str | None
    source: str | None
    delay: int | None
    decimals: int | None
    account: str | None
    price_profit: float | None
    currency_profit: float | None


class TransactionRow(msgspec.Struct, frozen=True, gc=False):
    """A row of the ledger. `amount` is before the fee, and every sum is in `currency`."""

    id: int
    date: datetime.date
    type: str
    symbol: str | None
    quantity: float | None
    price: float | None
    amount: float | None
    fee: float | None
    currency: str | None
    account: str | None


class HoldingRows(Rows[HoldingRow]):
    """The rows of `holdings`."""

    def total(self, field: str) -> float | None:
        """The sum of a field over the lots that have it."""
        values = [value for row in self if (value := getattr(row, field)) is not None]
        return math.fsum(values) if values else None


class HoldingsApi(Api):
    @read_only
    def holdings(self, *, account: str | None = None) -> HoldingRows:
        """Each open lot's value, profit and 1-in-20 bad day, in the base currency of the settings."""
        messages = self._session.messages()
        return lot_rows(fresh_valuation(self._session, account, messages), messages=messages)


def fresh_valuation(
    session: Session, account: str | None, messages: Messages, whole: bool = False
) -> Valuation:
    """The ledger's value, after asking for what is new: with `whole`, also all that returns and risk need."""
    engine, name = session.engine, account_named(session, account)
    catch_up_ledger(engine, messages.note, whole)
    for table in ("lots", "transactions"):
        if loss := memos.loss(engine.context.db, table):
            messages.fail("holdings", loss)
    valuation = engine.holdings.valuation(name)
    for note in doubts(valuation):
        messages.note(note)
    return valuation


def account_named(session: Session, account: str | None) -> str | None:
    """The ledger's spelling of the `account` that a caller gave, if any."""
    with arguments.naming("account"):
        return None if account is None else session.engine.holdings.account_named(account)


def doubts(valuation: Valuation) -> Iterator[str]:
    """What the figures lack, for want of a price, a rate or a currency."""
    profits, rates = valuation.profits, valuation.profits.rates
    if gone := [each.symbol for each in valuation.positions if each.problem == NOT_QUOTED]:
        yield f"{NOT_QUOTED}, so at the last price: {some(gone)}; if a symbol has changed, map it"
    if bare := [each.symbol for each in valuation.positions if each.price and not each.currency]:
        yield f"the prices of {some(bare)} name no currency: import them again with one"
    cash = {currency for (_, currency), balance in profits.cash.balances.items() if balance}
    for each in sorted(profits.no_rate | {each for each in cash if not rates.now(each)}):
        yield f"sums in {each} are left out, for want of its rate in {rates.base}"
    for each in sorted(rates.estimated):
        yield f"some past rates of {each} are missing, so the nearest stands in"


def missing_lots(book: Book, symbol: str | None = None) -> str:
    """Which symbols were sold with no purchase in the ledger. Empty if none was."""
    unopened = (trade.lot.symbol for trade in book.closed if trade.missing_lot)
    sold = listings.named(each for each in unopened if symbol in (None, each))
    return sold and f"missing opening lot for {sold}: what was closed without one has no profit"


def lot_rows(
    valuation: Valuation, symbol: str | None = None, most: int | None = None, messages: Messages | None = None
) -> HoldingRows:
    """The open lots, oldest first: all, or at most so many of one of the ledger's names."""
    profits = valuation.profits
    lots = profits.book.lots if symbol is None else profits.held[symbol].lots
    rows = [
        row_from(
            HoldingRow,
            valuation.of_lot(lot),
            id=lot.id,
            symbol=listings.spelled(lot.symbol),
            date=lot.date,
            cost=None if lot.cost is None else float(lot.cost / lot.quantity / multiplier(lot.symbol)),
            base=profits.rates.base,
            cost_currency=profits.unit_of(lot.symbol, lot.currency),
            account=lot.account or None,
        )
        for lot in sorted(lots, key=lambda lot: (lot.symbol, lot.date))[:most]
    ]
    return HoldingRows(HoldingRow, rows, messages)


def transaction_rows(
    session: Session, transactions: Sequence[Transaction], messages: Messages | None = None
) -> Rows[TransactionRow]:
    units = session.engine.holdings.units({row.symbol for row in transactions})
    rows = [
        TransactionRow(
            row.id,
            row.date,
            row.type,
            listings.spelled(row.symbol) or None,
            as_float(row.quantity),
            as_float(row.price),
            as_float(row.gross),
            as_float(row.fee),
            row.currency or units[row.symbol],
            row.account or None,
        )
        for row in transactions
    ]
    return Rows(TransactionRow, rows, messages)


def as_float(number: Decimal | None) -> float | None:
    return None if number is None else float(number) + 0.0

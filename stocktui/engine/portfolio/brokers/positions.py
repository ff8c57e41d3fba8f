"""A table with no column for the side: a statement of positions, or a list of lots."""

import math
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from decimal import Decimal

from stocktui.engine.portfolio import currencies
from stocktui.engine.portfolio.brokers.cells import BrokerRow, BrokerTable
from stocktui.engine.portfolio.brokers.layouts import Role
from stocktui.engine.portfolio.brokers.names import name_of
from stocktui.engine.portfolio.listings import is_unresolved
from stocktui.engine.portfolio.transaction import ZERO, Transaction, TransactionType, agrees, multiplier
from stocktui.engine.runtime.text import printable
from stocktui.errors import StocktuiError

_NEEDS_A_SIDE = "no column says whether a row is a purchase or a sale"
_OF_A_SALE = re.compile(r"(?i)\b(?:sold|sell|sale|verkauf|vente|venta)\b|^(?:cash )?dividends?$")
_SOLD = re.compile(r"(?i)^(?:you )?sold\b")
_LEAVES = re.compile(r"(?i)^(?:out|exit|closed?|dispos\w+|redeem\w*|redemption|remov\w+|reduced?|trim)$")
_RENAME = "call it 'Total cost' or 'Cost per share'"


def read_positions(
    table: BrokerTable, as_of: date, is_statement: bool
) -> Iterator[tuple[BrokerRow, Transaction]]:
    """A `position` for each row of a statement. The rows of any other list are trades."""
    columns = table.columns
    is_cost_named = table.has("cost", "total_cost")
    if not is_cost_named and table.has("price") and not table.layout.positions:
        _price_as_cost(table)
    elif table.has("amount") and table.has("date") and not is_cost_named:
        raise table.error(table.raw.line, _NEEDS_A_SIDE)
    columns["price"] = [at for at in columns["price"] if at not in columns["cost"]]
    if not table.raw.name:
        _refuse_sales(table, _SOLD if is_cost_named else _OF_A_SALE)
    if table.key("cost") == "cost" and not table.has("total_cost") and _looks_like_a_total(table, "cost") > 0:
        if not _has_gains(table, "cost", of_each=False):
            raise table.error(table.raw.line, f"'Cost' looks like a total: {_RENAME}")
        columns["total_cost"], columns["cost"] = columns["cost"], []
    is_bare = table.key("total_cost") == "costbasis" and not (table.has("cost") or table.raw.name)
    if is_bare and _looks_like_a_total(table, "total_cost") < 0:
        if not _has_gains(table, "total_cost", of_each=True):
            raise table.error(table.raw.line, f"'Cost basis' looks like that of one share: {_RENAME}")
        columns["cost"], columns["total_cost"] = columns["total_cost"], []
    for row in table.rows:
        symbol, quantity = row.text("symbol") or row.text("isin"), row.number("quantity")
        unit = row.unit("cost", "total_cost", "currency", "price_currency", "value") or table.layout.currency
        if _is_cash(row, symbol, quantity):
            sums = (row.number("value"), row.number("amount"), row.number("total_cost"), quantity)
            amount = next(filter(None, sums), ZERO)
            yield (
                row,
                Transaction(as_of, "position", amount=amount, currency=currencies.named(symbol) or unit),
            )
        elif quantity is None or not symbol:
            raise row.error("quantity" if symbol else "symbol", "is missing")
        elif quantity:
            yield row, _lot(row, quantity, unit, as_of, is_statement)


def _lot(row: BrokerRow, quantity: Decimal, unit: str | None, as_of: date, is_statement: bool) -> Transaction:
    table = row.table
    is_certain = bool(table.raw.name or row.text("price_currency"))
    name = name_of(row, row.unit("price_currency") or unit, may_be_paid_in=not is_certain)
    price, total = row.number("cost"), row.number("total_cost")
    if price is not None and price < 0:
        raise row.error("cost", "is negative")
    last, value = row.number("price"), row.number("value")
    if (
        price
        and total is None
        and last
        and value
        and is_unresolved(name)
        and agrees(value, quantity * last / 100)
    ):
        total = quantity * price / 100
    if total is not None and (price is None or abs(total) != abs(quantity) * price * multiplier(name)):
        price, total = None, abs(total)  # The average is rounded, and a bond's is for 100.
    else:
        total = None
    if row.text("effect").lower() == "short":
        quantity = -abs(quantity)
    if is_statement:
        return Transaction(as_of, "position", name, quantity, price, total, currency=unit)
    kind: TransactionType = "buy" if quantity > 0 else "short"
    fees = [abs(row.number_at(at, "fee") or ZERO) for at in table.columns["fee"]]
    fee = None if total or price is None else sum(fees, ZERO) or None
    return Transaction(row.day or as_of, kind, name, abs(quantity), price, total, fee, unit)


def _price_as_cost(table: BrokerTable) -> None:
    """With no cost, a price is what was paid, unless it stands beside a value, and so is today's."""
    signs = any((row.number("quantity") or 0) < 0 for row in table.rows)
    is_current = table.key("price").startswith(("last", "current", "mark", "ltp"))
    if is_current or (table.has("value") and not table.has("date")):
        return
    if not signs and (unknown := table.unused() + table.columns["amount"] + table.columns["value"]):
        names = ", ".join(f"'{printable(table.headings[at][:30])}'" for at in unknown[:4])
        raise table.error(
            table.raw.line,
            f"{_NEEDS_A_SIDE}, unless it is one of {names}. Call that one 'Side' or, if every row is a lot"
            " that you hold, call the price 'Cost'",
        )
    table.columns["cost"] = table.columns["price"]


def _refuse_sales(table: BrokerTable, words: re.Pattern[str]) -> None:
    """A history can have its sides in a description or in unusual words, and would pass for lots."""
    patterns = dict.fromkeys([*table.columns["description"], *table.columns["remark"]], words)
    for at, pattern in (patterns | dict.fromkeys(table.unused(), _LEAVES)).items():
        if row := next((row for row in table.rows if pattern.search(row.cells[at])), None):
            problem = f"makes this a history, but {_NEEDS_A_SIDE}: add one called 'Side'"
            raise row.error("description", problem, row.cells[at])


def _has_gains(table: BrokerTable, role: Role, of_each: bool) -> bool:
    """Whether some column is each row's value less its cost, if that is of each share or else of all."""

    def is_gain(row: BrokerRow, at: int) -> bool:
        quantity, cost = row.number("quantity"), row.number(role)
        if not (quantity and cost):
            return True
        value = row.number("value") or quantity * (row.number("price") or ZERO)
        gain = row.number_at(at, "amount") or ZERO
        return agrees(value - gain, cost * quantity if of_each else cost, exactly=True)

    for at in table.unused():
        with suppress(StocktuiError):  # It is no column of sums.
            if all(is_gain(row, at) for row in table.rows):
                return True
    return False


def _looks_like_a_total(table: BrokerTable, role: Role) -> int:
    """The rows whose cost is nearer to their value than to their price, less those where it is not."""
    votes = 0
    for row in table.rows:
        cost, quantity = abs(row.number(role) or ZERO), abs(row.number("quantity") or ZERO)
        price = row.number("price") or (quantity and (row.number("value") or ZERO) / quantity)
        if cost and quantity and price:
            each, whole = (abs(math.log(one / abs(price))) for one in (cost, cost / quantity))
            votes += (whole < each) - (whole > each)
    return votes


def _is_cash(row: BrokerRow, symbol: str, quantity: Decimal | None) -> bool:
    """CASH and USD are also the symbols of shares, which have a quantity and a price."""
    named = row.table.layout.is_cash(symbol or row.text("description")) or symbol in currencies.CASH
    prices = (row.number("price"), row.number("cost")) if named else ()
    return named and (quantity is None or all(price in (None, 1) for price in prices))

"""The ledger as the plain file has it."""

from msgspec.structs import replace

from stocktui.engine.market.symbols import asset_class
from stocktui.engine.portfolio import listings
from stocktui.engine.portfolio.profits import Profits
from stocktui.engine.portfolio.transaction import Transaction, multiplier, rounded

COLUMNS = ("date", "type", "symbol", "quantity", "price", "amount", "fee", "currency", "account", "exchange")


def transactions(profits: Profits) -> list[Transaction]:
    """Rows of the plain types, in the order that they took effect, which come to the same book."""
    rows = [
        _priced(entry.transaction) for entry in profits.book.entries if entry.transaction.type != "position"
    ]
    return sorted([*rows, *profits.cash.adjustments], key=lambda row: row.date)


def cells(row: Transaction) -> list[object]:
    """One for each of COLUMNS."""
    symbol, figures = listings.spelled(row.symbol) or None, (row.quantity, row.price, row.amount, row.fee)
    return [row.date, row.type, symbol, *figures, row.currency, row.account or None, _exchange(row)]


def _exchange(row: Transaction) -> str | None:
    """What keeps a symbol from being taken for another listing when it is read again."""
    if "@" in row.symbol:
        return " ".join(listings.hints(row.symbol)) or None
    is_bare = row.symbol and "." not in row.symbol and asset_class(row.symbol) == "security"
    return listings.US if is_bare and row.currency not in (None, "USD") else None


def _priced(row: Transaction) -> Transaction:
    """A row that has only an amount, with a price in its place or, if that would not be exact, beside it."""
    if row.price is not None or row.amount is None or not row.quantity:
        return row
    priced = replace(row, price=rounded(row.amount / abs(row.quantity) / multiplier(row.symbol)), amount=None)
    return priced if priced.gross == row.amount else replace(priced, amount=row.amount)

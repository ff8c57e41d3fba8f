"""One row of the ledger."""

import datetime
from decimal import Decimal
from typing import Literal

import msgspec
from msgspec.structs import replace

from stocktui.engine.market.symbols import option_expiry
from stocktui.engine.runtime import limits
from stocktui.errors import StocktuiError

PlainType = Literal[
    "buy", "sell", "short", "cover", "dividend", "fee", "deposit", "withdrawal", "split", "transfer"
]  # fmt: skip
"""The types of the plain ledger file."""
TransactionType = PlainType | Literal["position", "split_shares", "expiry"]
"""Brokers also report what comes to a plain type only once the rows before it are known:

position
    What an account held of a symbol at the end of a day or, with no symbol, its cash.
split_shares
    The shares that a split added or took away.
expiry
    Options that ended without a price, whether they were long or short.
"""
TRADES = {"buy": 1, "cover": 1, "sell": -1, "short": -1}
"""Which way each kind of trade moves the quantity."""
ZERO, ONE = Decimal(0), Decimal(1)
_LAST_PLACE = Decimal("1e-12")
END_OF_DAY = 10**9
"""The `sequence` of a position. Only what is typed afterwards comes later in its day."""


class Transaction(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """Something that happened in an account. Every figure is in `currency`, and in the shares of its day."""

    date: datetime.date
    type: TransactionType
    symbol: str = ""  # A dividend with none is interest.
    quantity: Decimal | None = None  # Of a split, new shares for one old. Signed unless the type has a side.
    price: Decimal | None = None
    amount: Decimal | None = None  # Before the fee. A trade has one only if its price does not give it.
    fee: Decimal | None = None
    currency: str | None = None  # None is the listing's own unit.
    account: str = ""
    id: int = 0
    sequence: int = 0  # Its place in its day.
    entered: float | None = None  # When it was typed, if on its day: a split that showed by then is in it.
    priced: datetime.date | None = None  # An earlier day, if its price is that day's quote, still the latest.

    @property
    def gross(self) -> Decimal | None:
        """The money before the fee. None if it is not known."""
        if self.amount is not None or self.price is None or self.quantity is None:
            return self.amount
        return abs(self.quantity) * self.price * multiplier(self.symbol)


def multiplier(symbol: str) -> int:
    """The shares that one unit of a quantity stands for."""
    return 100 if len(symbol) > 15 and option_expiry(symbol) else 1


def agrees(amount: Decimal, expected: Decimal, exactly: bool = False) -> bool:
    """Whether a trade's amount is its quantity times its price, but for rounding and any unlisted fee."""
    rounding = expected / 1000 + Decimal("0.02")
    return abs(amount - expected) <= rounding + (
        0 if exactly else expected / 50 + min(expected / 2, Decimal(20))
    )


def rounded(number: Decimal) -> Decimal:
    """A quotient cut to 12 places, so that sums of such parts are exact."""
    return number.quantize(_LAST_PLACE) if number.adjusted() < 16 else number


def digits(number: Decimal) -> str:
    """A number in full, with no exponent and no trailing zeros."""
    text = f"{number + 0 if number.is_zero() else number:f}"
    return text.rstrip("0").removesuffix(".") if "." in text else text


def check(transaction: Transaction, today: datetime.date) -> None:
    """Raises if a transaction cannot have happened, or lacks a figure that its type needs."""
    kind, quantity, gross = transaction.type, transaction.quantity, transaction.gross
    figures = [each for each in (quantity, transaction.price, transaction.amount, transaction.fee) if each]
    if (transaction.date - today).days > 1:
        raise StocktuiError(f"{transaction.date} is in the future: today is {today}")
    if transaction.date.year < 1900:
        raise StocktuiError(f"{transaction.date} is before 1900")
    if any(abs(each) > limits.AMOUNT or each.adjusted() < -18 for each in figures):
        raise StocktuiError(f"a figure can be at most {limits.AMOUNT:,}, and no smaller than 1e-18")
    if kind in ("dividend", "fee", "deposit", "withdrawal") or (
        kind == "position" and not transaction.symbol
    ):
        if transaction.amount is None:
            raise StocktuiError(f"a {kind} needs an amount")
    elif not transaction.symbol:
        raise StocktuiError(f"a {kind} needs a symbol")
    elif not quantity or (quantity < 0 and kind in (*TRADES, "split", "expiry")):
        raise StocktuiError(f"the quantity of a {kind} cannot be {digits(quantity or ZERO)}")
    elif gross is None and kind in ("sell", "cover"):
        raise StocktuiError(f"a {kind} needs a price")
    elif (transaction.price or 0) < 0:
        raise StocktuiError("a price cannot be negative")
    elif transaction.price and gross and not agrees(gross, replace(transaction, amount=None).gross or ZERO):
        raise StocktuiError(f"the amount, {digits(gross)}, is not the quantity times the price")
    elif kind == "split" and not 1e-6 <= quantity <= 1e6:
        raise StocktuiError("a split gives new shares for one old, such as 4 or 0.1")

"""A table of transactions, row by row. The cash that moved is taken as the truth."""

from collections import Counter
from datetime import date
from decimal import Decimal
from functools import cache, cached_property

from msgspec.structs import replace

from stocktui.engine.market.quote import whole_currency
from stocktui.engine.portfolio import currencies, listings
from stocktui.engine.portfolio.brokers.cells import BrokerRow, BrokerTable
from stocktui.engine.portfolio.brokers.layouts import Action
from stocktui.engine.portfolio.brokers.names import name_of
from stocktui.engine.portfolio.transaction import (
    TRADES,
    ZERO,
    Transaction,
    TransactionType,
    agrees,
    multiplier,
)

_TRADE_TYPES: dict[Action, TransactionType] = {
    "buy": "buy", "reinvest": "buy", "sell": "sell", "short": "short", "cover": "cover",
}  # fmt: skip
_OF_SHARES = ("transfer", "transfer_in", "transfer_out", "split_shares", "split_out", "expiry")


class HistoryReader:
    """Makes the transactions of each row of one table."""

    def __init__(self, table: BrokerTable, today: date, currency: str | None) -> None:
        self._table, self._layout, self._today, self._currency = table, table.layout, today, currency
        columns = table.columns
        columns["price"] = columns["price"] or columns["cost"]
        columns["amount"] = columns["amount"] or columns["total_cost"] or columns["value"]
        self._is_net = table.key("amount").startswith("net") or table.layout.converted
        self._charge_sign = cache(self._usual_sign)
        self._signs: dict[int, bool] = {}  # For each side, whether its first trade's amount was negative.

    def transactions(self, row: BrokerRow, action: Action) -> list[Transaction]:
        table = self._table
        if row.day is None and table.has("date") and not self._layout.without_type:
            raise row.error("date", "is missing")
        unit = row.unit("amount", "currency") or self._currency or row.unit("price", "price_currency")
        blank = Transaction(row.day or self._today, "fee", currency=unit)
        if action in _TRADE_TYPES:
            return self._trade(row, action, blank)
        if action == "split":
            return [self._split(row, blank)]
        if action in _OF_SHARES and row.number("quantity") and not self._is_cash(row):
            return [self._shares(row, action, blank)]
        if action in _OF_SHARES[3:]:
            raise row.error("quantity", "is missing")
        return self._cash(row, action, blank)

    def _trade(self, row: BrokerRow, action: Action, blank: Transaction) -> list[Transaction]:
        kind, quantity, amount = _TRADE_TYPES[action], row.number("quantity"), row.number("amount")
        side, price, unit = TRADES[kind], row.number("price"), blank.currency
        if not quantity or (side > 0 and quantity < 0):
            raise row.error(
                "quantity", f"cannot be that of a {kind}" if row.text("quantity") else "is missing"
            )
        if action == "reinvest" and not (amount and amount < 0):
            raise row.error("type", "may be the dividend, the purchase or both: make it two rows")
        priced_in = row.unit("price", "price_currency") or unit
        unit = priced_in if amount is None else unit
        name = self._name(row, priced_in)
        if (row.number("multiplier") or 1) not in (1, multiplier(name)):
            raise row.error("multiplier", "is not read: a unit counts one share, or 100 for an option")
        fee, other_fees = self._fees(row, unit or listings.likely_unit(name))
        # A sale can cost more than it brings.
        is_loss = side < 0 and amount is not None and -fee <= amount < 0 and not self._signs.get(side)
        is_usual = not amount or is_loss or self._signs.setdefault(side, amount < 0) == (amount < 0)
        if not (is_usual or self._table.is_plain):
            raise row.error("amount", f"has another sign than for the {kind}s before it")
        accrued = abs(row.number("accrued") or ZERO)
        trade = replace(blank, type=kind, symbol=name, quantity=abs(quantity), price=price, currency=unit)
        if amount is not None and (amount or not price):
            trade = self._with_amount(row, trade, amount if is_loss else abs(amount), fee, accrued, priced_in)
        rows = [replace(trade, fee=fee or None)]
        if accrued:
            rows.append(replace(blank, type="dividend", amount=-side * accrued, currency=unit))
        return rows + [replace(blank, symbol=trade.symbol, amount=n, currency=each) for each, n in other_fees]

    def _with_amount(
        self,
        row: BrokerRow,
        trade: Transaction,
        paid: Decimal,
        fee: Decimal,
        accrued: Decimal,
        priced_in: str | None,
    ) -> Transaction:
        """The trade at the row's amount, which may be before or after its fees."""
        table, unit = self._table, trade.currency
        if_net = paid - TRADES[trade.type] * fee - accrued
        is_net = self._is_net or table.is_signed or table.key("amount").startswith("total")
        listed = trade.gross and abs(trade.gross)
        if unit and priced_in and whole_currency(unit)[0] != whole_currency(priced_in)[0]:
            listed = None
        elif listed and unit and priced_in:
            listed = listed * whole_currency(unit)[1] / whole_currency(priced_in)[1]
        if (
            listed is None
            and fee
            and not (is_net or table.is_plain or table.key("amount").startswith("gross"))
        ):
            raise row.error(
                "amount", "may be before or after the fee: call its column 'Gross amount' or 'Net amount'"
            )
        if listed is None:
            return replace(trade, price=None, amount=if_net if is_net else paid)
        # A bond's price is for 100, one in London may be in pence, and an option's for the contract.
        in_hundredths = listings.is_unresolved(trade.symbol) or unit == "GBP" or multiplier(trade.symbol) > 1
        for expected in (listed, listed / 100) if in_hundredths else (listed,):
            gross = if_net if self._is_net or abs(if_net - expected) < abs(paid - expected) else paid
            if not agrees(
                gross, expected, exactly=self._layout.converted and not table.has("price_currency")
            ):
                continue
            if expected != listed and unit == "GBP":
                trade = replace(trade, symbol=self._name(row, "GBp"))
            if gross == trade.gross:
                return replace(trade, price=abs(trade.price or ZERO))
            is_clear = expected == trade.gross and (not fee or abs(gross - expected) < fee / 2)
            return replace(trade, price=trade.price if is_clear else None, amount=gross)
        if self._layout.converted:  # Its price is in a currency that the file does not name.
            is_known = table.has("price_currency") or multiplier(trade.symbol) > 1
            ticker = listings.spelled(trade.symbol)
            name = trade.symbol if is_known else listings.listing(ticker, listings.UNKNOWN, None, "")
            return replace(trade, symbol=name, price=None, amount=if_net)
        raise row.error("amount", "is not the quantity times the price, with or without the fees")

    def _split(self, row: BrokerRow, blank: Transaction) -> Transaction:
        new, colon, old = row.text("quantity").replace("/", ":").partition(":")
        if colon and all(part.isdecimal() and int(part) for part in (new, old)):
            ratio: Decimal | None = Decimal(new) / Decimal(old)
        elif self._table.is_plain or self._layout.types.get("split"):
            ratio = row.number("quantity")
        else:
            raise row.error(
                "type", "may give the ratio, the new shares or the total: write its quantity as 4:1"
            )
        return replace(
            blank, type="split", symbol=self._name(row, blank.currency), quantity=ratio, currency=None
        )

    def _shares(self, row: BrokerRow, action: Action, blank: Transaction) -> Transaction:
        table, quantity = self._table, row.number("quantity") or ZERO
        if action in ("transfer_out", "split_out"):
            quantity = -abs(quantity)
        elif (
            action == "transfer"
            and not (table.raw.name or table.is_plain)
            and not self._has_signed_quantities
        ):
            raise row.error(
                "type", "does not say which way the shares went: write Transfer in or Transfer out"
            )
        name = self._name(row, row.unit("price", "price_currency") or blank.currency)
        if action == "expiry":
            if multiplier(name) == 1:
                raise row.error("symbol", "is not an option")
            return replace(blank, type="expiry", symbol=name, quantity=abs(quantity))
        if action.startswith("split"):
            return replace(blank, type="split_shares", symbol=name, quantity=quantity, currency=None)
        transfer = replace(blank, type="transfer", symbol=name, quantity=quantity)
        if not table.is_plain:  # A broker's price is the day's, and not the cost.
            return replace(transfer, price=row.number("cost") if quantity > 0 else None)
        amount = row.number("amount")
        return replace(
            transfer, price=row.number("price"), amount=amount and abs(amount), fee=row.number("fee")
        )

    def _cash(self, row: BrokerRow, action: Action, blank: Transaction) -> list[Transaction]:
        table, amount, quantity = self._table, row.number("amount"), row.number("quantity")
        price, is_cash = row.number("price"), self._is_cash(row)
        fee, other_fees = self._fees(row, blank.currency)
        if action == "conversion" and self._layout.without_symbol:
            if amount and quantity and price and not agrees(abs(amount), abs(quantity * price)):
                raise row.error("symbol", "is missing, and the row is no conversion of currency")
            return [
                replace(blank, amount=n, currency=each)
                for each, n in [(blank.currency, fee), *other_fees]
                if n
            ]
        if quantity and not is_cash and action in ("deposit", "withdrawal", "cash"):
            raise row.error("type", "has a symbol and a quantity: if shares moved, write Transfer in or out")
        if amount is None and quantity and (price or is_cash):
            amount = quantity * (price or 1)
            blank = replace(blank, currency=row.unit("price", "price_currency") or blank.currency)
        elif not amount and action == "fee" and fee:
            amount, fee = -fee, ZERO
        if amount is None:
            raise row.error("amount", "is missing")
        if (
            action == "dividend"
            and amount < 0
            and quantity
            and not (table.is_plain or self._layout.converted)
        ):
            raise row.error("type", "takes cash and has a quantity: if it was reinvested, write Buy")
        is_gross = not (self._is_net or table.is_signed)
        if quantity and price and fee and not self._is_net:
            is_gross = abs(quantity * price - amount) < abs(quantity * price - fee - amount)
        is_of_security = action in ("dividend", "tax", "fee") and not is_cash
        name = self._name(row, row.unit("price_currency") or blank.currency) if is_of_security else ""
        kind, amount = self._kind(row, action, amount, name)
        cash = replace(blank, type=kind, symbol=name, amount=amount, fee=(is_gross and fee) or None)
        return [cash] if amount or table.is_plain else []

    def _kind(
        self, row: BrokerRow, action: Action, amount: Decimal, name: str
    ) -> tuple[TransactionType, Decimal]:
        """The type of a row of cash, and its amount as that type has it."""
        table = self._table
        is_back = amount > 0 and table.is_signed  # What usually takes cash has given it back.
        if action in ("dividend", "interest") or (action in ("tax", "fee") and is_back):
            return "dividend", amount
        if action in ("tax", "fee"):
            return ("dividend", -abs(amount)) if action == "tax" and name else ("fee", abs(amount))
        if action in ("cash", "conversion", "transfer") and not (
            table.raw.name or table.is_signed or table.is_plain
        ):
            raise row.error("type", "does not say which way the cash went: write Deposit or Withdrawal")
        leaves = amount < 0 or action == "transfer_out" or (action == "withdrawal" and not is_back)
        return "withdrawal" if leaves else "deposit", abs(amount)

    def _name(self, row: BrokerRow, priced_in: str | None) -> str:
        return name_of(row, priced_in, may_be_paid_in=self._table.is_plain)

    def _is_cash(self, row: BrokerRow) -> bool:
        symbol = row.text("symbol") or row.text("isin")
        return not symbol or (symbol != "CASH" and self._layout.is_cash(symbol)) or symbol in currencies.CASH

    def _fees(self, row: BrokerRow, unit: str | None) -> tuple[Decimal, list[tuple[str | None, Decimal]]]:
        """The row's fees in `unit`, and those in another currency that its amount does not include."""
        table, own = self._table, ZERO
        others: list[tuple[str | None, Decimal]] = []
        for at in table.columns["fee"]:
            if not (fee := row.number_at(at, "fee")):
                continue
            fee *= self._charge_sign(at)
            beside = f"Currency ({table.headings[at]})"
            named = row.cells[table.headings.index(beside)] if beside in table.headings else row.cells[at]
            fee_unit = currencies.within(named) or row.unit("fee_currency") or unit
            if not (fee_unit and unit) or fee_unit == unit:
                own += fee
            elif not self._is_net and fee > 0:
                others.append((fee_unit, fee))
        return own, others

    @cached_property
    def _has_signed_quantities(self) -> bool:
        return any(row.text("quantity").startswith("-") for row in self._table.rows)

    def _usual_sign(self, at: int) -> int:
        """The sign of most figures in a column of fees. One with the other is a rebate."""
        signs = Counter(fee > 0 for row in self._table.rows if (fee := row.number_at(at, "fee")))
        return 1 if signs[True] >= signs[False] else -1

"""The changes that a user makes to the ledger by hand."""

import math
from collections.abc import Sequence
from datetime import date
from operator import attrgetter

from msgspec.structs import replace

from stocktui.engine.market import store as market_store
from stocktui.engine.market.quote import FILE
from stocktui.engine.portfolio import lines, listings
from stocktui.engine.portfolio.holdings import Holdings
from stocktui.engine.portfolio.transaction import TRADES, Transaction, check
from stocktui.engine.runtime.context import Context
from stocktui.errors import StocktuiError


class LedgerEditor:
    """Adds, edits and removes transactions, maps names to listings, and renames accounts."""

    def __init__(self, context: Context, holdings: Holdings) -> None:
        self._context = context
        self._db = context.db
        self._holdings = holdings
        self._ledger = holdings.ledger

    def today(self, symbol: str = "") -> date:
        """The day at a symbol's exchange or, where that is not known, by the user's clock."""
        now, quote = self._context.now(), market_store.quote(self._db, symbol)
        at_exchange = quote and quote.source != FILE and quote.timezone != "UTC"
        return (quote.local(now) if quote and at_exchange else now.astimezone()).date()

    def parse(self, line: str, is_lot: bool = False) -> Transaction:
        """The transaction of a typed line, checked. A symbol that is shown for a longer name means that."""
        row = lines.parse(line, is_lot=is_lot)
        if row.type == "position":
            raise StocktuiError("a position comes only from a file: for shares that you hold, write transfer")
        names = self._holdings.contents().spans
        alike = [name for name in names if listings.spelled(name) == row.symbol]
        if len(alike) == 1 and row.type not in ("buy", "short"):
            row = replace(row, symbol=alike[0])
        self._completed(row)
        return row

    def add(self, rows: Sequence[Transaction]) -> list[Transaction]:
        with self._db.edit():
            new = [self._placed(row) for row in rows]
            new = [replace(row, sequence=self._ledger.last_in_day(row) + 1) for row in new]
            return self._ledger.change(f"adding {lines.line_of(new[0])}", map(self._stamped, new))

    def edited(self, id: int, line: str) -> Transaction:
        """What a transaction would be, if it were written as this line."""
        old = self._row(id)
        new, (shown,) = lines.parse(line, old.account), self._ledger.resolved([old])
        symbol = old.symbol if new.symbol == listings.spelled(shown.symbol) else new.symbol
        return self._completed(
            replace(new, id=id, symbol=symbol, date=old.date if new.date == lines.UNDATED else new.date)
        )

    def edit(self, new: Transaction) -> Transaction:
        with self._db.edit():
            old, new = self._row(new.id), replace(new, account=self._spelling(new.account))
            # Moved, it would be a statement of its own, by which the account holds nothing else.
            place = attrgetter("type", "date", "account")
            if new.type == "position" and place(old) != place(new):
                raise StocktuiError("a position stays in its statement: change only its figures")
            if new.date == old.date:
                new = replace(new, sequence=old.sequence, entered=old.entered, priced=old.priced)
            else:
                new = replace(new, sequence=self._ledger.last_in_day(new) + 1)
            return self._ledger.change(f"editing {lines.line_of(old)}", [new])[0]

    def remove(self, ids: Sequence[int]) -> list[Transaction]:
        """Removes those that there are, as one change, and gives them."""
        with self._db.edit():
            if rows := self._ledger.stored(ids):
                what = lines.line_of(rows[0]) if len(rows) == 1 else f"{len(rows):,} transactions"
                self._ledger.change(f"removing {what}", remove=[row.id for row in rows])
        return rows

    def map(self, name: str, symbol: str) -> int:
        """Has what is shown as `name` priced as another listing. Says how many transactions that is."""
        with self._db.edit():
            stored = self._ledger.stored()
            shown = [row.symbol for row in self._ledger.resolved(stored)]
            alike = {each for each in shown if each and name.upper() in (each, listings.spelled(each))}
            meant = set(filter(listings.is_unresolved, alike)) or alike
            if not (names := [row.symbol for row, each in zip(stored, shown, strict=True) if each in meant]):
                raise StocktuiError(f"the ledger has no {name[:60]}")
            summary = f"mapping {listings.spelled(name.upper())} to {symbol}"
            self._ledger.change(summary, mapped=dict.fromkeys(names, symbol))
        return len(names)

    def rename(self, account: str, new_name: str) -> int:
        """Moves an account's transactions to another, which may exist. Says how many there were."""
        with self._db.edit():
            old, new = self._holdings.account_named(account), lines.account_name(new_name)
            new = new if new.casefold() == old.casefold() else self._spelling(new)
            rows = [replace(row, account=new) for row in self._ledger.stored() if row.account == old]
            return len(self._ledger.change(f"renaming the account '{old}' to '{new}'", rows))

    def _row(self, id: int) -> Transaction:
        if not (rows := self._ledger.stored([id])):
            raise StocktuiError(f"there is no transaction {id}")
        return rows[0]

    def _completed(self, row: Transaction) -> Transaction:
        """The row with its day and its currency, if it is sound."""
        row = replace(row, date=self.today(row.symbol)) if row.date == lines.UNDATED else row
        check(row, self._context.now().date())
        # Cash stays in the currency that it was entered in, should the base be changed.
        base = self._context.settings.holdings.currency
        return row if row.symbol or row.currency else replace(row, currency=base)

    def _placed(self, typed: Transaction) -> Transaction:
        """The row in its account. One with no day follows that account's positions, which may be dated by
        a clock that is ahead of the exchange's."""
        row = self._in_its_account(self._completed(typed))
        stated = self._ledger.last_stated(row.account) if typed.date == lines.UNDATED else None
        return replace(row, date=max(row.date, stated)) if stated else row

    def _spelling(self, account: str) -> str:
        known = (each for each in self._holdings.contents().accounts if each.casefold() == account.casefold())
        return next(known, account)

    def _in_its_account(self, row: Transaction) -> Transaction:
        """A sale or a dividend that names no account is for the one that holds the symbol."""
        if row.account:
            return replace(row, account=self._spelling(row.account))
        leaves = row.type == "transfer" and (row.quantity or 0) < 0
        if row.type not in ("sell", "cover", "dividend") and not leaves:
            return row
        holders = sorted(
            {lot.account for lot in self._holdings.contents().book.lots if lot.symbol == row.symbol}
        )
        if len(holders) > 1 and holders[0]:
            raise StocktuiError(f"{row.symbol} is held in {' and '.join(holders)}: add 'in' and the account")
        return replace(row, account=holders[0]) if holders else row

    def _stamped(self, row: Transaction) -> Transaction:
        """A trade of today, with what shows whether it is in the shares of before or after a split."""
        if row.date < self.today(row.symbol) or row.type not in (*TRADES, "transfer"):
            return row
        quote = market_store.quotes(self._db, [row.symbol]).get(row.symbol)
        is_old_quote = (
            quote and quote.day < row.date and math.isclose(row.price or 0, quote.price, rel_tol=0.15)
        )
        return replace(
            row, entered=self._context.now().timestamp(), priced=quote.day if quote and is_old_quote else None
        )

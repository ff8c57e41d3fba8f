"""The changes that a user makes to the ledger by hand."""

import datetime
from collections.abc import Sequence
from decimal import Decimal

import msgspec
from msgspec.structs import replace

from stocktui.api import arguments
from stocktui.api.arguments import Day
from stocktui.api.holdings import TransactionRow, as_float, missing_lots, transaction_rows
from stocktui.api.rows import Messages, Rows, row_from
from stocktui.api.session import Api, Session
from stocktui.engine.market import symbols
from stocktui.engine.portfolio import lines, listings
from stocktui.engine.portfolio.ledger import LedgerChange as LedgerChange
from stocktui.engine.portfolio.transaction import Transaction, digits, multiplier
from stocktui.engine.refresh.catch_up import require_listed
from stocktui.engine.runtime.processes import Stop, never
from stocktui.errors import StocktuiError


class Lot(msgspec.Struct, frozen=True):
    """A transaction that was added or removed. Shares that leave have a negative quantity."""

    symbol: str | None
    quantity: float | None
    cost: float | None
    date: datetime.date
    currency: str | None
    id: int
    type: str
    account: str | None


class LedgerEdit(msgspec.Struct, frozen=True):
    """What a change to the ledger came to."""

    done: str


class LedgerApi(Api):
    def holdings_add(
        self,
        symbol: str,
        quantity: str | float,
        cost: str | float,
        /,
        *,
        date: Day | None = None,
        fee: str | float | None = None,
        account: str | None = None,
    ) -> Rows[Lot]:
        """Add a lot.

        Parameters
        ----------
        quantity
            If negative, it sells what the account holds, and the rest is a short.
        cost
            Of one share, in the listing's own unit: pence in London.
        date
            The day that the quantity and cost are as of; later splits are applied. By default, today.
        fee
            In the same unit as the cost.
        account
            The account that it is in.
        """
        words = [symbol, quantity, cost, arguments.day(date, "date"), *(("fee", fee) if fee else ())]
        row = self._engine.ledger_editor.parse(_line(words), is_lot=True)
        row, messages = replace(row, account=lines.account_name(account or "")), self._session.messages()
        return Rows(Lot, [_lot(_record(self._session, row, messages, never))], messages)

    def holdings_record(self, *words: str, cancelled: Stop = never) -> Rows[TransactionRow]:
        """Add any transaction: sell AAPL 5 190 2024-03-01 fee 1 in IRA, dividend AAPL 2.40, deposit 1000.

        Parameters
        ----------
        words
            The type, the symbol and the figures. Then, if need be, a day, a currency, fee N and in ACCOUNT.
        """
        messages, row = self._session.messages(), self._engine.ledger_editor.parse(_line(words))
        return transaction_rows(self._session, [_record(self._session, row, messages, cancelled)], messages)

    def holdings_edit(self, id: int, /, *words: str, cancelled: Stop = never) -> Rows[TransactionRow]:
        """Write a transaction anew.

        Parameters
        ----------
        id
            As `portfolio --view transactions` shows it.
        words
            All of it, as for record. Its day and its account stay unless others are given.
        """
        session, editor, ledger = self._session, self._engine.ledger_editor, self._engine.holdings.ledger
        messages, row = session.messages(), editor.edited(id, _line(words))
        if all(row.symbol != old.symbol for old in ledger.stored([id])):
            _require_listed(session, row, messages, cancelled)
        row = editor.edit(row)
        _note_missing(session, row, messages)
        return transaction_rows(session, ledger.resolved([row]), messages)

    def holdings_remove(self, *ids: int) -> Rows[Lot]:
        """Remove transactions, or the lots that they opened, by their ids."""
        messages, ids_once = self._session.messages(), arguments.at_least_one(ids, "id")
        removed = self._engine.ledger_editor.remove(ids_once)
        for id in sorted({*ids_once} - {row.id for row in removed}):
            messages.fail(id, f"there is no transaction {id}")
        return Rows(Lot, [*map(_lot, removed)], messages)

    def holdings_undo(self) -> Rows[LedgerEdit]:
        """Take back the last change to the ledger, such as a whole import."""
        return Rows(LedgerEdit, [LedgerEdit(undo(self._session, None))], self._session.messages())

    def holdings_map(self, name: str, symbol: str, /, *, cancelled: Stop = never) -> Rows[LedgerEdit]:
        """Say which listing is meant by an ISIN, a ticker without its exchange, or an old symbol.

        Parameters
        ----------
        name
            As holdings shows it.
        symbol
            As Yahoo spells it.
        """
        messages, symbol = self._session.messages(), symbols.parse(symbol)
        require_listed(self._engine, symbol, messages.note, cancelled)
        count = self._engine.ledger_editor.map(name.strip(), symbol)
        done = f"{name} is {symbol}, in {count:,} of the ledger's rows"
        return Rows(LedgerEdit, [LedgerEdit(done)], messages)

    def holdings_rename(self, account: str, new_name: str, /) -> Rows[LedgerEdit]:
        """Give an account another name, or make it part of another account.

        Parameters
        ----------
        account
            Its name now.
        """
        count = self._engine.ledger_editor.rename(account, new_name)
        done = f"'{account}' is '{new_name}', in {count:,} of the ledger's rows"
        return Rows(LedgerEdit, [LedgerEdit(done)], self._session.messages())


def line_to_edit(session: Session, id: int) -> str:
    ledger = session.engine.holdings.ledger
    if not (rows := ledger.resolved(ledger.stored([id]))):
        raise StocktuiError("That transaction has been removed.")
    return lines.line_of(rows[0])


def last_change(session: Session) -> LedgerChange | None:
    return session.engine.holdings.ledger.last_change()


def undo(session: Session, id: int | None) -> str:
    """Takes back the last change, if it is still the one with this id, and says what that was."""
    return f"undid {session.engine.holdings.ledger.undo(id).summary}"


def _line(words: Sequence[object]) -> str:
    """Arguments as one line. An account's name may have had quotes round it, which the shell has taken."""
    texts = [
        digits(Decimal(str(each))) if isinstance(each, float) else str(each)
        for each in words
        if each is not None
    ]
    return " ".join(
        f'"{text}"' if before == "in" else text for before, text in zip(["", *texts], texts, strict=False)
    )


def _record(session: Session, row: Transaction, messages: Messages, cancelled: Stop) -> Transaction:
    _require_listed(session, row, messages, cancelled)
    (added,) = session.engine.ledger_editor.add([row])
    _note_missing(session, added, messages)
    return added


def _require_listed(session: Session, row: Transaction, messages: Messages, cancelled: Stop) -> None:
    """What is in the ledger already needs no listing, nor does an option, which loses its own at expiry."""
    if row.symbol and not listings.is_unresolved(row.symbol):
        optional = row.symbol in session.engine.holdings.contents().spans or multiplier(row.symbol) > 1
        require_listed(session.engine, row.symbol, messages.note, cancelled, optional)


def _note_missing(session: Session, row: Transaction, messages: Messages) -> None:
    book = session.engine.holdings.contents().book
    if row.type in ("sell", "cover") and (note := missing_lots(book, row.symbol)):
        messages.note(note)


def _lot(row: Transaction) -> Lot:
    quantity = row.quantity and (-row.quantity if row.type in ("sell", "short") else row.quantity)
    symbol, account = listings.spelled(row.symbol) or None, row.account or None
    figures = {"quantity": as_float(quantity), "cost": as_float(row.price)}
    return row_from(Lot, row, symbol=symbol, account=account, **figures)

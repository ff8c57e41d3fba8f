"""Brokers' files into the ledger, and the plain ledger file out of it."""

import datetime
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import compress
from typing import Any

import msgspec
from msgspec.structs import replace

from stocktui.api import arguments
from stocktui.api.arguments import File
from stocktui.api.holdings import TransactionRow, as_float, missing_lots, transaction_rows
from stocktui.api.rows import Messages, Rows
from stocktui.api.session import Api
from stocktui.engine.engine import Engine
from stocktui.engine.market import split_events
from stocktui.engine.portfolio import listings, plain_file
from stocktui.engine.portfolio.book import Book, derive
from stocktui.engine.portfolio.transaction import END_OF_DAY, Transaction, digits
from stocktui.engine.refresh.catch_up import catch_up
from stocktui.engine.runtime.context import no_note
from stocktui.engine.runtime.processes import Stop, never
from stocktui.engine.runtime.text import printable, some
from stocktui.errors import Cancelled

_LOOKED_UP = 40  # Names that one import asks the source about. The rest wait for the next refresh.


class AddedLots(msgspec.Struct, frozen=True):
    """What an import added or, in a dry run, would add."""

    added: int
    known: int  # Transactions that the ledger had already.
    skipped: int  # Rows that change nothing.
    layout: str
    accounts: str | None
    first: datetime.date | None
    last: datetime.date | None
    dry_run: bool


class ImportRows(Rows[AddedLots]):
    """The row of `holdings_import`, with the transactions that it counts."""

    transactions: Rows[TransactionRow]


class LedgerRow(msgspec.Struct, frozen=True, gc=False):
    """A row of the plain ledger file. `cost` is the price again, and is not written to the file."""

    date: datetime.date
    type: str
    symbol: str | None
    quantity: float | None
    price: float | None
    amount: float | None
    fee: float | None
    currency: str | None
    account: str | None
    exchange: str | None
    cost: float | None


class LedgerRows(Rows[LedgerRow]):
    """The rows of `holdings_export`. As CSV they have only the needed columns, and every digit."""

    def __init__(self, transactions: Sequence[Transaction], messages: Messages | None = None) -> None:
        self._cells = [plain_file.cells(row) for row in transactions]
        rows = [LedgerRow(*_with_numbers([*row, row[4]], as_float)) for row in self._cells]
        super().__init__(LedgerRow, rows, messages)

    def _table(self) -> tuple[list[str], Iterator[list[Any]]]:
        places = range(len(plain_file.COLUMNS))
        used = [at < 5 or any(row[at] is not None for row in self._cells) for at in places]
        rows = (_with_numbers(compress(row, used), _Exact) for row in self._cells)
        return list(compress(plain_file.COLUMNS, used)), rows


class LedgerFilesApi(Api):
    def holdings_import(
        self,
        file: File,
        /,
        *,
        account: str | None = None,
        dry_run: bool = False,
        day_first: bool | None = None,
        cancelled: Stop = never,
    ) -> ImportRows:
        """Add what is new in a broker's file of transactions or positions, or in a plain ledger file.

        Parameters
        ----------
        account
            The account that the file is of. By default its broker's name, with any number that it gives.
        dry_run
            Show what would be added, and add nothing.
        """
        from stocktui.engine.portfolio.brokers import layouts
        from stocktui.engine.portfolio.brokers.reading import read_file
        from stocktui.engine.portfolio.importing import plan_import

        session, engine, messages = self._session, self._engine, self._session.messages()
        path, ledger = arguments.file(session, file), engine.holdings.ledger
        known, base = layouts.known(session.settings.layouts), session.settings.holdings.currency
        read = read_file(path, known, engine.ledger_editor.today(), day_first, account is not None)
        read.transactions = [
            row if row.symbol or row.currency else replace(row, currency=base) for row in read.transactions
        ]
        unmapped = {row.symbol for row in read.transactions} - ledger.mapped().keys()
        found = engine.listing_lookup.listings(unmapped, _LOOKED_UP)
        with engine.context.db.write() if dry_run else engine.context.db.edit():
            stored, originals = ledger.stored(), ledger.originals()
            unedited = [replace(originals.get(row.id, row), account=row.account) for row in stored]
            exported = plain_file.transactions(engine.holdings.profits()) if read.layout == "plain" else []
            held = engine.holdings.contents().book.lots
            plan = plan_import(read, account, stored, [unedited, exported], held)
            if cancelled():
                raise Cancelled
            if (plan.new or plan.renamed) and not dry_run:
                summary = f"importing {len(plan.new):,} from {printable(path.name)}"
                plan.new = ledger.change(summary, plan.put, plan.replaced, found)[: len(plan.new)]
        new = ledger.resolved(plan.new, found)
        for note in _findings(engine, ledger.resolved(plan.applied_to(stored), found), new, found):
            messages.note(note)
        if plan.renamed:
            messages.note(f"the account {read.broker} is taken to be this one, {plan.renamed[0].account}")
        listed = {(row.account, row.symbol) for row in new if read.undated and row.type != "position"}
        if twice := sorted({lot.symbol for lot in held if (lot.account, lot.symbol) in listed}):
            messages.note(f"these add to what was held of {some(twice)}; to replace that, name the account")
        if plan.replaced:
            messages.note("these positions take the place of the account's others of the same day")
        first, last = (new[0].date, max(row.date for row in new)) if new else (None, None)
        named = ", ".join(sorted({row.account for row in new} - {""})) or None
        row = AddedLots(len(new), plan.known, read.skipped, read.layout, named, first, last, dry_run)
        rows = ImportRows(AddedLots, [row], messages)
        rows.transactions = transaction_rows(session, new)
        return rows

    def holdings_export(self, file: File | None = None, /) -> LedgerRows:
        """The ledger as a plain ledger file, which imports to the same result.

        Parameters
        ----------
        file
            A new file to write it to, which only you can read.
        """
        messages = self._session.messages()
        transactions = plain_file.transactions(self._engine.holdings.profits())
        if file:
            messages.note(f"saved {LedgerRows(transactions).save_csv(arguments.file(self._session, file))}")
        return LedgerRows(transactions, messages)


def _findings(
    engine: Engine, ledger: Sequence[Transaction], new: Sequence[Transaction], found: dict[str, str]
) -> Iterator[str]:
    """What the user should know of the `new` rows, once they are part of the `ledger`."""
    names, accounts = {row.symbol for row in new}, {row.account for row in new}
    with_history = {row.account for row in ledger if row.type != "position"} & accounts
    stated = {row.account for row in ledger if row.type == "position"} & accounts
    related = [row for row in ledger if row.symbol in names or row.account in stated]

    def derived() -> Book:
        return derive(related, split_events.counted(engine.context.db, [*{row.symbol for row in related}]))

    def differing(book: Book) -> set[str]:
        adjusted = (entry.transaction for entry in book.entries if entry.transaction.sequence == END_OF_DAY)
        return {row.symbol for row in adjusted if row.symbol and row.account in with_history}

    book = derived()
    # A split that has yet to be fetched makes the shares that were bought seem too few.
    lacking = differing(book) | {trade.lot.symbol for trade in book.closed if trade.missing_lot}
    bought = {row.symbol for row in related if row.type in ("buy", "short", "transfer")}
    if unsure := sorted(each for each in lacking & bought if not listings.is_unresolved(each)):
        catch_up(engine, unsure[:_LOOKED_UP], no_note, forecasts=False)
        book = derived()

    if looked_up := [f"{listings.spelled(name)} as {each}" for name, each in found.items() if each in names]:
        yield f"found {some(looked_up, 10)}"
    held = [lot for lot in book.lots if lot.symbol in names and lot.account in accounts]
    if unresolved := listings.named(lot.symbol for lot in held if listings.is_unresolved(lot.symbol)):
        yield f"listing not known: {unresolved}; kept with no price, until mapped to a symbol"
    if costless := listings.named(lot.symbol for lot in held if lot.cost is None):
        yield f"cost not known: {costless}"
    if note := missing_lots(book):
        yield note
    if symbols := listings.named(differing(book)):
        yield f"the positions differ from the history, and count instead, for {symbols}"


class _Exact(Decimal):
    """A number that is written in full, and not as text that a sign would make a formula of."""

    def __str__(self) -> str:
        return digits(self)


def _with_numbers(cells: Iterable[Any], convert: Callable[[Decimal], object]) -> list[Any]:
    return [convert(cell) if isinstance(cell, Decimal) else cell for cell in cells]

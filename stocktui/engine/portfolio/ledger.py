"""The ledger in the store. Every change can be undone, by any process."""

import json
from collections.abc import Iterable, Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from stocktui.engine.portfolio.transaction import Transaction
from stocktui.engine.runtime import limits, memos
from stocktui.engine.runtime.database import Database, StoreError
from stocktui.engine.runtime.stored_json import encoded
from stocktui.errors import StocktuiError

# In the order of a Transaction's fields.
_COLUMNS = "day, type, symbol, quantity, price, amount, fee, currency, account, id, sequence, entered, priced"
_PUT = f"REPLACE INTO transactions ({_COLUMNS}, original) VALUES ({'?, ' * 9}nullif(?, 0), ?, ?, ?, ?)"
_WITH_IDS = "transactions WHERE id IN (SELECT value FROM json_each(?))"
_UNDONE_AT_MOST = 100


class LedgerChange(NamedTuple):
    """A change that can be undone."""

    id: int
    summary: str


class _Undo(msgspec.Struct):
    added: list[int]
    rows: list[list[Any]]  # Those that were removed or edited, as they were.
    mapped: dict[str, str | None]


class Ledger:
    """The user's transactions, and the listings that their names have been mapped to."""

    def __init__(self, db: Database) -> None:
        self._db = db

    def __len__(self) -> int:
        return self._db.count("transactions")

    def stored(self, ids: Sequence[int] | None = None) -> list[Transaction]:
        """The transactions as they were entered: all, or those with these ids."""
        source, parameters = ("transactions", ()) if ids is None else (_WITH_IDS, (json.dumps(ids),))
        # One text for all the rows reads much faster than a tuple for each.
        ((rows,),) = self._db.read(
            f"SELECT json_group_array(json_array({_COLUMNS})) FROM {source}", parameters
        )
        try:
            return msgspec.json.decode(rows, type=list[Transaction])
        except msgspec.DecodeError as error:
            raise StoreError(f"the ledger in {self._db.path} is damaged: {error}") from None

    def resolved(self, transactions: list[Transaction], more: Mapping[str, str] = {}) -> list[Transaction]:
        """The transactions with the listings that their names stand for, by the store or else by `more`."""
        names, mapped = {row.symbol for row in transactions}, {**more, **self.mapped()}
        listed = {mapped.get(name, name) for name in names}
        for name in names:  # India's shares are bought on one exchange and sold on the other.
            symbol = mapped.get(name, name)
            if symbol.endswith(".BO") and (twin := symbol.removesuffix("BO") + "NS") in listed:
                mapped[name] = twin
        if names.isdisjoint(mapped):
            return transactions
        return [
            replace(row, symbol=mapped[row.symbol]) if row.symbol in mapped else row for row in transactions
        ]

    def originals(self) -> dict[int, Transaction]:
        """What each edited transaction was at first."""
        rows = self._db.read("SELECT id, original FROM transactions WHERE original IS NOT NULL")
        return {id: msgspec.json.decode(text, type=Transaction) for id, text in rows}

    def mapped(self) -> dict[str, str]:
        return dict(self._db.read("SELECT name, symbol FROM mapped_symbols"))

    def last_in_day(self, transaction: Transaction) -> int:
        query = "SELECT coalesce(max(sequence), 0) FROM transactions WHERE day = ?"
        return int(self._db.read(query, (str(transaction.date),))[0][0])

    def last_stated(self, account: str) -> date | None:
        """The day of the latest list of an account's positions."""
        query = "SELECT max(day) FROM transactions WHERE type = 'position' AND account = ?"
        day = self._db.read(query, (account,))[0][0]
        return date.fromisoformat(day) if day else None

    def change(
        self,
        summary: str,
        put: Iterable[Transaction] = (),
        remove: Sequence[int] = (),
        mapped: Mapping[str, str] = {},
    ) -> list[Transaction]:
        """Makes one change. A transaction that is `put` with an id takes that row's place.

        Gives those that were put, with their ids.
        """
        put = list(put)
        with self._db.edit() as connection:
            for table in ("lots", "transactions"):
                memos.forget_loss(self._db, table)
            touched = json.dumps([*remove, *(row.id for row in put if row.id)])
            before = self._db.read(f"SELECT {_COLUMNS}, original FROM {_WITH_IDS}", (touched,))
            originals = {row[9]: row[-1] or json.dumps(row[:-1]) for row in before}
            connection.execute(f"DELETE FROM {_WITH_IDS}", (json.dumps(remove),))
            ids = [
                connection.execute(_PUT, (*msgspec.to_builtins(row), originals.get(row.id))).lastrowid or 0
                for row in put
            ]
            if len(self) > limits.TRANSACTIONS:
                raise StocktuiError(f"the ledger holds at most {limits.TRANSACTIONS:,} transactions")
            was = self.mapped()
            self.map(mapped)
            undo = _Undo(ids, before, {name: was.get(name) for name in mapped})
            latest = connection.execute(
                "INSERT INTO ledger_changes (summary, undo) VALUES (?, ?)",
                (summary, encoded(undo)),
            ).lastrowid
            connection.execute("DELETE FROM ledger_changes WHERE id <= ? - ?", (latest, _UNDONE_AT_MOST))
        return [replace(row, id=id) for row, id in zip(put, ids, strict=True)]

    def map(self, symbols: Mapping[str, str | None]) -> None:
        """Sets the listing of each name, or with None takes it away."""
        with self._db.edit() as connection:
            for name, symbol in symbols.items():
                connection.execute("DELETE FROM mapped_symbols WHERE name = ?", (name,))
                if symbol:
                    connection.execute(
                        "INSERT INTO mapped_symbols (name, symbol) VALUES (?, ?)", (name, symbol)
                    )

    def last_change(self) -> LedgerChange | None:
        rows = self._db.read("SELECT id, summary FROM ledger_changes ORDER BY id DESC LIMIT 1")
        return LedgerChange(*rows[0]) if rows else None

    def undo(self, id: int | None = None) -> LedgerChange:
        """Takes back the last change. Given its `id`, only if no other has been made since."""
        with self._db.edit() as connection:
            if (change := self.last_change()) is None:
                raise StocktuiError("there is nothing to undo")
            if id not in (None, change.id):
                raise StocktuiError("the ledger has just been changed elsewhere, so nothing was undone")
            ((text,),) = self._db.read("SELECT undo FROM ledger_changes WHERE id = ?", (change.id,))
            undo = msgspec.json.decode(text, type=_Undo)
            connection.execute(f"DELETE FROM {_WITH_IDS}", (json.dumps(undo.added),))
            connection.executemany(_PUT, undo.rows)
            self.map(undo.mapped)
            connection.execute("DELETE FROM ledger_changes WHERE id = ?", (change.id,))
        return change

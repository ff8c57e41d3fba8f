"""What the user holds, and what it is worth."""

import datetime
import math

import msgspec

from stocktui.api import arguments
from stocktui.api.arguments import Day, File
from stocktui.api.rows import Messages, Rows, row_from
from stocktui.api.session import Api, Session, read_only
from stocktui.engine.catch_up import catch_up, require_listed
from stocktui.engine.portfolio.lots import Lot
from stocktui.engine.runtime import memos
from stocktui.engine.runtime.processes import Stop, never


class HoldingRow(msgspec.Struct, frozen=True):
    """A lot today, after any split. Value and profits are in `base`, or else `problem` says why not."""

    id: int
    symbol: str
    date: datetime.date
    quantity: float
    cost: float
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


class AddedLots(msgspec.Struct, frozen=True):
    """How many lots an import added."""

    added: int


class HoldingRows(Rows[HoldingRow]):
    """The rows of `holdings`."""

    def total(self, field: str) -> float | None:
        """The sum of a field over the lots that have it."""
        values = [value for row in self if (value := getattr(row, field)) is not None]
        return math.fsum(values) if values else None


class HoldingsApi(Api):
    @read_only
    def holdings(self) -> HoldingRows:
        """Each lot's value, profit and 1-in-20 bad day, in the base currency of the settings."""
        engine, messages = self._engine, self._session.messages()
        catch_up(engine, engine.holdings.symbols(), messages.note)
        catch_up(engine, engine.holdings.rates(), messages.note, bars=False)
        if loss := memos.loss(engine.context.db, "lots"):
            messages.fail("holdings", loss)
        return stored_holdings(self._session, messages)

    def holdings_add(
        self, symbol: str, quantity: str | float, cost: str | float, /, *, date: Day | None = None
    ) -> Rows[Lot]:
        """Add a lot.

        Parameters
        ----------
        quantity
            Negative for a short position.
        cost
            Of one share, in the listing's own unit: pence in London.
        date
            The day that the quantity and cost are as of; later splits are applied. By default, today.
        """
        figures = (f"{each:.12f}" if isinstance(each, float) else each for each in (quantity, cost))
        return add_typed_lot(
            self._session, " ".join(map(str, [symbol, *figures, arguments.day(date, "date") or ""]))
        )

    def holdings_remove(self, *ids: int) -> Rows[Lot]:
        """Remove lots by their ids."""
        messages, remove = self._session.messages(), self._engine.holdings.remove
        return Rows(
            Lot, messages.gather(arguments.at_least_one(ids, "id"), lambda id: [remove(id)]), messages
        )

    def holdings_import(
        self, file: File, /, *, day_first: bool | None = None, cancelled: Stop = never
    ) -> Rows[AddedLots]:
        """Add the lots of a CSV file with symbol, quantity, cost and, if known, date and currency."""
        messages, path = self._session.messages(), arguments.file(self._session, file)
        added = self._engine.holdings.import_file(path, day_first, messages.note, cancelled)
        return Rows(AddedLots, [AddedLots(added)], messages)

    def holdings_export(self, file: File | None = None, /) -> Rows[Lot]:
        """The lots as they were entered, in the form that an import reads.

        Parameters
        ----------
        file
            A new file to write them to as CSV, which only you can read.
        """
        messages, lots = self._session.messages(), list(self._engine.holdings.lots().values())
        if file:
            messages.note(f"saved {Rows(Lot, lots).save_csv(arguments.file(self._session, file))}")
        return Rows(Lot, lots, messages)


def stored_holdings(session: Session, messages: Messages | None = None) -> HoldingRows:
    """The lots, valued at the stored prices."""
    base = session.settings.holdings.currency
    rows = [
        row_from(
            HoldingRow,
            each,
            symbol=each.lot.symbol,
            date=each.lot.date,
            base=base,
            cost_currency=each.lot.currency or each.currency,
        )
        for each in session.engine.holdings.positions()
    ]
    return HoldingRows(HoldingRow, rows, messages)


def add_typed_lot(session: Session, line: str, cancelled: Stop = never) -> Rows[Lot]:
    """Adds a lot that was typed as a symbol, a quantity, a cost and perhaps a day."""
    messages, lot = session.messages(), session.engine.holdings.parse(line)
    require_listed(session.engine, lot.symbol, messages.note, cancelled)
    session.engine.holdings.add([lot])
    return Rows(Lot, [lot], messages)


def restore_lot(session: Session, id: int) -> Lot:
    """Puts back a lot that this session removed."""
    return session.engine.holdings.restore(id)

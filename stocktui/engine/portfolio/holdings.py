"""What the user holds, and what it is worth in one currency."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime
from pathlib import Path

from msgspec import Struct
from msgspec.structs import astuple

from stocktui.engine.analysis.snapshots import Snapshots, SymbolSnapshot
from stocktui.engine.market import split_events
from stocktui.engine.market import store as market_store
from stocktui.engine.market.quote import NASDAQ, whole_currency
from stocktui.engine.portfolio import lots
from stocktui.engine.portfolio.lots import Lot
from stocktui.engine.runtime import limits, memos
from stocktui.engine.runtime.context import Context, Note, no_note
from stocktui.engine.runtime.processes import Stop, never
from stocktui.errors import Cancelled, StocktuiError

_COLUMNS = "id, symbol, quantity, cost, day, currency, entered, priced"
_INSERT = f"INSERT INTO lots ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)"


class Position(Struct, frozen=True):
    """A lot today. Quantity and cost have followed any split; the sums are in the base currency."""

    id: int
    lot: Lot
    quantity: float
    cost: float
    price: float | None = None
    currency: str | None = None
    value: float | None = None
    day_profit: float | None = None
    profit: float | None = None
    profit_pct: float | None = None
    bad_day: float | None = None  # The loss that 1 day in 20 should exceed.
    stale: bool = False
    problem: str | None = None  # Why it has no value.
    source: str | None = None  # Of the price, like the next two.
    delay: int | None = None
    decimals: int | None = None


class Holdings:
    """The user's lots, and their value now."""

    def __init__(self, context: Context, snapshots: Snapshots) -> None:
        self._context = context
        self._db = context.db
        self._snapshots = snapshots
        self._removed: dict[int, tuple[object, ...]] = {}  # The rows that this process has deleted.

    def lots(self) -> dict[int, Lot]:
        rows = self._db.read(
            "SELECT id, symbol, quantity, cost, day, currency FROM lots ORDER BY symbol, day, id"
        )
        return {
            id: Lot(symbol, size, cost, date.fromisoformat(day), unit)
            for id, symbol, size, cost, day, unit in rows
        }

    def symbols(self) -> list[str]:
        return [symbol for (symbol,) in self._db.read("SELECT DISTINCT symbol FROM lots")]

    def rates(self) -> list[str]:
        """The currency pairs that valuing the lots takes."""
        units = {quote.currency for quote in market_store.quotes(self._db, self.symbols()).values()}
        units |= {unit for (unit,) in self._db.read("SELECT DISTINCT currency FROM lots")}
        return sorted({pair for unit in units if unit and (pair := self._pair(unit))})

    def parse(self, text: str) -> Lot:
        return lots.parse(text, self._context.now().date())

    def add(self, new: Iterable[Lot]) -> None:
        now = self._context.now()
        with self._db.edit() as connection:
            memos.forget_loss(self._db, "lots")
            for lot in new:
                if (lot.date - now.date()).days > 1:
                    raise StocktuiError(f"{lot.symbol}: {lot.date} is in the future")
                if not lot.quantity or lot.cost < 0:
                    raise StocktuiError(f"{lot.symbol}: the quantity cannot be 0, nor the cost negative")
                if not max(abs(lot.quantity), lot.cost) <= limits.AMOUNT:
                    raise StocktuiError(
                        f"{lot.symbol}: a quantity or a cost can be at most {limits.AMOUNT:,}"
                    )
                typed = (now.timestamp(), self._priced(lot)) if lot.date >= now.date() else (None, None)
                connection.execute(
                    _INSERT,
                    (None, lot.symbol, lot.quantity, lot.cost, str(lot.date), lot.currency, *typed),
                )

    def remove(self, id: int) -> Lot:
        with self._db.edit() as connection:
            if (lot := self.lots().get(id)) is None:
                raise StocktuiError(f"there is no lot {id}")
            (self._removed[id],) = self._db.read(f"SELECT {_COLUMNS} FROM lots WHERE id = ?", (id,))
            connection.execute("DELETE FROM lots WHERE id = ?", (id,))
        return lot

    def restore(self, id: int) -> Lot:
        """Undoes `remove`."""
        if id not in self._removed:
            raise StocktuiError("that lot was not removed from this store")
        with self._db.edit() as connection:
            connection.execute(_INSERT, self._removed.pop(id))
            return self.lots()[id]

    def import_file(
        self, path: Path, day_first: bool | None = None, note: Note = no_note, cancelled: Stop = never
    ) -> int:
        """Adds the lots that are not held already, or none if a row is bad. Says how many."""
        rows = lots.read(path, self._context.now().date(), day_first, note)
        with self._db.edit():
            # A row with no date is the same lot whatever day it was first imported on.
            held = Counter(astuple(lot)[:size] for lot in self.lots().values() for size in (3, 4))
            new = []
            for lot, dated in rows:
                key = astuple(lot)[: 4 if dated else 3]
                held[key] -= 1
                if held[key] < 0:
                    new.append(lot)
            self.add(new)
            if cancelled():
                raise Cancelled
        if len(new) < len(rows):
            note(f"{len(rows) - len(new)} of its lots were already held, and were not added again")
        return len(new)

    def positions(self) -> list[Position]:
        """All as of one moment, or a quantity could be of other shares than its price."""
        return self._db.at_one_moment(self._positions)

    def _positions(self) -> list[Position]:
        rows = {
            snapshot.symbol: snapshot for snapshot in self._snapshots.of([*self.symbols(), *self.rates()])
        }
        figures = self._db.read("SELECT id, symbol, coalesce(priced, day), entered FROM lots")
        splits = {
            id: split_events.shares_since(
                self._db, symbol, date.fromisoformat(day), time and datetime.fromtimestamp(time, UTC)
            )
            for id, symbol, day, time in figures
        }
        return [self._position(id, lot, splits[id], rows) for id, lot in self.lots().items()]

    def _priced(self, lot: Lot) -> str | None:
        """The day of the latest quote, if that is before the lot's and the cost is in its shares."""
        quote = market_store.quotes(self._db, [lot.symbol]).get(lot.symbol)
        if quote and quote.day < lot.date and math.isclose(lot.cost, quote.price, rel_tol=0.15):
            return str(quote.day)
        return None

    def _position(self, id: int, lot: Lot, split: float, rows: Mapping[str, SymbolSnapshot]) -> Position:
        quantity, cost = lot.quantity * split, lot.cost / split
        snapshot = rows[lot.symbol]
        quote = snapshot.quote
        if quote is None:
            return Position(id, lot, quantity, cost, problem="no quote")
        known = (id, lot, quantity, cost, quote.price, quote.currency)
        if quote.doubted:
            return Position(*known, problem="its quote is in doubt")
        if not snapshot.split_consistent or self._may_have_split(lot, snapshot):
            return Position(*known, problem="checking for a split")
        if quote.currency is None:
            return Position(*known, problem="its currency is not known")
        rates, stale = [], quote.stale
        for unit in (quote.currency, lot.currency or quote.currency):
            pair = self._pair(unit)
            rate = rows[pair].quote if pair in rows else None
            if pair and rate is None:
                return Position(*known, problem=f"no {pair[:3]} rate")
            rates.append((rate.price if rate else 1) / whole_currency(unit)[1])
            stale |= bool(rate and rate.stale)
        value, paid = quantity * quote.price * rates[0], quantity * cost * rates[1]
        bad_day = None
        if forecast := snapshot.current_forecast:
            bad_day = min(value * (price / forecast.close - 1) for price in forecast.next.range(90))
        return Position(
            *known,
            value=value,
            day_profit=None if quote.change is None else quantity * quote.change * rates[0],
            profit=value - paid,
            profit_pct=100 * (value - paid) / abs(paid) if paid else None,
            bad_day=bad_day,
            stale=stale,
            source=quote.source,
            delay=quote.delay,
            decimals=quote.decimals,
        )

    def _may_have_split(self, lot: Lot, snapshot: SymbolSnapshot) -> bool:
        """Whether the only bars are the second source's, with no list of splits, and the cost is off them."""
        if snapshot.series is None or snapshot.series.source != NASDAQ or lot.date >= snapshot.taken.date():
            return False
        from stocktui.engine.market import series

        bars = series.read(self._db, lot.symbol, "1d")
        then = bars.between(end=lot.date) if bars else None
        return not (then and math.isclose(then.close[-1], lot.cost, rel_tol=0.25))

    def _pair(self, unit: str) -> str:
        """The symbol of a unit's rate in the base currency. Empty for the base currency itself."""
        currency, base = whole_currency(unit)[0], self._context.settings.holdings.currency
        return "" if currency == base else f"{currency}{base}=X"

"""What the user holds, and what it is worth in one currency."""

from collections import Counter
from collections.abc import Iterable, Mapping
from datetime import date
from pathlib import Path

from msgspec import Struct
from msgspec.structs import astuple

from stocktui.engine.analysis.snapshots import Snapshots, SymbolSnapshot
from stocktui.engine.market import store as market_store
from stocktui.engine.market.quote import HUNDREDTHS
from stocktui.engine.portfolio import lots
from stocktui.engine.portfolio.lots import Lot
from stocktui.engine.runtime.context import Context, Note, no_note
from stocktui.errors import StocktuiError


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


class Holdings:
    """The user's lots, and their value now."""

    def __init__(self, context: Context, snapshots: Snapshots) -> None:
        self._context = context
        self._db = context.db
        self._snapshots = snapshots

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
        with self._db.write() as connection:
            for lot in new:
                if (lot.date - self._context.now().date()).days > 1:
                    raise StocktuiError(f"{lot.symbol}: {lot.date} is in the future")
                if not lot.quantity or lot.cost < 0:
                    raise StocktuiError(f"{lot.symbol}: the quantity cannot be 0, nor the cost negative")
                values = (lot.symbol, lot.quantity, lot.cost, str(lot.date), lot.currency)
                connection.execute(
                    "INSERT INTO lots (symbol, quantity, cost, day, currency) VALUES (?, ?, ?, ?, ?)", values
                )

    def remove(self, id: int) -> Lot:
        with self._db.write() as connection:
            if (lot := self.lots().get(id)) is None:
                raise StocktuiError(f"there is no lot {id}")
            connection.execute("DELETE FROM lots WHERE id = ?", (id,))
        return lot

    def import_file(self, path: Path, day_first: bool | None = None, note: Note = no_note) -> int:
        """Adds the lots that are not held already, or none if a row is bad. Says how many."""
        rows = lots.read(path, self._context.now().date(), day_first, note)
        with self._db.write():
            # A row with no date is the same lot whatever day it was first imported on.
            held = Counter(astuple(lot)[:size] for lot in self.lots().values() for size in (3, 4))
            new = []
            for lot, dated in rows:
                key = astuple(lot)[: 4 if dated else 3]
                held[key] -= 1
                if held[key] < 0:
                    new.append(lot)
            self.add(new)
        if len(new) < len(rows):
            note(f"{len(rows) - len(new)} of its lots were already held, and were not added again")
        return len(new)

    def positions(self) -> list[Position]:
        rows = {
            snapshot.symbol: snapshot for snapshot in self._snapshots.of([*self.symbols(), *self.rates()])
        }
        return [self._position(id, lot, rows) for id, lot in self.lots().items()]

    def _position(self, id: int, lot: Lot, rows: Mapping[str, SymbolSnapshot]) -> Position:
        split = market_store.split_since(self._db, lot.symbol, lot.date)
        quantity, cost = lot.quantity * split, lot.cost / split
        snapshot = rows[lot.symbol]
        quote = snapshot.quote
        if quote is None:
            return Position(id, lot, quantity, cost, problem="no quote")
        known = (id, lot, quantity, cost, quote.price, quote.currency)
        if not snapshot.split_consistent:
            return Position(*known, problem="checking for a split")
        if quote.currency is None:
            return Position(*known, problem="its currency is not known")
        rates, stale = [], quote.stale
        for unit in (quote.currency, lot.currency or quote.currency):
            pair = self._pair(unit)
            rate = rows[pair].quote if pair in rows else None
            if pair and rate is None:
                return Position(*known, problem=f"no {pair[:3]} rate")
            rates.append((rate.price if rate else 1) / (100 if unit in HUNDREDTHS else 1))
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
        )

    def _pair(self, unit: str) -> str:
        """The symbol of a unit's rate in the base currency. Empty for the base currency itself."""
        currency, base = HUNDREDTHS.get(unit, unit), self._context.settings.holdings.currency
        return "" if currency == base else f"{currency}{base}=X"

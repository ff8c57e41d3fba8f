"""A book's costs and realised profits in the base currency, each at the rate of its own day."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cached_property

from stocktui.engine.analysis.fills import Fill
from stocktui.engine.market.quote import whole_currency
from stocktui.engine.portfolio import listings
from stocktui.engine.portfolio.book import Book, ClosedTrade, OpenLot
from stocktui.engine.portfolio.cash import Cash, settle
from stocktui.engine.portfolio.rates import Rates
from stocktui.engine.portfolio.transaction import END_OF_DAY, TRADES, ZERO, multiplier


@dataclass
class LotSum:
    """Some open lots of one symbol, added up. The costs are of those whose cost is known."""

    lots: list[OpenLot] = field(default_factory=list)
    quantity: Decimal = ZERO
    costed: Decimal = ZERO  # The quantity whose cost is known.
    cost: Decimal = ZERO  # In the base currency,
    listing_cost: Decimal = ZERO  # and in the listing's unit.
    no_rate: str | None = None  # A currency that some were paid in, which cannot be converted.

    @property
    def average_cost(self) -> float | None:
        size = self.costed * multiplier(self.lots[0].symbol)
        return float(self.listing_cost / size) if size and (self.listing_cost or not self.cost) else None


class Profits:
    """All of a book's figures that do not move with its symbols' prices."""

    def __init__(self, book: Book, units: Mapping[str, str | None], rates: Rates) -> None:
        self.book, self.rates, self._units = book, rates, units
        self.no_rate: set[str] = set()  # The currencies of sums that had to be left out,
        self.unconverted: set[str] = set()  # and their symbols.
        lots: defaultdict[str, list[OpenLot]] = defaultdict(list)
        for lot in book.lots:
            lots[lot.symbol].append(lot)
        self.held = {symbol: self.added_up(own) for symbol, own in lots.items()}
        self.realised: defaultdict[str, Decimal] = defaultdict(Decimal)
        at_home = {symbol for symbol, unit in units.items() if unit == rates.base}
        for trade in book.closed:
            lot = trade.lot
            if lot.cost and lot.symbol in at_home and lot.currency == trade.by.currency in (None, rates.base):
                self.realised[lot.symbol] += trade.proceeds - lot.cost
            else:
                self.realised[lot.symbol] += self.in_base(trade) or ZERO
        self.dividends: defaultdict[str, Decimal] = defaultdict(Decimal)
        self.fees = ZERO  # Those that are in no trade's cost.
        self.transferred: set[int] = set()  # The ids of lots that were not traded on their day.
        for entry in book.entries:
            row = entry.transaction
            if row.type == "transfer" or row.sequence == END_OF_DAY:
                self.transferred.add(row.id)
            if row.type in ("dividend", "fee") or (row.fee and row.type not in TRADES):
                unit = self.unit_of(row.symbol, row.currency)
                if (rate := rates.on(unit, row.date)) is None:
                    self._leave_out(row.symbol, unit)
                elif row.type == "dividend":
                    self.dividends[row.symbol] += entry.cash * rate
                else:
                    self.fees += rate * (-entry.cash if row.type == "fee" else row.fee or ZERO)
        self.interest = self.dividends.pop("", ZERO)

    @cached_property
    def last_closed(self) -> list[ClosedTrade]:
        """The trades that were closed on the last day on which any was."""
        last = max((trade.by.date for trade in self.book.closed), default=None)
        return [trade for trade in self.book.closed if trade.by.date == last]

    @cached_property
    def cash(self) -> Cash:
        return settle(self.book.entries, self.unit_of, self.rates)

    def unit_of(self, symbol: str, currency: str | None = None) -> str | None:
        """The unit of a transaction's figures, which is its listing's unless it names one."""
        if currency or not symbol:
            return currency or self.rates.base
        return self._units[symbol] if symbol in self._units else listings.likely_unit(symbol)

    def added_up(self, lots: list[OpenLot]) -> LotSum:
        total, on, listed_in = LotSum(lots), self.rates.on, self.unit_of(lots[0].symbol)
        for lot in lots:
            total.quantity += lot.quantity
            if lot.cost is None:
                continue
            unit = lot.currency or listed_in
            if (rate := on(unit, lot.date)) is None:
                total.no_rate = unit
                continue
            total.costed += lot.quantity
            total.cost += lot.cost * rate
            if unit == listed_in:
                total.listing_cost += lot.cost
            elif listing_rate := on(listed_in, lot.date):
                total.listing_cost += lot.cost * rate / listing_rate
        return total

    def average_cost(self, symbol: str) -> float | None:
        """Of one share that is held, in the listing's unit."""
        return self.held[symbol].average_cost if symbol in self.held else None

    def fills(self, symbol: str) -> list[Fill]:
        """A symbol's trades, in the listing's unit and with their fees."""
        listed_in, found = self.unit_of(symbol), []
        for entry in self.book.entries:
            row = entry.transaction
            if row.symbol == symbol and row.type in TRADES and entry.shares and entry.cash:
                price = abs((entry.cash - entry.missing) / entry.shares) / multiplier(symbol)
                if (unit := row.currency or listed_in) != listed_in:
                    price *= (self.rates.on(unit, row.date) or ZERO) / (
                        self.rates.on(listed_in, row.date) or 1
                    )
                found.append(Fill(row.date, float(price), entry.shares > 0))
        return found

    def in_base(self, trade: ClosedTrade) -> Decimal | None:
        """A closed trade's profit, with what its currency did meanwhile."""
        lot, by = trade.lot, trade.by
        if lot.cost is None:
            return None
        paid_in, sold_in = self.unit_of(lot.symbol, lot.currency), self.unit_of(lot.symbol, by.currency)
        then, since = self.rates.on(paid_in, lot.date), self.rates.on(sold_in, by.date)
        if then is None or since is None:
            self._leave_out(lot.symbol, sold_in if then else paid_in)
            return None
        return trade.proceeds * since - lot.cost * then

    def as_paid(self, trade: ClosedTrade) -> tuple[Decimal | None, str | None]:
        """A closed trade's proceeds in the unit that its lot was paid in, and that unit."""
        lot, by = trade.lot, trade.by
        paid_in, sold_in = self.unit_of(lot.symbol, lot.currency), self.unit_of(lot.symbol, by.currency)
        if paid_in == sold_in:
            return trade.proceeds, paid_in
        if paid_in and sold_in and whole_currency(paid_in)[0] == whole_currency(sold_in)[0]:
            return trade.proceeds * whole_currency(paid_in)[1] / whole_currency(sold_in)[1], paid_in
        rate, into = self.rates.on(sold_in, by.date), self.rates.on(paid_in, by.date)
        return (trade.proceeds * rate / into if rate and into else None), paid_in

    def _leave_out(self, symbol: str, unit: str | None) -> None:
        self.unconverted.add(symbol)
        self.no_rate.add(whole_currency(unit)[0] if unit else "an unknown currency")

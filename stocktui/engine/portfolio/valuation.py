"""Open lots at the prices now."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from functools import cached_property

from msgspec import Struct

from stocktui.engine.analysis.snapshots import SymbolSnapshot
from stocktui.engine.market.quote import FILE, NASDAQ, Quote, whole_currency
from stocktui.engine.market.symbols import option_expiry
from stocktui.engine.portfolio import listings
from stocktui.engine.portfolio.book import OpenLot
from stocktui.engine.portfolio.profits import LotSum, Profits
from stocktui.engine.portfolio.transaction import ONE, ZERO, multiplier

NOT_QUOTED = "no longer quoted"
_LAPSED = timedelta(days=10)  # Behind the other holdings' quotes. No market's holiday is as long.
_EVENING = timedelta(hours=12)  # For which a day in New York outlasts that of UTC.
_OFF_THE_DAY = 0.1  # A lot whose cost is this far outside its day's prices was bought earlier than it says.


class Position(Struct):
    """One lot of a symbol, or all of them, today. Sums are in the base currency."""

    symbol: str
    quantity: float
    cost: float | None = None  # Of the lots whose cost is known, like the profits.
    average_cost: float | None = None  # Of one share, in the listing's unit.
    value: float | None = None
    day_profit: float | None = None
    profit: float | None = None
    profit_pct: float | None = None
    price_profit: float | None = None  # The parts of the profit that came of the price,
    currency_profit: float | None = None  # and of the exchange rate.
    bad_day: float | None = None  # The loss that 1 day in 20 should exceed.
    problem: str | None = None  # Why it has no value or no profit, or why those are in doubt.
    stale: bool = False
    price: float | None = None  # From here on, its quote's.
    currency: str | None = None
    source: str | None = None
    delay: int | None = None
    decimals: int | None = None


@dataclass(eq=False)
class Valuation:
    """A book at the stored quotes."""

    profits: Profits
    snapshots: Mapping[str, SymbolSnapshot]  # Of what is held or was just closed, and of the exchange rates.
    close_on: Callable[[str, date], float | None]  # A symbol's stored close, on or before a day.

    @cached_property
    def positions(self) -> list[Position]:
        """The largest first."""
        valued = (self._valued(symbol, held) for symbol, held in self.profits.held.items())
        return sorted(valued, key=lambda each: -abs(each.value or 0))

    @cached_property
    def amounts(self) -> dict[str, float]:
        """The value of each position that has one."""
        return {each.symbol: each.value for each in self.positions if each.value}

    @cached_property
    def latest_day(self) -> date | None:
        """Of the held symbols' quotes. Those of what is no longer held are not kept fresh."""
        quotes = (self.snapshots[name].quote for name in self.profits.held)
        return max((quote.day for quote in quotes if quote), default=None)

    @property
    def cash(self) -> float | None:
        """None if no account records any."""
        rates, balances = self.profits.rates, self.profits.cash.balances
        known = (balance * (rates.now(currency) or ZERO) for (_, currency), balance in balances.items())
        return float(sum(known)) if balances else None

    @property
    def foreign_cash(self) -> dict[str, float]:
        """Its value by the pair that prices it: negative if the pair falls as the currency rises."""
        rates, amounts = self.profits.rates, dict[str, float]()
        for (_, currency), balance in self.profits.cash.balances.items():
            if balance and currency in rates.pairs:
                quote, power = rates.pairs[currency]
                value = float(balance * (rates.now(currency) or ZERO))
                amounts[quote.symbol] = amounts.get(quote.symbol, 0) + power * value
        return amounts

    @property
    def value(self) -> float | None:
        """Of the cash and the positions that have one. None if there are positions, and none has."""
        held, cash = self.total("value"), self.cash
        return None if self.positions and held is None and not cash else (held or 0) + (cash or 0)

    @property
    def gross(self) -> float:
        """Longs and shorts together."""
        return sum(map(abs, self.amounts.values()))

    @property
    def capital(self) -> float:
        """What a gain is a share of. With no cash on record, a short ties up as much as it is worth."""
        return self.gross if self.cash is None else self.value or 0

    @property
    def day_profit(self) -> float | None:
        """Of what is held, and of what has been closed since the last close."""
        held, closed = self.total("day_profit"), []
        for trade in self.profits.last_closed:
            lot, snapshot = trade.lot, self.snapshots[trade.lot.symbol]
            quote = snapshot.quote
            if trade.by.date < (self.latest_day or (snapshot.taken - _EVENING).date()):
                break
            if not (quote and quote.change is not None and quote.day <= trade.by.date) or trade.missing_lot:
                continue
            rates, unit = self.profits.rates, self.profits.unit_of(lot.symbol, trade.by.currency)
            if lot.date >= quote.day and lot.id not in self.profits.transferred:
                closed.append(float(self.profits.in_base(trade) or 0))
            elif (sold_at := rates.now(unit)) and (rate := rates.now(quote.currency)):
                before = float(lot.quantity * multiplier(lot.symbol) * rate) * (quote.price - quote.change)
                closed.append(float(trade.proceeds * sold_at) - before)
        return (held or 0) + math.fsum(closed) if closed else held

    def total(self, field: str) -> float | None:
        """The sum of a field over the positions that have it."""
        values = [value for each in self.positions if (value := getattr(each, field)) is not None]
        return math.fsum(values) if values else None

    def of_lot(self, lot: OpenLot) -> Position:
        return self._valued(lot.symbol, self.profits.added_up([lot]))

    def own_splits(self, symbol: str) -> list[tuple[date, float]]:
        """The ledger's splits that the market has no record of, each on its first day of new prices.

        Brokers book a split on the evening before, while the quote is still of the old shares.
        """
        quote = self.snapshots[symbol].quote if symbol in self.profits.held else None
        return [
            (day + timedelta(quote is not None and day == quote.day and not self._shows(quote, ratio)), ratio)
            for day, ratio in self.profits.book.own_splits.get(symbol, ())
        ]

    def _shows(self, quote: Quote, ratio: float) -> bool:
        """Whether the quote has fallen by a split's ratio, or past closes have been divided by it."""

        def is_divided(before: float, after: float) -> bool:
            return abs(math.log(before / after / ratio)) < abs(math.log(before / after))

        if quote.price <= 0 or is_divided(abs(quote.previous_close or quote.price), quote.price):
            return True
        for lot in reversed(self.profits.held[quote.symbol].lots):
            if lot.date < quote.day and (cost := self.profits.added_up([lot]).average_cost):
                close = self.close_on(quote.symbol, lot.date)
                return close is not None and is_divided(abs(cost) * ratio, close)
        return False

    def _valued(self, symbol: str, held: LotSum) -> Position:
        snapshot, rates, size = self.snapshots[symbol], self.profits.rates, multiplier(symbol)
        position, quote = Position(symbol, float(held.quantity)), snapshot.quote
        if held.costed:
            position.cost, position.average_cost = float(held.cost), held.average_cost
        if quote:
            position.price, position.currency = quote.price, quote.currency
        position.problem = self._problem(held, snapshot)
        if position.problem or quote is None or (rate := rates.now(quote.currency)) is None:
            return position
        price = Decimal(repr(quote.price)) * size / self._split_since(quote)
        position.value = value = float(held.quantity * price * rate)
        position.source, position.delay, position.decimals = quote.source, quote.delay, quote.decimals
        pair = rates.pairs.get(whole_currency(quote.currency or "")[0])
        rate_quote = pair and self.snapshots[pair[0].symbol].quote
        position.stale = quote.stale or bool(rate_quote and rate_quote.stale)
        if snapshot.unknown or quote.day < (self.latest_day or quote.day) - _LAPSED:
            position.problem = None if quote.source == FILE else NOT_QUOTED
        elif (change := self._day_change(held, quote, price)) is not None:
            position.day_profit = float(change * rate)
        if forecast := snapshot.current_forecast:
            position.bad_day = min(value * (end / forecast.close - 1) for end in forecast.next.range(90))
        if held.no_rate:
            position.problem = f"no {whole_currency(held.no_rate)[0]} rate"
        elif any(lot.cost is None for lot in held.lots):
            position.problem = "cost not known"
        if position.cost is not None:
            profit, of_price = held.costed * price * rate - held.cost, held.costed * price - held.listing_cost
            position.profit, position.price_profit = float(profit), float(of_price * rate)
            position.currency_profit = float(round(profit - of_price * rate, 9)) + 0.0
            position.profit_pct = float(100 * profit / abs(held.cost)) if held.cost else None
        return position

    def _problem(self, held: LotSum, snapshot: SymbolSnapshot) -> str | None:
        quote, expiry = snapshot.quote, option_expiry(snapshot.symbol)
        if expiry and expiry < snapshot.taken.date():
            return "expired"
        if quote is None:
            return "listing not known" if listings.is_unresolved(snapshot.symbol) else "no quote"
        if quote.doubted:
            return "its quote is in doubt"
        # A split gives an option another symbol, and its price can halve in any hour.
        if not expiry and (not snapshot.split_consistent or self._may_have_split(held, snapshot)):
            return "checking for a split"
        if quote.currency is None:
            return "its currency is not known"
        has_rate = self.profits.rates.now(quote.currency)
        return None if has_rate else f"no {whole_currency(quote.currency)[0]} rate"

    def _may_have_split(self, held: LotSum, snapshot: SymbolSnapshot) -> bool:
        """Whether the only bars are the second source's, with no list of splits, and a cost is off them."""
        if snapshot.series is None or snapshot.series.source != NASDAQ:
            return False
        closes = ((lot, self.close_on(lot.symbol, lot.date)) for lot in held.lots)
        return any(
            not (close and lot.cost and math.isclose(close, lot.cost / lot.quantity, rel_tol=0.25))
            for lot, close in closes
            if lot.date < snapshot.taken.date()
        )

    def _split_since(self, quote: Quote) -> Decimal:
        """What one quoted share has become, by the ledger's splits that came after the quote."""
        splits = self.own_splits(quote.symbol)
        return math.prod((Decimal(repr(ratio)) for day, ratio in splits if day > quote.day), start=ONE)

    def _day_change(self, held: LotSum, quote: Quote, price: Decimal) -> Decimal | None:
        """In the listing's unit. A lot that was bought since the last close counts from its cost."""
        size = multiplier(quote.symbol) / self._split_since(quote)
        prices = list(filter(None, (quote.price, quote.previous_close, quote.low, quote.high)))
        low, high = min(prices) * (1 - _OFF_THE_DAY), max(prices) * (1 + _OFF_THE_DAY)
        change, overnight, day = ZERO, held.quantity, quote.day
        for lot in held.lots:
            if lot.date >= day and lot.id not in self.profits.transferred:
                new = self.profits.added_up([lot])
                if new.costed and (size > 1 or low <= new.listing_cost / new.costed / size <= high):
                    change += lot.quantity * price - new.listing_cost
                    overnight -= lot.quantity
        if quote.change is None:
            return None if overnight else change
        return change + overnight * size * Decimal(f"{quote.change:.12g}")

"""Exchange rates into the base currency, now and on past days, from the store."""

from bisect import bisect_right
from collections.abc import Iterable
from datetime import date
from decimal import Decimal

from stocktui.engine.market import store as market_store
from stocktui.engine.market.outline import outlines
from stocktui.engine.market.quote import Quote, whole_currency
from stocktui.engine.portfolio.transaction import ONE
from stocktui.engine.runtime.context import Context

_PRECISE = 0.1  # Yahoo rounds a rate to four places, so a smaller one is better read from the inverse pair.


def pairs(currency: str, base: str) -> tuple[str, str]:
    """The symbols of a currency's price in the base, and of the base's in it."""
    return f"{currency}{base}=X", f"{'' if base == 'USD' else base}{currency}=X"


class Rates:
    """What each unit, such as `GBp`, is worth in the base currency. None where no rate is stored."""

    def __init__(self, context: Context, units: Iterable[str | None]) -> None:
        self.base = base = context.settings.holdings.currency
        self.estimated: set[str] = set()  # Currencies for which a later rate has stood in for a day's own.
        self._db = db = context.db
        foreign = sorted({whole_currency(unit)[0] for unit in units if unit} - {base})
        self.wanted = [pair for currency in foreign for pair in pairs(currency, base)]
        quotes = market_store.quotes(db, self.wanted)
        self.pairs: dict[str, tuple[Quote, int]] = {}  # With the power that turns its price into the rate.
        for currency in foreign:
            direct, inverse = (quotes.get(pair) for pair in pairs(currency, base))
            if inverse and inverse.price > 0 and (direct is None or direct.price < _PRECISE):
                self.pairs[currency] = inverse, -1
            elif direct and direct.price > 0 and not (direct.price < 0.001 and _is_rounded(direct.price)):
                self.pairs[currency] = direct, 1
        self.stamp = (
            base,
            [(quote.symbol, quote.price, quote.day) for quote, _ in self.pairs.values()],
            outlines(db, self.wanted),
        )
        self._closes: dict[str, tuple[list[date], list[float]]] = {}
        self._known: dict[tuple[str | None, date], Decimal | None] = {}

    def now(self, unit: str | None) -> Decimal | None:
        return self.on(unit, date.max)

    def on(self, unit: str | None, day: date) -> Decimal | None:
        """The rate at the close of a day."""
        if unit == self.base:
            return ONE
        if (unit, day) not in self._known:
            self._known[unit, day] = self._rate(unit, day) if unit else None
        return self._known[unit, day]

    def _rate(self, unit: str, day: date) -> Decimal | None:
        currency, parts = whole_currency(unit)
        if currency == self.base:
            return ONE / parts
        if currency not in self.pairs:
            return None
        quote, power = self.pairs[currency]
        price = quote.price
        if day < quote.day:
            days, closes = self._history(quote.symbol)
            if not (place := bisect_right(days, day)):
                self.estimated.add(currency)
            price = closes[max(place - 1, 0)] if days else price
        return Decimal(f"{price:.7g}") ** power / parts

    def _history(self, pair: str) -> tuple[list[date], list[float]]:
        if pair not in self._closes:
            from stocktui.engine.market import series

            bars = series.read_imported(self._db, pair) or series.read(self._db, pair, "1d")
            bars = bars and bars[bars.close > 0]
            self._closes[pair] = (bars.days.tolist(), bars.close.tolist()) if bars else ([], [])
        return self._closes[pair]


def _is_rounded(price: float) -> bool:
    return round(price, 4) == price

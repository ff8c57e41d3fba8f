"""Keeping a symbol's prices in one unit and in the same shares, when a source's figures slip."""

import math
from itertools import product

from msgspec.structs import replace

from stocktui.engine.market.quote import HUNDREDTHS, Quote
from stocktui.engine.market.symbols import can_be_negative

_UNBELIEVABLE = 20
_MIXED_UP = {"GBP", "ZAR", "ILS"}  # Currencies that vendors give now whole and now in hundredths.


def unit_factor(quote: Quote, before: float | None, unit: str | None) -> float:
    """What brings a quote into the `unit` of the price known `before`, if it has slipped out of it."""
    unit = unit or quote.currency
    if not _same_money(quote.currency, unit):
        return 1
    factor = 100 if unit in HUNDREDTHS else 0.01
    relabelled = (quote.currency in HUNDREDTHS) != (unit in HUNDREDTHS)
    slipped = not _near(quote.price, before) if relabelled else _near(quote.price * factor, before)
    return factor if slipped else 1


def normalise_quote(quote: Quote, before: float | None, unit: str | None, split: float) -> Quote:
    """The quote in the unit known `before`, with a previous close that allows for a `split` on its day."""
    factor, previous = unit_factor(quote, before, unit), quote.previous_close
    if previous and previous * quote.price > 0:
        # Of the ways to read it, the one that makes the smallest move.
        units = (1, 100, 0.01) if _same_money(quote.currency, quote.currency) else (1,)
        readings = [previous * each for each in units if each == 1 or _near(previous * each, quote.price)]
        previous = min((*readings, previous / split), key=lambda close: abs(math.log(close / quote.price)))
    return replace(
        quote,
        price=quote.price * factor,
        previous_close=previous and previous * factor,
        extended=quote.extended and quote.extended * factor,
        open=quote.open and quote.open * factor,
        low=quote.low and quote.low * factor,
        high=quote.high and quote.high * factor,
        currency=unit if _same_money(quote.currency, unit) else quote.currency,
    )


def as_split(ratio: float) -> float | None:
    """The split, such as 4, 3/2 or 1/10, that a ratio of two prices is too close to for chance."""
    size = max(abs(ratio), 1 / abs(ratio))
    # Rarer ones, such as 6 for 5, lie closer together, and so must match more exactly.
    for shares, tolerance in (*product(range(1, 11), [0.0002]), *product(range(1, 5), [0.002])):
        simple = round(size * shares) / shares
        if abs(simple / size - 1) < tolerance and simple != 1:
            return simple if abs(ratio) > 1 else 1 / simple
    return None


def split_between(close: float, previous_close: float | None) -> float | None:
    """The split that would explain a quote's `previous_close` being far from that day's stored `close`."""
    if not previous_close or close * previous_close <= 0 or math.isclose(close, previous_close, rel_tol=0.15):
        return None
    return as_split(close / previous_close)


def may_be_split(ratio: float) -> bool:
    """Whether two days' prices are a common split apart, give or take an ordinary day's move."""
    size = max(ratio, 1 / ratio)
    return any(math.isclose(size, split, rel_tol=0.04) for split in (1.5, max(round(size), 2)))


def is_doubtful(quote: Quote, last_close: float | None) -> bool:
    """Whether a price cannot be believed: nothing or less, or many times off the bars' last close."""
    if can_be_negative(quote.symbol) or quote.kind in ("FUTURE", "INDEX", "OPTION"):
        return False
    known = last_close or quote.previous_close or quote.price
    return quote.price <= 0 or not 1 / _UNBELIEVABLE < quote.price / known < _UNBELIEVABLE


def _same_money(*units: str | None) -> bool:
    currencies = {HUNDREDTHS.get(unit or "", unit) for unit in units}
    return len(currencies) == 1 and currencies <= _MIXED_UP


def _near(price: float, other: float | None) -> bool:
    return other is not None and math.isclose(price, other, rel_tol=0.3)

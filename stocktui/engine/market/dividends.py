"""Dividends that are paid in another currency than the shares are quoted in."""

from contextlib import suppress
from dataclasses import replace
from datetime import date, timedelta

import numpy as np

from stocktui.engine.market.bars import Bars, Floats, Times
from stocktui.engine.market.cleaning import clean
from stocktui.engine.market.quote import whole_currency
from stocktui.engine.market.sources.protocol import BarSource, FetchedBars, NotListed
from stocktui.engine.runtime.context import Note


def in_listing_unit(answer: FetchedBars, source: BarSource, note: Note) -> Bars:
    """The bars, with each dividend converted at the rate of its day. One with no rate is left out."""
    bars, unit = answer.bars, answer.quote.currency if answer.quote else None
    if unit is None or not (foreign := set(answer.dividend_units.values()) - {unit}):
        return bars
    bars = replace(bars, rows=bars.rows.copy())
    currency, parts = whole_currency(unit)
    for paid_unit in sorted(foreign):
        days = np.array([day for day, each in answer.dividend_units.items() if each == paid_unit], "M8[D]")
        paying = np.isin(bars.days, days) & (bars.dividend > 0)
        if not paying.any():
            continue
        paid_in, paid_parts = whole_currency(paid_unit)
        rates = np.ones(1) if paid_in == currency else _rates(source, paid_in, currency, bars.days[paying])
        if rates is None:
            note(f"{bars.symbol}: dividends in {paid_in} were left out, for want of its rate in {currency}")
        bars.dividend[paying] *= 0 if rates is None else rates * parts / paid_parts
    return bars


def _rates(source: BarSource, currency: str, into: str, days: Times) -> Floats | None:
    """What one `currency` was worth on each day, from the pair whichever way round the source has it."""
    first: date = days[0].item()
    for pair, power in ((f"{into}{currency}=X", -1), (f"{currency}{into}=X", 1)):
        with suppress(NotListed):
            if rates := clean(source.bars(pair, "1d", first - timedelta(7)).bars):
                latest = np.maximum(rates.days.searchsorted(days, side="right") - 1, 0)
                return rates.close[latest] ** power
    return None

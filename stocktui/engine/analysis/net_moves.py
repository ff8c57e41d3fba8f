"""How much of a day's move is a symbol's own and not its market's, and how unusual that part is.

benchmarks/movers.py counts how many symbols this marks, on calm days and on wild ones.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal, NamedTuple

import numpy as np

from stocktui.engine.analysis.snapshots import Snapshots, SymbolSnapshot
from stocktui.engine.market.bars import Bars, Floats
from stocktui.engine.market.indices import market_of, markets_of
from stocktui.engine.market.prices import Prices
from stocktui.engine.market.quote import Quote

UNUSUAL = 2.0  # Deviations.
DAYS = 500  # Of returns, at most.
_FEWEST = 20
_BETA_HALF_LIFE, _DEVIATION_HALF_LIFE = 120, 30  # Days.
# The share of a symbol's own variance that grows with the market's move: beta is inexact, and sectors part.
_WITH_THE_MARKET = 0.1
_LEAST_DEVIATION = 0.3  # Per cent. Or a fund that tracks the market would be unusual for a late quote.
_APART = timedelta(
    minutes=30
)  # Two quotes of a running session that were fetched so far apart are not compared.
_LONG_WEEKEND = timedelta(days=4)

Hours = Literal["regular", "pre", "post"]


class Sensitivity(NamedTuple):
    """How a symbol has moved with its market. Deviations are of a day's return, in per cent."""

    beta: float
    deviation: float  # Of what the market does not explain.
    market_deviation: float

    @classmethod
    def of(cls, returns: Floats, market: Floats) -> "Sensitivity":
        """The fit to the same days' returns, oldest first. Against a flat market, beta is 0."""
        ages = np.arange(len(returns))[::-1]
        slow, fast = (0.5 ** (ages / days) for days in (_BETA_HALF_LIFE, _DEVIATION_HALF_LIFE))
        beta = float(slow @ (returns * market) / (slow @ market**2 or 1))
        own, markets = (math.sqrt(fast @ each**2 / fast.sum()) for each in (returns - beta * market, market))
        return cls(beta, max(own, _LEAST_DEVIATION), markets)

    def net(self, move: float, market: float) -> tuple[float, float]:
        """A move less the market's part of it: in per cent, and in deviations."""
        size = (market / max(self.market_deviation, _LEAST_DEVIATION)) ** 2 if self.market_deviation else 1
        net = move - self.beta * market
        return net, net / (self.deviation * math.sqrt(1 + _WITH_THE_MARKET * (size - 1)))


@dataclass(frozen=True)
class NetMove:
    """A symbol's move in one part of the day. Moves are in per cent."""

    quote: Quote
    hours: Hours
    move: float
    market: float | None  # None if it is not known, and the move is then not netted.
    net: float
    sigmas: float

    @property
    def unusual(self) -> bool:
        return abs(self.sigmas) >= UNUSUAL


class NetMoves:
    """Judges quotes by the stored bars, which it reads once for each day."""

    def __init__(self, snapshots: Snapshots, prices: Prices) -> None:
        self._snapshots = snapshots
        self._prices = prices
        self._fitted: dict[str, tuple[object, Sensitivity | None]] = {}

    def of(self, listed: Sequence[SymbolSnapshot]) -> list[NetMove]:
        """Each symbol's move, the most unusual first.

        A symbol with few bars, a doubted quote or no trade today has none.
        """
        markets = self._markets(listed)
        bars: dict[str, Bars | None] = {}
        moves = []
        for each in _current(listed, markets):
            market = markets.get(market_of(each.symbol) or "")
            if market and not _comparable(each, market):
                market = None
            if move := self._move(each, market, bars):
                moves.append(move)
        return sorted(moves, key=lambda move: -abs(move.sigmas))

    def breadth(self, listed: Sequence[SymbolSnapshot]) -> tuple[int, int]:
        """How many have risen in their latest session, and how many have fallen."""
        quotes = (each.quote for each in _current(listed, self._markets(listed)))
        changes = [quote.change or 0 for quote in quotes if quote]
        return sum(change > 0 for change in changes), sum(change < 0 for change in changes)

    def _markets(self, listed: Sequence[SymbolSnapshot]) -> dict[str, SymbolSnapshot]:
        return {each.symbol: each for each in self._snapshots.of(markets_of(own.symbol for own in listed))}

    def _move(
        self, of: SymbolSnapshot, market: SymbolSnapshot | None, bars: dict[str, Bars | None]
    ) -> NetMove | None:
        """The session's move or, if it is the more unusual, that of the hours before or after it."""
        quote, index = of.quote, market.quote if market else None
        assert quote
        basis = quote.day, of.series, market and market.series
        if self._fitted.get(of.symbol, (None,))[0] != basis:
            if market and market.symbol not in bars:
                bars[market.symbol] = self._prices.stored(market.symbol)
            beside = bars[market.symbol] if market else None
            self._fitted[of.symbol] = basis, _fit(self._prices.stored(of.symbol), beside, quote.day)
        if (fit := self._fitted[of.symbol][1]) is None or of.move is None:
            return None
        parts: list[tuple[Hours, float, float | None]] = [
            ("regular", of.move, market.move if market else None)
        ]
        if quote.extended_pct is not None and of.trade == quote.extended_trade:
            hours: Hours = "pre" if quote.state == "pre" else "post"
            parts.append((hours, quote.extended_pct, (index.extended_pct or 0.0) if index else None))
        moves = (NetMove(quote, *part, *fit.net(part[1], part[2] or 0)) for part in parts)
        return max(moves, key=lambda move: abs(move.sigmas))


def _current(listed: Sequence[SymbolSnapshot], markets: dict[str, SymbolSnapshot]) -> list[SymbolSnapshot]:
    """The symbols whose quotes can be believed, and are of their market's latest session."""
    quoted = [(each, each.quote) for each in listed if each.quote and each.trade]
    latest: dict[str | None, date] = {name: each.quote.day for name, each in markets.items() if each.quote}
    # Not the list's own latest day: futures, currencies and coins trade on while shares are closed.
    lately = max((quote.day for _, quote in quoted), default=date.max) - _LONG_WEEKEND
    return [each for each, quote in quoted if quote.day >= latest.get(market_of(each.symbol), lately)]


def _comparable(of: SymbolSnapshot, market: SymbolSnapshot) -> bool:
    """Whether the market has bars, and a move over the same time as the symbol's."""
    own, other = of.quote, market.quote
    if not (own and other and market.series and market.trade and market.move is not None):
        return False
    running = "open" in (own.state, other.state)
    return own.day == other.day and not (running and abs(own.fetched - other.fetched) > _APART)


def _fit(bars: Bars | None, market: Bars | None, day: date) -> Sensitivity | None:
    """A symbol's sensitivity to its market, from the closes before `day` that both have."""
    if not bars:
        return None
    bars = bars.between(end=day - timedelta(1))[-DAYS - 1 :]
    bars = bars[bars.close > 0]
    closes = np.array([bars.close, np.ones(len(bars))])
    if market:
        market = market.between(start=bars.when(0)) if bars else market
        _, own, others = np.intersect1d(bars.days, market.days, assume_unique=True, return_indices=True)
        closes = np.array([bars.close[own], market.close[others]])
    returns = 100 * (closes[:, 1:] / closes[:, :-1] - 1)
    return Sensitivity.of(*returns) if returns.shape[1] >= _FEWEST else None

"""The risk of some amounts of money, with that of the currencies which they are in."""

import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from itertools import islice

import numpy as np

from stocktui.engine.analysis.snapshots import Snapshots
from stocktui.engine.forecast.result import HEADLINE_HORIZONS, LEVELS
from stocktui.engine.forecast.service import Forecasts
from stocktui.engine.market.bars import Bars, Floats
from stocktui.engine.market.quote import whole_currency
from stocktui.engine.market.symbols import option_expiry
from stocktui.engine.portfolio.rates import Rates
from stocktui.engine.portfolio.risk import RiskModel, risk_model
from stocktui.errors import StocktuiError

_YEAR, _FEWEST = 252, 40  # Days behind a beta.
_KEPT = 4  # Models: the holdings' own, their record, and a plan's.


@dataclass
class Exposure:
    """Amounts in the base currency, by symbol."""

    amounts: dict[str, float]
    # For each foreign symbol, the pair of its currency, and -1 if that falls as the currency rises.
    pairs: dict[str, tuple[str, int]] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)  # With the reason.
    cash: dict[str, float] = field(default_factory=dict)  # Foreign cash, as an amount in its currency's pair.

    @classmethod
    def of(cls, amounts: Mapping[str, float], units: Mapping[str, str | None], rates: Rates) -> "Exposure":
        exposure = cls({})
        for symbol, amount in sorted(amounts.items(), key=lambda item: -abs(item[1])):
            if option_expiry(symbol):
                exposure.left_out[symbol] = "an option has no forecast"
                continue
            exposure.amounts[symbol] = amount
            if pair := rates.pairs.get(whole_currency(units.get(symbol) or "")[0]):
                exposure.pairs[symbol] = pair[0].symbol, pair[1]
        return exposure

    @property
    def symbols(self) -> list[str]:
        """All whose histories are needed."""
        return list(dict.fromkeys([*self.amounts, *(pair for pair, _ in self.pairs.values()), *self.cash]))


@dataclass(eq=False)
class TotalRisk:
    """An exposure under a model of its symbols."""

    exposure: Exposure
    model: RiskModel

    def __post_init__(self) -> None:
        if not self._forecast and len(self.model.days) == 1:  # Only the currencies have one.
            reasons = (f"{symbol}: {why}" for symbol, why in self.left_out.items())
            raise StocktuiError("; ".join(islice(reasons, 5)))

    @cached_property
    def amounts(self) -> Floats:
        """For each of the model's symbols."""
        amounts = dict.fromkeys(self.exposure.symbols, 0.0) | self.exposure.amounts
        for pair, amount in self.exposure.cash.items():
            amounts[pair] += amount
        for symbol, (pair, power) in self._pairs.items():
            amounts[pair] += power * self.exposure.amounts[symbol]
        return np.array([amounts.get(symbol, 0) for symbol in self.model.symbols])

    @cached_property
    def quantiles(self) -> Floats:
        return self.model.quantiles(self.amounts)

    @property
    def bad_day(self) -> float:
        """The 5% quantile of the profit at the first horizon, from the last day."""
        return float(self.quantiles[-1, 0, LEVELS.index(0.05)])

    @property
    def left_out(self) -> dict[str, str]:
        unmodelled = (symbol for symbol in self.exposure.symbols if symbol not in self.model.symbols)
        return (
            dict.fromkeys(unmodelled, "it has no daily bars") | self.exposure.left_out | self.model.left_out
        )

    @cached_property
    def shares(self) -> dict[str, float]:
        """Each symbol's part of the variance, with its currency's."""
        parts = dict(zip(self.model.symbols, self.model.shares(self.amounts).tolist(), strict=True))
        totals = dict(zip(self.model.symbols, self.amounts.tolist(), strict=True))

        def part(symbol: str, amount: float) -> float:
            return parts[symbol] * amount / totals[symbol] if totals.get(symbol) else 0

        shares = {symbol: part(symbol, self.exposure.amounts[symbol]) for symbol in self._forecast}
        for symbol, (pair, power) in self._pairs.items():
            shares[symbol] += part(pair, power * self.exposure.amounts[symbol])
        return {symbol: share for symbol, share in shares.items() if np.isfinite(share)}

    @cached_property
    def _forecast(self) -> list[str]:
        """The exposure's own symbols that have a forecast on the last day."""
        has_one = self.model.returns[-1].any(axis=(1, 2))
        found = (symbol for symbol, has in zip(self.model.symbols, has_one, strict=True) if has)
        return [symbol for symbol in found if symbol in self.exposure.amounts]

    @property
    def _pairs(self) -> dict[str, tuple[str, int]]:
        return {
            symbol: self.exposure.pairs[symbol] for symbol in self._forecast if symbol in self.exposure.pairs
        }


class StoredRisk:
    """Makes models from the store, and keeps the last few until their symbols' forecasts change."""

    def __init__(self, snapshots: Snapshots, forecasts: Forecasts) -> None:
        self._snapshots, self._forecasts = snapshots, forecasts
        self._models: dict[object, tuple[object, RiskModel, list[Bars]]] = {}
        self._lock = threading.Lock()

    def of(self, exposure: Exposure, since: date | None = None) -> TotalRisk:
        """At the headline horizons. Raises if none of the symbols has a forecast."""
        return TotalRisk(exposure, self._model(exposure.symbols, since)[0])

    def betas(self, exposure: Exposure, benchmark: Bars) -> dict[str, float]:
        """Each symbol's, from up to a year of daily returns."""
        found = ((each.symbol, _beta(each, benchmark)) for each in self._model(exposure.symbols, None)[1])
        return {symbol: beta for symbol, beta in found if beta is not None and symbol in exposure.amounts}

    def _model(self, symbols: Sequence[str], since: date | None) -> tuple[RiskModel, list[Bars]]:
        key = frozenset(symbols), since
        stamp = [
            (
                each.forecast,
                each.series and (each.series.last_day, each.series.unfinished, each.series.recent[:-1]),
            )
            for each in self._snapshots.of(sorted(symbols))
        ]
        with self._lock:
            if key not in self._models or self._models[key][0] != stamp:
                histories = []
                for symbol in symbols:
                    try:
                        histories.append(self._forecasts.history(symbol))
                    except StocktuiError:
                        continue  # It is named as left out.
                model = risk_model(histories, self._forecasts.log_returns, HEADLINE_HORIZONS, since)
                # Copied, since a slice would keep all of a symbol's years in memory.
                recent = [replace(each.bars, rows=each.bars.rows[-_YEAR - 1 :].copy()) for each in histories]
                self._models = dict(list(self._models.items())[1 - _KEPT :]) | {key: (stamp, model, recent)}
            return self._models[key][1:]


def _beta(bars: Bars, benchmark: Bars) -> float | None:
    benchmark = benchmark[-2 * _YEAR :]
    _, own, other = np.intersect1d(bars.days, benchmark.days, assume_unique=True, return_indices=True)
    closes = np.array([bars.close[own], benchmark.close[other]])
    if len(own) <= _FEWEST or closes.min() <= 0:
        return None
    covariances = np.cov(closes[:, 1:] / closes[:, :-1] - 1)
    return float(covariances[0, 1] / covariances[1, 1]) if covariances[1, 1] else None

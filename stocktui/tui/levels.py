"""The prices that the user has typed for plans and chances."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from stocktui.engine.forecast.plan_terms import PlanTerms


@dataclass
class Levels:
    """Each symbol's plan, and the price that its chances are of. Both are kept in today's shares."""

    plans: dict[str, PlanTerms] = field(default_factory=dict)
    prices: dict[str, float | None] = field(default_factory=dict)
    _splits: Mapping[str, float] = field(default_factory=dict)

    def follow(self, splits: Mapping[str, float]) -> None:
        """Takes what splits have divided each symbol's stored prices by, and applies any that are new."""
        for symbol in splits.keys() | self._splits.keys():
            ratio = splits.get(symbol, 1) / self._splits.get(symbol, 1)
            if plan := self.plans.get(symbol):
                self.plans[symbol] = plan.after_split(ratio)
            if price := self.prices.get(symbol):
                self.prices[symbol] = price / ratio
        self._splits = splits

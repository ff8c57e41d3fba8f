"""The inputs of the point models: a table with a row for each bar, read through a sliding window."""

from collections.abc import Callable
from functools import partial
from typing import Literal

import msgspec
import numpy as np
from numpy.typing import NDArray

from stocktui.engine.features import indicators, returns
from stocktui.engine.features.history import History
from stocktui.engine.features.volatility import Volatility
from stocktui.engine.market.bars import Bars, Floats

_AVERAGES = {"ma10": 10, "ma20": 20, "ma50": 50}
_WARM_UP = {name: length - 1 for name, length in _AVERAGES.items()} | {"rsi": 14, "bollinger": 19}
_FROM_ELSEWHERE = ("vix", "yield", "inflation", "unemployment", "gdp")


class Features(msgspec.Struct, frozen=True, kw_only=True):
    """What a point model reads of each bar. The defaults are those of models saved in format 1."""

    inputs: tuple[str, ...]
    target: Literal["price", "return"]
    cap: float | None = None  # The largest return that an input shows, in `unit`s.
    by_volatility: bool = False  # Returns are in units of the recent move. Never so for a target of price.
    scorer: Literal["auto", "vader"] = "auto"

    @property
    def exogenous(self) -> tuple[str, ...]:
        """The series of `History.exogenous` that the inputs are made from."""
        news = (self._scores, "headlines") if "sentiment" in self.inputs else ()
        return (*news, *(name for name in self.inputs if name in _FROM_ELSEWHERE))

    @property
    def warm_up(self) -> int:
        """The number of bars before the first full row."""
        first_return = self.target == "return" and ("close" in self.inputs or self.by_volatility)
        return max(int(first_return), *(_WARM_UP.get(name, 0) for name in self.inputs))

    def unavailable(self, history: History) -> tuple[str, ...]:
        """The inputs from elsewhere, other than headlines, that have no value on any bar."""
        wanted = (name for name in self.inputs if name in _FROM_ELSEWHERE)
        return tuple(name for name in wanted if not np.isfinite(history.exogenous.get(name, np.nan)).any())

    def awaits_scores(self, history: History) -> bool:
        """Whether it reads headlines, and some have no score yet."""
        return "sentiment" in self.inputs and bool(np.isnan(history.exogenous.get(self._scores, 0.0)).any())

    def unit(self, bars: Bars) -> Floats:
        """The log return that counts as 1 on each bar, in inputs and forecasts. NaN until the price moves."""
        return Volatility.of(bars).recent_move if self.by_volatility else np.ones(len(bars))

    def table(self, history: History) -> Floats:
        """The unscaled inputs, with NaN where one is missing."""
        unit = self.unit(history.bars)
        table = np.column_stack([each for name in self.inputs for each in self._columns(history, name, unit)])
        table[np.isnan(unit)] = np.nan
        return table

    @property
    def _scores(self) -> str:
        return "vader" if self.scorer == "vader" else "sentiment"

    def _columns(self, history: History, name: str, unit: Floats) -> list[Floats]:
        bars, as_returns = history.bars, self.target == "return"
        if name == "close":
            moves = returns.past(bars) / unit
            capped = moves if self.cap is None else np.clip(moves, -self.cap, self.cap)
            # A capped close is still measured from the true close before it, so the level never drifts.
            return [capped if as_returns else bars.close * np.exp(np.nan_to_num(capped - moves))]
        if name in _AVERAGES:
            average = _by_segment(partial(indicators.moving_average, length=_AVERAGES[name]), bars)
            return [(returns.log(bars.close) - returns.log(average)) / unit if as_returns else average]
        if name in ("rsi", "bollinger"):
            return [_by_segment(indicators.rsi if name == "rsi" else indicators.bollinger_position, bars)]
        if name == "sentiment":
            news = history.has_news
            return [np.where(news, history.exogenous.get(self._scores, 0.0), 0.0), news.astype(float)]
        return [history.exogenous[name]]


def complete(rows: Floats, bars: Bars, window: int) -> NDArray[np.bool_]:
    """Whether the window that ends on each bar is whole: nothing missing, and all in one segment."""
    index = np.arange(len(rows))
    valid = np.isfinite(rows).all(axis=1) & (bars.close > 0)
    starts_segment = np.diff(bars.segment, prepend=bars.segment[:1]) != 0
    earliest = np.maximum.accumulate(np.where(valid, index * starts_segment, index + 1))
    return np.asarray(index - earliest + 1 >= window)


def _by_segment(indicator: Callable[[Floats], Floats], bars: Bars) -> Floats:
    parts = np.split(bars.close, np.flatnonzero(np.diff(bars.segment)) + 1)
    return np.concatenate([indicator(part) for part in parts])

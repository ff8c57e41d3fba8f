"""The inputs of the point models: a table with a row for each bar, read through a sliding window."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from stocktui.engine.features import indicators, returns
from stocktui.engine.features.history import History
from stocktui.engine.market.bars import Bars, Floats

Target = Literal["price", "return"]

_AVERAGES = {"ma10": 10, "ma20": 20, "ma50": 50}
_WARM_UP = {name: length - 1 for name, length in _AVERAGES.items()} | {"rsi": 14, "bollinger": 19}
_EXOGENOUS = {"sentiment": ("sentiment", "headlines"), "vix": ("vix",), "yield": ("yield",)}


def exogenous(inputs: Iterable[str]) -> tuple[str, ...]:
    """The series of `History.exogenous` that these inputs are made from."""
    return tuple(series for name in inputs for series in _EXOGENOUS.get(name, ()))


def unavailable(history: History, inputs: Iterable[str]) -> tuple[str, ...]:
    """The market series among `inputs` that have no value on any bar."""
    wanted = (name for name in inputs if name in ("vix", "yield"))
    return tuple(name for name in wanted if not np.isfinite(history.exogenous.get(name, np.nan)).any())


def has_news(history: History) -> NDArray[np.bool_]:
    return history.exogenous.get("headlines", np.zeros(len(history))) > 0


def warm_up(inputs: Sequence[str], target: Target) -> int:
    """The number of bars before the first full row."""
    return max(_WARM_UP.get(name, int(name == "close" and target == "return")) for name in inputs)


def table(history: History, inputs: Sequence[str], target: Target, cap: float | None = None) -> Floats:
    """The unscaled inputs, with NaN where one is missing. `cap` limits each bar's own log return."""
    return np.column_stack([column for name in inputs for column in _columns(history, name, target, cap)])


def complete(rows: Floats, bars: Bars, window: int) -> NDArray[np.bool_]:
    """Whether the window that ends on each bar is whole: nothing missing, and all in one segment."""
    index = np.arange(len(rows))
    valid = np.isfinite(rows).all(axis=1) & (bars.close > 0)
    starts_segment = np.diff(bars.segment, prepend=bars.segment[:1]) != 0
    earliest = np.maximum.accumulate(np.where(valid, index * starts_segment, index + 1))
    return np.asarray(index - earliest + 1 >= window)


def _columns(history: History, name: str, target: Target, cap: float | None) -> list[Floats]:
    bars = history.bars
    if name == "close":
        moves = returns.past(bars)
        capped = moves if cap is None else np.clip(moves, -cap, cap)
        # A capped close is still measured from the true close before it, so the level never drifts.
        return [capped if target == "return" else bars.close * np.exp(np.nan_to_num(capped - moves))]
    if name in _AVERAGES:
        average = _by_segment(partial(indicators.moving_average, length=_AVERAGES[name]), bars)
        return [average if target == "price" else returns.log(bars.close) - returns.log(average)]
    if name in ("rsi", "bollinger"):
        return [_by_segment(indicators.rsi if name == "rsi" else indicators.bollinger_position, bars)]
    if name == "sentiment":
        news = has_news(history)
        return [np.where(news, history.exogenous.get("sentiment", 0.0), 0.0), news.astype(float)]
    return [history.exogenous[name]]


def _by_segment(indicator: Callable[[Floats], Floats], bars: Bars) -> Floats:
    parts = np.split(bars.close, np.flatnonzero(np.diff(bars.segment)) + 1)
    return np.concatenate([indicator(part) for part in parts])

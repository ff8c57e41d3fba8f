"""The range of a portfolio's profit, from each symbol's own forecast and the correlations between them.

Correlations are of each day's return over the width that was forecast for it, so a wild spell counts no more
than a calm one. benchmarks/risk.py scores the result.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, datetime

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from stocktui.engine.features.history import History
from stocktui.engine.features.ranges import sessions_after
from stocktui.engine.features.reactions import EarningsReactions
from stocktui.engine.forecast.baselines import NORMAL_QUANTILES
from stocktui.engine.forecast.result import LEVELS, MEDIAN
from stocktui.engine.market.bars import Floats, Ints, Times, day_span
from stocktui.errors import StocktuiError

Quantiles = Callable[[History, Ints, Sequence[int]], Floats]
"""Gives the quantiles of log returns, as `Model.quantiles` does."""

_WINDOW, _HALF_LIFE = 150, 25  # Days of returns behind a correlation.
_LARGEST_MOVE = 3.0  # In widths. One crash is no more evidence of a correlation than this.
_LONGEST_GAP = np.timedelta64(10, "D")  # A last bar any older is of no use for the next day.
_LIKE_THE_REST = 0.6  # How far a symbol is taken to have moved with the others before its prices begin.
_OVERLAP = 5  # Days summed, where markets close at different hours and so seem less correlated than they are.
# Shares fall together more than they rise together. This is what that adds, in widths, to each quantile of a
# long portfolio whose variance all comes of its correlations. It was fitted on 2019 to 2022.
_MARKET_SKEW = np.array([-0.14, -0.12, -0.09, -0.01, 0.06, 0.08, 0.03, -0.07, -0.22])


@dataclass(frozen=True, eq=False)
class RiskModel:
    """Some symbols' forecasts on the same days. Arrays are shaped (day, symbol, horizon, LEVELS), or less."""

    symbols: list[str]
    days: Times  # Those forecast from.
    targets: Times  # By day and horizon.
    horizons: Sequence[int]
    returns: Floats  # The quantiles of the simple return. 0 where a symbol has no forecast.
    shared: Floats  # The part of each width that can move with the others: a report's jump does not.
    moves: Floats  # Past returns in widths, from `_WINDOW` days before the first of `days`.
    happened: Floats  # The return that followed. NaN if it is yet to come.
    same_hours: bool
    left_out: dict[str, str]  # With the reason, if only on some days.
    lead: str  # The symbol whose exchange sets the days.
    price_time: datetime | None = None  # Of the latest price, if `returns` start after the close.

    def quantiles(self, amounts: Floats) -> Floats:
        """Of the profit on these amounts, shaped (day, horizon, LEVELS)."""
        own = np.sort(amounts[:, None, None] * self.returns, axis=-1)  # A short's run the other way.
        medians, sizes = own[..., MEDIAN], _width(own)
        variances = np.array([self._covariances(amounts, at).sum(axis=0) for at in range(len(self.days))])
        with np.errstate(all="ignore"):
            weights = np.nan_to_num(sizes / (sizes**2).sum(axis=1, keepdims=True))
            together = np.clip(np.nan_to_num(1 - (sizes**2).sum(axis=1) / variances), 0, 1)
            net = np.nan_to_num((sizes * np.sign(amounts)[:, None]).sum(axis=1) / sizes.sum(axis=1))
        skew = np.where(net[..., None] > 0, _MARKET_SKEW, _MARKET_SKEW[::-1]) * (net * together)[..., None]
        shape = ((own - medians[..., None]) * weights[..., None]).sum(axis=1) + skew
        found: Floats = medians.sum(axis=1)[..., None] + np.sqrt(np.maximum(variances, 0))[..., None] * shape
        return found

    def shares(self, amounts: Floats) -> Floats:
        """Each symbol's part of the variance on the last day, at the first horizon. A hedge's is negative."""
        parts = self._covariances(amounts, len(self.days) - 1)[:, 0]
        return parts / parts.sum() if parts.sum() > 0 else np.full(len(parts), np.nan)

    def profits(self, amounts: Floats) -> Floats:
        """What the amounts went on to make, shaped (day, horizon)."""
        made: Floats = np.where(amounts[:, None] != 0, amounts[:, None] * self.happened, 0).sum(axis=1)
        return made

    def _covariances(self, amounts: Floats, at: int) -> Floats:
        """Of each symbol's profit with the whole, shaped (symbol, horizon)."""
        sizes = amounts[:, None] * _width(self.returns[at])
        shared, moves = sizes * self.shared[at], self.moves[at : at + _WINDOW]
        together = _correlated(moves, shared)
        if not self.same_hours:
            weekly = _correlated(sliding_window_view(moves, _OVERLAP, axis=0).sum(axis=-1), shared)
            together = np.where(np.array(self.horizons) > 1, weekly, together)
        covariances: Floats = shared * together + sizes**2 - shared**2
        return covariances


def risk_model(
    histories: Sequence[History],
    quantiles_of: Quantiles,
    horizons: Sequence[int],
    first: date | None = None,
    last: date | None = None,
) -> RiskModel:
    """From each day since `first` or else from the last alone. The first history's exchange sets the days."""
    days, lead = _days(histories, last)
    start = day_span(days, first, None).start if first else len(days) - 1
    if start >= len(days):
        raise StocktuiError(f"no finished bars in those dates; they end on {days[-1]}")
    before = days[0] - np.arange(_WINDOW + 1, 0, -1).astype("m8[D]")
    days = np.append(before, days)[start + 1 :]
    origins = days[_WINDOW:]
    targets = sessions_after(lead, origins.astype(np.int64)[:, None], np.array(horizons)).astype("M8[D]")
    parts = [_on_days(history, quantiles_of, days, targets, horizons) for history in histories]
    returns, shared, moves, happened = (np.stack([part[at] for part in parts], axis=1) for at in range(4))
    missing = np.isnan(returns).any(axis=(2, 3))
    left_out = {}
    for history, lacks, part in zip(histories, missing.T, parts, strict=True):
        if lacks.any():
            some = "" if lacks.all() else f" on {lacks.sum():,} of {len(lacks):,} days"
            left_out[history.bars.symbol] = part[4] or f"it has no forecast{some or f' from {origins[-1]}'}"
    if missing.all():
        raise StocktuiError("; ".join(f"{symbol}: {why}" for symbol, why in list(left_out.items())[:5]))
    returns[missing], happened[missing] = 0, 0
    keep = ~missing.all(axis=1)
    keep[np.argmax(keep) :] = True  # The days stay in step with `moves`.
    closes = {history.calendar.close_of(origins[-1]).hour for history in histories}
    return RiskModel(
        [history.bars.symbol for history in histories],
        origins[keep],
        targets[keep],
        horizons,
        returns[keep],
        np.nan_to_num(shared[keep]),
        moves[np.argmax(keep) :],
        happened[keep],
        len(closes) == 1,
        left_out,
        lead.bars.symbol,
    )


def _days(histories: Sequence[History], last: date | None) -> tuple[Times, History]:
    """The days of the first history that is up to date. One that trades at weekends comes last."""
    spans = [(history, days) for history in histories if len(days := history.bars.between(end=last).days)]
    if not spans:
        raise StocktuiError("no finished daily bars" + (f" by {last}" if last else " are stored yet"))
    latest = max(days[-1] for _, days in spans)
    current = [span for span in spans if span[1][-1] >= latest - _LONGEST_GAP]
    lead, _ = min(current, key=lambda span: span[0].calendar.name == "24/7")
    alike = [days for history, days in current if history.calendar.name == lead.calendar.name]
    return np.unique(np.concatenate(alike)), lead


def _on_days(
    history: History, quantiles_of: Quantiles, days: Times, targets: Times, horizons: Sequence[int]
) -> tuple[Floats, Floats, Floats, Floats, str]:
    """One symbol's part of a RiskModel, and why it has no forecast, if that is known."""
    bars, reason = history.bars, ""
    bar = bars.days.searchsorted(days, "right") - 1
    known = (bar >= 0) & (days - bars.days[bar] <= _LONGEST_GAP)
    wanted = sorted({1, *horizons})
    found = np.full((len(days), len(wanted), len(LEVELS)), np.nan)
    try:
        origins, places = np.unique(bar[known], return_inverse=True)
        if len(origins):
            found[known] = quantiles_of(history, origins, wanted)[places]
    except StocktuiError as error:
        reason = str(error).removeprefix(f"{bars.symbol}: ")
    if not known[-1] and bar[-1] >= 0:
        reason = f"its prices end on {bars.days[bar[-1]]}"
    daily, bars_apart = _width(found[:, 0]), np.diff(bar)
    with np.errstate(all="ignore"):
        moves = np.diff(np.log(bars.close[bar])) / (daily[:-1] * np.sqrt(np.maximum(bars_apart, 1)))
    moves = np.where(known[1:] & np.isfinite(moves), np.clip(moves, -_LARGEST_MOVE, _LARGEST_MOVE), np.nan)

    reactions, numbers = EarningsReactions.of(history.earnings), days.astype(np.int64)
    is_quiet = reactions.chance(numbers, np.append(numbers[1:], numbers[-1] + 4)) < 0.05
    is_quiet[-1] = (
        reactions.chance(numbers[-1:], sessions_after(history, numbers[-1:], np.array([1])))[0] < 0.05
    )
    quiet = daily[np.maximum.accumulate(np.where(is_quiet, np.arange(len(days)), 0))][_WINDOW:, None]
    origins, found = numbers[_WINDOW:, None], found[_WINDOW:, np.searchsorted(wanted, horizons)]
    reports = reactions.chance(origins, targets.astype(np.int64)) >= 0.05
    with np.errstate(all="ignore"):
        shared = np.where(reports, np.fmin(quiet * np.sqrt(horizons) / _width(found), 1), 1)
        if history.calendar.name == "24/7":  # It has more bars than the exchange has sessions.
            found = found * np.sqrt((targets.astype(np.int64) - origins) / horizons)[..., None]
        ends = bars.close[bars.days.searchsorted(targets, "right") - 1] / bars.close[bar[_WINDOW:], None] - 1
    return np.expm1(found), shared, moves, np.where(targets <= bars.days[-1], ends, np.nan), reason


def _width(quantiles: Floats) -> Floats:
    """The deviation of the normal distribution whose quantiles are nearest to these."""
    width: Floats = quantiles @ NORMAL_QUANTILES / (NORMAL_QUANTILES @ NORMAL_QUANTILES)
    return width


def _correlated(moves: Floats, sizes: Floats) -> Floats:
    """The matrix of correlations times `sizes`, without making the matrix."""
    weights = 0.5 ** (np.arange(len(moves))[::-1, None] / _HALF_LIFE)
    known = ~np.isnan(moves)
    if not known.all():
        weights = weights * known.any(axis=1, keepdims=True)
        moves = np.nan_to_num(moves)
    weights = weights / (weights.sum() or 1)
    seen = (weights * known).sum(axis=0)
    scaled = moves * np.sqrt(seen / np.maximum((weights * moves**2).sum(axis=0), 1e-12))
    if not known.all():
        others = scaled.sum(axis=1, keepdims=True) / np.maximum(known.sum(axis=1, keepdims=True), 1)
        scaled = np.where(known, scaled, _LIKE_THE_REST * others)
    own = (weights * scaled**2).sum(axis=0)
    product: Floats = scaled.T @ (weights * (scaled @ sizes)) + (1 - own)[:, None] * sizes
    return product

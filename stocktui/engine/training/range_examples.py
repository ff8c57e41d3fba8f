"""What `quantile-lstm` learns from: each symbol as it is, on prices alone, and with inputs taken away."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

from stocktui.engine.features import returns
from stocktui.engine.features.history import History
from stocktui.engine.features.ranges import BLOCK, RangeInputs, packed
from stocktui.engine.features.reactions import SLIPS
from stocktui.engine.market.bars import Floats, Ints
from stocktui.engine.market.earnings import Earnings
from stocktui.engine.runtime import limits

# Each bar is taught the next day and one horizon from each band, which is a fifth of the work of all 20.
_BANDS = np.array([1, 2, 5, 11, limits.HORIZON + 1])
_SHARES = {"whole": 0.42, "prices": 0.33, "damaged": 0.25}
_DAMAGES = ("closes only", "no volume", "no gaps", "no share", "next date only", "vague dates")
_PIECE = 1_000  # Bars. A damaged history is also cut short, like a recent listing's.
_HALF_LIFE = 20 * 365  # Days of age that halve a bar's chance of being drawn.


@dataclass(frozen=True, eq=False)
class Examples:
    """All series end to end, with blank rows between. An example is the row that its block starts on."""

    data: dict[str, NDArray[Any]]
    validation: Ints
    _running_chance: Floats
    _epoch: int

    @classmethod
    def of(cls, histories: Sequence[History], last_taught: date, seed: int) -> "Examples":
        """Bars after `last_taught` are for validation."""
        random, edge = np.random.default_rng(seed), np.datetime64(last_taught)
        parts, chances, row, bars = [], [], 0, 0
        validation: list[int] = []
        for history in histories:
            bars += len(history.bars.between(end=last_taught))
            for kind, seen, told in _variants(history, random):
                part = _rows(seen, told, edge, random)
                age = (edge - seen.history.bars.days).astype(float)
                chance = _SHARES[kind] * 0.5 ** (age / _HALF_LIFE) * (age >= 0)
                # A block is drawn by its middle bar, so that the first and last bars get their turn.
                chances += [np.zeros(BLOCK), chance]
                parts += [_blank(part), part]
                first, row = row + BLOCK, row + BLOCK + len(age)
                if kind == "whole":
                    validation += range(first + np.count_nonzero(age >= 0), row, BLOCK)
        parts.append(_blank(parts[0]))
        data = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        running_chance = np.cumsum(np.concatenate(chances))
        return cls(data, np.array(validation, np.int64), running_chance, bars // BLOCK + 1)

    def draw(self, random: np.random.Generator) -> Ints:
        """An epoch: blocks that add up to as many bars as there are."""
        middles = self._running_chance.searchsorted(random.random(self._epoch) * self._running_chance[-1])
        return np.asarray(middles - BLOCK // 2)


def _variants(
    history: History, random: np.random.Generator
) -> Iterator[tuple[str, RangeInputs, RangeInputs]]:
    """A kind, the inputs that the past is read from, and those for the days ahead."""
    whole, prices = RangeInputs(history), RangeInputs(replace(history, earnings=None))
    yield "whole", whole, whole
    yield "prices", prices, prices
    for start in range(0, len(history), _PIECE):
        piece = history[start : start + _PIECE]
        rows, symbol = piece.bars.rows.copy(), piece.bars.symbol
        damage = random.choice(_DAMAGES)
        if damage == "closes only":
            rows["open"] = rows["high"] = rows["low"] = np.nan
        if damage == "no gaps":  # As in a market that never closes.
            rows["open"][1:] = rows["close"][:-1]
            rows["high"] = np.fmax(rows["high"], rows["open"])
            rows["low"] = np.fmin(rows["low"], rows["open"])
        if damage in ("closes only", "no volume"):
            rows["volume"] = np.nan
        bars = replace(piece.bars, rows=rows, symbol=f"{symbol}=F" if damage == "no share" else symbol)
        dated = damage in ("next date only", "vague dates") or random.random() < 0.25
        told = RangeInputs(History(bars, piece.calendar, _vague(piece.earnings, random) if dated else None))
        seen = RangeInputs(History(bars, piece.calendar)) if damage == "next date only" else told
        yield "damaged", seen, told


def _vague(earnings: Earnings, random: np.random.Generator) -> Earnings:
    """Some reports lose their hour, and some dates become estimates that may be wrong."""
    if not earnings:
        return earnings
    reports = []
    for report, luck in zip(earnings, random.random(len(earnings)), strict=True):
        if luck < 0.2:
            report = replace(report, when="unknown")
        elif luck < 0.4:
            slip = random.choice(list(SLIPS), p=list(SLIPS.values()))
            moved = np.busday_offset(report.day, slip, "forward")
            report = replace(report, day=date.fromisoformat(str(moved)), estimated=True)
        reports.append(report)
    return tuple(reports)


def _rows(
    seen: RangeInputs, told: RangeInputs, edge: np.datetime64, random: np.random.Generator
) -> dict[str, NDArray[Any]]:
    bars = seen.history.bars
    origins = np.arange(len(bars))
    horizons = random.integers(_BANDS[:-1], _BANDS[1:], (len(bars), len(_BANDS) - 1))
    outcomes = returns.ahead(bars, origins, horizons) / seen.unit(origins, horizons)
    known = np.isfinite(outcomes)
    taught = origins[:, None] + horizons < np.count_nonzero(bars.days <= edge)
    columns = {
        "past": packed(seen.past()),
        "ahead": packed(told.ahead(origins, horizons)),
        "outcome": np.where(known, outcomes, 0).clip(-50, 50),
        "taught": known & taught,
        "checked": known & (bars.days > edge)[:, None],
    }
    return {name: values.astype(np.float16) for name, values in columns.items()}


def _blank(part: dict[str, NDArray[Any]]) -> dict[str, NDArray[Any]]:
    return {name: np.zeros((BLOCK, *values.shape[1:]), values.dtype) for name, values in part.items()}

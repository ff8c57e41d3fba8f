"""Why a range is wide or narrow: the model runs again with each group of inputs at its median."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from stocktui.engine.features.history import History
from stocktui.engine.forecast.ranges import HORIZONS, RangeModel
from stocktui.engine.forecast.result import BOUNDS
from stocktui.engine.market.bars import Floats

_YEAR = 250
_MIN_EFFECT = 0.02


@dataclass(frozen=True)
class Driver:
    """The effect of one group of inputs on a range's width."""

    name: str
    words: str
    effect: float  # 0.1 if the 80% range is a tenth wider for it.


@dataclass(frozen=True)
class Drivers:
    """The reasons for the width of one range."""

    horizon: int
    width: float  # Of the 80% range, where 1 is its width on an ordinary day of the past year.
    drivers: tuple[Driver, ...]  # Strongest first, and without slight ones.


@dataclass(frozen=True)
class _InputGroup:
    """Inputs that are explained together, and the words for their effect."""

    prefixes: tuple[str, ...]  # Of the inputs' names.
    widens: str
    narrows: str
    mixed: str  # For when the model's answer goes against the group's plainest sign.


_GROUPS = {
    "earnings": _InputGroup(
        ("report", "reaction_day"), "an earnings report", "", "earnings just past or near"
    ),
    "season": _InputGroup(
        ("seasonal",), "a report may be due, going by past quarters", "", "past quarters' surges"
    ),
    "swings": _InputGroup(
        ("size", "move", "high_low"), "big swings lately", "small swings lately", "the latest swings"
    ),
    "gaps": _InputGroup(("gap",), "wide opening gaps", "small opening gaps", "the latest opening gaps"),
    "volume": _InputGroup(("volume", "surge"), "heavy volume", "light volume", "the latest volume"),
    "trend": _InputGroup(("return", "trend"), "a falling price", "a rising price", "the price's latest path"),
    "calendar": _InputGroup(
        ("days_closed", "year_end"), "a weekend or holiday", "the year-end lull", "the day of the week"
    ),
}


def explain(model: RangeModel, history: History, origin: int, horizon: int) -> Drivers:
    inputs, origins = model.inputs(history, np.array([origin]))
    past, ahead, typical_move = inputs.past(), inputs.ahead(origins, HORIZONS), inputs.volatility.typical_move
    medians = {name: _median(values) for name, values in past.items()}
    median_ratio = _median(typical_move) / typical_move[-1]

    def width(neutral: Collection[str]) -> float:
        prefixes = tuple(prefix for name in neutral for prefix in _GROUPS[name].prefixes)
        seen, coming = (
            {
                name: np.full_like(values, medians.get(name, 0)) if name.startswith(prefixes) else values
                for name, values in columns.items()
            }
            for columns in (past, ahead)
        )
        # The typical move is the unit of the forecast and of a report's jump, which has to keep its size.
        unit = median_ratio if "swings" in neutral else 1.0
        seen |= {name: values - np.log(unit) for name, values in past.items() if name.startswith("jump")}
        low, high = model.run(seen, coming, inputs, origins)[0, horizon - 1, list(BOUNDS[80])]
        return float((high - low) * unit)

    closes = history.bars.close[: origin + 1]
    coming = {name: row[0, horizon - 1] for name, row in ahead.items()}
    # Above 0 where a trader would expect the group to widen the range, and below where to narrow it.
    signs = {
        "earnings": coming["report"],
        "season": coming["seasonal4"],
        "swings": 1 - median_ratio,
        "gaps": past["gaps"][-1] - medians["gaps"],
        "volume": past["volume5"][-1] - medians["volume5"],
        "trend": closes[-21:].mean() - closes[-1],
        "calendar": -1 if coming["year_end"] else max(coming["days_closed"], 0),
    }
    actual, drivers = width(()), []
    for name, group in _GROUPS.items():
        if abs(effect := actual / width([name]) - 1) >= _MIN_EFFECT:
            plain = group.widens if effect > 0 else group.narrows
            drivers.append(Driver(name, plain if signs[name] * effect > 0 else group.mixed, effect))
    drivers.sort(key=lambda driver: -abs(driver.effect))
    return Drivers(horizon, actual / width(_GROUPS), tuple(drivers))


def _median(values: Floats) -> float:
    year = values[-_YEAR:]
    return float(np.median(year[np.isfinite(year)])) if np.isfinite(year).any() else 0.0

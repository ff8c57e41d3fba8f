"""Why a range is wider or narrower than usual: the model is run again with each group of inputs made ordinary."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from stocktui.engine.features.history import History
from stocktui.engine.forecast.ranges import HORIZONS, RangeModel
from stocktui.engine.forecast.result import BOUNDS
from stocktui.engine.market.bars import Floats

_YEAR = 250
_SLIGHT = 0.015


@dataclass(frozen=True)
class Driver:
    name: str
    words: str
    effect: float  # 0.1 if the 80% range is a tenth wider for it.


@dataclass(frozen=True)
class Drivers:
    horizon: int
    width: float  # Of the 80% range, where 1 is its width on an ordinary day of the past year.
    drivers: tuple[Driver, ...]  # Strongest first, and without slight ones.


@dataclass(frozen=True)
class _Group:
    inputs: tuple[str, ...]  # How their names begin.
    sign: str  # The input that tells which words apply.
    high: str
    low: str


_GROUPS = {
    "earnings": _Group(
        ("report", "reaction_day"), "report", "an earnings report", "earnings just out or near"
    ),
    "season": _Group(
        ("echo",), "echo4", "a report may be due, going by past quarters", "past quarters' timing"
    ),
    "swings": _Group(
        ("size", "calm", "move", "span"), "usual", "bigger swings lately", "smaller swings lately"
    ),
    "gaps": _Group(("gap",), "gaps", "wide opening gaps", "small opening gaps"),
    "volume": _Group(("volume", "surge_"), "volume5", "heavy volume", "light volume"),
    "trend": _Group(("return", "trend"), "trend", "a rising price", "a falling price"),
    "calendar": _Group(("closed", "year_end"), "calendar", "a weekend or holiday", "no break in trading"),
}


def explain(model: RangeModel, history: History, origin: int, horizon: int) -> Drivers:
    inputs, origins = model.inputs(history, np.array([origin]))
    past, ahead, usual = inputs.past(), inputs.ahead(origins, HORIZONS), inputs.swings.usual
    ordinary = {name: _median(values) for name, values in past.items()}
    calmer = _median(usual) / usual[-1]

    def width(hidden: Collection[str]) -> float:
        prefixes = tuple(prefix for name in hidden for prefix in _GROUPS[name].inputs)
        seen, coming = (
            {
                name: np.full_like(values, ordinary.get(name, 0)) if name.startswith(prefixes) else values
                for name, values in columns.items()
            }
            for columns in (past, ahead)
        )
        # The usual swing is the unit of the forecast and of a report's jump, which has to keep its size.
        unit = calmer if "swings" in hidden else 1.0
        seen |= {name: values - np.log(unit) for name, values in past.items() if name.startswith("jump")}
        low, high = model.run(seen, coming, inputs, origins)[0, horizon - 1, list(BOUNDS[80])]
        return float((high - low) * unit)

    closes = history.bars.close[: origin + 1]
    signs = {name: values[-1] - ordinary[name] for name, values in past.items()}
    signs |= {name: values[0, horizon - 1] for name, values in ahead.items()}
    signs |= {
        "usual": 1 - calmer,
        "trend": closes[-1] - closes[-21:].mean(),
        "calendar": signs["closed"] + signs["year_end"],
    }
    actual = width(())
    drivers = [
        Driver(name, group.high if signs[group.sign] > 0 else group.low, effect)
        for name, group in _GROUPS.items()
        if abs(effect := actual / width([name]) - 1) >= _SLIGHT
    ]
    return Drivers(
        horizon, actual / width(_GROUPS), tuple(sorted(drivers, key=lambda driver: -abs(driver.effect)))
    )


def _median(values: Floats) -> float:
    year = values[-_YEAR:]
    return float(np.median(year[np.isfinite(year)])) if np.isfinite(year).any() else 0.0

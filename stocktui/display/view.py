"""How the price chart is set up. Free of numpy, since the screen holds one from its first paint."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from stocktui.config import AVERAGE, ChartRange, Study
from stocktui.errors import StocktuiError

# For each range: the interval that suits it, and its span: in sessions if intraday, else in calendar days.
RANGES: dict[ChartRange, tuple[str, int | None]] = {
    "1D": ("2m", 1),
    "5D": ("15m", 5),
    "1M": ("1d", 31),
    "3M": ("1d", 92),
    "6M": ("1d", 183),
    "1Y": ("1d", 366),
    "5Y": ("1wk", 1827),
    "MAX": ("1mo", None),
}
_USUAL_AVERAGES = ("ma10", "ma20", "ma50", "ma200")
_KINDS = {"ma": "Moving average", "ema": "Exponential average"}
_INDICATORS = {
    "bollinger": "Bollinger Bands (20, 2)",
    "volume": "Volume",
    "rsi": "RSI (14)",
    "macd": "MACD (12, 26, 9)",
}


@dataclass(frozen=True)
class ChartView:
    """What the user has chosen for the price chart."""

    range: ChartRange
    candles: bool
    studies: frozenset[Study]
    log: bool = False
    cursor: int | None = None  # Bars back from the last.

    @property
    def interval(self) -> str:
        return RANGES[self.range][0]

    @property
    def intraday(self) -> bool:
        return self.interval.endswith("m")

    @property
    def span(self) -> int | None:
        return RANGES[self.range][1]


def averages(studies: Iterable[Study]) -> dict[Study, str]:
    """The studies that are averages, shortest first, each with what it is in words."""
    found = filter(None, (re.fullmatch(AVERAGE, name) for name in studies))
    ordered = sorted(found, key=lambda each: (int(each[2]), each[1]))
    return {each[0]: f"{_KINDS[each[1]]} of {each[2]} bars" for each in ordered}


def study_choices(chosen: Collection[Study]) -> dict[Study, str]:
    return averages([*_USUAL_AVERAGES, *chosen]) | _INDICATORS


def typed_average(text: str) -> Study:
    """The study that a user means by `200`, `MA 200`, `sma(200)` or `ema21`."""
    name = re.sub(r"^(s?ma)?(?=\d)", "ma", re.sub(r"[\s()]", "", text.lower()))
    if not re.fullmatch(AVERAGE, name):
        raise StocktuiError("an average takes 2 to 999 bars: write it like 100 or ema 21")
    return name

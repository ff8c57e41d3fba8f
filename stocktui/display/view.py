"""How the price chart is set up. Free of numpy, since the screen holds one from its first paint."""

from dataclasses import dataclass

from stocktui.config import ChartRange, Study

# For each range: the interval that suits it, and its span: in sessions if intraday, else in calendar days.
RANGES: dict[ChartRange, tuple[str, int | None]] = {
    "1D": ("2m", 1),
    "5D": ("15m", 5),
    "1M": ("1d", 31),
    "6M": ("1d", 183),
    "1Y": ("1d", 366),
    "5Y": ("1wk", 1827),
    "MAX": ("1mo", None),
}
STUDIES: dict[Study, str] = {
    "ma10": "Moving average of 10 bars",
    "ma20": "Moving average of 20 bars",
    "ma50": "Moving average of 50 bars",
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

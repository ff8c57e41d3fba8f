"""The series that a price chart draws: the bars in a span, their studies, and several symbols rebased."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import UTC
from zoneinfo import ZoneInfo

import numpy as np

from stocktui.config import AVERAGE, Study
from stocktui.engine.analysis.fills import Fill
from stocktui.engine.analysis.snapshots import SymbolSnapshot
from stocktui.engine.features import indicators
from stocktui.engine.forecast.result import Forecast
from stocktui.engine.market.bars import Bars, Floats, Times
from stocktui.engine.market.earnings import Earnings

_WARM_UP = 300  # Bars before the span that the studies are computed from.
_AVERAGES = {"ma": indicators.moving_average, "ema": indicators.exponential_average}


@dataclass(frozen=True, eq=False)
class PriceSeries:
    """One symbol's chart. Every array has a value for each bar."""

    bars: Bars
    times: Times  # By the exchange's clock.
    changes: Floats  # Per cent from the bar before.
    studies: dict[Study, tuple[Floats, ...]]  # The lines of each, as `indicators` gives them.
    earnings: Earnings = None
    forecast: Forecast | None = None  # From the last finished bar.
    decimals: int | None = None  # That the listing is quoted to.
    cost: float | None = None  # The average, of what the user holds.
    fills: Sequence[Fill] = ()


@dataclass(frozen=True, eq=False)
class RebasedSeries:
    """Several symbols, each at 100 on the first time that all of them have."""

    times: Times
    levels: dict[str, Floats]  # NaN after a symbol's last bar.


@dataclass(frozen=True, eq=False)
class SentimentSeries:
    """Daily bars, with the headlines that belong to each."""

    bars: Bars
    scores: Floats  # Their mean, or NaN without any or while one is unscored.
    counts: Floats
    live: bool  # The last close is the price now.


def live_price(snapshot: SymbolSnapshot) -> float | None:
    """The price in a running session, if it is fresh and in the same shares as the stored bars."""
    quote = snapshot.quote
    return (
        quote.price if quote and snapshot.trading and not quote.stale and snapshot.split_consistent else None
    )


def up_to_now(bars: Bars, snapshot: SymbolSnapshot) -> Bars:
    """The bars, ending at the live price. Daily ones get a bar for the running session if they lack it."""
    if (price := live_price(snapshot)) is None or snapshot.quote is None:
        return bars
    if bars.interval == "1d" and not bars.unfinished and bars.when(-1) < snapshot.quote.day:
        today = Bars.of(bars.symbol, bars.interval, [np.datetime64(snapshot.quote.day)])
        bars = replace(bars, rows=np.concatenate([bars.rows, today.rows]), unfinished=True)
    return bars.ending_at(price)


def price_series(bars: Bars, span: int | None, studies: Collection[Study], timezone: str) -> PriceSeries:
    """The chart of the last `span` days, or sessions of intraday bars. None is all of them."""
    shown = bars[_first_shown(bars, span, timezone) :]
    count = len(shown)
    averages = [(found[1], int(found[2])) for name in studies if (found := re.fullmatch(AVERAGE, name))]
    # After five times its length, an exponential average has forgotten where it started.
    close = bars.close[-count - max([_WARM_UP, *(5 * size for _, size in averages)]) :]
    lines: dict[Study, Sequence[Floats]] = {
        f"{kind}{size}": [_AVERAGES[kind](close, size)] for kind, size in averages
    }
    if "bollinger" in studies:
        lines["bollinger"] = indicators.bollinger(close)
    if "rsi" in studies:
        lines["rsi"] = [indicators.rsi(close)]
    if "macd" in studies:
        lines["macd"] = indicators.macd(close)
    changes = np.append(np.nan, 100 * np.diff(close) / abs(close[:-1]))
    cut = {name: tuple(line[-count:] for line in parts) for name, parts in lines.items()}
    return PriceSeries(shown, _local_times(shown, timezone), changes[-count:], cut)


def rebased(series: Sequence[Bars], span: int | None, timezone: str) -> RebasedSeries:
    """The series, each at 100 where all have begun. The span is counted on the first symbol's bars."""
    start = max(series[0].time[_first_shown(series[0], span, timezone)], *(bars.time[0] for bars in series))
    times = np.unique(np.concatenate([bars.time[bars.time >= start] for bars in series]))
    levels = {}
    for bars in series:
        close = bars.close[np.searchsorted(bars.time, times, side="right") - 1]
        known = (times <= bars.time[-1]) & (close[0] > 0)
        levels[bars.symbol] = np.where(known, 100 * close / close[0], np.nan)
    return RebasedSeries(_local_times(Bars.of("", series[0].interval, times), timezone), levels)


def _first_shown(bars: Bars, span: int | None, timezone: str) -> int:
    if span is None:
        return 0
    if not bars.intraday:
        return int(np.searchsorted(bars.time, bars.time[-1] - np.timedelta64(span, "D")))
    recent = bars[-span * 1440 :]
    days = _local_times(recent, timezone).astype("M8[D]")
    return len(bars) - len(recent) + int(np.searchsorted(days, np.unique(days)[-span:][0]))


def _local_times(bars: Bars, timezone: str) -> Times:
    if not bars.intraday:
        return bars.time
    zone = ZoneInfo(timezone)
    days, which = np.unique(bars.days, return_inverse=True)
    noons = (days + np.timedelta64(12, "h")).tolist()
    offsets = np.array([noon.replace(tzinfo=UTC).astimezone(zone).utcoffset() for noon in noons], "m8[s]")
    return np.asarray(bars.time + offsets[which])

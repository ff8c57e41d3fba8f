"""The figures of a watchlist. One entry of METRICS makes a field of its rows, a column and a sort order."""

from collections.abc import Callable
from datetime import date, datetime
from typing import Any, Literal, NamedTuple

from stocktui.engine.analysis.snapshots import SymbolSnapshot

Unit = Literal[
    "text", "price", "percent", "sigma", "chance", "score", "volume", "count", "day", "time", "flag"
]
TYPES: dict[Unit, type] = {"text": str, "count": int, "day": date, "time": datetime, "flag": bool}
"""The type of a value in each unit. The other units are floats."""


class Metric(NamedTuple):
    """One figure of a symbol. Without a `title` it is in the rows only, and is no column."""

    name: str  # Its field in the rows.
    unit: Unit
    about: str
    value: Callable[[SymbolSnapshot], Any]  # None where it is missing.
    title: str = ""
    column: str = ""  # Its column's name in the settings, where that is not `name`.
    by_size: bool = False  # It sorts without its sign.


def _of_quote(field: str, unit: Unit, about: str, title: str = "", column: str = "") -> Metric:
    """The metric that is a field of the symbol's quote."""
    return Metric(field, unit, about, lambda of: of.quote and getattr(of.quote, field), title, column)


def _next_day(field: str) -> Callable[[SymbolSnapshot], Any]:
    return lambda of: getattr(of.next_range, field) if of.next_range else None


def _range_end(side: int) -> Callable[[SymbolSnapshot], float | None]:
    return lambda of: of.next_range.range(80)[side] if of.next_range else None


def _range_width(of: SymbolSnapshot) -> float | None:
    if of.next_range is None or of.forecast is None:
        return None
    low, high = of.next_range.range(80)
    return 100 * (high - low) / (of.live_price or of.forecast.close)


def _close_range_end(side: int) -> Callable[[SymbolSnapshot], float | None]:
    return lambda of: forecast.next.range(80)[side] if (forecast := of.current_forecast) else None


def _close_range_width(of: SymbolSnapshot) -> float | None:
    if (forecast := of.current_forecast) is None:
        return None
    low, high = forecast.next.range(80)
    return 100 * (high - low) / forecast.close


def _trend(of: SymbolSnapshot) -> float | None:
    return 100 * (of.recent[-1] / of.recent[0] - 1) if len(of.recent) > 1 and of.recent[0] > 0 else None


def _next_report(of: SymbolSnapshot) -> date | None:
    report = of.quote and of.quote.next_report(of.taken)
    return report[0] if report else None


def _days_to_report(of: SymbolSnapshot) -> int | None:
    day = _next_report(of)
    return (day - of.quote.local(of.taken).date()).days if day and of.quote else None


# Columns stand on the screen in this order.
METRICS = (
    Metric("symbol", "text", "Symbol", lambda of: of.symbol, "Symbol"),
    _of_quote("name", "text", "Name", "Name"),
    _of_quote("price", "price", "Last price", "Last", column="last"),
    _of_quote("currency", "text", "The price's unit"),
    _of_quote("change", "price", "The day's change", "Change"),
    _of_quote("change_pct", "percent", "The day's change in per cent", "Day", column="day"),
    _of_quote("time", "time", "The time of the last trade"),
    _of_quote("stale", "flag", "The source has not just confirmed the price"),
    _of_quote("source", "text", "Where the price came from"),
    _of_quote("delay", "count", "Minutes by which the price is late"),
    Metric(
        "unusual",
        "sigma",
        "How unusual the day's move is",
        lambda of: of.move_in_sigmas,
        "Move",
        by_size=True,
    ),
    Metric("outside", "flag", "The day's move has left its 80% range", lambda of: of.outside_range),
    _of_quote("extended", "price", "Pre- or post-market price"),
    _of_quote("extended_pct", "percent", "Pre- or post-market change", "Pre/post", column="extended"),
    _of_quote("volume", "volume", "Volume", "Volume"),
    Metric("trend", "percent", "The last 30 closes", _trend, "30 days"),
    Metric("target_date", "day", "The day that the range is for", _next_day("target")),
    Metric("q10", "price", "The low end of the 80% range", _range_end(0)),
    Metric("q90", "price", "The high end of the 80% range", _range_end(1)),
    Metric("range", "percent", "The 80% range for the next close", _range_width, "Next day, 80%"),
    Metric("close_q10", "price", "The low end of the range made at the close", _close_range_end(0)),
    Metric("close_q90", "price", "The high end of the range made at the close", _close_range_end(1)),
    Metric("close_range", "percent", "The 80% range made at the close", _close_range_width, "From the close"),
    Metric(
        "p_up", "chance", "The chance of ending above the last close", _next_day("p_up"), "Up", column="up"
    ),
    Metric("earnings", "day", "The next earnings report", _next_report, "Report"),
    Metric("days_to_report", "count", "Days until that report", _days_to_report),
    Metric(
        "news_score",
        "score",
        "News of the last 24 hours",
        lambda of: of.mood and of.mood.score,
        "News",
        column="news",
    ),
    Metric("news_count", "count", "Headlines in the last 24 hours", lambda of: of.mood and of.mood.count),
)
COLUMNS = {metric.column or metric.name: metric for metric in METRICS if metric.title}

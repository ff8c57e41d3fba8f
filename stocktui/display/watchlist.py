"""The watchlist's columns: how each is written and what it sorts by."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from stocktui.display import headlines, numbers
from stocktui.display.look import direction
from stocktui.display.tables import Cell, Column, Span
from stocktui.engine.analysis.snapshots import SymbolSnapshot

_DASH = (numbers.MISSING, "muted")
_BLOCKS = "▁▂▃▄▅▆▇"
_TRACK = 5  # Characters between the two ends of a range.


@dataclass(frozen=True)
class Field:
    column: Column
    about: str
    cell: Callable[[SymbolSnapshot, datetime], Cell | None]
    key: Callable[[SymbolSnapshot], Any]  # None sorts last.


def _symbol(row: SymbolSnapshot, _now: datetime) -> Cell:
    return row.symbol


def _last(row: SymbolSnapshot, _now: datetime) -> Cell | None:
    if row.quote is None:
        return ("not found", "warn") if row.unknown else None
    unit = "" if row.quote.kind in ("INDEX", "CURRENCY") else numbers.unit(row.quote.currency)
    return [(numbers.price(row.quote.price), "muted" if row.quote.stale else "text"), (unit, "muted")]


def _day(row: SymbolSnapshot, _now: datetime) -> Cell:
    change = row.quote.change_pct if row.quote else None
    return [(numbers.change(change), direction(change)), ("!" if row.outside_range else " ", "warn")]


def _change(row: SymbolSnapshot, _now: datetime) -> Cell | None:
    quote = row.quote
    return (numbers.price(quote.change, quote.price, "+"), direction(quote.change)) if quote else None


def _extended_change(row: SymbolSnapshot) -> float | None:
    quote = row.quote
    return 100 * (quote.extended - quote.price) / abs(quote.price) if quote and quote.extended else None


def _extended(row: SymbolSnapshot, _now: datetime) -> Cell | None:
    if row.quote is None or (change := _extended_change(row)) is None:
        return None
    return [
        (f"{numbers.price(row.quote.extended)} ", "muted"),
        (numbers.change(change, 1), direction(change)),
    ]


def _month(row: SymbolSnapshot) -> float | None:
    return row.recent[-1] / row.recent[0] - 1 if row.recent and row.recent[0] > 0 else None


def _trend(row: SymbolSnapshot, _now: datetime) -> Cell | None:
    if len(row.recent) < 2:
        return None
    closes = row.recent[::-3][::-1]
    low, span = min(closes), max(closes) - min(closes) or 1
    return "".join(_BLOCKS[round((close - low) / span * (len(_BLOCKS) - 1))] for close in closes), "muted"


def _width(row: SymbolSnapshot) -> float | None:
    if row.current_forecast is None:
        return None
    low, high = row.current_forecast.next.range(80)
    return (high - low) / row.current_forecast.close


def _range(row: SymbolSnapshot, _now: datetime) -> Cell | None:
    if (forecast := row.current_forecast) is None:
        return None
    step = forecast.next
    low, high = step.range(80)
    now = (row.quote.extended or row.quote.price) if row.quote else forecast.close
    place = min(max(int((now - low) / (high - low or 1) * _TRACK), 0), _TRACK - 1)
    track: list[Span] = [
        (" " + "─" * place, "faint"),
        ("●", "forecast" if low <= now <= high else "warn"),
        ("─" * (_TRACK - 1 - place) + " ", "faint"),
    ]
    ends = [numbers.rough_price(end, forecast.close) for end in (low, high)]
    return [
        (ends[0], "text"),
        *track,
        (ends[1].ljust(6), "text"),
        ("◆" if step.earnings else "?" if step.earnings is None else " ", "warn"),
    ]


def _unusual(row: SymbolSnapshot, _now: datetime) -> Cell | None:
    return (
        None if row.unusual is None else (f"{row.unusual:+z.1f}σ", "warn" if row.outside_range else "muted")
    )


def _up(row: SymbolSnapshot, _now: datetime) -> Cell | None:
    forecast = row.current_forecast
    return (numbers.share(forecast.next.p_up), "text" if forecast.edge else "muted") if forecast else None


def _earnings(row: SymbolSnapshot, now: datetime) -> Cell | None:
    if row.quote is None or (report := row.quote.next_report(now)) is None:
        return None
    day, estimated = report
    return f"{'~' * estimated}{numbers.day(day)}", "warn" if (day - now.date()).days <= 7 else "muted"


def _quoted(name: str) -> Callable[[SymbolSnapshot], Any]:
    return lambda row: getattr(row.quote, name) if row.quote else None


# In the order in which they stand on the screen.
FIELDS = {
    "symbol": Field(Column.left("Symbol"), "Symbol", _symbol, lambda row: row.symbol),
    "name": Field(
        Column.left("Name", True), "Name", lambda row, _: (row.name, "muted"), lambda row: row.name or None
    ),
    "last": Field(Column("Last"), "Last price", _last, _quoted("price")),
    "change": Field(Column("Change"), "The day's change", _change, _quoted("change")),
    "day": Field(Column("Day "), "The day's change in per cent", _day, _quoted("change_pct")),
    "unusual": Field(
        Column("Move"),
        "How unusual the day's move is",
        _unusual,
        lambda row: row.unusual and abs(row.unusual),
    ),
    "extended": Field(Column("Pre/post"), "Pre- or post-market price", _extended, _extended_change),
    "volume": Field(
        Column("Volume"),
        "Volume",
        lambda row, _: numbers.volume(row.quote.volume) if row.quote else None,
        _quoted("volume"),
    ),
    "trend": Field(Column("30 days"), "The last 30 closes", _trend, _month),
    "range": Field(Column("Next day, 80%    "), "The next day's 80% range", _range, _width),
    "up": Field(
        Column("Up"),
        "The chance of a rise",
        _up,
        lambda row: row.current_forecast and row.current_forecast.next.p_up,
    ),
    "earnings": Field(
        Column("Report"),
        "The next earnings report",
        _earnings,
        lambda row: row.quote and row.quote.next_report(row.quote.fetched),
    ),
    "news": Field(
        Column("News"),
        "News of the last 24 hours",
        lambda row, _: headlines.mood(row.mood),
        lambda row: row.mood and row.mood.score,
    ),
}


def cells(row: SymbolSnapshot, names: Sequence[str], now: datetime) -> list[Cell]:
    return [FIELDS[name].cell(row, now) or _DASH for name in names]


def ordered(rows: list[SymbolSnapshot], by: str | None, descending: bool) -> list[SymbolSnapshot]:
    if by is None:
        return rows
    keyed = [(FIELDS[by].key(row), row) for row in rows]
    known = sorted(
        (pair for pair in keyed if pair[0] is not None), key=lambda pair: pair[0], reverse=descending
    )
    return [row for _, row in known] + [row for key, row in keyed if key is None]


def record(row: SymbolSnapshot) -> dict[str, Any]:
    """The row for a CSV file."""
    step = row.current_forecast.next if row.current_forecast else None
    low, high = step.range(80) if step else (None, None)
    quoted = ("name", "price", "currency", "change_pct", "time", "stale")
    return {
        "symbol": row.symbol,
        **{name: _quoted(name)(row) for name in quoted},
        "unusual": row.unusual,
        "target_date": step and step.target,
        "q10": low,
        "q90": high,
        "p_up": step and step.p_up,
        "news_score": row.mood and row.mood.score,
        "news_count": row.mood and row.mood.count,
    }

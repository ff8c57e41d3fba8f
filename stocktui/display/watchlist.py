"""How a watchlist's columns are written. A metric goes by its unit, unless it has its own cell here."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

from stocktui.display import headlines, numbers
from stocktui.display.look import direction
from stocktui.display.tables import Cell, Column, Span, track
from stocktui.engine.analysis.columns import column_metric
from stocktui.engine.analysis.metrics import COLUMNS, Unit
from stocktui.engine.analysis.snapshots import SymbolSnapshot

_DASH = (numbers.MISSING, "muted")
_BLOCKS = "▁▂▃▄▅▆▇"
_LONGEST_TITLE = 24
_TRACK = 5  # Characters between the two ends of a range.
# Characters at the end of a column's cells that its title stays clear of.
_MARK_ROOM = {"day": 1, "range": 4, "close_range": 2}
Writer = Callable[[Any, SymbolSnapshot], Cell]
"""Takes a metric's value, which is never None, and the snapshot that it is of."""


def wanted(chosen: Sequence[str], snapshots: Sequence[SymbolSnapshot]) -> list[str]:
    """The columns, most wanted first.

    A live range brings the one made at the close, for which only the name gives up its room. Pre/post waits
    until there is such a price, and then follows the live range, which starts from it.
    """
    names = list(chosen)
    if "range" in names and any(each.live_price for each in snapshots):
        if "extended" in names:
            names.insert(names.index("range") + 1, "extended")
        names.insert(len(names) - (names[-1] == "name"), "close_range")
    extended = any(each.quote and each.quote.extended for each in snapshots)
    return [name for name in dict.fromkeys(names) if extended or name != "extended"]


def shown(chosen: Sequence[str], snapshots: Sequence[SymbolSnapshot]) -> list[str]:
    """The symbol and the `wanted` columns, in their order on the screen."""
    names, order = ["symbol", *wanted(chosen, snapshots)], list(COLUMNS)
    expressions = order.index("extended") - 0.5
    # A sorted column leads among the chosen, but should not change places for that.
    return sorted(set(names), key=lambda name: (order.index(name) if name in COLUMNS else expressions, name))


def column(name: str, names: Collection[str] = ()) -> Column:
    """`names` are all the columns in view."""
    metric = column_metric(name)
    title = "From now, 80%" if name == "range" and "close_range" in names else metric.title
    title = title if len(title) <= _LONGEST_TITLE else f"{title[: _LONGEST_TITLE - 1]}…"
    return Column(title + " " * _MARK_ROOM.get(name, 0), metric.unit != "text", elastic=name == "name")


def cells(snapshot: SymbolSnapshot, names: Sequence[str], asked: bool = True) -> list[Cell]:
    """`asked` is false until the source has had its chance to answer."""
    return [_cell(snapshot, name, asked) for name in names]


def _cell(snapshot: SymbolSnapshot, name: str, asked: bool) -> Cell:
    metric = column_metric(name)
    if (value := metric.value(snapshot)) is not None:
        return (_OWN.get(name) or _BY_UNIT[metric.unit])(value, snapshot)
    if name == "last" and (asked or snapshot.unknown):
        return "not found" if snapshot.unknown else "unchecked", "warn"
    return [_DASH, (" " * _MARK_ROOM.get(name, 0), "text")]


def _last(price: float, of: SymbolSnapshot) -> Cell:
    assert of.quote
    unit = "" if of.quote.kind in ("INDEX", "CURRENCY") else numbers.unit(of.quote.currency)
    return [
        (numbers.price(price, places=of.quote.decimals), "muted" if of.quote.stale else "text"),
        (unit, "muted"),
    ]


def _day(change: float, of: SymbolSnapshot) -> Cell:
    return [numbers.toned(change), ("!" if of.outside_range else " ", "warn")]


def _change(change: float, of: SymbolSnapshot) -> Cell:
    assert of.quote
    return numbers.price(change, of.quote.price, "+", of.quote.decimals), direction(change)


def _extended(change: float, of: SymbolSnapshot) -> Cell:
    assert of.quote
    price = numbers.price(of.quote.extended, places=of.quote.decimals)
    return [(f"{price} ", "muted"), numbers.toned(change, 1)]


def _trend(_change: float, of: SymbolSnapshot) -> Cell:
    closes = of.recent[::-3][::-1]
    low, span = min(closes), max(closes) - min(closes) or 1
    return "".join(_BLOCKS[round((close - low) / span * (len(_BLOCKS) - 1))] for close in closes), "muted"


def _range(_width: float, of: SymbolSnapshot) -> Cell:
    step = of.next_range
    assert step
    assert of.forecast
    low, high = (numbers.rough_price(end, of.forecast.close) for end in step.range(80))
    mark = ("◆" if step.earnings else "?" if step.earnings is None else " ", "warn")
    if of.live_price:
        return [(f"{low} to {high.ljust(6)}", "forecast"), mark]
    return [(low, "text"), *_track(of), (high.ljust(6), "text"), mark]


def _close_range(_width: float, of: SymbolSnapshot) -> Cell:
    assert of.forecast
    low, high = (numbers.rough_price(end, of.forecast.close) for end in of.forecast.next.range(80))
    return [(low, "muted"), *_track(of), (high.ljust(6), "muted")]


def _track(of: SymbolSnapshot) -> list[Span]:
    """Where the price now is in the range made at the close."""
    assert of.forecast
    low, high = of.forecast.next.range(80)
    now = (of.quote.extended or of.quote.price) if of.quote else of.forecast.close
    tone = "forecast" if low <= now <= high else "warn"
    return [(" ", "faint"), *track(low, high, now, _TRACK, tone), (" ", "faint")]


def _up(chance: float, of: SymbolSnapshot) -> Cell:
    has_edge = of.forecast and of.forecast.edge and not of.live_price
    return numbers.chance(chance), "text" if has_edge else "muted"


def _earnings(day: Any, of: SymbolSnapshot) -> Cell:
    report = of.quote and of.quote.next_report(of.taken)
    mark = "~" if report and report[1] else ""
    return mark + numbers.day(day), "warn" if (day - of.taken.date()).days <= 7 else "muted"


_BY_UNIT: dict[Unit, Writer] = {
    "text": lambda text, _: str(text),
    "price": lambda price, _: numbers.price(price),
    "percent": lambda change, _: numbers.toned(change, 1),
    "sigma": lambda size, of: (f"{size:+z.1f}σ", "warn" if of.outside_range else "muted"),
    "chance": lambda chance, _: numbers.share(chance),
    "score": lambda score, _: numbers.volume(score) if abs(score) >= 1e5 else f"{score:z,.2f}",
    "volume": lambda volume, _: numbers.volume(volume),
    "count": lambda count, _: f"{count:,.0f}",
    "day": lambda day, _: numbers.day(day),
    "time": lambda time, _: f"{time.astimezone():%H:%M}",
    "flag": lambda flag, _: "yes" if flag else ("no", "muted"),
}
_OWN: dict[str, Writer] = {
    "name": lambda name, _: (name, "muted"),
    "last": _last,
    "change": _change,
    "day": _day,
    "extended": _extended,
    "trend": _trend,
    "range": _range,
    "close_range": _close_range,
    "up": _up,
    "earnings": _earnings,
    "news": lambda _, of: headlines.mood(of.mood),
}

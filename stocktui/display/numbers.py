"""How numbers and times are written. A missing one is a dash, never 0."""

import math
from datetime import date, datetime

from stocktui.display.look import direction

MISSING = "–"


def decimals(value: float) -> int:
    """The places that a price of this size is quoted to."""
    size = abs(value)
    if size >= 2 or size == 0:
        return 2
    return 4 if size >= 0.01 else min(3 - math.floor(math.log10(size)), 12)


def number(value: float | None, spec: str) -> str:
    return MISSING if value is None or not math.isfinite(value) else format(value, spec)


def price(value: float | None, like: float | None = None, sign: str = "", places: int | None = None) -> str:
    """With the places of `like`, so that one symbol's prices line up, or the listing's `places` if more."""
    if value is None or not math.isfinite(value):
        return MISSING
    return f"{value:{sign},.{max(decimals(value if like is None else like), places or 0)}f}"


def quantity(value: float) -> str:
    """A number of shares in full, with no exponent."""
    return f"{value:,.8f}".rstrip("0").removesuffix(".")


def unit(currency: str | None) -> str:
    """What follows a price: nothing for dollars, `p` for pence, and else the currency's code."""
    return {"USD": "", "GBp": "p", None: ""}.get(currency, f" {currency}")


def rough_price(value: float, like: float) -> str:
    """To four or five figures, which is all that a forecast can claim."""
    places = 0 if abs(like) >= 1000 else 1 if abs(like) >= 100 else decimals(like)
    return f"{value:,.{places}f}"


def change(percent: float | None, places: int = 2) -> str:
    return MISSING if percent is None or not math.isfinite(percent) else f"{percent:+z,.{places}f}%"


def toned(percent: float | None, places: int = 2) -> tuple[str, str]:
    """A change with its tone, which is that of the figure as it is written."""
    return change(percent, places), direction(percent, places)


def either_way(percent: float | None) -> str:
    """The size of a move that may go either way."""
    return MISSING if percent is None else f"±{percent:,.{1 if percent >= 1 else 2}f}%"


def share(fraction: float | None, places: int = 0) -> str:
    return number(fraction, f".{places}%")


def chance(fraction: float) -> str:
    """A chance, which is never shown as nothing or as certain."""
    return "<1%" if fraction < 0.01 else ">99%" if fraction > 0.99 else share(fraction)


def volume(value: float | None, places: int = 1) -> str:
    if value is None or not math.isfinite(value):
        return MISSING
    for size, letter in ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "K")):
        if abs(value) >= size:
            return f"{value / size:.{0 if abs(value) >= 100 * size else places}f}".removesuffix(".0") + letter
    return f"{value:.3g}"


def age(then: datetime, now: datetime) -> str:
    seconds = max((now - then).total_seconds(), 0)
    for size, unit in ((365 * 86_400, "y"), (86_400, "d"), (3_600, "h"), (60, "m")):
        if seconds >= size:
            return f"{seconds // size:.0f}{unit}"
    return f"{seconds:.0f}s"


def ago(then: datetime, now: datetime) -> str:
    """In whole minutes at least, so that an idle app sends the terminal nothing."""
    return "just now" if (now - then).total_seconds() < 60 else f"{age(then, now)} ago"


def weekday(value: date) -> str:
    return f"{value:%a} {day(value)}"


def day(value: date) -> str:
    return f"{value:%b} {value.day}"


def moment(value: datetime, now: datetime, timed: bool = True) -> str:
    """A time by the user's clock or, unless `timed`, its day. The year is there if it is not this one."""
    local = value.astimezone() if timed else value
    year = "" if local.year == now.astimezone().year else f" {local.year}"
    return f"{local:%b %d}{year}" + (f" {local:%H:%M}" if timed else "")


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"

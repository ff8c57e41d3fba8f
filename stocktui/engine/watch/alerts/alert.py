"""An alert, and how one is typed."""

import re
from datetime import date, datetime
from typing import Literal, NamedTuple, cast

import msgspec

from stocktui.engine.analysis.expressions import read_condition
from stocktui.engine.runtime.parse_number import parse_number
from stocktui.errors import StocktuiError

AlertKind = Literal["above", "below", "move", "range", "news", "earnings", "trailing", "expression"]
PRICE_KINDS = ("above", "below")
EXAMPLES = "above 250, below 200, trailing 8%, move 5%, range, news, earnings, rsi(14) < 30"
HOLDINGS = "holdings:"  # The scope of an alert on all that is held.
# For each kind: its level when none is typed, the levels that make sense, and how it reads.
_KINDS: dict[str, tuple[float | None, tuple[float, float], str]] = {
    "above": (None, (-1e15, 1e15), "price at or above {:,.10g}"),
    "below": (None, (-1e15, 1e15), "price at or below {:,.10g}"),
    "move": (None, (0.01, 1000), "a day's move of {:g}% or more"),
    "range": (80, (80, 80), "a move outside its {:g}% range"),
    "news": (0.7, (0.05, 1), "a headline that scores beyond ±{:g}"),
    "earnings": (3, (0, 60), "earnings within {:g} days"),
    "trailing": (None, (0.01, 99), "a trailing stop {:g}% below its high"),
}


class Alert(msgspec.Struct, frozen=True):
    """A condition that the user wants to be told of, on a symbol or else on each of a `scope`'s."""

    id: int
    symbol: str
    kind: AlertKind
    level: float  # A price has followed any split since the alert was set.
    created: datetime
    crossing: str | None  # What it last fired for, while that still holds.
    expression: str = ""
    short: bool = False  # A trailing stop above the price.
    scope: str | None = None  # The key of a list, or HOLDINGS.
    shares: float = 1  # That one share has become since. An expression's prices stay in the old shares.

    @property
    def condition(self) -> str:
        if self.expression:
            return self.expression + (
                "" if self.shares == 1 else f" (in shares from before a {self.shares:g}:1 split)"
            )
        words = _KINDS[self.kind][2].format(self.level)
        other_side = (
            "from its best price" if self.scope == HOLDINGS else "above its low" if self.short else ""
        )
        return words.replace("below its high", other_side) if other_side else words

    @property
    def armed(self) -> bool:
        return self.crossing is None or self.kind == "news"


class Trail(NamedTuple):
    """The best price that a trailing stop has seen. As a multiple of a past close, it follows any split."""

    anchor: date  # The day of that close.
    since: date  # The day on which it began to trail.
    best: float  # Negative for a short's lowest price.


class AlertState(msgspec.Struct, frozen=True, omit_defaults=True):
    """An alert fires when its `crossing` on a symbol changes to a new one. With none, it is armed again."""

    crossing: str | None = None
    trail: Trail | None = None


class FiredAlert(msgspec.Struct, frozen=True):
    """One time that an alert fired."""

    time: datetime
    symbol: str
    kind: AlertKind
    message: str
    price: float | None
    delay: int = 0  # Minutes by which that price was late.


def is_condition(text: str) -> bool:
    """Whether an alert is typed as an expression. `> 250` is not, since it has nothing to compare."""
    return bool(re.search(r"\(|[^\s<>=].*[<>=]", text))


def read_alert(text: str, price: float | None) -> tuple[AlertKind, float, str, bool | None]:
    """An alert's kind, level and expression, and whether a trailing stop is a short's, if it says."""
    if is_condition(text):
        condition = read_condition(text)
        if not condition.metrics:
            raise StocktuiError(f"{condition.text} names no metric, so it can never change")
        return "expression", 0, condition.text, None
    if trailing := re.fullmatch(r"trail(?:ing)?(?: +stop)? +(\S+)(?: +(short|long))?", text.strip().lower()):
        if trailing[1][0] in "$€£":
            raise StocktuiError("a trailing stop is in per cent, as in trailing 8%")
        side = trailing[2] == "short" if trailing[2] else None
        return *parse(f"trailing {trailing[1]}", price), "", side
    return *parse(text, price), "", None


def parse(text: str, price: float | None) -> tuple[AlertKind, float]:
    """An alert's kind and level. A bare number is a price to reach from `price`, or with `%` a move."""
    words = re.sub(r"<=?", " below ", re.sub(r">=?", " above ", text.lower())).split()
    if len(words) == 1 and words[0] not in _KINDS and not words[0].isalpha():
        if words[0].endswith("%"):
            words.insert(0, "move")
        elif price is None:
            raise StocktuiError(
                f"there is no price to compare {parse_number(words[0]):g} with: say above or below"
            )
        else:
            words.insert(0, "above" if parse_number(words[0]) > price else "below")
    if not 1 <= len(words) <= 2 or words[0] not in _KINDS:
        raise StocktuiError(f"'{text}' is no alert: try {EXAMPLES}")
    default, (least, most), _ = _KINDS[words[0]]
    level = parse_number(words[1]) if words[1:] else default
    if level is None or (words[0] in PRICE_KINDS and text.endswith("%")):
        raise StocktuiError(
            f"'{words[0]}' needs a {'size' if words[0] not in PRICE_KINDS else 'price'}: try {EXAMPLES}"
        )
    if not least <= level <= most:
        raise StocktuiError(f"'{words[0]}' takes a number from {least:g} to {most:g}")
    return cast(AlertKind, words[0]), level

"""An alert, and how one is typed."""

import re
from datetime import datetime
from typing import Literal, cast

import msgspec

from stocktui.engine.runtime.parse_number import parse_number
from stocktui.errors import StocktuiError

AlertKind = Literal["above", "below", "move", "range", "news", "earnings"]
PRICE_KINDS = ("above", "below")
EXAMPLES = "above 250, below 200, move 5%, range, news, earnings"
# For each kind: its level when none is typed, the levels that make sense, and how it reads.
_KINDS: dict[str, tuple[float | None, tuple[float, float], str]] = {
    "above": (None, (-1e15, 1e15), "price at or above {:,.10g}"),
    "below": (None, (-1e15, 1e15), "price at or below {:,.10g}"),
    "move": (None, (0.01, 1000), "a day's move of {:g}% or more"),
    "range": (80, (80, 80), "a move outside its {:g}% range"),
    "news": (0.7, (0.05, 1), "a headline that scores beyond ±{:g}"),
    "earnings": (3, (0, 60), "earnings within {:g} days"),
}


class Alert(msgspec.Struct, frozen=True):
    """A condition on a symbol that the user wants to be told of."""

    id: int
    symbol: str
    kind: AlertKind
    level: float  # A price has followed any split since the alert was set.
    created: datetime
    crossing: str | None  # What it last fired for, while that still holds.

    @property
    def condition(self) -> str:
        return _KINDS[self.kind][2].format(self.level)

    @property
    def armed(self) -> bool:
        return self.crossing is None or self.kind == "news"


class FiredAlert(msgspec.Struct, frozen=True):
    """One time that an alert fired."""

    time: datetime
    symbol: str
    kind: AlertKind
    message: str
    price: float | None
    delay: int = 0  # Minutes by which that price was late.


def parse(text: str, price: float | None) -> tuple[AlertKind, float]:
    """A bare number is a price to be reached from `price`, and one with `%` a day's move."""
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
            f"'{words[0]}' needs a {'size' if words[0] == 'move' else 'price'}: try {EXAMPLES}"
        )
    if not least <= level <= most:
        raise StocktuiError(f"'{words[0]}' takes a number from {least:g} to {most:g}")
    return cast(AlertKind, words[0]), level

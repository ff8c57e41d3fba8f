"""The terms of a trade, as a trader gives them and as prices. Free of numpy."""

import math
import re
from typing import NamedTuple

from stocktui.engine.runtime import limits
from stocktui.engine.runtime.parse_number import parse_number
from stocktui.engine.runtime.text import quoted
from stocktui.errors import StocktuiError, UsageError

DAYS, MOST_DAYS = 5, limits.HORIZON
_WORDS = ("stop", "target", "days", "risk")
_MONEY = "$£€"


class Level(NamedTuple):
    """A stop or a target as it was given: a price, or per cent from the price now."""

    figure: float  # Never below 0.
    percent: bool = False
    sign: int = 0  # Of a distance. Without one it goes by the trade's side.

    @classmethod
    def parse(cls, given: str | float, name: str) -> "Level":
        text = re.sub(r"\s+%", "%", given.strip()) if isinstance(given, str) else ""
        try:
            figure = parse_number(text) if isinstance(given, str) else float(given)
        except (StocktuiError, TypeError, OverflowError):
            problem = "is no price such as 112.50, and no distance such as 5%"
            raise UsageError(f"`{name}`: {quoted(given)} {problem}") from None
        sign = {"+": 1, "-": -1}.get(text[:1], 0)
        if text.endswith("%"):
            if not figure:
                raise UsageError(f"`{name}` cannot be at the price now")
            return cls(abs(figure), True, sign)
        if sign:
            raise UsageError(f"`{name}`: a price has no sign; write a distance like -5% or +5%")
        if not 1 / limits.AMOUNT <= figure <= limits.AMOUNT:
            raise UsageError(f"`{name}` must be a price above 0, and at most {limits.AMOUNT:,}")
        return cls(figure)

    def price(self, now: float, direction: int) -> float:
        """The level as a price. A distance with no sign lies above `now` if `direction` is 1."""
        if not self.percent:
            return self.figure
        return float(f"{now * (1 + (self.sign or direction) * self.figure / 100):.12g}")


class PlanTerms(NamedTuple):
    """A trade at fixed prices."""

    short: bool
    stop: float
    target: float | None
    days: int
    risk: float | None  # In the base currency.

    def after_split(self, ratio: float) -> "PlanTerms":
        """The same terms, once each share has become so many."""
        return self._replace(stop=self.stop / ratio, target=self.target and self.target / ratio)

    def checked(self, price: float) -> "PlanTerms":
        """The same terms, if a trade at that price can have them."""
        side, under, over = ("short", "above", "below") if self.short else ("long", "below", "above")
        sign = -1 if self.short else 1
        for name, level in (("stop", self.stop), ("target", self.target)):
            if level is not None and level <= 0:
                raise UsageError(f"`{name}` cannot be 100% or more below the price")
            if level is not None and math.isclose(level, price):
                raise UsageError(f"`{name}` cannot be at the price now, {price:,.10g}")
        if sign * (price - self.stop) < 0:
            raise UsageError(
                f"a {side}'s `stop` must be {under} the price, {price:,.7g}, and not at {self.stop:,.7g}"
            )
        if self.target is not None and sign * (self.target - price) < 0:
            raise UsageError(
                f"`target` {self.target:,.7g} is on the stop's side: "
                f"a {side}'s must be {over} the price, {price:,.7g}"
            )
        return self


class PlanRequest(NamedTuple):
    """A trade as it was given, before the price is known."""

    stop: Level
    target: Level | None
    short: bool | None  # None leaves the side to the stop.
    days: int
    risk: float | None

    @classmethod
    def of(
        cls, stop: str | float, target: str | float | None, short: bool | None, days: object, risk: object
    ) -> "PlanRequest":
        if str(days) not in map(str, range(1, MOST_DAYS + 1)):
            raise UsageError(f"`days` takes a whole number from 1 to {MOST_DAYS}: no forecast goes further")
        levels = Level.parse(stop, "stop"), None if target is None else Level.parse(target, "target")
        return cls(*levels, short, int(str(days)), None if risk is None else _amount(risk))

    @classmethod
    def typed(cls, line: str, days: int, risk: float | None) -> "PlanRequest":
        """A line such as `112 131 10d $500`, or `short stop 5% risk 250`. Only the stop is needed."""
        given: dict[str, str] = {}
        short, name = None, ""

        def give(term: str, word: str) -> None:
            if term in given:
                raise UsageError(f"the line has two figures for the {term}")
            given[term] = word

        for word in re.sub(r"\s+%", "%", line.lower()).replace(", ", " ").split():
            if name:
                give(name, word)
                name = ""
            elif word in ("long", "short"):
                short = word == "short"
            elif word in _WORDS:
                name = word
            elif re.fullmatch(r"\d+d", word):
                give("days", word)
            elif word[0] in _MONEY and "stop" in given:
                # After a stop of $112, $131 is a target. After one of 112, it is the risk.
                is_price = given["stop"][0] in _MONEY and not given.keys() & {"target", "days"}
                give("target" if is_price else "risk", word[1:])
            elif free := [each for each in _WORDS if each not in given]:
                given[free[0]] = word
            else:
                raise UsageError(f"{quoted(word)} is more than a stop, a target, days and a risk")
        if name or "stop" not in given:
            raise UsageError(f"give a figure for the {name or 'stop'}")
        count = given.get("days", str(days)).removesuffix("d")
        return cls.of(given["stop"], given.get("target"), short, count, given.get("risk", risk))

    def at(self, price: float) -> PlanTerms:
        """Its terms for a trade at that price."""
        short = self.stop.price(price, -1) > price if self.short is None else self.short
        gain = -1 if short else 1
        target = self.target.price(price, gain) if self.target else None
        return PlanTerms(short, self.stop.price(price, -gain), target, self.days, self.risk).checked(price)


def _amount(given: object) -> float:
    try:
        if isinstance(given, str):
            amount = math.nan if given.endswith(("%", "p")) else parse_number(given)
        else:
            amount = float(given)  # type: ignore[arg-type]
    except (StocktuiError, TypeError, OverflowError):
        amount = math.nan
    if not 0 < amount <= limits.AMOUNT:
        raise UsageError(
            f"`risk` is the money that the stop would lose: an amount above 0, and at most {limits.AMOUNT:,}"
        )
    return amount

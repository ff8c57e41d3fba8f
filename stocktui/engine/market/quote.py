"""A symbol's latest price."""

from datetime import date, datetime, timedelta
from functools import cache
from typing import Literal, NamedTuple
from zoneinfo import ZoneInfo

import msgspec

from stocktui.engine.market.facts import KeyFigures

MarketState = Literal["pre", "open", "post", "closed"]
HUNDREDTHS = {"GBp": "GBP", "GBX": "GBP", "ZAc": "ZAR", "ILA": "ILS", "USX": "USD"}
"""Units that are a hundredth of a currency."""
NASDAQ, CBOE = "Nasdaq", "Cboe"
"""The second sources of bars and of quotes."""
FILE, SAMPLE = "file", "sample"
"""The sources of prices that no service sent."""


LONGEST_HOLIDAY = timedelta(days=10)
"""Longer than any exchange stays shut, so a price that is older has stopped coming."""


def whole_currency(unit: str) -> tuple[str, int]:
    """The currency that a unit is part of, and how many of the unit make one of it."""
    if unit == "KWF":  # Kuwait's shares are quoted in fils.
        return "KWD", 1000
    return (HUNDREDTHS[unit], 100) if unit in HUNDREDTHS else (unit, 1)


@cache
def zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, OSError):
        raise ValueError(f"no time zone is called {name}") from None


class Trade(NamedTuple):
    """A price that a forecast can start from."""

    price: float
    time: datetime
    closed_by: datetime | None = None  # If it was the last of its session: when the market was seen closed.


class Quote(msgspec.Struct, frozen=True, omit_defaults=True):
    """A symbol's latest trade, with what its source says of the listing."""

    symbol: str
    price: float  # In the listing's own unit: pence for `GBp`.
    time: datetime  # Of the trade.
    fetched: datetime
    source: str  # A service's name, FILE or SAMPLE.
    previous_close: float | None = None
    day_ago: float | None = None  # Crypto has no close, and its change is quoted from 24 hours ago.
    currency: str | None = None
    name: str | None = None
    kind: str | None = None  # EQUITY, ETF, INDEX and so on.
    exchange: str | None = None
    timezone: str = "UTC"
    state: MarketState = "closed"
    delay: int = 0  # Minutes by which the exchange holds back its prices.
    extended: float | None = None  # The pre- or post-market price, if later than `price`.
    extended_time: datetime | None = None
    open: float | None = None  # Of the day so far, like the next three.
    low: float | None = None
    high: float | None = None
    volume: float | None = None
    reports: tuple[tuple[datetime, bool], ...] = ()  # The last and next earnings, and whether estimated.
    decimals: int | None = None  # That the listing's prices are given to.
    figures: KeyFigures = KeyFigures()
    stale: bool = False  # It may not be the price now. The next two say more, and are never stored.
    doubted: bool = False  # It is too far from the listing's other prices to be believed.
    stands_in: bool = False  # It is the second source's latest: late, but good enough for an alert.

    def __post_init__(self) -> None:
        zone(self.timezone)

    @property
    def day(self) -> date:
        return self.local(self.time).date()

    @property
    def change(self) -> float | None:
        base = self.day_ago or self.previous_close
        return self.price - base if base else None

    @property
    def change_pct(self) -> float | None:
        return self.percent_from(self.day_ago or self.previous_close)

    @property
    def extended_pct(self) -> float | None:
        """The pre- or post-market price's change from `price`, in per cent."""
        return 100 * (self.extended - self.price) / abs(self.price) if self.extended else None

    @property
    def regular_trade(self) -> Trade:
        return Trade(self.price, self.time, None if self.state == "open" else self.fetched)

    @property
    def extended_trade(self) -> Trade | None:
        later = self.extended_time is not None and self.extended_time > self.time
        return (
            Trade(self.extended, self.extended_time)
            if self.extended and self.extended_time and later
            else None
        )

    def percent_from(self, base: float | None) -> float | None:
        return 100 * (self.price - base) / abs(base) if base else None

    def local(self, moment: datetime) -> datetime:
        return moment.astimezone(zone(self.timezone))

    def next_report(self, now: datetime) -> tuple[date, bool] | None:
        """The day of the coming earnings report, and whether it is an estimate."""
        days = ((self.local(time).date(), estimated) for time, estimated in self.reports)
        return next((report for report in days if report[0] >= self.local(now).date()), None)


class SymbolMatch(NamedTuple):
    """A listing that a search found."""

    symbol: str
    name: str
    exchange: str
    kind: str

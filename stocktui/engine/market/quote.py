"""A symbol's latest price."""

import math
from datetime import UTC, date, datetime
from typing import Any, Literal
from zoneinfo import ZoneInfo

import msgspec

from stocktui.engine.runtime.text import plain

State = Literal["pre", "open", "post", "closed"]
_STATES: dict[Any, State] = {"PRE": "pre", "REGULAR": "open", "POST": "post"}
HUNDREDTHS = {"GBp": "GBP", "GBX": "GBP", "ZAc": "ZAR", "ILA": "ILS", "USX": "USD"}
"""Units that are a hundredth of a currency."""
_EXCHANGES = {
    "NasdaqGS": "NASDAQ",
    "NasdaqGM": "NASDAQ",
    "NasdaqCM": "NASDAQ",
    "CCC": "Crypto",
    "CCY": "Forex",
}


class Quote(msgspec.Struct, frozen=True, omit_defaults=True):
    symbol: str
    price: float  # In the listing's own unit: pence for `GBp`.
    time: datetime  # Of the trade.
    fetched: datetime
    previous_close: float | None = None
    day_ago: float | None = None  # Crypto has no close, and its change is quoted from 24 hours ago.
    currency: str | None = None
    name: str | None = None
    kind: str | None = None  # Yahoo's: EQUITY, ETF, INDEX and so on.
    exchange: str | None = None
    timezone: str = "UTC"
    state: State = "closed"
    delay: int = 0  # Minutes by which the exchange holds back its prices.
    extended: float | None = None  # The pre- or post-market price, if later than `price`.
    low: float | None = None  # Of the day so far, like the next two.
    high: float | None = None
    volume: float | None = None
    reports: tuple[tuple[datetime, bool], ...] = ()  # The last and next earnings, and whether estimated.
    stale: bool = False  # The source has not confirmed it lately.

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

    def percent_from(self, base: float | None) -> float | None:
        return 100 * (self.price - base) / abs(base) if base else None

    def local(self, moment: datetime) -> datetime:
        return moment.astimezone(ZoneInfo(self.timezone))

    def next_report(self, now: datetime) -> tuple[date, bool] | None:
        """The day of the coming earnings report, and whether it is an estimate."""
        days = ((self.local(time).date(), estimated) for time, estimated in self.reports)
        return next((report for report in days if report[0] >= self.local(now).date()), None)


def from_yahoo(row: dict[str, Any], now: datetime) -> Quote | None:
    """None if the row has no sound price and time. Every field can be absent."""

    def number(field: str) -> float | None:
        value = row.get(field)
        return float(value) if isinstance(value, int | float) and math.isfinite(value) and value else None

    def moment(field: str) -> datetime | None:
        return datetime.fromtimestamp(seconds, UTC) if (seconds := number(field)) else None

    def text(field: str) -> str | None:
        return plain(value) if isinstance(value := row.get(field), str) else None

    price, time = number("regularMarketPrice"), moment("regularMarketTime")
    if price is None or time is None:
        return None
    state = _STATES.get(row.get("marketState"), "closed")
    extended = number("preMarketPrice" if state == "pre" else "postMarketPrice") if state != "open" else None
    # `earningsTimestamp` can be the last report; the next one is then at `earningsTimestampStart`.
    coming, known = moment("earningsTimestampStart"), moment("earningsTimestamp")
    estimated = bool(row.get("isEarningsDateEstimate"))
    reports = {known: estimated and known > now} if known else {}
    if coming and (known is None or (coming - known).days > 35):
        reports[coming] = estimated or moment("earningsTimestampEnd") not in (None, coming)
    exchange, moved = text("fullExchangeName"), number("regularMarketChange")
    previous = number("regularMarketPreviousClose")
    percent = row.get("regularMarketChangePercent")
    if previous is None and isinstance(percent, int | float) and percent > -100:
        previous = price / (1 + percent / 100)
    return Quote(
        symbol=row["symbol"],
        price=price,
        time=time,
        fetched=now,
        previous_close=previous,
        day_ago=price - moved if moved and row.get("quoteType") == "CRYPTOCURRENCY" else None,
        currency=text("currency"),
        name=text("longName") or text("shortName"),
        kind=text("quoteType"),
        exchange=_EXCHANGES.get(exchange or "", exchange),
        timezone=ZoneInfo(text("exchangeTimezoneName") or "UTC").key,
        state=state,
        delay=int(number("exchangeDataDelayedBy") or 0),
        extended=extended,
        low=number("regularMarketDayLow"),
        high=number("regularMarketDayHigh"),
        volume=number("regularMarketVolume"),
        reports=tuple(reports.items()),
    )

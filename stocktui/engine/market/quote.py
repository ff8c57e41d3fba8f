"""A symbol's latest price."""

import math
from datetime import UTC, date, datetime
from typing import Any, Literal
from zoneinfo import ZoneInfo

import msgspec

from stocktui.engine.text import plain

State = Literal["pre", "open", "post", "closed"]
_STATES: dict[Any, State] = {"PRE": "pre", "REGULAR": "open", "POST": "post"}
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
    if (
        previous is None
        and isinstance(percent := row.get("regularMarketChangePercent"), int | float)
        and percent > -100
    ):
        previous = price / (1 + percent / 100)
    return Quote(
        symbol=row["symbol"],
        price=price,
        time=time,
        fetched=now,
        previous_close=_in_unit_of(price, previous, text("currency")),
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


HUNDREDTHS = {"GBp": "GBP", "GBX": "GBP", "ZAc": "ZAR", "ILA": "ILS", "USX": "USD"}
"""Units that are a hundredth of a currency."""
_EITHER = {*HUNDREDTHS, *HUNDREDTHS.values()} - {"USD", "USX"}  # Those that vendors mix up.


def unit_factor(quote: Quote, before: float | None, unit: str | None) -> float:
    """What brings a quote into the `unit` of the price known `before`, if Yahoo has slipped out of it."""
    now, unit = quote.currency, unit or quote.currency
    if now not in _EITHER or unit is None or HUNDREDTHS.get(now, now) != HUNDREDTHS.get(unit, unit):
        return 1
    factor = 100 if unit in HUNDREDTHS else 0.01
    relabelled = (now in HUNDREDTHS) != (unit in HUNDREDTHS)
    if relabelled and not _near(quote.price, before):
        return factor
    return factor if _near(quote.price * factor, before) else 1


def following(quote: Quote, before: float | None, unit: str | None, split: float) -> Quote:
    """In the unit known `before`, with a previous close that allows for a `split` on its day."""
    factor, previous = unit_factor(quote, before, unit), quote.previous_close
    if (
        previous
        and previous * quote.price > 0
        and abs(math.log(previous / split / quote.price)) < abs(math.log(previous / quote.price))
    ):
        previous /= split
    same_money = unit in _EITHER and HUNDREDTHS.get(unit, unit) == HUNDREDTHS.get(
        quote.currency or "", quote.currency
    )
    return msgspec.structs.replace(
        quote,
        price=quote.price * factor,
        previous_close=previous and previous * factor,
        extended=quote.extended and quote.extended * factor,
        low=quote.low and quote.low * factor,
        high=quote.high and quote.high * factor,
        currency=unit if same_money else quote.currency,
    )


def as_split(ratio: float) -> float | None:
    """The split, such as 4, 3/2 or 1/10, that a ratio of two prices is too close to for chance."""
    size = max(abs(ratio), 1 / abs(ratio))
    for shares in (1, 2, 3, 4):
        simple = round(size * shares) / shares
        if abs(simple / size - 1) < 0.002 and simple not in (1, 100):
            return simple if abs(ratio) > 1 else 1 / simple
    return None


def _in_unit_of(price: float, previous: float | None, currency: str | None) -> float | None:
    """Yahoo at times gives one of the two in pence and the other in pounds."""
    if previous and currency in _EITHER:
        return next(
            (previous * factor for factor in (100, 0.01) if _near(previous * factor, price)), previous
        )
    return previous


def _near(price: float, other: float | None) -> bool:
    return other is not None and math.isclose(price, other, rel_tol=0.3)

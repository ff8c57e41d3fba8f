"""A row of Yahoo's quote route, as a Quote."""

import math
from datetime import UTC, datetime, timedelta
from typing import Any

from stocktui.engine.market.quote import MarketState, Quote, zone
from stocktui.engine.market.sources.yahoo_facts import read_figures
from stocktui.engine.runtime.text import plain

YAHOO = "Yahoo"
_LATEST = 4e9  # Seconds since 1970. A later time is in some other unit.
_POST_MARKET = timedelta(hours=4)
_STATES: dict[Any, MarketState] = {"PRE": "pre", "REGULAR": "open", "POST": "post"}
_EXCHANGES = {
    "NasdaqGS": "NASDAQ",
    "NasdaqGM": "NASDAQ",
    "NasdaqCM": "NASDAQ",
    "CCC": "Crypto",
    "CCY": "Forex",
}


def read_quote(row: dict[str, Any], now: datetime) -> Quote | None:
    """The quote, or None if the row has no sound price and time. Every field can be absent."""

    def number(field: str) -> float | None:
        value = row.get(field)
        return float(value) if isinstance(value, int | float) and math.isfinite(value) and value else None

    def moment(field: str) -> datetime | None:
        seconds = number(field)
        return datetime.fromtimestamp(seconds, UTC) if seconds and 0 < seconds < _LATEST else None

    def text(field: str) -> str | None:
        return plain(value) if isinstance(value := row.get(field), str) else None

    price, time = number("regularMarketPrice"), moment("regularMarketTime")
    if price is None or time is None:
        return None
    state = _STATES.get(text("marketState"), "closed")
    hours = "preMarket" if state == "pre" else "postMarket"
    extended = number(f"{hours}Price") if state != "open" else None
    extended_time = moment(f"{hours}Time") or (now if state == "pre" else min(now, time + _POST_MARKET))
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
        source=YAHOO,
        previous_close=previous,
        day_ago=price - moved if moved and row.get("quoteType") == "CRYPTOCURRENCY" else None,
        currency=text("currency"),
        name=text("longName") or text("shortName"),
        kind=text("quoteType"),
        exchange=_EXCHANGES.get(exchange or "", exchange),
        timezone=_zone_name(text("exchangeTimezoneName")),
        state=state,
        delay=int(number("exchangeDataDelayedBy") or 0),
        extended=extended,
        extended_time=extended_time if extended else None,
        open=number("regularMarketOpen"),
        low=number("regularMarketDayLow"),
        high=number("regularMarketDayHigh"),
        volume=number("regularMarketVolume"),
        reports=tuple(reports.items()),
        decimals=hint if isinstance(hint := row.get("priceHint"), int) and 0 <= hint <= 12 else None,
        figures=read_figures(row),
    )


def _zone_name(name: str | None) -> str:
    try:
        return zone(name or "UTC").key
    except ValueError:
        return "UTC"

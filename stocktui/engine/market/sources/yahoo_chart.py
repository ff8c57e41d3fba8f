"""yfinance's price history, as bars."""

import json
from collections.abc import Mapping
from dataclasses import replace
from datetime import date, datetime, timedelta, tzinfo
from typing import TYPE_CHECKING, Any

import numpy as np

from stocktui.engine.market import intervals
from stocktui.engine.market.bars import PRICES, Bars
from stocktui.engine.market.sources.protocol import SETTLING, FetchedBars, TradingHours
from stocktui.engine.market.sources.yahoo_quote import YAHOO, read_quote
from stocktui.errors import SourceError

if TYPE_CHECKING:
    import pandas as pd


def read_chart(
    symbol: str, interval: str, frame: "pd.DataFrame", meta: Mapping[str, Any], body: bytes, now: datetime
) -> FetchedBars:
    """The bars, splits, hours and quote in a chart. `body` is the answer itself, for what yfinance drops.

    The quote has no previous close, since Yahoo's `chartPreviousClose` is not yesterday's.
    """
    given = meta.get("dataGranularity") or interval
    if intervals.seconds(given) > intervals.seconds(interval):
        raise SourceError(f"{given} bars were sent in place of {interval} ones")
    index: Any = frame.index
    intraday = intervals.is_intraday(interval)
    times = (index.tz_convert("UTC") if intraday else index).tz_localize(None) if len(frame) else index
    columns = {name: frame[name.title()].to_numpy(np.float64) for name in (*PRICES, "volume")}
    bars = Bars.of(symbol, interval, times.to_numpy(), dividend=frame["Dividends"].to_numpy(), **columns)
    ratios = frame["Stock Splits"].to_numpy()
    splits = [(index[row].date(), float(ratios[row])) for row in np.flatnonzero(ratios > 0)]

    session = (meta.get("currentTradingPeriod") or {}).get("regular") or {}
    start, end, traded = session.get("start"), session.get("end"), meta.get("regularMarketTime")
    hours = None
    if len(bars) and isinstance(start, datetime) and isinstance(end, datetime):
        hours = TradingHours(start.astimezone(index.tz), end.astimezone(index.tz))
        running = now < end or (now < end + SETTLING and (traded is None or traded < end))
        if intraday:
            running &= index[-1] + timedelta(seconds=intervals.seconds(interval)) > min(now, traded or now)
        bars = replace(bars, unfinished=running and index[-1].date() >= start.date())
    fields = ("currency", "longName", "shortName", "fullExchangeName", "exchangeTimezoneName")
    figures = ("Price", "Volume", "DayHigh", "DayLow")
    row = {
        field: meta.get(field) for field in (*fields, "priceHint", *(f"regularMarket{f}" for f in figures))
    } | {
        "symbol": symbol,
        "quoteType": meta.get("instrumentType"),
        "regularMarketTime": traded.timestamp() if isinstance(traded, datetime) else traded,
        "marketState": "REGULAR" if bars.unfinished else "CLOSED",
    }
    units = _dividend_units(body, index.tz) if bars.dividend.any() else {}
    return FetchedBars(replace(bars, source=YAHOO), splits, hours, read_quote(row, now), units)


def _dividend_units(body: bytes, zone: tzinfo) -> dict[date, str]:
    if body.count(b'"currency"') < 2:  # The first is the listing's.
        return {}
    events = json.loads(body)["chart"]["result"][0].get("events", {}).get("dividends", {}).values()
    return {
        datetime.fromtimestamp(each["date"], zone).date(): each["currency"]
        for each in events
        if each.get("currency")
    }

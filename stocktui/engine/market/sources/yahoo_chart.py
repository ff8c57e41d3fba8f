"""yfinance's price history, as bars."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from typing import TYPE_CHECKING, Any

import numpy as np

from stocktui.engine.market import intervals
from stocktui.engine.market.bars import PRICES, Bars
from stocktui.engine.market.quote import Quote, from_yahoo
from stocktui.errors import SourceError

if TYPE_CHECKING:
    import pandas as pd

SETTLING = timedelta(minutes=25)
"""How long after the bell a delayed feed or a closing auction can still change the day's bar."""


@dataclass(frozen=True)
class FetchedBars:
    bars: Bars  # Not yet cleaned.
    splits: list[tuple[date, float]]
    has_hours: bool  # Yahoo said when the session ends, which tells whether the last bar is finished.
    quote: Quote | None  # With no previous close: Yahoo's `chartPreviousClose` is not yesterday's.

    @classmethod
    def read(
        cls, symbol: str, interval: str, frame: "pd.DataFrame", meta: Mapping[str, Any], now: datetime
    ) -> "FetchedBars":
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
        has_hours = False
        if len(bars) and isinstance(start, datetime) and isinstance(end, datetime):
            has_hours = True
            running = now < end or (now < end + SETTLING and (traded is None or traded < end))
            if intraday:
                running &= index[-1] + timedelta(seconds=intervals.seconds(interval)) > min(
                    now, traded or now
                )
            bars = replace(bars, unfinished=running and index[-1].date() >= start.date())
        fields = ("currency", "longName", "shortName", "fullExchangeName", "exchangeTimezoneName")
        row = {field: meta.get(field) for field in (*fields, "regularMarketPrice", "regularMarketVolume")} | {
            "symbol": symbol,
            "quoteType": meta.get("instrumentType"),
            "regularMarketTime": traded.timestamp() if isinstance(traded, datetime) else traded,
            "marketState": "REGULAR" if bars.unfinished else "CLOSED",
        }
        return cls(bars, splits, has_hours, from_yahoo(row, now))

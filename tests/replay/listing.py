"""What the stand-in knows of a symbol, and made-up bars for it."""

import time
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cache

import exchange_calendars
import numpy as np
import pandas as pd

ZONE = "America/New_York"


@cache
def recent_sessions():
    last = datetime.now(UTC).date() - timedelta(days=2)
    sessions = exchange_calendars.get_calendar("XNYS", start="1995").sessions
    return pd.DatetimeIndex(sessions[sessions <= str(last)].values).as_unit("us")


def walk(days=400, seed=0, end=None, start=100.0):
    """Daily bars of a random walk: on weekdays up to `end`, or on New York's sessions to two days ago."""
    rng = np.random.default_rng(seed)
    index = pd.bdate_range(end=end, periods=days) if end else recent_sessions()[-days:]
    close = (start * np.exp(rng.normal(0, 0.015, days).cumsum())).round(2)
    opened = (np.append(start, close[:-1]) * np.exp(rng.normal(0, 0.004, days))).round(2)
    spread = np.exp(abs(rng.normal(0, 0.006, days)))
    columns = {
        "open": opened,
        "high": (np.maximum(opened, close) * spread).round(2),
        "low": (np.minimum(opened, close) / spread).round(2),
        "close": close,
        "volume": rng.integers(1_000_000, 5_000_000, days),
    }
    return pd.DataFrame(columns, index.rename("date"))


@dataclass
class Listing:
    bars: pd.DataFrame
    name: str = "Example Inc."
    currency: str = "USD"
    open: bool = False  # The last bar's session is still running.
    quote: dict = field(default_factory=dict)  # Overrides fields of the quote.
    splits: dict = field(default_factory=dict)  # Day: ratio.
    dividends: dict = field(default_factory=dict)
    reports: list = field(default_factory=list)  # Past earnings, as naive New York times.
    news: list = field(default_factory=list)  # (published, title)
    past_news: list = field(default_factory=list)  # The same, as Google News has them.
    profile: dict | None = None  # The modules of quoteSummary. With none, it has a description alone.
    zone: str = ZONE
    opens: str = "9h30min"  # Local time. A session lasts six and a half hours.
    dividend_currency: str | None = None
    elsewhere: pd.DataFrame | None = None  # Its bars as Nasdaq and Cboe have them. With none, they are down.
    expiries: list | None = None  # Of its options. By default the eight Fridays after its last bar.
    volatility: float = 0.25  # That they are priced at. With 0 they have no bids, as before the open.

    def stamps(self, days):
        local = pd.DatetimeIndex(days) + pd.Timedelta(self.opens)
        return local.tz_localize(self.zone).as_unit("s").asi8.tolist()

    def session(self):
        start = self.stamps(self.bars.index[-1:])[0]
        return (start, max(start + 23_400, int(time.time()) + 3600)) if self.open else (start, start + 23_400)

    def traded(self):
        return self.session()[0] + 600 if self.open else self.session()[1]


def within_days(days, minutes):
    """Intraday bars that wander from each day's open to its close."""
    count = -(-390 // minutes)
    frames = []
    for start, day in days.iterrows():
        noise = np.append(
            0, np.random.default_rng(start).normal(0, day.close * 0.01 / count**0.5, count).cumsum()
        )
        path = np.linspace(day.open, day.close - noise[-1], count + 1) + noise
        high, low = np.maximum(path[:-1], path[1:]), np.minimum(path[:-1], path[1:])
        columns = {
            "open": path[:-1],
            "high": high,
            "low": low,
            "close": path[1:],
            "volume": day.volume // count,
        }
        frames.append(pd.DataFrame(columns, start + 60 * minutes * np.arange(count)))
    return pd.concat(frames)

"""A stand-in for Yahoo and the feeds on loopback, so that the real yfinance and parsers run in tests.

To try the app against price files: `python -m tests.replay FILE...`, and set the variable that it prints.
"""

import contextlib
import json
import sys
import threading
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit
from xml.sax.saxutils import escape

import numpy as np
import pandas as pd

ZONE = "America/New_York"
MINUTES = {"1m": 1, "2m": 2, "5m": 5, "15m": 15, "1h": 60}


def walk(days=400, seed=0, end=None, start=100.0):
    """Daily bars of a random walk, up to the last weekday before today."""
    rng = np.random.default_rng(seed)
    index = pd.bdate_range(end=end or datetime.now(UTC).date() - timedelta(days=2), periods=days)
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

    def session(self):
        start = stamps(self.bars.index[-1:], "9h30min")[0]
        return (start, int(time.time()) + 3600) if self.open else (start, start + 23_400)

    def traded(self):
        return self.session()[0] + 600 if self.open else self.session()[1]


def stamps(days, offset):
    return (pd.DatetimeIndex(days) + pd.Timedelta(offset)).tz_localize(ZONE).as_unit("s").asi8.tolist()


def rss(items, title="Feed"):
    entries = "".join(
        f"<item><title>{escape(text)}</title><link>https://example.org/{number}</link>"
        f"<pubDate>{format_datetime(published)}</pubDate></item>"
        for number, (published, text) in enumerate(items)
    )
    return f'<?xml version="1.0"?><rss version="2.0"><channel><title>{title}</title>{entries}</channel></rss>'


class Replay(ThreadingHTTPServer):
    """`answers` maps part of an address to a (status, body), or to "hang", "cut", "drop" or "endless"."""

    daemon_threads = True

    def __init__(self, port=0):
        super().__init__(("127.0.0.1", port), Handler)
        self.listings, self.answers, self.requests = {}, {}, []
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.stopped = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def stop(self):
        self.stopped.set()
        self.shutdown()
        self.server_close()

    def asked(self, part):
        return [address for address in self.requests if part in address]

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)

    def answer(self, path, query, body):
        if path.endswith("/getcrumb"):
            return 200, "crumb"
        if "/v8/finance/chart/" in path:
            return self.chart(path.partition("/chart/")[2], query)
        if path.endswith("/v7/finance/quote"):
            rows = [self.quote(symbol) for symbol in query["symbols"].split(",") if symbol in self.listings]
            return 200, {"quoteResponse": {"result": rows, "error": None}}
        if path.endswith("/v1/finance/search"):
            return 200, {"quotes": self.search(query["q"].lower())}
        if path.startswith("/nexus-finance"):
            return 200, self.news(
                json.loads(body)["variables"]["listInput"]["queryVariables"]["tickerSymbol"][0]
            )
        if path.endswith("/calendar/earnings"):
            return 200, self.earnings(query["symbol"])
        if "/rss" in path:
            return 200, rss([])
        if "stocktwits" in path:
            return 200, {"messages": []}
        return 404, ""

    def quote(self, symbol):
        listing = self.listings[symbol]
        closes = listing.bars["close"].dropna()
        return {
            "symbol": symbol,
            "quoteType": "EQUITY",
            "longName": listing.name,
            "currency": listing.currency,
            "fullExchangeName": "NasdaqGS",
            "exchangeTimezoneName": ZONE,
            "marketState": "REGULAR" if listing.open else "CLOSED",
            "regularMarketPrice": closes.iloc[-1],
            "regularMarketPreviousClose": closes.iloc[-2],
            "regularMarketVolume": int(listing.bars["volume"].fillna(0).iloc[-1]),
            "regularMarketTime": listing.traded(),
        } | listing.quote

    def search(self, text):
        return [
            {"symbol": symbol, "longname": listing.name, "exchDisp": "NASDAQ", "typeDisp": "Equity"}
            for symbol, listing in self.listings.items()
            if text in f"{symbol} {listing.name}".lower()
        ]

    def chart(self, symbol, query):
        if symbol not in self.listings:
            error = {"code": "Not Found", "description": "No data found, symbol may be delisted"}
            return 404, {"chart": {"result": None, "error": error}}
        listing = self.listings[symbol]
        bars = listing.bars.set_axis(stamps(listing.bars.index, "9h30min"))
        if query["interval"] in MINUTES:
            bars = within_days(bars.tail(10), MINUTES[query["interval"]])
        if "period1" in query:
            bars = bars.loc[int(query["period1"]) : int(query["period2"]) - 1]
        else:
            bars = bars.tail({"1d": 1, "5d": 5}[query["range"]])
        start, end = listing.session()
        period = {"timezone": "EST", "start": start, "end": end, "gmtoffset": -18000}
        meta = self.quote(symbol) | {
            "instrumentType": "EQUITY",
            "priceHint": 2,
            "validRanges": ["1d", "5d", "max"],
            "currentTradingPeriod": dict.fromkeys(("pre", "regular", "post"), period),
        }

        def events(days, describe):
            dated = zip(stamps(list(days), "9h30min"), days.values(), strict=True)
            return {at: {"date": at} | describe(value) for at, value in dated if at in bars.index}

        listed = {
            "splits": events(listing.splits, lambda ratio: {"numerator": ratio, "denominator": 1}),
            "dividends": events(listing.dividends, lambda amount: {"amount": amount}),
        }
        columns = bars.astype(object).where(bars.notna(), None).to_dict("list")
        result = {
            "meta": meta,
            "events": {kind: found for kind, found in listed.items() if found},
            "indicators": {"quote": [columns if len(bars) else {}]},
        } | ({"timestamp": bars.index.tolist()} if len(bars) else {})
        return 200, {"chart": {"result": [result], "error": None}}

    def news(self, symbol):
        stories = self.listings[symbol].news if symbol in self.listings else []
        assets = [
            {
                "__typename": "Story",
                "title": title,
                "contentAttributes": {
                    "publishTime": f"{published:%Y-%m-%dT%H:%M:%SZ}",
                    "canonicalUrl": f"https://example.org/{symbol}/{number}",
                    "provider": {"displayName": "Example Wire"},
                },
            }
            for number, (published, title) in enumerate(stories)
        ]
        return {
            "data": {"lightyearList": {"main": {"edges": [{"node": {"asset": asset}} for asset in assets]}}}
        }

    def earnings(self, symbol):
        reports = self.listings[symbol].reports if symbol in self.listings else []
        rows = "".join(
            f"<tr><td>{symbol}</td><td>-</td><td>{at:%B %d, %Y at %I %p} EST</td></tr>" for at in reports
        )
        return (
            f"<table><tr><th>Symbol</th><th>Company</th><th>Earnings Date</th></tr>{rows}</table>"
            if rows
            else ""
        )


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


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(self.path)
        answer = next((answer for part, answer in self.server.answers.items() if part in self.path), None)
        if answer == "hang":
            self.server.stopped.wait(60)
        elif answer == "cut":
            self.send(200, b'{"chart": {"res', length=1000)
        elif answer == "endless":
            self.send(200, b"<rss>", length=10**12)
            with contextlib.suppress(OSError):
                for _ in range(1000):
                    self.wfile.write(b"<item/>" * 10_000)
        elif answer != "drop":
            self.send(
                *answer or self.server.answer(unquote(address.path), dict(parse_qsl(address.query)), body)
            )

    do_POST = do_GET

    def send(self, status, body, length=None):
        body = json.dumps(body) if isinstance(body, dict) else body
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        self.send_header("Content-Length", str(length or len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    server = Replay()
    for path in map(Path, sys.argv[1:]):
        symbol = path.name.removesuffix(".gz").removesuffix(".csv")
        server.listings[symbol] = Listing(pd.read_csv(path, index_col="date", parse_dates=True), symbol)
    print(f"STOCKTUI_UPSTREAM={server.url}", flush=True)
    server.stopped.wait()

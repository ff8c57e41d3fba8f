"""The stand-in's routes, and the ways in which they can fail."""

import contextlib
import json
import re
import sys
import threading
import zlib
from datetime import UTC, date, datetime, timedelta
from email.utils import format_datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit
from xml.sax.saxutils import escape
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd

from tests.replay.listing import within_days
from tests.replay.options import options

PACIFIC = ZoneInfo("America/Los_Angeles")
MINUTES = {"1m": 1, "2m": 2, "5m": 5, "15m": 15, "1h": 60}


def refusal(why):
    return {"finance": {"result": None, "error": {"code": "Unauthorized", "description": why}}}


def rss(items, title="Feed"):
    entries = "".join(
        f"<item><title>{escape(text)}</title><link>https://example.org/{number}</link>"
        f"<pubDate>{format_datetime(published)}</pubDate></item>"
        for number, (published, text) in enumerate(items)
    )
    return f'<?xml version="1.0"?><rss version="2.0"><channel><title>{title}</title>{entries}</channel></rss>'


class Replay(ThreadingHTTPServer):
    """`answers` maps part of an address to a (status, body), or to "hang", "cut", "drop" or "endless".

    A list of those is used up one request at a time. As at Yahoo, the crumb takes the cookie, and the routes
    for many quotes and for options take both.
    """

    daemon_threads = True

    def __init__(self, port=0):
        super().__init__(("127.0.0.1", port), Handler)
        self.listings, self.answers, self.requests = {}, {}, []
        self.crumb = "first"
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

    def override(self, address):
        for part, answer in list(self.answers.items()):
            if part in address and answer:
                return answer.pop(0) if isinstance(answer, list) else answer
        return None

    def answer(self, path, query, body, cookie):
        if path.endswith("/getcrumb"):
            return (200, self.crumb) if cookie else (401, refusal("Invalid Cookie"))
        if "/v7/finance/" in path and not (cookie and query.get("crumb") == self.crumb):
            return 401, refusal("Invalid Crumb")
        if path.endswith("/screener/predefined/saved"):
            allowed = cookie and query.get("crumb") == self.crumb
            return self.screen(query) if allowed else (401, refusal("Invalid Crumb"))
        if "/quoteSummary/" in path:
            allowed = cookie and query.get("crumb") == self.crumb
            return (
                self.profile(path.rpartition("/")[2], query) if allowed else (401, refusal("Invalid Crumb"))
            )
        if path.startswith("/api.nasdaq.com"):
            return self.nasdaq(path.split("/")[-2].replace(".", "-"), query)
        if path.startswith("/cdn-api.cboe.com"):
            return self.cboe(path.split("/")[-1].removesuffix(".json").replace(".", "-"))
        if "/v8/finance/chart/" in path:
            return self.chart(path.partition("/chart/")[2], query)
        if path.endswith("/v7/finance/quote"):
            rows = [self.quote(symbol) for symbol in query["symbols"].split(",") if symbol in self.listings]
            return 200, {"quoteResponse": {"result": rows, "error": None}}
        if "/v7/finance/options/" in path:
            symbol = path.partition("/options/")[2]
            found = (
                [options(self.listings[symbol], self.quote(symbol), query)] if symbol in self.listings else []
            )
            return 200, {"optionChain": {"result": found, "error": None}}
        if path.endswith("/v1/finance/search"):
            return 200, {"quotes": self.search(query["q"].lower())}
        if path.startswith("/nexus-finance"):
            return 200, self.news(
                json.loads(body)["variables"]["listInput"]["queryVariables"]["tickerSymbol"][0]
            )
        if path.endswith("/calendar/earnings"):
            return 200, self.earnings(query["symbol"])
        if path.startswith("/news.google.com") and "after:" in query["q"]:
            return 200, self.google_window(query["q"])
        if path.endswith("/fredgraph.csv"):
            step = "QS" if query["id"] == "GDPC1" else "MS"
            days = pd.date_range("2000-01-01", datetime.now(), freq=step)[:-1]
            levels = 100 + np.random.default_rng(0).normal(0.2, 0.2, len(days)).cumsum()
            return 200, pd.Series(levels, days.rename("observation_date"), name=query["id"]).to_csv()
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
            "exchangeTimezoneName": listing.zone,
            "marketState": "REGULAR" if listing.open else "CLOSED",
            "regularMarketPrice": closes.iloc[-1],
            "regularMarketPreviousClose": closes.iloc[-2],
            "regularMarketVolume": int(listing.bars["volume"].fillna(0).iloc[-1]),
            "regularMarketTime": listing.traded(),
        } | listing.quote

    def screen(self, query):
        sign = {"day_gainers": 1, "day_losers": -1}.get(query["scrIds"], 0)

        def move(row):
            return sign * (row["regularMarketPrice"] / row["regularMarketPreviousClose"] - 1)

        rows = [row for row in map(self.quote, self.listings) if row["quoteType"] == "EQUITY"]
        rows = sorted((row for row in rows if not sign or move(row) > 0.03), key=move, reverse=True)
        return 200, {"finance": {"result": [{"quotes": rows[: int(query["count"])]}], "error": None}}

    def profile(self, symbol, query):
        listing = self.listings.get(symbol)
        if not listing or listing.profile == {}:
            return 404, {"quoteSummary": {"result": None, "error": {"code": "Not Found"}}}
        described = {"sector": "Technology", "longBusinessSummary": f"{listing.name} makes things."}
        modules = listing.profile or {"assetProfile": described}
        asked = {name: modules[name] for name in query["modules"].split(",") if name in modules}
        return 200, {"quoteSummary": {"result": [asked], "error": None}}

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
        bars = listing.bars.set_axis(listing.stamps(listing.bars.index))
        if query["interval"] in MINUTES:
            bars = within_days(bars.tail(10), MINUTES[query["interval"]])
        if "period1" in query:
            bars = bars.loc[int(query["period1"]) : int(query["period2"]) - 1]
        else:
            bars = bars.tail({"1d": 1, "5d": 5}[query["range"]])
        start, end = listing.session()
        period = {"timezone": "EST", "start": start, "end": end, "gmtoffset": -18000}
        meta = self.quote(symbol) | {
            "instrumentType": listing.quote.get("quoteType", "EQUITY"),
            "priceHint": listing.quote.get("priceHint", 2),
            "validRanges": ["1d", "5d", "max"],
            "currentTradingPeriod": dict.fromkeys(("pre", "regular", "post"), period),
        }

        def events(days, describe):
            dated = zip(listing.stamps(list(days)), days.values(), strict=True)
            return {at: {"date": at} | describe(value) for at, value in dated if at in bars.index}

        paid_in = {"currency": listing.dividend_currency} if listing.dividend_currency else {}
        listed = {
            "splits": events(listing.splits, lambda ratio: {"numerator": ratio, "denominator": 1}),
            "dividends": events(listing.dividends, lambda amount: {"amount": amount} | paid_in),
        }
        columns = bars.astype(object).where(bars.notna(), None).to_dict("list")
        result = {
            "meta": meta,
            "events": {kind: found for kind, found in listed.items() if found},
            "indicators": {"quote": [columns if len(bars) else {}]},
        } | ({"timestamp": bars.index.tolist()} if len(bars) else {})
        return 200, {"chart": {"result": [result], "error": None}}

    def nasdaq(self, symbol, query):
        listing = self.listings.get(symbol)
        if listing and listing.elsewhere is None:
            return 503, ""
        if not listing or query["assetclass"] != (
            "etf" if listing.quote.get("quoteType") == "ETF" else "stocks"
        ):
            return 200, {"data": None, "status": {"rCode": 400}}
        rows = [
            {name: f"${bar[name]:,.4f}" for name in ("open", "high", "low", "close")}
            | {"date": f"{day:%m/%d/%Y}", "volume": f"{bar['volume']:,.0f}"}
            for day, bar in listing.elsewhere.loc[query["fromdate"] : query["todate"]][::-1].iterrows()
        ]
        return 200, {"data": {"tradesTable": {"rows": rows or None}}, "status": {"rCode": 200}}

    def cboe(self, symbol):
        if symbol not in self.listings:
            return 403, "<Error><Code>AccessDenied</Code></Error>"
        if (bars := self.listings[symbol].elsewhere) is None:
            return 503, ""
        trade = {"current_price": bars["close"].iloc[-1], "prev_day_close": bars["close"].iloc[-2]}
        return 200, {"data": trade | {"last_trade_time": f"{bars.index[-1]:%Y-%m-%d}T15:59:59"}}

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

    def google_window(self, words):
        """At most 100 stories of the days asked for. Old ones are stamped midnight in California."""
        first, end = (date.fromisoformat(day) for day in re.findall(r"(?:after|before):(\S+)", words))
        stories = []
        for symbol, listing in self.listings.items():
            if symbol in words or re.match(r"\w*", listing.name)[0].lower() in words.lower():
                for published, title in listing.past_news:
                    midnight = published.astimezone(PACIFIC).replace(hour=0, minute=0, second=0)
                    old = datetime.now(UTC) - published > timedelta(days=8)
                    if first <= midnight.date() < end:
                        stories.append((midnight.astimezone(UTC) if old else published, f"{title} - Reuters"))
        return rss(sorted(stories, key=lambda story: zlib.crc32(story[1].encode()))[:100], "Reuters")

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


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(self.path)
        answer = self.server.override(self.path)
        if answer == "hang":
            self.server.stopped.wait(60)
        elif answer == "cut":
            self.send(200, b'{"chart": {"res', length=1000)
        elif answer == "endless":
            self.send(200, b"<rss>", length=10**12)
            with contextlib.suppress(OSError):
                for _ in range(1000):
                    self.wfile.write(b"<item/>" * 10_000)
        elif answer is None and self.path.startswith("/fc.yahoo.com"):
            self.send(404, "", cookie="A3=granted; Path=/; Max-Age=31557600")
        elif answer != "drop":
            asked = (unquote(address.path), dict(parse_qsl(address.query)), body)
            self.send(*answer or self.server.answer(*asked, "A3=granted" in self.headers.get("Cookie", "")))

    do_POST = do_GET

    def send(self, status, body, length=None, cookie=None):
        body = json.dumps(body) if isinstance(body, dict) else body
        body = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        self.send_header("Content-Length", str(length or len(body)))
        if cookie:
            self.send_header("Set-Cookie", cookie)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass

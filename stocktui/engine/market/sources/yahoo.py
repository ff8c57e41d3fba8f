"""Yahoo Finance through yfinance, which by default hides errors and caches failures."""

import json
import logging
import threading
from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime, timedelta
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec.structs import replace

from stocktui.engine.market.quote import Quote, SymbolMatch
from stocktui.engine.market.sources.protocol import FetchedBars, NotListed
from stocktui.engine.market.sources.yahoo_quote import YAHOO, read_quote
from stocktui.engine.market.symbols import hint
from stocktui.engine.runtime import limits
from stocktui.engine.runtime.context import Context
from stocktui.engine.runtime.text import plain
from stocktui.engine.runtime.upstream import Outage, RateLimited, Service, Upstream
from stocktui.errors import SourceError

if TYPE_CHECKING:
    from stocktui.engine.runtime.http import HttpSession

T = TypeVar("T")


class Yahoo:
    """A `PriceSource` that also has a symbol search, past earnings dates and news."""

    name = YAHOO
    batch = 100

    def __init__(self, context: Context, upstream: Upstream) -> None:
        self._context = context
        self._prices = upstream.service(YAHOO, "prices")
        # Other hosts, which fail apart from prices.
        self._news = upstream.service("Yahoo news", "news")
        self._calendar = upstream.service("Yahoo earnings", "earnings")
        self._session: HttpSession | None = None
        self._lock = threading.Lock()

    @property
    def paused(self) -> bool:
        return self._prices.paused

    def quotes(self, symbols: Sequence[str]) -> list[Quote]:
        def request(yf: Any) -> list[Quote]:
            # yfinance has no public call for many quotes; this route lends its cookie and crumb.
            answer = yf.data.YfData(session=self._session).get_raw_json(
                "https://query1.finance.yahoo.com/v7/finance/quote",
                params={"symbols": ",".join(symbols), "formatted": "false"},
            )
            rows = (row for row in answer["quoteResponse"]["result"] if row.get("symbol") in symbols)
            return [quote for row in rows if (quote := read_quote(row, self._context.now()))]

        try:
            return self._call(self._prices, request)
        except Outage:
            raise
        except SourceError:  # Charts still answer when that route does not.
            return [quote for symbol in symbols if (quote := self._quote_from_chart(symbol))]

    def bars(self, symbol: str, interval: str, since: date | None, timezone: str | None) -> FetchedBars:
        return self._chart(
            symbol, interval, timezone, **{"start": str(since)} if since else {"period": "max"}
        )

    def search(self, query: str) -> list[SymbolMatch]:
        def request(yf: Any) -> list[SymbolMatch]:
            found = yf.Search(query, news_count=0, lists_count=0, session=self._session).quotes
            return [
                SymbolMatch(
                    plain(row["symbol"]),
                    plain(row.get("longname") or row.get("shortname") or ""),
                    plain(row.get("exchDisp") or ""),
                    plain(row.get("typeDisp") or ""),
                )
                for row in found
                if row.get("quoteType") != "OPTION"
            ]

        return self._call(self._prices, request)

    def earnings_times(self, symbol: str) -> list[datetime]:
        """Past earnings reports, as far as Yahoo's calendar page lists them."""

        def request(yf: Any) -> list[datetime]:
            table = self._ticker(yf, symbol).get_earnings_dates(limit=100)
            times = [] if table is None else [time.to_pydatetime().astimezone(UTC) for time in table.index]
            return sorted(time for time in times if time < self._context.now())

        return self._call(self._calendar, request)

    def news(self, symbol: str, read: Callable[[list[dict[str, Any]]], T]) -> T:
        # A Ticker keeps its first answer for ever, so each poll has a new one.
        return self._call(self._news, lambda yf: read(self._ticker(yf, symbol).get_news(count=20)))

    def _chart(self, symbol: str, interval: str, timezone: str | None, **span: str) -> FetchedBars:
        def request(yf: Any) -> FetchedBars:
            from stocktui.engine.market.sources.yahoo_chart import read_chart

            if timezone:
                yf.cache.get_tz_cache().store(symbol, timezone)
            ticker = self._ticker(yf, symbol)
            try:
                frame = ticker.history(interval=interval, auto_adjust=False, **span)
            except yf.exceptions.YFTickerMissingError as error:
                raise NotListed(f"Yahoo has no {interval} prices for it{hint(symbol)}") from error
            return read_chart(symbol, interval, frame, ticker.get_history_metadata(), self._context.now())

        return self._call(self._prices, request)

    def _quote_from_chart(self, symbol: str) -> Quote | None:
        from stocktui.engine.market.cleaning import clean

        try:
            bars, splits, _, quote = self._chart(symbol, "1d", None, period="5d")
        except NotListed:
            return None
        if quote is None:
            return None
        earlier = clean(bars, splits=splits, price=quote.price).between(end=quote.day - timedelta(1))
        return replace(quote, previous_close=float(earlier.close[-1]) if earlier else None)

    def _ticker(self, yf: Any, symbol: str) -> Any:
        # Given an ISIN, the constructor would search for it outside the session.
        if yf.utils.is_isin(symbol):
            raise NotListed("that is an ISIN: search for it to find its symbol")
        return yf.Ticker(symbol, session=self._session)

    def _call(self, service: Service, request: Callable[[Any], T]) -> T:
        def explained() -> T:
            import yfinance as yf
            from curl_cffi.requests import exceptions

            from stocktui.engine.runtime.http import status_failure, transport_failure

            session = self._connect(yf)
            session.latest.status = 200
            try:
                result = request(yf)
            except yf.exceptions.YFRateLimitError as error:
                raise RateLimited from error
            except Exception as error:
                status = session.latest.status
                if isinstance(error, NotListed) and status in (200, 400, 404, 422):
                    raise
                if isinstance(error, json.JSONDecodeError | yf.exceptions.YFDataException) and status < 400:
                    raise SourceError("the answer was not market data") from error
                if isinstance(error, exceptions.RequestException) and error.code:
                    raise transport_failure(error) from error
                if status >= 400:
                    raise status_failure(status) from error
                raise
            finally:
                yf.data.YfData.cache_get.cache_clear()
            # yfinance gives some failures back as an empty answer.
            if session.latest.status >= 400 and session.latest.status != 404:
                raise status_failure(session.latest.status)
            return result

        return service.call(explained)

    def _connect(self, yf: Any) -> "HttpSession":
        from stocktui.engine.runtime.http import HttpSession

        with self._lock:
            if self._session is None:
                yf.config.debug.hide_exceptions = False
                # Their complaints become our errors. yfinance calls any empty answer a delisting.
                for library in ("yfinance", "bs4"):
                    logging.getLogger(library).setLevel(logging.CRITICAL)
                yf.set_tz_cache_location(str(self._context.home.cache / "yfinance"))
                self._session = HttpSession(self._context, limits.RESPONSE_BYTES)
                yf.data.YfData(session=self._session)
            return self._session

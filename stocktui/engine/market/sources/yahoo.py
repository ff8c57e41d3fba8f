"""Yahoo Finance through yfinance, which by default hides errors and caches failures."""

import json
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import TYPE_CHECKING, Any, TypeVar

from stocktui.engine.market import symbols
from stocktui.engine.market.quote import Quote, from_yahoo
from stocktui.engine.runtime import limits
from stocktui.engine.runtime.context import Context
from stocktui.engine.runtime.text import plain
from stocktui.engine.runtime.upstream import RateLimited, Source, Upstream
from stocktui.errors import SourceError, StocktuiError

if TYPE_CHECKING:
    from stocktui.engine.market.sources.yahoo_chart import FetchedBars
    from stocktui.engine.runtime.http import Session

T = TypeVar("T")
BATCH = 100  # Symbols in one request for quotes.


class NotListed(StocktuiError):
    """Yahoo answered, and has nothing."""


@dataclass(frozen=True)
class Match:
    symbol: str
    name: str
    exchange: str
    kind: str


class Yahoo:
    def __init__(self, context: Context, upstream: Upstream) -> None:
        self._context = context
        self.prices = upstream.source("Yahoo")
        # Other hosts, which fail apart from prices.
        self._news = upstream.source("Yahoo news")
        self._calendar = upstream.source("Yahoo earnings")
        self._session: Session | None = None
        self._lock = threading.Lock()

    def quotes(self, wanted: Sequence[str]) -> list[Quote]:
        """One request. Unknown symbols are left out."""

        def request(yf: Any) -> list[Quote]:
            # yfinance has no public call for many quotes; this route lends its cookie and crumb.
            answer = yf.data.YfData().get_raw_json(
                "https://query1.finance.yahoo.com/v7/finance/quote",
                params={"symbols": ",".join(wanted), "formatted": "false"},
            )
            rows = (row for row in answer["quoteResponse"]["result"] if row.get("symbol") in wanted)
            return [quote for row in rows if (quote := from_yahoo(row, self._context.now()))]

        return self._call(self.prices, request)

    def chart(
        self, symbol: str, interval: str, span: date | str, timezone: str | None = None
    ) -> "FetchedBars":
        """Bars from a date on, or for a period such as `max`. A known `timezone` saves a request."""

        def request(yf: Any) -> "FetchedBars":
            from stocktui.engine.market.sources.yahoo_chart import FetchedBars

            if timezone:
                yf.cache.get_tz_cache().store(symbol, timezone)
            ticker = self._ticker(yf, symbol)
            reach = {"period": span} if isinstance(span, str) else {"start": str(span)}
            try:
                frame = ticker.history(interval=interval, auto_adjust=False, **reach)
            except yf.exceptions.YFTickerMissingError as error:
                raise NotListed(f"Yahoo has no {interval} prices for it{symbols.hint(symbol)}") from error
            return FetchedBars.read(
                symbol, interval, frame, ticker.get_history_metadata(), self._context.now()
            )

        return self._call(self.prices, request)

    def search(self, query: str) -> list[Match]:
        def request(yf: Any) -> list[Match]:
            found = yf.Search(query, news_count=0, lists_count=0, session=self._session).quotes
            return [
                Match(
                    plain(row["symbol"]),
                    plain(row.get("longname") or row.get("shortname") or ""),
                    plain(row.get("exchDisp") or ""),
                    plain(row.get("typeDisp") or ""),
                )
                for row in found
                if row.get("quoteType") != "OPTION"
            ]

        return self._call(self.prices, request)

    def report_times(self, symbol: str) -> list[datetime]:
        """Past earnings reports, as far as Yahoo's calendar page lists them."""

        def request(yf: Any) -> list[datetime]:
            table = self._ticker(yf, symbol).get_earnings_dates(limit=100)
            times = [] if table is None else [time.to_pydatetime().astimezone(UTC) for time in table.index]
            return sorted(time for time in times if time < self._context.now())

        return self._call(self._calendar, request)

    def news(self, symbol: str, read: Callable[[list[dict[str, Any]]], T]) -> T:
        # A Ticker keeps its first answer for ever, so each poll has a new one.
        return self._call(self._news, lambda yf: read(self._ticker(yf, symbol).get_news(count=20)))

    def _ticker(self, yf: Any, symbol: str) -> Any:
        # Given an ISIN, the constructor would search for it outside the session.
        if yf.utils.is_isin(symbol):
            raise NotListed("that is an ISIN: search for it to find its symbol")
        return yf.Ticker(symbol, session=self._session)

    def _call(self, source: Source, request: Callable[[Any], T]) -> T:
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
            if (
                session.latest.status >= 400 and session.latest.status != 404
            ):  # yfinance gave it back as empty.
                raise status_failure(session.latest.status)
            return result

        return source.call(explained)

    def _connect(self, yf: Any) -> "Session":
        from stocktui.engine.runtime.http import Session

        with self._lock:
            if self._session is None:
                yf.config.debug.hide_exceptions = False
                yf.set_tz_cache_location(str(self._context.home.cache / "yfinance"))
                self._session = Session(self._context, limits.RESPONSE_BYTES)
                yf.data.YfData(session=self._session)
            return self._session

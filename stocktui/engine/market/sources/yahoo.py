"""Yahoo Finance: quotes, bars, a symbol search, past earnings dates, option chains and news."""

import re
from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime, timedelta
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import quote as escaped

from msgspec.structs import replace

from stocktui.engine.market.facts import CompanyProfile
from stocktui.engine.market.quote import Quote, SymbolMatch
from stocktui.engine.market.sources.protocol import FetchedBars, NotListed
from stocktui.engine.market.sources.yahoo_client import Request, YahooClient
from stocktui.engine.market.sources.yahoo_facts import MODULES, read_profile
from stocktui.engine.market.sources.yahoo_quote import YAHOO, read_quote
from stocktui.engine.market.symbols import hint, is_symbol
from stocktui.engine.runtime.context import Context
from stocktui.engine.runtime.failures import Outage, Refused, StatusError
from stocktui.engine.runtime.text import plain
from stocktui.engine.runtime.upstream import Service, Upstream
from stocktui.errors import SourceError

if TYPE_CHECKING:
    from stocktui.engine.market.sources.yahoo_options import FetchedChain
    from stocktui.engine.market.sources.yahoo_session import YahooSession

T = TypeVar("T")

_BATCH = 100
_TRIES = 3  # Of the route for many quotes, while it answers with a server error.
_AFTER_REFUSAL, _AFTER_FAILURE = timedelta(minutes=15), timedelta(minutes=1)  # That route is then left alone.
_CHARTS_AFTER_FAILURE = 10  # The most quotes to read from charts meanwhile, unless it was a refusal.


class Yahoo:
    """A `QuoteSource` and a `BarSource`. All of its services share one budget, and one pause after a 429."""

    name = YAHOO

    def __init__(self, context: Context, upstream: Upstream) -> None:
        self._context = context
        self._prices = upstream.service(YAHOO, "prices", company=YAHOO)
        # These fail apart from charts. The first is asked through `_prices`, and only keeps its own state.
        self._batches = upstream.service("Yahoo quotes", "prices", company=YAHOO)
        self._profiles = upstream.service("Yahoo profiles", "company", company=YAHOO)
        self.movers_service = upstream.service("Yahoo movers", "movers", company=YAHOO)
        self._news = upstream.service("Yahoo news", "news", company=YAHOO)
        self._calendar = upstream.service("Yahoo earnings", "earnings", company=YAHOO)
        self.options_service = upstream.service("Yahoo options", "options", company=YAHOO)
        self.budget = self._prices.company.budget
        self._client = YahooClient(context, self.budget)
        self._charts_left = 0.0

    def quotes(self, symbols: Sequence[str]) -> dict[str, Quote | None]:
        if not self._batches.resting:
            try:
                return self.batch_of_quotes(symbols[:_BATCH])
            except Outage:
                raise
            except SourceError as error:
                self._leave_batches(error)
        if self._charts_left <= 0 and self._batches.state:
            raise SourceError(f"{YAHOO}: {self._batches.state.problem}")
        self._charts_left -= 1
        return {symbols[0]: self._quote_from_chart(symbols[0])}

    def batch_of_quotes(self, symbols: Sequence[str], tries: int = _TRIES) -> dict[str, Quote | None]:

        def request(yf: Any, session: "YahooSession", tries: int = tries) -> dict[str, Quote | None]:
            try:
                answer = _json(yf, session, "v7/finance/quote", symbols=",".join(symbols))
            except StatusError as error:
                if error.status < 500 or tries == 1:
                    raise
                self._context.closing.wait(self._context.settings.network.pace)
                return request(yf, session, tries - 1)
            rows = {
                row.get("symbol"): row for row in answer["quoteResponse"]["result"] if isinstance(row, dict)
            }
            return {
                each: read_quote(rows[each], self._context.now()) if each in rows else None
                for each in symbols
            }

        quotes = self._call(self._prices, request)
        self._batches.forget()
        return quotes

    def bars(self, symbol: str, interval: str, since: date | None) -> FetchedBars:
        return self._chart(symbol, interval, **{"start": str(since)} if since else {"period": "max"})

    def profile(self, symbol: str) -> CompanyProfile:

        def request(yf: Any, session: "YahooSession") -> CompanyProfile:
            route = f"v10/finance/quoteSummary/{escaped(symbol, '=&')}"
            try:  # `Ticker.info` would take three requests, and mix their units.
                answer = _json(yf, session, route, "query2", modules=",".join(MODULES))
            except StatusError as error:
                if error.status != 404 or b'"quoteSummary"' not in session.latest.body:
                    raise
                return CompanyProfile(self._context.now())
            return read_profile(answer["quoteSummary"]["result"][0], self._context.now())

        return self._call(self._profiles, request)

    def screen(self, name: str, count: int) -> list[Quote]:
        """The first quotes of one of Yahoo's own screens, such as `day_gainers`."""

        def request(yf: Any, session: "YahooSession") -> list[Quote]:
            rows = yf.screen(name, count=count, session=session)["quotes"]
            named = (row for row in rows if isinstance(row, dict) and is_symbol(row.get("symbol")))
            return [quote for row in named if (quote := read_quote(row, self._context.now()))][:count]

        return self._call(self.movers_service, request)

    def search(self, query: str) -> list[SymbolMatch]:
        def request(yf: Any, session: "YahooSession") -> list[SymbolMatch]:
            found = yf.Search(query, news_count=0, lists_count=0, session=session).quotes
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

    def earnings_times(self, symbol: str) -> list[datetime] | None:
        """Past earnings reports, as far as Yahoo's calendar page lists them. None if it has no table."""

        def request(yf: Any, session: "YahooSession") -> list[datetime] | None:
            if (table := _ticker(yf, symbol, session).get_earnings_dates(limit=100)) is None:
                return None
            times = (time.to_pydatetime().astimezone(UTC) for time in table.index)
            return sorted(time for time in times if time < self._context.now())

        return self._call(self._calendar, request)

    def option_chain(self, symbol: str, expiry: date | None = None) -> "FetchedChain":
        """The options of one expiry, or of the nearest."""
        from stocktui.engine.market.sources.yahoo_options import read_options

        def request(yf: Any, session: "YahooSession") -> "FetchedChain":
            # `Ticker.option_chain` would spend a second request, and take a refusal for "no options".
            answer = yf.data.YfData(session=session).get_raw_json(
                f"https://query2.finance.yahoo.com/v7/finance/options/{symbol}",
                params={"date": (expiry - date(1970, 1, 1)).days * 86_400} if expiry else {},
            )
            return read_options(symbol, answer, self._context.now())

        return self._call(self.options_service, request)

    def news(self, symbol: str, read: Callable[[list[dict[str, Any]]], T]) -> T:
        # A Ticker keeps its first answer for ever, so each poll has a new one.
        return self._call(
            self._news, lambda yf, session: read(_ticker(yf, symbol, session).get_news(count=20))
        )

    def forget_login(self) -> None:
        """Lets the next request ask for the cookie and the crumb at once."""
        if self._client.session:
            self._client.session.forget_login()

    def explain_refusal(self, error: SourceError) -> str:
        """Why the route for many quotes failed, with the cookie's host named if that is the likely cause."""
        from stocktui.engine.market.sources.yahoo_session import COOKIE_HOST

        cause, session = error.__cause__ or error, self._client.session
        blocked = isinstance(cause, Refused) and session is not None and session.cookie_host_failed
        return f"no cookie from {COOKIE_HOST} (is it blocked?), so {cause}" if blocked else str(cause)

    def _leave_batches(self, error: SourceError) -> None:
        refused = isinstance(error.__cause__, Refused)
        self._charts_left = float("inf") if refused else _CHARTS_AFTER_FAILURE
        self._batches.rest(self.explain_refusal(error), _AFTER_REFUSAL if refused else _AFTER_FAILURE)

    def _chart(self, symbol: str, interval: str, **span: str) -> FetchedBars:
        def request(yf: Any, session: "YahooSession") -> FetchedBars:
            from stocktui.engine.market.sources.yahoo_chart import read_chart

            ticker = _ticker(yf, symbol, session)
            try:
                frame = ticker.history(interval=interval, auto_adjust=False, **span)
            except (yf.exceptions.YFTickerMissingError, StatusError) as error:
                if isinstance(error, StatusError) and b'"chart"' not in session.latest.body:
                    raise  # Not Yahoo's own word on the symbol, but a route that has gone.
                raise NotListed(f"Yahoo has no {interval} prices for it{hint(symbol)}") from error
            body = session.latest.body
            return read_chart(
                symbol, interval, frame, ticker.get_history_metadata(), body, self._context.now()
            )

        return self._call(self._prices, request)

    def _quote_from_chart(self, symbol: str) -> Quote | None:
        from stocktui.engine.market.cleaning import clean

        try:
            answer = self._chart(symbol, "1d", period="5d")
        except NotListed:
            return None
        if (quote := answer.quote) is None:
            return None
        earlier = clean(answer.bars, splits=answer.splits, price=quote.price).between(
            end=quote.day - timedelta(1)
        )
        return replace(quote, previous_close=float(earlier.close[-1]) if earlier else None)

    def _call(self, service: Service, request: Request[T]) -> T:
        return service.call(lambda: self._client.run(request))


def _json(yf: Any, session: "YahooSession", route: str, host: str = "query1", **params: str) -> Any:
    """The answer of a route that yfinance has no public call for. It lends its cookie and its crumb."""
    if not hasattr(getattr(yf.data, "YfData", None), "get_raw_json"):
        raise Refused("this yfinance cannot ask that route")
    address = f"https://{host}.finance.yahoo.com/{route}"
    return yf.data.YfData(session=session).get_raw_json(address, params=params | {"formatted": "false"})


def _ticker(yf: Any, symbol: str, session: "YahooSession") -> Any:
    # Given an ISIN, the constructor would search for it outside the session.
    if re.fullmatch(r"[A-Z]{2}[A-Z0-9]{9}[0-9]", symbol):
        raise NotListed("that is an ISIN: search for it to find its symbol")
    return yf.Ticker(symbol, session=session)

"""Where headlines come from. Each feed has a Service of its own, so it is paced and fails alone."""

import threading
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from typing import TYPE_CHECKING, TypeVar
from urllib.parse import quote, urlencode, urlsplit

from stocktui.engine.market import symbols
from stocktui.engine.market.sources.yahoo import Yahoo
from stocktui.engine.news import parsing
from stocktui.engine.news.headline import FeedItem, Post
from stocktui.engine.news.relevance import Subject
from stocktui.engine.runtime import limits
from stocktui.engine.runtime.context import Context, Note
from stocktui.engine.runtime.upstream import Service, Upstream
from stocktui.errors import SourceError

if TYPE_CHECKING:
    from stocktui.engine.runtime.http import HttpSession

T = TypeVar("T")


class Feeds:
    """The requests for one symbol's headlines and posts."""

    def __init__(self, context: Context, upstream: Upstream, yahoo: Yahoo) -> None:
        self._context = context
        self._upstream = upstream
        self._yahoo = yahoo
        self._session: HttpSession | None = None
        self._general: dict[str, tuple[datetime, list[FeedItem]]] = {}
        self._lock = threading.Lock()

    def about(self, subject: Subject, note: Note) -> list[Callable[[], list[FeedItem]]]:
        """A fetch for each feed that is switched on."""
        settings = self._context.settings.news
        fetches = [partial(self._configured, address, subject) for address in settings.feeds]
        if settings.google:
            fetches.insert(0, partial(self._google, subject))
        if settings.yahoo or settings.yahoo_rss:
            fetches.insert(0, partial(self._from_yahoo, subject.symbol, note))
        return list(fetches)

    def posts(self, symbol: str) -> list[Post] | None:
        """None if StockTwits is off, lists no such thing, or would have to be waited for."""
        # It allows about 200 requests an hour.
        service = self._upstream.service("StockTwits", "news", pace=80)
        if symbols.asset_class(symbol) == "crypto":
            symbol = f"{symbol.partition('-')[0]}.X"
        elif symbols.asset_class(symbol) == "security" and "." not in symbol:
            symbol = symbol.replace("-", ".")
        else:
            return None
        if not self._context.settings.news.stocktwits or not service.ready:
            return None
        address = f"https://api.stocktwits.com/api/2/streams/symbol/{quote(symbol, safe='')}.json"
        return self._get(service, address, parsing.stocktwits)

    def _from_yahoo(self, symbol: str, note: Note) -> list[FeedItem]:
        settings, now = self._context.settings.news, self._context.now()
        try:
            # yfinance gives some errors back as an empty list, so that too is a reason to try the RSS.
            items = self._yahoo.news(symbol, partial(parsing.yahoo, now=now)) if settings.yahoo else []
        except SourceError as error:
            note(str(error))
            items = []
        if items or not settings.yahoo_rss:
            return items
        query = urlencode({"s": symbol, "region": "US", "lang": "en-US"})
        address = f"https://feeds.finance.yahoo.com/rss/2.0/headline?{query}"
        read = partial(parsing.feed, now=now, publisher="Yahoo")
        return self._get(self._upstream.service("Yahoo RSS", "news", pace=2), address, read)

    def _google(self, subject: Subject) -> list[FeedItem]:
        words = f"{subject.query} (site:reuters.com OR site:bloomberg.com) when:7d"
        query = urlencode({"q": words, "hl": "en-US", "gl": "US", "ceid": "US:en"})
        read = partial(parsing.google, now=self._context.now())
        return self._get(
            self._upstream.service("Google News", "news", pace=6),
            f"https://news.google.com/rss/search?{query}",
            read,
        )

    def _configured(self, address: str, subject: Subject) -> list[FeedItem]:
        now = self._context.now()
        # Named without its query, which can hold a key.
        place = urlsplit(address)
        service = self._upstream.service(f"{place.hostname}{place.path}".rstrip("/"), "news", pace=4)
        read = partial(parsing.feed, now=now)
        if "{symbol}" in address:
            return self._get(service, address.replace("{symbol}", quote(subject.symbol, safe="")), read)
        # A feed of general news is fetched once for all symbols.
        fetched, items = self._general.get(address, (None, []))
        if fetched is None or now - fetched >= timedelta(seconds=self._context.settings.news.poll):
            items = self._get(service, address, read)
            self._general[address] = now, items
        return [item for item in items if subject.is_in(item.title)]

    def _get(self, service: Service, address: str, read: Callable[[bytes], T]) -> T:
        def request() -> T:
            from stocktui.engine.runtime.http import HttpSession

            with self._lock:
                self._session = self._session or HttpSession(self._context, limits.FEED_BYTES)
            return read(self._session.fetch(address))

        return service.call(request)

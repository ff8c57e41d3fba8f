"""Where headlines come from. Each feed has a Service of its own, so it is paced and fails alone."""

from collections.abc import Callable, Sized
from datetime import date, datetime, timedelta
from functools import partial
from urllib.parse import quote, urlencode, urlsplit

from stocktui.engine.market import symbols
from stocktui.engine.market.sources.yahoo import Yahoo
from stocktui.engine.news import parsing
from stocktui.engine.news.headline import FeedItem, Post
from stocktui.engine.news.relevance import Subject
from stocktui.engine.runtime.context import Context, Note
from stocktui.engine.runtime.upstream import Upstream
from stocktui.errors import SourceError

GOOGLE_PACE = 6  # Times `network.pace`.
_WIRES = "(site:reuters.com OR site:bloomberg.com)"


class Feeds:
    """The requests for one symbol's headlines and posts."""

    def __init__(self, context: Context, upstream: Upstream, yahoo: Yahoo) -> None:
        self._context = context
        self._upstream = upstream
        self._yahoo = yahoo
        self._rss = upstream.service("Yahoo RSS", "news", pace=2, company=yahoo.name)
        self._general: dict[str, tuple[datetime, list[FeedItem]]] = {}

    def about(self, subject: Subject, note: Note) -> list[Callable[[], list[FeedItem]]]:
        """A fetch for each feed that is switched on."""
        settings = self._context.settings.news
        fetches = [partial(self._configured, address, subject) for address in settings.feeds]
        if settings.google:
            fetches.insert(0, partial(self._google, subject))
        if settings.yahoo or settings.yahoo_rss:
            fetches.insert(0, partial(self._from_yahoo, subject.symbol, note))
        return list(fetches)

    def each(self, subject: Subject) -> dict[str, Callable[[], Sized | None]]:
        """A request to each feed that is switched on, by its name. None of them falls back on another."""
        settings, symbol = self._context.settings.news, subject.symbol
        built_in: list[tuple[bool, str, Callable[[], Sized | None]]] = [
            (settings.yahoo, "Yahoo news", partial(self._yahoo_news, symbol)),
            (settings.yahoo_rss, self._rss.name, partial(self._yahoo_rss, symbol)),
            (settings.google, "Google News", partial(self._google, subject)),
            (settings.stocktwits, "StockTwits", partial(self.posts, symbol)),
        ]
        return {name: request for on, name, request in built_in if on} | {
            _name(address): partial(self._feed, address, symbol) for address in settings.feeds
        }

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
        return service.get(address, parsing.stocktwits)

    def past(self, subject: Subject, first: date, last: date) -> list[FeedItem]:
        """Google's headlines of some days. The wires seldom write of a small company, so then anyone's."""
        is_small = not subject.well_known and symbols.asset_class(subject.symbol) == "security"
        # Google does not say whether `after` and `before` take in their own days.
        days = f"after:{first - timedelta(days=1)} before:{last + timedelta(days=1)}"
        return self._search_google(f"{subject.query} {'stock' if is_small else _WIRES} {days}")

    def _from_yahoo(self, symbol: str, note: Note) -> list[FeedItem]:
        settings = self._context.settings.news
        try:
            # yfinance gives some errors back as an empty list, so that too is a reason to try the RSS.
            items = self._yahoo_news(symbol) if settings.yahoo else []
        except SourceError as error:
            note(str(error))
            items = []
        if items or not settings.yahoo_rss:
            self._rss.forget()
            return items
        return self._yahoo_rss(symbol)

    def _yahoo_news(self, symbol: str) -> list[FeedItem]:
        return self._yahoo.news(symbol, partial(parsing.yahoo, now=self._context.now()))

    def _yahoo_rss(self, symbol: str) -> list[FeedItem]:
        query = urlencode({"s": symbol, "region": "US", "lang": "en-US"})
        read = partial(parsing.feed, now=self._context.now(), publisher="Yahoo")
        return self._rss.get(f"https://feeds.finance.yahoo.com/rss/2.0/headline?{query}", read) or []

    def _google(self, subject: Subject) -> list[FeedItem]:
        return self._search_google(f"{subject.query} {_WIRES} when:7d")

    def _search_google(self, words: str) -> list[FeedItem]:
        query = urlencode({"q": words, "hl": "en-US", "gl": "US", "ceid": "US:en"})
        read = partial(parsing.google, now=self._context.now())
        service = self._upstream.service("Google News", "news", pace=GOOGLE_PACE)
        return service.get(f"https://news.google.com/rss/search?{query}", read) or []

    def _configured(self, address: str, subject: Subject) -> list[FeedItem]:
        if "{symbol}" in address:
            return self._feed(address, subject.symbol)
        # A feed of general news is fetched once for all symbols.
        fetched, items = self._general.get(address, (None, []))
        if self._context.age(fetched) >= timedelta(seconds=self._context.settings.news.poll):
            items = self._feed(address, subject.symbol)
            self._general[address] = self._context.now(), items
        return [item for item in items if subject.is_in(item.title)]

    def _feed(self, address: str, symbol: str) -> list[FeedItem]:
        service = self._upstream.service(_name(address), "news", pace=4)
        read = partial(parsing.feed, now=self._context.now())
        return service.get(address.replace("{symbol}", quote(symbol, safe="")), read) or []


def _name(address: str) -> str:
    """A feed's address without its query, which can hold a key."""
    place = urlsplit(address)
    return f"{place.hostname}{place.path}".rstrip("/")

"""Headlines with their sentiment, and scoring any text."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import islice
from typing import Literal, NamedTuple

import msgspec

from stocktui.api import arguments
from stocktui.api.rows import Rows, row_from
from stocktui.api.session import Api, Session, read_only
from stocktui.engine.catch_up import catch_up
from stocktui.engine.news import store
from stocktui.engine.news.headline import Headline, Post, SentimentLabel, Social
from stocktui.engine.runtime.database import StoreError
from stocktui.engine.runtime.text import folded
from stocktui.errors import StocktuiError

NewsFilter = Literal["all", "good", "bad", "off-topic too", "social"]
ScorerName = Literal["finance", "vader"]
_LABELS: dict[str, SentimentLabel] = {"good": "positive", "bad": "negative"}
_NEWEST = 50


class NewsRow(msgspec.Struct, frozen=True):
    """A headline, scored from -1 to 1 for one symbol. `timed` is false if only its day is known."""

    symbol: str
    published: datetime
    title: str
    publisher: str | None
    url: str | None
    label: SentimentLabel
    score: float
    relevant: bool
    first_seen: datetime
    timed: bool


class SentimentRow(msgspec.Struct, frozen=True):
    """A text, scored from -1 to 1."""

    text: str
    label: SentimentLabel
    score: float


class SentimentRows(Rows[SentimentRow]):
    """The rows of `sentiment`. `words` gives those that drove a text's score, with their weights."""

    words: Callable[[str], list[tuple[str, float]]]


class LatestNews(NamedTuple):
    """One symbol's latest relevant headlines, and its posts."""

    symbol: str
    headlines: list[NewsRow]
    social: Social | None


class NewsPage(NamedTuple):
    """The newest stories of a search."""

    rows: list[NewsRow]
    unread: set[NewsRow]
    more: bool  # Older ones match too.


class NewsApi(Api):
    @read_only
    def news(self, *symbols: str, list: str | None = None) -> Rows[NewsRow]:
        """The newest 50 headlines of each symbol. Run from cron, it builds the archive.

        Parameters
        ----------
        symbols
            With none, and no list, those of every watchlist.
        """
        engine, messages = self._engine, self._session.messages()
        if not symbols and list is None:
            symbols = tuple({symbol: 0 for each in engine.lists.all() for symbol in each.symbols})
        wanted = arguments.symbols(self._session, symbols, list, messages)
        # A quote has the company's name, by which its stories are known.
        known = engine.quotes.stored(wanted)
        catch_up(engine, [symbol for symbol in wanted if symbol not in known], messages.note, bars=False)

        def poll(symbol: str) -> Iterator[NewsRow]:
            answered = engine.poller.poll(symbol, social=False, note=messages.note)
            found = engine.archive.latest([symbol], _NEWEST, relevant_only=False)
            if not found and engine.quotes.unknown(symbol):
                raise StocktuiError(engine.quotes.why_missing(symbol))
            if not found and not answered:
                failed = "no feed answered, and " if self._session.live else ""
                raise StocktuiError(f"{failed}no headlines are stored")
            return (row_from(NewsRow, each) for each in found)

        return Rows(NewsRow, messages.gather(wanted, poll), messages)

    @read_only
    def sentiment(self, *texts: str, scorer: ScorerName | None = None) -> SentimentRows:
        """Score text from -1 to 1.

        Parameters
        ----------
        texts
            What to score. Given none, the command takes each line of stdin as one.
        scorer
            By default, the one in the settings.
        """
        from stocktui.engine.news import sentiment

        name = scorer or self._session.settings.news.scorer
        arguments.check_choice(name, ScorerName, "scorer")
        scoring = sentiment.scorer(name)
        scored = [
            SentimentRow(text, of.label, of.score)
            for text, of in zip(texts, scoring.score(texts), strict=True)
        ]
        rows = SentimentRows(SentimentRow, scored, self._session.messages())
        rows.words = scoring.words
        return rows


class NewsVisit:
    """One look at the news. A story that it shows is unread while it lasts, and read after that."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self._before: dict[str, int] | None = None  # The read marks when the visit began.
        self._kept: dict[str, int] = {}

    def page(self, symbols: Sequence[str], filter: NewsFilter, text: str, limit: int) -> NewsPage:
        if filter == "social":
            return NewsPage(list(archived(self.session, symbols, filter, text)), set(), False)
        db = self.session.engine.context.db
        marks = self._before = self._before or store.read_marks(db)
        last_id = store.last_id(db)
        found = list(islice(_search(self.session, symbols, filter, text), limit + 1))
        rows = {row_from(NewsRow, each): each for each in found[:limit]}
        # A filter or a search may hide a new story, which then stays unread.
        shown = () if text or filter in _LABELS else symbols
        read = {"": marks[""]} | dict.fromkeys(shown, last_id)
        if changed := dict(read.items() - self._kept.items()):
            with suppress(StoreError):  # A full disk need not hide the news.
                store.keep_read_marks(db, changed)
                self._kept |= changed
        unread = {row for row, each in rows.items() if each.id > marks.get(each.symbol, marks[""])}
        return NewsPage(list(rows), unread, len(found) > limit)


def archived(session: Session, symbols: Sequence[str], filter: NewsFilter, text: str) -> Rows[NewsRow]:
    """Every stored headline or post of some symbols that has the words of the text, newest first."""
    if filter != "social":
        return Rows(NewsRow, [row_from(NewsRow, each) for each in _search(session, symbols, filter, text)])
    words = folded(text).split()
    posts = ((each, post) for each in symbols if (own := social(session, each)) for post in own.posts)
    rows = [_post_row(symbol, post) for symbol, post in posts if store.has_words(post.text, words)]
    return Rows(NewsRow, sorted(rows, key=lambda row: row.published, reverse=True))


def latest_news(session: Session, symbol: str, limit: int) -> LatestNews:
    """What has been stored and scored already, so that no scorer need be loaded."""
    found = store.latest(session.engine.context.db, [symbol], limit, relevant_only=True)
    return LatestNews(symbol, [row_from(NewsRow, each) for each in found], social(session, symbol))


def social(session: Session, symbol: str) -> Social | None:
    """A symbol's stored posts, unless StockTwits is switched off."""
    return store.social(session.engine.context.db, symbol) if session.settings.news.stocktwits else None


def fetch_social(session: Session, symbol: str) -> Social | None:
    """A symbol's posts, after asking for new ones."""
    session.engine.poller.poll_social(symbol, session.messages().note)
    return social(session, symbol)


def driving_words(session: Session, row: NewsRow) -> list[tuple[str, float]]:
    """The words that drove a headline's score, with their weights, strongest first."""
    archive = session.engine.archive
    return archive.scorer.words(row.title, archive.subject(row.symbol))


def _search(session: Session, symbols: Sequence[str], filter: NewsFilter, text: str) -> Iterator[Headline]:
    return session.engine.archive.search(symbols, text, filter != "off-topic too", _LABELS.get(filter))


def _post_row(symbol: str, post: Post) -> NewsRow:
    origin = "own tag" if post.tagged else "untagged"
    return NewsRow(symbol, post.time, post.text, origin, None, post.label, post.score, True, post.time, True)

"""Headlines with their sentiment, and scoring any text."""

from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from typing import Literal, NamedTuple

import msgspec

from stocktui.api import arguments
from stocktui.api.rows import Rows, row_from
from stocktui.api.session import Api, Session, read_only
from stocktui.engine.news import store
from stocktui.engine.news.headline import Post, SentimentLabel, Social
from stocktui.engine.refresh import catch_up
from stocktui.errors import StocktuiError

NewsFilter = Literal["all", "good", "bad", "off-topic too", "social"]
ScorerName = Literal["finance", "vader"]
_LABELS = {"good": "positive", "bad": "negative"}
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


def archived(
    session: Session, symbols: Sequence[str], filter: NewsFilter, text: str, limit: int
) -> Rows[NewsRow]:
    """The stored headlines or posts of some symbols that have the text, newest first."""
    if filter == "social":
        posts = ((each, post) for each in symbols if (own := social(session, each)) for post in own.posts)
        rows = [_post_row(symbol, post) for symbol, post in posts if text.casefold() in post.text.casefold()]
        return Rows(NewsRow, sorted(rows, key=lambda row: row.published, reverse=True))
    found = session.engine.archive.latest(symbols, limit, filter != "off-topic too", text) if symbols else []
    kept = (each for each in found if each.label == _LABELS.get(filter, each.label))
    return Rows(NewsRow, [row_from(NewsRow, each) for each in kept])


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


def last_read(session: Session) -> datetime:
    """When the user last looked at the news."""
    return store.last_read(session.engine.context.db) or session.now()


def mark_read(session: Session) -> None:
    store.mark_read(session.engine.context.db, session.now())


def _post_row(symbol: str, post: Post) -> NewsRow:
    origin = "own tag" if post.tagged else "untagged"
    return NewsRow(symbol, post.time, post.text, origin, None, post.label, post.score, True, post.time, True)

"""Headlines kept for good: one copy of each story, scored for relevance and sentiment when first wanted."""

import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence

from stocktui.engine.market import store as market_store
from stocktui.engine.news import store
from stocktui.engine.news.copies import story_key
from stocktui.engine.news.headline import FeedItem, Headline
from stocktui.engine.news.relevance import Subject, subject
from stocktui.engine.news.sentiment import Scorer, scorer
from stocktui.engine.runtime.context import Context
from stocktui.version import __version__

_SAME_STORY = 2 * 86_400  # Seconds within which two like titles are one story.
_NEWEST = 400  # Of a symbol's headlines, those that are scored for a list of the latest.
_BATCH = 5_000


def distinct(items: Iterable[FeedItem], known: Iterable[FeedItem] = ()) -> list[FeedItem]:
    """The items that repeat no known story, each as the copy that was surely out first."""
    seen: defaultdict[str, list[int]] = defaultdict(list)
    for item in known:
        seen[story_key(item.title)].append(item.published)
    fresh = []
    for item in sorted(items, key=lambda item: item.known):
        times = seen[story_key(item.title) or item.title]
        if all(abs(item.published - time) > _SAME_STORY for time in reversed(times)):
            times.append(item.published)
            fresh.append(item)
    return fresh


class Archive:
    """Stores headlines and posts, and scores them when they are first wanted."""

    def __init__(self, context: Context) -> None:
        self._context = context

    @property
    def scorer(self) -> Scorer:
        return scorer(self._context.settings.news.scorer)

    def names(self, symbol: str) -> tuple[str | None, tuple[str, ...]]:
        """The company's name, and the user's own for it."""
        quote = market_store.quotes(self._context.db, [symbol]).get(symbol)
        return quote.name if quote else None, self._context.settings.news.aliases.get(symbol, ())

    def subject(self, symbol: str) -> Subject:
        return subject(symbol, *self.names(symbol))

    def add(self, symbol: str, items: Sequence[FeedItem], imported: bool = False) -> int:
        """Keeps the new stories and says how many there were."""
        # One with no date of its own would otherwise be new again every few days.
        items = [
            item for item in items if item.dated or not store.has_title(self._context.db, symbol, item.title)
        ]
        if not items:
            return 0
        db, times = self._context.db, [item.published for item in items]
        with db.write():
            fresh = distinct(
                items, store.between(db, symbol, min(times) - _SAME_STORY, max(times) + _SAME_STORY)
            )
            store.add(db, symbol, fresh, self._context.now(), imported)
        return len(fresh)

    def score_pending(self, symbol: str, since: int = 0, newest: int = _NEWEST) -> int:
        """Scores what the present scorer has not. `newest` can be -1 for all."""
        scoring = self.scorer
        version = zlib.crc32(f"{__version__} {scoring.version} {self.names(symbol)}".encode())
        waiting = store.unscored(self._context.db, symbol, version, since, newest)
        for start in range(0, len(waiting), _BATCH):
            batch, about = waiting[start : start + _BATCH], self.subject(symbol)
            sentiments = scoring.score([title for _, title, _ in batch], about)
            verdicts = [
                (bool(imported) or about.is_in(title), sentiment.label, sentiment.score, id)
                for (id, title, imported), sentiment in zip(batch, sentiments, strict=True)
            ]
            store.keep_scores(self._context.db, version, verdicts)
        return len(waiting)

    def latest(
        self, symbols: Sequence[str], limit: int, relevant_only: bool = True, text: str = ""
    ) -> list[Headline]:
        for symbol in symbols:
            # A search reaches back through everything; a long list needs only the top of each symbol.
            self.score_pending(
                symbol, newest=-1 if text and len(symbols) == 1 else max(_NEWEST // len(symbols), 20)
            )
        return store.latest(self._context.db, symbols, limit, relevant_only, text)

    def scores(self, symbol: str, since: int) -> tuple[list[int], list[float]]:
        """For each relevant headline since then, when it was surely out, and its score."""
        since -= 7 * 86_400  # What came over a long weekend belongs to the first bar.
        self.score_pending(symbol, since, newest=-1)
        rows = store.scores(self._context.db, symbol, since)
        known = [FeedItem(published, bool(timed), "").known for published, timed, _ in rows]
        return known, [score for *_, score in rows]

    def scores_of(self, symbol: str, items: Iterable[FeedItem]) -> tuple[list[int], list[float]]:
        """The same as `scores`, for headlines that are not to be kept."""
        stories = distinct(items)
        sentiments = self.scorer.score([item.title for item in stories], self.subject(symbol))
        return [item.known for item in stories], [sentiment.score for sentiment in sentiments]

"""Asking the feeds for news, a symbol at a time."""

import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from functools import partial

from msgspec.structs import replace

from stocktui.engine.news import store
from stocktui.engine.news.archive import Archive
from stocktui.engine.news.feeds import Feeds
from stocktui.engine.news.headline import Social
from stocktui.engine.runtime import memos
from stocktui.engine.runtime.context import Context, Note, no_note
from stocktui.errors import SourceError

_SLOWER = 5  # How much less often than the selected symbol the rest of a list is polled.
_SPACING = 10.0  # Seconds between two of the rest, once `_BURST` have gone.
_SPACING_AT_REST = 45.0  # The same while every market is closed.
_BURST = 20


class Poller:
    """Gives symbols their turns at the feeds, and stores what comes."""

    def __init__(self, context: Context, archive: Archive, feeds: Feeds) -> None:
        self._context = context
        self._archive = archive
        self._feeds = feeds
        self._asked: dict[str, datetime | None] = {}
        self._turn = -float("inf")

    def next(self, selected: str | None, others: Sequence[str], trading: bool = True) -> str | None:
        """The symbol to poll now, if any: the selected one first, then whichever has waited longest."""
        if not self._context.live:
            return None
        period = self._context.settings.news.poll
        if selected and self._waited(selected) >= period:
            return selected
        longest = max(others, key=self._waited, default=None)
        now = time.monotonic()
        if longest is None or self._waited(longest) < _SLOWER * period or self._turn > now:
            return None
        spacing = _SPACING if trading else _SPACING_AT_REST
        self._turn = max(self._turn, now - _BURST * spacing) + spacing
        return longest

    def overdue(self, symbols: Sequence[str]) -> list[str]:
        """The symbols that have waited twice as long as the rest of a list should."""
        period = 2 * _SLOWER * self._context.settings.news.poll
        return [symbol for symbol in symbols if self._context.live and self._waited(symbol) >= period]

    def longest_waiting_first(self, symbols: Sequence[str]) -> list[str]:
        return sorted(symbols, key=self._waited, reverse=True)

    def forget(self, symbol: str) -> None:
        """Makes a symbol due at once."""
        self._asked[symbol] = None

    def poll(self, symbol: str, social: bool = True, note: Note = no_note) -> bool:
        """Stores what is new, unscored, and says whether any feed answered. A failure is only a note."""
        if not self._context.live:
            return False
        self._asked[symbol] = self._context.now()
        fetches = self._feeds.about(self._archive.subject(symbol), note)
        answered = False
        with ThreadPoolExecutor(len(fetches) + 1) as pool:
            posts = pool.submit(self.poll_social, symbol, note) if social else None
            # Stored in the order of the feeds, so that of two copies the one with the better link is kept.
            for fetch in [pool.submit(fetch) for fetch in fetches]:
                try:
                    self._context.db.retrying(partial(self._archive.add, symbol, fetch.result()))
                    answered = True
                except SourceError as error:
                    note(str(error))
            if posts:
                posts.result()
        if answered:
            memos.put(self._context.db, f"polled:{symbol}", self._context.now())
        return answered

    def poll_social(self, symbol: str, note: Note = no_note) -> None:
        """Stores the latest posts on StockTwits. A failure is only a note."""
        try:
            posts = self._feeds.posts(symbol) if self._context.live else None
        except SourceError as error:
            note(str(error))
            return
        if posts is None:
            return
        archive = self._archive
        guesses = archive.scoring.score(
            [post.text for post in posts], archive.subject(symbol), archive.scorer
        )
        labelled = tuple(
            post if post.tagged else replace(post, label=guess.label, score=guess.score)
            for post, guess in zip(posts, guesses, strict=True)
        )
        store.keep_social(self._context.db, symbol, Social(labelled))

    def _waited(self, symbol: str) -> float:
        if symbol not in self._asked:
            self._asked[symbol] = memos.get(self._context.db, f"polled:{symbol}", datetime)
        return self._context.age(self._asked[symbol]).total_seconds()

"""The headlines that wait to be scored while the app is open, and the order that they take."""

from collections.abc import Mapping, Sequence

from stocktui.engine.news import store, verdicts
from stocktui.engine.news.archive import Archive
from stocktui.engine.news.progress import NewsProgress
from stocktui.engine.runtime.context import Context

_LATEST = 60  # A symbol's headlines that the Watch screen lists.
_SHARE = 200  # Headlines in one go.
_WORTH_TELLING = 500  # Headlines. Fewer are done before their progress could be read.


class Backlog:
    """Counts each symbol's pending headlines, and counts again only when something has changed."""

    def __init__(self, context: Context, archive: Archive) -> None:
        self._context = context
        self._archive = archive
        self._counted: dict[str, object] = {}  # What each symbol's scores depended on then.
        self._left: dict[str, int] = {}
        self._front: set[str] = set()  # Symbols whose latest headlines may be pending.
        self._newest: dict[str, int] = {}  # When each symbol's newest pending headline was published.
        self._last_id = self._done = 0

    @property
    def progress(self) -> NewsProgress | None:
        """How far a long run has come."""
        total = self._done + sum(self._left.values())
        return (
            NewsProgress("scoring", self._done, total, "headlines")
            if self._left and total >= _WORTH_TELLING
            else None
        )

    def follow(self, names: Mapping[str, str | None]) -> None:
        """Takes up what is new for these symbols, each with its company's name, and drops all others."""
        db, settings = self._context.db, self._context.settings.news
        last_id = store.last_id(db)
        grown = store.symbols_after(db, self._last_id) if self._counted else set()
        before, self._counted = self._counted, {symbol: (name, settings) for symbol, name in names.items()}
        self._left = {symbol: count for symbol, count in self._left.items() if symbol in names}
        self._last_id, self._done = last_id, self._done if self._left else 0
        for symbol in names:
            if symbol in grown or before.get(symbol) != self._counted[symbol]:
                self._front.add(symbol)
                self._set_left(symbol, verdicts.count_pending(db, symbol, self._archive.version(symbol)))

    def score_some(self, in_order: Sequence[str], selected: str | None) -> bool:
        """Scores one share, and says whether there was any.

        Each symbol's latest headlines come first, then the rest of the selected one's, then the newest.
        """
        if not self._left:
            return False
        db, since = self._context.db, 0
        if symbol := next((each for each in in_order if each in self._front and each in self._left), None):
            mood = int(self._context.now().timestamp()) - store.MOOD_SECONDS
            since = min(mood, store.time_of_newest(db, symbol, _LATEST))
        else:
            symbol = selected if selected in self._left else max(self._left, key=self._newest.__getitem__)
        pending = verdicts.pending(db, symbol, self._archive.version(symbol), since, _SHARE)
        self._archive.judge(symbol, pending)
        self._done += len(pending)
        if len(pending) < _SHARE:
            self._front.discard(symbol)
        # A count that is out of date, since others score too, only makes the progress jump.
        self._set_left(symbol, max(self._left[symbol] - len(pending), 1))
        return True

    def _set_left(self, symbol: str, count: int) -> None:
        db = self._context.db
        newest = verdicts.newest_pending(db, symbol, self._archive.version(symbol)) if count else None
        if newest is None:
            self._left.pop(symbol, None)
        else:
            self._left[symbol], self._newest[symbol] = count, newest

"""Whether a headline is about a symbol, and where it names it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from stocktui.engine.news.copies import without_source
from stocktui.engine.news.relevance import context, names, ratings, spelling
from stocktui.engine.news.relevance.tickers import Ticker
from stocktui.engine.runtime import limits

__all__ = ["Mention", "Subject", "subject"]

Mention = tuple[int, int]


@dataclass(frozen=True)
class Subject:
    """What a symbol goes by in headlines. Make one with `subject`."""

    symbol: str
    query: str  # What to ask a search engine for.
    _ticker: Ticker = field(repr=False)
    _names: re.Pattern[str] = field(repr=False)
    _is_rater: bool = field(repr=False)

    def is_in(self, title: str) -> bool:
        return bool(self.mentions(title))

    def mentions(self, title: str) -> list[Mention]:
        """Where `title` names the subject, as character offsets."""
        title = without_source(spelling.fold(title[: limits.TEXT_LENGTH]))
        named = [
            match.span()
            for match in self._names.finditer(title)
            if not context.is_exchange(title, match.end())
            if match.lastgroup == "name"
            or (match.lastgroup == "word" and context.is_name(title, *match.span()))
        ]
        about = [span for span in named if not (self._is_rater and ratings.is_rating(title, *span))]
        # Beside a name, a ticker in brackets is only a label, and may stand far from the name's clause.
        tagged = [
            span for span in self._ticker.find(title) if not (named and context.in_brackets(title, span[0]))
        ]
        return sorted({*about, *(span for span in tagged if span not in named)})


def subject(symbol: str, name: str | None, aliases: Sequence[str] = ()) -> Subject:
    """`name` is Yahoo's, such as "The Allstate Corporation". The user's `aliases` match in any case."""
    known = names.of(symbol, spelling.fold(name or ""))
    sure = [*known.names, *(spelling.fold(alias).lower() for alias in aliases)]
    pattern = spelling.pattern(others=known.others, name=sure, word=known.words)
    called = dict.fromkeys(
        re.sub(r'\|\S*|"', "", name) for name in (*known.words[:1], *known.names[:2], *aliases[:2])
    )
    query = " OR ".join(f'"{name}"' for name in called or [symbol])
    return Subject(symbol, f"({query})", Ticker.of(symbol), pattern, known.is_rater)

"""Whether a headline is about a symbol, and where it names it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from stocktui.engine.news.copies import without_source
from stocktui.engine.news.relevance import context, names, ratings, spelling
from stocktui.engine.news.relevance.tickers import Ticker
from stocktui.engine.runtime import limits


@dataclass(frozen=True)
class Subject:
    """The names and the ticker that a symbol goes by in headlines. Make one with `subject`."""

    symbol: str
    query: str  # What to ask a search engine for.
    well_known: bool  # It has an entry in names.toml.
    _ticker: Ticker = field(repr=False)
    _names: re.Pattern[str] = field(repr=False)
    _gives_ratings: bool = field(repr=False)

    def is_in(self, title: str) -> bool:
        return bool(self.mentions(title))

    def mentions(self, title: str) -> list[tuple[int, int]]:
        """The places where `title` names the subject, each as its start and end."""
        title = without_source(spelling.fold(title[: limits.TEXT_LENGTH]))
        named = [
            match.span()
            for match in self._names.finditer(title)
            if not context.is_exchange(title, match.end())
            if match.lastgroup == "name"
            or (match.lastgroup == "ambiguous" and context.is_name(title, *match.span()))
        ]
        about = [span for span in named if not (self._gives_ratings and ratings.is_rating(title, *span))]
        # Beside a name, a ticker in brackets is only a label, and may stand far from the name's clause.
        tagged = [
            span for span in self._ticker.find(title) if not (named and context.in_brackets(title, span[0]))
        ]
        return sorted({*about, *(span for span in tagged if span not in named)})


def subject(symbol: str, name: str | None, aliases: Sequence[str] = ()) -> Subject:
    """The Subject of a symbol with a listed `name`, such as "Apple Inc.". `aliases` match in any case."""
    known = names.of(symbol, spelling.fold(name or ""))
    certain = [*known.names, *(spelling.fold(alias).lower() for alias in aliases)]
    pattern = spelling.pattern(excluded=known.excluded, name=certain, ambiguous=known.ambiguous)
    search_terms = dict.fromkeys(
        re.sub(r'\|\S*|"', "", name) for name in (*known.ambiguous[:1], *known.names[:2], *aliases[:2])
    )
    query = " OR ".join(f'"{name}"' for name in search_terms or [symbol])
    return Subject(symbol, f"({query})", known.in_table, Ticker.of(symbol), pattern, known.gives_ratings)

"""Whether a headline is about a symbol."""

import re
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Subject:
    """What a symbol goes by in headlines."""

    symbol: str
    names: tuple[str, ...]

    def is_in(self, title: str) -> bool:
        return any(re.search(rf"\b{re.escape(name)}\b", title) for name in self.names)


def subject(symbol: str, name: str | None, aliases: Sequence[str] = ()) -> Subject:
    first_word = (name or "").removeprefix("The ").split()[:1]
    return Subject(symbol, (symbol, *first_word, *aliases))

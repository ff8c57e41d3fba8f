"""The finance vocabulary of terms.toml, and where its terms stand in a text."""

import tomllib
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from stocktui.engine.news.sentiment.tokens import DOWN, UP

DIRECTIONS = {"rise": 1, "raise": 1, "more": 1, "fall": -1, "cut": -1, "less": -1}
QUANTITIES = {"measure": 1, "boon": 1, "cost": -1, "ill": -1}
VERDICTS = dict.fromkeys(("good", "win", "deal", "beat", "upgrade", "strong"), 1) | dict.fromkeys(
    ("bad", "harm", "lose", "miss", "downgrade", "weak"), -1
)
# The sign of a term that stands alone.
SIGNS = VERDICTS | {"rise": 1, "raise": 1, "boon": 1, "fall": -1, "cut": -1, "ill": -1}


class Term(NamedTuple):
    part: str  # A key of terms.toml.
    start: int
    end: int


class Vocabulary:
    def __init__(self, toml: str) -> None:
        self._parts: dict[tuple[str, ...], str] = {(UP,): "rise", (DOWN,): "fall"}
        for part, terms in tomllib.loads(toml).items():
            for term in terms.split(","):
                slots = [[form for word in slot.split("/") for form in _forms(word)] for slot in term.split()]
                self._parts.update(dict.fromkeys(product(*slots), part))
        self._longest = {words[0]: len(words) for words in sorted(self._parts, key=len)}

    def find(self, words: list[str]) -> list[Term]:
        """From left to right, the longest term at each place."""
        terms, free = [], 0
        for start, word in enumerate(words):
            if start < free or word not in self._longest:
                continue
            for end in range(min(start + self._longest[word], len(words)), start, -1):
                if part := self._parts.get(tuple(words[start:end])):
                    terms.append(Term(part, start, end))
                    free = end
                    break
        return terms


def _forms(pattern: str) -> Iterator[str]:
    """Regular inflections. A few are no words ("cuted"), and so never match."""
    word = pattern.rstrip("+*")
    yield word
    if word == pattern:
        return
    stem = word[:-1] + "i" if word.endswith("y") and word[-2] not in "aeou" else word
    yield stem + "es" if stem.endswith(("i", "s", "x", "ch", "sh")) else word + "s"
    if pattern.endswith("*"):
        yield from (stem.removesuffix("e") + "ed", word.removesuffix("e") + "ing")
        if word[-1] in "bdglmnprt" and word[-2] in "aeiou" and word[-3] not in "aeio":
            yield from (word + word[-1] + "ed", word + word[-1] + "ing")

"""A text as words, each of which remembers where it stands."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

LINK, NUMBER, UP, DOWN = "_link", "_number", "_up", "_down"

_TOKEN = re.compile(
    r"""
      (?P<_link>https?://\S+)
    | (?P<_ticker>\$[a-z][a-z.]*\b|<[\w.=]+>)
    | (?P<dotted>(?:[a-z]\.){2,}|(?:inc|corp|co|ltd|vs|adj|est|rs|no|mrs?|st|jr|bln|mln)\.)
    | (?P<word>[^\W\d_][^\W_]*(?:['’]t\b)?)(?:['’]s\b)?
    | (?<![^\s(])(?:(?P<_up>\+)|(?P<_down>[-−]))\d[\d.]*\s?%
    | (?P<_number>(?:(?<![^\s(])[-−])?[$€£¥]?\d+(?:[.,]\d+)*)
    | (?P<mark>[,;:?%|—]|[.!](?=\s)|(?<=\s)[-–]+(?=\s))
    """,
    re.IGNORECASE | re.VERBOSE,
)
_SILENT = str.maketrans("", "", ".'’")


@dataclass(frozen=True, slots=True)
class Tokens:
    text: str
    words: list[str]  # In lower case. Links, tickers, numbers and signed percentages are placeholders.
    spans: list[tuple[int, int]]

    def quote(self, start: int, end: int) -> str:
        """The words from `start` up to `end`, as they stand in the text."""
        return self.text[self.spans[start][0] : self.spans[end - 1][1]]

    def within(self, spans: Sequence[tuple[int, int]]) -> set[int]:
        """The places of the words that overlap any of these spans of characters."""
        return {
            place
            for low, high in spans
            for place, (start, end) in enumerate(self.spans)
            if start < high and end > low
        }


def tokenize(text: str) -> Tokens:
    words, spans = [], []
    for match in _TOKEN.finditer(text):
        group = match.lastgroup or ""
        if group in ("word", "dotted"):
            word = match[group].lower()
            words.append(word if word.isalnum() else word.translate(_SILENT))
        else:
            words.append(match[0] if group == "mark" else group)
        spans.append(match.span())
    return Tokens(text, words, spans)

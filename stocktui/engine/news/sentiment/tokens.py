"""A text as the encoder reads it: WordPiece tokens, with one token in place of the subject's name."""

import html
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from stocktui.engine.runtime import limits

SUBJECT = "[SUBJECT]"
LONGEST = 64  # Tokens, with the two that open and close a text.
_LONGEST_WORD = 40  # Characters.

_WORD = re.compile(r"(?P<link>https?://\S+)|&#?\w{2,6};|[^\W_](?:[^\W_]|[\u0300-\u036f])*|\S")
_PLAIN = str.maketrans("’‘“”‑–—−", "''\"\"----")


class Word(NamedTuple):
    """A word, a number or a mark, and where it stands in the text."""

    start: int
    end: int
    ids: tuple[int, ...]


class Tokenizer:
    def __init__(self, vocabulary: Sequence[str]) -> None:
        self._ids = {token: index for index, token in enumerate(vocabulary)}
        self.subject = (self._ids[SUBJECT],)

    def words(self, text: str, mentions: Sequence[tuple[int, int]] = ()) -> list[Word]:
        """The words that fit in the network. Links, emoji and other scripts are left out."""
        words: list[Word] = []
        room = LONGEST - 2
        for word in self._split(text[: limits.TEXT_LENGTH]):
            if any(start < word.end and end > word.start for start, end in mentions):
                word = word._replace(ids=self.subject)
                if words and words[-1].ids == self.subject:
                    continue
            if (room := room - len(word.ids)) < 0:
                break
            if word.ids:
                words.append(word)
        return words

    def ids(self, words: Sequence[Word]) -> list[int]:
        return [self._ids["[CLS]"], *(token for word in words for token in word.ids), self._ids["[SEP]"]]

    def _split(self, text: str) -> Iterator[Word]:
        for match in _WORD.finditer(text):
            if not match["link"]:
                yield Word(*match.span(), self._pieces(_plain(match[0][:_LONGEST_WORD])))

    def _pieces(self, word: str) -> tuple[int, ...]:
        """The longest known piece from the start, again and again. None if a part is unknown."""
        pieces, start = [], 0
        while start < len(word):
            prefix = "##" if start else ""
            end = next(
                (end for end in range(len(word), start, -1) if prefix + word[start:end] in self._ids), 0
            )
            if not end:
                return ()
            pieces.append(self._ids[prefix + word[start:end]])
            start = end
        return tuple(pieces)


def _plain(word: str) -> str:
    """The word in lower case, without accents, curly marks or HTML's escapes."""
    word = html.unescape(word).lower()
    if word.isascii():
        return word
    letters = unicodedata.normalize("NFD", word.translate(_PLAIN))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))

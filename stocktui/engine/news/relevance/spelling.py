"""The ways in which headlines spell one name."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_PUNCTUATION = {"’": "'", "‘": "'", "‑": "-", "–": "-", "—": "-"}
_SMALL_WORDS = {
    "&": "(?:&|&amp;|(?i:and))",
    "and": "(?:&|&amp;|(?i:and))",
    "of": "(?i:of)",
    "the": "(?i:the)",
}
# Scripts that put no spaces between words need no boundary. "$3M" and "1.3M" are not 3M.
_START, _END = r"(?<![A-Za-z\d$€£])(?<!\d\.)", r"(?![A-Za-z\d])"


@cache
def _common_words() -> str:
    # Searched as one string: a set would take ten times the memory.
    return "\n" + (files("stocktui") / "assets" / "common_words.txt").read_text(encoding="utf-8")


def is_common_word(text: str) -> bool:
    """Whether headlines also use `text` as an ordinary word."""
    return f"\n{text.lower()}\n" in _common_words()


def fold(text: str) -> str:
    """The text without accents and curly marks, at the same length."""
    return text if text.isascii() else _NOT_ASCII.sub(_to_ascii, text)


def _to_ascii(match: re.Match[str]) -> str:
    base = unicodedata.normalize("NFD", match[0])[0]
    return _PUNCTUATION.get(match[0], base if base.isascii() else match[0])


def pattern(**groups: Iterable[str]) -> re.Pattern[str]:
    """A pattern for any of the names, in a group called after its keyword. An earlier group wins."""
    branches = []
    for group, names in groups.items():
        spellings = [_name_pattern(name) for name in sorted(set(names), key=lambda name: (-len(name), name))]
        branches.append(f"(?P<{group}>{'|'.join(filter(None, spellings)) or '(?!)'})")
    return re.compile(f"{_START}(?:{'|'.join(branches)}){_END}")


def _name_pattern(name: str) -> str:
    """A name's pattern, in which spaces, hyphens and full stops are optional. `a|b` is either word."""
    slots = [slot for slot in re.split(r"[\s,-]+", name.replace("&", " & ")) if slot.strip("|.")]
    if len(slots) == 1 and name.isupper() and is_common_word(name):
        return re.escape(name)  # UPS, not "Ups".
    return r"[\s,-]{0,2}".join(
        f"(?:{'|'.join(map(_word_pattern, filter(None, slot.split('|'))))})" for slot in slots
    )


def _word_pattern(word: str) -> str:
    """A word's pattern, which needs a leading capital and takes every other letter in either case."""
    if word.lower() in _SMALL_WORDS:
        return _SMALL_WORDS[word.lower()]
    capital = word[0] if word[0].isupper() else ""
    rest = re.escape(word.removeprefix(capital)).replace(r"\.", r"\.?").replace("'", "'?")
    return f"{capital}(?i:{rest})"

"""Outside text made safe to keep and to show, and values as text."""

import html
import re
import unicodedata
from collections.abc import Sequence
from datetime import date
from typing import Any

from stocktui.engine.runtime import limits

_ESCAPE_SEQUENCE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\))")
# Control characters, the marks that reorder text, and halves of characters.
_UNPRINTABLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u200b\u200e\u200f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufeff]"
)
_ACCENT = re.compile("[\u0300-\u036f]")
_TYPED_AS = str.maketrans("‘’ʼ`´“”‐‑–—−øł", "'''''\"\"-----ol")
_WEB_ADDRESS = re.compile(r"https?://\S{1,4000}", re.IGNORECASE)


def printable(text: str) -> str:
    """One line with nothing that a terminal would obey."""
    if text.isprintable():
        return text
    return _UNPRINTABLE.sub(" ", _ESCAPE_SEQUENCE.sub("", text))


def quoted(typed: object) -> str:
    """The start of what a user typed, in quotes, for a message about it."""
    return f"'{printable(str(typed)[:40])}'"


def as_text(value: Any) -> str:
    """A value as it is written in a table. A missing one is empty."""
    if value is None or value != value:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    return value.isoformat().replace("+00:00", "Z") if isinstance(value, date) else str(value)


def plain(text: str, length: int = limits.TEXT_LENGTH) -> str:
    """A headline or a name as its author meant it: entities decoded, one line, of bounded length."""
    return " ".join(printable(html.unescape(text[:length])).split())


def folded(text: str) -> str:
    """Text as a search compares it: without case or accents, and with a keyboard's quotes and dashes."""
    if text.isascii():
        return text.lower()
    return _ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold().translate(_TYPED_AS))).casefold()


def sentence(text: str) -> str:
    """A message with a capital and a full stop."""
    return f"{text[:1].upper()}{text[1:]}."


def some(names: Sequence[str], most: int = 5) -> str:
    """The first few names, and how many more there are."""
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


def link(url: str | None) -> str | None:
    """The address, if it is a web one and so safe to hand to a browser."""
    url = (url or "").strip()
    return url if _WEB_ADDRESS.fullmatch(url) and url.isprintable() else None

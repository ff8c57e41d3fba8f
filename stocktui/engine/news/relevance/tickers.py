"""Where a headline gives a symbol's ticker, and not a word or an abbreviation spelt like it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from stocktui.engine.market import symbols
from stocktui.engine.news.relevance.names import word_list
from stocktui.engine.news.relevance.spelling import is_common_word

_EXCHANGE = re.compile(
    r"\b(?:(?P<us>(?i:nasdaq|nyse|amex|otc|bats|cboe)\w*(?: American| Arca)?)|[A-Z]{3,6}): ?$"
)
_US_SUFFIXES = ("", ".O", ".N", ".OQ", ".K", ".US")  # As Reuters and others spell American listings.
_STOCK = re.compile(r"(?:'s)? (?:stock|shares|earnings|price target|q[1-4])\b", re.IGNORECASE)
_SHARE_CLASS = re.compile(r"(?:class|series) $", re.IGNORECASE)
_KINDS_OF_STOCK = frozenset(
    {"A", "I", "AI", "ALL", "ANY", "BIG", "EU", "EV", "IT", "ON", "ONE", "TECH", "UK", "US"}
)
_WIRE_TAGS = re.compile(r"\((?:[A-Z\d.]+, )+[A-Z\d.]+\)\s*$")
_LISTED_BEFORE, _LISTED_AFTER = re.compile(r"\b[A-Z]{3,5}, $"), re.compile(r", [A-Z]{3,5}\b")


@dataclass(frozen=True)
class Ticker:
    """A symbol's ticker, as headlines write it."""

    root: str  # Without the exchange or the quote currency.
    suffix: str  # The exchange's, such as ".L". Empty in the US.
    is_ambiguous: bool
    pattern: re.Pattern[str]

    @classmethod
    def of(cls, symbol: str) -> Self:
        kind = symbols.asset_class(symbol)
        root, suffix = symbol, ""
        if kind == "crypto":
            root = symbol.rpartition("-")[0]
        elif kind == "security" and "." in symbol:
            root, suffix = symbol[: symbol.rindex(".")], symbol[symbol.rindex(".") :]
        is_ambiguous = (
            len(root) < 3 or root.isdigit() or is_common_word(root) or root in word_list("abbreviations")
        )
        spelt = re.escape(root).replace(r"\-", "[-./]")
        pattern = rf"(?:\$(?i:{spelt})|(?<![\w$^.&/]){spelt})(\.[A-Z]{{1,2}})?(?![\w&=])"
        return cls(root, suffix, is_ambiguous, re.compile(pattern))

    def find(self, title: str) -> Iterator[tuple[int, int]]:
        for match in self.pattern.finditer(title):
            if self._is_ticker(match, title[: match.start()], title[match.end() :]):
                yield match.span()

    def _is_ticker(self, match: re.Match[str], before: str, after: str) -> bool:
        if suffix := match[1]:
            return suffix == self.suffix if self.suffix else suffix in _US_SUFFIXES and len(self.root) > 1
        if match[0].startswith("$"):
            return not self.root.isdigit() and not (self.suffix and self.is_ambiguous)
        exchange = _EXCHANGE.search(before)
        if exchange and (exchange["us"] or before[: exchange.start()].endswith("(")):
            return bool(exchange["us"]) != bool(self.suffix) or exchange[0].startswith("CRYPTO")
        if (tags := _WIRE_TAGS.search(match.string)) and match.start() > tags.start():
            return False  # Wires tag every company that the story mentions, however briefly.
        if not self.is_ambiguous:
            return True
        if before.endswith("(") and after.startswith((")", ", ")):
            return not self._abbreviates(before)
        if self.root in _KINDS_OF_STOCK or self.root.isdigit() or match.string.isupper():
            return False
        if _STOCK.match(after):
            return not _SHARE_CLASS.search(before) and not before.endswith("-")
        return bool(_LISTED_BEFORE.search(before) or _LISTED_AFTER.match(after))

    def _abbreviates(self, before: str) -> bool:
        """Whether the ticker is the initials of the words before it: "Artificial Intelligence (AI)"."""
        initials = "".join(word[0] for word in re.findall(r"\w+", before))
        return len(self.root) > 1 and initials.upper().endswith(self.root)

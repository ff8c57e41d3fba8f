"""From the names and symbols that a user typed to listings that the source knows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from stocktui.api.session import Session
from stocktui.engine.market import symbols
from stocktui.engine.market.quote import SymbolMatch
from stocktui.engine.market.search import search
from stocktui.engine.runtime import limits
from stocktui.engine.runtime.text import folded, quoted, some
from stocktui.errors import SourceError, StocktuiError

_MOST_SEARCHES = 8  # For one list, since each is a request.
_NAME_WORDS = 6  # More words than this with no comma are symbols.
_NOT_LIVE = {"offline": "working offline", "demo": "this is the sample"}
_COMPANY_FORMS = r"inc|incorporated|corp|corporation|co(?=\.)|ltd|limited|plc|llc|l\.p|n\.v|s\.a"
# A comma that ends an entry. That of "Tesla, Inc." does not.
_SEPARATOR = re.compile(rf"[,;](?!\s*(?:{_COMPANY_FORMS})\.?\s*(?:[,;]|$))", re.IGNORECASE)


@dataclass
class Resolved:
    """What some typed text came to."""

    found: list[SymbolMatch] = field(default_factory=list)
    unchecked: list[str] = field(default_factory=list)  # Spelled as symbols, when the source cannot be asked.
    notes: list[str] = field(default_factory=list)  # On what was left out or is unchecked, and why.

    @property
    def symbols(self) -> list[str]:
        return list(dict.fromkeys([*(match.symbol for match in self.found), *self.unchecked]))


class SymbolFinder:
    """Looks up names and symbols. It sends no search twice, so make one for each dialog."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._engine = session.engine
        self._searched: dict[str, list[SymbolMatch]] = {}

    def suggest(self, text: str) -> list[SymbolMatch]:
        """The listings that one name or symbol may mean, the likeliest first. A list of several has none."""
        entries = _entries(text)
        if len(entries) != 1 or len(entries[0].split()) > _NAME_WORDS:
            return []
        entry = _without_form(entries[0])
        key = entry.casefold()
        if key not in self._searched:
            self._searched[key] = search(self._engine.context, self._engine.yahoo, entry)
        return sorted(
            self._searched[key],
            key=lambda each: (each.symbol != _spelling(entry), not _is_named(each, entry)),
        )

    def resolve(self, text: str) -> Resolved:
        """Names or symbols with commas between them. Raises if none of them can be added."""
        entries = _entries(text)
        known, outage = self.check([word for entry in entries for word in entry.split()])
        lookup = _Lookup(self, known, outage, several=len(entries) > 1)
        for entry in entries:
            lookup.add(entry)
        notes = lookup.notes(self._engine.yahoo.name)
        if not (lookup.found or lookup.unchecked):
            raise StocktuiError(" ".join(notes) or "Type a name or a symbol.")
        return Resolved(lookup.found, lookup.unchecked, notes)

    def check(self, words: Sequence[str]) -> tuple[dict[str, SymbolMatch], str]:
        """The words that are known symbols, and why the source could not be asked, if it could not."""
        quotes = self._engine.quotes
        spellings = {word: symbol for word in words if (symbol := _spelling(word))}
        wanted = list(dict.fromkeys(spellings.values()))
        if len(wanted) > limits.SYMBOLS:
            raise StocktuiError(f"a list holds at most {limits.SYMBOLS:,} symbols")
        stored, outage = quotes.stored(wanted), _NOT_LIVE.get(self._session.mode, "")
        try:
            quotes.refresh([symbol for symbol in wanted if symbol not in stored])
        except SourceError as error:
            outage = str(error)
        stored = quotes.stored(wanted)
        return {
            word: SymbolMatch(symbol, quote.name or "", quote.exchange or "", "")
            for word, symbol in spellings.items()
            if (quote := stored.get(symbol))
        }, outage


class _Lookup:
    """Sorts the entries of one text into listings, unchecked symbols and what is left out."""

    def __init__(
        self, finder: SymbolFinder, known: dict[str, SymbolMatch], outage: str, several: bool
    ) -> None:
        self.found: list[SymbolMatch] = []
        self.unchecked: list[str] = []
        self._left_out: list[str] = []
        self._finder, self._known, self._several = finder, known, several
        self._outage, self._search_outage = outage, ""  # Why quotes, and why names, could not be asked for.
        self._searches = 0

    def add(self, entry: str) -> None:
        words = entry.split()
        listed = [self._known[word] for word in words if word in self._known]
        unlisted = [word for word in words if word not in self._known]
        # "best buy" is a name, even if BEST and BUY are symbols. In a list, FB is only ever a symbol.
        may_be_name = unlisted or (len(words) > 1 and not entry.isupper())
        is_short = entry.isupper() and len(entry) <= 4
        match = self._best_match(entry) if may_be_name and not (is_short and self._several) else None
        # Unchecked, a word in capitals could be a symbol of its own.
        if match and _is_named(match, entry) and not (self._outage and entry.isupper()):
            self.found.append(match)
        elif not unlisted or (self._outage and all(_is_ticker(word, len(words) == 1) for word in unlisted)):
            self.found += listed
            self.unchecked += filter(None, map(_spelling, unlisted))
        elif len(listed) >= len(unlisted) and not self._search_outage:
            self.found += listed
            self._left_out += unlisted
        elif match:  # As "google" is for Alphabet.
            self.found.append(match)
        else:
            self._left_out.append(entry)

    def notes(self, source: str) -> list[str]:
        notes, cause = [], self._outage or self._search_outage
        if self._left_out:
            named = some([quoted(entry) for entry in self._left_out])
            notes.append(f"Cannot look up {named}: {cause}." if cause else f"{source} does not know {named}.")
            if self._searches > _MOST_SEARCHES:
                notes.append(f"Only {_MOST_SEARCHES} names are looked up at once.")
        if self.unchecked:
            notes.append(f"Could not check {some(self.unchecked)}: {self._outage}.")
        return notes

    def _best_match(self, entry: str) -> SymbolMatch | None:
        self._searches += 1
        if self._searches <= _MOST_SEARCHES and not self._search_outage:
            try:
                return next(iter(self._finder.suggest(entry)), None)
            except SourceError as error:
                self._search_outage = str(error)
        return None


def typed_symbols(session: Session, words: Sequence[str]) -> dict[str, str | None]:
    """The symbol that each word of a command line is, or None.

    Where the source cannot be asked, a word counts if it is on a list, or if it is not spelled as a command
    is: `TSLA` or `vod.l`, but not `plan`.
    """
    session.messages()  # Any note from opening the store is told now.
    listed = {symbol for each in session.engine.lists.all() for symbol in each.symbols}
    known, outage = SymbolFinder(session).check([word for word in words if _spelling(word) not in listed])

    def counts(word: str) -> bool:
        spelled = _is_ticker(word, alone=True) and not re.fullmatch(r"[A-Za-z][a-z]+", word)
        return word in known or _spelling(word) in listed or (bool(outage) and spelled)

    return {word: _spelling(word) if counts(word) else None for word in words}


def _entries(text: str) -> list[str]:
    parts = (" ".join(part.split()) for part in _SEPARATOR.split(text))
    return list(dict.fromkeys(filter(None, parts)))


def _without_form(name: str) -> str:
    """A company's name less its "Inc.", which no two sources spell alike."""
    return re.sub(rf",? (?:{_COMPANY_FORMS})\.?$", "", name, flags=re.IGNORECASE)


def _spelling(word: str) -> str | None:
    """The word as the source would spell it, if it can be a symbol."""
    try:
        return symbols.parse(symbols.share_class(word.upper()) or word)
    except StocktuiError:
        return None


def _is_ticker(word: str, alone: bool) -> bool:
    """Whether a word looks like a symbol. Among others, a long one is more likely part of a name."""
    symbol = _spelling(word)
    if symbol is None or not symbol[-1].isalnum() or re.fullmatch(_COMPANY_FORMS, word, re.IGNORECASE):
        return False
    return alone or len(symbol) <= 5 or not symbol.isalpha()


def _is_named(match: SymbolMatch, entry: str) -> bool:
    """Whether a listing's name has the text from the start of a word on, whatever its spaces and marks."""
    name, wanted = (re.findall(r"\w+", folded(text)) for text in (match.name, _without_form(entry)))
    starts = ("".join(name[first:]) for first in range(len(name)))
    return bool(wanted) and any(start.startswith("".join(wanted)) for start in starts)

"""The names of a symbol: from the table in names.toml, and from what Yahoo calls it."""

import re
import tomllib
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

from stocktui.engine.market import symbols
from stocktui.engine.news.relevance.spelling import is_common_word
from stocktui.engine.runtime import limits

_SHARE_KIND = re.compile(
    r"\(.*?\)|\s(?:-\s|(?:class|cl|series) [a-c]\b|ord\b|ordinary|common|adr\b|ads\b).*", re.I
)
_CONTRACT_MONTH = re.compile(
    r"[\s,]+(?:futures?|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\b).*", re.I
)
_FUND = re.compile(r"\b(?:ETF|ETN|Fund|SPDR|iShares)\b", re.I)


@dataclass
class Names:
    """The names of one symbol, by how surely each means it."""

    names: list[str] = field(default_factory=list)
    ambiguous: list[str] = field(default_factory=list)  # Names only where the words around them say so.
    excluded: list[str] = field(default_factory=list)  # Phrases that hold a name but mean something else.
    gives_ratings: bool = False
    in_table: bool = False

    def add(self, name: str, *, ambiguous: bool = False) -> None:
        is_plain_word = is_common_word(name) and not name.islower() and (not name.isupper() or len(name) > 3)
        kind = self.ambiguous if ambiguous or is_plain_word else self.names
        kind.append(name.title() if is_plain_word else name)

    def add_table_entry(self, entry: str) -> None:
        for name in filter(None, map(str.strip, entry.split(","))):
            if name.startswith("!"):
                self.excluded.append(name[1:].lower())
            else:
                self.add(name.removesuffix("?"), ambiguous=name.endswith("?"))


@cache
def _tables() -> dict[str, dict[str, str]]:
    tables = tomllib.loads((files("stocktui") / "assets" / "names.toml").read_text(encoding="utf-8"))
    return {
        title: {key: entry for keys, entry in table.items() for key in keys.split()}
        for title, table in tables.items()
    }


@cache
def word_list(title: str) -> frozenset[str]:
    return frozenset(_tables()["lists"][title].split())


def of(symbol: str, name: str) -> Names:
    """The names of a symbol that is listed as `name`."""
    name = name[: limits.TEXT_LENGTH]
    kind, tables = symbols.asset_class(symbol), _tables()
    found = Names(gives_ratings=symbol in tables["raters"])
    key = symbol.rpartition("-")[0] + "-USD" if kind == "crypto" else symbol
    entry = tables["raters"].get(key) or tables["symbols"].get(key, "")
    found.add_table_entry(entry)
    found.in_table = bool(entry)
    if kind == "currency":
        _add_pair(found, symbol.removesuffix("=X"))
    elif kind == "security" and name != symbol:
        _add_company(found, name, listed=entry)
    elif name and not entry:
        found.add(_plain_name(kind, name))
    return found


def _add_pair(found: Names, pair: str) -> None:
    """Adds a currency pair's names. News of the dollar would count for every pair, so it counts for none."""
    base, quote = (pair[:3], pair[3:]) if len(pair) > 3 else ("USD", pair)
    found.names += [f"{base}/{quote}", f"{base} {quote}"]
    for code in (base, quote):
        found.add_table_entry(_tables()["currencies"].get(code, ""))


def _plain_name(kind: symbols.AssetClass, name: str) -> str:
    if kind == "future":
        return _CONTRACT_MONTH.sub("", name).lower()
    if kind == "crypto":
        return name.rpartition(" ")[0] or name  # "Solana USD"
    return re.sub(r"\s+index$", "", name, flags=re.I)


def _add_company(found: Names, name: str, listed: str) -> None:
    words = _SHARE_KIND.sub("", name).replace(",", " ").split()
    if words[:1] in (["The"], ["THE"]):
        del words[0]
    if _FUND.search(name):
        # Neither the issuer nor a lone word such as "Growth" means this fund.
        theme = [word for word in words if word.lower() not in word_list("funds")]
        found.names += [" ".join(words), *([" ".join(theme)] if len(theme) > 1 else [])]
        return
    full = _strip_suffixes(words, "legal")
    if not full:
        return
    if len(words) > len(full):
        # "Target Corp" needs no context.
        found.names.append(" ".join(words[: len(full) + 1]).replace("Corporation", "Corp|Corporation"))
    if len(full) == 1 and full[0].lower() in word_list("shared"):
        return
    if listed and full[0].lower() in listed.lower():
        found.names += [" ".join(full)] if len(full) > 1 and " ".join(full) not in found.ambiguous else []
        return  # The table knows the safe short forms.
    found.add(" ".join(full).removesuffix(".com"), ambiguous=len(full) == 1 and len(full[0]) < 3)
    short = _strip_suffixes(full, "legal", "trades")
    if short[-1].lower() in word_list("shared"):
        return
    if len(short) > 1:
        found.add(" ".join(short), ambiguous=short != full and all(map(is_common_word, short)))
    first = short[0]
    if len(first) < 3 or first.lower() in word_list("shared"):
        return
    if len(short) == 1:
        found.add(first)
    elif not is_common_word(first) and not _names_another_company(first):
        found.add(first, ambiguous=True)


def _names_another_company(word: str) -> bool:
    """Whether a better-known company goes by `word`: "Apple" is not Apple Hospitality."""
    return any(entry.partition(",")[0] == word for entry in _tables()["symbols"].values())


def _strip_suffixes(words: list[str], *lists: str) -> list[str]:
    """The words, less those at the end that are in the lists. The first always stays."""
    end = len(words)
    while end > 1 and any(words[end - 1].lower().replace(".", "") in word_list(title) for title in lists):
        end -= 1
    return words[:end]

"""A layout: how one broker's file differs from one with ordinary headings and words."""

import re
import tomllib
from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import cache, lru_cache
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from stocktui import config
from stocktui.engine.files.columns import key
from stocktui.engine.portfolio import currencies
from stocktui.engine.runtime.text import folded
from stocktui.errors import UsageError

Role = Literal[
    "date", "time", "type", "effect", "status", "symbol", "isin", "exchange", "asset", "description",
    "quantity", "price", "cost", "total_cost", "value", "amount", "accrued", "fee", "currency",
    "price_currency", "fee_currency", "account", "order", "strike", "closed", "remark", "security",
    "multiplier",
]  # fmt: skip
"""What a column can be for."""
Action = Literal[
    "buy", "sell", "short", "cover", "reinvest", "dividend", "tax", "interest", "fee", "deposit",
    "withdrawal", "cash", "conversion", "transfer", "transfer_in", "transfer_out", "split", "split_shares",
    "split_out", "expiry", "ignore",
]  # fmt: skip
"""What a row can say has happened."""
_FILES = Path(__file__).parents[3] / "assets" / "brokers"


class Layout(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """docs/brokers.md describes each field."""

    headings: list[str] = []
    broker: str = ""
    positions: bool = False
    currency: Annotated[str, msgspec.Meta(pattern="^[A-Za-z]{3}$")] | None = None
    day_first: bool | None = None
    newest_first: bool = False
    converted: bool = False
    all_cash: bool = False
    without_type: Action | None = None
    without_symbol: Action | None = None
    cash: list[str] = []
    pattern: str = ""
    account_pattern: str = ""
    currency_pattern: str = ""
    columns: dict[Role, str | list[str]] = {}
    types: dict[Action, list[str]] = {}

    def fits(self, keys: set[str]) -> bool:
        return all(any(key(name) in keys for name in heading.split("|")) for heading in self.headings)

    def positions_of(self, role: Role, headings: Sequence[str]) -> list[int]:
        """The columns that can have a role, the likeliest first."""
        own = self.columns.get(role)
        if own is None:
            return _ranked(str(ordinary().columns[role]).split(), headings)
        return _ranked(map(key, [own] if isinstance(own, str) else own), headings)

    def action(self, text: str) -> Action | None:
        """What a cell's words mean. Of the patterns that match, the longest counts."""
        words = _words(text)
        for types in (self.types, ordinary().types):
            matches = [
                (len(pattern), action)
                for action, patterns in types.items()
                for pattern in patterns
                if fnmatchcase(words, _words(pattern, keep="*"))
            ]
            if matches:
                return max(matches)[1]
        return None

    def is_cash(self, symbol: str) -> bool:
        patterns = (each.casefold() for each in (*self.cash, *ordinary().cash))
        # Fidelity marks the fund that holds an account's cash with two stars.
        return symbol.endswith("**") or any(fnmatchcase(symbol.casefold(), each) for each in patterns)


def keys_of(heading: str) -> tuple[str, str]:
    """A heading as it is compared: whole, and without a unit such as `(EUR)`."""
    if "%" in heading or len(heading) > 80:
        return "", ""
    if key(heading) in _spellings():  # "Cost basis (per share)" is no "Cost basis".
        return key(heading), key(heading)
    return key(heading), key(currencies.without_marks(re.sub(r"\(.*\)|\sin (?=[A-Z]{3}$)", " ", heading)))


def known(own: Mapping[str, Mapping[str, Any]]) -> dict[str, Layout]:
    """The user's layouts, and then those that are built in."""
    layouts = {}
    for name, fields in own.items():
        try:
            layouts[name] = layout = msgspec.convert(fields, Layout)
            groups = [
                re.compile(each).groups for each in (layout.account_pattern, layout.currency_pattern) if each
            ]
            re.compile(layout.pattern)
        except msgspec.ValidationError as error:
            raise UsageError(f"[layouts.{name}] in the settings: {config.explain(error, Layout)}") from None
        except re.error as error:
            raise UsageError(f"[layouts.{name}] in the settings has a bad pattern: {error}") from None
        if not layout.headings or 0 in groups:
            raise UsageError(
                f"[layouts.{name}] in the settings needs headings, and a (group) in each pattern"
            )
    return layouts | {name: layout for name, layout in _built_in().items() if name not in layouts}


@cache
def ordinary() -> Layout:
    return msgspec.convert(tomllib.loads((_FILES / "ordinary.toml").read_text("utf-8")), Layout)


@cache
def _spellings() -> set[str]:
    return {name for names in ordinary().columns.values() for name in str(names).split()}


@cache
def _built_in() -> dict[str, Layout]:
    return msgspec.convert(tomllib.loads((_FILES / "layouts.toml").read_text("utf-8")), dict[str, Layout])


def _ranked(names: Iterable[str], headings: Sequence[str]) -> list[int]:
    keys = list(map(keys_of, headings))
    found = (
        at for name in names if name for form in (0, 1) for at, each in enumerate(keys) if each[form] == name
    )
    return list(dict.fromkeys(found))


@lru_cache(2048)
def _words(text: str, keep: str = "") -> str:
    return " ".join(re.findall(rf"(?:[^\W_]|[{keep or 'a'}])+", folded(text[:300])))

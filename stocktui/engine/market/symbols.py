"""What can be told from a symbol alone, in Yahoo's spelling."""

import os
import re
from collections.abc import Iterable
from datetime import date
from pathlib import Path
from typing import Literal

from stocktui.engine.market import exchanges
from stocktui.engine.runtime import limits
from stocktui.engine.runtime.text import printable
from stocktui.errors import StocktuiError

AssetClass = Literal["security", "index", "crypto", "currency", "future"]
SymbolOrFile = str | Path
"""Where bars come from: a symbol as `parse` gives it, or a price file. Text is never taken for a path."""

_SYMBOL = re.compile(r"[A-Z0-9^][A-Z0-9.\-=&^_+]*")
_OPTION = re.compile(r"[A-Z]{1,6}\d?(\d{6})[CP]\d{8}")
_CRYPTO = re.compile(r".+-(USD|USDT|USDC|EUR|GBP|JPY|CAD|AUD|INR|BTC|ETH)")


def parse(text: str) -> str:
    """The symbol that a user typed, in capitals and without a cashtag's `$`."""
    symbol = text.strip().removeprefix("$").upper()
    if len(symbol) > limits.SYMBOL_LENGTH or not _SYMBOL.fullmatch(symbol):
        raise StocktuiError(f"'{printable(text[:60])}' is not a symbol{hint(symbol)}")
    return symbol


def symbols_among(sources: Iterable[SymbolOrFile]) -> list[str]:
    return [source for source in sources if isinstance(source, str)]


def is_symbol(text: object) -> bool:
    return isinstance(text, str) and len(text) <= limits.SYMBOL_LENGTH and bool(_SYMBOL.fullmatch(text))


def is_file(source: str) -> bool:
    """Whether text that a user typed is meant as a path, even if nothing is there."""
    # Unlike Path's, this takes a name of any length.
    return os.path.isfile(source) or is_spelled_as_file(source)  # noqa: PTH113


def is_spelled_as_file(source: str) -> bool:
    suffixes = (".csv", ".gz", ".xlsx", ".xls", ".txt", ".tsv")
    return not share_class(source.upper()) and ("/" in source or source.lower().endswith(suffixes))


def share_class(symbol: str) -> str | None:
    """Yahoo's spelling of `BRK.B` or `BF/B`. None for anything else, such as London's `VOD.L`."""
    match = re.fullmatch(r"([A-Z]{1,5})[./]([A-Z])", symbol)
    return f"{match[1]}-{match[2]}" if match and match[2] not in exchanges.BY_SUFFIX else None


def hint(symbol: str) -> str:
    """What to add to a message that says that `symbol` was not found."""
    spelling = share_class(symbol)
    return f"; did you mean {spelling}?" if spelling else ""


def asset_class(symbol: str) -> AssetClass:
    """A `security` is a share or a fund."""
    symbol = symbol.upper()  # A file's name can be in any case.
    if symbol.endswith("=X"):
        return "currency"
    if symbol.endswith("=F"):
        return "future"
    if symbol.startswith("^"):
        return "index"
    return "crypto" if _CRYPTO.fullmatch(symbol) else "security"


def option_expiry(symbol: str) -> date | None:
    """The last day of an option such as `MSFT290119C00400000`. None for anything else."""
    try:
        return date.fromisoformat(f"20{match[1]}") if (match := _OPTION.fullmatch(symbol)) else None
    except ValueError:
        return None


def can_be_negative(symbol: str) -> bool:
    """Whether a price can be 0 or less, as oil's has been, and as a yield's is now and then."""
    return asset_class(symbol) in ("future", "index")


def calendar_name(symbol: str, zone: str | None = None) -> str:
    """The calendar that a symbol's spelling suggests or, failing that, its exchange's time `zone`."""
    symbol = symbol.upper()
    # Yahoo's daily bars for futures follow New York's holidays.
    by_class = {"crypto": "24/7", "currency": "24/5", "future": "XNYS"}.get(asset_class(symbol))
    suffix = symbol.rpartition(".")[2] if "." in symbol else None
    if named := by_class or exchanges.BY_SUFFIX.get(suffix or "") or exchanges.BY_INDEX.get(symbol):
        return named
    if zone:
        return exchanges.BY_ZONE.get(zone, "24/5")
    return "24/5" if suffix else "XNYS"

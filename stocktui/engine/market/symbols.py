"""What can be told from a symbol alone, in Yahoo's spelling."""

import os
import re
from pathlib import Path
from typing import Literal

from stocktui.engine.runtime import limits
from stocktui.engine.runtime.text import printable
from stocktui.errors import StocktuiError

AssetClass = Literal["security", "index", "crypto", "currency", "future"]
SymbolOrFile = str | Path
"""Where bars come from: a symbol as `parse` gives it, or a price file. Text is never taken for a path."""

_SYMBOL = re.compile(r"[A-Z0-9^][A-Z0-9.\-=&^_+]*")
_CRYPTO = re.compile(r".+-(USD|USDT|USDC|EUR|GBP|JPY|CAD|AUD|INR|BTC|ETH)")
_SUFFIX_CALENDARS = {
    "AS": "XAMS", "AT": "ASEX", "AX": "XASX", "BA": "XBUE", "BD": "XBUD", "BK": "XBKK", "BO": "XBOM",
    "BR": "XBRU", "CN": "XTSE", "CO": "XCSE", "DE": "XETR", "F": "XFRA", "HE": "XHEL", "HK": "XHKG",
    "IL": "XLON", "IR": "XDUB", "IS": "XIST", "JK": "XIDX", "JO": "XJSE", "KL": "XKLS", "KQ": "XKRX",
    "KS": "XKRX", "L": "XLON", "LS": "XLIS", "MC": "XMAD", "MI": "XMIL", "MX": "XMEX", "NE": "XTSE",
    "NS": "XBOM", "NZ": "XNZE", "OL": "XOSL", "PA": "XPAR", "PR": "XPRA", "SA": "BVMF", "SI": "XSES",
    "SN": "XSGO", "SR": "XSAU", "SS": "XSHG", "ST": "XSTO", "SW": "XSWX", "SZ": "XSHG", "T": "XTKS",
    "TA": "XTAE", "TO": "XTSE", "TW": "XTAI", "TWO": "XTAI", "V": "XTSE", "VI": "XWBO", "WA": "XWAR",
}  # fmt: skip
_INDEX_CALENDARS = {
    "^AEX": "XAMS", "^AXJO": "XASX", "^BSESN": "XBOM", "^BVSP": "BVMF", "^FCHI": "XPAR", "^FTSE": "XLON",
    "^GDAXI": "XETR", "^GSPTSE": "XTSE", "^HSI": "XHKG", "^IBEX": "XMAD", "^KS11": "XKRX", "^N225": "XTKS",
    "^NSEI": "XBOM", "^SSMI": "XSWX", "^STOXX50E": "XETR",
}  # fmt: skip


def parse(text: str) -> str:
    """The symbol that a user typed, in capitals and without a cashtag's `$`."""
    symbol = text.strip().removeprefix("$").upper()
    if len(symbol) > limits.SYMBOL_LENGTH or not _SYMBOL.fullmatch(symbol):
        raise StocktuiError(f"'{printable(text[:60])}' is not a symbol{hint(symbol)}")
    return symbol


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
    return f"{match[1]}-{match[2]}" if match and match[2] not in _SUFFIX_CALENDARS else None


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


def calendar_name(symbol: str) -> str:
    """An exchange-calendars code. Yahoo's daily bars for futures follow New York's holidays."""
    symbol = symbol.upper()
    if asset_class(symbol) == "crypto":
        return "24/7"
    if asset_class(symbol) == "currency":
        return "24/5"
    if "." in symbol:
        return _SUFFIX_CALENDARS.get(symbol.rpartition(".")[2], "24/5")
    return _INDEX_CALENDARS.get(symbol, "XNYS")

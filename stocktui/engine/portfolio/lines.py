"""Transactions as lines that a user types and edits."""

import re
import shlex
from datetime import date
from decimal import Decimal
from functools import lru_cache
from typing import Any

from stocktui.engine.market import symbols
from stocktui.engine.portfolio import currencies, listings
from stocktui.engine.portfolio.transaction import Transaction, digits
from stocktui.engine.runtime.parse_number import parse_decimal
from stocktui.engine.runtime.text import printable
from stocktui.errors import StocktuiError

EXAMPLES = (
    "AAPL 10 187.50 · sell AAPL 5 190 2024-03-01 fee 1 in IRA · short, cover · dividend AAPL 2.40"
    " · deposit 1000 EUR · withdrawal, fee, interest · split AAPL 4:1 · transfer AAPL -10"
)
UNDATED = date.min
_TRADE = ("AAPL 10 187.50", "quantity", "price")
# For each type, an example and the figures that it takes.
_FORMS = {
    **dict.fromkeys(("buy", "sell", "short", "cover", "transfer", "position"), _TRADE),
    **dict.fromkeys(("fee", "deposit", "withdrawal"), ("100", "amount")),
    **dict.fromkeys(("split_shares", "expiry"), ("AAPL 10", "quantity")),
    "dividend": ("AAPL 2.40", "amount"),
    "split": ("AAPL 4:1", "quantity"),
}
_SAME_AS = {"bought": "buy", "sold": "sell", "interest": "dividend", "withdraw": "withdrawal"}
_OTHER_DOLLARS = ("AUD", "CAD", "HKD", "MXN", "NZD", "SGD", "TWD")
_FIGURE = re.compile(r"[^\d\s]{0,4}\d[\d.,:/]*(?:p|€)?")
_DATE = re.compile(r"\d+[-/.]\d+[-/.]\d+")
_LONGEST_ACCOUNT = 60


def parse(line: str, account: str = "", is_lot: bool = False) -> Transaction:
    """The transaction of a line, dated UNDATED if it gives no day.

    With no type it is a purchase or, if its quantity is negative, a short. `is_lot` says that it has none.
    """
    words = [word.strip("\"'") for word in re.findall(r"\"[^\"]*\"|'[^']*'|\S+", line)]
    kind, symbol = (None, _symbol(words.pop(0))) if is_lot and words else _kind_and_symbol(words)
    example, *names = _FORMS[kind or "buy"]
    names = ["amount"] if kind == "position" and not symbol else names
    fields: dict[str, Any] = {"date": UNDATED, "account": account}
    while words:
        word = words.pop(0)
        if word.lower() in ("in", "fee", "amount") and words:
            if word.lower() == "in":
                fields["account"] = account_name(words.pop(0))
            else:
                fields[word.lower()] = _money(words.pop(0), symbol, fields)
        elif _DATE.fullmatch(word):
            fields["date"] = _day(word)
        elif unit := currencies.named(word):
            fields["currency"] = unit
        elif word.lower() not in ("@", "at", "on", "of"):
            if not names:
                raise StocktuiError(
                    f"'{printable(word[:40])}' is one word too many: {kind or 'buy'} {example}"
                )
            name = names.pop(0)
            fields[name] = _ratio(word) if kind == "split" else _money(word, symbol, fields)
    optional = kind in ("transfer", "position") or "amount" in fields
    if names and not (optional and names == ["price"]) and names[0] not in fields:
        raise StocktuiError(f"the {names[0]} is missing: write it like {kind or 'buy'} {example}")
    if (kind is None and fields["quantity"] < 0) or kind in ("sell", "short"):
        kind, fields["quantity"] = kind or "short", abs(fields["quantity"])
    if kind in ("fee", "deposit", "withdrawal") and fields["amount"] <= 0:
        raise StocktuiError(f"a {kind}'s amount is above 0")
    fields.update(type=kind or "buy", symbol=symbol)
    return Transaction(**fields)


def line_of(row: Transaction) -> str:
    """The line that `parse` reads as this transaction."""
    figures = [digits(each) for each in (row.quantity, row.price) if each is not None]
    if row.amount is not None:
        figures += ["amount"] * bool(figures) + [digits(row.amount)]
    kind = "interest" if row.type == "dividend" and not row.symbol else row.type
    fee = f"fee {digits(row.fee)}" if row.fee else ""
    account = f"in {shlex.quote(row.account)}" if row.account else ""
    words = [kind, listings.spelled(row.symbol), *figures, row.currency, str(row.date), fee, account]
    return " ".join(filter(None, words))


@lru_cache(256)
def account_name(text: str) -> str:
    return " ".join(printable(re.sub("[\"']", "", text)).split()).lstrip("=+-@ ")[:_LONGEST_ACCOUNT].strip()


def _kind_and_symbol(words: list[str]) -> tuple[str | None, str]:
    """Takes both from the start of the words."""
    if len(words) < 2:
        raise StocktuiError(f"write it like one of these: {EXAMPLES}")
    first = words[0].lower()
    kind = _SAME_AS.get(first, first)
    if kind not in _FORMS:
        return None, _symbol(words.pop(0))
    del words[0]
    if first in ("interest", "deposit", "withdrawal", "withdraw"):
        return kind, ""
    if _is_figure(words[0]) and not (words[1:] and listings.is_unresolved(words[0])):
        if kind in ("fee", "position"):
            return kind, ""
        raise StocktuiError(f"the symbol comes first: write it like {kind} {_FORMS[kind][0]}")
    return kind, _symbol(words.pop(0))


def _symbol(word: str) -> str:
    return listings.option_symbol(word) or symbols.parse(word)


def _is_figure(word: str) -> bool:
    return bool(_FIGURE.fullmatch(word)) and not _DATE.fullmatch(word) and not re.match(r"[A-Za-z]+\d", word)


def _money(word: str, symbol: str, fields: dict[str, Any]) -> Decimal:
    """The number in a word. The currency that it is marked with goes into `fields`."""
    unit = currencies.within(word)
    if not unit and "$" in word and listings.likely_unit(symbol) not in _OTHER_DOLLARS:
        unit = "USD"
    if unit and fields.setdefault("currency", unit) != unit:
        raise StocktuiError(f"write every figure in one unit: these are in {fields['currency']} and {unit}")
    if word.endswith("%"):
        raise StocktuiError(f"'{word}' is not a number of shares or a sum of money")
    return parse_decimal(currencies.without_marks(word))


def _ratio(word: str) -> Decimal:
    new, old = map(parse_decimal, [*re.split(r"[:/]|-for-", word, maxsplit=1), "1"][:2])
    if min(new, old) <= 0:
        raise StocktuiError("a split gives new shares for old, such as 4:1 or 1:10")
    return new / old


def _day(word: str) -> date:
    try:
        return date.fromisoformat(word)
    except ValueError:
        raise StocktuiError(f"'{word}' is not a day: write it like 2024-03-01") from None

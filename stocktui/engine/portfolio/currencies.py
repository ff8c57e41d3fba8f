"""Currencies as people and brokers write them."""

import re
from functools import lru_cache

from stocktui.engine.market.quote import HUNDREDTHS

_CODES = """AED ARS AUD BHD BRL CAD CHF CLP CNH CNY COP CZK DKK EGP EUR GBP HKD HUF IDR ILS INR ISK JPY KRW
KWD KWF MXN MYR NGN NOK NZD OMR PEN PHP PKR PLN QAR RON RUB SAR SEK SGD THB TRY TWD USD VND ZAR ILA USX"""
CASH = ("AUD", "CAD", "CHF", "EUR", "GBP", "JPY", "USD")
"""The codes that can stand for cash in a column of symbols. Others, such as COP and NOK, are shares."""
# A bare $ or ¥ is more than one currency's.
_SIGNS = {"US$": "USD", "CA$": "CAD", "C$": "CAD", "AU$": "AUD", "A$": "AUD", "HK$": "HKD", "NZ$": "NZD"}
_SIGNS |= {"R$": "BRL", "S$": "SGD", "£": "GBP", "€": "EUR", "₹": "INR", "₩": "KRW", "₪": "ILS"}
_SIGNS |= {"p": "GBp", "pence": "GBp", "GBX": "GBp", "GBx": "GBp", "ZAC": "ZAc"}
_MARK = re.compile(r"[A-Z]{1,2}\$|[£€₹₩₪]|(?<![^\W\d])(?:[A-Za-z]{3}|p|pence)(?![^\W\d])")


@lru_cache(256)
def named(word: str) -> str | None:
    """The unit that a code or a sign stands for, as Yahoo spells it."""
    if word in _SIGNS or word in HUNDREDTHS:
        return _SIGNS.get(word, word)
    return word.upper() if word.upper() in _CODES.split() else _SIGNS.get(word.upper())


def within(text: str) -> str | None:
    """The unit that a figure such as `£6.50`, or a heading such as `Cost (EUR)`, is marked with."""
    return next(filter(None, map(named, _MARK.findall(text))), None)


def without_marks(figure: str) -> str:
    return _MARK.sub(lambda mark: "" if named(mark[0]) else mark[0], figure).replace("$", "").strip()

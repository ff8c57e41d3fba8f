"""Numbers as people write them: `$1,234.50`, `1.234,5`, `20,53,847`, `27.29M`, `(3.2)`."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from itertools import islice

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stocktui.engine.files.cells import WIDEST, BadCell, is_missing, read_distinct, refuse

_POWERS = {"k": 3, "tsd": 3, "m": 6, "mn": 6, "mio": 6, "万": 4, "億": 8, "亿": 8}
_POWERS |= {"b": 9, "bn": 9, "md": 9, "mrd": 9, "t": 12}
_CURRENCY = r"(?:[A-Z]{0,2}[$€£¥₹₩₽₺₪₿]|[A-Z]{3}|GBp|ZAc|Rs\.?|Fr\.|kr\.?|zł|円|元|원)"
_NUMBER = re.compile(
    rf"""(?P<bracket>\()?(?:\+|(?P<minus>[-−–]))?\ ?{_CURRENCY}?\ ?(?P<inner_minus>[-−])?
    (?P<digits>\d(?:[\d.,'’\ ]*\d)?[.,]?|[.,]\d+)
    (?:[eE](?P<exponent>[-+]?\d{{1,3}})|(?<=\d)\ ?(?P<scale>(?i:{"|".join(_POWERS)}))\.?|(?P<last_minus>-))?
    \ ?(?:{_CURRENCY}|[p%])?(?(bracket)\))""",
    re.VERBOSE | re.ASCII,
)
# The digits under each decimal mark. Thousands come in threes, or in twos before the last three in India.
_DIGITS = {
    mark: re.compile(rf"(\d*|[1-9]\d?\d?(?:[{other}'’ ]\d\d\d?)*[{other}'’ ]\d\d\d)(?:[{mark}](\d*))?")
    for mark, other in (".,", ",.")
}


def match_number(cell: str) -> re.Match[str] | None:
    # NFKC turns full-width digits and no-break spaces into plain ones.
    return _NUMBER.fullmatch(unicodedata.normalize("NFKC", cell).strip()) if len(cell) < WIDEST else None


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The commoner mark among the first cells that can be read in only one way."""
    numbers = filter(None, (match_number(cell) for cell in cells if "." in cell or "," in cell))
    votes = list(islice(filter(None, map(_only_mark, numbers)), 100))
    return max(".,", key=votes.count) if votes else None


def _only_mark(number: re.Match[str]) -> str | None:
    marks = [mark for mark, form in _DIGITS.items() if form.fullmatch(number["digits"])]
    if number["exponent"]:  # Thousands never come before one.
        marks = [mark for mark in marks if mark in number["digits"]]
    return marks[0] if len(marks) == 1 else None


def plain_number(cell: str, mark: str) -> str | None:
    """A number as `float` and `Decimal` take it, with every digit kept. None if the cell is no number."""
    if cell.isascii() and cell.isdigit() and len(cell) < WIDEST:
        return cell
    if not (number := match_number(cell)) or not (digits := _DIGITS[mark].fullmatch(number["digits"])):
        return "nan" if is_missing(cell) else None
    sign = "-" if any(number.group("bracket", "minus", "inner_minus", "last_minus")) else ""
    power = number["exponent"] or _POWERS.get((number["scale"] or "").lower(), 0)
    return f"{sign}{''.join(filter(str.isdigit, digits[1]))}.{digits[2] or ''}e{power}"


def read_numbers(cells: pd.Series, usual_mark: Callable[[str], str | None]) -> NDArray[np.float64]:
    """A column's numbers, with NaN for an empty cell.

    If the column cannot tell what the mark in `1,234` is, `usual_mark` gets it and gives the decimal mark.
    """
    return read_distinct(_numbers, cells, usual_mark)


def _numbers(cells: pd.Series, usual_mark: Callable[[str], str | None]) -> pd.Series:
    mark = decimal_mark(cells.tolist())
    if not mark and (doubtful := re.search(r"\d([.,])\d{3}", "\n".join(cells.tolist()))):
        mark = usual_mark(doubtful[1])
        if not mark:
            doubt = f"has a '{doubtful[1]}' that may mark decimals or thousands, and nothing tells which"
            remedy = "add a 0 after the decimals, or remove the mark"
            refuse(cells.str.contains(doubtful[0], regex=False), f"{doubt}: {remedy}")
    plain = [plain_number(cell, mark or ".") for cell in cells.tolist()]
    if None in plain:
        row = plain.index(None)
        clash = f" in a column whose decimal mark is '{mark}'" if mark and match_number(cells[row]) else ""
        raise BadCell(row, f"is not a number{clash}")
    return pd.to_numeric(pd.Series(plain, dtype=object), errors="coerce").astype(float)

"""Numbers as people write them: `$1,234.50`, `1.234,5`, `20,53,847`, `27.29M`, `(3.2)`."""

import re
from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray

from stocktui.engine.files.shapes import WIDEST, BadCell, Cells, Shape, shapes

_POWERS = {"k": 3, "tsd": 3, "m": 6, "mn": 6, "mio": 6, "万": 4, "億": 8, "亿": 8}
_POWERS |= {"b": 9, "bn": 9, "md": 9, "mrd": 9, "t": 12}
_CURRENCY = r"(?:[A-Z]{0,2}[$€£¥₹₩₽₺₪₿]|[A-Z]{3}|GBp|ZAc|Rs\.?|Fr\.|kr\.?|zł|円|元|원)"
_NUMBER = re.compile(
    rf"""(?P<bracket>\()?(?P<sign>[-+−–])?\ ?{_CURRENCY}?\ ?(?P<late_sign>[-−])?
    (?P<body>0(?:[0.,'’\ ]*0)?[.,]?|[.,]0+)
    (?:[eE](?P<exponent>[-+]?0{{1,3}})|(?<=0)\ ?(?P<scale>(?i:{"|".join(_POWERS)}))\.?)?
    \ ?(?:{_CURRENCY}|[p%])?(?(bracket)\))""",
    re.VERBOSE,
)
# Thousands come in threes, or in twos before the last three in India.
_BODIES = {
    mark: re.compile(rf"(0*|0{{1,3}}(?:[{other}'’ ]000?)*[{other}'’ ]000)(?:[{mark}](0*))?")
    for mark, other in (".,", ",.")
}


def looks_like_number(cell: str) -> bool:
    return len(cell) < WIDEST and _NUMBER.fullmatch(re.sub(r"\d", "0", " ".join(cell.split()))) is not None


def read_numbers(cells: Cells, usual_mark: Callable[[str], str | None]) -> NDArray[np.float64]:
    """NaN where a cell is empty.

    If the column cannot tell what the mark in `1,234` is, `usual_mark` gets it and gives the decimal mark.
    """
    values = np.full(len(cells), np.nan)
    found = shapes(cells)
    mark = decimal_mark(found)
    for shape in found:
        match = _NUMBER.fullmatch(shape.text)
        if not match or len(shape.text) >= WIDEST:
            raise BadCell(shape.rows[0], "is not a number")
        if not mark and (doubtful := re.search("[.,]", match["body"])):
            mark = usual_mark(doubtful[0])
            if not mark:
                doubt = f"has a '{doubtful[0]}' that may mark decimals or thousands, and nothing tells which"
                raise BadCell(shape.rows[0], f"{doubt}: add a 0 after the decimals, or remove the mark")
        values[shape.rows] = _values(shape, match, mark or ".")
    return values


def decimal_mark(found: Iterable[Shape]) -> str | None:
    """The mark that most of the cells that can be read in only one way have."""
    votes = {".": 0, ",": 0}
    for shape in found:
        if match := _NUMBER.fullmatch(shape.text):
            marks = [mark for mark, body in _BODIES.items() if body.fullmatch(match["body"])]
            if len(marks) == 1:
                votes[marks[0]] += len(shape.rows)
            elif marks and (mark := re.search("[.,]", match["body"])):
                # Thousands never start with 0, nor come before an exponent.
                leading_zeros = int(np.count_nonzero(shape.digits[:, 0] == ord("0")))
                votes[mark[0]] += len(shape.rows) if match["exponent"] else leading_zeros
    return max(votes, key=votes.__getitem__) if any(votes.values()) else None


def _values(shape: Shape, match: re.Match[str], mark: str) -> NDArray[np.float64]:
    body = _BODIES[mark].fullmatch(match["body"])
    if not body:
        raise BadCell(shape.rows[0], f"is not a number in a column whose decimal mark is '{mark}'")
    digits = shape.digits_in(*match.span("body"))
    power = np.full(len(digits), _POWERS.get((match["scale"] or "").lower(), 0) - len(body[2] or ""))
    if match["exponent"]:
        power += shape.integers(*match.span("exponent")) * (-1 if "-" in match["exponent"] else 1)
    if digits.shape[1] <= 15 and np.abs(power).max() <= 22:
        # Both operands are exact, so the result is the nearest float, as `float` would give.
        whole, scale = shape.integers(*match.span("body")), 10.0 ** np.abs(power)
        values: NDArray[np.float64] = np.where(power < 0, whole / scale, whole * scale)
    else:
        text = np.ascontiguousarray(digits).view(f"S{digits.shape[1]}")[:, 0]
        values = np.strings.add(np.strings.add(text, b"e"), power.astype("S5")).astype(np.float64)
    negative = match["bracket"] or match["late_sign"] or match["sign"] not in (None, "+")
    return -values if negative else values

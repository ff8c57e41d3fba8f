"""What columns of numbers and of dates have in common: cells that repeat, are empty or are at fault."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

WIDEST = 64  # No date or number has this many characters.
_MISSING = {"", "-", "--", "---", "–", "—", ".", "n/a", "n.a.", "n/d", "na", "<na>", "nan", "nat"}
_MISSING |= {"null", "none", "nil", "inf", "-inf", "+inf", "infinity", "-infinity", "∞"}


class BadCell(Exception):
    """A fault in a column's cell, to which the table adds the file, the line and the cell's text."""

    def __init__(self, row: int, problem: str) -> None:
        self.row, self.problem = row, problem


def refuse(wrong: ArrayLike, problem: str) -> None:
    """Raises for the first cell that is `wrong`, if one is."""
    if np.any(wrong):
        raise BadCell(int(np.argmax(wrong)), problem)


def read_distinct(read: Callable[..., ArrayLike], cells: pd.Series, *arguments: object) -> NDArray[Any]:
    """What `read` makes of a column, though it is given each distinct cell only once."""
    codes, distinct = pd.factorize(cells)
    try:
        return np.asarray(read(pd.Series(distinct, dtype=object), *arguments))[codes]
    except BadCell as bad:
        raise BadCell(int(np.argmax(codes == bad.row)), bad.problem) from None


def is_missing(text: str) -> bool:
    """Whether a cell stands for no value, as `null` or a spreadsheet's `#N/A` does."""
    text = text.strip().lower()
    return text in _MISSING or (text.startswith("#") and text.endswith(("!", "?", "/a", "#nv")))

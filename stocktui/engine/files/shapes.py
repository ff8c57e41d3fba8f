"""Cells grouped by how they are written.

A cell's shape is its text with every digit a 0: `00/00/0000`, `$0,000.00`. A column of millions of cells
has a handful of shapes, so each is parsed once and numpy takes the digits of all its cells.
"""

import unicodedata
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Cells = NDArray[Any]
Rows = NDArray[np.intp]

WIDEST = 64  # No date or number is this long; a longer cell is cut, and then fails to parse.
_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_MISSING = frozenset({"", "-", "--", "---", "–", "—", ".", "n/a", "n.a.", "n/d", "na", "<na>", "nan", "nat"})
_MISSING |= {"null", "none", "nil", "inf", "-inf", "+inf", "infinity", "-infinity", "∞"}


class BadCell(Exception):
    def __init__(self, row: int, problem: str) -> None:
        self.row, self.problem = int(row), problem


@dataclass(frozen=True, eq=False)
class Shape:
    text: str
    rows: Rows
    digits: NDArray[np.uint8]  # In ASCII: a row for each cell, a column for each 0 of the text.

    def digits_in(self, start: int, end: int) -> NDArray[np.uint8]:
        return self.digits[:, self.text.count("0", 0, start) : self.text.count("0", 0, end)]

    def integers(self, start: int, end: int) -> NDArray[np.int64]:
        """What the cells have where the shape has `text[start:end]`."""
        total = np.zeros(len(self.rows), np.int64)
        for digit in self.digits_in(start, end).T:
            total *= 10
            total += digit - ord("0")
        return total


def is_missing(text: str) -> bool:
    """Whether a cell stands for no value, as `null` or a spreadsheet's `#N/A` does."""
    text = text.strip().lower()
    return text in _MISSING or (text.startswith("#") and text.endswith(("!", "?", "/a", "#nv")))


def shapes(cells: Cells) -> list[Shape]:
    """The shapes of the cells that hold something, in the order in which they first appear."""
    if not len(cells):
        return []
    raw = _fixed_width(cells)
    masked = np.frombuffer(raw.tobytes().translate(_ZEROS), raw.dtype)
    characters = raw.view(np.uint8).reshape(len(raw), -1)
    found = []
    for rows in groups(masked):
        mask: bytes = masked[rows[0]]
        text = mask.decode(errors="replace").strip()
        if not is_missing(text):
            places = [place for place, byte in enumerate(mask) if byte == ord("0")]
            found.append(Shape(text, rows, characters[rows][:, places]))
    return found


def groups(values: Cells) -> list[Rows]:
    """The rows of each distinct value, in the order in which the values first appear."""
    if (values == values[0]).all():
        return [np.arange(len(values))]
    first: dict[object, int] = {}
    codes = np.fromiter(map(first.setdefault, values.tolist(), range(len(values))), np.intp, len(values))
    order = np.argsort(codes, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(codes[order])) + 1)


def _fixed_width(cells: Cells) -> NDArray[np.bytes_]:
    try:
        raw = cells.astype(f"S{WIDEST}")
    except UnicodeError:
        # NFKC turns full-width digits and no-break spaces into plain ones.
        raw = np.array([unicodedata.normalize("NFKC", cell).encode() for cell in cells], f"S{WIDEST}")
    return raw.astype(f"S{max(np.strings.str_len(raw).max(), 1)}")

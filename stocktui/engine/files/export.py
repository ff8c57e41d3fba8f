"""Rows as CSV that a spreadsheet cannot mistake for formulas."""

import csv
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TextIO

from stocktui.engine.runtime.text import as_text, printable
from stocktui.errors import StocktuiError


def write_table(file: TextIO, columns: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows(map(_cell, row) for row in rows)


def save_table(path: Path, columns: Sequence[str], rows: Iterable[Iterable[Any]]) -> Path:
    """Writes a new file that only its owner can read, since a table can show what they hold."""
    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    except FileExistsError:
        raise StocktuiError(f"{path} is already there: choose another name") from None
    with os.fdopen(descriptor, "w", encoding="utf-8", newline="") as file:
        write_table(file, columns, rows)
    return path.absolute()


def _cell(value: Any) -> str:
    if not isinstance(value, str):
        return as_text(value)
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text

"""Rows as CSV that a spreadsheet cannot mistake for formulas."""

import csv
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import IO, Any

from stocktui.engine.runtime.text import as_text, printable
from stocktui.errors import StocktuiError
from stocktui.private_files import write_whole


def write_table(file: IO[str], columns: Sequence[str], rows: Iterable[Iterable[Any]]) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows(map(_cell, row) for row in rows)


def save_table(path: Path, columns: Sequence[str], rows: Iterable[Iterable[Any]]) -> Path:
    """Writes a new file that only its owner can read, since a table can show what they hold."""
    if os.path.lexists(path):
        raise StocktuiError(f"{path} is already there: choose another name")
    try:
        with write_whole(path, "t", encoding="utf-8", newline="") as file:
            write_table(file, columns, rows)
    except OSError as error:
        raise StocktuiError(f"cannot save {path}: {error.strerror}") from None
    return path.absolute()


def _cell(value: Any) -> str:
    if not isinstance(value, str):
        return as_text(value)
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text

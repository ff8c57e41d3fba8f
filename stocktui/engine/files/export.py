"""Rows as CSV that a spreadsheet cannot mistake for formulas."""

import csv
import os
from collections.abc import Iterable, Sequence
from datetime import date
from pathlib import Path
from typing import Any, TextIO

from stocktui.engine.runtime.text import printable
from stocktui.errors import StocktuiError


def as_text(value: Any) -> str:
    if value is None or value != value:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    return value.isoformat().replace("+00:00", "Z") if isinstance(value, date) else str(value)


def write_table(file: TextIO, columns: Sequence[str], rows: Iterable[dict[str, Any]]) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)


def save_table(path: Path, rows: Sequence[dict[str, Any]]) -> Path:
    """A new file that only its owner can read, since a table can show what they hold."""
    try:
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    except FileExistsError:
        raise StocktuiError(f"{path} is already there: choose another name") from None
    with os.fdopen(descriptor, "w", encoding="utf-8", newline="") as file:
        write_table(file, list(rows[0]), rows)
    return path.absolute()


def _cell(value: Any) -> str:
    if not isinstance(value, str):
        return as_text(value)
    text = printable(value)
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text

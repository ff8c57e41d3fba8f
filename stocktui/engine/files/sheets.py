"""A file's contents as CSV, whether it is plain, gzipped or a workbook."""

import csv
import gzip
import io
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import numpy as np
import pandas as pd

from stocktui.engine.runtime import limits
from stocktui.engine.runtime.text import printable
from stocktui.errors import StocktuiError

SEPARATORS = ",;\t| "
EMPTY = ["\t", "\xa0", *(" " * count for count in range(9))]
_TOP = 100  # Lines in which the header must be.
_COLUMNS = 10 * limits.SYMBOLS  # Room for every symbol's figures, side by side.
_CELLS = 100_000_000  # pandas fills every row out to the longest.
_GZIP, _ZIP, _OLD_EXCEL = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True)
class CsvSheet:
    """A text file, or one sheet of a workbook as CSV, from some line on."""

    label: str  # Its name in messages.
    data: bytes
    separator: str = ","
    skipped: int = 0  # Lines.

    @contextmanager
    def open(self) -> Iterator[TextIO]:
        try:
            text = io.TextIOWrapper(io.BytesIO(self.data), encoding="utf-8-sig")
            for _ in range(self.skipped):
                text.readline()
            yield text
        except UnicodeDecodeError as error:
            raise StocktuiError(f"{self.label}: not UTF-8 text: save it as CSV UTF-8, or as .xlsx") from error

    def top(self) -> list[str]:
        """The lines in which to look for a header."""
        with self.open() as text:
            lines = list(islice(text, _TOP))
        widest = max((line.count(each) + 1 for line in lines for each in SEPARATORS), default=0)
        check_limit(self.label, widest, _COLUMNS, "columns")
        return lines

    def read(self, width: int, **options: Any) -> pd.DataFrame:
        """The rows by line and position, as text unless `options` say otherwise. An empty cell is NaN."""
        count = self.data.count(b"\n") or self.data.count(b"\r")
        check_limit(self.label, count - 1, limits.FILE_ROWS, "rows")
        check_limit(self.label, width - 1, _COLUMNS, "columns")
        check_limit(self.label, width * count, _CELLS, "cells")
        lines = self.widths.index if b'"' in self.data else None  # A quoted cell may span lines.
        options = {"dtype": object, "na_values": EMPTY, "keep_default_na": False, **options}
        options |= {"skipinitialspace": True, "skip_blank_lines": False, "index_col": False}
        # pandas warns of mixed types in columns that are not used, and of long rows, which callers look for.
        with self.open() as text, warnings.catch_warnings(action="ignore"):
            rows: pd.DataFrame = pd.read_csv(text, sep=self.separator, names=range(width), **options)
        return rows.set_axis(rows.index + self.skipped + 1 if lines is None else lines[: len(rows)])

    @cached_property
    def widths(self) -> pd.Series:
        """The number of cells in each row, by its first line. pandas tells neither, nor of a stray quote."""
        widths, lines = [], [self.skipped + 1]
        with self.open() as text:
            reader = csv.reader(text, delimiter=self.separator, skipinitialspace=True, strict=True)
            try:
                for row in reader:
                    widths.append(len(row))
                    lines.append(self.skipped + reader.line_num + 1)
            except csv.Error as error:
                raise self.error(lines[-1], f"a quotation mark is out of place ({error})") from error
        return pd.Series(np.array(widths, int), np.array(lines[:-1], int))

    def error(self, line: int, problem: str) -> StocktuiError:
        return StocktuiError(f"{self.label}, line {line}: {problem}")


def read_sheets(path: Path | str) -> list[CsvSheet]:
    """The sheets of a file. A text file is one sheet."""
    label = printable(str(path))
    try:
        with Path(path).open("rb") as file:
            source = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP) else file
            data = source.read(limits.FILE_BYTES + 1)
    except (OSError, EOFError, ValueError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise StocktuiError(f"{label}: cannot be read: {cause}") from error
    check_limit(label, len(data) / limits.MB, limits.FILE_BYTES / limits.MB, "MB, unpacked")
    if data.startswith(_OLD_EXCEL):
        raise StocktuiError(f"{label}: an old or a locked Excel workbook: save it as .xlsx or CSV")
    if not data.startswith(_ZIP):
        return [CsvSheet(label, data)]
    try:
        return list(_workbook(label, data)) or [CsvSheet(label, b"")]
    except StocktuiError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise.
        problem = "no .xlsx workbook, or a damaged one; if it is a zip, unpack it"
        raise StocktuiError(f"{label}: {problem}") from error


def _workbook(label: str, data: bytes) -> Iterator[CsvSheet]:
    size = sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist())
    check_limit(label, size / limits.MB, limits.FILE_BYTES / limits.MB, "MB, unpacked")
    # openpyxl warns of styles and extensions that it drops, none of which is a value.
    with warnings.catch_warnings(action="ignore"), pd.ExcelFile(io.BytesIO(data), "openpyxl") as workbook:
        for sheet in workbook.book.worksheets:
            name = label if len(workbook.sheet_names) == 1 else f"{label}, sheet {sheet.title!r}"
            check_limit(name, (sheet.max_row or 0) * (sheet.max_column or 0), _CELLS, "cells")
            cells = pd.read_excel(workbook, sheet.title, header=None, dtype=object, na_filter=False)
            # Each row stays on one line, so that a line's number is its row's.
            text = cells.replace(r"[\r\n]+", " ", regex=True).to_csv(header=False, index=False)
            yield CsvSheet(name, text.encode(errors="replace"))


def check_limit(label: str, size: float, limit: float, unit: str) -> None:
    if size > limit:
        raise StocktuiError(f"{label}: over the limit of {limit:,.0f} {unit}")

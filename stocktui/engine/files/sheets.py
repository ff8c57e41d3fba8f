"""A file's contents as CSV, whether it is plain, gzipped or a workbook."""

import csv
import gzip
import io
import warnings
import zlib
from collections.abc import Iterator
from pathlib import Path

from stocktui.engine.runtime import limits
from stocktui.errors import StocktuiError

_GZIP, _ZIP, _OLD_EXCEL = b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def sheets(path: Path, label: str) -> dict[str, bytes]:
    """Each sheet under the name that messages give it. A text file is one sheet."""
    try:
        _check_size(path.stat().st_size, label)
        with path.open("rb") as file:
            source = gzip.GzipFile(fileobj=file) if file.peek(2).startswith(_GZIP) else file
            buffer = io.BytesIO()
            while block := source.read(limits.MB):  # A pipe or a gzip shows its size only when read.
                buffer.write(block)
                _check_size(buffer.tell(), label)
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise StocktuiError(f"{label}: cannot be read: {cause}") from error
    data = buffer.getvalue()
    if data.startswith(_OLD_EXCEL):
        raise StocktuiError(f"{label}: an old or a locked Excel workbook: save it as .xlsx or CSV")
    found = (dict(_workbook(data, label)) or {label: b""}) if data.startswith(_ZIP) else {label: data}
    for sheet in found.values():
        if len(sheet) > limits.FILE_ROWS:
            _check_rows(sheet.count(b"\n") or sheet.count(b"\r"), label)
    return found


def text_of(sheet: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(sheet), encoding="utf-8-sig")


def _check_size(size: int, label: str) -> None:
    if size > limits.FILE_BYTES:
        raise StocktuiError(f"{label}: over the limit of {limits.FILE_BYTES // limits.MB} MB, unpacked")


def _check_rows(lines: int, label: str) -> None:
    if lines - 1 > limits.FILE_ROWS:
        raise StocktuiError(f"{label}: over the limit of {limits.FILE_ROWS:,} rows")


def _workbook(data: bytes, label: str) -> Iterator[tuple[str, bytes]]:
    import zipfile

    import openpyxl

    try:
        _check_size(sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()), label)
        # openpyxl warns of styles and extensions that it drops, none of which is a value.
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            for sheet in book.worksheets:
                sheet.reset_dimensions()  # Some writers state them wrongly, which would cut the table.
                text = io.StringIO()
                writer, width = csv.writer(text), 0
                for line, row in enumerate(sheet.values, 1):
                    width = max(width, len(row))  # A row ends at its last value.
                    writer.writerow([*map(_cell, row), *[""] * (width - len(row))])
                    _check_rows(line, label)
                    _check_size(text.tell(), label)
                name = label if len(book.worksheets) == 1 else f"{label}, sheet {sheet.title!r}"
                yield name, text.getvalue().encode(errors="replace")
    except StocktuiError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise.
        raise StocktuiError(
            f"{label}: no .xlsx workbook, or a damaged one; if it is a zip, unpack it"
        ) from error


def _cell(value: object) -> str:
    """On one line, so that a line's number is its row's."""
    return "" if value is None else " ".join(str(value).splitlines())

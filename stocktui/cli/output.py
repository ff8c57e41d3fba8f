"""Rows on stdout, as JSON, CSV or plain columns."""

import math
import sys
from collections.abc import Iterable, Sequence
from decimal import Decimal
from itertools import islice
from typing import Any

import msgspec

from stocktui.api.rows import Rows
from stocktui.engine.runtime.text import as_text, printable

_CHUNK = 10_000  # Rows held at once.


def say(message: str) -> None:
    print("\n".join(map(printable, message.split("\n"))), file=sys.stderr)


def write(rows: Rows[Any], format: str) -> None:
    if format == "json":
        _write_json(iter(rows))
    elif format == "csv":
        sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]  # Like JSON, whatever the locale.
        rows.write_csv(sys.stdout)
    else:
        write_lines(plain(rows.columns, map(msgspec.structs.astuple, rows)))


def write_lines(lines: Iterable[str]) -> None:
    sys.stdout.writelines(f"{line}\n" for line in lines)


def plain(titles: Sequence[str], rows: Iterable[Sequence[Any]]) -> list[str]:
    """Lines of aligned columns, with numbers to the right and a dash for nothing. No rows give no lines."""
    columns = []
    for title, values in zip(titles, zip(*rows, strict=True), strict=False):
        cells = [title, *map(_cell, values)]
        align = str.rjust if any(type(value) in (int, float) for value in values) else str.ljust
        width = max(map(len, cells))
        columns.append([align(cell, width) for cell in cells])
    return ["  ".join(cells).rstrip() for cells in zip(*columns, strict=True)]


def _cell(value: Any) -> str:
    if not isinstance(value, float) or not math.isfinite(value):
        return printable(as_text(value)) or "-"
    # Six figures, but with no exponent, and a large price keeps its cents.
    return format(Decimal(f"{value:.6g}" if abs(value) < 10_000 else f"{value:.2f}").normalize(), "f")


def _write_json(rows: Iterable[Any]) -> None:
    encode, opening = msgspec.json.Encoder().encode, b"[\n"
    sys.stdout.flush()
    while chunk := list(islice(rows, _CHUNK)):
        sys.stdout.buffer.write(opening + b",\n".join(map(encode, chunk)))
        opening = b",\n"
    sys.stdout.buffer.write(b"[]\n" if opening == b"[\n" else b"\n]\n")

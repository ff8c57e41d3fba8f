"""Rows on stdout, as JSON, CSV or plain columns."""

import sys
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import Any

import msgspec

from stocktui.engine.files.export import as_text, write_table
from stocktui.engine.runtime.text import printable

_CHUNK = 10_000  # Rows held at once.


def write_json(rows: Iterable[dict[str, Any]]) -> None:
    encoder, rows, opening = msgspec.json.Encoder(enc_hook=lambda scalar: scalar.item()), iter(rows), b"[\n"
    sys.stdout.flush()
    while chunk := list(islice(rows, _CHUNK)):
        sys.stdout.buffer.write(opening + b",\n".join(map(encoder.encode, chunk)))
        opening = b",\n"
    sys.stdout.buffer.write(b"[]\n" if opening == b"[\n" else b"\n]\n")


def write_csv(rows: Iterable[dict[str, Any]], columns: Sequence[str]) -> None:
    rows = iter(rows)
    first = list(islice(rows, 1))
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]  # Like JSON, whatever the locale.
    write_table(sys.stdout, list(first[0]) if first else columns, chain(first, rows))


def write_plain(rows: Iterable[dict[str, Any]]) -> None:
    """Numbers to the right. A cell is a dash where the row has nothing."""
    rows = list(rows)
    columns = []
    for name in rows[0] if rows else ():
        values = [row[name] for row in rows]
        cells = [
            name,
            *(
                f"{v:.6g}" if isinstance(v, float) and v == v else printable(as_text(v)) or "-"
                for v in values
            ),
        ]
        align = str.rjust if any(type(value) in (int, float) for value in values) else str.ljust
        width = max(map(len, cells))
        columns.append([align(cell, width) for cell in cells])
    sys.stdout.writelines("  ".join(cells).rstrip() + "\n" for cells in zip(*columns, strict=True))

"""The rows below a header, as columns."""

import csv
import re
from array import array
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from stocktui.engine.files.columns import NUMERIC
from stocktui.engine.files.dates import looks_like_date
from stocktui.engine.files.header import Header
from stocktui.engine.files.numbers import looks_like_number
from stocktui.engine.files.shapes import Cells
from stocktui.engine.files.sheets import text_of
from stocktui.engine.runtime.context import Note
from stocktui.errors import StocktuiError

_BATCH = 20_000  # Cells held as Python strings at once.
_MARGIN = 50  # Rows of units, totals and small print that may stand at either end.
_SUMMARY = re.compile(r"(?i:(grand )?totals?|summe|gesamt|average|mean)\b.{0,20}|Sum:?")


@dataclass(frozen=True, eq=False)
class Body:
    columns: dict[int, Cells]  # By position. Text, or floats where every cell was a plain number.
    lines: NDArray[np.int64]  # Where each row starts in the file, from 1.


def read_body(sheet: bytes, header: Header, needs: tuple[str, ...], label: str, note: Note) -> Body:
    body, widths = _plain(sheet, header), None
    if body is None:
        body, widths = _general(sheet, header, label)
    kept = _without_margins(body, header)
    left_out = np.concatenate([body.lines[: kept.start], body.lines[kept.stop :]])
    if len(left_out):
        lines = ("line " if len(left_out) == 1 else "lines ") + ", ".join(map(str, left_out[:5]))
        note(f"{label}: left out {lines}{' and more' if len(left_out) > 5 else ''}: no data there")
    body = Body({position: cells[kept] for position, cells in body.columns.items()}, body.lines[kept])
    if widths is not None:
        _check_widths(widths[kept], body, header, needs, label)
    return body


def _plain(sheet: bytes, header: Header) -> Body | None:
    """numpy's reader is several times quicker, but takes only full rows of plain numbers."""
    used = header.used
    if header.separator != "," or b'"' in sheet or NUMERIC.isdisjoint(used.values()):
        return None
    count = sheet.count(b"\n") + (not sheet.endswith(b"\n")) - header.lines
    if count < _MARGIN:
        return None
    kinds = [
        "U1" if at not in used else "f8" if used[at] in NUMERIC else "O" for at in range(len(header.headings))
    ]
    try:
        dtype = np.dtype([(str(at), kind) for at, kind in enumerate(kinds)])
        rows = np.loadtxt(text_of(sheet), dtype, comments=None, delimiter=",", skiprows=header.lines, ndmin=1)
    except ValueError:
        return None
    if len(rows) != count:  # It passed over empty lines, so the rows' lines are not known.
        return None
    return Body({at: rows[str(at)] for at in used}, np.arange(count) + header.lines + 1)


def _general(sheet: bytes, header: Header, label: str) -> tuple[Body, NDArray[np.int64]]:
    """Also gives the number of cells in each row."""
    text = islice(text_of(sheet), header.lines, None)
    reader = csv.reader(text, delimiter=header.separator, skipinitialspace=True, strict=True)
    width, headings = len(header.headings), header.headings
    batches: dict[int, list[Cells]] = {position: [] for position in header.used}
    batch: list[list[str]] = []
    batch_rows = max(_BATCH // width, 200)
    lines, widths, line = array("q"), array("q"), header.lines + 1

    def flush() -> None:
        cells = list(zip(*batch, strict=False)) or [()] * width
        for position, parts in batches.items():
            parts.append(np.array(cells[position], np.dtypes.StringDType()))
        batch.clear()

    try:
        for row in reader:
            # Files that were joined end to end repeat their header.
            if "".join(row).strip() and row != headings:
                while len(row) > width and not row[-1].strip():
                    row.pop()
                lines.append(line)
                widths.append(len(row))
                batch.append(row if len(row) >= width else row + [""] * (width - len(row)))
                if len(batch) >= batch_rows:
                    flush()
            line = header.lines + reader.line_num + 1
    except csv.Error as error:
        raise StocktuiError(f"{label}, line {line}: a quotation mark is out of place ({error})") from error
    flush()
    columns = {position: np.concatenate(batches.pop(position)) for position in header.used}
    return Body(columns, np.array(lines, np.int64)), np.array(widths, np.int64)


def _without_margins(body: Body, header: Header) -> slice:
    """A row at either end is kept if it might be data, so that a damaged one is refused, not lost."""
    used = header.used

    def is_data(row: int) -> bool:
        cells = [(used[position], str(cells[row]).strip()) for position, cells in body.columns.items()]
        if any(name == "date" and (looks_like_date(cell) or looks_like_number(cell)) for name, cell in cells):
            return True
        if any(_SUMMARY.fullmatch(cell) for _, cell in cells):
            return False
        filled = {name: cell for name, cell in cells if cell}
        alone = len(filled) == 1 and header.positions.get(next(iter(filled))) == 0  # As small print is.
        if not alone and (filled.get("symbol", "").isupper() or " " in filled.get("title", "")):
            return True
        figures = any(name in NUMERIC and looks_like_number(cell) for name, cell in cells)
        bare_sums = row > 0 and NUMERIC.issuperset(filled) and not NUMERIC.issuperset(used.values())
        return figures and not bare_sums

    count = len(body.lines)
    start = next((row for row in range(min(count, _MARGIN)) if is_data(row)), 0)
    from_the_end = range(count - 1, max(count - _MARGIN, start - 1), -1)
    stop = next((row + 1 for row in from_the_end if is_data(row)), count)
    return slice(start, stop)


def _check_widths(
    widths: NDArray[np.int64], body: Body, header: Header, needs: tuple[str, ...], label: str
) -> None:
    """A row may stop short of optional text. Short of a figure, or too long, its cells may have slipped."""
    width = len(header.headings)
    firm = NUMERIC.union(*(need.split("|") for need in needs))
    least = 1 + max(position for position, name in header.used.items() if name in firm)
    wrong = (widths > width) | (widths < least)
    if wrong.any():
        row = int(np.argmax(wrong))
        cause = f"; put quotes round a value that has a {header.separator!r}" if widths[row] > width else ""
        raise StocktuiError(
            f"{label}, line {body.lines[row]}: {widths[row]} cells where {width} are expected{cause}"
        )

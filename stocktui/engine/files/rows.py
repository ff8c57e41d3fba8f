"""The rows of data below a header, without what surrounds them."""

import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

import pandas as pd

from stocktui.engine.files.columns import NUMERIC
from stocktui.engine.files.dates import looks_like_date
from stocktui.engine.files.header import Header
from stocktui.engine.files.numbers import match_number
from stocktui.engine.files.sheets import EMPTY, CsvSheet
from stocktui.engine.runtime.context import Note
from stocktui.errors import StocktuiError

_MARGIN = 50  # Rows of units, totals and small print that may stand at either end.
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:(?P<gap>[T ])\d\d:\d\d:\d\d(?P<zone>Z|[-+]\d\d:\d\d)?)?")
_SUMMARY = re.compile(r"(?i:(grand )?totals?|summe|gesamt|average|mean)\b.{0,20}|Sum:?")


def read_rows(sheet: CsvSheet, header: Header, needed: set[str], note: Note) -> pd.DataFrame:
    """The cells by line and position. They are text, but for columns of plain numbers or ISO dates."""
    sheet = replace(sheet, separator=header.separator, skipped=header.lines)
    rows = _read(sheet, header).dropna(how="all")
    # Files that were joined end to end repeat their header.
    at, width = max(header.used), len(header.headings)
    if (alike := rows[at] == header.headings[at]).any():
        same = rows[alike].to_numpy(object, na_value="")[:, :width] == header.headings
        rows = rows.drop(rows.index[alike][same.all(axis=1)])
    if rows.empty:
        raise StocktuiError(f"{sheet.label}: no rows below the header")
    first = next((line for line in rows.index[:_MARGIN] if _is_data(rows, line, header)), None)
    last = next((line for line in rows.index[:-_MARGIN:-1] if _is_data(rows, line, header)), None)
    data = rows.loc[first:last]
    if left_out := rows.index.difference(data.index).tolist():
        lines = ("line " if len(left_out) == 1 else "lines ") + ", ".join(map(str, left_out[:5]))
        note(f"{sheet.label}: left out {lines}{' and more' if len(left_out) > 5 else ''}: no data there")
    _check_widths(sheet, header, data, needed)
    return data


def _read(sheet: CsvSheet, header: Header) -> pd.DataFrame:
    width = max(len(header.headings), len(header.sample)) + 1  # A long row shows in the spare column.
    with suppress(ValueError):  # A figure far down is not plain, or a row is much too long.
        return sheet.read(width, **_conversions(header, width))
    return sheet.read(max(width, sheet.widths.max()))


def _conversions(header: Header, width: int) -> dict[str, Any]:
    """The options by which `read_csv` converts plain columns as it reads, which is several times quicker."""
    types: dict[int, type] = dict.fromkeys(header.used, object)
    for at, cells in header.figures.items():
        if header.mark and re.fullmatch(rf"[-+eE\d{header.mark}]*", "".join(cells)):
            types[at] = float
    options: dict[str, Any] = {"dtype": types, "decimal": header.mark or "."}
    at = header.positions.get("date", -1)
    if iso := _ISO.fullmatch(header.sample.get(at, ("",))[0]):
        del types[at]
        form = "ISO8601" if iso["zone"] else f"%Y-%m-%d{iso['gap']}%H:%M:%S" if iso["gap"] else "%Y-%m-%d"
        # Under any format, pandas would take these two words for the present moment.
        empty = dict.fromkeys(range(width), EMPTY) | {at: [*EMPTY, "now", "today"]}
        options |= {"parse_dates": [at], "date_format": form, "na_values": empty}
    return options


def _is_data(rows: pd.DataFrame, line: int, header: Header) -> bool:
    """Whether a row at either end might be data. It is then kept, so a damaged one is refused, not lost."""
    row = rows.loc[line].dropna()
    filled = {name: str(row[at]).strip() for at, name in header.used.items() if at in row}
    if looks_like_date(filled.get("date", "")) or match_number(filled.get("date", "")):
        return True
    if any(map(_SUMMARY.fullmatch, filled.values())):
        return False
    alone = len(filled) == 1 and header.used.get(0) in filled  # As small print is.
    if not alone and (filled.get("symbol", "").isupper() or " " in filled.get("title", "")):
        return True
    figures = any(name in NUMERIC and match_number(cell) for name, cell in filled.items())
    only_sums = NUMERIC.issuperset(filled) and not NUMERIC.issuperset(header.used.values())
    return figures and not (only_sums and line > rows.index[0])


def _check_widths(sheet: CsvSheet, header: Header, rows: pd.DataFrame, needed: set[str]) -> None:
    """Refuses a row that is too long, or stops short of a figure, since its cells may have slipped."""
    width = len(header.headings)
    last = max(at for at, name in header.used.items() if name in NUMERIC or name in needed)
    too_long = rows.loc[:, width:].notna().any(axis=1)
    if too_long.any() or rows[last].isna().any():
        widths = sheet.widths[rows.index]
        if (wrong := too_long | (widths <= last)).any():
            line, count = widths.index[wrong][0], widths[wrong].iloc[0]
            remedy = f"; put quotes round a value that has a {header.separator!r}" if count > width else ""
            raise sheet.error(line, f"{count} cells where {width} are expected{remedy}")

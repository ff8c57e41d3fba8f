"""The tables in a broker's file, among its titles, totals and small print."""

import csv
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from stocktui.engine.files.dates import looks_like_date
from stocktui.engine.files.numbers import match_number
from stocktui.engine.files.sheets import CsvSheet, check_limit, read_sheets
from stocktui.engine.portfolio.brokers import layouts
from stocktui.engine.portfolio.brokers.layouts import Layout, Role
from stocktui.engine.portfolio.currencies import CASH
from stocktui.engine.runtime import limits
from stocktui.engine.runtime.text import printable
from stocktui.errors import StocktuiError

_SEPARATORS = ",;\t|"
_MOST_COLUMNS = 200
_CODE = re.compile(r"[A-Z][A-Z0-9.-]*|\d\w*\.[A-Z]+")
_TOTAL = re.compile(
    r"(?i:(?:(?:grand|account|transactions|positions|sub) ?)?totals?|summe|gesamt)\b:?(?: \D*)?"
)


@dataclass
class RawTable:
    """A header and the rows beneath it, as text."""

    label: str  # Its file, as messages name it.
    name: str  # Of its layout. Empty for ordinary headings.
    layout: Layout
    separator: str
    line: int
    headings: list[str]
    above: str  # The text since the table before.
    rows: list[tuple[int, list[str]]] = field(default_factory=list)  # By line.


def find_tables(path: Path, known: Mapping[str, Layout]) -> tuple[list[RawTable], str]:
    """A file's tables of transactions or positions, and all the text that is outside them."""
    sheets = read_sheets(path)
    tables: list[RawTable] = []
    outside: list[str] = []
    for sheet in sheets:
        if re.search(rb"OFXHEADER|<OFX>|^!Type:", sheet.data[:2000]):
            raise StocktuiError(f"{sheet.label}: QFX, OFX and QIF files are not read: export CSV instead")
        check_limit(sheet.label, sheet.data.count(b"\n") / 2, limits.TRANSACTIONS, "transactions")
        top = sheet.top()
        for separator in _SEPARATORS:
            if any(_layout_of(cells, known) for _, cells in _rows(top, separator, None)):
                with sheet.open() as text:
                    tables += _tables(sheet, separator, _rows(text, separator, sheet), known, outside)
                break
    if not tables:
        raise _no_table(sheets[0])
    return tables, "\n".join(outside)


def _rows(
    lines: Iterator[str] | list[str], separator: str, strict_for: CsvSheet | None
) -> Iterator[tuple[int, list[str]]]:
    """Each row that has anything in it, with its first line."""
    # Merrill puts a space after each closing quote.
    trimmed = (line.rstrip(" \r\n").replace(f'" {separator}', f'"{separator}') + "\n" for line in lines)
    reader = csv.reader(trimmed, delimiter=separator, skipinitialspace=True, strict=bool(strict_for))
    line = 1
    try:
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if strict_for:
            raise strict_for.error(line, f"a quotation mark is out of place ({error})") from None


def _layout_of(cells: list[str], known: Mapping[str, Layout]) -> tuple[str, Layout] | None:
    """The layout that a row is the header of, if it is one."""
    if not 1 < len(cells) <= _MOST_COLUMNS or any(
        cell[:1].isdigit() and match_number(cell) for cell in cells
    ):
        return None
    keys = {key for cell in cells for key in layouts.keys_of(cell)}
    if named := next(((name, layout) for name, layout in known.items() if layout.fits(keys)), None):
        return named

    def has(*roles: Role) -> bool:
        return any(not keys.isdisjoint(str(layouts.ordinary().columns[role]).split()) for role in roles)

    is_named = has("symbol", "isin", "security")
    is_header = (is_named and has("quantity")) or {"date", "type", "amount"} <= keys
    return ("", Layout()) if is_header else None


def _tables(
    sheet: CsvSheet,
    separator: str,
    rows: Iterator[tuple[int, list[str]]],
    known: Mapping[str, Layout],
    outside: list[str],
) -> list[RawTable]:
    tables: list[RawTable] = []
    since = len(outside)
    for line, cells in rows:
        if not any(cell[:1].isdigit() for cell in cells[:3]) and (found := _layout_of(cells, known)):
            if cells[1] == "Header" and not found[0]:
                raise sheet.error(line, "a statement in sections is not read: export its transactions alone")
            # A column with no heading is called after the one before it, as `Change +1`.
            headings = [cell or f"{cells[at - 1]} +1" * bool(at) for at, cell in enumerate(cells)]
            tables.append(
                RawTable(sheet.label, *found, separator, line, headings, "\n".join(outside[since:]))
            )
        elif tables and _is_data(cells, tables[-1]):
            tables[-1].rows.append((line, cells))
            since = len(outside)
        else:
            outside.append(" ".join(filter(None, cells)))
    return tables


def _is_data(cells: list[str], table: RawTable) -> bool:
    """Whether a row might be data. It is then kept, so that a damaged one is refused and not lost."""
    if table.headings[1] == "Header":
        return cells[:2] == [table.headings[0], "Data"]
    filled = [cell for cell in cells if cell]
    if any(map(_TOTAL.fullmatch, filled)):
        # A fund's name can start so too.
        return any(
            looks_like_date(cell) or (_CODE.fullmatch(cell) and cell not in CASH)
            for cell in filled
            if not _TOTAL.fullmatch(cell)
        )
    if len(filled) == 1:
        return (
            looks_like_date(filled[0])
            or re.fullmatch(r"[A-Z0-9.-]+", filled[0]) is not None
            or (not cells[0] and " " not in filled[0])
        )
    # Small print that is not in quotes falls apart at its commas.
    is_prose = len(filled[0].split()) > 3 and len(filled) < len(table.headings) / 2
    return not is_prose or any(map(match_number, filled))


def _no_table(sheet: CsvSheet) -> StocktuiError:
    lines = [line.strip() for line in sheet.top() if line.strip()]
    if not lines:
        return StocktuiError(f"{sheet.label}: the file is empty")
    widest = max(lines[:10], key=lambda line: len(re.findall(r"[,;\t|]\"?[^\W\d]", line)))
    return StocktuiError(
        f"{sheet.label}: no header names a symbol or an ISIN, and a quantity: '{printable(widest[:160])}'."
        " Rename those columns, or add a layout to the settings"
    )

"""A file's table, read by column name.

table = read_table(path, ("symbol", "date"), ("when",))
reports = zip(table.symbols(), table.dates().days.tolist(), table.text("when"))
"""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stocktui.engine.files import columns
from stocktui.engine.files.cells import BadCell
from stocktui.engine.files.dates import DAY, Dates, looks_like_date, read_dates
from stocktui.engine.files.header import Header, find_header
from stocktui.engine.files.numbers import read_numbers
from stocktui.engine.files.rows import read_rows
from stocktui.engine.files.sheets import CsvSheet, check_limit, read_sheets
from stocktui.engine.runtime import limits
from stocktui.engine.runtime.context import Note, no_note
from stocktui.engine.runtime.text import printable
from stocktui.errors import StocktuiError


@dataclass(frozen=True, eq=False)
class FileTable:
    """The table in a user's file. A column that is not there reads as empty cells; a needed one has none."""

    label: str  # The file, as messages name it.
    header: Header
    rows: pd.DataFrame  # By line and position.
    needs: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.rows)

    def __contains__(self, name: str) -> bool:
        return name in self.header.positions

    def by_symbol(self) -> dict[str, "FileTable"]:
        """A table for each symbol that has columns of its own. Most files have no such symbol."""
        check_limit(self.label, len(self.header.by_symbol), limits.SYMBOLS, "symbols")
        return {
            _symbol(symbol): replace(self, header=replace(self.header, positions=self.header.positions | own))
            for symbol, own in self.header.by_symbol.items()
        }

    def text(self, name: str) -> list[str]:
        """A column's cells less the spaces round them. They are not yet safe to show."""
        return [str(cell).strip() for cell in self._cells(name).tolist()]

    def symbols(self, name: str = "symbol") -> NDArray[np.object_]:
        """A column's symbols, in capitals and without a cashtag's `$`."""
        codes, cells = pd.factorize(self._cells(name))
        symbols = cells.map(_symbol)
        check_limit(self.label, symbols.nunique(), limits.SYMBOLS, "symbols")
        # A stray full stop is dropped. By itself `BP.` stays, since London writes it so.
        bare = symbols.str.removesuffix(".")
        symbols = symbols.where(~bare.isin(symbols), bare)
        self.refuse((symbols.str.len() > limits.SYMBOL_LENGTH)[codes], name, "is too long for a symbol")
        self._require((symbols == "")[codes], name)
        return symbols.to_numpy(object)[codes]

    def numbers(self, name: str) -> NDArray[np.float64]:
        """A column's numbers, with NaN for an empty cell."""
        cells = self._cells(name)
        with self._naming(name):
            plain = cells.dtype == float
            values = (
                cells.to_numpy() if plain else read_numbers(cells, lambda mark: self._usual_mark(mark, name))
            )
        self._require(missing := ~np.isfinite(values), name)
        return np.where(missing, np.nan, values)

    def ratios(self, name: str) -> NDArray[np.float64]:
        """A column's numbers, which may also be written `4:1` or `1/10`."""
        if (cells := self._cells(name)).dtype == float:
            return cells.to_numpy()
        parts = cells.str.replace("/", ":").str.partition(":")
        with self._naming(name):
            above, below = (read_numbers(parts[at], lambda mark: mark) for at in (0, 2))
        return above / np.where(below > 0, below, 1)

    def dates(self, day_first: bool | None = None) -> Dates:
        """The `date` column, with the `time` column if that was asked for and holds times of day."""
        with self._naming("date"):
            dates = read_dates(self._cells("date"), day_first)
        if "time" in self and not dates.seconds[dates.timed].any():
            with self._naming("time"):
                dates = _with_times(dates, pd.Series(self.text("time"), dtype=object), day_first)
        self._require(np.isnat(dates.clock), "date")
        return dates

    def refuse(self, wrong: NDArray[np.bool_], name: str, problem: str) -> None:
        """Raises for the first row that is `wrong`, if one is."""
        if wrong.any():
            raise self.error(int(np.argmax(wrong)), name, problem)

    def error(self, row: int, name: str, problem: str) -> StocktuiError:
        """An error that names the line and the cell, such as `a.csv, line 7: close 'x' is not a number`."""
        cell = self._cells(name).iloc[row]
        if not isinstance(cell, str):  # pandas has converted it.
            cell = "" if pd.isna(cell) else str(cell).removesuffix(" 00:00:00").removesuffix(".0")
        text = printable(cell.strip()[:40])
        subject = f"{name} '{text}'" if text else f"the {name}"
        return StocktuiError(f"{self.label}, line {self.rows.index[row]}: {subject} {problem}")

    def _cells(self, name: str) -> pd.Series:
        if name not in self:
            return pd.Series("", self.rows.index, object)
        cells = self.rows[self.header.positions[name]]
        return cells.fillna("") if cells.dtype.kind == "O" else cells

    def _require(self, empty: NDArray[np.bool_], name: str) -> None:
        if name in self.needs:
            self.refuse(empty, name, "is missing")

    @contextmanager
    def _naming(self, name: str) -> Iterator[None]:
        try:
            yield
        except BadCell as bad:
            raise self.error(bad.row, name, bad.problem) from None

    def _usual_mark(self, doubtful: str, name: str) -> str | None:
        """The decimal mark, for a column whose cells are all like `1,234`, from the rest of the table."""
        if self.header.mark:
            return self.header.mark
        if name in ("volume", "size"):
            return "," if doubtful == "." else "."
        # Semicolons separate cells where the comma marks decimals.
        usual = "," if self.header.separator == ";" else "."
        if doubtful == usual or self.header.separator == ",":
            return usual
        unmarked = any(re.match(r"\d{4}", cell) for cells in self.header.figures.values() for cell in cells)
        return "." if doubtful == "." and unmarked else None


def read_table(
    path: Path | str, needs: tuple[str, ...], optional: tuple[str, ...] = (), note: Note = no_note
) -> FileTable:
    """The table with these columns, named as in `columns.SPELLINGS`. A need `a|b` is met by either."""
    needed = [name for need in needs for name in need.split("|")]
    sheet, header = _first_table(read_sheets(path), needs, (*needed, *optional), note)
    meanings = [columns.meanings(heading) for heading in header.headings]
    for name, position in header.positions.items():
        if name != "date" and meanings[position] and meanings.count(meanings[position]) > 1:
            raise sheet.error(header.lines, f"there are two {name} columns; keep one")
    return FileTable(sheet.label, header, read_rows(sheet, header, set(needed), note), needs)


def has_columns(path: Path, needs: tuple[str, ...]) -> bool:
    """Whether the file has a header that names these columns."""
    try:
        _, header = _first_table(read_sheets(path), needs, needs, no_note)
    except StocktuiError:
        return False
    return any(header.headings) and all(need in header.positions for need in needs)


def _first_table(
    sheets: list[CsvSheet], needs: tuple[str, ...], wanted: tuple[str, ...], note: Note
) -> tuple[CsvSheet, Header]:
    found = [(sheet, find_header(sheet.top(), needs, wanted)) for sheet in sheets]
    if tables := [(sheet, header) for sheet, header in found if header and not header.lacks(needs)]:
        if len(tables) > 1:
            note(f"{tables[0][0].label}: only this sheet was read, of {len(tables)} with such a table")
        return tables[0]
    sheet, header = found[0]
    if header:
        headings = printable(", ".join(filter(None, header.headings))[:200])
        raise sheet.error(header.lines, f"no {' or '.join(header.lacks(needs))} column among {headings}")
    if not any(map(str.strip, sheet.top())):
        raise StocktuiError(f"{sheet.label}: the file is empty")
    names = ", ".join(need.split("|")[0] for need in needs)
    raise StocktuiError(f"{sheet.label}: no header that names the columns: {names} are needed")


def _with_times(dates: Dates, times: pd.Series, day_first: bool | None) -> Dates:
    first = next(filter(None, times), "")
    if looks_like_date(first) or re.fullmatch(r"\d{9,}(\.0)?", first):
        # The same moment in full, perhaps in another zone: the date column still says which day it is.
        moments = read_dates(times, day_first)
        clock = np.clip(moments.clock, dates.days, dates.days + np.timedelta64(DAY - 1, "s"))
        return replace(moments, clock=clock, offset=(clock - moments.utc).view(np.int64))
    if first.isdigit():  # 93000 or 930, from a spreadsheet that took 09:30 for a number.
        times = times.str.zfill(6 if times.str.len().max() > 4 else 4)
    return read_dates((dates.days.astype(str).astype(object) + " " + times).mask(np.isnat(dates.clock), ""))


def _symbol(cell: str) -> str:
    return unicodedata.normalize("NFKC", printable(cell)).strip().removeprefix("$").upper()

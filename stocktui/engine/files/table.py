"""A file's table, read by column name.

table = read_table(path, ("symbol", "quantity", "cost"), ("date", "currency"))
lots = zip(table.symbols(), table.numbers("quantity"), table.numbers("cost"), table.dates().days.tolist())
"""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice, zip_longest
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from stocktui.engine.files import columns
from stocktui.engine.files.body import Body, read_body
from stocktui.engine.files.dates import DAY, Dates, looks_like_date, read_dates
from stocktui.engine.files.header import TOP, Header, cells_of, find_header
from stocktui.engine.files.numbers import decimal_mark, read_numbers
from stocktui.engine.files.shapes import BadCell, Cells, shapes
from stocktui.engine.files.sheets import sheets, text_of
from stocktui.engine.runtime import limits
from stocktui.engine.runtime.context import Note, no_note
from stocktui.engine.runtime.text import printable
from stocktui.errors import StocktuiError

_SAMPLE = 20  # Rows and columns.


@dataclass(frozen=True, eq=False)
class Table:
    """A column that is not there reads as empty cells. A needed symbol, number or date may not be empty."""

    label: str  # The file, as messages name it.
    header: Header
    body: Body
    needs: tuple[str, ...]
    sample: list[tuple[str, ...]]  # The tops of the first columns, whether asked for or not.

    def __len__(self) -> int:
        return len(self.body.lines)

    def __contains__(self, name: str) -> bool:
        return name in self.header.positions

    def by_symbol(self) -> dict[str, "Table"]:
        """A table for each symbol that has columns of its own. Empty for most files."""
        _check_symbols(len(self.header.by_symbol), self.label)
        return {
            _symbol(symbol): replace(self, header=replace(self.header, positions=self.header.positions | own))
            for symbol, own in self.header.by_symbol.items()
        }

    def heading(self, name: str) -> str:
        return self.header.headings[self.header.positions[name]].strip()

    def text(self, name: str) -> list[str]:
        """As the file has it, less the spaces round it: not yet safe to show."""
        return [str(cell).strip() for cell in self._cells(name).tolist()]

    def symbols(self, name: str = "symbol") -> list[str]:
        """In capitals and without a cashtag's `$`."""
        cells = self._cells(name).tolist()
        symbols = {cell: _symbol(cell) for cell in dict.fromkeys(cells)}
        named = set(symbols.values())
        _check_symbols(len(named), self.label)
        # A stray full stop. By itself `BP.` stays, since London writes it so.
        symbols |= {cell: s[:-1] for cell, s in symbols.items() if s.endswith(".") and s[:-1] in named}
        for cell, symbol in symbols.items():
            if len(symbol) > limits.SYMBOL_LENGTH:
                raise self.error(cells.index(cell), name, "is too long for a symbol")
            if not symbol and name in self.needs:
                raise self.error(cells.index(cell), name, "is missing")
        return list(map(symbols.__getitem__, cells))

    def numbers(self, name: str) -> NDArray[np.float64]:
        """NaN where a cell is empty."""
        if name not in self:
            return np.full(len(self), np.nan)
        values = self._cells(name)
        if values.dtype != np.float64:
            with self._naming(name):
                values = read_numbers(values, lambda mark: self._usual_mark(mark, name))
        missing = ~np.isfinite(values)
        if name in self.needs:
            self.refuse(missing, name, "is missing")
        return np.where(missing, np.nan, values)

    def ratios(self, name: str) -> NDArray[np.float64]:
        """Numbers, which may also be written `4:1` or `1/10`."""
        cells = self._cells(name)
        if cells.dtype == np.float64:
            return cells
        over, _, under = np.strings.partition(np.strings.replace(cells, "/", ":"), np.array(":", "T"))
        with self._naming(name):
            above, below = (read_numbers(part, lambda mark: mark) for part in (over, under))
        return above / np.where(below > 0, below, 1)

    def dates(self, day_first: bool | None = None) -> Dates:
        """The `date` column, with the `time` column if that was asked for and holds times of day."""
        with self._naming("date"):
            dates = read_dates(self._cells("date"), day_first)
        if "time" in self and not dates.seconds[dates.timed].any():
            with self._naming("time"):
                dates = self._with_times(dates, day_first)
        if "date" in self.needs:
            self.refuse(np.isnat(dates.clock), "date", "is missing")
        return dates

    def refuse(self, wrong: NDArray[np.bool_], name: str, problem: str) -> None:
        """Raises for the first row that is `wrong`, if one is."""
        if wrong.any():
            raise self.error(int(np.argmax(wrong)), name, problem)

    def error(self, row: int, name: str, problem: str) -> StocktuiError:
        """Such as `a.csv, line 7: close 'x' is not a number`."""
        cell = printable(str(self._cells(name)[row]).strip()[:40])
        subject = f"{name} '{cell}'" if cell else f"the {name}"
        return StocktuiError(f"{self.label}, line {self.body.lines[row]}: {subject} {problem}")

    def _cells(self, name: str) -> Cells:
        return self.body.columns[self.header.positions[name]] if name in self else np.full(len(self), "", "T")

    @contextmanager
    def _naming(self, name: str) -> Iterator[None]:
        try:
            yield
        except BadCell as bad:
            raise self.error(bad.row, name, bad.problem) from None

    def _with_times(self, dates: Dates, day_first: bool | None) -> Dates:
        times = np.strings.strip(self._cells("time").astype("T"))
        first = next(filter(None, times), "")
        if looks_like_date(first) or re.fullmatch(r"\d{9,}(\.0)?", first):
            # The same moment in full, perhaps in another zone: the date column still says which day it is.
            moments = read_dates(times, day_first)
            clock = np.clip(moments.clock, dates.days, dates.days + np.timedelta64(DAY - 1, "s"))
            return replace(moments, clock=clock, offset=(clock - moments.utc).view(np.int64))
        if first.isdigit():  # 93000 or 930, from a spreadsheet that took 09:30 for a number.
            times = np.strings.zfill(times, 6 if np.strings.str_len(times).max() > 4 else 4)
        written = dates.days.astype("S10").astype("T") + " " + times
        return read_dates(np.where(np.isnat(dates.clock), "", written))

    def _usual_mark(self, doubtful: str, name: str) -> str | None:
        """The decimal mark, for a column whose cells are all like `1,234`, from the rest of the table."""
        own = self.header.positions
        figures = [self._cells(other) for other in own if other in columns.NUMERIC]
        others = [np.array(cells, "T") for at, cells in enumerate(self.sample) if at not in own.values()]
        for evidence in (figures, others):
            if mark := decimal_mark(shape for cells in evidence for shape in shapes(cells)):
                return mark
        if name in ("volume", "size"):
            return "," if doubtful == "." else "."
        # Semicolons separate cells where the comma marks decimals.
        usual = "," if self.header.separator == ";" else "."
        if doubtful == usual or self.header.separator == ",":
            return usual
        unmarked = any(shape.text.startswith("0000") for cells in figures for shape in shapes(cells))
        return "." if doubtful == "." and unmarked else None


def read_table(
    path: Path | str, needs: tuple[str, ...], optional: tuple[str, ...] = (), note: Note = no_note
) -> Table:
    """The names are those of `columns.SPELLINGS`. A need written `a|b` is met by either."""
    label = printable(str(path))
    wanted = (*(name for need in needs for name in need.split("|")), *optional)
    try:
        label, sheet, top, header = _first_table(sheets(Path(path), label), needs, wanted, note)
        _check_repeats(header, label)
        body = read_body(sheet, header, needs, label, note)
    except UnicodeDecodeError as error:
        raise StocktuiError(f"{label}: not UTF-8 text: save it as CSV UTF-8, or as .xlsx") from error
    if not len(body.lines):
        raise StocktuiError(f"{label}: no rows below the header")
    rows = (cells_of(line, header.separator) for line in top[header.lines :][:_SAMPLE])
    return Table(label, header, body, needs, list(islice(zip_longest(*rows, fillvalue=""), _SAMPLE)))


def has_columns(path: Path, needs: tuple[str, ...]) -> bool:
    """By its header alone, and under those very names."""
    try:
        header = _first_table(sheets(path, ""), needs, needs, no_note)[-1]
    except (StocktuiError, UnicodeDecodeError):
        return False
    return any(header.headings) and all(need in header.positions for need in needs)


def _first_table(
    found: dict[str, bytes], needs: tuple[str, ...], wanted: tuple[str, ...], note: Note
) -> tuple[str, bytes, list[str], Header]:
    tables, faults = [], []
    for label, sheet in found.items():
        top = list(islice(text_of(sheet), TOP))
        header = find_header(top, needs, wanted)
        if header and not header.lacks(needs):
            tables.append((label, sheet, top, header))
        else:
            faults.append(_no_header(label, top, header, needs))
    if not tables:
        raise faults[0]
    if len(tables) > 1:
        note(f"{tables[0][0]}: only this sheet was read, of {len(tables)} with such a table")
    return tables[0]


def _no_header(label: str, top: list[str], header: Header | None, needs: tuple[str, ...]) -> StocktuiError:
    if not any(map(str.strip, top)):
        return StocktuiError(f"{label}: the file is empty")
    if header is None:
        names = ", ".join(need.split("|")[0] for need in needs)
        return StocktuiError(f"{label}: no header that names the columns: {names} are needed")
    headings = printable(", ".join(filter(None, header.headings))[:200])
    lacking = " or ".join(header.lacks(needs))
    return StocktuiError(f"{label}, line {header.lines}: no {lacking} column among {headings}")


def _check_repeats(header: Header, label: str) -> None:
    meanings = [columns.meanings(heading) for heading in header.headings]
    for name, position in header.positions.items():
        if name != "date" and meanings[position] and meanings.count(meanings[position]) > 1:
            raise StocktuiError(f"{label}, line {header.lines}: there are two {name} columns; keep one")


def _symbol(cell: str) -> str:
    return unicodedata.normalize("NFKC", printable(cell)).strip().removeprefix("$").upper()


def _check_symbols(count: int, label: str) -> None:
    if count > limits.SYMBOLS:
        raise StocktuiError(f"{label}: over the limit of {limits.SYMBOLS:,} symbols")

"""A table's cells, by what their columns are for."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime
from decimal import Decimal
from functools import cache, cached_property, lru_cache
from typing import cast, get_args

import pandas as pd

from stocktui.engine.files.cells import BadCell, is_missing
from stocktui.engine.files.dates import looks_like_date, read_dates
from stocktui.engine.files.numbers import decimal_mark, match_number, plain_number
from stocktui.engine.portfolio import currencies, listings
from stocktui.engine.portfolio.brokers.layouts import Role, keys_of
from stocktui.engine.portfolio.brokers.tables import RawTable
from stocktui.engine.portfolio.plain_file import COLUMNS
from stocktui.engine.runtime.text import printable
from stocktui.errors import StocktuiError

_FIGURES: tuple[Role, ...] = ("quantity", "price", "cost", "total_cost", "value", "amount", "accrued", "fee")
_FEE = re.compile("fee|commis|brokerage|charge|stamp[dt]|gebuhr|courtage")
_CODE = re.compile(r"[A-Z0-9&./=^:-]{1,21}")
_OTHER_DAY = re.compile("settle|valu|exp|matur|updat|download|export")
_NO_FEE = re.compile("rate|bps|percent|incl|excl|net|total|after|before|local")
_TIME = re.compile(r"(?i)|\d\d?:[\d:.]+ ?([AP]M)?")


class BrokerTable:
    """A table whose columns have been given their roles."""

    def __init__(self, raw: RawTable, day_first: bool | None) -> None:
        self.raw, self.layout, self.headings = raw, raw.layout, list(raw.headings)
        self.columns = {role: raw.layout.positions_of(role, raw.headings) for role in get_args(Role)}
        self._day_first = raw.layout.day_first if day_first is None else day_first
        self.keys = [keys_of(heading)[1] for heading in raw.headings]
        remarks = {self.keys[at] for at in (*self.columns["remark"], *self.columns["description"])}
        own = {
            key for key, heading in zip(self.keys, raw.headings, strict=True) if not heading.endswith("+1")
        }
        self.is_plain = not raw.name and {"date", "type"} <= own <= {*COLUMNS, *remarks, ""}
        for role in ("symbol", "type", *_FIGURES):
            found = [raw.headings[at].casefold() for at in self.columns[role]]
            if found and found.count(found[0]) > 1:
                raise self.error(raw.line, f"there are two columns called '{found[0]}'; keep one")
        self.rows = [BrokerRow(self, line, cells) for line, cells in self._whole_rows()]
        if self.layout.pattern:
            self._add_columns(re.compile(self.layout.pattern))
        self.mark = cache(self._mark)
        if not raw.name:
            self._adopt_symbols()
            self._adopt_columns()

    def has(self, *roles: Role) -> bool:
        return any(self.columns[role] for role in roles)

    def key(self, role: Role) -> str:
        """The heading of a role's column, as it is compared."""
        return self.keys[self.columns[role][0]] if self.columns[role] else ""

    def unused(self) -> list[int]:
        """The columns that have no role, and something in them."""
        used = {at for found in self.columns.values() for at in found}
        return [at for at in range(len(self.headings)) if at not in used and any(self.cells(at))]

    def cells(self, at: int) -> Iterator[str]:
        return (row.cells[at] for row in self.rows)

    def error(self, line: int, problem: str) -> StocktuiError:
        return StocktuiError(f"{self.raw.label}, line {line}: {problem}")

    @cached_property
    def is_signed(self) -> bool:
        """Whether amounts have the sign of their effect on the cash."""
        return not self.is_plain and any((row.number("amount") or 0) < 0 for row in self.rows)

    def read_dates(self) -> None:
        """Gives each row its day, and its time if it has one. The whole column settles any doubt."""
        if not self.has("date"):
            return
        self.columns["date"].sort(key=lambda at: all(map(_TIME.fullmatch, self.cells(at))))
        texts = [row.text("date").rpartition(" as of ")[2] for row in self.rows]
        try:
            dates = read_dates(pd.Series(texts, dtype=object), self._day_first)
        except BadCell as bad:
            raise self.rows[bad.row].error("date", bad.problem) from None
        for row, moment in zip(self.rows, cast(list[datetime | None], dates.clock.tolist()), strict=True):
            row.day = moment and moment.date()
            if clock := re.search(
                r"(\d\d?):(\d\d)(?::(\d\d))?.*?(PM)?$", row.text("time") or f"{moment}", re.I
            ):
                hour = int(clock[1]) % 12 + 12 * bool(clock[4]) if clock[0][-1] in "Mm" else int(clock[1])
                row.seconds = 3600 * hour + 60 * int(clock[2]) + int(clock[3] or 0)

    def adopt_dates(self) -> None:
        """Finds a history's dates under an unknown heading, so that its rows are not taken for today's."""
        if self.has("date"):
            return
        dated = [at for at in self.unused() if any(map(_is_date, self.cells(at)))]
        self.columns["date"] = [at for at in dated if not _OTHER_DAY.search(self.keys[at])]
        if dated and len(self.columns["date"]) != 1:
            names = ", ".join(f"'{printable(self.headings[at][:30])}'" for at in dated[:4])
            raise self.error(self.raw.line, f"the day of a trade may be in {names}: call that column 'Date'")

    def _adopt_symbols(self) -> None:
        """A heading such as Security can be over symbols, or over names that would be taken for some."""
        if self.has("security") and not self.has("symbol", "isin"):
            self.columns["symbol"] = self.columns["security"][:1]
            for row in self.rows:
                text = row.text("symbol")
                if text and not (_CODE.fullmatch(text) or self.layout.is_cash(text)):
                    raise row.error("security", "is a name: add a column of symbols, called 'Symbol'")

    def _adopt_columns(self) -> None:
        """Gives a role to each unknown column that would change the result, and shows what it is for."""
        units: list[int] = []
        for at in self.unused():
            cells = {cell for cell in self.cells(at) if not is_missing(cell)}
            heading = keys_of(self.headings[at])[0]
            is_of_fee = _FEE.search(heading) and not _NO_FEE.search(heading)
            if is_of_fee and all(map(match_number, cells)):
                self.columns["fee"].append(at)
            elif cells and all(len(cell) == 3 and currencies.named(cell) for cell in cells):
                (self.columns["fee_currency"] if is_of_fee else units).append(at)
            elif cells and all(map(listings.is_exchange, cells)) and not self.has("exchange"):
                self.columns["exchange"] = [at]
        if units and not self.has("currency", "price_currency"):
            if row := next(
                (row for row in self.rows if len({row.cells[at] for at in units} - {""}) > 1), None
            ):
                raise self.error(row.line, "it has two currencies, and no heading says which is the price's")
            self.columns["currency"] = units

    def _whole_rows(self) -> list[tuple[int, list[str]]]:
        """The rows at the header's width. One that is longer, or short of a figure, may have slipped."""
        width, rows = len(self.headings), list[tuple[int, list[str]]]()
        last = max((self.columns[role][0] for role in _FIGURES if self.columns[role]), default=0)
        order = self.columns["order"][:1]
        for line, cells in self.raw.rows:
            if any(cells[width:]) or (len(cells) <= last and not self.is_plain):
                remedy = f"; put quotes round a value that has a {self.raw.separator!r}" * (
                    len(cells) > width
                )
                raise self.error(line, f"{len(cells)} cells where {width} are expected{remedy}")
            cells = (cells + [""] * width)[:width]
            if rows and order and [at for at, cell in enumerate(cells) if cell] == order:
                rows[-1][1][order[0]] += cells[order[0]]  # An id that ran on to the next line.
            else:
                rows.append((line, cells))
        return rows

    def _add_columns(self, pattern: re.Pattern[str]) -> None:
        """Makes a column of each named group of the layout's pattern, from the description."""
        roles = [role for role in self.columns if role in pattern.groupindex]
        for row in self.rows:
            match = pattern.search(row.text("description")[:300])
            row.cells += [(match and match[role]) or "" for role in roles]
        for role in roles:
            self.columns[role] = [len(self.headings)]
            self.headings.append(role)
            self.keys.append(role)

    def _mark(self, at: int) -> str | None:
        """A column's decimal mark, from its own cells or else the other figures. None if nothing tells."""
        figures = [place for role in _FIGURES for place in self.columns[role]]
        for places in ([at], figures):
            if mark := decimal_mark(_bare(cell) for place in places for cell in self.cells(place)):
                return mark
        # Semicolons separate cells where the comma marks decimals.
        if self.raw.separator == ";":
            return None if any("." in cell for cell in self.cells(at)) else ","
        return "." if self.raw.separator == "," or not any("," in cell for cell in self.cells(at)) else None


class BrokerRow:
    """One row of a table."""

    def __init__(self, table: BrokerTable, line: int, cells: list[str]) -> None:
        self.table, self.line, self.cells = table, line, cells
        self.day: date | None = None
        self.seconds = 0  # Since midnight.

    def text(self, role: Role) -> str:
        found = self.table.columns[role]
        cell = self.cells[found[0]] if found else ""
        return "" if cell in ("-", "--", "N/A") else cell

    def number(self, role: Role) -> Decimal | None:
        found = self.table.columns[role]
        return self.number_at(found[0], role) if found else None

    def number_at(self, at: int, role: Role) -> Decimal | None:
        if (cell := self.cells[at]).isdecimal() and len(cell) < 20:
            return Decimal(cell)
        if not cell or is_missing(cell):
            return None
        mark, bare = self.table.mark(at), _bare(cell)
        readings = {each: plain_number(bare, each) for each in mark or ".,"}
        if mark and not readings[mark] and self.table.raw.name:  # Some brokers use both marks in one column.
            readings = {each: plain_number(bare, each) for each in ".,"}
        numbers = {Decimal(text) for text in readings.values() if text}
        if len(numbers) == 1 and (number := numbers.pop()).is_finite() and "%" not in cell:
            return number
        doubt = "has a mark that may be for decimals or for thousands, and nothing tells which"
        raise self.error(role, doubt if len(numbers) > 1 else "is not a number", cell)

    def unit(self, *roles: Role) -> str | None:
        """The first unit that these columns name, or that their figures or headings are marked with."""
        for role in roles:
            if not (text := self.text(role)):
                continue
            if role in _FIGURES:
                unit = _marked(text) or _marked(self.table.headings[self.table.columns[role][0]], True)
            elif not (unit := currencies.named(text)) and text != "$":
                raise self.error(role, "is not a code such as USD or GBp")
            if unit:
                return unit
        return None

    def error(self, role: Role, problem: str, cell: str | None = None) -> StocktuiError:
        """An error that names the line and the cell, such as `a.csv, line 7: type 'x' is not known`."""
        text, name = printable((self.text(role) if cell is None else cell)[:60]), role.replace("_", " ")
        return self.table.error(self.line, f"{name} '{text}' {problem}" if text else f"the {name} {problem}")


def oldest_first(rows: Sequence[BrokerRow], newest_first: bool) -> list[BrokerRow]:
    """The rows in the order that they happened, as far as their times and the file's own order tell."""
    moments = [(row.day, row.seconds) for row in rows if row.day]
    ups, downs = (sum(map(test, moments, moments[1:])) for test in (tuple.__lt__, tuple.__gt__))
    backwards = downs >= ups if newest_first else downs > 10 * ups
    return sorted(rows[::-1] if backwards else rows, key=lambda row: (row.day or date.max, row.seconds))


@lru_cache(1024)
def _marked(text: str, is_heading: bool = False) -> str | None:
    if is_heading:  # Only after its first word, and in capitals, so that `Cost to try` has no lira.
        text = " ".join(re.findall(r"(?<=\W)(?:[A-Z]{3}|GBp|ZAc|p|pence)\b|[£€₹]", text))
    return currencies.within(text)


def _is_date(cell: str) -> bool:
    """Eight digits are as often the number of an order."""
    return looks_like_date(cell) and not re.fullmatch(r"(?!(?:19|20)\d\d[01]\d[0-3]\d)\d+", cell)


def _bare(cell: str) -> str:
    """A figure without Webull's `@`, and with Robinhood's `S`, for shares that leave, as a sign."""
    cell = cell.removeprefix("@")
    return f"-{cell[:-1]}" if cell.endswith("S") and cell[-2:-1].isdigit() else cell

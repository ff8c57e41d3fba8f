"""Where a table starts, what separates its cells, and which column is which."""

import csv
import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, zip_longest

from stocktui.engine.files import columns
from stocktui.engine.files.dates import looks_like_date
from stocktui.engine.files.numbers import decimal_mark, match_number
from stocktui.engine.files.sheets import SEPARATORS

_SYMBOL = r"[A-Z^0-9][A-Z0-9.\-=&^_]*"
_JOINED = (  # AAPL.Close from R; Close_AAPL and ('Close', 'AAPL') from pandas.
    rf"(?P<symbol>{_SYMBOL})[._ ](?P<heading>[A-Za-z][A-Za-z_ ]+)",
    rf"(?P<heading>[A-Za-z][A-Za-z_ ]+)[._ ](?P<symbol>{_SYMBOL})",
    r"\('(?P<heading>[A-Za-z ]+)', '(?P<symbol>[^']*)'\)",
)
_CLOSES = ("close", "adj_close")
_UNITS = {"USD", "EUR", "GBP", "GBX", "JPY", "CHF", "CAD", "AUD", "INR", "CNY", "HKD", "UTC", "OHLC"}
_BARE = ("open", "high", "low", "close", "volume")


@dataclass(frozen=True)
class Header:
    """The layout of a table, as its first lines show it."""

    separator: str
    lines: int  # Those above the data.
    headings: list[str]  # Blank in a file that has none.
    first_rows: list[list[str]]
    positions: dict[str, int]
    # In a table with columns for each symbol: their positions, by symbol.
    by_symbol: dict[str, dict[str, int]] = field(default_factory=dict)

    @cached_property
    def used(self) -> dict[int, str]:
        mappings = (self.positions, *self.by_symbol.values())
        return {position: name for mapping in mappings for name, position in mapping.items()}

    @cached_property
    def sample(self) -> dict[int, tuple[str, ...]]:
        """The first cells of each column."""
        return dict(enumerate(zip_longest(*self.first_rows, fillvalue="")))

    @cached_property
    def figures(self) -> dict[int, tuple[str, ...]]:
        """The first cells of each column of numbers."""
        return {at: cells for at, cells in self.sample.items() if self.used.get(at) in columns.NUMERIC}

    @cached_property
    def mark(self) -> str | None:
        """The decimal mark, if the first figures show it, or else the columns that are not used."""
        figures = list(chain(*self.figures.values()))
        others = chain(*(cells for at, cells in self.sample.items() if at not in self.used))
        plain = self.separator == "," and "," not in "".join(figures)
        return decimal_mark(figures) or decimal_mark(others) or ("." if plain else None)

    def lacks(self, needs: tuple[str, ...]) -> list[str]:
        names = set(self.used.values())
        return [need.split("|")[0] for need in needs if names.isdisjoint(need.split("|"))]


def find_header(top: list[str], needs: tuple[str, ...], wanted: tuple[str, ...]) -> Header | None:
    """The likeliest header among a sheet's first lines, even if it lacks a column."""
    lines = {number: line for number, line in enumerate(top, 1) if line.strip(SEPARATORS + '"\n')}
    splits = {each: [cells_of(line, each) for line in lines.values()] for each in SEPARATORS}
    header = _likeliest(splits, needs, wanted)
    if "close" in wanted and (not header or header.lacks(needs)):
        header = next(filter(None, map(_headless, splits, splits.values())), header)
    return header and replace(header, lines=[0, *lines][header.lines])


def cells_of(line: str, separator: str) -> list[str]:
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
    except csv.Error:  # A cell of absurd length.
        return []


def _likeliest(
    splits: dict[str, list[list[str]]], needs: tuple[str, ...], wanted: tuple[str, ...]
) -> Header | None:
    best, best_score = None, (False, 0)
    for separator, rows in splits.items():
        if separator == " " and best:
            break
        for index, cells in enumerate(rows):
            if len(cells) < 2 and index:
                continue
            if not _is_data(cells):
                header = _header(rows, index, separator, needs, wanted)
                score = (not header.lacks(needs), len(header.used))
                if score > best_score and (score[0] or any(map(columns.meanings, cells))):
                    best, best_score = header, score
            elif best_score[0] and any(map(match_number, cells)):
                break
    return best


def _is_data(cells: list[str]) -> bool:
    numbers = sum(bool(match_number(cell)) for cell in cells)
    return 2 * numbers > sum(map(bool, cells)) or any(map(looks_like_date, cells))


def _header(
    rows: list[list[str]], index: int, separator: str, needs: tuple[str, ...], wanted: tuple[str, ...]
) -> Header:
    """The header that the row at `index` would make."""
    headings, end, prices = rows[index], index + 1, "close" in wanted
    owned = list(map(_split, headings)) if prices else [("", heading) for heading in headings]
    # yfinance puts a row of symbols below or above the headings, then a row that names the index.
    for near in (index + 1, index - 1) if prices else ():
        if 0 <= near < len(rows) and _names_symbols(rows[near], headings):
            end = max(end, near + 1)
            end += any("date" in columns.meanings(row[0]) for row in rows[end : end + 1] if row)
            owned = [("", "date"), *zip(_unmerged(rows[near][1:]), _unmerged(headings[1:]), strict=True)]
            break
    by_owner: dict[str, dict[int, str]] = {"": {}}
    for position, (owner, heading) in enumerate(owned):
        by_owner.setdefault(owner, {})[position] = heading
    positions = columns.match(by_owner.pop(""), wanted)
    if positions.keys().isdisjoint({"date", "seconds"}) and any("date" in need for need in needs):
        # pandas and R leave the column of dates unnamed.
        for position, cell in enumerate(rows[end][: len(headings)] if rows[end:] else ()):
            if looks_like_date(cell) and not cell.isdigit():
                positions = {name: at for name, at in positions.items() if at != position} | {
                    "date": position
                }
                break
    if not prices or not positions.keys().isdisjoint(_CLOSES):
        return Header(separator, end, headings, rows[end:], positions)
    by_symbol = {symbol: columns.match(own, wanted) for symbol, own in by_owner.items()}
    by_symbol = {symbol: own for symbol, own in by_symbol.items() if not own.keys().isdisjoint(_CLOSES)}
    if not by_symbol and "date" in positions and "symbol" not in positions:
        # Closes alone, each under its symbol. A few symbols, such as LOW, are also the names of columns.
        others = {heading: at for at, heading in enumerate(headings) if heading and at != positions["date"]}
        few_are_columns = 2 * (len(positions) - 1) <= len(others)
        if few_are_columns and all(re.fullmatch(_SYMBOL, heading) for heading in others):
            positions = {"date": positions["date"]}
            by_symbol = {symbol: {"close": position} for symbol, position in others.items()}
    return Header(separator, end, headings, rows[end:], positions, by_symbol)


def _names_symbols(cells: list[str], headings: list[str]) -> bool:
    if len(cells) != len(headings) or len(cells) < 2 or "symbol" in columns.meanings(headings[0]):
        return False
    if "symbol" in columns.meanings(cells[0]):
        # "Symbol,AAPL" above "Date,Close" is a line of details, not a level of the header.
        return "date" not in columns.meanings(headings[0]) and not _is_data(headings)
    names = set(filter(None, cells))
    symbols = all(re.fullmatch(_SYMBOL, name) and not match_number(name) for name in names)
    indexed = not headings[0] or "date" in columns.meanings(headings[0])
    return indexed and not cells[0] and symbols and bool(names - _UNITS) and not _is_data(cells)


def _unmerged(cells: list[str]) -> list[str]:
    """The cells with each merged one filled in. A spreadsheet keeps their text in the first of them."""
    filled = cells[:1]
    for cell in cells[1:]:
        filled.append(cell or filled[-1])
    return filled


def _split(heading: str) -> tuple[str, str]:
    """A heading's symbol, if it has one, and the rest."""
    for pattern in () if columns.meanings(heading) else _JOINED:
        if (match := re.fullmatch(pattern, heading[:80])) and columns.meanings(match["heading"]):
            return match["symbol"], match["heading"]
    return "", heading


def _headless(separator: str, rows: list[list[str]]) -> Header | None:
    """Bars with no headings, as from MetaTrader: a date, perhaps a time, then a close or OHLC and volume."""
    dated = (len(row) > 1 and (looks_like_date(row[0]) or re.fullmatch(r"\d{10,16}", row[0])) for row in rows)
    if (start := next((index for index, is_dated in enumerate(dated) if is_dated), None)) is None:
        return None
    names = ["date", "time"] if ":" in rows[start][1] else ["date"]
    count = max(sum(bool(match_number(cell)) for cell in row[len(names) :]) for row in rows[start:])
    # A line above that is as full as the data holds headings, and unknown ones are not to be guessed.
    if count in (0, 2, 3) or any(sum(map(bool, row)) > count for row in rows[:start]):
        return None
    names += _BARE[:count] if count > 1 else ["close"]
    headings = [""] * max(len(rows[start]), len(names))
    return Header(separator, start, headings, rows[start:], {name: at for at, name in enumerate(names)})

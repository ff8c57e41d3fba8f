"""Where a table starts, what separates its cells, and which column is which."""

import csv
import re
from dataclasses import dataclass, field, replace

from stocktui.engine.files import columns
from stocktui.engine.files.dates import looks_like_date
from stocktui.engine.files.numbers import looks_like_number

TOP = 100  # Lines in which the header must be.
_SEPARATORS = ",;\t| "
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
    separator: str
    lines: int  # Those above the data.
    headings: list[str]  # Blank in a file that has none.
    positions: dict[str, int]
    # In a table with columns for each symbol: their positions, by symbol.
    by_symbol: dict[str, dict[str, int]] = field(default_factory=dict)

    @property
    def used(self) -> dict[int, str]:
        mappings = (self.positions, *self.by_symbol.values())
        return {position: name for mapping in mappings for name, position in mapping.items()}

    def lacks(self, needs: tuple[str, ...]) -> list[str]:
        names = set(self.used.values())
        return [need.split("|")[0] for need in needs if names.isdisjoint(need.split("|"))]


def find_header(top: list[str], needs: tuple[str, ...], wanted: tuple[str, ...]) -> Header | None:
    """The likeliest header among a sheet's first lines, even if it lacks a column."""
    numbers = [number for number, line in enumerate(top, 1) if line.strip(_SEPARATORS + '"\n')]
    lines = [top[number - 1] for number in numbers]
    header = _likeliest(lines, needs, wanted)
    if "close" in wanted and (not header or header.lacks(needs)):
        header = _headless(lines) or header
    return header and replace(header, lines=numbers[header.lines - 1] if header.lines else 0)


def _likeliest(top: list[str], needs: tuple[str, ...], wanted: tuple[str, ...]) -> Header | None:
    best, best_score = None, (False, 0)
    for separator in _SEPARATORS:
        if separator == " " and best:
            break
        for index, line in enumerate(top):
            if separator not in line and index:
                continue
            cells = cells_of(line, separator)
            if not _is_data(cells):
                header = _header(top, index, separator, needs, wanted)
                score = (not header.lacks(needs), len(header.used))
                if score > best_score and (score[0] or any(map(columns.meanings, cells))):
                    best, best_score = header, score
            elif best_score[0] and any(map(looks_like_number, cells)):
                break
    return best


def cells_of(line: str, separator: str) -> list[str]:
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
    except csv.Error:  # A cell of absurd length.
        return []


def _is_data(cells: list[str]) -> bool:
    dated = any(looks_like_date(cell) for cell in cells if re.search(r"\d\d", cell))
    return dated or 2 * sum(map(looks_like_number, cells)) > sum(map(bool, cells))


def _header(
    top: list[str], index: int, separator: str, needs: tuple[str, ...], wanted: tuple[str, ...]
) -> Header:
    """The header that the line at `index` would make."""

    def row(at: int) -> list[str]:
        return cells_of(top[at], separator) if 0 <= at < len(top) else []

    headings, end, prices = row(index), index + 1, "close" in wanted
    owned = list(map(_split, headings)) if prices else [("", heading) for heading in headings]
    # yfinance puts a row of symbols below or above the headings, then a row that names the index.
    for near in (index + 1, index - 1) if prices else ():
        if _names_symbols(row(near), headings):
            end = max(end, near + 1)
            if row(end) and "date" in columns.meanings(row(end)[0]):
                end += 1
            owned = [("", "date"), *zip(_unmerged(row(near)[1:]), _unmerged(headings[1:]), strict=True)]
            break
    by_owner: dict[str, dict[int, str]] = {"": {}}
    for position, (owner, heading) in enumerate(owned):
        by_owner.setdefault(owner, {})[position] = heading
    positions = columns.match(by_owner.pop(""), wanted)
    if positions.keys().isdisjoint({"date", "seconds"}) and any("date" in need for need in needs):
        # pandas and R leave the column of dates unnamed.
        for position, cell in enumerate(row(end)[: len(headings)]):
            if looks_like_date(cell) and not cell.isdigit():
                positions = {name: at for name, at in positions.items() if at != position}
                positions["date"] = position
                break
    if not prices or not positions.keys().isdisjoint(_CLOSES):
        return Header(separator, end, headings, positions)
    by_symbol = {symbol: columns.match(own, wanted) for symbol, own in by_owner.items()}
    by_symbol = {symbol: own for symbol, own in by_symbol.items() if not own.keys().isdisjoint(_CLOSES)}
    if not by_symbol and "date" in positions and "symbol" not in positions:
        # Closes alone, each under its symbol. A few symbols, such as LOW, are also the names of columns.
        others = {heading: at for at, heading in enumerate(headings) if heading and at != positions["date"]}
        few_are_columns = 2 * (len(positions) - 1) <= len(others)
        if few_are_columns and all(re.fullmatch(_SYMBOL, heading) for heading in others):
            positions = {"date": positions["date"]}
            by_symbol = {symbol: {"close": position} for symbol, position in others.items()}
    return Header(separator, end, headings, positions, by_symbol)


def _names_symbols(cells: list[str], headings: list[str]) -> bool:
    if len(cells) != len(headings) or len(cells) < 2 or "symbol" in columns.meanings(headings[0]):
        return False
    if "symbol" in columns.meanings(cells[0]):
        # "Symbol,AAPL" above "Date,Close" is a line of details, not a level of the header.
        return "date" not in columns.meanings(headings[0]) and not _is_data(headings)
    names = set(filter(None, cells))
    symbols = all(re.fullmatch(_SYMBOL, name) and not looks_like_number(name) for name in names)
    indexed = not headings[0] or "date" in columns.meanings(headings[0])
    return indexed and not cells[0] and symbols and bool(names - _UNITS) and not _is_data(cells)


def _unmerged(cells: list[str]) -> list[str]:
    """A spreadsheet keeps the text of merged cells in the first of them."""
    filled = cells[:1]
    for cell in cells[1:]:
        filled.append(cell or filled[-1])
    return filled


def _split(heading: str) -> tuple[str, str]:
    """A heading's symbol, if it has one, and the rest."""
    if not columns.meanings(heading):
        for pattern in _JOINED:
            match = re.fullmatch(pattern, heading[:80])
            if match and columns.meanings(match["heading"]):
                return match["symbol"], match["heading"]
    return "", heading


def _headless(top: list[str]) -> Header | None:
    """Bars with no headings, as from MetaTrader: a date, perhaps a time, then a close or OHLC and volume."""
    for separator in _SEPARATORS:
        rows = [cells_of(line, separator) for line in top]
        dated = (
            len(row) > 1 and (looks_like_date(row[0]) or re.fullmatch(r"\d{10,16}", row[0])) for row in rows
        )
        start = next((index for index, is_dated in enumerate(dated) if is_dated), None)
        if start is None:
            continue
        names = ["date", "time"] if ":" in rows[start][1] else ["date"]
        count = max(sum(map(looks_like_number, row[len(names) :])) for row in rows[start:])
        # A line above that is as full as the data holds headings, and unknown ones are not to be guessed.
        if count in (0, 2, 3) or any(sum(map(bool, row)) > count for row in rows[:start]):
            continue
        names += _BARE[:count] if count > 1 else ["close"]
        width = max(len(rows[start]), len(names))
        return Header(separator, start, [""] * width, {name: at for at, name in enumerate(names)})
    return None

"""Where a table starts, what separates its cells, and which column is which."""

import csv
import re
from dataclasses import dataclass, field
from itertools import accumulate

from stocktui.engine.tables import columns
from stocktui.engine.tables.dates import looks_like_date
from stocktui.engine.tables.numbers import looks_like_number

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
    best, best_score = None, (False, 0)
    for separator in _SEPARATORS:
        if separator == " " and best:
            break
        for index, line in enumerate(top):
            if separator not in line and index:
                continue
            cells = _cells(line, separator)
            if not _is_data(cells):
                header = _header(top, index, separator, needs, wanted)
                score = (not header.lacks(needs), len(header.used))
                if score > best_score and (score[0] or any(map(columns.meanings, cells))):
                    best, best_score = header, score
            elif best_score[0] and any(map(looks_like_number, cells)):
                break
    if best_score[0] or "close" not in wanted:
        return best
    return _headless(top) or best


def _cells(line: str, separator: str) -> list[str]:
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
        return _cells(top[at], separator) if 0 <= at < len(top) else []

    headings, end, prices = row(index), index + 1, "close" in wanted
    owned = list(map(_split, headings)) if prices else [("", heading) for heading in headings]
    # yfinance puts a row of symbols below or above the headings, then a row that names the index.
    for near in (index + 1, index - 1) if prices else ():
        if _names_symbols(row(near), headings):
            end = max(end, near + 1)
            if len(row(end)) > 1 and not any(row(end)[1:]):
                end += 1
            first = headings[0] if "date" in columns.meanings(headings[0]) else ""
            owned = [("", first), *zip(_unmerged(row(near)[1:]), _unmerged(headings[1:]), strict=True)]
            break
    by_owner: dict[str, dict[int, str]] = {"": {}}
    for position, (owner, heading) in enumerate(owned):
        by_owner.setdefault(owner, {})[position] = heading
    positions = columns.match(by_owner.pop(""), wanted)
    if positions.keys().isdisjoint({"date", "seconds"}) and any("date" in need for need in needs):
        # pandas and R leave the column of dates unnamed.
        for position, cell in enumerate(row(end)[: len(headings)]):
            if looks_like_date(cell) and not cell.isdigit():
                positions = {name: at for name, at in positions.items() if at != position} | {
                    "date": position
                }
                break
    if not prices or not positions.keys().isdisjoint(_CLOSES):
        return Header(separator, end, headings, positions)
    by_symbol = {symbol: columns.match(own, wanted) for symbol, own in by_owner.items()}
    by_symbol = {symbol: own for symbol, own in by_symbol.items() if not own.keys().isdisjoint(_CLOSES)}
    if not by_symbol and "date" in positions and "symbol" not in positions:
        # Closes alone, each under its symbol. A few symbols, such as LOW, are also the names of columns.
        others = {heading: at for at, heading in enumerate(headings) if heading and at != positions["date"]}
        if all(re.fullmatch(_SYMBOL, heading) for heading in others) and 2 * (len(positions) - 1) <= len(
            others
        ):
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
    return not cells[0] and symbols and bool(names - _UNITS) and not _is_data(cells)


def _unmerged(cells: list[str]) -> list[str]:
    """A spreadsheet keeps the text of merged cells in the first of them."""
    return list(accumulate(cells, lambda last, cell: cell or last))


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
        above: list[str] = []
        for index, line in enumerate(top):
            cells = _cells(line, separator)
            if len(cells) > 1 and (looks_like_date(cells[0]) or re.fullmatch(r"\d{10,16}", cells[0])):
                names = ["date", "time"] if ":" in cells[1] else ["date"]
                figures = list(filter(None, cells[len(names) :]))
                if len(figures) in (0, 2, 3) or not all(map(looks_like_number, figures)):
                    break
                if sum(map(bool, above)) > len(figures):  # There are headings, but not known ones.
                    break
                names += _BARE[: len(figures)] if len(figures) > 1 else ["close"]
                return Header(
                    separator, index, [""] * len(cells), {name: at for at, name in enumerate(names)}
                )
            above = cells if any(cells) else above
    return None

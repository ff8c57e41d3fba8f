"""Dates and times as people write them, with each doubt settled by the whole column."""

import re
from dataclasses import dataclass
from datetime import date

import numpy as np
from numpy.typing import NDArray

from stocktui.engine.files import zones
from stocktui.engine.files.columns import key
from stocktui.engine.files.numbers import read_numbers
from stocktui.engine.files.shapes import WIDEST, BadCell, Cells, Shape, shapes

Ints = NDArray[np.int64]
Times = NDArray[np.datetime64]

DAY = 86_400
_SERIAL_1970 = 25_569  # Spreadsheets count days from the end of 1899.
_YEARS = (1700, 2199)
_MONTHS = (
    "jan ene gen", "feb fev", "mar mrz maa mrt", "apr avr abr", "may mai mag mei", "jun juin giu",
    "jul juil lug", "aug aou ago", "sep set", "oct okt ott out", "nov", "dec dez dic",
)  # fmt: skip
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_NAME, _ORDINAL, _YEAR = r"(?P<name>[^\W\d_]{3,10})\.?", r"(?:st|nd|rd|th)?", r"(?P<year>0000|00)"
_CLOCK = (
    r"(?P<hour>00?)(?:[:.h]?(?P<minute>00)(?:[:.]?(?P<second>00)(?:[.,:]0+)?)?|(?= ?[ap]\.?m))"
    r" ?(?:(?P<half>[ap])\.?m\b\.?)?"
)
_ZONE = r" ?(?P<zone>[a-z]{1,4}|[a-z]+/[a-z_/]+)? ?(?:(?P<sign>[-+])(?P<hours>00?)(?::?(?P<minutes>00))?)?"
_DAYS = (
    r"(?P<year>0000)[-/.年] ?(?P<month>00?)[-/.月] ?(?P<day>00?)[.日]?",
    r"(?P<first>00?)(?P<mark>[-/.]) ?(?P<next>00?)(?P=mark) ?" + _YEAR,
    r"(?P<year>0000)(?P<month>00)(?P<day>00)",
    rf"(?P<day>00?){_ORDINAL}\.?[-/ ]?{_NAME}[-/, ]*{_YEAR}",
    rf"{_NAME}[-/ ]?(?P<day>00?){_ORDINAL}[-/, ]+{_YEAR}",
    rf"(?P<year>0000)[-/ ]{_NAME}[-/ ](?P<day>00?)",
    r"(?P<year>0000)[-/](?P<month>00)$",
    rf"{_NAME}[- ](?P<year>0000)$",
)
_TIME = rf"(?:(?:[T_ ,;]+|,? at |(?<=^0{{8}})){_CLOCK}{_ZONE})?(?: ?\([^()0]*\))?"
_COUNT = re.compile(r"-?0+(?:[.,]0+)?(?:[eE]\+?0+)?")


@dataclass(frozen=True, eq=False)
class Dates:
    clock: Times  # As written, whatever the zone; NaT where the cell is empty.
    offset: Ints  # Seconds ahead of UTC.
    timed: NDArray[np.bool_]  # The cell has a time of day.
    zoned: NDArray[np.bool_]  # The cell says which zone that is in.

    def __getitem__(self, rows: NDArray[np.intp] | NDArray[np.bool_]) -> "Dates":
        return Dates(self.clock[rows], self.offset[rows], self.timed[rows], self.zoned[rows])

    @property
    def days(self) -> Times:
        return self.clock.astype("M8[D]")

    @property
    def utc(self) -> Times:
        return (self.clock.view(np.int64) - self.offset).view("M8[s]")

    @property
    def seconds(self) -> Ints:
        """Since midnight."""
        return self.clock.view(np.int64) % DAY


def looks_like_date(cell: str) -> bool:
    return len(cell) < WIDEST and _parse(re.sub(r"\d", "0", " ".join(cell.split()))) is not None


def read_dates(cells: Cells, day_first: bool | None = None) -> Dates:
    """`day_first` counts only where the column cannot tell."""
    size = len(cells)
    dates = Dates(np.full(size, "NaT", "M8[s]"), np.zeros(size, np.int64), *np.zeros((2, size), bool))
    found = shapes(cells)
    counted = sum(len(shape.rows) for shape in found if _COUNT.fullmatch(shape.text))
    if counted > sum(len(shape.rows) for shape in found) / 2 and not _run_together(found):
        _fill_counts(dates, read_numbers(cells, lambda mark: mark))
        return dates
    parsed = []
    for shape in found:
        if not (match := _parse(shape.text)):
            raise BadCell(shape.rows[0], "is not a date")
        parsed.append((shape, match))
    order = _order([(shape, match) for shape, match in parsed if "first" in match.re.groupindex], day_first)
    for shape, match in parsed:
        dates.clock[shape.rows] = _days(shape, match, order)
        if match["hour"]:
            _fill_times(dates, shape, match)
    return dates


def _parse(text: str) -> re.Match[str] | None:
    for day in _DAYS:  # Compiled on first use: most files need only the first.
        match = re.fullmatch(_WEEKDAY + day + _TIME, text, re.IGNORECASE)
        if match and ("name" not in match.re.groupindex or _month(match["name"])):
            return match
    return None


def _month(name: str) -> int:
    starts = (key(name)[:3], key(name)[:4])
    return next((month for month, names in enumerate(_MONTHS, 1) if set(starts) & set(names.split())), 0)


def _run_together(found: list[Shape]) -> bool:
    """Whether the digits are like 20240131 or 202401311600, and so no Unix times."""
    commonest = max(found, key=lambda shape: len(shape.rows))
    plain = re.fullmatch(r"0{8}|0{12}|0{14}", commonest.text)
    return bool(plain and 1800 <= np.median(commonest.integers(0, 4)) < 2100)


def _fill_counts(dates: Dates, counts: NDArray[np.float64]) -> None:
    """A spreadsheet's days, or Unix times in seconds, ms, µs or ns."""
    known = ~np.isnan(counts)
    counts, rows = counts[known], np.flatnonzero(known)
    typical = np.median(np.abs(counts))
    if typical < 100_000:
        seconds = np.round((counts - _SERIAL_1970) * DAY)
        sound = (counts > 0) & (counts < 100_000) & (typical > 10_000)
        dates.timed[rows] = (counts % 1).any()
    else:
        # A vendor may change its unit within a file. Only near 1970 does a cell's size not show the unit.
        sizes = counts if counts.min() > 1e9 else typical
        seconds = np.floor(counts / 1000.0 ** np.searchsorted([1e10, 1e13, 1e16], sizes))
        early = np.abs(seconds) < 1e8  # Real in a history that reaches back to 1973, not as a stray.
        sound = (np.abs(seconds) < 7e9) & (~early | (0.01 < early.mean() < 1 and early.sum() > 2))
        dates.timed[rows] = dates.zoned[rows] = True
    if not sound.all():
        raise BadCell(rows[np.argmin(sound)], "is not a date")
    dates.clock[rows] = seconds.astype(np.int64).view("M8[s]")


def _order(parsed: list[tuple[Shape, re.Match[str]]], day_first: bool | None) -> tuple[str, str, str]:
    """Which of the parts of `01/02/03` are the year, the month and the day."""
    dmy, mdy = ("year", "next", "first"), ("year", "first", "next")
    if not parsed:
        return dmy
    rows = np.concatenate([shape.rows for shape, _ in parsed])
    first, second, last = (
        np.concatenate([shape.integers(*match.span(part)) for shape, match in parsed])
        for part in ("first", "next", "year")
    )
    # In 24-01-30, 24-01-31, 24-02-01 the last part changes too often to be the year.
    changes = [int(np.count_nonzero(np.diff(part[np.argsort(rows)]))) for part in (first, second, last)]
    recent = first.min() > 12 and first.max() <= date.today().year % 100
    if recent and second.max() <= 12 and last.max() <= 31 and changes[2] > 2 * max(*changes[:2], 1):
        return ("first", "next", "year")
    days_first, days_second = np.count_nonzero(first > 12), np.count_nonzero(second > 12)
    if days_first or days_second:
        against = (second if days_first >= days_second else first) > 12
        against &= np.minimum(first, second) <= 12
        if against.any():
            usual = "day" if days_first >= days_second else "month"
            raise BadCell(rows[against].min(), f"is not a date in a column that has the {usual} first")
        return dmy if days_first >= days_second else mdy
    # No country writes the month first with dots.
    if day_first is None and (first != second).any() and any(match["mark"] != "." for _, match in parsed):
        problem = "may have the day or the month first, and no other row tells"
        raise BadCell(rows[first != second].min(), f"{problem}: pass --day-first or --month-first")
    return mdy if day_first is False else dmy


def _days(shape: Shape, match: re.Match[str], order: tuple[str, str, str]) -> Times:
    parts = match.groupdict()
    names = order if "first" in parts else ("year", "month", "day")
    year, month, day = (
        shape.integers(*match.span(name)) if name in parts else np.ones(len(shape.rows), np.int64)
        for name in names
    )
    if "name" in parts:
        month *= _month(parts["name"])
    if len(parts[names[0]]) <= 2:
        year += np.where(year + 2000 <= date.today().year + 5, 2000, 1900)
    months = ((year - 1970) * 12 + month - 1).view("M8[M]")
    days: Times = months.astype("M8[D]") + (day - 1)
    sound = (year >= _YEARS[0]) & (year <= _YEARS[1]) & (month >= 1) & (month <= 12) & (day >= 1)
    late = day > 28
    sound[late] &= days[late].astype("M8[M]") == months[late]
    if not sound.all():
        raise BadCell(shape.rows[np.argmin(sound)], "is not a date")
    return days


def _fill_times(dates: Dates, shape: Shape, match: re.Match[str]) -> None:
    hour, minute, second, hours, minutes = (
        shape.integers(*match.span(part)) if match[part] else np.zeros(len(shape.rows), np.int64)
        for part in ("hour", "minute", "second", "hours", "minutes")
    )
    sound = (hour <= (12 if match["half"] else 24)) & (minute < 60) & (second <= 60) & (hours <= 14)
    if not sound.all():
        raise BadCell(shape.rows[np.argmin(sound)], "has no such time of day")
    if match["half"]:
        hour = hour % 12 + (12 if match["half"] in "pP" else 0)
    dates.clock[shape.rows] += (hour * 3600 + minute * 60 + second).view("m8[s]")
    dates.timed[shape.rows] = True
    dates.zoned[shape.rows] = bool(match["sign"] or match["zone"])
    if match["sign"]:
        dates.offset[shape.rows] = (hours * 3600 + minutes * 60) * (-1 if match["sign"] == "-" else 1)
    elif match["zone"]:
        offsets = zones.named_offsets(match["zone"], dates.clock[shape.rows])
        if offsets is None:
            raise BadCell(shape.rows[0], "has an unclear time zone: write it as an offset, such as +05:30")
        dates.offset[shape.rows] = offsets

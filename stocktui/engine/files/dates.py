"""Dates and times as people write them, with each doubt settled by the whole column."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import filterfalse, islice

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from stocktui.engine.files import zones
from stocktui.engine.files.cells import WIDEST, BadCell, is_missing, read_distinct, refuse

DAY = 86_400
_SERIAL_1970 = 25_569  # Spreadsheets count days from the end of 1899.
_MONTH_NAMES = (
    "jan jän ene gen", "feb fev fév", "mar mär mrz maa mrt", "apr avr abr", "may mai mag mei", "jun juin giu",
    "jul juil lug", "aug aou aoû ago", "sep set", "oct okt ott out", "nov", "dec dez dic déc",
)  # fmt: skip
_MONTHS = {start: names[:3] for names in _MONTH_NAMES for start in names.split()}
_MONTH = rf"(?:{'|'.join(_MONTHS)})[^\W\d_]{{0,7}}\.?"
_NTH = r"\d\d?(?:st|nd|rd|th)?"
_DAY_FORMS = (
    r"\d{8}",
    r"\d{4}[-/.年] ?\d\d?[-/.月] ?\d\d?[.日]?",
    r"\d\d?(?P<mark>[-/.]) ?\d\d?(?P=mark) ?(?:\d{4}|\d\d)",
    rf"(?:{_NTH}\.?[-/ ]?{_MONTH}[-/, ]*|{_MONTH}[-/ ]?{_NTH}[-/, ]+)(?:\d{{4}}|\d\d)",
    rf"\d{{4}}[-/ ]{_MONTH}[-/ ]\d\d?",
    rf"(?:\d{{4}}[-/]\d\d|{_MONTH}[- ]\d{{4}})(?=\s*$)",
)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_TIME = r"\d\d?(?:[:.h]?\d\d(?:[:.]?\d\d(?:[.,:]\d+)?)?|(?= ?[ap]\.?m))(?: ?[ap]\.?m\b\.?)?"
_ZONE = r"(?:[a-z]{1,4}|[a-z]+/[a-z_/]+)? ?(?:[-+]\d\d?(?::?\d\d)?)?"
# This only finds where a cell's day, time and zone are. pandas reads them.
_PARTS = re.compile(
    rf"\s*{_WEEKDAY}(?P<day>{'|'.join(_DAY_FORMS)})"
    rf"(?:(?:[T_ ,;]+|,? at |(?<=^\d{{8}}))(?P<time>{_TIME}) ?(?P<zone>{_ZONE}))?(?: ?\([^()\d]*\))?\s*",
    re.IGNORECASE,
)
# The days that can be read in only one way, once `_tidy` has put spaces between their parts.
_FORMATS = "%Y %m %d,%Y%m%d,%d %b %Y,%d %b %y,%b %d %Y,%b %d %y,%Y %b %d,%Y %m,%b %Y"


@dataclass(frozen=True, eq=False)
class Dates:
    """A column of dates, with what each cell says of its time and its zone."""

    clock: NDArray[np.datetime64]  # As written, whatever the zone; NaT where the cell is empty.
    offset: NDArray[np.int64]  # Seconds ahead of UTC.
    timed: NDArray[np.bool_]  # The cell has a time of day.
    zoned: NDArray[np.bool_]  # The cell says which zone that is in.

    def __getitem__(self, rows: NDArray[np.intp] | NDArray[np.bool_]) -> "Dates":
        return Dates(self.clock[rows], self.offset[rows], self.timed[rows], self.zoned[rows])

    @property
    def days(self) -> NDArray[np.datetime64]:
        return self.clock.astype("M8[D]")

    @property
    def utc(self) -> NDArray[np.datetime64]:
        return (self.clock.view(np.int64) - self.offset).view("M8[s]")

    @property
    def seconds(self) -> NDArray[np.int64]:
        """The seconds since midnight."""
        return self.clock.view(np.int64) % DAY


def looks_like_date(cell: str) -> bool:
    return len(cell) < WIDEST and _PARTS.fullmatch(" ".join(cell.split())) is not None


def read_dates(cells: pd.Series, day_first: bool | None = None) -> Dates:
    """A column's dates. `day_first` counts only where the column cannot tell."""
    if cells.dtype.kind == "M":  # pandas has read them, so all have one format and one offset.
        clock, zone = cells.dt.tz_localize(None).to_numpy("M8[s]"), cells.dt.tz
        ahead = int(zone.utcoffset(None).total_seconds()) if zone else 0
        dates = _alike(clock, zoned=bool(zone), offset=ahead)
    else:
        dates = _from_counts(cells) if _are_counts(cells) else _from_text(cells, day_first)
    refuse((dates.clock < np.datetime64("1700")) | (dates.clock >= np.datetime64("2200")), "is not a date")
    return dates


def _alike(clock: NDArray[np.datetime64], zoned: bool, offset: int = 0) -> Dates:
    """The dates of a column in one format, where all have a time and a zone if one has."""
    known = ~np.isnat(clock)
    timed = zoned or bool((clock[known].view(np.int64) % DAY).any())
    return Dates(clock, known * offset, known & timed, known & zoned)


def _are_counts(cells: pd.Series) -> bool:
    """Whether most cells are numbers, though not dates run together, like 20240131 or 202401311600."""
    sample = list(islice(filterfalse(is_missing, cells), 100))
    count = r"(?!(18|19|20)\d{6}(\d{4}|\d{6})?$)-?\d+([.,]\d+)?([eE]\+?\d+)?"
    return 2 * sum(bool(re.fullmatch(count, cell.strip())) for cell in sample) > len(sample)


def _from_counts(cells: pd.Series) -> Dates:
    """A spreadsheet's days, or Unix times in seconds, ms, µs or ns."""
    counts = pd.to_numeric(cells.str.replace(",", "."), errors="coerce").astype(float)
    typical = counts.abs().median()
    if typical < 100_000:
        seconds = ((counts - _SERIAL_1970) * DAY).round()
        sound = counts.between(1, 100_000) & (typical > 10_000)
    else:
        # A vendor may change its unit within a file. Only near 1970 does a cell's size not show the unit.
        sizes = counts if counts.min() > 1e9 else typical
        seconds = counts // 1000.0 ** np.searchsorted([1e10, 1e13, 1e16], sizes)
        early = seconds.abs() < 1e8  # Real in a history that reaches back to 1973, not as a stray.
        sound = (seconds.abs() < 7e9) & (~early | (0.01 < early.mean() < 1 and early.sum() > 2))
    refuse(~read_distinct(lambda rest: rest.map(is_missing), cells.mask(sound, "")), "is not a date")
    clock = pd.to_datetime(seconds.where(sound), unit="s").to_numpy("M8[s]")
    return _alike(clock, zoned=bool(typical >= 100_000))


def _from_text(cells: pd.Series, day_first: bool | None) -> Dates:
    days, times, names = _split(cells)
    clock = (read_distinct(_days, days, day_first) + read_distinct(_times, times)).astype("M8[s]")
    offset = np.zeros(len(cells), np.int64)
    for name in filter(None, names.unique()):
        rows = (names == name).to_numpy()
        if not (zone := zones.zone_named(name.strip())):
            remedy = "write it as an offset, such as +05:30"
            raise BadCell(int(rows.argmax()), f"has an unclear time zone: {remedy}")
        offset[rows] = zones.offsets(zone, clock[rows])
    return Dates(clock, offset, times.to_numpy(bool), names.to_numpy(bool))


def _split(cells: pd.Series) -> Iterator[pd.Series]:
    """The cells' days, times and zones. Millions of cells have few patterns (`00/00/0000`) to match."""
    text = unicodedata.normalize("NFKC", "\r".join(cells.tolist()))  # No cell holds a carriage return.
    written, patterns = text.split("\r"), text.translate(str.maketrans("123456789", "0" * 9)).split("\r")
    matches = {each: _PARTS.fullmatch(each) if len(each) < WIDEST else None for each in set(patterns)}
    if wrong := {each for each, match in matches.items() if not match and not is_missing(each)}:
        refuse([each in wrong for each in patterns], "is not a date")
    for part in ("day", "time", "zone"):
        cuts = {each: slice(*match.span(part)) if match else slice(0) for each, match in matches.items()}
        pieces = [cell[cuts[each]] for cell, each in zip(written, patterns, strict=True)]
        yield pd.Series(pieces, dtype=object)


def _days(written: pd.Series, day_first: bool | None) -> pd.Series:
    texts = written.map(_tidy)
    days = _parse(texts, _FORMATS)
    if (doubtful := days.isna() & (texts != "")).any():
        if day_first is None and written[doubtful].str.fullmatch(r"[\d. ]+").all():
            day_first = True  # No country writes the month first with dots.
        days = days.fillna(_likelier_order(texts.where(doubtful), day_first))
        refuse(days.isna() & doubtful, "is not a date")
    return days


def _tidy(day: str) -> str:
    """The parts of a day with a space between them: `31-janv.-24` gives `31 jan 24`."""
    parts = re.findall(rf"\d+|{_MONTH}", day.lower())
    return " ".join(_MONTHS.get(part[:3]) or _MONTHS.get(part[:4], part) for part in parts)


def _parse(texts: pd.Series, formats: str) -> pd.Series:
    """Each text in the first format that fits it, or NaT."""
    days = pd.Series(pd.NaT, texts.index, "M8[s]")
    for form in formats.split(","):
        if len(left := texts[days.isna()].dropna()):
            read = pd.to_datetime(left, format=form, errors="coerce")
            if "%y" in form:  # pandas takes 62 for 2062.
                read = read.mask(read.dt.year > date.today().year + 5, read - pd.DateOffset(years=100))
            days = days.fillna(read)
    return days


def _likelier_order(texts: pd.Series, day_first: bool | None) -> pd.Series:
    """The reading of days like `01/02/03` that the whole column bears out."""
    dmy, mdy = _parse(texts, "%d %m %Y,%d %m %y"), _parse(texts, "%m %d %Y,%m %d %y")
    ymd = _parse(texts, "%y %m %d")
    # 24-01-30, 24-01-31, 24-02-01 are days apart. With the year last they would be years apart.
    enough = ymd.count() > (31 if mdy.count() else 3) and ymd.max().year <= date.today().year
    if enough and ymd.count() >= dmy.count() and ymd.diff().abs().median() <= pd.Timedelta(weeks=1):
        return ymd
    if (told := dmy.isna() != mdy.isna()).any():
        first, days = ("day", dmy) if dmy.count() >= mdy.count() else ("month", mdy)
        refuse(told & days.isna(), f"is not a date in a column that has the {first} first")
        return days
    if day_first is None:
        doubt = "may have the day or the month first, and no other row tells"
        refuse(dmy.notna() & (dmy != mdy), f"{doubt}: say which with `day_first`")
    return dmy if day_first else mdy


def _times(written: pd.Series) -> pd.Series:
    """The time since midnight of `9:30`, `0930`, `09.30.00.250` or `9:30 PM`, and none for an empty cell."""
    parts = written.str.extract(r"(?i)(\d\d??)\D?(?:(\d\d)\D?(\d\d)?(?:[.,:]\d+)?)? ?(?:([ap])\.?m\.?)?$")
    hours, minutes, seconds = (pd.to_numeric(parts[at]).fillna(0) for at in range(3))
    half = parts[3].fillna("").str.lower()
    refuse((hours > np.where(half, 12, 24)) | (minutes > 59) | (seconds > 60), "has no such time of day")
    hours = hours.mask(half == "a", hours % 12).mask(half == "p", hours % 12 + 12)
    return pd.to_timedelta(hours * 3600 + minutes * 60 + seconds, unit="s")

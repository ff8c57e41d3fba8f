from datetime import UTC, date, datetime, timedelta, timezone

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stocktui.engine.files.cells import BadCell
from stocktui.engine.files.dates import read_dates
from stocktui.engine.files.numbers import read_numbers


def numbers(*cells, usual=None):
    return read_numbers(pd.Series(cells, dtype=object), lambda _: usual).tolist()


def dates(*cells, day_first=None):
    return read_dates(pd.Series(cells, dtype=object), day_first)


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("$212.69", 212.69),
        ("19.377,25", 19377.25),
        ("1\u202f234,5 €", 1234.5),
        ("1'234.50", 1234.5),
        ("20,53,847", 2053847),
        ("27.29M", 27_290_000),
        ("10,68M", 10_680_000),
        ("1,2 Mrd.", 1.2e9),
        ("-$37.63", -37.63),
        ("(37.63)", -37.63),
        ("15-", -15),
        ("9" * 30, 1e30),
        ("−0,125", -0.125),
        ("337.05p", 337.05),
        ("USD 12.5", 12.5),
        ("1.234E+07", 12_340_000),
        ("１２．５", 12.5),
        (".5", 0.5),
    ],
)
def test_a_number_as_people_write_it(cell, value):
    assert numbers(cell) == [value]


@pytest.mark.parametrize("cell", ["", " ", "-", "null", "N/A", "#N/A", "#DIV/0!", "NaN", "inf", "."])
def test_what_stands_for_no_number_is_missing(cell):
    assert np.isnan(numbers("1.5", cell)[1])


@pytest.mark.parametrize("cell", ["about 12", "1.2.3", "12,34,5", "1-2", "1O0", "2,5", "9" * 80, "12 34"])
def test_anything_else_is_refused(cell):
    with pytest.raises(BadCell) as refusal:
        numbers("1.5", "2.5", cell)
    assert refusal.value.row == 2


def test_one_cell_settles_the_decimal_mark_for_its_column():
    assert numbers("1.234", "987,5") == [1234, 987.5]
    assert numbers("1.234", "987.5") == [1.234, 987.5]
    assert numbers("1,234", "0,987") == [1.234, 0.987]
    assert numbers("1.234", "1.234.567") == [1234, 1234567]
    with pytest.raises(BadCell, match="decimals or thousands"):
        numbers("1.234", "2.345")


@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=1))
def test_floats_are_read_exactly(values):
    assert numbers(*map(repr, values), usual=".") == values


@given(st.lists(st.integers(-(10**12), 10**12), min_size=1), st.sampled_from([",.", ".,", " ,", "'."]))
def test_any_grouping_gives_the_same_amounts(cents, marks):
    cells = [f"{cent / 100:,.2f}".translate(str.maketrans(",.", marks)) for cent in cents]
    assert numbers(*cells) == [cent / 100 for cent in cents]


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-01-31", "2024/1/31", "2024.01.31", "20240131", "31/01/2024", "1/31/24", "31.01.2024"),
        *("31-Jan-24", "31 January 2024", "Jan 31, 2024", "Wednesday, January 31st, 2024", "31 janv. 2024"),
        *("2024年1月31日", "45322", "1706711400", "1706711400000", "1706711400000000000", "202401311600"),
        *("2024-01-31 00:00:00+11:00", "2024-01-31T23:00:00-05:00", "1/31/2024 4:00 PM"),
    ],
)
def test_a_date_as_people_write_it(cell):
    assert dates(cell).days.tolist() == [date(2024, 1, 31)]


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-07-01T14:30:00Z", "2024-07-01 14:30:00.250+00:00", "2024-07-01 20:00+0530", "1719844200"),
        *("Mon, 01 Jul 2024 14:30:00 GMT", "Jul 1, 2024 10:30 AM ET", "2024-07-01 10:30 EDT"),
        *("20240701 10:30:00 America/New_York", "Mon Jul 01 2024 16:30:00 GMT+0200 (Central European Time)"),
    ],
)
def test_a_moment_in_any_zone(cell):
    read = dates(cell)
    assert read.utc.tolist() == [datetime(2024, 7, 1, 14, 30)]
    assert read.timed.all() and read.zoned.all()


@pytest.mark.parametrize(
    "cell", ["2023-02-29", "2024-13-01", "2024-01-00", "0224-01-05", "2024-01-05 25:00", "soon", "45322", "7"]
)
def test_an_impossible_date_is_refused(cell):
    with pytest.raises(BadCell) as refusal:
        dates("2024-01-02", "2024-01-03", cell)
    assert refusal.value.row == 2


def test_the_whole_column_decides_whether_the_day_is_first():
    assert dates("01/02/2024", "13/02/2024").days[0].item() == date(2024, 2, 1)
    assert dates("01/02/2024", "01/13/2024", day_first=True).days[0].item() == date(2024, 1, 2)
    assert dates("24-01-29", "24-01-30", "24-01-31", "24-01-26").days[0].item() == date(2024, 1, 29)
    assert dates("31/12/21", "31/12/22", "31/12/23", "31/12/24").days[0].item() == date(2021, 12, 31)
    with pytest.raises(BadCell, match="has the day first"):
        dates("13/01/2024", "14/01/2024", "01/15/2024")


@pytest.mark.parametrize("start", ["1962-06-01", "1999-06-01", "2011-06-01"])
@pytest.mark.parametrize("form", ["%y-%m-%d", "%m/%d/%y", "%d-%b-%y"])
def test_years_of_two_digits(start, form):
    days = pd.bdate_range(start, periods=600)
    assert dates(*days.strftime(form)).days.tolist() == days.date.tolist()


def test_a_column_that_cannot_tell_needs_to_be_told():
    cells = ("01/02/2024", "02/02/2024")
    with pytest.raises(BadCell, match="say which with `day_first`"):
        dates(*cells)
    assert dates(*cells, day_first=True).days[0].item() == date(2024, 2, 1)
    assert dates(*cells, day_first=False).days[0].item() == date(2024, 1, 2)


def test_unix_times_may_change_unit_but_not_hide_a_stray():
    assert dates("1735603200000", "1735689600000000").days.tolist() == [date(2024, 12, 31), date(2025, 1, 1)]
    with pytest.raises(BadCell):
        dates("1735603200", "1735689600", "5")


@given(
    st.lists(st.datetimes(datetime(1900, 1, 1), datetime(2100, 1, 1)), min_size=1),
    st.integers(-48, 56),
    st.sampled_from(["%Y-%m-%dT%H:%M:%S%z", "%d %b %Y %I:%M:%S %p %z", "%d.%m.%Y %H:%M:%S.%f %z"]),
)
def test_moments_survive_being_written(clocks, quarters, form):
    moments = [clock.replace(tzinfo=timezone(timedelta(minutes=15 * quarters))) for clock in clocks]
    read = dates(*(moment.strftime(form) for moment in moments))
    assert read.days.tolist() == [clock.date() for clock in clocks]
    assert read.utc.tolist() == [
        moment.astimezone(UTC).replace(tzinfo=None, microsecond=0) for moment in moments
    ]

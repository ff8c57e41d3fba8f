import gzip
from datetime import date, datetime

import numpy as np
import openpyxl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from stocktui.engine.files.table import read_table
from stocktui.engine.market.files import read_prices
from stocktui.engine.runtime import limits
from stocktui.errors import StocktuiError

HEADER, FIRST, SECOND = "Date,Close,Volume", "2024-01-30,10.5,100", "2024-01-31,11.25,200"
LONG = [f"{np.datetime64('2024-01-01') + np.timedelta64(day, 'D')},{day + 1}.5,100" for day in range(80)]


def closes(path, note=print):
    return read_table(path, ("date", "close"), ("volume",), note).numbers("close").tolist()


@pytest.mark.parametrize("separator", [",", ";", "\t", "|", " ", ", "])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_any_separator_and_line_end(tmp_path, separator, end):
    path = tmp_path / "a.csv"
    path.write_bytes(end.join(["\ufeff" + HEADER, *LONG]).replace(",", separator).encode())
    assert closes(path) == [day + 1.5 for day in range(80)]


@pytest.mark.parametrize(
    "lines",
    [
        ("Prices of Acme, Inc.", "", HEADER, FIRST, SECOND),
        ("Symbol,ACME", "Date,2024-02-01,Price,USD", ",,", HEADER, FIRST, SECOND),
        ("sep=,", HEADER, FIRST, "", "  ", ",,", SECOND, ",,"),
        (",Prices,", HEADER, "(day),USD,shares", FIRST, SECOND),
        (HEADER, FIRST, SECOND, "Total,21.75,300", '"Downloaded on 02-01-2024, 10:00"'),
        (HEADER, FIRST, SECOND, ",21.75,300"),
        (HEADER, FIRST, HEADER, SECOND),
        ("<DATE>,Close (USD),Vol. %", FIRST + ",", SECOND + ","),
        (",4. close,5. volume", FIRST, SECOND),
    ],
)
def test_what_surrounds_the_data_is_left_out(write, lines):
    assert closes(write(*lines)) == [10.5, 11.25]


def test_rows_left_out_are_reported(write):
    notes = []
    assert len(closes(write(HEADER, *LONG, "Total,1,2"), notes.append)) == 80
    assert len(notes) == 1 and "line 82" in notes[0]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("2024-02-30,1.5,100", "date '2024-02-30' is not a date"),
        ("oops,1.5,100", "date 'oops' is not a date"),
        ("2024-05-01,ten,100", "close 'ten' is not a number"),
        ("2024-05-01,,100", "the close is missing"),
        ("2024-05-01,1,234.5,100", "4 cells where 3 are expected"),
        ("2024-05-01,100", "2 cells where 3 are expected"),
        ('2024-05-01,"1.5,100', "a quotation mark"),
        ("2024-05-01,\x1b[2J1.5x,100", "close '1.5x' is not a number"),
    ],
)
@pytest.mark.parametrize("at", [0, 40, 80])
def test_a_bad_row_is_named_by_its_line(write, row, cause, at):
    with pytest.raises(StocktuiError, match=f"line {at + 3}: {cause}"):
        table = read_table(
            write("Title", HEADER, *LONG[:at], row, *LONG[at:]), ("date", "close"), ("volume",)
        )
        table.dates(), table.numbers("close")


def test_empty_lines_and_quoted_line_breaks_count_as_lines(write):
    with pytest.raises(StocktuiError, match="line 5: close 'x'"):
        closes(write("Date,Close,Remark", '2024-01-30,1,"two', 'lines"', "", "2024-01-31,x,"))


@pytest.mark.parametrize(
    ("lines", "close"),
    [
        (("Date;Close;Volume", "2024-01-30;1.234;1.234.567"), 1234),
        (("Date;Close;Volume", "2024-01-30;1.234;1234567"), 1.234),
        (("Date;Close", "2024-01-30;1,234"), 1.234),
        (("Date,Close,Volume", '2024-01-30,"71,200",1234567'), 71200),
        (("Date,Close,Change %", '2024-01-30,"1,234","0,60%"'), 1.234),
    ],
)
def test_the_rest_of_the_table_settles_a_doubtful_mark(write, lines, close):
    assert closes(write(*lines)) == [close]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"Date,Close\n", "no rows"),
        (b"Date,Open\n2024-01-30,1\n", "line 1: no close column among Date, Open"),
        (b"Date,Close (A),Close (B)\n2024-01-30,1,2\n", "two close columns"),
        (b"Date;Close\n2024-01-30;1.234\n", "line 2: close '1.234' .* decimals or thousands"),
        (b"<html><body>Too many requests</body></html>", "no header"),
        ("Date,Close\n2024-01-30,£1\n".encode("cp1252"), "not UTF-8"),
        (gzip.compress(b"Date,Close\n2024-01-30,1\n")[:-9], "cannot be read"),
        (b"PK\x03\x04 cut off", "no .xlsx workbook"),
        (b"\xd0\xcf\x11\xe0", "save it as .xlsx or CSV"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(tmp_path, content, cause):
    (tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(StocktuiError, match=cause):
        closes(tmp_path / "a.csv")


def test_a_missing_file_says_so(tmp_path):
    with pytest.raises(StocktuiError, match="No such file"):
        closes(tmp_path / "a.csv")


@pytest.mark.parametrize(("limit", "size"), [("FILE_BYTES", 1000), ("FILE_ROWS", 79), ("SYMBOLS", 79)])
def test_a_file_past_a_limit_is_refused(tmp_path, monkeypatch, limit, size):
    path = tmp_path / "a.csv.gz"
    lines = [HEADER + ",Symbol", *(f"{row},S{number}" for number, row in enumerate(LONG))]
    path.write_bytes(gzip.compress("\n".join(lines).encode() + b"\n"))
    assert len(read_prices(path)) == 80
    monkeypatch.setattr(limits, limit, size)
    with pytest.raises(StocktuiError, match="over the limit"):
        read_prices(path)


def test_a_workbook_is_read_from_the_sheet_that_has_the_table(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this file"])
    sheet = book.create_sheet("Prices")
    for row in (
        ["Acme"],
        [],
        ["Date", "Close", "Volume"],
        [datetime(2024, 2, 1), 1.234],
        [date(2024, 2, 2), 2.345],
    ):
        sheet.append(row)
    book.save(tmp_path / "ACME.xlsx")
    (bars,) = read_prices(tmp_path / "ACME.xlsx")
    assert (bars.symbol, bars.when(0), bars.close.tolist()) == ("ACME", date(2024, 2, 1), [1.234, 2.345])
    sheet.append([datetime(2024, 2, 5), "shut"])
    book.save(tmp_path / "ACME.xlsx")
    with pytest.raises(StocktuiError, match="sheet 'Prices', line 6"):
        read_prices(tmp_path / "ACME.xlsx")


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(st.tuples(st.integers(0, 70), st.sampled_from([*',;"\n\r-:.e9 \x00é', "", "AAPL"])), max_size=6)
)
def test_a_damaged_file_is_read_or_refused_but_never_a_crash(write, edits):
    text = list("\n".join([HEADER + ",Time", FIRST + ",9:30Z", SECOND + ",9:30Z"]))
    for at, character in edits:
        text[at] = character
    try:
        assert all(len(bars) <= 2 + len(edits) for bars in read_prices(write("".join(text), name="A=X.csv")))
    except StocktuiError as error:
        assert "A=X.csv" in str(error) and str(error).isprintable()


@pytest.mark.parametrize("above", [0, 200])
def test_millions_of_columns_are_refused(write, above):
    with pytest.raises(StocktuiError, match="over the limit of 100,000 columns"):
        closes(write(HEADER, *[FIRST] * above, SECOND + ",1" * 3_000_000))


def test_a_stray_cell_far_out_in_a_workbook_is_refused_before_the_gap_is_filled(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Date", "Close"])
    book.active["XFD1048576"] = 1
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(StocktuiError, match=r"over the limit of .* cells"):
        closes(tmp_path / "a.xlsx")


def test_the_home_of_an_unknown_user_is_a_missing_file():
    with pytest.raises(StocktuiError, match=r"~nobody-here/x\.csv: cannot be read: No such file"):
        closes("~nobody-here/x.csv")


@pytest.mark.parametrize("time", ["", " 10:00:00", "T10:00:00Z"])
@pytest.mark.parametrize("stray", ["today", "now", "2024", "0224-01-05"])
def test_what_pandas_would_take_for_a_date_is_refused(write, time, stray):
    with pytest.raises(StocktuiError, match=r"line 3: .*date"):
        read_prices(write("Date,Close", f"2024-01-30{time},1.5", f"{stray},2.5", f"2024-01-31{time},3.5"))


def test_a_doubt_about_the_day_names_the_parameter(write):
    with pytest.raises(StocktuiError, match=r"line 2: date '01/02/2024' .*: say which with `day_first`$"):
        read_prices(write("Date,Close", "01/02/2024,1", "01/03/2024,2"))


def test_a_figure_that_is_not_plain_may_come_late(write):
    assert closes(write(HEADER, *LONG, *LONG, '2024-05-01,"$1,234.5",100'))[-2:] == [80.5, 1234.5]


def test_a_stray_quote_does_not_swallow_rows(write):
    lines = ("Date,Close,Remark", '2024-01-29,1,"open', "2024-01-30,2,", '2024-01-31,3,"shut')
    with pytest.raises(StocktuiError, match="line 2: a quotation mark"):
        closes(write(*lines))

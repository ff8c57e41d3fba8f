from datetime import date

import pytest

from stocktui.engine.market.earnings import Report
from stocktui.engine.market.files import read_earnings
from stocktui.engine.news.files import read_headlines
from stocktui.engine.news.headline import FeedItem
from stocktui.errors import StocktuiError

MIDNIGHT = 1_706_659_200  # 2024-01-31 in UTC.


def test_headlines_keep_their_moment_and_stay_text(write):
    path = write(
        "Published,Ticker,Headline,Source,Link",
        '2024-01-31T09:00:00-05:00,m&m.ns,"Up, ""sharply"" &amp; [b]\x1b[2Jfast",Wire,https://example.com/a',
        "2024-01-31,,null,,javascript:alert(1)",
    )
    title, url = 'Up, "sharply" & [b]fast', "https://example.com/a"
    assert read_headlines(path) == {
        "M&M.NS": [FeedItem(MIDNIGHT + 14 * 3600, True, title, "Wire", url)],
        None: [FeedItem(MIDNIGHT, False, "null")],
    }


def test_a_date_padded_with_midnight_has_no_time_of_day(write):
    headlines = read_headlines(
        write("date,title", "2024-01-31 00:00:00+09:00,One", "2024-01-31 00:00:00,Two")
    )
    assert [(each.published, each.timed) for each in headlines[None]] == [(MIDNIGHT, False)] * 2


def test_what_is_assumed_or_left_out_is_reported(write):
    notes = []
    path = write("date;time;title", "31.01.2024;10:00;One, two", "31.01.2024;11:00;")
    assert read_headlines(path, note=notes.append) == {None: [FeedItem(MIDNIGHT + 36_000, True, "One, two")]}
    assert "read as UTC" in notes[0] and "1 of 2 rows" in notes[1]


@pytest.mark.parametrize("row", ["yesterday,Acme falls", ",Acme falls", "2024-01-31,Acme falls, then rises"])
def test_a_bad_headline_is_named_by_its_line(write, row):
    with pytest.raises(StocktuiError, match="line 3"):
        read_headlines(write("date,title", "2024-01-30,Acme rises", row))


def test_earnings_are_sorted_with_one_report_a_day(write):
    rows = ("aapl,2024-05-02,AMC", "AAPL,2024-02-01,", "AAPL,2024-05-02,unknown", "NA,2024-02-28,Before Open")
    assert read_earnings(write("Symbol,Date,When", *rows)) == {
        "AAPL": (Report(date(2024, 2, 1)), Report(date(2024, 5, 2), "after_close")),
        "NA": (Report(date(2024, 2, 28), "before_open"),),
    }


@pytest.mark.parametrize("row", ["AAPL,soon,after_close", "AAPL,2024-05-02,lunch", ",2024-05-02,unknown"])
def test_a_bad_report_is_named_by_its_line(write, row):
    with pytest.raises(StocktuiError, match="line 2"):
        read_earnings(write("symbol,date,when", row, "AAPL,2024-02-01,unknown"))


def test_real_headlines_and_earnings(real_data):
    (dated,) = read_headlines(real_data / "headlines" / "date_only" / "AAPL.csv").values()
    assert len(dated) == 6748 and not any(each.timed for each in dated)
    assert all(each.timed for each in read_headlines(real_data / "headlines/timed/AAPL.csv.gz")["AAPL"])
    assert len(read_earnings(real_data / "prices" / "earnings.csv")) == 244

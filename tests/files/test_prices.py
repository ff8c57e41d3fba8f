from datetime import UTC, date, datetime

import numpy as np
import pytest

from stocktui.engine.market.files import read_prices
from stocktui.errors import StocktuiError


def read_one(path, note=print):
    (bars,) = read_prices(path, note=note)
    return bars


@pytest.mark.parametrize("symbol", ["HSBA.L", "7203.T", "CL=F", "^GSPC", "M&M.NS", "aapl", "BRK.B"])
def test_the_symbol_is_the_name_less_its_data_extensions(write, symbol):
    assert read_one(write("date,close", "2024-01-31,1", name=f"{symbol}.TXT.csv")).symbol == symbol


@pytest.mark.parametrize(
    "lines",
    [
        ("Date,Open,High,Low,Close,Adj Close,Volume", "2024-01-31,2,4,1,3,2.9,500"),
        ("Data,Otwarcie,Najwyzszy,Najnizszy,Zamkniecie,Wolumen", "2024-01-31,2,4,1,3,500"),
        ("Datum;Eröffnung;Hoch;Tief;Schluss;Stück", "31.01.2024;2,00;4,00;1,00;3,00;500"),
        ("Fecha,Último,Apertura,Máximo,Mínimo,Vol.,% var.", '31.01.2024,"3,0","2,0","4,0","1,0","0,5K","1%"'),
        ("日付,始値,高値,安値,終値,出来高", "2024/1/31,2,4,1,3,500"),
        ("<PER>,<DATE>,<TIME>,<OPEN>,<HIGH>,<LOW>,<CLOSE>,<VOL>", "D,20240131,000000,2,4,1,3,500"),
        ("Time,Open,High,Low,Last,Change,Volume", "01/31/2024,2,4,1,3,0.1,500", "Downloaded from a vendor"),
        ("t,o,h,l,c,v", "1706677200000,2,4,1,3,500"),
        ("Name,Date,Open,High,Low,Close,Volume", "Acme Inc,2024-01-31,2,4,1,3,500"),
        ("Index,ACME.Open,ACME.High,ACME.Low,ACME.Close,ACME.Volume", "2024-01-31,2,4,1,3,500"),
        ("Price,Close,High,Low,Open,Volume", "Ticker" + ",ACME" * 5, "", "Date,,,,,", "45322,3,4,1,2,500"),
        ("2024.01.31,00:00,2,4,1,3,500",),
        ("Acme, daily", "", "31.01.2024;2,0;4,0;1,0;3,0;500"),
        ("1706659200000,2,4,1,3,500,1706745599999,1500,7",),
    ],
)
def test_vendors_agree(write, lines):
    bars = read_one(write(*lines))
    assert (bars.symbol, bars.interval) == ("ACME", "1d")
    assert bars.rows.tolist() == [(datetime(2024, 1, 31), 2, 4, 1, 3, 500, 0, 0)]


@pytest.mark.parametrize(
    "lines",
    [
        (
            "date,ticker,close",
            "2024-01-30,C,1",
            "2024-01-30,7203.T,3",
            "2024-01-31,c,2",
            "2024-01-31,7203.T,4",
        ),
        ("date,close,Name", "2024-01-31,2,C", "2024-01-30,1,C", "2024-01-31,4,7203.T", "2024-01-30,3,7203.T"),
        ("Date,C,7203.T", "2024-01-29,,", "2024-01-30,1,3", "2024-01-31,2,4"),
        ("Date,Close_C,Close_7203.T", "2024-01-30,1,3", "2024-01-31,2,4"),
        ("Date,Close,Close", ",C,7203.T", "2024-01-30,1,3", "2024-01-31,2,4"),
        ("Price,Close,Close", "Ticker,C,7203.T", "Date,,", "2024-01-30,1,3", "2024-01-31,2,4"),
        ("Price,Close,", "Ticker,C,7203.T", "Date,,", "2024-01-30,1,3", "2024-01-31,2,4"),
        ("Ticker,C,C,7203.T", "Price,Open,Close,Close", "Date,,,", "2024-01-30,9,1,3", "2024-01-31,9,2,4"),
    ],
)
def test_several_symbols_in_a_file(write, lines):
    assert {bars.symbol: bars.close.tolist() for bars in read_prices(write(*lines))} == {
        "C": [1, 2],
        "7203.T": [3, 4],
    }


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (("DATE,OPEN,HIGH,LOW,VOLUME", "2024-01-31,2,4,1,500"), "no close column"),
        (("Date,Close", "2024-01-30,null", "2024-01-31,null"), "no closes"),
        (("Date,Close", "2024-01-29,1", ",2", "2024-01-31,3"), "line 3: the date is missing"),
        (("Date,Symbol,Close", "2024-01-29,A,1", "2024-01-30,,2"), "line 3: the symbol is missing"),
        (("Paiva,Loppu,Ylin,Alin,Alku", "", "2024-01-30,2,4,1,3"), "no header"),
        (("2024-01-30,1,3,2,4", "2024-01-31,1,3,2,4"), "needs a header"),
        (("Date,Firm,Close", *(f"2024-01-2{n // 2},{n % 2},{1 + n % 2}" for n in range(8))), "add a symbol"),
    ],
)
def test_what_would_be_misread_is_refused(write, lines, cause):
    with pytest.raises(StocktuiError, match=cause):
        read_prices(write(*lines))


def test_a_gap_in_the_first_row_does_not_shift_a_file_with_no_header(write):
    bars = read_one(write("2024.01.30,00:00,,4,1,3,500", "2024.01.31,00:00,2,4,1,3,600"))
    assert (bars.close.tolist(), bars.volume.tolist()) == ([3, 3], [500, 600])


def test_the_adjusted_close_serves_only_when_there_is_no_other(write):
    bars = read_one(write("Date,High,Low,Adj Close", "2024-01-31,10,9,7"))
    assert bars.close.tolist() == [7] and np.isnan(bars.high[0])


@pytest.mark.parametrize(
    ("interval", "times"),
    [
        ("1d", ["2024-01-05 16:00", "2024-01-08 16:00", "2024-01-09 13:00"]),
        ("1wk", ["2024-01-01", "2024-01-08", "2024-01-15", "2024-01-22", "2024-01-24"]),
        ("1mo", ["2024-01-31", "2024-02-29", "2024-03-28"]),
        ("5m", ["2024-01-02 20:50Z", "2024-01-02 20:55Z", "2024-01-03 14:30Z"]),
        ("4h", ["2024-01-02 14:30Z", "2024-01-02 18:30Z", "2024-01-03 14:30Z", "2024-01-03 18:30Z"]),
    ],
)
def test_the_interval_is_inferred(write, interval, times):
    assert read_one(write("date,close", *(f"{time},1" for time in times))).interval == interval


@pytest.mark.parametrize(
    "form", ["{day} 00:00:00+11:00", "{day}T23:00:00-05:00", "{eve}T23:00:00Z", "{unix}"]
)
def test_no_offset_shifts_the_day(write, form):
    days = np.arange("2024-01-08", "2024-01-13", dtype="M8[D]")
    rows = [
        form.format(day=day, eve=day - np.timedelta64(1, "D"), unix=day.astype(int) * 86_400 - 11 * 3_600)
        + ",1"
        for day in days
    ]
    assert read_one(write("time,close", *rows)).days.tolist() == days.tolist()


@pytest.mark.parametrize(("hour", "zone"), [(9, "America/New_York"), (19, "UTC")])
def test_times_with_no_zone_are_placed_by_the_exchanges_hours(write, hour, zone):
    notes = []
    bars = read_one(
        write("Date,Time,Close", f"2024-07-01,{hour}:30,1", f"2024-07-01,{hour}:35,2"), notes.append
    )
    assert bars.when(0) == datetime(2024, 7, 1, hour if zone == "UTC" else 13, 30, tzinfo=UTC)
    assert zone in notes[0]


def test_a_few_unix_times_are_dated_by_the_symbols_exchange(write):
    bars = read_one(write("time,close", "1634079600,1", "1634166000,2", name="ALL.AX.csv"))
    assert bars.when(0) == date(2021, 10, 13)


def test_a_date_column_beside_a_timestamp_keeps_its_day(write):
    assert read_one(write("date,timestamp,close", "2024-01-31,1706655600,1")).when(0) == date(2024, 1, 31)


@pytest.mark.parametrize(
    ("heading", "before", "after"),
    [("Split Ratio", "1", "4"), ("Splits", "", "4:1"), ("Adj Close", "120", "124.1")],
)
def test_a_files_own_split_is_applied_once(write, heading, before, after):
    notes = []
    lines = (
        f"Date,Close,Volume,{heading}",
        f"2020-08-31,129.04,400,{after}",
        f"2020-08-28,499.24,100,{before}",
    )
    bars = read_one(write(*lines), notes.append)
    assert (bars.close.tolist(), bars.volume.tolist()) == ([124.81, 129.04], [400, 400])
    assert notes == ["ACME: adjusted earlier prices for a split of 4:1 on 2020-08-31"]
    assert read_one(write(*(line.replace("499.24", "124.81") for line in lines))).close[0] == 124.81


def test_trades_become_one_second_bars_in_segments(write):
    bars = read_one(
        write("time_id,seconds_in_bucket,price,size", "11,0,3,5", "5,599,1,10", "5,599,2,20", "11,1,4,5")
    )
    assert (bars.interval, bars.segment.tolist(), bars.close.tolist()) == ("1s", [5, 11, 11], [2, 3, 4])
    assert (bars.open[0], bars.volume[0]) == (1, 30)
    assert (np.diff(bars.time) > np.timedelta64(0, "s")).all()


# The first close and the last volume, as the files' text has them.
DOWNLOADS = {
    "alphavantage_IBM": (100, "2024-07-11", 178.31, 2640253),
    "ariva_de_semicolon_gold": (5059, "2000-01-04", 273.1684, 0),
    "googlefinance_TSLA": (1198, "2020-01-02", 28.68, 86726285),
    "investing_com_AAPL": (1508, "2020-01-02", 75.09, 27_290_000),
    "investing_com_fr_DAX": (1758, "2018-01-02", 12871.39, 10_680_000),
    "long_multi_ticker": (754, "2015-01-02", 89.87, 37843),
    "marketwatch_AAPL": (21, "2025-12-15", 274.11, 40019422),
    "metatrader4_EURUSD": (12754, "1971-01-04", 0.5369, 65007),
    "nasdaq_com_AAPL": (2515, "2015-03-19", 31.8738, 42432430),
    "nse_india_2025_TCS": (21, "2025-07-04", 3419.8, 2053847),
    "stooq_AAPL": (1000, "2020-03-12", 60.9411, 73563082),
    "tradingview_SPX": (18134, "1950-01-03", 16.66, 2_400_000_000),
    "yahoo_download_ROKU": (1621, "2017-09-28", 23.5, 5391400),
    "yahoo_excel_resaved_dayfirst_HSBA.L": (1264, "2016-01-04", 520.400024, 13055106),
    "yfinance_history_tz_AMZN": (1256, "2020-08-10", 157.4080047607422, 32916900),
    "yfinance_multiindex_VIX": (125, "2025-09-08", 15.109999656677246, 0),
    "yfinance_multiindex_adjclose_HSBA.L": (2649, "2015-01-02", 612, 10567117),
}


@pytest.mark.parametrize("name", DOWNLOADS)
def test_real_downloads(real_data, name):
    bars = read_prices(real_data / "downloads" / f"{name}.csv")[-1]
    assert (len(bars), str(bars.days[0]), bars.close[0], np.nan_to_num(bars.volume[-1])) == DOWNLOADS[name]
    assert bars.interval == "1d"


def test_real_intraday_files(real_data):
    for path in (real_data / "prices" / "intraday").iterdir():
        bars = read_one(path)
        assert bars.interval == ("1s" if "trades" in path.name else path.stem.split("_")[1])
        assert (np.diff(bars.time) > np.timedelta64(0, "s")).all()

import json
import time
from datetime import UTC, date, datetime, timedelta
from urllib.parse import parse_qs

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stocktui.engine.market.bars import Bars
from stocktui.engine.market.calendars import Calendars
from stocktui.engine.market.earnings import Report
from stocktui.engine.market.resampling import resample
from tests.replay import Listing, walk

PRICES = ["open", "high", "low", "close"]


def history(stocktui, *arguments):
    return stocktui("history", *arguments, "--format", "json")


def closes(result):
    return [row["close"] for row in result.rows]


def test_both_ends_are_included(stocktui, yahoo):
    bars = yahoo.listings["AAPL"].bars
    rows = history(stocktui, "AAPL", "--start", bars.index[3].date(), "--end", bars.index[5].date()).rows
    assert [row["date"] for row in rows] == [str(day.date()) for day in bars.index[3:6]]
    assert {name: rows[0][name] for name in bars} == bars.iloc[3].to_dict()


def test_a_refresh_fetches_only_what_is_new(stocktui, yahoo):
    whole = yahoo.listings["AAPL"].bars
    yahoo.listings["AAPL"].bars = whole[:-3]
    history(stocktui, "AAPL")
    yahoo.listings["AAPL"].bars = whole
    yahoo.requests.clear()
    assert closes(history(stocktui, "AAPL")) == whole["close"].tolist()
    (request,) = yahoo.asked("/chart/")
    assert int(parse_qs(request.partition("?")[2])["period1"][0]) > whole.index[-12].timestamp()


@pytest.mark.parametrize("listed", [True, False])
def test_a_rewritten_past_is_fetched_again(stocktui, yahoo, listed):
    listing = yahoo.listings["AAPL"]
    after = listing.bars.copy()
    listing.bars = after[:-2].assign(**{name: after[name] * 4 for name in PRICES})
    history(stocktui, "AAPL")
    listing.bars, listing.splits = after, {after.index[-1]: 4} if listed else {}
    result = history(stocktui, "AAPL")
    assert closes(result) == after["close"].tolist()
    assert "rewrote past prices" in result.err


def test_a_switch_from_pence_to_pounds_is_repaired_and_told(stocktui, yahoo):
    bars = walk(30, start=600)
    wrong = bars.copy()
    wrong.loc[wrong.index[-3:], PRICES] /= 100
    yahoo.listings["X.L"] = Listing(
        wrong, currency="GBp", quote={"regularMarketPrice": bars["close"].iloc[-1]}
    )
    result = history(stocktui, "X.L")
    assert closes(result) == pytest.approx(bars["close"].tolist())
    assert "X.L" in result.err


def test_a_last_row_with_a_dividend_and_no_prices_is_dropped_if_the_quote_is_older_too(stocktui, yahoo):
    listing = yahoo.listings["AAPL"]
    sound = listing.bars["close"].tolist()[:-1]
    listing.bars.loc[listing.bars.index[-1], PRICES] = np.nan
    listing.dividends = {listing.bars.index[-1]: 0.25}
    listing.quote["regularMarketTime"] = listing.stamps(listing.bars.index[-2:])[0]
    assert closes(history(stocktui, "AAPL")) == sound


def test_the_unfinished_bar_is_shown_but_no_model_sees_it(stocktui, yahoo):
    listing = yahoo.listings["AAPL"]
    listing.open = True
    assert [row["finished"] for row in history(stocktui, "AAPL").rows[-2:]] == [True, False]
    forecast = stocktui("forecast", "AAPL", "--model", "ewma", "--format", "json").rows[0]
    assert (forecast["as_of"], forecast["close"]) == (
        str(listing.bars.index[-2].date()),
        listing.bars["close"].iloc[-2],
    )
    listing.open = False
    listing.bars.loc[listing.bars.index[-1], ["high", "close"]] *= 1.02
    last = history(stocktui, "AAPL").rows[-1]
    assert (last["finished"], last["close"]) == (True, listing.bars["close"].iloc[-1])


def test_an_interval_out_of_reach_gives_what_there_is_and_says_so(stocktui, yahoo):
    result = history(stocktui, "AAPL", "--interval", "5m", "--start", date.today() - timedelta(90))
    assert (result.code, len(result.rows)) == (0, 780)
    assert "only 60 days" in result.err


def test_four_hour_bars_count_from_the_open(engine):
    day = np.datetime64("2024-03-11T13:30:00") + np.arange(7) * np.timedelta64(1, "h")
    hourly = Bars.of(
        "AAPL", "1h", day, open=range(7), high=range(2, 9), low=range(7), close=range(1, 8), volume=1
    )
    bars = resample(hourly, "4h", engine.prices.calendars.named("XNYS"))
    assert bars.time.astype(str).tolist() == ["2024-03-11T13:30:00", "2024-03-11T17:30:00"]
    assert (bars.open.tolist(), bars.close.tolist(), bars.volume.tolist()) == ([0, 4], [4, 7], [4, 3])
    assert not bars.unfinished
    assert resample(hourly[:5], "4h", engine.prices.calendars.named("XNYS")).unfinished


@given(st.integers(0, 10**6), st.integers(1, 200), st.sampled_from(["1wk", "1mo"]))
def test_longer_bars_keep_the_extremes_the_volume_and_the_last_close(calendar_cache, seed, days, interval):
    frame = walk(days, seed)
    daily = Bars.of("X", "1d", frame.index.to_numpy(), **frame)
    bars = resample(daily, interval, Calendars(calendar_cache).named("24/5"))
    assert len(bars) == frame.index.to_period({"1wk": "W", "1mo": "M"}[interval]).nunique()
    assert (bars.high.max(), bars.low.min(), bars.close[-1]) == (
        daily.high.max(),
        daily.low.min(),
        daily.close[-1],
    )
    assert bars.volume.sum() == daily.volume.sum()


def test_bars_are_due_after_each_close_and_not_between(engine):
    def due_at(*moment):
        engine.context.now = lambda: datetime(2026, 3, *moment, tzinfo=UTC)
        due = engine.prices.due(["AAPL"])
        if due:
            engine.prices.refresh("AAPL")
        return bool(due)

    times = [(5, 12), (5, 14), (5, 15), (5, 20), (5, 21, 2), (5, 21, 10), (5, 21, 30), (6, 9)]
    assert [due_at(*time) for time in times] == [True, False, False, False, True, False, True, False]


def test_earnings_come_from_the_quote_and_the_calendar_page(engine, yahoo):
    coming = pd.Timestamp.now("America/New_York").normalize() + pd.Timedelta(days=40, hours=12)
    listing = yahoo.listings["AAPL"]
    listing.reports = [datetime(2025, 1, 30, 16), datetime(2024, 10, 31, 7), datetime(2024, 8, 1, 12)]
    listing.quote = {"earningsTimestampStart": coming.timestamp(), "isEarningsDateEstimate": True}
    engine.quotes.refresh(["AAPL"])
    assert engine.histories.load("AAPL")[0].earnings == (
        Report(date(2024, 8, 1), "unknown"),
        Report(date(2024, 10, 31), "before_open"),
        Report(date(2025, 1, 30), "after_close"),
        Report(coming.date(), "unknown", estimated=True),
    )
    listing.quote = {"earningsTimestamp": (coming + pd.Timedelta(days=3)).timestamp()}
    engine.quotes.refresh(["AAPL", "MSFT"])
    assert [report.estimated for report in engine.histories.load("AAPL")[0].earnings] == [False] * 4
    assert engine.histories.load("MSFT")[0].earnings is None
    yahoo.listings["GOOG"].quote = {"quoteType": "ETF"}
    engine.quotes.refresh(["GOOG"])
    assert engine.histories.load("GOOG")[0].earnings == ()


@pytest.fixture
def recorded(stocktui, yahoo, real_data):
    def serve(name, *arguments, status=200):
        body = (real_data / "responses" / f"chart_{name}.json").read_bytes()
        yahoo.answers["/chart/"] = (status, body)
        return history(stocktui, name.split("_")[0], *arguments), json.loads(body)["chart"]["result"]

    return serve


@pytest.mark.parametrize(
    "name",
    [
        "AAPL_1d_6mo",
        "AAPL_1d_split_dividend",
        "NVDA_1d_split",
        "BTC-USD_1d",
        "EURUSD=X_1d",
        "MSFT_1d_dividends",
        "OCDO.L_1d_GBp",
        "TSLA_1d_13y",
        "WSU.DE_1d_null_row",
        "ALL.AX_1d_sydney",
    ],
)
def test_recorded_daily_charts_are_read_as_they_stand(recorded, name):
    result, (raw,) = recorded(name)
    assert closes(result) == [close for close in raw["indicators"]["quote"][0]["close"] if close]


@pytest.mark.parametrize("zone", ["UTC", "America/Los_Angeles", "Pacific/Auckland"])
def test_a_day_is_the_exchanges_own_in_every_zone(recorded, monkeypatch, request, zone):
    request.addfinalizer(time.tzset)
    with monkeypatch.context() as patch:
        patch.setenv("TZ", zone)
        time.tzset()
        assert recorded("ALL.AX_1d_sydney")[0].rows[0]["date"] == "2021-10-13"


def test_recorded_minutes_are_in_utc(recorded):
    rows = recorded("AAPL_1m_regular", "--interval", "1m")[0].rows
    assert (rows[0]["date"], rows[-1]["date"]) == ("2024-10-02T13:30:00Z", "2024-10-02T19:59:00Z")


@pytest.mark.parametrize(
    ("name", "status"), [("404_not_found", 404), ("400_before_listing", 400), ("AAPL_1m_weekend_empty", 200)]
)
def test_recorded_refusals_are_not_called_delistings(recorded, name, status):
    result, _ = recorded(name, status=status)
    assert (result.code, result.rows) == (1, [])
    assert "Yahoo has no 1d prices" in result.err


def test_the_days_change_is_from_yesterday_and_not_from_the_start_of_the_range(stocktui, yahoo, real_data):
    yahoo.answers["/v7/finance/quote"] = (404, "")
    yahoo.answers["/chart/"] = (200, (real_data / "responses/chart_AAPL_1d_6mo.json").read_bytes())
    assert stocktui("quote", "AAPL", "--format", "json").rows[0]["change_pct"] == pytest.approx(
        0.26, abs=0.005
    )


@pytest.mark.parametrize("label", ["GBp", "GBP"])
@pytest.mark.parametrize("slipped", [3, 30])
def test_a_listing_keeps_its_unit_when_yahoo_slips_into_pounds(stocktui, yahoo, label, slipped):
    bars = walk(30, start=600)
    listing = yahoo.listings["X.L"] = Listing(bars[:-1], currency="GBp")
    stocktui("quote", "X.L")
    history(stocktui, "X.L")
    listing.bars, listing.currency = bars.copy(), label
    listing.bars.loc[bars.index[-slipped:], PRICES] /= 100
    for _ in range(2):
        (quote,) = stocktui("quote", "X.L", "--format", "json").rows
        assert (quote["price"], quote["currency"]) == (pytest.approx(bars["close"].iloc[-1]), "GBp")
        assert closes(history(stocktui, "X.L")) == pytest.approx(bars["close"].tolist())


@pytest.mark.parametrize("away", [2, 20])
def test_intraday_bars_that_yahoo_has_dropped_are_kept_and_follow_a_split(stocktui, yahoo, away):
    listing = yahoo.listings["AAPL"]
    after = listing.bars
    listing.bars = after[:-away] * 4
    before = closes(history(stocktui, "AAPL", "--interval", "1h"))
    listing.bars, listing.splits = after, {after.index[-away]: 4}
    later = closes(history(stocktui, "AAPL", "--interval", "1h"))
    assert later[:70] == pytest.approx([close / 4 for close in before])
    assert len(later) == 70 + 7 * min(away, 10)


def test_days_are_the_exchanges_and_longer_bars_know_nothing_past_the_end(stocktui, tmp_path):
    times = pd.date_range("2024-01-08 23:00", periods=6, freq="h", tz="UTC")
    pd.DataFrame({"date": times.append(times + pd.Timedelta(days=1)), "close": range(1, 13)}).to_csv(
        tmp_path / "ALL.AX.csv", index=False
    )
    assert closes(
        history(stocktui, tmp_path / "ALL.AX.csv", "--start", "2024-01-09", "--end", "2024-01-09")
    ) == [1, 2, 3, 4, 5, 6]
    daily, weekly = (
        history(stocktui, "AAPL", "--demo", "--end", "2023-09-12", "--interval", each)
        for each in ("1d", "1wk")
    )
    assert (closes(weekly)[-1], weekly.rows[-1]["finished"]) == (closes(daily)[-1], False)


def test_coarser_bars_than_were_asked_for_are_refused(recorded):
    result, _ = recorded("VFINX_max_3mo")
    assert (result.code, result.rows) == (1, [])


@pytest.mark.parametrize(
    ("symbol", "interval", "frequency", "calendar"),
    [
        ("7203.t", "1d", "B", "XTKS"),
        ("coin", "1d", "D", "24/7"),
        ("coin", "1h", "h", "24/7"),
        ("AAPL", "1h", "bh", "XNYS"),
    ],
)
def test_a_files_calendar_comes_from_its_name_in_any_case_or_from_its_bars(
    offline, symbol, interval, frequency, calendar
):
    bars = Bars.of(
        symbol, interval, pd.date_range("2024-01-01", periods=400, freq=frequency).to_numpy(), close=1
    )
    assert offline.prices.calendars.of(bars).name == calendar


@pytest.mark.parametrize(
    ("every", "last", "now", "forming"),
    [
        ("W-MON", "2024-03-25", "2024-03-27T15:00Z", True),
        ("W-MON", "2024-03-25", "2024-03-29T15:00Z", False),  # Good Friday.
        ("MS", "2024-03-01", "2024-03-20T15:00Z", True),
        ("MS", "2024-03-01", "2024-04-01T15:00Z", False),
    ],
)
def test_a_files_last_week_or_month_is_unfinished_while_it_runs(engine, tmp_path, every, last, now, forming):
    days = pd.date_range(end=last, periods=30, freq=every)
    pd.DataFrame({"date": days, "close": range(100, 130)}).to_csv(tmp_path / "X.csv", index=False)
    engine.context.now = lambda: datetime.fromisoformat(now)
    assert engine.prices.read_file(tmp_path / "X.csv")[0].unfinished == forming

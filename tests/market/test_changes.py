"""Yahoo revises, drops and rewrites what it sent before."""

from datetime import UTC, date, datetime, timedelta

import numpy as np
import pandas as pd
import pytest

from stocktui.engine.engine import Engine
from stocktui.engine.market.earnings import Report
from stocktui.engine.refresh.catch_up import catch_up
from tests.replay import Listing, walk

PRICES = ["open", "high", "low", "close"]


def divided(bars, ratio):
    return bars.assign(**{name: bars[name] / ratio for name in PRICES})


def stored(engine, symbol="AAPL"):
    engine.prices.refresh(symbol)
    return engine.prices.stored(symbol)


class Market:
    """AAPL at about 400, of which 10 are held, with an alert at 600."""

    def __init__(self, engine, yahoo):
        self.engine, self.listing = engine, yahoo.listings["AAPL"]
        self.whole = walk(120, end="2026-12-31")
        self.whole = divided(self.whole, self.whole["close"]["2026-11-02"] / 400)
        self.show("2026-11-02")
        engine.ledger_editor.add([engine.ledger_editor.parse("AAPL 10 400 2026-10-01")])
        engine.alerts.add("AAPL", "above 600")

    def show(self, day, ratio=1, listed=None, only_from=None):
        """Refreshes on an evening, with prices divided by `ratio`. Gives the alerts that fire."""
        bars = self.whole[:day].copy()
        bars.loc[only_from:, PRICES] /= ratio
        self.listing.bars, self.listing.splits = (
            bars,
            {pd.Timestamp(at): by for at, by in (listed or {}).items()},
        )
        now = datetime.fromisoformat(f"{day}T22:00Z")
        self.engine.context.now = lambda: now
        catch_up(self.engine, ["AAPL"], print)
        self.engine.prices.refresh("AAPL")
        with self.engine.alerts.check() as fired:
            return [each.message for each in fired]

    @property
    def figures(self):
        return self.engine.holdings.valuation().positions[0].quantity, self.engine.alerts.all()[0].level


@pytest.fixture
def market(engine, yahoo):
    return Market(engine, yahoo)


@pytest.mark.parametrize("listed_for", ["2026-12-16", "2026-12-17", "2026-11-20"])
def test_a_split_that_is_listed_late_and_then_moved_counts_once(market, listed_for):
    assert (market.show("2026-12-16", 4), market.figures) == ([], (40, 150))
    assert (market.show("2026-12-17", 4, {listed_for: 4}), market.figures) == ([], (40, 150))
    assert (market.show("2026-12-18", 4, {"2026-12-18": 4}), market.figures) == ([], (40, 150))
    assert (market.show("2026-12-21", 4), market.figures) == ([], (40, 150))


def test_a_split_that_prices_never_show_does_not_count(market):
    for day, listed in [("2026-11-04", {"2026-11-03": 2}), ("2026-11-05", {})]:
        assert (market.show(day, 1, listed), market.figures) == ([], (10, 600))


def test_a_split_that_is_listed_before_prices_show_it_counts_from_then(market):
    market.show("2026-11-04", 1, {"2026-11-04": 2})
    assert (market.show("2026-11-05", 2, {"2026-11-04": 2}), market.figures) == ([], (20, 300))


@pytest.mark.parametrize("listed", [None, {"2026-11-03": 4}])
def test_a_rewrite_that_is_undone_leaves_nothing(market, listed):
    market.show("2026-11-03", 4, listed)
    assert (market.show("2026-11-04", 1, listed), market.figures) == ([], (10, 600))


def test_two_splits_in_one_absence_and_one_whose_ratio_is_put_right(market):
    both = {"2026-11-10": 2, "2026-12-01": 3}
    assert (market.show("2026-12-16", 6, both), market.figures) == ([], (60, 100))
    assert (market.show("2026-12-17", 10, both | {"2026-12-01": 5}), market.figures) == ([], (100, 60))


def test_figures_typed_after_a_rewrite_are_in_the_new_shares(market, engine):
    market.show("2026-11-02", 4)  # On the evening before its day.
    later = engine.context.now() + timedelta(minutes=1)
    engine.context.now = lambda: later
    engine.alerts.add("AAPL", "below 80")
    engine.ledger_editor.add([engine.ledger_editor.parse("AAPL 5 100")])
    assert market.show("2026-11-03", 4, {"2026-11-03": 4}) == []
    assert [each.level for each in engine.alerts.all()] == [150, 80]
    assert [each.quantity for each in engine.holdings.contents().book.lots] == [40, 5]


@pytest.mark.parametrize("ending", ["adjusted", "listed", "never explained", "a glitch"])
def test_alerts_and_values_wait_while_only_the_quote_shows_a_split(market, engine, ending):
    engine.alerts.add("AAPL", "below 300")
    market.listing.quote["regularMarketPreviousClose"] = 100
    for day in ("2026-11-03", "2026-11-04", "2026-11-12"):
        assert market.show(day, 4, only_from="2026-11-03") == []
        assert engine.holdings.valuation().positions[0].problem == "checking for a split"
        market.listing.quote.clear()
    fired = {
        "adjusted": lambda: market.show("2026-11-13", 4),
        "listed": lambda: market.show("2026-11-13", 4, {"2026-11-03": 4}, only_from="2026-11-03"),
        "never explained": lambda: (
            market.show("2026-11-18", 4, only_from="2026-11-03")
            + market.show("2026-11-19", 4, only_from="2026-11-03")
        ),
        "a glitch": lambda: market.show("2026-11-13"),
    }[ending]()
    (position,) = engine.holdings.valuation().positions
    assert (fired, position.quantity, position.problem) == ([], 10 if ending == "a glitch" else 40, None)
    assert np.abs(np.diff(np.log(engine.prices.stored("AAPL").close))).max() < 0.1


def test_two_processes_that_see_one_rewrite_count_it_once(market, engine, monkeypatch):
    other, fetch = Engine.open(), engine.yahoo.bars

    def slowly(*request):
        other.context.now = engine.context.now
        other.prices.refresh("AAPL")
        return fetch(*request)

    monkeypatch.setattr(engine.yahoo, "bars", slowly)
    assert (market.show("2026-11-03", 4), market.figures) == ([], (40, 150))


@pytest.mark.parametrize("place", [-1, -3])
@pytest.mark.parametrize("fault", ["null", "left out", "only a close"])
@pytest.mark.parametrize("ratio", [1, 4])
def test_an_answer_that_lacks_a_bar_does_not_delete_it(engine, yahoo, place, fault, ratio):
    listing = yahoo.listings["AAPL"]
    day = listing.bars.index[place]
    listing.dividends = {day: 0.5}
    before = stored(engine)
    listing.bars, listing.dividends = divided(listing.bars, ratio), {day: 0.5 / ratio}
    if fault == "left out":
        listing.bars = listing.bars.drop(day)
    else:
        listing.bars.loc[day, PRICES if fault == "null" else PRICES[:3]] = np.nan
    after = stored(engine)
    for name in (*PRICES, "dividend"):
        assert after.rows[name] == pytest.approx(before.rows[name] / ratio)


def test_a_null_last_close_is_filled_from_the_quote_until_the_bar_comes(engine, yahoo):
    listing = yahoo.listings["AAPL"]
    whole = walk(60, end="2026-12-10")
    listing.bars, listing.quote = whole.copy(), {"regularMarketPrice": whole["close"].iloc[-1]}
    listing.bars.iloc[-1] = np.nan
    assert (stored(engine).close.tolist(), stored(engine).unfinished) == (whole["close"].tolist(), False)
    listing.bars = whole
    assert stored(engine).open.tolist() == whole["open"].tolist()


@pytest.mark.parametrize(
    "fields", [{"regularMarketPrice": -5}, {"regularMarketPrice": 0.01}, {"regularMarketTime": 1_700_000_000}]
)
def test_a_quote_that_is_old_or_unbelievable_is_stale_and_fires_nothing(stocktui, yahoo, fields):
    stocktui("alerts", "add", "AAPL", "below", "1000")
    stocktui("holdings", "add", "AAPL", "1", "1")
    yahoo.listings["AAPL"].quote = fields
    for _ in range(2):
        checked = stocktui("alerts", "check", "--format", "json")
        assert (checked.code, checked.rows) == (1, [])
    assert stocktui("quote", "AAPL", "--format", "json").rows[0]["stale"]
    (lot,) = stocktui("holdings", "--format", "json").rows
    assert lot["stale"] if "regularMarketTime" in fields else lot["value"] is None
    yahoo.listings["AAPL"].quote = {}
    assert len(stocktui("alerts", "check", "--format", "json").rows) == 1


def test_bars_are_due_once_when_a_funds_price_comes_in_the_evening(engine, yahoo):
    whole = walk(60, end="2026-12-10")
    listing = yahoo.listings["VFIAX"] = Listing(whole[:-1], quote={"quoteType": "MUTUALFUND"})

    def due_at(time):
        engine.context.now = lambda: datetime.fromisoformat(time)
        engine.quotes.refresh(["VFIAX"])
        due = engine.prices.due(["VFIAX"])
        catch_up(engine, ["VFIAX"], print)
        return bool(due)

    assert [due_at("2026-12-10T16:30-05:00"), due_at("2026-12-10T19:00-05:00")] == [True, False]
    listing.bars = whole
    assert [due_at("2026-12-10T20:10-05:00"), due_at("2026-12-10T20:20-05:00")] == [True, False]
    assert due_at("2026-12-09T20:20-05:00")  # The clock has stepped back.


def gulf(days=300):
    sessions = pd.bdate_range(end="2026-12-10", periods=days, freq="C", weekmask="Sun Mon Tue Wed Thu")
    return walk(days).set_axis(sessions)


@pytest.mark.parametrize(
    ("symbol", "zone"), [("ZAIN.KW", "Asia/Kuwait"), ("1120.SR", "Asia/Riyadh"), ("^EGX", "Africa/Cairo")]
)
def test_a_week_that_starts_on_sunday(stocktui, yahoo, symbol, zone):
    yahoo.listings[symbol] = Listing(gulf(), zone=zone)
    steps = stocktui("forecast", symbol, "--horizon", "1,5", "--format", "json").rows
    assert [step["target_date"] for step in steps] == ["2026-12-13", "2026-12-17"]
    weeks = stocktui("history", symbol, "--interval", "1wk", "--format", "json").rows
    assert {date.fromisoformat(week["date"]).weekday() for week in weeks} == {6}


@pytest.mark.parametrize(
    ("symbol", "zone", "calendar"),
    [
        ("^STI", "Asia/Singapore", "XSES"),
        ("^AORD", "Australia/Sydney", "XASX"),
        ("ABC.RO", "Europe/Bucharest", "XBSE"),
        ("^VIX", "America/Chicago", "XNYS"),
        ("VNM.VN", "Asia/Ho_Chi_Minh", "1111100 Asia/Ho_Chi_Minh 570 390"),
    ],
)
def test_the_calendar_follows_the_sources_zone(engine, yahoo, symbol, zone, calendar):
    yahoo.listings[symbol] = Listing(walk(), zone=zone)
    found = engine.prices.calendars.of(stored(engine, symbol))
    assert found.name == calendar
    if " " in calendar:
        assert found.close_of(date(2026, 12, 10)) == datetime(2026, 12, 10, 9, tzinfo=UTC)


@pytest.mark.parametrize(
    ("paid_in", "pairs", "pence"),
    [
        ("USD", {"GBPUSD=X": 1.25}, 40),
        ("USD", {"USDGBP=X": 0.8}, 40),
        ("GBP", {}, 50),
        ("GBp", {}, 0.5),
        ("USD", {}, 0),
    ],
)
def test_a_dividend_is_converted_to_the_listings_unit(engine, yahoo, paid_in, pairs, pence):
    bars = walk(30, start=1000)
    yahoo.listings["XYZ.L"] = Listing(
        bars, currency="GBp", dividends={bars.index[-2]: 0.5}, dividend_currency=paid_in
    )
    yahoo.listings |= {
        pair: Listing(walk(30).assign(**dict.fromkeys(PRICES, rate))) for pair, rate in pairs.items()
    }
    assert [stored(engine, "XYZ.L").dividend.sum() for _ in range(2)] == pytest.approx([pence] * 2)


@pytest.mark.parametrize(
    ("stamp", "when"),
    [
        ("2026-11-09T20:00Z", "after_close"),
        ("2026-11-09T10:59Z", "unknown"),
        ("2026-11-09T12:30Z", "before_open"),
        ("2026-08-10T19:00Z", "unknown"),
    ],
)
def test_the_hour_of_a_report_is_read_as_yahoo_means_it(engine, yahoo, stamp, when):
    moment = datetime.fromisoformat(stamp)
    yahoo.listings["AAPL"].quote["earningsTimestamp"] = moment.timestamp()
    engine.quotes.refresh(["AAPL"])
    assert engine.histories.load("AAPL")[0].earnings == (Report(moment.date(), when),)


def test_a_report_three_months_off_means_that_the_last_one_is_not_known(engine, yahoo):
    listing, now = yahoo.listings["AAPL"], engine.context.now()
    listing.quote["earningsTimestampStart"] = (now + timedelta(90)).timestamp()
    catch_up(engine, ["AAPL"], print)
    assert engine.forecasts.history("AAPL").earnings is None
    listing.reports = [
        datetime.combine(listing.bars.index[-1].date(), datetime.min.time()) + timedelta(hours=16)
    ]
    assert len(engine.histories.load("AAPL")[0].earnings) == 2


def test_a_first_range_is_not_put_on_the_record_before_its_reports_are_asked_for(engine, yahoo):
    listing = yahoo.listings["AAPL"]
    listing.bars = walk(end="2026-12-10")
    engine.context.now = lambda: datetime(2026, 12, 10, 23, tzinfo=UTC)
    catch_up(engine, ["AAPL"], print)
    assert engine.context.db.count("issued_forecasts") == 0
    listing.reports = [datetime(2026, 12, 10, 16)]
    engine.earnings_dates.refresh("AAPL")
    assert engine.forecasts.latest("AAPL").steps[0].earnings
    assert engine.context.db.count("issued_forecasts") == 1


@pytest.mark.parametrize("ratio", [0.01, 100, 1.2, 1.1])
def test_an_unlisted_split_of_a_rare_ratio_counts(market, ratio):
    assert market.show("2026-11-04", ratio) == []
    assert market.figures == pytest.approx((10 * ratio, 600 / ratio))


def test_a_listed_split_counts_though_the_answer_shares_no_bar_with_the_store(market, engine):
    market.whole = market.whole["2026-11-09":]
    assert (market.show("2026-11-12", 2, {"2026-11-10": 2}), market.figures) == ([], (20, 300))
    assert np.abs(np.diff(np.log(engine.prices.stored("AAPL").close))).max() < 0.2


def test_a_few_bad_bars_are_no_split(market):
    market.whole.loc["2026-10-27":"2026-10-29", PRICES] /= 2
    assert (market.show("2026-11-02"), market.figures) == ([], (10, 600))


def test_figures_typed_at_a_split_quote_while_bars_fail_are_in_the_new_shares(market, engine, yahoo):
    market.listing.bars = divided(market.whole[:"2026-11-04"], 4)
    engine.context.now = lambda: datetime(2026, 11, 4, 22, tzinfo=UTC)
    engine.quotes.refresh(["AAPL"])
    engine.ledger_editor.add([engine.ledger_editor.parse("AAPL 5 100")])
    engine.alerts.add("AAPL", "above 130")
    assert market.show("2026-11-10", 4) == []
    assert [each.quantity for each in engine.holdings.contents().book.lots] == [40, 5]


def test_a_split_between_entering_a_lot_and_first_valuing_it_counts(stocktui, yahoo):
    listing = yahoo.listings["AAPL"]
    stocktui("holdings", "add", "AAPL", "10", "100", "--date", listing.bars.index[-9].date())
    listing.bars = divided(listing.bars, 4)
    assert stocktui("holdings", "--format", "json").rows[0]["quantity"] == 40


def test_a_lot_typed_on_a_splits_morning_is_in_the_shares_that_its_cost_shows(market, engine):
    engine.context.now = lambda: datetime(2026, 11, 3, 13, tzinfo=UTC)
    engine.ledger_editor.add(map(engine.ledger_editor.parse, ["AAPL 1 399", "AAPL 7 100"]))
    market.show("2026-11-03", 4, {"2026-11-03": 4})
    assert [each.quantity for each in engine.holdings.contents().book.lots] == [40, 4, 7]

import math
from datetime import date
from statistics import NormalDist

import pytest
from hypothesis import given
from hypothesis import strategies as st

import stocktui as package
from stocktui.api.plans import set_alerts
from stocktui.engine.forecast.odds import price_odds, trade_odds
from stocktui.engine.forecast.plan_terms import PlanRequest, PlanTerms
from stocktui.errors import StocktuiError, UsageError
from tests.forecast.series import wander
from tests.replay import Listing, walk


@pytest.fixture
def desk():
    with package.open(demo=True) as opened:
        yield opened


def test_the_chances_are_near_those_of_a_random_walk(service):
    forecast = service.as_of(wander(), None, "ewma")
    size = forecast.steps[-1].deviation
    stop, target = (forecast.price * math.exp(size * away) for away in (-0.3, 0.6))
    odds = trade_odds(forecast, stop, target, 20)
    assert odds.stop_first[-1] == pytest.approx(2 / 3, abs=0.04)  # The gambler's ruin.
    (far,) = price_odds(forecast, forecast.steps[-1:], forecast.price * math.exp(-size))
    assert far.beyond == pytest.approx(NormalDist().cdf(-1), abs=1e-3)
    assert far.touch == pytest.approx(2 * far.beyond, abs=0.03)


def test_with_no_drift_neither_side_has_an_edge(service):
    forecast = service.as_of(wander(), None, "ewma")
    odds = trade_odds(forecast, forecast.price / 1.04, forecast.price * 1.04, 10)
    assert odds.stop_first == pytest.approx(odds.target_first, abs=1e-3)


def test_a_further_stop_is_no_likelier_and_a_longer_trade_no_safer(desk):
    rows = [desk.plan("AAPL", stop=f"{away / 2}%", target="4%")[0] for away in range(1, 12)]
    assert [row.p_stop_first for row in rows] == sorted((row.p_stop_first for row in rows), reverse=True)
    assert all(row.p_stop_first + row.p_target_first + row.p_neither == pytest.approx(1) for row in rows)
    by_days = [desk.plan("AAPL", stop="3%", days=days)[0].p_stop_first for days in (1, 2, 5, 20)]
    assert by_days == sorted(set(by_days))


def test_the_chance_of_a_price_is_that_of_a_stop_alone(desk):
    start = {"last": 162, "at": "2023-09-21T12:00-04:00"}
    for price in (155, 168):  # The second lies between the price and the last close.
        (row,) = desk.forecast("AAPL", horizon=5, price=price, **start)
        (plan,) = desk.plan("AAPL", stop=price, **start)
        assert (row.level, row.price, row.p_touch) == (price, 162, plan.p_stop_first)
        assert 0.2 < row.p_touch < 0.7


def test_noise_reaches_its_stop_one_time_in_five(desk):
    for short in (False, True):
        noise = desk.plan("AAPL", stop="1%", short=short)[0].noise_stop
        assert desk.plan("AAPL", stop=noise)[0].p_stop_first == pytest.approx(0.2, abs=0.002)


def test_a_report_makes_a_gap_likelier_and_larger(desk):
    over, clear = (
        desk.plan("NVDA", stop="5%", risk=500, as_of=day)[0] for day in ("2023-08-22", "2023-09-08")
    )
    assert (over.earnings, clear.earnings, clear.p_report_gap) == (True, False, None)
    assert over.p_gap >= over.p_report_gap > 2 * clear.p_gap
    assert over.report_gap_loss > clear.gap_loss > 480
    assert over.report_gap_price < over.stop


@pytest.mark.parametrize(
    ("flags", "stop", "target", "side", "shares"),
    [
        ("--stop 5% --target 10% --risk 500", 95, 110, "long", 100),
        ("--stop -5% --target 111 --risk 499", 95, 111, "long", 99),
        ("--stop 103 --target 10% --risk $1,000", 103, 90, "short", 333),
        ("--stop 4% --short --target 91", 104, 91, "short", None),
        ("--stop +4% --risk 1", 104, None, "short", 0),
    ],
)
def test_levels_are_prices_or_distances(stocktui, written, flags, stop, target, side, shares):
    start = ("--last", 100, "--at", "2026-03-27T11:00-04:00", "--offline", "--format", "json")
    (row,) = stocktui("plan", written(wander(60)), *flags.split(), *start).rows
    assert [row["stop"], row["target"], row["side"], row["shares"]] == pytest.approx(
        [stop, target, side, shares]
    )
    assert (row["price"], row["days"], row["target_date"]) == (100, 5, "2026-04-02")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--stop 170 --target 160", "on the stop's side"),
        ("--stop 180 --target +5%", "on the stop's side"),
        ("--stop 170 --short", "must be above the price"),
        ("--stop 173.93", "at the price now"),
        ("--stop 0%", "at the price now"),
        ("--stop 100%", "100% or more"),
        ("--stop -5", "no sign"),
        ("--stop nan", "is no price"),
        ("--stop 5% --risk 0", "--risk"),
        ("--stop 5% --risk -5", "--risk"),
        ("--stop 5% --risk 2%", "--risk"),
        ("--stop 5% --days 21", "from 1 to 20"),
        ("--stop 5% --days 0", "from 1 to 20"),
        ("--target 5%", "--stop"),
    ],
)
def test_bad_terms_get_a_line_that_says_why(stocktui, flags, words):
    result = stocktui("plan", "AAPL", *flags.split(), "--demo")
    assert (result.code, result.out, words in result.err.splitlines()[-1]) == (2, "", True)


def test_the_risk_is_in_the_base_currency(yahoo):
    yahoo.listings["VOD.L"] = Listing(walk(), currency="GBp")
    with package.open() as desk:
        rows = desk.plan("VOD.L", stop="10%", risk=500)
        assert (rows[0].shares, "no rate from GBp" in rows.notes[-1]) == (None, True)
    yahoo.listings["GBPUSD=X"] = Listing(
        walk(start=1.25), quote={"regularMarketPrice": 1.25, "quoteType": "CURRENCY"}
    )
    with package.open() as desk:
        (row,) = desk.plan("VOD.L", stop="10%", risk=500)
    assert row.shares == math.floor(500 / (0.1 * row.price / 100 * 1.25))


def test_a_rate_that_is_rounded_away_is_read_from_its_inverse(yahoo):
    yahoo.listings["BBCA.JK"] = Listing(walk(start=9000), currency="IDR")
    for pair, rate in (("IDRUSD=X", 0.0001), ("IDR=X", 16_000)):
        yahoo.listings[pair] = Listing(
            walk(), quote={"regularMarketPrice": rate, "regularMarketPreviousClose": rate}
        )
    with package.open() as desk:
        (row,) = desk.plan("BBCA.JK", stop="10%", risk=500)
    assert row.shares == math.floor(500 * 16_000 / (0.1 * row.price))


def test_a_coin_is_sized_in_fractions(stocktui, tmp_path):
    walk(start=80_000, end="2026-03-26").to_csv(path := tmp_path / "BTC-USD.csv")
    flags = "--last 80000 --at 2026-03-27T12:00Z --stop 3% --risk 500 --offline"
    result = stocktui("plan", path, *flags.split(), "--format", "json")
    (row,) = result.rows
    assert (row["shares"], row["quantity"], row["value"]) == (0, 0.208333, 16_666.64)
    assert "would lose more" not in result.err
    assert "0.208333 coins" in stocktui("plan", path, *flags.split()).out


def test_tables_show_one_plan_in_full_and_many_in_lines(stocktui, desk):
    one = stocktui(
        "plan", "NVDA", "--stop", "5%", "--target", "9%", "--risk", 500, "--as-of", "2023-08-22", "--demo"
    ).out
    assert all(words in one for words in ("Stop first", "shares", "On the report of Wed Aug 23", "no edge"))
    assert "Stop first" in stocktui("plan", "--list", "Sample", "--stop", "5%", "--demo").out
    rows = desk.plan("AAPL", "NVDA", stop=150, target=200)
    assert ([row.target_date for row in rows], [each.subject for each in rows.failures]) == (
        [date(2023, 9, 28)],
        ["NVDA"],
    )


@pytest.mark.parametrize(
    ("line", "terms"),
    [
        ("95 110 10d $500", (False, 95, 110, 10, 500)),
        ("$95, 110, 10, 1,500", (False, 95, 110, 10, 1500)),
        ("short stop 25 % target 50% risk 250", (True, 125, 50, 3, 250)),
        ("$95 $110 10d $500", (False, 95, 110, 10, 500)),
        ("$95 $110 $500", (False, 95, 110, 3, 500)),
        ("$95 10d $500", (False, 95, None, 10, 500)),
        ("95 $500", (False, 95, None, 3, 500)),
        ("105", (True, 105, None, 3, 70)),
    ],
)
def test_a_typed_line(line, terms):
    assert PlanRequest.typed(line, 3, 70).at(100) == PlanTerms(*terms)


def test_no_figure_of_a_typed_line_is_dropped():
    with pytest.raises(UsageError, match="two figures for the risk"):
        PlanRequest.typed("95 $110 10d $500", 3, None)


@given(
    st.lists(
        st.sampled_from(["stop", "risk", "short", "5%", "-0%", "95", "1e9", "$", "9d", "²d", "x", "110"])
    )
)
def test_any_line_gives_sound_terms_or_a_reason(words):
    try:
        terms = PlanRequest.typed(" ".join(words), 5, None).at(100)
    except UsageError:
        return
    assert (terms.stop > 100) == terms.short
    assert terms.target is None or (terms.target < 100) == terms.short


def test_no_alert_is_set_from_a_plan_that_may_be_in_the_old_shares(yahoo):
    listing = yahoo.listings["AAPL"]
    close = listing.bars["close"].iloc[-1]
    with package.open() as desk:
        desk.watch("AAPL")
        listing.quote = {"regularMarketPrice": close / 4, "regularMarketPreviousClose": close / 4}
        desk.quote("AAPL")
        with pytest.raises(StocktuiError, match="may follow a split"):
            set_alerts(desk._session, "AAPL", PlanTerms(False, 0.95 * close, None, 5, None))
        assert not desk.alerts()

"""Total risk."""

from datetime import UTC, datetime

import pytest

import stocktui
from stocktui.api import portfolio
from stocktui.errors import StocktuiError, UsageError
from tests.replay import Listing, walk


def width(row):
    return row.q90 - row.q10


def test_one_symbols_risk_is_its_forecast(desk):
    long, short = (desk.risk("AAPL", amounts=[amount], horizon=5)[0] for amount in (1000, -1000))
    (forecast,) = desk.forecast("AAPL", horizon=5, as_of=long.as_of)
    assert (long.q05, long.target_date) == (
        pytest.approx(1000 * (forecast.q05 / forecast.close - 1)),
        forecast.target_date,
    )
    assert short.q05 == pytest.approx(-long.q95)


def test_in_a_session_the_range_starts_from_the_price_and_the_bad_day_stays_a_whole_days(
    desk, yahoo, tmp_path
):
    now = datetime(2026, 12, 16, 20, tzinfo=UTC)
    desk._engine.context.now = lambda: now
    bars = walk(end=now.date())
    yahoo.listings["AAPL"] = Listing(bars, open=True, quote={"regularMarketTime": int(now.timestamp())})
    desk.holdings_add("AAPL", 10, 100)
    value, (summary,) = 10 * bars["close"].iloc[-1], desk.portfolio(view="summary")
    expected = [
        (pytest.approx(value * (row.q05 / row.price - 1)), row.target_date, now)
        for row in desk.forecast("AAPL", horizon=[1, 5, 20])
    ]
    for rows in (desk.risk(), desk.risk("AAPL", amounts=[value])):
        assert [(row.q05, row.target_date, row.price_time) for row in rows] == expected
    (whole,) = desk.risk(as_of=rows[0].as_of, horizon=1)
    assert (summary.bad_day, whole.price_time) == (pytest.approx(whole.q05), None)
    assert width(rows[0]) < width(whole) / 2
    bars[:-1].to_csv(tmp_path / "AAPL.csv")
    assert desk.risk(tmp_path / "AAPL.csv", amounts=[value])[0].price_time is None


def test_a_market_that_has_closed_adds_nothing_to_the_rest_of_the_day(desk, yahoo):
    now = datetime(2026, 12, 16, 19, tzinfo=UTC)
    desk._engine.context.now = lambda: now
    bars = walk(end=now.date())
    yahoo.listings["AAPL"] = Listing(bars, open=True, quote={"regularMarketTime": int(now.timestamp())})
    yahoo.listings["A.L"] = Listing(walk(seed=5, end=now.date()), zone="Europe/London", opens="10h")
    alone, both = desk.risk("AAPL", amounts="1000"), desk.risk("AAPL", "A.L", amounts="1000,900")
    assert width(both[0]) == pytest.approx(width(alone[0]))
    assert width(both[1]) > 1.15 * width(alone[1])


def test_a_currencys_forecast_alone_gives_no_risk(desk, yahoo, lists):
    lists("NEW.DE", 10, "EUR")
    yahoo.listings["EURUSD=X"] = Listing(walk(seed=9) / [100, 100, 100, 100, 1])
    desk.holdings_add("NEW.DE", 1, 10)
    assert desk.portfolio(view="summary")[0].bad_day is None


def test_twins_add_up_strangers_spread_and_a_hedge_cancels(desk, yahoo):
    yahoo.listings["TWIN"] = yahoo.listings["AAPL"]
    alone = width(desk.risk("AAPL", amounts="1000")[0])
    cases = (("TWIN", "1000,1000"), ("MSFT", "1000,1000"), ("TWIN", "1000,-1000"))
    twins, strangers, hedged = (
        width(desk.risk("AAPL", other, amounts=sums)[0]) / alone for other, sums in cases
    )
    assert (twins, strangers, hedged) == (
        pytest.approx(2, abs=0.1),
        pytest.approx(1.41, abs=0.25),
        pytest.approx(0, abs=0.01),
    )


def test_a_past_range_knows_nothing_of_later_bars(desk, tmp_path):
    bars = {name: walk(300, seed) for seed, name in enumerate("AB")}
    day, found = bars["A"].index[250].date(), []
    for end in (251, 300):
        for name, frame in bars.items():
            frame[:end].to_csv(tmp_path / f"{name}.csv")
        files = [tmp_path / f"{name}.csv" for name in bars]
        found += [
            desk.risk(*files, amounts=[5000, -2000], horizon=1, **{when: day})[0]
            for when in ("as_of", "since")
        ]
    assert [(row.as_of, row.q05) for row in found] == [(day, pytest.approx(found[0].q05))] * 4
    assert (found[0].profit, found[-1].profit is None) == (None, False)


def test_the_holdings_shares_beta_and_record_and_what_is_left_out(desk, yahoo, lists):
    yahoo.listings["SPY"] = yahoo.listings["AAPL"]
    lists("NEW", 10)
    for symbol, quantity in (("AAPL", 100), ("MSFT", 1), ("NEW", 1)):
        desk.holdings_add(symbol, quantity, 10)
    assert portfolio.portfolio_line(desk._session).bad_day is None
    rows, (summary,), ranges = desk.portfolio(), desk.portfolio(view="summary"), desk.risk()
    assert [row.risk_share for row in rows] == [pytest.approx(100, abs=2), pytest.approx(0, abs=2), None]
    assert (summary.beta, summary.bad_day) == (pytest.approx(1, abs=0.03), pytest.approx(ranges[0].q05))
    assert portfolio.portfolio_line(desk._session).bad_day == pytest.approx(summary.bad_day)
    assert (ranges[0].left_out, "NEW is left out" in ranges.notes[-1]) == ("NEW", True)
    record = desk.risk(view="record")[0]
    assert (record.coverage80, record.below_q05) == (
        pytest.approx(0.8, abs=0.06),
        pytest.approx(0.05, abs=0.03),
    )


def test_a_foreign_share_carries_its_currencys_risk(desk, yahoo):
    yahoo.listings["A.DE"] = Listing(yahoo.listings["AAPL"].bars, currency="EUR")
    yahoo.listings["EURUSD=X"] = Listing(walk(seed=9) / [100, 100, 100, 100, 1])
    foreign, own = (width(desk.risk(symbol, amounts=[1000])[0]) for symbol in ("A.DE", "AAPL"))
    assert foreign / own == pytest.approx(1.41, abs=0.3)


def test_foreign_cash_carries_its_currencys_risk(desk, yahoo):
    yahoo.listings["EURUSD=X"] = Listing(walk(seed=9) / [100, 100, 100, 100, 1])
    desk.holdings_record("deposit 100 2026-01-05")
    desk.holdings_record("buy AAPL 1 100 2026-01-05")
    desk.holdings_record("deposit 100000 EUR 2026-01-05")
    (summary,) = desk.portfolio(view="summary")
    (euros, *_) = desk.risk("EURUSD=X", amounts=[summary.cash])
    assert summary.bad_day == pytest.approx(euros.q05, rel=0.02)
    assert desk.risk()[0].q05 == pytest.approx(summary.bad_day)


def test_wrong_amounts_are_refused_and_a_missing_symbol_is_named(desk):
    for amounts in (None, "1", "1,x", "0,0", "1,nan"):
        with pytest.raises(UsageError, match="`amounts`"):
            desk.risk("AAPL", "MSFT", amounts=amounts)
    rows = desk.risk("NOSUCH", "AAPL", amounts="1,500")
    assert (rows[0].q05, rows[0].left_out) == (
        desk.risk("AAPL", amounts="500")[0].q05,
        rows.failures[0].subject,
    )
    with pytest.raises(StocktuiError, match="nothing is held"):
        desk.risk()


def test_a_plan_shows_what_its_trade_would_add():
    with stocktui.open(demo=True) as desk:
        more, hedge = (desk.plan("AAPL", stop="5%", risk=500, short=short)[0] for short in (False, True))
        assert more.portfolio_bad_day == pytest.approx(desk.risk()[0].q05)
        assert more.portfolio_bad_day_after < more.portfolio_bad_day < hedge.portfolio_bad_day_after

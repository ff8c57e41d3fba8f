"""`options`, through the real yfinance: on the stand-in's chains, and on recordings of Yahoo's."""

import json
from datetime import UTC, date, datetime, timedelta

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

import stocktui as package
from stocktui.engine.market.sources.yahoo_options import read_options
from stocktui.engine.refresh.job import Focus
from stocktui.engine.refresh.options import OptionsJob
from stocktui.engine.runtime.context import no_note
from tests.replay import Listing, walk

EVENING = datetime(2025, 10, 29, 23, tzinfo=UTC)  # A Wednesday.
FRIDAYS = [date(2025, 10, 31) + timedelta(weeks=week) for week in range(8)]
ROUTE = "/v7/finance/options/"


class Clock:
    def __init__(self, time):
        self.time = time

    def __call__(self):
        self.time += timedelta(milliseconds=1)
        return self.time


@pytest.fixture
def clock():
    return Clock(EVENING)


@pytest.fixture
def listing(yahoo):
    report = datetime(2025, 11, 10, 22, tzinfo=UTC).timestamp()
    yahoo.listings["AAPL"] = Listing(walk(end=EVENING.date()), quote={"earningsTimestamp": report})
    return yahoo.listings["AAPL"]


@pytest.fixture
def desk(listing, clock):
    with package.open() as opened:
        opened._engine.context.now = clock
        yield opened


def next_day(listing, clock, change=1.0, hours=24):
    """Adds a session, whose last price is `change` times the one before."""
    bars = listing.bars
    bars.loc[bars.index[-1] + pd.offsets.BDay()] = bars.iloc[-1] * [change, change, change, change, 1]
    clock.time += timedelta(hours=hours)


def test_each_expiry_has_its_straddle_beside_the_models_move(desk, yahoo, listing):
    rows, price = desk.options("AAPL"), listing.bars["close"].iloc[-1]
    assert [row.expiry for row in rows] == FRIDAYS
    assert len(yahoo.asked(ROUTE)) == len(FRIDAYS)
    assert [row.horizon for row in rows] == [2, 7, 12, 17, None, None, None, None]
    assert [row.model_move is None for row in rows] == [False] * 4 + [True] * 4
    assert [row.earnings for row in rows] == [False, False] + [True] * 6
    for row in rows:
        assert (row.strike, row.price, row.stale) == (round(price), price, False)
        assert row.implied_move == pytest.approx(100 * row.straddle / price, abs=1e-3)
        assert row.implied_move == pytest.approx(
            0.8 * 25 * ((row.expiry - EVENING.date()).days / 365) ** 0.5, rel=0.05
        )
    (week,) = desk.forecast("AAPL", horizon=7)
    assert rows[1].model_move == pytest.approx(100 * (week.q90 - week.q10) / price / 2.563 * 0.8, rel=0.12)


def test_the_chain_has_the_volatility_of_its_mids_and_the_forecasts_chances(desk, yahoo):
    rows = desk.options("AAPL", view="chain", expiry=FRIDAYS[1])
    assert ({row.expiry for row in rows}, len(yahoo.asked(ROUTE))) == ({FRIDAYS[1]}, 2)
    calls, puts = rows[::2], rows[1::2]
    near = [row for row in rows if abs(row.strike / row.price - 1) < 0.03]
    assert [row.implied_volatility for row in near] == pytest.approx([25] * len(near), abs=0.5)
    assert (calls[0].implied_volatility, puts[0].bid, puts[0].implied_volatility) == (None, None, None)
    call, put = calls[22], puts[22]
    (said,) = desk.forecast("AAPL", horizon=7, price=call.strike)
    assert (call.p_in_the_money, put.p_in_the_money) == pytest.approx(
        (said.p_beyond, 1 - said.p_beyond), abs=0.01
    )
    assert (calls[0].p_in_the_money, calls[0].p_in_the_money_over, puts[0].p_in_the_money_under) == (
        None,
        0.975,
        0.025,
    )
    far = desk.options("AAPL", view="chain", expiry=FRIDAYS[-1])[40]
    assert far.bid and far.p_in_the_money is far.p_in_the_money_under is far.p_in_the_money_over is None


def test_a_chain_without_bids_gives_no_figure(desk, listing):
    listing.volatility = 0
    rows, chain = desk.options("AAPL"), desk.options("AAPL", view="chain")
    assert {(row.straddle, row.implied_move) for row in rows} == {(None, None)}
    assert {(row.bid, row.ask, row.open_interest, row.implied_volatility) for row in chain} == {(None,) * 4}
    assert rows[0].model_move and "has no bids" in rows.notes[0]
    listing.volatility = 0.25
    assert desk.options("AAPL")[0].straddle


def test_the_last_chain_with_bids_stays_beside_the_models_move_of_its_own_time(desk, listing, clock):
    good, before = desk.options("AAPL"), desk.options("AAPL", view="chain")
    listing.volatility = 0
    next_day(listing, clock, 1.02)
    kept, after = desk.options("AAPL"), desk.options("AAPL", view="chain")
    for old, new in zip(good, kept, strict=True):
        assert (new.straddle, new.price_time, new.horizon, new.stale) == (
            old.straddle,
            old.price_time,
            old.horizon,
            True,
        )
        assert new.model_move == pytest.approx(old.model_move, abs=1e-3)
    assert "using the last that had, of 2025-10-29 20:00 UTC" in kept.notes[0]
    # A chance is always from the price now.
    assert after[40].bid == before[40].bid and after[40].p_in_the_money > before[40].p_in_the_money + 0.2


def test_in_a_session_the_models_move_is_of_the_time_that_is_left(desk, listing, clock):
    whole_days = desk.options("AAPL")[0].model_move
    next_day(listing, clock, hours=20)
    listing.open = True
    listing.quote["regularMarketTime"] = int(clock.time.timestamp())
    row = desk.options("AAPL")[0]
    assert (row.horizon, row.stale) == (2, False)
    assert 0.6 < row.model_move / whole_days < 0.85


@pytest.mark.parametrize(
    "answer", [(500, ""), (401, "no"), (200, "<html>"), (200, {"optionChain": {"result": []}})]
)
def test_a_failure_leaves_the_stored_chains_and_says_why(desk, yahoo, clock, answer):
    yahoo.answers[ROUTE] = answer
    failed = desk.options("AAPL")
    assert not failed and "Yahoo" in failed.failures[0].message and len(yahoo.asked(ROUTE)) <= 2
    del yahoo.answers[ROUTE]
    clock.time += timedelta(hours=1)
    good = desk.options("AAPL")
    yahoo.answers[ROUTE] = answer
    clock.time += timedelta(hours=1)
    kept = desk.options("AAPL")
    assert [(row.straddle, row.stale) for row in kept] == [(row.straddle, True) for row in good]
    assert "using what is stored" in kept.notes[-1]


def test_one_expirys_failure_spares_the_others(desk, yahoo):
    yahoo.answers["date=1762473600"] = (500, "")
    rows = desk.options("AAPL")
    assert [row.straddle is None for row in rows] == [False, True] + [False] * 6
    assert "server error" in rows.notes[-1]


def test_an_expiry_goes_at_its_close_and_a_chain_at_a_split(desk, yahoo, listing, clock):
    desk.options("AAPL")
    yahoo.answers[ROUTE] = (500, "")
    clock.time += timedelta(days=2)
    assert [row.expiry for row in desk.options("AAPL")] == FRIDAYS[1:]
    listing.bars[["open", "high", "low", "close"]] /= 4
    next_day(listing, clock, hours=1)
    listing.splits = {listing.bars.index[-1]: 4}
    assert not desk.options("AAPL")


def test_requests_keep_to_the_budget_and_a_tight_loop_makes_none(desk, yahoo, clock):
    context = desk._engine.context
    desk.options("AAPL")
    yahoo.requests.clear()
    assert not desk.options("AAPL")[0].stale and not yahoo.asked(ROUTE)
    clock.time += timedelta(minutes=30)
    context.settings = replace(context.settings, network=replace(context.settings.network, budget=10))
    rows = desk.options("AAPL")
    assert len(yahoo.asked(ROUTE)) == 1
    assert [row.stale for row in rows] == [False] + [True] * 7 and "budget" in rows.notes[-1]


def test_the_app_asks_only_for_what_is_in_view_the_chosen_expiry_first(desk, yahoo, clock):
    job = OptionsJob(desk._engine)

    def asked(focus):
        yahoo.requests.clear()
        while job.step(focus, no_note).changed:
            pass
        return [address.partition("date=")[2][:10] for address in yahoo.asked(ROUTE)]

    assert asked(Focus("AAPL", [])) == []
    assert len(asked(Focus("AAPL", [], expiry=date.min))) == len(FRIDAYS)
    clock.time += timedelta(minutes=6)
    assert asked(Focus("AAPL", [], expiry=FRIDAYS[1])) == ["1762473600"]
    assert (asked(Focus("NONE", [], expiry=date.min)), asked(Focus("NONE", [], expiry=date.min))) == (
        [""],
        [],
    )


def test_a_typed_premium_needs_no_chain(stocktui):
    def run(line):
        return stocktui("options", "AAPL", "--demo", "--format", "json", *line.split())

    assert (run("").code, "the sample has no option chains" in run("").err) == (1, True)
    (row,) = run("--premium 4.5 --expiry 2023-09-29").rows
    assert (row["straddle"], row["horizon"], row["typed"]) == (4.5, 6, True)
    assert row["implied_move"] == pytest.approx(450 / 173.93, abs=1e-3) and 2 < row["model_move"] < 4
    (far,) = run("--premium 20 --expiry 2024-01-19").rows
    assert (far["model_move"], far["earnings"]) == (None, True)
    for line, words in {
        "--premium 4.5": "needs --expiry",
        "--premium 0 --expiry 2023-09-29": "above 0",
        "--premium nan --expiry 2023-09-29": "above 0",
        "--premium 450 --expiry 2023-09-29": "not for a contract",
        "--premium 4.5 --expiry 2023-09-15": "has passed",
        "--premium 4.5 --expiry 9999-12-31": "ten years",
        "--expiry friday": "--expiry",
    }.items():
        result = run(line)
        assert (result.code, words in result.err) == (2, True), result.err


def test_no_options_and_no_such_expiry(desk, yahoo):
    yahoo.listings["MSFT"].expiries = []
    assert "Yahoo lists no options on it" in desk.options("MSFT").failures[0].message
    assert desk.options("NOPE").failures[0].message.endswith("Yahoo has no 1d prices for it")
    (failure,) = desk.options("AAPL", expiry="2025-11-08").failures
    assert "the nearest days are 2025-10-31, 2025-11-07, 2025-11-14" in failure.message


def test_a_symbol_without_a_forecast_still_has_its_straddles(desk, listing):
    listing.bars = listing.bars.tail(3)
    rows = desk.options("AAPL")
    assert rows[0].straddle and rows[0].model_move is None and "no forecast" in rows.notes[-1]


figures = st.none() | st.floats() | st.integers(-5, 300) | st.text(max_size=2)
contracts = st.lists(
    st.fixed_dictionaries(
        {"strike": figures}, optional=dict.fromkeys(("bid", "ask", "openInterest"), figures)
    )
)


@given(contracts, contracts)
def test_whatever_a_chain_holds_its_figures_are_sound(calls, puts):
    quote = {"regularMarketPrice": 100, "regularMarketTime": EVENING.timestamp()}
    options = {"expirationDate": 1761868800, "calls": calls, "puts": puts}
    answer = {
        "optionChain": {"result": [{"expirationDates": [1761868800], "quote": quote, "options": [options]}]}
    }
    chain = read_options("X", answer, EVENING).chain
    assert all(0 < each.bid <= each.ask for each in chain.calls + chain.puts if each.bid is not None)
    assert [each.strike for each in chain.calls] == sorted({each.strike for each in chain.calls})
    for side in ("call", "put"):
        assert all(
            each is None or 0 < each < 20 for each in chain.implied_volatilities(side, EVENING + timedelta(2))
        )


@pytest.fixture
def recorded(real_data, yahoo, listing):
    """Serves a recording for every expiry, with Apple's real bars up to its day."""

    def serve(name, last_day):
        body = (real_data / "responses" / f"options_AAPL_{name}.json").read_text()
        result = json.loads(body)["optionChain"]["result"][0]
        bars = pd.read_csv(real_data / "prices" / "core" / "AAPL.csv", index_col="date", parse_dates=True)
        listing.bars, listing.quote = bars.loc[:last_day, listing.bars.columns].tail(900), result["quote"]
        yahoo.answers[ROUTE] = (200, body)
        return result["options"][0]

    return serve


def test_the_recorded_chain_of_the_evening_before_a_report(desk, recorded):
    sent = recorded("after_close", "2025-10-29")
    first, *later = desk.options("AAPL")
    assert (first.expiry, first.strike, first.straddle, first.earnings) == (
        date(2025, 10, 31),
        270,
        9.9,
        True,
    )
    assert first.implied_move == pytest.approx(3.6707, abs=1e-4) and 2 < first.model_move < 5
    assert (len(later), {row.straddle for row in later}) == (19, {None})
    chain = {(row.type, row.strike): row for row in desk.options("AAPL", view="chain")}
    assert len(chain) == 112
    for theirs in (each for each in sent["calls"] if 260 <= each["strike"] <= 290):
        ours = chain["call", theirs["strike"]]
        assert (ours.bid, ours.ask, ours.open_interest) == (
            theirs["bid"],
            theirs["ask"],
            theirs["openInterest"],
        )
        assert ours.implied_volatility == pytest.approx(100 * theirs["impliedVolatility"], abs=3)
    assert chain["call", 185].implied_volatility is None  # Yahoo says 50%.


def test_the_recorded_chain_from_before_the_open(desk, recorded, clock):
    recorded("premarket_zeros", "2025-02-21")
    clock.time = datetime(2025, 2, 24, 9, 24, tzinfo=UTC)
    first, chain = desk.options("AAPL")[0], desk.options("AAPL", view="chain")
    assert (first.expiry, first.strike, first.straddle, first.implied_move) == (
        date(2025, 2, 28),
        245,
        None,
        None,
    )
    assert first.horizon == 5 and len(chain) == 102
    assert {(row.bid, row.ask, row.open_interest, row.implied_volatility) for row in chain} == {(None,) * 4}

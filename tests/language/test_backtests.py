"""Backtests of rules and of a model's calls."""

from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import stocktui as package
from stocktui.engine.analysis import backtest
from stocktui.engine.market.bars import Bars
from tests.replay import Listing, walk

TREND = "close > sma(50) and sma(50) > sma(200)"


@pytest.fixture
def desk():
    with package.open(demo=True) as opened:
        yield opened


def by_hand(frame, wanted, cost):
    """Cash and shares, a bar at a time."""
    cash, shares, trades, equity = 1.0, 0.0, 0, [1.0]
    for signal, bar in zip(wanted, frame[1:].itertuples(), strict=False):
        dividend = shares * bar.dividend
        if signal and not shares:
            cash, shares, trades = 0.0, cash / (bar.open * (1 + cost)), trades + 1
        elif shares and not signal:
            cash, shares = shares * bar.open * (1 - cost), 0.0
        cash, shares = (cash, shares + dividend / bar.close) if shares else (cash + dividend, 0.0)
        equity.append(cash + shares * bar.close)
    return equity, trades


@given(st.lists(st.tuples(st.booleans(), st.sampled_from([0, 0, 1.5])), min_size=2, max_size=30))
def test_the_equity_is_that_of_cash_and_shares(days):
    wanted, dividends = map(np.array, zip(*days, strict=True))
    frame = walk(len(days)).assign(dividend=dividends)
    test = backtest.simulate(Bars.of("X", "1d", frame.index, **frame), wanted, 0.3)
    equity, trades = by_hand(frame, wanted, 0.003)
    assert test.equity == pytest.approx(equity)
    assert test.hold == pytest.approx(by_hand(frame, [True] * len(days), 0.003)[0])
    assert len(test.trades()) == trades
    assert np.prod([1 + trade.return_pct / 100 for trade in test.trades()]) == pytest.approx(equity[-1])


def test_the_figures_are_those_of_three_other_backtesters(desk, real_data):
    files = [real_data / "prices" / "universe" / f"{name}.csv.gz" for name in ("AAPL", "MSFT", "XOM")]
    rows = desk.backtest(*files, rule=TREND, start="2015-01-01", end="2024-12-31")
    assert [row.total_return for row in rows] == pytest.approx([203.395465, 52.935400, -3.153668], abs=1e-6)
    assert [row.trades for row in rows] == [63, 89, 46]


def test_averages_use_earlier_bars_and_the_first_bar_is_flat(desk):
    options = {"rule": "sma(200) > 0", "start": "2020-01-01", "end": "2020-12-31"}
    (row,), (trade,) = desk.backtest("AAPL", **options), desk.backtest("AAPL", **options, view="trades")
    assert (row.first, trade.entry_date, trade.still_open) == (date(2020, 1, 2), date(2020, 1, 3), True)
    assert (row.total_return, row.verdict) == (row.hold_return, "the same as holding")
    equity = desk.backtest("AAPL", **options, view="equity")
    assert (min(each.drawdown for each in equity), equity[0].equity) == (row.max_drawdown, 1)
    assert "only survivors" in equity.notes[-1]


def test_an_exit_holds_from_one_cross_to_the_other(desk):
    crosses = {"rule": "crosses_above(close, sma(20))", "exit": "crosses_below(close, sma(20))"}
    crossing = desk.backtest("NVDA", **crosses, view="trades")
    assert crossing[-50:] == desk.backtest("NVDA", rule="close > sma(20)", view="trades")[-50:]


def test_a_fetched_symbols_dividends_count(stocktui, yahoo):
    flat = walk(60).assign(open=100.0, high=100.0, low=100.0, close=100.0)
    yahoo.listings["AAPL"] = Listing(flat, dividends={flat.index[30]: 2.0})
    (row,) = stocktui("backtest", "AAPL", "--rule", "close > 0", "--cost", "0", "--format", "json").rows
    assert (row["total_return"], row["dividends"]) == (pytest.approx(2), True)


def test_only_a_real_lead_is_told_from_noise():
    frame = walk(1500)
    bars, chance = Bars.of("X", "1d", frame.index, **frame), np.random.default_rng(0)
    foresight = (frame.close > frame.open).shift(-1, fill_value=False).to_numpy()
    assert backtest.verdict(backtest.simulate(bars, foresight).advantage)[1] == "better than holding"
    tosses = [backtest.simulate(bars, np.repeat(chance.random(75) < 0.5, 20), 0) for _ in range(40)]
    assert sum("noise" in backtest.verdict(test.advantage)[1] for test in tosses) >= 36


def test_a_models_calls_count_only_after_its_cut_off(desk):
    cutoff = date.fromisoformat(desk.models_show("quantile-lstm")[0].cutoff[:10])
    rows = desk.backtest("AAPL", model="quantile-lstm", start="2015-01-01")
    assert 0 < (rows[0].first - cutoff).days < 6
    assert "only bars after" in rows.notes[0]
    early = desk.backtest("AAPL", model="quantile-lstm", end=cutoff)
    assert (len(early), "cut-off" in early.failures[0].message) == (0, True)


@pytest.mark.parametrize(
    ("arguments", "code", "said"),
    [
        (["--rule", "news_score > 0"], 2, "--rule: news_score has no history"),
        ([], 2, "either a --rule or a --model"),
        (["--rule", TREND, "--cost", "nan"], 2, "--cost takes"),
        (["--model", "nope"], 2, "no model is called nope"),
        (["--rule", TREND, "--start", "2030-01-01"], 1, "no finished bars in those dates"),
        (["--rule", "close > sma(4000)"], 0, "lacks a value on every bar"),
    ],
)
def test_what_cannot_be_tested_is_said(stocktui, arguments, code, said):
    result = stocktui("backtest", "AAPL", *arguments, "--demo")
    assert (result.code, said in result.err) == (code, True), result.err


def test_the_table_has_the_charts_for_one_symbol_and_a_verdict_for_several(stocktui):
    one, several = (stocktui("backtest", *names, "--rule", TREND, "--demo") for names in (["AAPL"], []))
    assert all(words in one.out for words in ("What 1 became", "Drawdown", "profit factor", "Bought"))
    assert (len(several.out.splitlines()), "Taken together" in several.err) == (7, True)

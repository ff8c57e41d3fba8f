"""What expressions compute, and what is refused."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stocktui.engine.analysis.evaluation import evaluate
from stocktui.engine.analysis.expressions import read_condition, read_expression
from stocktui.engine.analysis.panel import Panel
from stocktui.engine.analysis.screener import bars_needed, last_values
from stocktui.engine.analysis.vocabulary import TERMS, completions
from stocktui.engine.market.bars import Bars
from stocktui.errors import UsageError
from tests.replay import walk

FRAME, MARKET = walk(1500, seed=3, end="2024-12-31"), walk(1500, seed=4, end="2024-12-31")
OF_BARS = [
    term.usage.replace("[, x]", "").replace("(n", "(9").replace("a, b", "close, sma(5)").replace("(x", "(gap")
    for term in TERMS.values()
    if not term.now_only
]


def bars_of(frame):
    return Bars.of("X", "1d", frame.index, **frame)


def values(text, frame=FRAME):
    return evaluate([read_expression(text)], Panel([bars_of(frame)], bars_of(MARKET)))[0][0]


def smoothed(series, length, weight):
    """By the textbook: the mean of the first `length`, then one step at a time."""
    known = series.dropna()
    seeded = pd.concat([known[:length].expanding().mean()[-1:], known[length:]])
    return seeded.ewm(alpha=weight, adjust=False).mean().reindex(series.index)


def reference(text):
    close, before = FRAME.close, FRAME.close.shift()
    gain, loss = (smoothed((sign * close.diff()).clip(lower=0), 14, 1 / 14) for sign in (1, -1))
    ranges = pd.concat(
        [FRAME.high - FRAME.low, (FRAME.high - before).abs(), (FRAME.low - before).abs()], axis=1
    )
    a_year_in = FRAME.index >= FRAME.index[0] + pd.Timedelta(days=365)
    return {
        "sma(50)": close.rolling(50).mean(),
        "sma(7, volume)": FRAME.volume.rolling(7).mean(),
        "ema(2)": smoothed(close, 2, 2 / 3),
        "ema(20)": smoothed(close, 20, 2 / 21),
        "rsi(14)": 100 - 100 / (1 + gain / loss),
        "atr(14)": smoothed(ranges.max(axis=1), 14, 1 / 14),
        "change(5)": 100 * close.pct_change(5),
        "ago(1, highest(20))": FRAME.high.rolling(20).max().shift(),
        "from_high": (100 * (close / FRAME.high.rolling("365D").max() - 1)).where(a_year_in),
        "from_low": (100 * (close / FRAME.low.rolling("365D").min() - 1)).where(a_year_in),
        "relative_volume": FRAME.volume / FRAME.volume.rolling(20).mean().shift(),
        "strength(60)": 100 * (close.pct_change(60) - MARKET.close.pct_change(60)),
        "-2 * (high - low) / close + 1": -2 * (FRAME.high - FRAME.low) / close + 1,
    }[text]


@pytest.mark.parametrize(
    "text",
    [
        *("sma(50)", "sma(7, volume)", "ema(2)", "ema(20)", "rsi(14)", "atr(14)", "change(5)", "from_high"),
        *(
            "from_low",
            "ago(1, highest(20))",
            "relative_volume",
            "strength(60)",
            "-2 * (high - low) / close + 1",
        ),
    ],
)
def test_a_metric_is_the_textbooks(text):
    np.testing.assert_allclose(values(text), reference(text), rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 < close <= 3", [0, 1, 1, 0, 0]),
        ("sma(3) > 2", [None, None, 0, 1, 1]),
        ("not sma(3) > 2", [None, None, 1, 0, 0]),
        ("sma(3) != 2", [None, None, 0, 1, 1]),
        ("sma(3) > 2 or close == 1", [1, None, 0, 1, 1]),
        ("not (sma(3) > 2 and close > 1)", [1, None, 1, 0, 1]),
        ("1 / (close - 2) > 0", [0, None, 1, 1, 0]),
        ("crosses_above(close, 2)", [None, 0, 1, 0, 0]),
        ("CROSSES_BELOW(Close, 2) AND 1 > 0", [None, 0, 0, 0, 1]),
    ],
)
def test_logic_leaves_a_missing_value_open(text, expected):
    frame = FRAME[:5].assign(close=[1.0, 2, 3, 4, 1])
    assert [None if each != each else each for each in values(text, frame)] == expected


def test_a_flat_price_is_not_above_its_own_averages():
    flat = FRAME.assign(close=0.1)
    assert not (values("close != sma(7) or close != ema(7) or rsi(14) != 50", flat) == 1).any()


@given(st.sampled_from(OF_BARS), st.integers(1, len(FRAME)))
def test_no_value_depends_on_a_later_bar(text, count):
    np.testing.assert_array_equal(values(text, FRAME[:count]), values(text)[:count])


@pytest.mark.parametrize("text", [*OF_BARS, "ema(30, rsi(20))"])
def test_the_bars_that_a_screen_reads_give_the_whole_historys_value(text):
    expression = read_expression(text)
    frames = [FRAME, FRAME[:3], MARKET[:700]]
    tails = [bars_of(frame[-bars_needed([expression]) :]) for frame in frames]
    found = last_values([expression], tails, bars_of(MARKET))[0, :, 0]
    np.testing.assert_allclose(found, [values(text, frame)[-1] for frame in frames], rtol=1e-7, atol=1e-7)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("rsi(14) < 30 and clse > 5", "did you mean close? At character 18: rsi(14) < 30 and [clse] > 5"),
        ("close > ma200", "did you mean sma(200)?"),
        ("mood > 0", "did you mean news_score?"),
        ("rsi < 30", "write rsi(n), as in rsi(14)"),
        ("sma(0) > 1", "sma([0])"),
        ("sma(2.5) > 1", "whole number"),
        ("sma(close, 20) > 1", "sma([close], 20)"),
        ("change(5) > 5%", "5[%]"),
        ("volume > 2M", "[2m]"),
        ("volume > 1,000", "without commas"),
        ("close = 5", "write =="),
        ("rsi(14) below 30", "< for below. At character 9: rsi(14) [below] 30"),
        ("close crosses above sma(50)", "write crosses_above(a, b)"),
        ("close > 1 && open > 1", "write 'and'"),
        ("(close > 5", "[(]close"),
        ("close >", "missing at the end"),
        ("close > 1 and volume", "[volume]"),
        ("rsi(14)", "is a number"),
        ("crosses_above(unusual, 1)", "unusual has no history"),
        ("", "write an expression"),
        ("close > 1" + " and close > 1" * 40, "at most 500 characters"),
        ("-" * 400 + "1 > 0", "operations deep"),
        ("(" * 240 + "1" + ")" * 240, "too many parentheses"),
        ("close.real > 0", "cannot do this"),
        ("9 ** 9 ** 9 > 0", "cannot do this"),
        ("1e999 > 0", "too large"),
        ("open('notes', 'w')", "only numbers"),
        ("print(1) > 0", "nothing is called 'print'"),
        ("sma(n=3) > 0", "write =="),
        ("(1 if close else 2) > 0", "cannot do this"),
    ],
)
def test_a_mistake_is_pointed_at(text, said):
    with pytest.raises(UsageError) as raised:
        read_condition(text)
    assert said in str(raised.value)


@given(
    st.lists(
        st.sampled_from([*"()<>=+-*/,. 0", "é", "\0", "3", " and ", "not ", "sma(", "close"]), max_size=9
    )
)
def test_any_text_is_computed_or_refused(parts):
    try:
        expression = read_expression("".join(parts))
    except UsageError:
        return
    assert read_expression(expression.text).text == expression.text
    assert not np.isinf(values(expression.text, FRAME[:9])).any()


def test_completion_starts_with_the_names_that_begin_so():
    assert [term.name for term in completions("Vol")] == ["volume", "relative_volume"]
    assert [term.name for term in completions("moo")] == ["news_score"]


def test_the_manual_lists_every_term(request):
    manual = (request.config.rootpath / "docs" / "expressions.md").read_text()
    assert [name for name, term in TERMS.items() if f"`{term.usage}`" not in manual] == []

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stocktui.engine.features import indicators

ALL = [
    lambda close: indicators.moving_average(close, 10),
    indicators.bollinger,
    indicators.bollinger_position,
    indicators.rsi,
    indicators.macd,
]


def test_averages_and_bands_match_pandas(closes):
    close = closes(300)
    rolling = pd.Series(close).rolling(20)
    lower, middle, upper = indicators.bollinger(close)
    np.testing.assert_allclose(middle, rolling.mean())
    np.testing.assert_allclose(upper - lower, 4 * rolling.std(ddof=0))


def test_macd_settles_on_the_difference_of_two_exponential_averages(closes):
    close = pd.Series(closes(400))
    expected = close.ewm(span=12, adjust=False).mean() - close.ewm(span=26, adjust=False).mean()
    line, signal, histogram = indicators.macd(close.to_numpy())
    assert np.isnan(line).sum() == 25 and np.isnan(signal).sum() == 33
    np.testing.assert_allclose(line[300:], expected[300:], atol=1e-8)
    np.testing.assert_allclose(histogram[300:], (expected - expected.ewm(span=9).mean())[300:], atol=1e-8)


def test_rsi_starts_from_plain_means_and_then_smooths():
    close = np.cumsum([50.0, *[2, -1] * 7, 3])
    rsi = indicators.rsi(close)
    assert np.isnan(rsi[:14]).all()
    assert rsi[14:] == pytest.approx([100 * 14 / 21, 100 * (13 + 3) / (19.5 + 3)])


def test_a_flat_price_is_in_the_middle():
    flat = np.full(40, 0.1)
    assert indicators.rsi(flat)[-1] == 50
    assert indicators.bollinger_position(flat)[-1] == 0.5


@given(st.lists(st.floats(0.01, 1e5), max_size=60), st.integers(0, 60))
def test_later_bars_change_nothing(prices, cut):
    close = np.array(prices)
    for indicator in ALL:
        np.testing.assert_allclose(np.array(indicator(close))[..., :cut], indicator(close[:cut]), rtol=1e-6)

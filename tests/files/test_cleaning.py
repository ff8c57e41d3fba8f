from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from stocktui.engine.market.bars import PRICES, Bars
from stocktui.engine.market.cleaning import clean
from stocktui.engine.market.files import read_prices

NAN = np.nan
START = np.datetime64("2024-01-01")


def series(close, symbol="ACME.L", days=None, **columns):
    return Bars.of(symbol, "1d", START + np.array(days or range(len(close)), "m8[D]"), close=close, **columns)


def cleaned(bars, **options):
    """Also checks that the bars given are untouched, and that a second cleaning has nothing to do."""
    notes, again, before = [], [], bars.rows.tobytes()
    result = clean(bars, notes.append, **options)
    assert bars.rows.tobytes() == before
    assert clean(result, again.append, **options).rows.tobytes() == result.rows.tobytes()
    assert not again
    return result, notes


def test_one_bar_a_day_with_the_later_row_kept():
    volume = [4_616_400, 1, 4_441_207, NAN, NAN]
    bars, notes = cleaned(series([138.24, 137, 138.24, NAN, NAN], days=[1, 0, 1, 1, 2], volume=volume))
    assert (bars.close.tolist(), bars.volume.tolist()) == ([137, 138.24], [1, 4_441_207])
    assert notes == [
        "ACME.L: left out 2 rows with no close (the last on 2024-01-03)",
        "ACME.L: left out 1 row that a later one repeats (2024-01-02)",
    ]


def test_a_dividend_outlives_a_row_with_no_prices():
    bars, _ = cleaned(series([10, 0, 11, NAN], dividend=[0, 0.5, 0, 0.25]))
    assert (bars.close.tolist(), bars.dividend.tolist()) == ([10, 11], [0, 0.5])


def test_dropping_the_unfinished_bar_leaves_finished_ones():
    assert not clean(Bars("ACME", "1d", series([1, NAN]).rows, unfinished=True)).unfinished
    assert clean(Bars("ACME", "1d", series([NAN, 1]).rows, unfinished=True)).unfinished


def test_false_figures_become_missing():
    bars, notes = cleaned(series([10, 11], open=[0, 10], high=[np.inf, 12], volume=[0, 0]))
    assert np.isnan([bars.open[0], bars.high[0], *bars.volume]).all() and len(notes) == 1
    assert cleaned(series([10, 11], volume=[0, 5]))[0].volume.tolist() == [0, 5]


def test_the_range_is_widened_to_hold_the_close():
    bars, notes = cleaned(series([12, 8, 10], high=[11, 11, 9], low=[9, 9, 11]))
    assert (bars.close.tolist(), bars.high.tolist(), bars.low.tolist()) == (
        [12, 8, 10],
        [12, 11, 11],
        [9, 8, 9],
    )
    assert len(notes) == 1


@pytest.mark.parametrize("symbol", ["HSBA.L", "prices"])
@pytest.mark.parametrize(
    ("closes", "price", "right"),
    [
        ([612.2, 609.6, 5.854, 5.872, 5.73], None, [6.122, 6.096, 5.854, 5.872, 5.73]),
        ([612.2, 609.6, 5.854, 5.872, 5.73], 575, [612.2, 609.6, 585.4, 587.2, 573]),
        ([6.1, 6.0, 590, 580], None, [610, 600, 590, 580]),
        ([610, 6.0, 590, 5.8, 5.9, 600, 610], None, [610, 600, 590, 580, 590, 600, 610]),
        ([610, 600, 590, 5.8], None, [610, 600, 590, 580]),
        ([610, 600, 590, 5.8], 5.8, [6.1, 6, 5.9, 5.8]),
    ],
)
def test_a_switch_of_unit_is_repaired(symbol, closes, price, right):
    bars, notes = cleaned(series(closes, symbol, high=np.multiply(closes, 1.01), volume=100), price=price)
    assert bars.close == pytest.approx(right) and bars.high == pytest.approx(np.multiply(right, 1.01))
    assert (bars.volume == 100).all()
    assert len(notes) == 1 and "pence" in notes[0]


def test_one_figure_of_a_bar_can_be_in_the_other_unit():
    bars, notes = cleaned(series([600, 6.1, 620, 630], high=[605, 615, 625, 635], low=[595, 605, 6.15, 625]))
    assert bars.close == pytest.approx([600, 610, 620, 630]) and bars.low == pytest.approx(
        [595, 605, 615, 625]
    )
    assert bars.high.tolist() == [605, 615, 625, 635] and len(notes) == 1


@pytest.mark.parametrize(
    "bars",
    [
        series([600, 610, 30, 28, 29]),
        series(
            [600, 610, 6, 6.1], open=[600, 605, 590, 6], high=[605, 615, 595, 6.2], low=[595, 600, 5, 5.9]
        ),
        series([600, 610, 6, 6.1], volume=[100, 120, 9000, 5000]),
        series([60, 61, 0.6, 0.3, 0.45], "ACME"),
        series([60, 61, 0.6, 0.61], "LUNA-USD"),
        series([0.1, 0.1, 10, 10.2], volume=[9000, 8000, 150, 90]),
        series([0.5, 0.5, 10, 10.2]),
        series([0.0001, 0.01, 0.0001, 0.0001], "ACME"),
        series([18.27, -37.63, 10.01], "CL=F", open=[20, 17.73, -14], low=[17.31, -40.32, -16.74]),
    ],
)
def test_a_real_move_stays(bars):
    result, notes = cleaned(bars)
    assert result.rows.tobytes() == bars.rows.tobytes() and not notes


@pytest.mark.parametrize("ratio", [4, 1.5, 0.1, 100, 0.01])
def test_a_listed_split_is_applied_only_if_the_vendor_has_not(ratio):
    right, splits = [125.01, 124.81, 129.04], [(date(2024, 1, 3), ratio), (date(2025, 1, 1), 2)]
    factors = np.array([ratio, ratio, 1])
    bars, notes = cleaned(series(right * factors, volume=600 / factors, dividend=factors), splits=splits)
    assert bars.close == pytest.approx(right) and bars.volume == pytest.approx(600)
    assert bars.dividend == pytest.approx(1)
    assert len(notes) == 1 and "split" in notes[0]
    bars, notes = cleaned(series(right), splits=splits)
    assert bars.close.tolist() == right and not notes


def test_a_fall_on_the_day_of_an_applied_split_stays():
    assert not cleaned(series([100, 100, 70]), splits=[(date(2024, 1, 3), 2)])[1]


@given(st.lists(st.tuples(st.floats(-0.1, 0.1), st.booleans()), min_size=1, max_size=40))
def test_any_mix_of_two_units_gives_back_the_true_prices(steps):
    moves, in_pounds = np.array(steps).T
    true = 500 * np.exp(np.cumsum(moves))
    mixed = true / 100**in_pounds
    bars, _ = cleaned(series(mixed, low=mixed * 0.99), price=true[-1])
    assert bars.close == pytest.approx(true) and bars.low == pytest.approx(true * 0.99)


FIGURE = st.sampled_from([NAN, np.inf, 0, -3, 9, 10, 11, 25])


@given(st.lists(st.tuples(st.integers(0, 9), FIGURE, FIGURE, FIGURE, FIGURE, FIGURE), max_size=12))
def test_whatever_comes_in_what_comes_out_is_sound(rows):
    days, *figures = np.array(rows).reshape(-1, 6).T
    columns = dict(zip((*PRICES, "volume"), figures, strict=True))
    bars, _ = cleaned(Bars.of("ACME.L", "1d", START + days.astype(int).astype("m8[D]"), **columns))
    assert (np.diff(bars.days).astype(int) > 0).all()
    assert np.isfinite(bars.close).all() and bars.close.all()
    assert not ((bars.close > bars.high) | (bars.close < bars.low) | (bars.volume < 0)).any()


def test_real_series_keep_every_close(real_data):
    paths = [*real_data.glob("prices/unusual/*"), *real_data.glob("prices/core/*")]
    assert len(paths) >= 20
    for path in paths:
        (bars,) = read_prices(path)
        result, notes = cleaned(bars)
        assert result.close.tolist() == bars.close.tolist()
        assert all("widened" in note for note in notes)

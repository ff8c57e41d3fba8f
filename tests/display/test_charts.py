from datetime import UTC, datetime, timedelta
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from stocktui.display import numbers, ticks
from stocktui.display.chart import Chart
from stocktui.display.layers import Band, Candles, Columns, Label, Line, Points
from stocktui.display.look import Look, direction
from stocktui.display.prices import PriceChart
from stocktui.display.tables import fit, width_of, wrap
from stocktui.display.view import RANGES, ChartView, study_choices
from stocktui.engine.analysis.charts import price_series
from stocktui.engine.market.bars import Bars

VALUES = st.lists(st.floats(-1e9, 1e9) | st.sampled_from([np.nan, np.inf, 0.0, 1e-9]), max_size=40)
LOOKS = st.builds(Look, st.sampled_from(["dark", "terminal"]), st.sampled_from(["braille", "block", "ascii"]))


def text(lines):
    return ["".join(segment.text for segment in line) for line in lines]


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@given(VALUES, st.integers(0, 90), st.integers(0, 20), LOOKS, st.booleans())
def test_any_numbers_at_any_size_stay_inside_the_frame(values, width, height, look, log):
    y = np.array(values)
    layers = [
        Band(y - 1, y + 1),
        Columns(y),
        Line(y, label="a"),
        Points(y, mark="×"),
        Candles(y, y + 1, y - 1, y),
        Label(0, 1, "here"),
    ]
    lines = text(Chart(layers, look=look, log=log).lines(width, height))
    assert len(lines) <= height
    assert all(cell_len(line) == width for line in lines)
    assert look.glyphs != "ascii" or all(line.isascii() for line in lines)


@given(
    st.lists(st.floats(-50, 1e6).filter(lambda value: abs(value) > 1e-6), min_size=1, max_size=70),
    st.sampled_from(list(RANGES)),
    st.booleans(),
    st.none() | st.integers(0, 99),
    st.integers(0, 130),
    st.integers(0, 45),
)
def test_any_closes_can_be_charted_with_every_study(closes, span, candles, cursor, width, height):
    view = ChartView(
        span, candles, frozenset(study_choices(["ema2", "ma3", "ma999"])), log=candles, cursor=cursor
    )
    bars = Bars.of("X", view.interval, np.arange(len(closes)).astype("M8[D]"), close=closes)
    lines = text(
        PriceChart(price_series(bars, view.span, view.studies, "UTC"), view).lines(
            width, height, Look("dark")
        )
    )
    assert len(lines) <= height
    assert all(cell_len(line) == width for line in lines)


def test_a_long_average_has_its_true_value_from_the_first_bar_in_view():
    closes = np.arange(1.0, 1201)
    bars = Bars.of("X", "1d", np.arange(len(closes)).astype("M8[D]"), close=closes)
    series = price_series(bars, 31, ["ma999", "ema200"], "UTC")
    assert series.studies["ma999"][0] == pytest.approx(series.bars.close - 499)
    assert series.studies["ema200"][0] == pytest.approx(series.bars.close - 99.5)


def test_a_line_is_drawn_where_the_axis_says():
    lines = text(Chart([Line([0, 0, 100, 100])], look=Look(glyphs="ascii"), x_axis=False).lines(35, 5))
    assert lines[0].startswith(" " * 15)
    assert lines[0].endswith("*" * 10 + "| 100")
    assert lines[-1].startswith("*" * 10)
    assert lines[-1].endswith(" " * 15 + "| 0  ")


@given(st.floats(-1e6, 1e6), st.floats(1e-4, 1e6), st.integers(2, 10))
def test_ticks_are_round_and_evenly_spaced(low, span, most):
    marks = ticks.numbers(low, low + span, most)
    assert 2 <= len(marks) <= max(most + 1, 5)
    assert all(
        float(label.replace(",", "")) == pytest.approx(value, abs=span / 1e3) for value, label in marks
    )
    for (first, _), (second, _) in pairwise(marks):
        assert f"{second - first:.2e}"[:4] in ("1.00", "2.00", "2.50", "5.00")


def test_dates_are_ticked_on_bars_so_weekends_leave_no_gap():
    days = np.arange("2023-11-01", "2024-02-20", dtype="M8[D]")
    assert ticks.dates(days[np.is_busday(days)], 5) == [(22, "Dec"), (43, "2024"), (66, "Feb")]


@given(st.text(st.sampled_from("ab 苹🚀"), max_size=60), st.integers(2, 30))
def test_wide_characters_keep_columns_aligned(title, width):
    assert width_of(fit(title, width)) == width
    assert "".join(part for line in wrap(title, width) for part, _ in line).replace(" ", "") == title.replace(
        " ", ""
    )


def test_missing_is_a_dash_and_small_prices_keep_their_figures():
    now = datetime.now(UTC)
    assert {numbers.price(None), numbers.price(np.nan), numbers.change(None), numbers.volume(np.nan)} == {"–"}
    assert [numbers.price(value) for value in (1234.5, 1.0842, 0.00001153, -37.63)] == [
        "1,234.50",
        "1.0842",
        "0.00001153",
        "-37.63",
    ]
    assert (
        numbers.change(-0.001),
        numbers.volume(27_290_000),
        numbers.age(now - timedelta(hours=50), now),
    ) == ("+0.00%", "27.3M", "2d")


@given(st.floats(-1, 1), st.sampled_from([1, 2]))
def test_a_changes_colour_agrees_with_its_sign_as_written(change, places):
    written = float(numbers.change(change, places).removesuffix("%"))
    assert direction(change, places) == direction(written)

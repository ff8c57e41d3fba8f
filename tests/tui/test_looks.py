import pytest

from stocktui.tui.launch import build
from tests.tui.conftest import Trader


@pytest.mark.parametrize(
    ("display", "size", "keys"),
    [
        ('theme = "dark"', (80, 24), ()),
        ('theme = "light"\nglyphs = "block"', (120, 30), ("c",)),
        ('glyphs = "ascii"', (80, 24), ("2",)),
    ],
    ids=["dark", "light-candles", "ascii-forecast"],
)
def test_looks(snap_compare, home, display, size, keys):
    # With a baseline and VADER, these change only when the screens do.
    (home / "config.toml").write_text(
        f'[forecast]\nmodel = "ewma"\n[news]\nscorer = "vader"\n[display]\n{display}\n'
    )

    async def arrive(pilot):
        trader = Trader(pilot)
        await trader.until(lambda: all(row.current_forecast for row in trader.app.state.rows))
        await trader.press(*keys)
        await trader.sees("held")
        await trader.settled()

    assert snap_compare(build("demo"), terminal_size=size, run_before=arrive)


async def test_without_colour_the_fan_is_shaded_with_characters(opened, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    async with opened("demo") as trader:
        await trader.sees("▒▒▒", "▸AAPL", "-0.89%")
        colours = {
            segment.style.color for line in trader.app.screen._compositor.render_strips() for segment in line
        }
        assert all(colour is None or colour.is_default for colour in colours)

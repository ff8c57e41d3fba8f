"""Why the app has a palette of its own: keys that arrive at once, as they do over a slow link."""

import pytest
from textual import events
from textual.app import App, ScreenStackError
from textual.command import Hit, Provider

ENTER_TWICE = ("ctrl+p", *"netflix", "enter", "enter")


def burst(app, keys):
    for key in keys:
        app.post_message(events.Key(key, key if len(key) == 1 else None))


async def test_textuals_palette_ends_the_app_on_a_burst():
    """If this stops raising, Textual's palette may be fit to replace ours."""

    class Symbols(Provider):
        async def search(self, query):
            yield Hit(1, "netflix", lambda: None)

    class Plain(App):
        COMMANDS = {Symbols}

    with pytest.raises(ScreenStackError):
        async with Plain().run_test() as pilot:
            burst(pilot.app, ENTER_TWICE)
            await pilot.pause(1)


async def test_ours_takes_the_same_burst(opened):
    async with opened("demo") as trader:
        burst(trader.app, ENTER_TWICE)
        await trader.until(lambda: trader.app.state.symbol == "NFLX")
        assert len(trader.app.screen_stack) == 1

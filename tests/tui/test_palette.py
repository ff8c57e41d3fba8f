"""The palette finds every feature, and takes keys that arrive at once, as they do over a slow link."""

from collections import defaultdict

import pytest
from textual import events
from textual.app import App, ScreenStackError
from textual.command import Hit, Provider

from stocktui.tui import keys
from stocktui.tui.pages import PAGES, every_binding

ENTER_TWICE = ("ctrl+p", *"netflix", "enter", "enter")


def burst(app, typed):
    for key in typed:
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


async def test_every_key_and_every_view_is_offered_on_every_screen(opened):
    in_dialogs = {binding.id for binding in (*keys.COMPANY, *keys.LIST)}
    wanted = {binding.tooltip for id, binding in every_binding().items() if id not in in_dialogs}
    wanted |= {view.about for page in PAGES.values() for view in page.views.values()}
    async with opened("demo") as trader:
        for page in PAGES.values():
            await trader.burst(page.digit, "ctrl+p")
            assert wanted <= {choice.words for choice in trader.app.screen.choices.items}
            await trader.burst("escape")
            assert list(trader.app.page.VIEWS) == list(page.views)


async def test_a_feature_opens_by_its_usual_name(opened):
    features = {
        "backtest": "[Backtest]",
        "position size": "[plan]",
        "lower stop": "Stop 167.00",
        "premium": "straddle's premium",
        "correlations": "[heatmap]",
        "realised": "[closed]",
        "returns over a shorter": "[performance]",
        "uptrend": "▸GOOG",
        "cancel the training": "nothing for that to act on",
    }
    async with opened("demo") as trader:
        for words, shown in features.items():
            await trader.burst("escape", "ctrl+p", *words, "enter")
            await trader.sees(shown)


def test_an_action_has_one_key_on_every_screen():
    found = defaultdict(set)
    for id, binding in every_binding().items():
        found[id.partition(".")[2]].add(binding.key.split(",")[0])
    # News has had `f` for its choice of stories since 0.1.0, and `/` for its search.
    assert {action: own for action, own in found.items() if len(own) > 1} == {"filter": {"slash", "f"}}


@pytest.mark.parametrize("screen", "02346")
async def test_the_card_and_an_alert_are_of_the_symbol_under_the_cursor(opened, screen):
    async with opened("demo") as trader:
        await trader.burst("j", screen, "d")
        await trader.sees("AMZN Amazon.com", "Internet Retail")
        await trader.burst("escape", "a")
        await trader.sees("Alert on AMZN")

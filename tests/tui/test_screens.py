import pytest

from stocktui.errors import UsageError
from stocktui.tui.launch import build

SCREENS = {
    "0": "Reports this week",
    "2": "80% range",
    "3": "Headline",
    "4": "Mean return",
    "5": "Press s to train",
    "6": "made-up portfolio",
    "7": "No alerts",
    "1": "MA50",
}


async def test_every_screen_survives_any_size(opened):
    async with opened("demo") as trader:
        for key, words in SCREENS.items():
            await trader.press(key)
            await trader.sees(words, "? help", "SAMPLE")
            for size in [(200, 60), (20, 6), (3, 2), (80, 24)]:
                await trader.pilot.resize_terminal(*size)
            await trader.sees(words)


async def test_every_screen_works_with_an_empty_list(opened, home):
    (home / "config.toml").write_text("[watch]\nsymbols = []\n")
    async with opened("offline") as trader:
        for key in SCREENS:
            await trader.press(key, "full_stop", "v", "j", "minus", "right_square_bracket", "x")
        await trader.sees("Main is empty. Press +")


async def test_the_forecast_screen_shows_odds_and_the_record(opened):
    async with opened("demo") as trader:
        await trader.press("2")
        await trader.sees("AAPL  173.93", "no edge", "held on")
        await trader.press("P")
        await trader.type("180")
        await trader.sees("Touch 180.00", "Close beyond")
        await trader.press("v")
        await trader.sees("garch", "Always up", seconds=60)
        await trader.press("v")
        await trader.sees("Issued")
        await trader.press("m", "down", "down", "enter")
        await trader.until(lambda: trader.app.page.subject.forecast.model == "ewma")


async def test_news_is_filtered_and_searched(opened):
    async with opened("demo") as trader:
        await trader.press("3", "w", "f", "f")
        await trader.sees("[bad]", "Amazon sinks")
        assert {headline.label for headline in trader.app.page.rows.items} == {"negative"}
        await trader.press("escape", "slash")
        await trader.type("threads")
        await trader.until(
            lambda: [headline.symbol for headline in trader.app.page.rows.items] == ["META"] * 2
        )


async def test_explore_has_every_view(opened):
    async with opened("demo") as trader:
        await trader.press("4")
        for words in (
            "AAPL daily return",
            "excess kurtosis",
            "Pairs of daily returns",
            "Correlation of daily returns",
        ):
            await trader.press("v")
            await trader.sees(words)
        await trader.press("p")
        await trader.sees("Correlation of prices")


async def test_a_model_is_trained_cancelled_compared_and_used(opened):
    async def edit(name, text):
        form = trader.app.page.view.form
        form.move([field.name for field in form.items].index(name))
        await trader.press("enter")
        await trader.type(text)

    async with opened("demo", (100, 30)) as trader:
        await trader.press("t", "m")
        await trader.sees("Press s to train")
        await edit("epochs", "many")
        await trader.sees("bad value for epochs")
        await trader.type("5000")
        for name, text in {"units": "4", "window": "5", "patience": "0"}.items():
            await trader.until(lambda: len(trader.app.screen_stack) == 1)
            await edit(name, text)
        await trader.until(lambda: len(trader.app.screen_stack) == 1)
        await trader.press("s")
        await trader.sees("Loss by epoch", "validation", "left", seconds=90)
        await trader.press("1")
        await trader.sees("MA50", "training")
        await trader.press("5", "escape")
        await trader.sees("Cancelled")
        await edit("epochs", "2")
        await trader.until(lambda: len(trader.app.screen_stack) == 1)
        await trader.press("s")
        await trader.sees("predicted", "RMSE", "no-change", seconds=90)
        await trader.press("u")
        await trader.sees("AAPL now uses")
        await trader.press("v")
        for name, text in {"windows": "3,5", "seeds": "0", "epochs": "1"}.items():
            trader.app.page.compare.change(name, text)
        await trader.press("s")
        await trader.sees("2 fits, by mape", "MAPE % by window", seconds=90)
        await trader.press("v")
        await trader.sees("Used by", "Trained on AAPL")
        await trader.press("1")
        await trader.sees("sentiment-lstm")


async def test_settings_apply_as_they_are_saved_and_a_bad_one_is_only_told(opened, home):
    async with opened("demo") as trader:
        await trader.sees("MA50")
        (home / "config.toml").write_text(
            '[display]\ntheme = "light"\nglyphs = "ascii"\n[keys]\n"chart.candles" = "z"\n'
        )
        await trader.until(lambda: trader.screen.isascii() and trader.app.theme == "light")
        await trader.press("c", "z", "question_mark")
        await trader.sees("z  ", "chart.candles")
        await trader.press("escape")
        assert trader.app.page.prices.view.candles
        (home / "config.toml").write_text('[display]\ntheme = "pink"\n')
        await trader.sees("display.theme")
        assert trader.app.theme == "light"


async def test_the_palette_runs_a_key_and_finds_a_symbol(opened):
    async with opened("demo") as trader:
        for text, words in (("netflix", "▸NFLX"), ("Go to News", "NFLX 24 h")):
            await trader.press("ctrl+p", *text, "enter")
            await trader.sees(words)


def test_an_unknown_binding_is_refused(home):
    (home / "config.toml").write_text('[keys]\n"watch.ad" = "n"\n')
    with pytest.raises(UsageError, match=r"keys\.watch\.ad"):
        build("demo")


async def test_a_chosen_key_is_taken_from_its_default_job_which_stays_in_the_palette(opened, home):
    (home / "config.toml").write_text('[keys]\n"watch.add" = "p"\n"app.page_alerts" = "s"\n')
    async with opened("demo") as trader:
        await trader.press("p")
        await trader.sees("Add")
        await trader.burst("escape", "ctrl+p", *"sort by a column", "enter")
        await trader.sees("Sort by")
        await trader.burst("escape", "s")
        assert trader.app.current_mode == "alerts"


def test_a_key_cannot_be_given_two_jobs(home):
    (home / "config.toml").write_text('[keys]\n"watch.add" = "q"\n')
    with pytest.raises(UsageError, match=r"both app\.quit and watch\.add"):
        build("demo")


async def test_among_the_whole_lists_headlines_the_chart_is_of_the_selected_ones_symbol(opened):
    async with opened("demo") as trader:
        await trader.press("3", "w")
        await trader.sees("Nvidia extends", "NVDA 410.17 at the close")
        await trader.press("j")
        await trader.sees("AMZN 129.33 at the close")

"""The Train screen around a run: cancelling, quitting, and whose result is in view."""

import pytest

from tests.news.test_backfill import stories


@pytest.fixture(autouse=True)
def small_recipe(home):
    with (home / "config.toml").open("a") as config:
        config.write("[training]\njobs = 1\n[recipes.sentiment-lstm]\n")
        config.write('network = "mlp"\nunits = [3]\nwindow = 5\nepochs = 1\n')


async def test_a_result_belongs_to_its_symbol_and_the_form_keeps_the_keys(opened, warm_children):
    async with opened("demo") as trader:
        await trader.burst(*"5s")
        await trader.sees("RMSE", seconds=120)
        await trader.burst("s", "escape", "j", "enter")
        await trader.sees("recipe: the model")
        await trader.burst("escape", "s")
        await trader.sees("RMSE", seconds=120)
        await trader.burst(*"1jtu")
        await trader.sees("AMZN", "Press s to train")
        assert trader.app.state.session.engine.saved_models.chosen() == {}

        await trader.burst(*"vvu-")
        await trader.sees("AAPL would lose it")
        await trader.burst("j", "enter")
        await trader.sees("AAPL now uses quantile-lstm")


async def test_a_run_that_ends_out_of_view_gives_back_its_memory(opened, warm_children, monkeypatch):
    kept = []
    monkeypatch.setattr(warm_children[0], "rest", lambda keep=0: kept.append(keep))
    async with opened("demo") as trader:
        await trader.burst(*"5s1")
        await trader.sees("Training has ended", seconds=120)
        await trader.until(lambda: kept[-2:] == [1, 0])


async def test_quitting_asks_and_cancelling_names_what_was_saved(opened):
    async with opened("demo") as trader:
        await trader.burst("5", "enter", *"AAPL,AMZN,GOOG,META,NFLX,NVDA", "enter", "s", "q")
        await trader.sees("A training is running")
        await trader.press("enter")
        panel = trader.app.page.single
        await trader.until(lambda: panel.progress.done, 120)
        await trader.press("escape")
        await trader.sees("Cancelled. Already saved:", "sentiment-lstm-AAPL", seconds=60)
        await trader.burst(*"sq")
        await trader.sees("A training is running")
        await trader.pilot.press("q")
        assert trader.app.return_code == 0


async def test_a_new_user_fetches_headlines_and_sees_whether_they_help(opened, yahoo, home, warm_children):
    with (home / "config.toml").open("a") as config:
        config.write('[news]\nscorer = "vader"\n')
    yahoo.listings["AAPL"].past_news = stories(365)
    async with opened() as trader:
        await trader.sees("AAPL", "Apple")
        await trader.press("5")
        await trader.sees("none of the 400 days", "Press b")
        assert "patience" not in trader.screen
        await trader.press("m")
        await trader.sees("as_published")
        await trader.press("m", "b")
        await trader.type("1y")
        await trader.sees("days from", seconds=60)
        await trader.press("s")
        await trader.sees("headlines did not help", "no-headlines", "the shipped model", seconds=120)
        await trader.burst(*"u2")
        await trader.sees("sentiment-lstm-AAPL")


async def test_a_result_says_first_what_it_lacked_and_outlasts_a_backfill(opened, yahoo, warm_children):
    async with opened() as trader:
        await trader.sees("AAPL", "Apple")
        await trader.burst(*"5s")
        await trader.sees("RMSE", "sentiment was left out", "fetch headlines", seconds=120)
        await trader.press("b")
        await trader.type("1w")
        await trader.sees("0 past headlines added")
        await trader.settled()
        assert "RMSE" in trader.screen

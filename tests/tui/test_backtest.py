"""The Train screen's Backtest view, and alerts on many symbols."""

from tests.tui.test_exports import exported, lines


async def test_a_rule_is_tested_on_a_list_and_exported(opened, stocktui, tmp_path):
    async with opened("demo") as trader:
        await trader.burst(*"5vvvj", "enter", "j", "enter", "j", "enter", *"unusual > 1", "enter")
        await trader.sees("unusual has no history")
        await trader.type("RSI(14) > 50")
        await trader.until(lambda: len(trader.app.screen_stack) == 1)
        await trader.press("s")
        await trader.sees("Taken together", "only survivors", "NFLX")
        saved = await exported(trader, tmp_path / "backtest.csv")
        await trader.press("escape")
        await trader.sees("rsi(14) > 50")
    command = "backtest --list Sample --rule rsi(14)>50 --start 2015-01-01 --demo --format csv"
    assert saved == lines(stocktui(*command.split()).out)


async def test_an_alert_on_the_list_is_set_undone_and_named_before_the_list_is_deleted(opened):
    async with opened("demo") as trader:
        await trader.burst(*"7+list rs", "tab", *"14) < 30", "enter")
        await trader.sees("Alert set for Sample: rsi(14) < 30", "▸Sample")
        await trader.burst(*"-u1lG", "enter")
        await trader.sees("Delete Sample, with its 6 symbols and 1 alert?")


async def test_a_models_calls_are_tested_from_its_cut_off(opened):
    async with opened("demo") as trader:
        await trader.burst(*"5vvvjjjj", "enter", "G", "enter", "s")
        await trader.sees("The calls of quantile-lstm", "only bars after", "What 1 became")

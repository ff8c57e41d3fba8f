"""The options view, and the record on reports beside a range."""

import re
from datetime import UTC, datetime, timedelta

import pandas as pd

from stocktui.api.models import choose_models
from tests.tui.test_exports import exported, lines

ROUTE = "/v7/finance/options/"


def soon(days):
    return pd.offsets.BDay().rollforward(datetime.now(UTC).date() + timedelta(days)).date()


async def test_chains_are_fetched_on_demand_and_exported_as_the_command_prints(
    opened, yahoo, stocktui, tmp_path
):
    expiries = yahoo.listings["AAPL"].expiries = [soon(7), soon(14)]
    yahoo.listings["GOOG"].expiries = []
    async with opened() as trader:
        await trader.press("2")
        await trader.sees("80% range")
        assert not yahoo.asked(ROUTE)
        await trader.press("O")
        await trader.until(lambda: "ITM" in trader.screen and "not fetched" not in trader.screen)
        straddles = await exported(trader, tmp_path / "straddles.csv")
        await trader.press("]", "c", "g")
        await trader.sees(">97%")
        chain = await exported(trader, tmp_path / "chain.csv")
        await trader.press(".")
        await trader.sees("Yahoo lists no options on it", "Press e")
    assert len(yahoo.asked(ROUTE)) == 3
    command = ("options", "AAPL", "--format", "csv")
    assert straddles == lines(stocktui(*command).out)
    assert chain == lines(stocktui(*command, "--view", "chain", "--expiry", expiries[1]).out)


async def test_a_failing_source_is_named_and_r_asks_again(opened, yahoo):
    yahoo.listings["AAPL"].expiries = [soon(7)]
    yahoo.answers[ROUTE] = (500, "")
    async with opened() as trader:
        await trader.press("2", "O")
        await trader.sees("Yahoo options: server error", "Press e")
        del yahoo.answers[ROUTE]
        await trader.press("r")
        await trader.sees("ITM", "No edge")
        assert "server error" not in trader.screen


async def test_without_a_chain_a_premium_can_be_typed(opened):
    async with opened("demo") as trader:
        await trader.press("2", "O")
        await trader.sees("The sample has no option chains")
        await trader.press("e")
        await trader.type("450 2023-09-29")
        await trader.sees("for one share")
        await trader.type("4.50 2023-09-29")
        await trader.sees("Fri Sep 29", "±2.6%", "typed")
        await trader.press(".")
        await trader.until(lambda: "typed" not in trader.screen)
        await trader.press(",")
        await trader.sees("typed")
        await trader.press("e")
        await trader.type("")
        await trader.until(lambda: "typed" not in trader.screen)


async def test_a_typed_premium_shows_its_age_and_follows_the_model(opened, yahoo):
    listing = yahoo.listings["AAPL"]
    listing.open, listing.expiries = True, []
    async with opened() as trader:
        await trader.sees("From now")
        await trader.press("2", "O", "e")
        await trader.type(f"4.50 {soon(7)}")
        await trader.sees("typed")

        def model_move():
            return trader.screen.partition("4.50")[2].split()[1]

        typed = model_move()
        listing.quote["regularMarketTime"] = listing.traded() + 4 * 3600
        await trader.press("r")
        await trader.until(lambda: re.search(r"typed \d+[hd]", trader.screen))
        assert model_move() == typed
        choose_models(trader.app.state.session, {"AAPL": "ewma"})
        await trader.until(lambda: model_move() != typed)


async def test_a_range_with_a_report_inside_has_the_record_on_reports(opened, yahoo):
    listing = yahoo.listings["AAPL"]
    last = listing.bars.index[-1] + pd.Timedelta("17h")
    listing.reports = [last - pd.Timedelta(days=91 * back) for back in range(1, 5)]
    listing.quote = {"earningsTimestamp": last.tz_localize(listing.zone).timestamp()}
    async with opened() as trader:
        await trader.sees("of 4, 76% of all")
        await trader.press("2")
        await trader.sees("of 4 here; 76% of 3,220 for all companies")
        await trader.press("i")
        await trader.sees("just out", "next report is not known")

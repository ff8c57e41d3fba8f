"""The Holdings screen, as a trader uses it."""

from tests.replay import Listing, walk

FILE = "Date,Action,Symbol,Quantity,Price\n2025-01-15,Buy,MSFT,777,10\n2025-01-16,Sell,GOOG,1,10\n"


async def test_an_import_is_shown_before_it_is_made_and_can_be_undone(opened, offline, tmp_path):
    (file := tmp_path / "trades.csv").write_text(FILE)
    async with opened("offline") as trader:
        for answer, count in (("escape", 0), ("enter", 2)):
            await trader.press("6", "I")
            await trader.type(f"{file} --account [b]IRA")
            await trader.sees("Would add 2 transactions to [b]IRA", "777", "missing opening lot for GOOG")
            await trader.press(answer)
            await trader.settled()
            assert len(offline.holdings.ledger) == count
        await trader.sees("▸MSFT", "no quote")
        await trader.press("u")
        await trader.sees("No holdings")


async def test_a_transaction_is_typed_edited_and_removed_and_another_processs_is_undone_only_if_confirmed(
    opened, stocktui
):
    stocktui("holdings", "add", "AAPL", 500, 10, "--offline")
    async with opened("offline") as trader:
        await trader.press("6", "plus")
        await trader.type("sell AAPL 100 12")
        await trader.sees("400", "realised +200")
        await trader.press("e")
        await trader.sees("[transactions]", "/AAPL")
        await trader.press("e")
        await trader.sees("sell AAPL 100 12 20")
        await trader.type("sell AAPL 100 13")
        await trader.sees("1,300.00")
        await trader.burst(*"-uuuu")
        await trader.sees("Undo adding buy AAPL 500 10")
        await trader.press("enter")
    assert [lot["quantity"] for lot in stocktui("holdings", "--offline", "--format", "json").rows] == [500]


async def test_a_sale_of_more_than_is_held_says_that_it_was_saved(opened):
    async with opened("offline") as trader:
        await trader.press("6", "plus")
        await trader.type("sell AAPL 100 12")
        await trader.sees("Saved. Press u to undo.", "missing opening lot")


async def test_an_open_app_fetches_the_rate_and_the_benchmark_and_follows_the_price(opened, yahoo, stocktui):
    for seed, (symbol, currency) in enumerate([("SAP.DE", "EUR"), ("SPY", "USD"), ("EURUSD=X", "USD")]):
        yahoo.listings[symbol] = Listing(
            walk(seed=seed, start=1 if "=" in symbol else 100), currency=currency
        )
    bars = yahoo.listings["SAP.DE"].bars
    stocktui(
        "holdings", "add", "SAP.DE", 10, bars["close"].iloc[9], "--date", bars.index[9].date(), "--offline"
    )
    async with opened() as trader:
        await trader.press("6", "V", "V")
        await trader.until(lambda: "─ SPY" in trader.screen and "past rates" not in trader.screen)
        yahoo.listings["SAP.DE"].quote["regularMarketPrice"] = price = round(bars["close"].iloc[-1] + 1.11, 2)
        await trader.press("v", "v", "r")
        await trader.sees(f"{price:.2f} EUR", "currency")


async def test_watch_marks_what_is_held_and_its_chart_has_the_cost_and_the_fills(opened):
    async with opened("demo", size=(160, 44)) as trader:
        await trader.press("j", "right_square_bracket")
        await trader.sees("▸AMZN •", "cost 103.97")
        chart = trader.screen.partition("cost 103.97")[2].splitlines()
        assert sum(line[:100].count("▲") for line in chart) == 2


async def test_a_column_appears_only_once_it_has_something_to_show(opened):
    async with opened("offline", size=(160, 44)) as trader:
        await trader.press("6", "v", "plus")
        await trader.type("buy AAPL 100 12")
        await trader.sees("1,200.00")
        assert "Fee" not in trader.screen
        await trader.press("plus")
        await trader.type("buy AAPL 1 12 fee 3")
        await trader.sees("Fee", "3.00")

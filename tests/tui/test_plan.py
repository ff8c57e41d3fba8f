import csv

from stocktui.tui.pages import check_keymap


async def test_a_plan_is_typed_nudged_exported_and_alerted_on(opened, stocktui, tmp_path):
    async with opened("demo") as trader:
        await trader.burst("2", "p", *"165 160", "enter")
        await trader.sees("on the stop's side")
        await trader.type("165 190 10d $500")
        await trader.sees("Stop 165.00", "55 shares", "target first", "┤ 190.00", "no edge")
        await trader.burst(*["left"] * 2, ">", "]", "+", "a", "a")
        await trader.sees("Alerts set for AAPL", "(11 days)", "Risk $750")
        terms = trader.app.state.plans["AAPL"]
        assert 163 < terms.stop < 165 < 190 < terms.target < 191
        await trader.press("x")
        await trader.type(str(tmp_path / "plan.csv"))
        await trader.sees("Saved 1 row")
        await trader.press("1")
        await trader.sees(f"┤ {terms.target:.2f}")
    alerts = stocktui("alerts", "--demo", "--format", "json").rows
    assert [(row["kind"], row["level"]) for row in alerts] == [("below", terms.stop), ("above", terms.target)]
    flags = f"--stop {terms.stop} --target {terms.target} --days 11 --risk 750 --demo --format csv"
    printed = stocktui("plan", "AAPL", *flags.split()).out
    assert list(csv.reader((tmp_path / "plan.csv").read_text().splitlines())) == list(
        csv.reader(printed.splitlines())
    )


async def test_with_nothing_typed_the_stop_is_noises_and_the_side_can_turn(opened):
    async with opened("demo") as trader:
        await trader.burst("2", "p", "escape")
        await trader.sees("Long to", "Press p to give your own")
        await trader.burst("s", "n")
        await trader.sees("Short to")
        assert trader.app.state.plans["AAPL"].stop > 173.93
        await trader.burst("p", *"174", "enter", "left", "left")
        await trader.sees("Not changed: a short's stop must be above the price")


async def test_the_plan_and_the_watch_row_follow_the_price(opened, yahoo):
    listing = yahoo.listings["AAPL"]
    listing.open, now = True, round(listing.bars["close"].iloc[-2] * 0.93, 2)
    listing.quote["regularMarketPrice"] = now
    async with opened() as trader:
        await trader.sees("From now, 80%", "From the close", "-7.00%!", "(80%, from now)")
        await trader.burst("p", *"2%", "enter")
        await trader.sees("(-2.0%)", "Stopped")
        listing.quote["regularMarketPrice"] = round(now * 0.97, 2)
        await trader.press("r")
        await trader.sees("has reached the stop")


def test_a_key_that_the_user_gave_another_job_still_loads():
    check_keymap({"symbol.next_symbol": "greater_than_sign", "forecast.price": "n"}, "config.toml")

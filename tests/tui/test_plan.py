import csv
from datetime import timedelta

from stocktui.api.kept_plans import keep_plan, kept_plans
from stocktui.api.session import Session
from stocktui.engine.forecast.plan_terms import PlanTerms
from stocktui.tui.pages import keymap


async def test_a_plan_is_typed_nudged_exported_and_alerted_on(opened, stocktui, tmp_path):
    async with opened("demo") as trader:
        await trader.burst("2", "p", *"165 160", "enter")
        await trader.sees("on the stop's side")
        await trader.type("165 190 10d $500")
        await trader.sees("Stop 165.00", "55 shares", "target first", "┤ 190.00", "no edge")
        await trader.burst(*["left"] * 2, ">", "]", "+", "a", "a")
        await trader.sees("Alerts set for AAPL", "(11 days)", "Risk $750")
        terms = trader.app.state.levels.plans["AAPL"]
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
        assert trader.app.state.levels.plans["AAPL"].stop > 173.93
        await trader.burst("p", *"174", "enter", "left", "left")
        await trader.sees("Not changed: a short's stop must be above the price")


async def test_the_plan_and_the_watch_row_follow_the_price(opened, yahoo):
    listing = yahoo.listings["AAPL"]
    listing.open, now = True, round(listing.bars["close"].iloc[-2] * 0.93, 2)
    listing.quote["regularMarketPrice"] = now
    async with opened() as trader:
        await trader.sees("From now, 80%", "Report", "-7.00%!", "(80%, from now)")
        await trader.burst("p", *"2%", "enter")
        await trader.sees("(-2.0%)", "Stopped")
        listing.quote["regularMarketPrice"] = round(now * 0.97, 2)
        await trader.press("r")
        await trader.sees("has reached the stop")
        await trader.burst("p", "enter")
        await trader.sees("a long's stop must be below")
        await trader.burst("escape", "left")
        await trader.sees("Long to", "Stopped")


async def test_typed_prices_follow_a_split(opened, yahoo):
    listing = yahoo.listings["AAPL"]
    bars, listing.expiries = listing.bars, []
    listing.bars = bars[:-1]
    stop = round(0.8 * bars["close"].iloc[-1] / 4) * 4
    async with opened() as trader:
        await trader.sees("80%", "held")
        await trader.burst("p", *str(stop), "enter", "P", *str(stop + 4), "enter", "O", "e", "5", "enter")
        await trader.sees("typed")
        listing.bars = bars / [4, 4, 4, 4, 0.25]
        listing.splits = {bars.index[-1]: 4}
        await trader.press("r")
        await trader.until(lambda: "typed" not in trader.screen)
        await trader.press("v")
        await trader.sees(f"Touch {stop / 4 + 1:.2f}")
        await trader.burst("p", "escape")
        await trader.sees(f"Stop {stop / 4:.2f}")


async def test_the_price_after_hours_is_in_view_beside_its_range(opened, yahoo):
    listing = yahoo.listings["AAPL"]
    price = round(listing.bars["close"].iloc[-1] * 0.92, 2)
    listing.quote = {
        "marketState": "POST",
        "postMarketPrice": price,
        "postMarketTime": listing.traded() + 2700,
    }
    async with opened() as trader:
        await trader.sees("From now, 80%", f"{price:.2f} -8.0%", f"after hours · {price:.2f} at 16:45")


def test_a_key_that_the_user_gave_another_job_still_loads():
    chosen = {"symbol.next_symbol": "greater_than_sign", "forecast.price": "n"}
    assert keymap(chosen, "config.toml").items() >= chosen.items()


async def test_a_plan_is_recorded_in_the_ledger(opened, stocktui):
    async with opened("demo") as trader:
        await trader.burst(*"2R", *"p180 160 $500", "enter", "R")
        await trader.sees("short AAPL 82 173.93")
        await trader.burst("escape", *"2p165 $500", "enter", "R", *" fee 1", "enter")
        await trader.sees("[positions]", "135")
    lot = stocktui("holdings", "--demo", "--format", "json").rows
    assert [row["quantity"] for row in lot if row["symbol"] == "AAPL"] == [80, 55]


async def test_a_plan_is_there_after_a_restart_until_it_is_cleared(opened):
    async with opened("demo") as trader:
        await trader.burst(*"2p165 190 10d $500", "enter")
        await trader.settled()
    async with opened("demo") as trader:
        await trader.burst(*"2vvv")
        await trader.sees("Stop 165.00", "55 shares")
        await trader.burst("p", "backspace", "enter")
        await trader.settled()
    async with opened("demo") as trader:
        assert trader.app.state.levels.plans == {}


def test_a_kept_plan_ends_with_its_trade():
    session = Session("demo")
    keep_plan(session, "AAPL", terms := PlanTerms(False, 165, None, 5, None))
    typed = session.now()
    for days, plans in [(7, {"AAPL": terms}), (14, {})]:
        session.engine.context.now = lambda days=days: typed + timedelta(days)
        assert kept_plans(session) == plans
    session.close()

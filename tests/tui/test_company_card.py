from tests.replay import Listing, walk


async def test_any_company_is_found_by_name_and_joins_the_list_only_when_asked(opened, yahoo):
    yahoo.listings["TSLA"] = tesla = Listing(walk(seed=9), "Tesla, Inc.", open=True)
    async with opened() as trader:
        await trader.burst("ctrl+p", *"tesla", "enter")
        await trader.sees("Tesla, Inc. makes things.", "52 weeks", "(80%", "profile fetched just now")
        assert "TSLA" not in trader.symbols()
        tesla.quote = {"regularMarketPrice": (price := round(tesla.bars["close"].iloc[-1] + 1, 2))}
        await trader.sees(f"{price:.2f}")
        await trader.burst("+", "escape")
        await trader.until(lambda: trader.app.state.symbol == "TSLA")


async def test_a_card_names_a_failure_and_steps_through_the_list(opened, yahoo):
    yahoo.answers["quoteSummary"] = (500, "")
    async with opened() as trader:
        await trader.sees("held")
        await trader.press("d")
        await trader.sees("no profile is stored", "Yahoo profiles: server error", "52 weeks")
        yahoo.answers.clear()
        await trader.press("r")
        await trader.sees("Apple Inc. makes things.")
        await trader.press(".")
        await trader.sees("Alphabet Inc. makes things.")
        await trader.press("?")
        await trader.sees("company.add")
        await trader.burst("escape", "/", *"zzzz", "enter")
        await trader.sees("does not know 'zzzz'")


async def test_a_card_leads_to_an_alert_and_a_plan(opened):
    async with opened("demo") as trader:
        await trader.burst(*"d.a")
        await trader.sees("Alert on AMZN")
        await trader.burst("escape", "p")
        await trader.sees("Plan a trade in AMZN")

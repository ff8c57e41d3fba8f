"""The figure on the screen is the one that its label says."""

import re

import pytest

from stocktui.engine.features import indicators


def trade(listing, price):
    listing.open, listing.quote["regularMarketPrice"] = True, price


async def test_a_marked_line_follows_its_price(opened, yahoo):
    marked = yahoo.listings["GOOG"]
    for listing in (marked, yahoo.listings["AAPL"]):
        trade(listing, listing.bars["close"].iloc[-1])

    def change():
        return float(re.search(r"GOOG ([+-][\d.]+)%", trader.screen)[1])

    async with opened() as trader:
        await trader.until(lambda: all(row.current_forecast for row in trader.app.state.rows))
        await trader.press("j", "m", "k")
        await trader.sees("Rebased to 100")
        await trader.settled()
        before = change()
        trade(marked, 1.1 * marked.bars["close"].iloc[-1])
        await trader.press("r")
        await trader.until(lambda: change() != before)
        assert change() == pytest.approx(1.1 * (100 + before) - 100, abs=0.15)


async def test_the_studies_are_read_at_the_cursor(opened, yahoo, home):
    with (home / "config.toml").open("a") as config:
        config.write('[chart]\nstudies = ["rsi", "macd", "volume"]\n')
    bars = yahoo.listings["AAPL"].bars
    close = bars["close"].to_numpy()
    async with opened(size=(120, 50)) as trader:
        await trader.sees("RSI")
        await trader.burst("left", "shift+left", "shift+left")
        rsi, macd, volume = (
            indicators.rsi(close)[-21],
            indicators.macd(close)[0][-21],
            bars["volume"].iloc[-21],
        )
        assert round(rsi) != round(indicators.rsi(close)[-1])
        await trader.sees(f"┤ {rsi:.0f} ", f"┤ {macd:.2f}", f"┤ {volume / 1e6:.1f}M")


async def test_the_news_chart_has_the_price_now_or_says_which_close(opened, yahoo):
    listing = yahoo.listings["AAPL"]
    close = listing.bars["close"].iloc[-1]
    async with opened() as trader:
        await trader.press("3")
        await trader.sees(f"AAPL {close:.2f} at the close of {listing.bars.index[-1]:%Y-%m-%d}")
    trade(listing, close)
    yahoo.listings["MSFT"].open = True
    async with opened() as trader:
        await trader.press("3", "r")
        await trader.sees(f"AAPL {close:.2f} now")
        trade(listing, close + 1)
        await trader.press("r")
        await trader.sees(f"AAPL {close + 1:.2f} now")


async def test_each_horizons_record_has_its_own_earnings_line(opened):
    def reports(horizon):
        found = re.search(rf"\((\d+) times?\), the {horizon}-day 80% range", trader.screen)
        return found and int(found[1])

    async with opened("demo", (100, 40)) as trader:
        await trader.burst(*"2v")
        await trader.until(lambda: reports(1), 90)
        next_day = reports(1)
        await trader.burst(*"]]")
        await trader.until(lambda: reports(20))
        assert reports(20) > 10 * next_day


async def test_a_stand_ins_range_has_the_stand_ins_record(opened, home):
    async with opened("demo") as trader:
        await trader.sees("held")
        usual = re.search(r"held \d+% of \d+ days", trader.screen)[0]
    (home / "config.toml").write_text('[forecast]\nmodel = "gone"\n')
    async with opened("demo", (110, 30)) as trader:
        await trader.sees("standing in", usual)
        await trader.press("2")
        await trader.sees("80% range")
        await trader.press("m")
        await trader.sees("▸  gone  ✓ chosen, but quantile-lstm stands in")


async def test_explore_shows_the_dates_of_its_period(opened):
    async with opened("demo") as trader:
        await trader.press("4")
        await trader.sees("AAPL from the close of 2022-09-21 to 2023-09-21")


async def test_an_old_story_shows_its_year(opened, stocktui, tmp_path):
    (tmp_path / "old.csv").write_text("date,symbol,title\n2019-03-05,AAPL,Apple opens a store\n")
    stocktui("import", tmp_path / "old.csv", "--demo")
    async with opened("demo") as trader:
        await trader.burst(*"3G")
        await trader.sees("Mar 05 2019")

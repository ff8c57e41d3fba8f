"""What `x` saves on a screen is what the screen's command prints."""

import re

import pytest

EVERY_HORIZON = ",".join(map(str, range(1, 21)))


def lines(text):
    """With figures cut to ten digits: a forecast's last digit depends on how many were made at once."""
    return re.sub(r"\d+\.\d{9,}", lambda figure: f"{float(figure[0]):.10g}", text).splitlines()


def without_times(rows):
    """Without the column of `fit_seconds`."""
    return [[*cells[:4], *cells[5:]] for cells in (row.split(",") for row in rows)]


async def exported(trader, path):
    await trader.settled()
    await trader.press("x")
    await trader.type(str(path))
    await trader.until(path.exists)
    await trader.until(lambda: len(trader.app.screen_stack) == 1)
    return lines(path.read_text())


@pytest.fixture
def printed(stocktui):
    return lambda command: lines(stocktui(*command.split(), "--demo", "--format", "csv").out)


@pytest.mark.parametrize(
    ("keys", "words", "command"),
    [
        ("0", "1-in-20 day -", "today"),
        ("1", "MA50", "watch"),
        ("!", "↓Move", "watch --sort unusual"),
        ("2", "80% range", f"forecast AAPL --horizon {EVERY_HORIZON}"),
        ("2i", "Next on", "earnings AAPL"),
        ("3", "Headline", "news AAPL"),
        ("4", "Mean return", "explore"),
        (["4", "s", "j", "j", "j", "j", "enter"], "Risk/yr↓", "explore --sort risk"),
        (["4", "s", "j", "enter", "s", "enter"], "Symbol↓", "explore --sort symbol --reverse"),
        ("4[", "[6M]", "explore --period 6M"),
        ("4vvvv", "Correlation", "explore --view correlation"),
        ("4vvvp", "Pairs of prices", "explore AAPL AMZN GOOG META --view pairs --prices"),
        ("4jv", "AMZN daily return", "explore AMZN --view returns"),
        ("6", "Value", "holdings export"),
        ("6vv", "Out at", "portfolio --view closed"),
        ("6VV", "Drawdown", "portfolio --view daily"),
        ("6V", "Passed", "risk"),
        ("7", "250", "alerts"),
    ],
)
async def test_an_export_is_its_commands_output(opened, printed, tmp_path, keys, words, command):
    printed("holdings add AAPL 10 100")
    printed("alerts add AAPL above 250")
    async with opened("demo") as trader:
        await trader.until(lambda: all(row.current_forecast for row in trader.app.state.rows))
        await trader.press(*keys)
        await trader.sees(words)
        saved = await exported(trader, tmp_path / "export.csv")
    assert saved == printed(command)


async def test_a_forecasts_export_has_the_chances_and_the_record_in_view(opened, printed, tmp_path):
    async with opened("demo") as trader:
        await trader.press("2", "P")
        await trader.type("180")
        await trader.sees("Touch 180.00")
        chances = await exported(trader, tmp_path / "chances.csv")
        await trader.press("v")
        await trader.sees("garch", seconds=60)
        record = await exported(trader, tmp_path / "record.csv")
        await trader.press("v")
        live = await exported(trader, tmp_path / "live.csv")
    assert chances == printed(f"forecast AAPL --price 180 --horizon {EVERY_HORIZON}")
    assert (record, live) == (printed("evaluate AAPL"), printed("evaluate AAPL --live"))


async def test_the_train_screens_exports_are_those_of_its_commands(
    opened, printed, home, tmp_path, warm_children
):
    with (home / "config.toml").open("a") as config:
        config.write("[training]\njobs = 1\n[recipes.sentiment-lstm]\nunits = [3]\nwindow = 5\nepochs = 1\n")
    async with opened("demo") as trader:
        await trader.press("5", "s")
        await trader.sees("RMSE", seconds=120)
        trained = await exported(trader, tmp_path / "train.csv")
        await trader.press("v")
        for name, text in {"windows": "3", "seeds": "0", "epochs": "1", "inputs": "close,close+rsi"}.items():
            trader.app.page.compare.change(name, text)
        await trader.press("s")
        await trader.sees("2 fits", "Accuracy", "always up", seconds=120)
        compared = await exported(trader, tmp_path / "compare.csv")
        await trader.press("v")
        await trader.sees("Trained on AAPL")
        saved = await exported(trader, tmp_path / "saved.csv")
    assert saved == printed("models show sentiment-lstm-AAPL --scores")
    assert compared == printed(
        "compare AAPL --start 2015-01-01 --set span=headlines --windows 3 --inputs close --inputs close,rsi"
    )
    printed("models delete sentiment-lstm-AAPL")
    assert without_times(trained) == without_times(printed("train AAPL --start 2015-01-01"))


async def test_in_a_browser_it_says_that_the_file_is_saved_on_the_server(opened, monkeypatch):
    async with opened("demo") as trader:
        monkeypatch.setattr(type(trader.app), "is_web", True)
        await trader.press("x")
        await trader.sees("Export as CSV, on the server, to")

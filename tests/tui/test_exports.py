"""What `x` saves on a screen is what the screen's command prints."""

import csv
import io
import re

import pytest


def table(text):
    """With figures cut to ten digits: a forecast's last digit depends on how many were made at once."""
    return list(csv.DictReader(io.StringIO(re.sub(r"\d+\.\d{9,}", lambda x: f"{float(x[0]):.10g}", text))))


async def exported(trader, path):
    await trader.settled()
    await trader.press("x")
    await trader.type(str(path))
    await trader.sees("Saved")
    return table(path.read_text())


@pytest.mark.parametrize(
    ("key", "words", "command"),
    [
        ("1", "MA10", "quote AAPL AMZN GOOG META NFLX NVDA"),
        ("2", "80% range", f"forecast AAPL --horizon {','.join(map(str, range(1, 21)))}"),
        ("3", "Headline", "news AAPL"),
        ("4", "Expected return", "explore"),
        ("6", "Value", "holdings export"),
    ],
)
async def test_an_export_has_its_commands_rows(opened, stocktui, tmp_path, key, words, command):
    stocktui("holdings", "add", "AAPL", "10", "100", "--demo")
    async with opened("demo") as trader:
        await trader.press(key)
        await trader.sees(words)
        saved = await exported(trader, tmp_path / "export.csv")
    printed = table(stocktui(*command.split(), "--demo", "--format", "csv").out)
    shared = saved[0].keys() & printed[0].keys()
    assert len(shared) >= 5
    assert [[row[name] for name in shared] for row in saved] == [
        [row[name] for name in shared] for row in printed
    ]

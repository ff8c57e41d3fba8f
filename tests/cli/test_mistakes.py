"""Mistyped commands, flags and settings, and the files that only their owner may read."""

import logging
import re
import stat

import pytest

from stocktui import config
from stocktui.api.log import start_log
from stocktui.errors import StocktuiError
from tests.replay import Listing, walk


@pytest.fixture
def launched(monkeypatch):
    calls = []
    monkeypatch.setattr("stocktui.tui.launch.launch", lambda _mode, symbols, _list: calls.append(symbols))
    return calls


@pytest.mark.parametrize(
    ("line", "nearest"),
    [
        ("forcast AAPL", "forecast"),
        ("forcast AAPL --horizon 5", "forecast"),
        ("--offline qoute AAPL", "quote"),
        ("alert --demo", "alerts"),
        ("AAPL holding", "holdings"),
        ("WACH", "watch"),
        ("backtset", "backtest"),
        ("alerts ad AAPL above 1", "add"),
        ("lists creat Tech", "create"),
    ],
)
def test_a_mistyped_command_names_the_nearest(stocktui, yahoo, launched, line, nearest):
    result = stocktui(*line.split())
    assert (result.code, launched) == (2, [])
    assert f"The nearest command is '{nearest}" in result.err


def test_a_known_symbol_opens_the_app(stocktui, yahoo, launched):
    yahoo.listings |= {symbol: Listing(walk()) for symbol in ("TSLA", "BRK-B")}
    for line in ("aapl", "tsla BRK.B", "--offline tsla AMD vod.l"):
        assert stocktui(*line.split()).code == 0
    assert launched == [["AAPL"], ["TSLA", "BRK-B"], ["TSLA", "AMD", "VOD.L"]]
    assert len(yahoo.asked("/finance/quote")) == 1


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("train AAPL --epochs 0", "epochs: it takes a whole number, at least 1 and at most 10,000"),
        ("train AAPL --units x", "units: it takes a list of 1 to 8, each a whole number"),
        ("train AAPL --loss x", "no such choice as 'x'; it takes one of dmae, mae"),
        ("compare AAPL --windows 1.5", "window: it takes a whole number"),
        ("forecast AAPL --last 5%", "--last takes a number, not '5%'"),
        ("alerts remove one", "IDS takes a whole number"),
        ("lists use Sample more", "'more' is more than lists use takes"),
        ("holdings export no/such/x.csv", "no/such/x.csv"),
        ("history no/such.csv", "no/such.csv"),
    ],
)
def test_a_bad_flag_gets_plain_words(stocktui, line, words):
    result = stocktui(*line.split(), "--demo")
    assert result.code and words in result.err
    assert not re.search("Errno|Expected|`|Token", result.err)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[training]\njobs = -1", "training.jobs: it takes a whole number, at least 0 and at most 256"),
        ('[network]\ntimeout = "long"', "network.timeout: it takes a number, above 0 and at most 300"),
        ("[alerts]\nbell = 1", "alerts.bell: it takes true or false"),
        ('[alerts]\ncommand = "ls"', "alerts.command: it takes a list, each text in quotes"),
        ('[news.aliases]\nAAPL = "Apple"', "news.aliases: it takes a table, each value a list"),
        ("[recipes]\nmine = 1", "recipes: it takes a table, each value a table"),
        ("[recipes.sentiment-lstm]\nepochs = 0", "epochs: it takes a whole number"),
        ("display = 1", "display: it takes a table"),
        ("[display", "not valid TOML"),
    ],
)
def test_a_bad_setting_gets_plain_words(stocktui, home, text, words):
    (home / "config.toml").write_text(text)
    result = stocktui("lists", "--offline")
    assert result.code == 2
    assert words in result.err


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_the_settings_and_the_log_are_private_whether_new_or_old(stocktui, home, tmp_path):
    config.write_template(tmp_path / "new.toml")
    log = start_log()
    logging.getLogger("stocktui").warning("something")
    assert (mode(tmp_path / "new.toml"), mode(log)) == (0o600, 0o600)
    old = [home / "config.toml", log, log.with_suffix(".log.1")]
    for path in old:
        path.touch()
        path.chmod(0o644)
    stocktui("lists", "--offline")
    assert [mode(path) for path in old] == [0o600] * 3


@pytest.mark.parametrize(
    "text",
    [
        None,
        "",
        '[display]\r\n# Mine.\r\ntheme = "dark"\r\n',
        'display.glyphs = "block"',
        "\ufeffdisplay = {}\n",
    ],
)
def test_a_setting_is_saved_into_any_form_of_file(tmp_path, text):
    path, link = tmp_path / "kept.toml", tmp_path / "config.toml"
    link.symlink_to(path)
    if text is not None:
        path.write_bytes(text.encode())
    config.save(link, "display", "theme", "light")
    assert (config.load(link).display.theme, link.is_symlink()) == ("light", True)
    assert ("# Mine.\r\n" in path.read_bytes().decode()) == ("Mine" in (text or ""))


def test_a_file_with_a_mistake_is_not_written_over(tmp_path):
    (tmp_path / "config.toml").write_text("[display")
    with pytest.raises(StocktuiError, match="a mistake"):
        config.save(tmp_path / "config.toml", "display", "theme", "light")
    assert (tmp_path / "config.toml").read_text() == "[display"

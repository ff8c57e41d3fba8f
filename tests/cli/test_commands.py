import csv
import io
import re
import signal
import subprocess
import sys
import time
import tomllib

import pytest

from stocktui import config
from stocktui.tui import pages
from stocktui.version import __version__

HEAVY = ("pandas", "yfinance", "sklearn", "tensorflow", "scipy", "arch", "statsmodels")


def command(*arguments, **options):
    return subprocess.Popen(
        [sys.executable, "-m", "stocktui", *arguments],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        **options,
    )


def loaded_by(code):
    script = f"import sys\n{code}\nprint(*sys.modules, file=sys.__stderr__)"
    return set(
        subprocess.run(
            [sys.executable, "-c", script], capture_output=True, text=True, check=True
        ).stderr.split()
    )


def test_the_first_paint_needs_no_heavy_import(stocktui):
    stocktui("forecast", "AAPL", "--demo")
    modules = loaded_by(
        "from stocktui.tui.launch import build\n"
        "app = build('demo')\n"
        "type(app).on_ready = lambda self: self.exit('173.93' in self.export_screenshot())\n"
        "assert app.run(headless=True)"
    )
    assert "textual" in modules
    assert not modules & {*HEAVY, "numpy", "plotext"}


@pytest.mark.parametrize(("name", "also"), [("quote", {"numpy", "textual"}), ("forecast", {"textual"})])
def test_a_command_on_a_warm_store_needs_no_heavy_import(stocktui, name, also):
    stocktui("forecast", "AAPL", "--demo")
    assert not loaded_by(
        f"from stocktui.cli.main import run\nassert not run(['{name}', 'AAPL', '--demo'])"
    ) & {*HEAVY, *also}


@pytest.mark.parametrize("name", ["quote", "history", "forecast", "news"])
def test_json_and_csv_have_the_same_columns_and_rows(stocktui, name):
    rows = stocktui(name, "AAPL", "--demo", "--format", "json").rows
    table = list(csv.DictReader(io.StringIO(stocktui(name, "AAPL", "--demo", "--format", "csv").out)))
    assert (list(table[0]), len(table)) == (list(rows[0]), len(rows))


def test_the_sample_is_marked_and_has_a_store_of_its_own(stocktui):
    assert "SAMPLE, as of 2023-09-21" in stocktui("quote", "AAPL", "--demo").err
    assert {row["publisher"] for row in stocktui("news", "--demo", "--format", "json").rows} == {"Sample"}
    assert stocktui("quote", "AAPL", "--offline").code == 1


@pytest.mark.parametrize(
    "arguments",
    [
        ("quote",),
        ("quote", "A", "--format", "xml"),
        ("history", "A", "--start", "soon"),
        ("history", "A", "--interval", "7x"),
        ("history", "A", "--start", "2024-02-01", "--end", "2024-01-01"),
        ("quote", "A", "--nonsense"),
        ("AAPL",),
    ],
)
def test_usage_errors_exit_with_two(stocktui, arguments):
    result = stocktui(*arguments)
    assert (result.code, result.out, bool(result.err)) == (2, "", True)


def test_version(stocktui):
    assert stocktui("--version").out.strip() == __version__


def test_sentiment_reads_arguments_or_lines(stocktui):
    rows = stocktui(
        "sentiment", "Profit soars", "A terrible loss", "--scorer", "vader", "--format", "json"
    ).rows
    assert [(row["text"], row["score"] > 0) for row in rows] == [
        ("Profit soars", True),
        ("A terrible loss", False),
    ]
    out, _ = command("sentiment", "--format", "csv", stdin=subprocess.PIPE).communicate(
        b"Loss narrows\r\n\nSales fall \xff\n"
    )
    assert [line.split(",")[1] for line in out.decode().splitlines()] == [
        "label",
        "positive",
        "neutral",
        "negative",
    ]


def test_a_closed_pipe_is_silent():
    process = command("history", "AAPL", "NVDA", "--demo", "--format", "csv")
    process.stdout.readline()
    process.stdout.close()
    assert process.stderr.read().decode().splitlines() == ["SAMPLE, as of 2023-09-21"]
    assert process.wait() == 141


def test_ctrl_c_during_a_hanging_request_is_silent(yahoo):
    yahoo.answers[""] = "hang"
    process = command("news", "AAPL", preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    while not yahoo.requests and process.poll() is None:
        time.sleep(0.02)
    process.send_signal(signal.SIGINT)
    assert (process.communicate(timeout=5)[1], process.returncode) == (b"", 130)


def test_doctor_reports_the_store_and_each_source(stocktui, yahoo, home):
    yahoo.answers["news.google.com"] = (429, "")
    result = stocktui("doctor", "--format", "json")
    found = {row["name"]: row for row in result.rows}
    assert (result.code, found["store"]["value"]) == (0, str(home / "store.sqlite"))
    assert found["health"]["value"].startswith("sound, format 2")
    assert (found["Yahoo"]["ok"], found["Google News"]["ok"]) == (True, False)
    assert "rate limited" in stocktui("doctor", "--offline").out


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("[watch]\nsymbol = []", "unknown key watch.symbol"),
        ("colour = 1", "unknown key colour"),
        ('[display]\ntheme = "pink"', "display.theme"),
        ('[network]\ntimeout = "long"', "network.timeout"),
        ("[watch]\nrefresh_open = 0", "watch.refresh_open"),
        ('[watch]\nsymbols = ["A B"]', "watch.symbols"),
        ('[news]\nfeeds = ["file:///etc/hosts"]', "news.feeds"),
        ("[recipes.sentiment-lstm]\nepoch = 3", "epoch"),
        ('[holdings]\ncurrency = "euro"', 'holdings.currency: write it like "EUR"'),
        ('[holdings]\nbenchmark = "S&P 500"', 'holdings.benchmark: write it like "SPY"'),
        ("[watch\n", "line 1"),
    ],
)
def test_a_bad_setting_names_the_file_and_the_key_and_is_left_alone(stocktui, home, text, named):
    (home / "config.toml").write_text(text)
    result = stocktui("quote", "AAPL", "--offline")
    assert (result.code, (home / "config.toml").read_text()) == (2, text)
    assert str(home / "config.toml") in result.err
    assert named in result.err
    assert stocktui("doctor", "--offline").code == 1


def test_the_file_for_a_new_user_changes_nothing_until_it_is_edited(tmp_path):
    path = tmp_path / "new" / "config.toml"
    defaults = config.load(path)
    config.write_template(path)
    assert not any(value for value in tomllib.loads(path.read_text()).values() if value != {"aliases": {}})
    path.write_text(path.read_text().replace('# theme = "dark"', 'theme = "light"'))
    config.write_template(path)
    assert (config.load(path).display.theme, config.load(path).watch) == ("light", defaults.watch)


def test_the_reference_lists_every_key(request):
    listed = re.findall(r"` (\w+\.\w+)", (request.config.rootpath / "docs" / "keys.md").read_text())
    assert sorted(listed) == sorted(pages.every_binding())


def test_help_has_a_use_cases_own_words_and_the_shared_ones(stocktui):
    shown = " ".join(stocktui("forecast", "--help").out.replace("│", "").split())
    assert "--as-of DATE Forecast from this day's close" in shown
    assert "--list STR A watchlist" in shown

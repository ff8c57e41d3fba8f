"""`stocktui.open()`, as docs/python.md describes it."""

import inspect
import json
import pkgutil
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import msgspec
import pandas as pd
import pytest

import stocktui as package
from stocktui import api
from stocktui.api import signatures
from stocktui.api.session import Api
from stocktui.cli.commands import build
from tests.replay import walk

USE_CASES = {
    name: method
    for name, method in inspect.getmembers(package.Desk, inspect.isfunction)
    if not name.startswith("_") and name != "close"
}


@pytest.fixture
def desk():
    with package.open(demo=True) as opened:
        yield opened


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)


@pytest.mark.parametrize(
    ("command", "call"),
    [
        ("quote AAPL NVDA", lambda desk: desk.quote("AAPL", "nvda")),
        ("watch --sort day", lambda desk: desk.watch(sort="day")),
        ("history AAPL --start 2023-09-01", lambda desk: desk.history("AAPL", start=date(2023, 9, 1))),
        (
            "forecast AAPL --horizon 1,5 --as-of 2023-04-28 --price 180",
            lambda desk: desk.forecast("AAPL", horizon=[1, 5], as_of="2023-04-28", price=180),
        ),
        ("forecast --list sample --horizon 2", lambda desk: desk.forecast(list="Sample", horizon=2)),
        ("news AAPL", lambda desk: desk.news("AAPL")),
        ("explore --view pairs", lambda desk: desk.explore(view="pairs")),
        ("explore AAPL --view returns", lambda desk: desk.explore("AAPL", view="returns")),
        ("models show quantile-lstm", lambda desk: desk.models_show("quantile-lstm")),
        ("screen rsi(14)<40", lambda desk: desk.screen("rsi(14) < 40")),
        ("backtest AAPL --rule close>sma(50)", lambda desk: desk.backtest("AAPL", rule="close > sma(50)")),
        ("lists", lambda desk: desk.lists()),
    ],
)
def test_a_method_gives_its_commands_rows(stocktui, desk, command, call):
    printed = stocktui(*command.split(), "--demo", "--format", "json").rows
    assert printed
    assert json.loads(msgspec.json.encode(list(call(desk)))) == printed


def test_every_command_is_a_method_and_every_use_case_is_on_the_desk():
    app, commands = build(), set()
    for name in (name for name in app if not name.startswith("-") and name != "web"):
        subcommands = {
            f"{name}_{sub}" for sub in app[name] if sub[0] != "-" and sub not in ("list", "inspect")
        }
        commands |= {name.replace("import", "import_files"), *subcommands}
    assert commands == USE_CASES.keys()
    for module in pkgutil.iter_modules(api.__path__, "stocktui.api."):
        __import__(module.name)
    assert set(Api.__subclasses__()) == set(package.Desk.__bases__)


def test_every_row_type_is_offered_by_name():
    for method in USE_CASES.values():
        for kind in signatures.row_types(method):
            assert getattr(package, kind.__name__) is kind


def test_failures_and_notes_come_with_the_rows(desk, tmp_path):
    path = tmp_path / "MINE.csv"
    bars = walk(300, end="2023-09-01")
    pd.concat([bars, bars.tail(1)]).to_csv(path)
    rows = desk.forecast("AAPL", "NOPE", path, "not one", horizon=1)
    assert [row.symbol for row in rows] == ["AAPL", "MINE"]
    assert [failure.subject for failure in rows.failures] == ["not one", "NOPE"]
    assert ["repeats" in note for note in rows.notes] == [True]
    assert rows[0].q10 < rows[0].close < rows[0].q90
    assert "failed: NOPE: no 1d bars" in repr(rows)


@pytest.mark.parametrize(
    ("call", "named"),
    [
        (lambda desk: desk.forecast(), "`symbols`"),
        (lambda desk: desk.forecast(["AAPL", "NVDA"]), "not a list"),
        (lambda desk: desk.forecast("AAPL", horizon=[0]), "`horizon`"),
        (lambda desk: desk.forecast("AAPL", as_of="yesterday"), "`as_of`"),
        (lambda desk: desk.forecast("AAPL", since="2023-02-01", as_of="2023-01-01"), "`since` is after"),
        (lambda desk: desk.forecast("AAPL", model="nope"), "`model`"),
        (lambda desk: desk.quote(list="nope"), "`list`"),
        (lambda desk: desk.explore(view="nope"), "`view`"),
        (lambda desk: desk.train("AAPL", epoch=3), "epoch"),
    ],
)
def test_a_bad_argument_is_named(desk, call, named):
    with pytest.raises(package.UsageError, match=named):
        call(desk)


def test_frames_have_typed_columns_even_when_empty(desk):
    frame = desk.history("AAPL", "NVDA", start=pd.Timestamp("2023-09-18")).to_pandas()
    assert frame.pivot(index="date", columns="symbol", values="close").loc["2023-09-21", "AAPL"] == 173.93
    assert str(desk.quote("AAPL").to_pandas()["time"].dt.tz) == "UTC"
    assert desk.quote("AAPL").to_pandas()["extended"].dtype == float
    assert list(desk.alerts().to_pandas().columns[:3]) == ["id", "symbol", "kind"]


def test_long_rows_can_be_indexed_sliced_and_read_twice(desk):
    rows = desk.history("AAPL", "NVDA")
    whole = list(rows)
    assert (len(rows), rows[0], rows[-1], rows[2000:3000:500]) == (
        len(whole),
        whole[0],
        whole[-1],
        whole[2000:3000:500],
    )
    assert rows == whole
    with pytest.raises(IndexError):
        rows[len(whole)]


def test_edits_take_numbers_and_dates(desk):
    desk.holdings_add("aapl", 0.00001, 100, date=date(2023, 1, 3), account="Mine")
    (alert,) = desk.alerts_add("AAPL", "above", 250)
    assert (desk.holdings(account="mine")[0].quantity, alert.level) == (0.00001, 250)
    assert [row.id for row in desk.alerts_remove(alert.id, 99)] == [alert.id]


def test_threads_share_one_desk_and_each_gets_its_own_answer(yahoo):
    def ask(number):
        symbol = ("AAPL", "MSFT", "NVDA", "GOOG")[number % 4]
        rows = desk.forecast(symbol, f"NOPE{number}", horizon=1)
        desk.lists_add("Main", f"NEW{number}")
        return symbol, rows[0], [failure.subject for failure in rows.failures]

    yahoo.listings |= {f"NEW{number}": yahoo.listings["AAPL"] for number in range(16)}
    with package.open() as desk, ThreadPoolExecutor(8) as threads:
        answers = list(threads.map(ask, range(16)))
        assert desk.lists()[0].count == 5 + 16
        for number, (symbol, row, failed) in enumerate(answers):
            assert (row, failed) == (desk.forecast(symbol, horizon=1)[0], [f"NOPE{number}"])


def test_a_warm_forecast_asks_nothing_until_a_quote_shows_a_new_bar(yahoo):
    whole = walk(seed=0)
    yahoo.listings["AAPL"].bars = whole[:-1]
    with package.open() as desk:
        before = desk.forecast("AAPL")
        yahoo.requests.clear()
        assert (desk.forecast("AAPL"), yahoo.requests) == (before, [])
        yahoo.listings["AAPL"].bars = whole
        desk.quote("AAPL")
        assert desk.forecast("AAPL")[0].as_of == whole.index[-1].date()


def test_a_list_takes_no_symbol_that_the_source_does_not_know(yahoo):
    with package.open() as desk:
        made, added = desk.lists_create("Mine", "AAPL", "APPL"), desk.lists_add("Mine", "MSFT", "BRK.B")
        assert (added[0].symbols, made.failures[0].subject) == ("AAPL MSFT", "APPL")
        assert "did you mean BRK-B?" in str(added.failures[0])
        yahoo.answers["yahoo.com"] = "drop"
        unchecked = desk.lists_add("Mine", "TSLA")
        assert (unchecked[0].count, unchecked.failures, bool(unchecked.notes)) == (3, [], True)


def test_two_homes_stay_apart(tmp_path, yahoo):
    with package.open(home=tmp_path / "a") as first, package.open(home=str(tmp_path / "b")) as second:
        first.lists_create("Mine", "AAPL")
        assert [len(first.quote("AAPL")), len(second.quote("MSFT")), len(first.quote("GOOG"))] == [1, 1, 1]
        assert [len(first.lists()), len(second.lists())] == [2, 1]
    with pytest.raises(package.Cancelled, match="closed"):
        first.quote("AAPL")


def test_nothing_is_printed_when_sources_fail(yahoo):
    yahoo.answers["news.google.com"] = yahoo.answers["chart/MSFT"] = (500, "<html>")
    done = python(
        "import asyncio, stocktui\n"
        "async def cell():\n"  # A notebook runs its cells inside an event loop.
        "    with stocktui.open() as desk:\n"
        "        assert len(desk.forecast('AAPL', 'MSFT', 'NOPE').failures) == 2\n"
        "        assert desk.news('AAPL').notes and desk.doctor() and desk.watch()\n"
        "asyncio.run(cell())"
    )
    assert (done.stdout, done.stderr) == ("", "")


def test_the_import_loads_nothing():
    done = python(
        "import sys; before = {*sys.modules}; import stocktui; print(*sorted({*sys.modules} - before))"
    )
    assert done.stdout.split() == ["stocktui", "stocktui.version"]


def test_the_examples_in_the_manual_run_and_type_check(request, tmp_path):
    root = request.config.rootpath
    examples = re.findall(r"```python\n(.*?)```", (root / "docs" / "python.md").read_text(), re.DOTALL)
    script = tmp_path / "example.py"
    script.write_text("\n".join([*examples, "wrong: str = rows[0].q10"]))
    assert python(script.read_text()).stdout
    checker = [sys.executable, "-m", "mypy", "--no-error-summary", script]
    (complaint,) = subprocess.run(checker, cwd=root, capture_output=True, text=True).stdout.splitlines()
    assert 'expression has type "float", variable has type "str"' in complaint

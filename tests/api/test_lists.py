"""A script can do what the Watch screen does."""

import pytest

from stocktui.engine.analysis.metrics import COLUMNS


@pytest.fixture
def run(stocktui, yahoo):
    return lambda line: stocktui(*line.split(), "--format", "json")


def test_lists_are_made_edited_and_chosen(run):
    def lists():
        return [(row["name"], row["symbols"], row["current"]) for row in run("lists").rows]

    for line in ("create Chips nvda", "add chips MSFT NVDA GOOG", "remove Chips GOOG", "rename Chips Tech"):
        assert run(f"lists {line}").code == 0
    assert lists() == [("Main", "AAPL GOOG MSFT AMZN NVDA", True), ("Tech", "NVDA MSFT", False)]
    run("lists use tech")
    assert [row["symbol"] for row in run("watch").rows] == ["NVDA", "MSFT"]
    run("lists rename Tech TECH")
    run("lists remove Main --list TECH")
    assert lists() == [("Main", "AAPL GOOG AMZN", False), ("TECH", "NVDA MSFT", True)]
    assert run("lists delete TECH").rows[0]["symbols"] == "NVDA MSFT"
    assert lists() == [("Main", "AAPL GOOG AMZN", True)]


@pytest.mark.parametrize(
    ("line", "code", "said"),
    [
        ("lists delete Main", 1, "the only list"),
        ("lists create main", 1, "already a list"),
        ("lists add Other AAPL", 2, "there are: Main"),
        ("lists remove Main TSLA", 1, "TSLA: it is not in Main"),
        ("quote --list Other", 2, "--list: no list is named 'Other'"),
        ("watch --sort size", 2, "--sort takes one of"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(run, line, code, said):
    result = run(line)
    assert (result.code, said in result.err) == (code, True)
    assert [row["count"] for row in run("lists").rows] == [5]


@pytest.mark.parametrize("command", ["quote", "history", "forecast", "explore", "watch", "models use ewma"])
def test_a_list_stands_for_its_symbols(run, command):
    run("lists create Two MSFT NVDA")
    symbols = [row["symbol"] for row in run(f"{command} AAPL NVDA --list two").rows]
    assert list(dict.fromkeys(symbols)) == ["AAPL", "NVDA", "MSFT"]


def test_watch_has_every_column_from_an_empty_store(run, yahoo):
    last = yahoo.listings["MSFT"].bars["close"].iloc[-1]
    yahoo.listings["MSFT"].quote = {"regularMarketPrice": last * 1.1}
    rows = run("watch --sort unusual").rows
    assert {metric.name for metric in COLUMNS.values()} <= rows[0].keys()
    assert (rows[0]["symbol"], rows[0]["outside"], rows[0]["source"]) == ("MSFT", True, "Yahoo")
    assert all(row["q10"] < row["q90"] and not row["stale"] for row in rows)
    moves = [row["change_pct"] for row in run("watch --sort change_pct --reverse").rows]
    assert moves == sorted(moves)
    assert [row["symbol"] for row in run("watch --filter alphabet").rows] == ["GOOG"]


def test_watch_keeps_the_row_of_a_symbol_that_is_not_known(run, stocktui):
    result = run("watch AAPL NOPE")
    assert (result.code, result.rows[1]["price"], "does not know NOPE" in result.err) == (1, None, True)
    assert "not found" in stocktui("watch", "AAPL", "NOPE").out

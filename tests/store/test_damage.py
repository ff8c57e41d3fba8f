"""A store whose file is damaged, replaced, or on a disk that cannot be written."""

import random
import resource
import shutil
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from stocktui.engine.engine import Engine
from tests.replay import walk

CACHES = ("quotes", "series", "latest_forecasts", "memos", "earnings", "splits", "estimates")


@pytest.fixture
def store(stocktui, yahoo, home, tmp_path):
    """A store with an alert, a lot, a list, an import and full caches."""
    listing = yahoo.listings["AAPL"]
    listing.splits = {listing.bars.index[100]: 4}
    walk(50).to_csv(tmp_path / "MINE.csv")
    stocktui("import", tmp_path / "MINE.csv")
    stocktui("alerts", "add", "AAPL", "above", "1")
    stocktui("holdings", "add", "AAPL", "10", "50", "--date", listing.bars.index[0].date())
    stocktui("lists", "create", "Mine", "AAPL", "MSFT")
    stocktui("watch")
    sql(home / "store.sqlite", "PRAGMA wal_checkpoint(TRUNCATE)")
    return home / "store.sqlite"


def sql(path, statement, *parameters):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        return connection.execute(statement, parameters).fetchall()


def overwrite(path, offset, content):
    """In another process, since closing a file here would drop this one's locks on it."""
    write = f"f = open({str(path)!r}, 'r+b'); f.seek({offset}); f.write({content!r})"
    subprocess.run([sys.executable, "-S", "-c", write], check=True)


def first_page(path, table):
    return (sql(path, "SELECT rootpage FROM sqlite_master WHERE name = ?", table)[0][0] - 1) * 4096


def assert_all_is_there(stocktui):
    checked = stocktui("alerts", "check", "--format", "json")
    assert (checked.code, len(checked.rows)) == (0, 1), checked.err
    (lot,) = stocktui("holdings", "--format", "json").rows
    assert (lot["quantity"], lot["problem"]) == (40, None)
    assert [row["symbol"] for row in stocktui("watch", "--list", "Mine", "--format", "json").rows] == [
        "AAPL",
        "MSFT",
    ]
    assert len(stocktui("history", "MINE", "--format", "json").rows) == 50
    assert stocktui("forecast", "AAPL").code == stocktui("doctor").code == 0


@pytest.mark.parametrize("table", [*CACHES, "sqlite_autoindex_series_1", "splits_by_symbol"])
def test_damage_to_a_caches_page_costs_only_the_cache(stocktui, store, table):
    overwrite(store, first_page(store, table), b"\xff" * 16)
    assert_all_is_there(stocktui)
    assert len(list(store.parent.glob("*.damaged-*[0-9]"))) == 1


@pytest.mark.parametrize(
    "column",
    [
        "quotes.quote",
        "series.outline",
        "series.bars",
        "latest_forecasts.glance",
        "latest_forecasts.forecast",
        "memos.value",
    ],
)
@pytest.mark.parametrize("byte", [b"\x00", b"\xff", b"x"])
def test_one_bad_byte_in_a_cached_row_has_it_fetched_again(stocktui, store, yahoo, column, byte):
    table, name = column.split(".")
    kind = "BLOB" if name == "bars" else "TEXT"
    sql(
        store,
        f"UPDATE {table} SET {name} = CAST(? || substr(CAST({name} AS BLOB), 2) AS {kind})",
        b"\x01" if kind == "BLOB" else byte,
    )
    assert_all_is_there(stocktui)
    closes = [row["close"] for row in stocktui("history", "AAPL", "--format", "json").rows]
    assert closes == yahoo.listings["AAPL"].bars["close"].tolist()


@pytest.mark.parametrize("seed", range(4))
def test_damage_anywhere_in_a_cache_loses_nothing_of_the_users(stocktui, store, seed):
    chance = random.Random(seed)
    table = chance.choice(CACHES[:4])
    overwrite(
        store,
        first_page(store, table) + chance.choice([0, 8, chance.randrange(3500, 4080)]),
        chance.randbytes(16),
    )
    assert_all_is_there(stocktui)


@pytest.mark.parametrize("where", ["alerts", "header"])
def test_cron_is_told_for_as_long_as_alerts_may_be_lost(stocktui, store, where):
    overwrite(store, first_page(store, "alerts") if where == "alerts" else 0, b"\xff" * 16)
    for _ in range(2):
        result = stocktui("alerts", "check")
        assert (result.code, "some alerts may have been lost" in result.err) == (1, True)
    assert stocktui("holdings").code == (0 if where == "alerts" else 1)
    stocktui("alerts", "add", "AAPL", "above", "1")
    assert stocktui("alerts", "check").code == 0


@pytest.mark.parametrize("place", ["alerts", "transactions", "watchlists", "schema", 44, 60, "all"])
def test_damage_that_sqlite_does_not_see_is_repaired_and_any_loss_told(stocktui, store, place):
    if place == "all":
        subprocess.run(["truncate", "-s", "0", store], check=True)
    elif place == "schema":
        sql(store, "VACUUM")
        sql(store, "PRAGMA wal_checkpoint(TRUNCATE)")
        found = subprocess.run(["grep", "-abo", "CREATE TABLE estimates", store], capture_output=True).stdout
        live = found.splitlines()[-1]  # The first page can keep a stale copy.
        overwrite(store, int(live.partition(b":")[0]) + 4, b"\xa5" * 16)
    elif isinstance(place, int):
        overwrite(store, place, b"\xa5" * 4)
    else:
        overwrite(store, first_page(store, place) + 4096 - 20, b"\xa5" * 16)
    told = subprocess.run(
        [sys.executable, "-m", "stocktui", "lists"], capture_output=True, text=True, timeout=60
    )
    assert (told.returncode, "has been rebuilt" in told.stderr) == (0, True), told.stderr
    assert ("none of your own data" in told.stderr) == (place in ("schema", 60))
    assert stocktui("alerts", "check").code == (place in ("alerts", 44, "all"))
    assert stocktui("holdings").code == (place in ("transactions", 44, "all"))


@pytest.mark.parametrize("fate", ["rebuilt", "deleted"])
def test_an_open_process_follows_the_store_to_its_new_file(stocktui, store, engine, fate):
    assert len(engine.holdings.ledger) == 1
    if fate == "deleted":
        store.unlink()
    else:
        overwrite(store, first_page(store, "quotes"), b"\xff" * 16)
    assert (
        subprocess.run(
            [sys.executable, "-m", "stocktui", "doctor", "--offline"], capture_output=True
        ).returncode
        == 0
    )
    engine.ledger_editor.add([engine.ledger_editor.parse("MSFT 1 2")])
    assert sql(store, "SELECT symbol FROM transactions") == [("AAPL",), ("MSFT",)][fate == "deleted" :]


def test_no_id_is_used_twice_even_after_a_repair(stocktui, store):
    stocktui("holdings", "remove", 1)
    stocktui("alerts", "remove", 1)
    sql(store, "PRAGMA wal_checkpoint(TRUNCATE)")
    overwrite(store, first_page(store, "quotes"), b"\xff" * 16)
    stocktui("holdings", "add", "MSFT", "1", "2")
    stocktui("alerts", "add", "MSFT", "range")
    assert stocktui("holdings", "remove", 1).code == stocktui("alerts", "remove", 1).code == 1


def test_an_old_format_is_backed_up_and_migrated_though_a_cache_is_damaged(home):
    first = Path(__file__).parent / "formats" / "1"
    shutil.copytree(first, home, dirs_exist_ok=True)
    overwrite(home / "store.sqlite", first_page(home / "store.sqlite", "quotes"), b"\xff" * 16)
    assert len(Engine.open("offline").holdings.ledger) == 1
    backup = home / "store.sqlite.format-1"
    assert (sql(backup, "PRAGMA user_version"), sql(backup, "SELECT count(*) FROM lots")) == ([(1,)], [(1,)])
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600


def on_a_full_disk(*arguments, room=0):
    return subprocess.run(
        [sys.executable, "-m", "stocktui", *map(str, arguments)],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        capture_output=True,
        text=True,
    )


@pytest.fixture
def closed_store(store, tmp_path, monkeypatch, home):
    """A copy that no connection of this process keeps open."""
    shutil.copytree(home, tmp_path / "copy", symlinks=True, ignore=shutil.ignore_patterns("*-wal", "*-shm"))
    monkeypatch.setenv("STOCKTUI_HOME", str(tmp_path / "copy"))


def test_on_a_full_disk_reading_and_fetching_work_and_an_edit_says_why_not(closed_store, yahoo):
    yahoo.listings["AAPL"].quote["regularMarketPrice"] = price = (
        yahoo.listings["AAPL"].bars["close"].iloc[-1] + 1
    )
    held = on_a_full_disk("holdings", "--format", "csv")
    assert (held.returncode, f",{price}," in held.stdout) == (0, True), held.stderr
    assert on_a_full_disk("history", "GOOG").returncode == 0
    assert on_a_full_disk("lists", "create", "Other").returncode == 1
    assert "AAPL,10" in on_a_full_disk("holdings", "export").stdout
    added = on_a_full_disk("holdings", "add", "AAPL", "1", "2", "--offline")
    assert (added.returncode, "cannot use the store" in added.stderr, added.stdout) == (1, True, "")


def test_an_export_that_does_not_fit_leaves_no_file(closed_store, tmp_path):
    (tmp_path / "out").mkdir()
    result = on_a_full_disk("holdings", "export", tmp_path / "out" / "lots.csv", room=45)
    assert (result.returncode, list((tmp_path / "out").iterdir())) == (1, [])
    assert "cannot save" in result.stderr

"""With real processes."""

import signal
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing

import pytest

from stocktui.engine.engine import Engine
from stocktui.engine.runtime.database import Database
from stocktui.engine.runtime.schema import MIGRATIONS, newest

# Adds lots in pairs, and prints the count after each commit.
WRITER = """
import resource, sys
from stocktui.engine.engine import Engine
from stocktui.errors import StocktuiError
ledger_editor = Engine.open("offline").ledger_editor
if sys.argv[2:]:
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[2]),) * 2)
try:
    for count in range(1, int(sys.argv[1]) + 1):
        ledger_editor.add([ledger_editor.parse("AAPL 1 2")] * 2)
        print(2 * count, flush=True)
except StocktuiError as error:
    sys.exit(str(error))
"""


def writer(*arguments):
    command = [sys.executable, "-c", WRITER, *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def lots():
    engine = Engine.open("offline")
    engine.context.db.check()
    return len(engine.holdings.ledger)


def test_three_processes_start_a_store_and_write_at_once():
    processes = [writer(40) for _ in range(3)]
    assert [process.communicate()[1] for process in processes] == [""] * 3
    assert lots() == 240


@pytest.mark.parametrize("end", [signal.SIGKILL, signal.SIGHUP])
def test_a_killed_writer_loses_nothing_that_was_committed(end):
    process = writer(10**6)
    for _ in range(30):
        process.stdout.readline()
    process.send_signal(end)
    committed = int(["60", *process.communicate()[0].split()][-1])
    assert lots() in (committed, committed + 2)


def test_a_full_disk_is_named_and_loses_nothing():
    process = writer(10**6, 400_000)
    out, err = process.communicate()
    assert "cannot use the store" in err
    assert "Traceback" not in err
    assert lots() == int(out.split()[-1]) > 0


def test_only_the_owner_can_read_the_store_or_an_export(stocktui, home, tmp_path):
    engine = Engine.open("offline")
    engine.ledger_editor.add([engine.ledger_editor.parse("AAPL 1 2")])
    stocktui("holdings", "export", tmp_path / "lots.csv", "--offline")
    files = [*home.glob("store.sqlite*"), tmp_path / "lots.csv"]
    assert len(files) == 4
    assert {stat.S_IMODE(file.stat().st_mode) for file in files} == {0o600}


def test_a_file_that_is_no_store_is_set_aside_and_the_user_told_where(stocktui, home, yahoo):
    (home / "store.sqlite").write_bytes(b"not a database" * 500)
    result = stocktui("quote", "AAPL")
    (kept,) = home.glob("store.sqlite.damaged-*[0-9]")
    assert (result.code, kept.read_bytes()) == (0, b"not a database" * 500)
    assert str(kept) in result.err


def test_a_store_from_a_newer_release_is_refused_untouched(stocktui, home):
    with closing(sqlite3.connect(home / "store.sqlite")) as connection:
        connection.execute("PRAGMA user_version = 99")
    before = (home / "store.sqlite").read_bytes()
    result = stocktui("quote", "AAPL", "--offline")
    assert (result.code, (home / "store.sqlite").read_bytes()) == (1, before)
    assert "newer stocktui" in result.err


def test_a_migration_keeps_the_data_or_else_changes_nothing(tmp_path):
    path, steps = tmp_path / "store.sqlite", tmp_path / "migrations"
    steps.mkdir()
    for number in range(1, newest(MIGRATIONS) + 1):
        (steps / str(number)).symlink_to(MIGRATIONS / str(number))
    later = steps / str(number + 1)
    with Database(path, migrations=steps).write() as connection:
        connection.execute("INSERT INTO memos VALUES ('kept', '1')")
    later.mkdir()
    (later / "a.sql").write_text("ALTER TABLE memos ADD note DEFAULT 'new';\nSELECT * FROM missing;\n")
    with pytest.raises(Exception, match="missing"):
        Database(path, migrations=steps)
    assert sqlite3.connect(path).execute("SELECT * FROM memos").fetchall() == [("kept", "1")]
    (later / "a.sql").write_text("ALTER TABLE memos ADD note DEFAULT 'new;\n';")
    db = Database(path, migrations=steps)
    assert (db.version, db.read("SELECT * FROM memos")) == (number + 1, [("kept", "1", "new;\n")])

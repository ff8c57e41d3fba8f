"""Getting each fired alert to the user at least once, even if the process that found it is killed."""

import os
from datetime import UTC, datetime, timedelta

import msgspec

from stocktui.engine.runtime.context import Context, Note
from stocktui.engine.runtime.database import Database
from stocktui.engine.watch.alerts.alert import FiredAlert

_HISTORY = 500  # Fired alerts that are shown.
_COMMAND_SECONDS = 10
_ABANDONED = timedelta(minutes=10)  # Even if its process seems to run, since ids are reused.
_COLUMNS = "time, symbol, kind, message, price, delay"


def record(db: Database, fired: FiredAlert) -> int:
    """Adds an alert to the history, as one that this process is to deliver, and gives its id."""
    with db.write() as connection:
        id = connection.execute(
            f"INSERT INTO fired ({_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?)",
            (fired.time.timestamp(), *msgspec.structs.astuple(fired)[1:]),
        ).lastrowid
        _take(db, int(id or 0), fired.time)
    return int(id or 0)


def history(db: Database) -> list[FiredAlert]:
    """The latest alerts that fired, newest first."""
    rows = db.read(f"SELECT {_COLUMNS} FROM fired ORDER BY rowid DESC LIMIT ?", (_HISTORY,))
    return [FiredAlert(datetime.fromtimestamp(time, UTC), *rest) for time, *rest in rows]


def take_abandoned(context: Context) -> dict[int, FiredAlert]:
    """The alerts that another process found and did not deliver, which are now this one's to deliver."""
    db, abandoned = context.db, {}
    if not db.count("undelivered"):
        return {}
    with db.write():
        for id, process, taken, time, *rest in db.read(
            f"SELECT fired, process, taken, {_COLUMNS} FROM undelivered JOIN fired ON fired.rowid = fired"
        ):
            if not _is_running(process) or context.age(datetime.fromtimestamp(taken, UTC)) > _ABANDONED:
                _take(db, id, context.now())
                abandoned[id] = FiredAlert(datetime.fromtimestamp(time, UTC), *rest)
    return abandoned


def confirm(db: Database, ids: list[int]) -> None:
    with db.write() as connection:
        connection.executemany("DELETE FROM undelivered WHERE fired = ?", ((id,) for id in ids))


def run_command(command: tuple[str, ...], fired: FiredAlert, note: Note) -> None:
    """Gives an alert as JSON to the user's command. A failure is only a note."""
    import subprocess

    try:
        subprocess.run(
            command,
            input=msgspec.json.encode(fired) + b"\n",
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            timeout=_COMMAND_SECONDS,
            check=True,
        )
    except subprocess.CalledProcessError as error:
        # Its own text would show the arguments, which can hold a key.
        note(f"the alert command {command[0]} exited with {error.returncode}")
    except subprocess.TimeoutExpired:
        note(f"the alert command {command[0]} was stopped after {_COMMAND_SECONDS} s")
    except OSError as error:
        note(f"the alert command {command[0]} could not be run: {error.strerror}")


def _take(db: Database, id: int, now: datetime) -> None:
    with db.write() as connection:
        connection.execute(
            "REPLACE INTO undelivered (fired, process, taken) VALUES (?, ?, ?)",
            (id, os.getpid(), now.timestamp()),
        )


def _is_running(process: int) -> bool:
    try:
        os.kill(process, 0)  # Signal 0 only asks.
    except OSError:
        return False
    return True

"""The rotating log. With a handler on the root logger, no library's warning reaches the terminal."""

import logging
from contextlib import suppress
from io import TextIOWrapper
from logging.handlers import RotatingFileHandler
from pathlib import Path

from stocktui.engine.runtime import limits
from stocktui.engine.runtime.home import Home
from stocktui.private_files import keep_private, open_private

_BACKUPS = 2


class _PrivateLog(RotatingFileHandler):
    """A log that only its owner can read, since a fault can quote what they hold."""

    def _open(self) -> TextIOWrapper:
        return open(self.baseFilename, "a", encoding="utf-8", errors="replace", opener=open_private)


def start_log() -> Path:
    """Sends the whole process's warnings to the log, and gives its path."""
    path = Home.find().log
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    for suffix in ("", *(f".{number + 1}" for number in range(_BACKUPS))):
        keep_private(path.with_name(path.name + suffix))
    logging.raiseExceptions = False  # A full disk must not print over the app.
    logging.basicConfig(
        format="%(asctime)s %(process)d %(levelname)s %(name)s: %(message)s",
        handlers=[_PrivateLog(path, maxBytes=limits.MB, backupCount=_BACKUPS, delay=True)],
        force=True,
    )
    logging.captureWarnings(True)
    return path

"""The rotating log. With a handler on the root logger, no library's warning reaches the terminal."""

import logging
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from pathlib import Path

from stocktui.engine.runtime import limits
from stocktui.engine.runtime.home import Home


def start_log() -> Path:
    """Sends the whole process's warnings to the log, and gives its path."""
    path = Home.find().log
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    logging.raiseExceptions = False  # A full disk must not print over the app.
    logging.basicConfig(
        format="%(asctime)s %(process)d %(levelname)s %(name)s: %(message)s",
        handlers=[RotatingFileHandler(path, maxBytes=limits.MB, backupCount=2, encoding="utf-8", delay=True)],
        force=True,
    )
    logging.captureWarnings(True)
    return path

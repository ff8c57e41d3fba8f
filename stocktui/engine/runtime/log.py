"""The rotating log. With a handler on the root logger, no library's warning reaches the terminal."""

import logging
from functools import cached_property
from pathlib import Path

from stocktui.engine.runtime import limits


class _LogFile(logging.Handler):
    """Opens the file only when there is something to write, which spares most runs the import."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path

    @cached_property
    def _file(self) -> logging.Handler:
        from logging.handlers import RotatingFileHandler

        self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        handler = RotatingFileHandler(self._path, maxBytes=limits.MB, backupCount=2, encoding="utf-8")
        handler.setFormatter(logging.Formatter("%(asctime)s %(process)d %(levelname)s %(name)s: %(message)s"))
        return handler

    def emit(self, record: logging.LogRecord) -> None:
        try:
            self._file.emit(record)
        except OSError:
            self.handleError(record)


def start(path: Path) -> None:
    logging.raiseExceptions = False  # A full disk must not print over the app.
    logging.basicConfig(level=logging.WARNING, handlers=[_LogFile(path)], force=True)
    logging.captureWarnings(True)
    logging.getLogger("yfinance").setLevel(logging.CRITICAL)  # It calls any empty answer a delisting.

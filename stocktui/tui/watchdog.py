"""Ending the process on SIGTERM or with its terminal, whatever its event loop is doing."""

import os
import signal
import termios
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue

_GRACE = 1.5  # Seconds for the app to quit by itself.
_POLL = 0.5  # Seconds. No hang-up signal comes under nohup, or from a terminal that is not the process's own.
# Ends the keyboard protocol, the reports of mouse, focus and paste, and the alternate screen.
_RESET = b"\x1b[<u\x1b[?1000;1003;1006;1015;1004;2004;2048;1049l\x1b[?7;25h"


def start_watchdog(ask_to_quit: Callable[[], object], close: Callable[[], object]) -> None:
    """Both are called from its own thread: `close` only if the app does not quit when asked, or cannot."""
    signals: SimpleQueue[int] = SimpleQueue()  # Unlike an Event, it is safe in a signal handler.
    modes = termios.tcgetattr(0) if os.isatty(0) else None

    def wait() -> int:
        while modes is None or os.isatty(0):
            with suppress(Empty):
                return signals.get(timeout=_POLL)
        return signal.SIGHUP

    def watch() -> None:
        cause = wait()
        try:
            if cause != signal.SIGHUP:
                ask_to_quit()
                time.sleep(_GRACE)
            close()
            if modes and os.isatty(0):
                termios.tcsetattr(0, termios.TCSANOW, modes)
                # Opened anew, so that a terminal that has stopped reading cannot hold up the end.
                os.write(os.open(os.ttyname(0), os.O_WRONLY | os.O_NONBLOCK | os.O_NOCTTY), _RESET)
        finally:
            os._exit(128 + cause)

    signal.signal(signal.SIGTERM, lambda number, _frame: signals.put(number))
    threading.Thread(target=watch, name="watchdog", daemon=True).start()

"""The `stocktui` command: its exit codes, and the promise of no traceback."""

import gc
import logging
import os
import resource
import sys
from collections.abc import Sequence

from stocktui.api.log import start_log
from stocktui.engine.runtime.text import printable
from stocktui.errors import Cancelled, StocktuiError, UsageError, in_words


def main() -> None:
    # Arrays here are small, so a pool of BLAS threads would only cost memory and time to start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000)  # Imports make many objects and almost no garbage.
    if resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY:  # As under `ulimit -v`.
        from stocktui.tui.tuning import shrink_threads

        shrink_threads()
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    code = run(sys.argv[1:])
    gc.freeze()  # Or Python would search all of them for garbage on its way out.
    sys.exit(code)


def run(arguments: Sequence[str]) -> int:
    """The exit code."""
    log = start_log()
    try:
        _dispatch(arguments)
        sys.stdout.flush()
    except SystemExit as exit:
        return int(exit.code or 0)
    except (KeyboardInterrupt, Cancelled):
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or Python complains as it exits.
        return 141
    except (StocktuiError, OSError) as error:
        print(f"stocktui: {printable(in_words(error))}", file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    except Exception as error:
        logging.getLogger(__name__).exception("a command failed")
        fault = printable(f"{type(error).__name__}: {error}")
        print(f"stocktui: a fault in stocktui itself ({fault}); see {log}", file=sys.stderr)
        return 1
    return 0


def _dispatch(arguments: Sequence[str]) -> None:
    flags, rest = [], list(arguments)
    while rest and (rest[0] in ("--offline", "--demo") or rest[0].startswith("--format")):
        flags += [rest.pop(0) for _ in range(min(1 + (rest[0] == "--format"), len(rest)))]
    if set(arguments) <= {"--offline", "--demo"}:  # The app opens a tenth sooner without the parser.
        from stocktui.tui.launch import launch

        launch("demo" if "--demo" in flags else "offline" if flags else "live", ())

    from stocktui.cli import commands

    # `stocktui --demo quote AAPL` works as well as `stocktui quote AAPL --demo`.
    end = rest.index("--") if "--" in rest else len(rest)
    commands.run(rest[:end] + flags + rest[end:])

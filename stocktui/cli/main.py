"""The `stocktui` command. Only the module of the command that is run gets imported."""

import logging
import os
import sys
from collections.abc import Sequence
from itertools import takewhile

from cyclopts import App, CycloptsError, Parameter

from stocktui import __version__
from stocktui.cli.common import Where, say
from stocktui.engine import log
from stocktui.engine.home import Home
from stocktui.errors import Cancelled, StocktuiError, UsageError

_COMMANDS = {
    "quote": "quote:quote Latest prices.",
    "history": "history:history Bars of a symbol or a price file.",
    "forecast": "forecast:forecast How far a price is likely to move.",
    "evaluate": "evaluate:evaluate How a model's past forecasts held.",
    "news": "news:news Headlines with their sentiment.",
    "sentiment": "sentiment:sentiment Score any text.",
    "train": "train:train Train a model, and score it beside the baselines.",
    "compare": "compare:compare Train a grid of models and rank them.",
    "models": "models:app List, inspect, use and delete saved models.",
    "explore": "explore:explore Returns, risk and correlations.",
    "import": "imports:import_files Keep a file of prices or headlines in the store.",
    "alerts": "alerts:app Set and check alerts.",
    "holdings": "holdings:app What you hold, and what it is worth.",
    "web": "web:web Serve the app to a browser.",
    "doctor": "doctor:doctor Paths, versions and the state of the store and the sources.",
}


def watch(*symbols: str, where: Where = Where()) -> None:
    """A watchlist with range forecasts that show how they held. With no command, opens the app.

    Parameters
    ----------
    symbols
        Symbols to add to the list in view.
    """
    from stocktui.tui.launch import launch

    launch(where.mode, symbols)


def build() -> App:
    app = App(
        name="stocktui",
        version=__version__,
        default_command=watch,
        default_parameter=Parameter(negative=()),
        help_format="plaintext",
        result_action="return_none",
        suppress_keyboard_interrupt=False,
    )
    for order, (name, entry) in enumerate(_COMMANDS.items()):
        target, _, summary = entry.partition(" ")
        app.command(f"stocktui.cli.{target}", name=name, help=summary, sort_key=order)
    app.register_install_completion_command(add_to_startup=False)
    return app


def run(arguments: Sequence[str]) -> int:
    """The exit code."""
    home = Home.find()
    log.start(home.log)
    try:
        build()(_flags_last(arguments), exit_on_error=False)
        sys.stdout.flush()
    except CycloptsError:
        return 2
    except SystemExit as exit:
        return int(exit.code or 0)
    except (KeyboardInterrupt, Cancelled):
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or Python complains as it exits.
        return 141
    except (StocktuiError, OSError) as error:
        say(f"stocktui: {error}")
        return 2 if isinstance(error, UsageError) else 1
    except Exception as error:
        logging.getLogger(__name__).exception("stocktui %s failed", " ".join(arguments))
        say(
            f"stocktui: a fault in stocktui itself ({type(error).__name__}: {error}); details are in {home.log}"
        )
        return 1
    return 0


def main() -> None:
    # Arrays here are small: a pool of BLAS threads would only cost memory and time to start.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.stdout.reconfigure(errors="replace")  # type: ignore[union-attr]
    sys.exit(run(sys.argv[1:]))


def _flags_last(arguments: Sequence[str]) -> list[str]:
    """So that `stocktui --demo quote AAPL` works as well as `stocktui quote AAPL --demo`."""
    flags = list(takewhile(("--offline", "--demo").__contains__, arguments))
    rest = list(arguments[len(flags) :])
    end = rest.index("--") if "--" in rest else len(rest)
    return rest[:end] + flags + rest[end:]

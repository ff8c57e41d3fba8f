"""The commands. Only the module of the one that is run gets imported."""

from collections.abc import Sequence

from cyclopts import App, CycloptsError, Parameter

from stocktui.cli.flags import Where
from stocktui.version import __version__

_COMMANDS = {
    "watch": "watch:watch The rows of a watchlist: prices, ranges and unusual moves.",
    "lists": "lists:app Show, make and edit watchlists.",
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
    "web": "web:web Serve the app to a browser, and the API to scripts.",
    "doctor": "doctor:doctor Paths, versions and the state of the store and the sources.",
}


def open_app(*symbols: str, list: str | None = None, where: Where = Where()) -> None:
    """A watchlist with range forecasts that show how they held. With no command, opens the app.

    Parameters
    ----------
    symbols
        Symbols to add to the list in view.
    list
        The watchlist to open on.
    """
    from stocktui.api.session import mode_of
    from stocktui.tui.launch import launch

    launch(mode_of(where.offline, where.demo), symbols, list)


def build() -> App:
    app = App(
        name="stocktui",
        version=__version__,
        default_command=open_app,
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


def run(arguments: Sequence[str]) -> None:
    try:
        build()(arguments, exit_on_error=False)
    except CycloptsError:  # It has said what is wrong.
        raise SystemExit(2) from None

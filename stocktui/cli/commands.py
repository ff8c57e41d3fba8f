"""The commands. Only the module of the one that is run gets imported."""

from collections.abc import Iterable, Sequence
from contextlib import closing

from cyclopts import App, CoercionError, CycloptsError, Parameter, UnusedCliTokensError

from stocktui.cli.flags import ModeFlags
from stocktui.errors import UsageError
from stocktui.version import __version__

_COMMANDS = {
    "today": "today:today The market, what moved and why, reports, alerts and the portfolio.",
    "watch": "watch:watch The rows of a watchlist: prices, ranges and unusual moves.",
    "lists": "lists:app Show, make and edit watchlists.",
    "screen": "screen:screen The symbols that pass a condition, now or on a past day.",
    "backtest": "backtest:backtest What a rule or a model would have made, beside holding.",
    "quote": "quote:quote Latest prices.",
    "company": "company:company What a company does, its valuation, dividend and targets.",
    "history": "history:history Bars of a symbol or a price file.",
    "forecast": "forecast:forecast How far a price is likely to move.",
    "plan": "plan:plan A trade's size, and the chance of its stop or its target.",
    "evaluate": "evaluate:evaluate How a model's past forecasts held.",
    "earnings": "earnings:earnings Past reports' moves against their forecasts, and the next report.",
    "options": "options:options The move that options price, beside the model's.",
    "news": "news:news Headlines with their sentiment.",
    "sentiment": "sentiment:sentiment Score any text.",
    "train": "train:train Train a model, and score it beside the baselines.",
    "compare": "compare:compare Train a grid of models and rank them.",
    "models": "models:app List, inspect, use and delete saved models.",
    "explore": "explore:explore Returns, risk and correlations.",
    "import": "imports:import_files Keep a file of prices or headlines in the store.",
    "alerts": "alerts:app Set and check alerts.",
    "holdings": "holdings:app Your lots, and the ledger that they come from.",
    "portfolio": "portfolio:portfolio Positions, returns and closed trades.",
    "risk": "risk:risk How much the holdings, or any amounts, may make or lose.",
    "web": "web:web Serve the app to a browser, and the API to scripts.",
    "doctor": "doctor:doctor Paths, versions and the state of the store and the sources.",
}
_KINDS = {int: "a whole number", float: "a number", bool: "true or false"}


def open_app(*symbols: str, list: str | None = None, where: ModeFlags = ModeFlags()) -> None:
    """A watchlist with range forecasts that show how they held. With no command, opens the app.

    Parameters
    ----------
    symbols
        Symbols to add to the list in view.
    list
        The watchlist to open on.
    """
    from stocktui.api.session import Session, mode_of
    from stocktui.api.symbols import typed_symbols
    from stocktui.cli.common import say
    from stocktui.tui.launch import launch

    mode = mode_of(where.offline, where.demo)
    with closing(Session(mode, listener=say)) as session:
        found = typed_symbols(session, symbols)
    for word, symbol in found.items():
        if symbol is None:
            raise _no_command(word, _COMMANDS, " and no known symbol")
    launch(mode, [*filter(None, found.values())], list)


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
    return app


def run(arguments: Sequence[str]) -> None:
    app = build()
    if not _COMMANDS.keys() & arguments[:1]:  # Its imports would slow every command.
        app.register_install_completion_command(add_to_startup=False)
    try:
        app(arguments, exit_on_error=False, print_error=False)
    except CycloptsError as error:
        raise _explained(error, app, arguments) from None


def _explained(error: CycloptsError, app: App, arguments: Sequence[str]) -> UsageError:
    chain, apps, rest = app.parse_commands(arguments)
    commands = [name for name in apps[-1] if not name.startswith("-")]
    if commands and rest and rest[0][:1].islower():  # It stands where a command would.
        return _no_command(rest[0], commands)
    if isinstance(error, CoercionError) and error.argument and error.token and error.target_type in _KINDS:
        name = error.token.keyword or error.argument.name.lstrip("-").upper()
        return UsageError(f"{name} takes {_KINDS[error.target_type]}, not '{error.token.value[:60]}'")
    if isinstance(error, UnusedCliTokensError):
        extra = " ".join(error.unused_tokens or ())[:60]
        return UsageError(f"'{extra}' is more than {' '.join(chain)} takes: see its --help")
    return UsageError(str(error))


def _no_command(word: str, commands: Iterable[str], more: str = "") -> UsageError:
    from difflib import get_close_matches

    (nearest,) = get_close_matches(word.lower()[:60], commands, 1, cutoff=0)
    return UsageError(f"'{word[:60]}' is no command{more}. The nearest command is '{nearest}': see --help.")

"""Every key. The hints, the help and the palette are built from these, and `[keys]` remaps them by id.

A screen's keys are hinted in the order that they have here. What several screens do is declared once.
"""

from textual.binding import Binding


def group(name: str, *entries: tuple[str, str, str, str]) -> list[Binding]:
    """Each entry is: keys, action, its word in the hints (none to leave it out), and its line in the help."""
    bindings = []
    for keys, action, hint, explanation in entries:
        verb, _, argument = action.partition("(")
        label = "_".join(filter(None, (verb, argument.strip("')"))))
        bindings.append(
            Binding(keys, action, hint, show=bool(hint), tooltip=explanation, id=f"{name}.{label}")
        )
    return bindings


APP = group(
    "app",
    ("r", "refresh", "", "Refresh now, or try a failed source again"),
    ("T", "next_theme", "", "Next theme"),
    ("B", "next_glyphs", "", "Draw charts in braille, blocks or ASCII"),
    ("F", "find_company", "", "Find any company, and show its card"),
    ("ctrl+p", "palette", "", "Search commands and symbols"),
    ("question_mark", "help", "help", "List the keys"),
    ("q,ctrl+c", "quit", "quit", "Quit"),
)
SCROLL = group(
    "list",
    ("down,j", "down", "", "Next row"),
    ("up,k", "up", "", "Previous row"),
    ("pagedown", "page_down", "", "A page down"),
    ("pageup", "page_up", "", "A page up"),
    ("home,g", "first", "", "First row"),
    ("end,G", "last", "", "Last row"),
)
LIST = [*SCROLL, *group("list", ("enter", "open", "", "Open or choose the row"))]
_SYMBOL = group(
    "symbol",
    ("comma", "previous_symbol", "symbol", "Previous symbol of the list"),
    ("full_stop", "next_symbol", "symbol", "Next symbol of the list"),
)
_CARD, _PLAN, _ALERT, _LISTS = group(
    "screen",
    ("d", "company", "company", "The symbol's company card"),
    ("p", "plan", "plan", "Plan a trade in the symbol"),
    ("a", "alert", "alert", "Set an alert on the symbol"),
    ("l", "lists", "lists", "Switch, make, rename or delete a list"),
)
COMPANY = group(
    "company",
    ("escape,q", "leave", "back", "Close the company card"),
    ("slash,F", "find", "another", "The card of another company"),
    ("plus,equals_sign", "add", "add to list", "Add the card's symbol to the list"),
    ("p", "plan", "plan", "Plan a trade in the card's symbol"),
    ("a", "alert", "alert", "Set an alert on the card's symbol"),
    ("left_square_bracket", "shorter", "range", "Shorter range on the card"),
    ("right_square_bracket", "longer", "range", "Longer range on the card"),
    ("comma", "previous", "symbol", "The card of the list's previous symbol"),
    ("full_stop", "next", "symbol", "The card of the list's next symbol"),
    ("r", "refresh", "", "Ask for the card again"),
    ("question_mark", "help", "help", "List the card's keys"),
)
HEADLINES = group("headline", ("o", "open_link", "open", "Open the story; over SSH, copy its link"))
TODAY = [
    _CARD,
    _PLAN,
    _ALERT,
    *HEADLINES,
    _LISTS,
    *group("today", ("x", "export", "", "Export the page as CSV")),
]
WATCH = [
    *group(
        "watch",
        ("plus,equals_sign", "add", "add", "Add symbols, by name or ticker"),
        ("minus,delete", "remove", "remove", "Remove the symbol"),
        ("u", "undo", "", "Undo a removal"),
        ("exclamation_mark", "attention", "unusual", "Most unusual moves first, or the sort before"),
        ("slash", "filter", "filter", "Filter or screen, by a name or by a condition: rsi(14) < 30"),
    ),
    _CARD,
    _PLAN,
    *group("watch", ("s", "sort", "sort", "Sort by a column")),
    *group(
        "chart",
        ("left_square_bracket", "shorter", "range", "Shorter range"),
        ("right_square_bracket", "longer", "range", "Longer range"),
        ("c", "candles", "candles", "Line or candles"),
    ),
    *group(
        "watch",
        ("S", "save_filter", "", "Save the condition as a list that stays up to date"),
        ("K,shift+up", "move_up", "", "Move the symbol up"),
        ("J,shift+down", "move_down", "", "Move the symbol down"),
        ("l", "lists", "lists", "Switch, make, rename or delete a list"),
        ("C", "columns", "", "Choose the columns"),
        ("E", "expression_column", "", "Add any expression as a column"),
        ("a", "alert", "alert", "Set an alert on the symbol"),
        ("t", "train", "train", "Train a model on the symbol"),
        ("I", "import_file", "", "Import a file of prices or headlines"),
        ("D", "drop_import", "", "Drop the symbol's imported bars"),
        ("x", "export", "", "Export the table as CSV"),
        ("escape", "reset", "", "End a cursor, comparison, zoom or filter"),
    ),
    *group(
        "chart",
        ("i", "studies", "studies", "Averages, Bollinger, volume, RSI, MACD"),
        ("A", "average", "", "Add an average of any length, such as MA100 or EMA21"),
        ("L", "log_scale", "", "Log scale"),
        ("m", "compare", "compare", "Mark the symbol, to compare others with"),
        ("f", "full_screen", "full screen", "Full-screen chart"),
        ("left", "cursor_left", "", "Read out the bar to the left"),
        ("right", "cursor_right", "", "Read out the bar to the right"),
        ("shift+left", "jump_left", "", "Ten bars to the left"),
        ("shift+right", "jump_right", "", "Ten bars to the right"),
    ),
    *HEADLINES,
]
FORECAST = [
    *group(
        "forecast",
        ("p", "plan", "plan", "Plan a trade: a stop, a target, days and a risk"),
        ("P", "price", "", "The chance of touching a price, at each horizon"),
        ("left_square_bracket", "shorter", "horizon", "A shorter horizon or plan, or the expiry before"),
        ("right_square_bracket", "longer", "horizon", "A longer horizon or plan, or the next expiry"),
        ("v", "view", "view", "Next view"),
        ("V", "view_back", "", "Previous view"),
        ("i", "show('reports')", "reports", "Past earnings reports, and the next"),
        ("O", "show('options')", "options", "The move that options price, and the chain"),
        ("m", "model", "model", "Choose the symbol's model"),
        ("t", "retrain", "", "Retrain on the symbol"),
        ("x", "export", "", "Export the table as CSV"),
    ),
    *_SYMBOL,
    _CARD,
    _ALERT,
    _LISTS,
]
PLAN = group(
    "plan",
    ("left", "stop('down')", "stop", "Lower the plan's stop"),
    ("right", "stop('up')", "stop", "Raise the plan's stop"),
    ("less_than_sign", "target('down')", "target", "Lower the plan's target"),
    ("greater_than_sign", "target('up')", "target", "Raise the plan's target"),
    ("minus", "risk('down')", "risk", "Risk less money on the plan"),
    ("plus,equals_sign", "risk('up')", "risk", "Risk more money on the plan"),
    ("a", "alerts", "alerts", "Set alerts at the plan's stop and target"),
    ("R", "record", "", "Record the plan's trade in the ledger"),
    ("s", "side", "", "Turn the plan from long to short, or back"),
    ("n", "noise", "", "Put the stop where noise reaches 1 time in 5"),
)
OPTIONS = group(
    "options",
    ("c", "chain", "chain", "The whole chain, or the expiries too"),
    ("e", "premium", "premium", "Type in a straddle's premium"),
)
NEWS = (
    HEADLINES
    + _SYMBOL
    + group(
        "news",
        ("w", "whole_list", "whole list", "This symbol, or the whole list"),
        ("f", "filter", "filter", "All, good, bad, off-topic too, or social"),
        ("slash", "search", "search", "Search the archive"),
        ("b", "backfill", "backfill", "Fetch past headlines, or stop that"),
        ("x", "export", "", "Export the headlines as CSV"),
        ("escape", "reset", "", "Clear the filter and the search"),
    )
    + [_CARD, _PLAN, _ALERT, _LISTS]
)
EXPLORE = [
    *group(
        "explore",
        ("v", "view", "view", "Next view"),
        ("V", "view_back", "", "Previous view"),
        ("left_square_bracket", "shorter", "period", "Shorter period"),
        ("right_square_bracket", "longer", "period", "Longer period"),
        ("s", "sort", "sort", "Sort by a column; the same again turns it round"),
        ("space", "pick", "pick", "Pick the symbol for pairs"),
        ("p", "prices", "prices/returns", "Pairs and heatmap of prices, or of returns"),
        ("x", "export", "", "Export the table as CSV"),
    ),
    _CARD,
    _ALERT,
    _LISTS,
]
TRAIN = group(
    "train",
    ("s", "start", "start", "Train, or run the comparison or the backtest"),
    ("escape", "cancel", "cancel/back", "Cancel the training, or go back to the form"),
    ("u", "use", "use model", "Use the model for its symbol"),
    ("e", "on_returns", "retrain on returns", "Train again on returns, if the price has left its range"),
    ("b", "backfill", "fetch headlines", "Fetch past headlines to learn from, or stop that"),
    ("m", "more", "more settings", "Show all the recipe's settings, or only the main ones"),
    ("v", "view", "view", "Next view"),
    ("V", "view_back", "", "Previous view"),
    ("d", "defaults", "", "Put the recipe's settings back"),
    ("o", "order", "sort", "Sort the leaderboard by another score"),
    ("minus,delete", "delete", "delete", "Delete the saved model"),
    ("x", "export", "", "Export the scores as CSV"),
)
HOLDINGS = [
    *group(
        "holdings",
        ("v", "view", "view", "Next view"),
        ("V", "view_back", "", "Previous view"),
        ("plus,equals_sign", "add", "add", "Add a lot, or any transaction"),
        ("minus,delete", "remove", "remove", "Remove the transaction"),
        ("e", "edit", "edit", "Edit the transaction"),
        ("left_square_bracket", "shorter", "period", "Returns over a shorter period"),
        ("right_square_bracket", "longer", "period", "Returns over a longer period"),
        ("u", "undo", "undo", "Undo the last change or import"),
        ("I", "import_file", "import", "Import a broker's file"),
        ("slash", "filter", "filter", "Filter the transactions or closed trades"),
        ("A", "account", "account", "One account, or all"),
        ("m", "map", "map", "Say which listing the symbol is"),
        ("x", "export", "export", "Export the ledger, or the view's rows, as CSV"),
        ("escape", "reset", "", "Clear the filter"),
    ),
    _CARD,
    _PLAN,
    _ALERT,
]
ALERTS = [
    *group(
        "alerts",
        ("plus,equals_sign,a", "add", "add", "Set an alert"),
        ("minus,delete", "remove", "remove", "Remove the alert"),
        ("u", "undo", "undo", "Undo a removal"),
        ("x", "export", "", "Export the table as CSV"),
    ),
    _CARD,
    _PLAN,
]

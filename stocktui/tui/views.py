"""The views of the screens that have several, in the order of their tabs. The palette finds each."""

from typing import NamedTuple


class View(NamedTuple):
    """What a view shows, and the ids of the bindings that the palette must open it for, or their starts."""

    about: str
    bindings: tuple[str, ...] = ()


FORECAST = {
    "fan": View("The forecast's ranges, and why they are so wide"),
    "track": View("Track record: how past ranges held, beside baselines"),
    "live": View("Live record: the forecasts as they were issued"),
    "plan": View("The trade plan: position size, and a stop's odds", ("plan.",)),
    "reports": View("Earnings reports: the expected move, and past ones"),
    "options": View("Options: the implied move, and the chain", ("options.",)),
}
EXPLORE = {
    "risk": View("Return against risk, for the list"),
    "returns": View("The symbol's daily returns"),
    "histogram": View("A histogram of the symbol's returns"),
    "pairs": View("Pairs: one symbol's returns against another's", ("explore.pick", "explore.prices")),
    "heatmap": View("A heatmap of correlations"),
}
TRAIN = {
    "Train": View(
        "Train a model", ("train.start", "train.on_returns", "train.backfill", "train.more", "train.defaults")
    ),
    "Compare": View("Compare recipes and settings on a leaderboard", ("train.order",)),
    "Saved models": View("Saved models", ("train.use", "train.delete")),
    "Backtest": View("Backtest a rule or a model"),
}
HOLDINGS = {
    "positions": View("The portfolio's positions and lots"),
    "transactions": View(
        "The ledger's transactions and dividends",
        ("holdings.remove", "holdings.edit", "holdings.map", "holdings.filter", "holdings.reset"),
    ),
    "closed": View("Closed trades, and realised profit"),
    "performance": View(
        "The portfolio's performance: return, IRR, drawdown", ("holdings.shorter", "holdings.longer")
    ),
    "risk": View("The portfolio's risk: a bad day, beta, sectors"),
}

"""The engine's parts, wired together. Each is loaded when first used, so start-up pays only for the store."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Generic, TypeVar

from stocktui import config
from stocktui.engine import sample
from stocktui.engine.analysis.columns import column_name
from stocktui.engine.analysis.snapshots import Snapshots
from stocktui.engine.market.quotes import Quotes
from stocktui.engine.market.sources.cboe import Cboe
from stocktui.engine.market.sources.yahoo import Yahoo
from stocktui.engine.runtime.context import Context, Mode, Note, no_note
from stocktui.engine.runtime.database import Database
from stocktui.engine.runtime.home import Home
from stocktui.engine.runtime.upstream import Upstream
from stocktui.engine.watch.lists import Watchlist, Watchlists
from stocktui.errors import UsageError

if TYPE_CHECKING:
    from stocktui.engine.analysis.net_moves import NetMoves
    from stocktui.engine.analysis.screener import Screener
    from stocktui.engine.features.histories import Histories
    from stocktui.engine.forecast.catalogue import Catalogue
    from stocktui.engine.forecast.saved_models import SavedModels
    from stocktui.engine.forecast.service import Forecasts
    from stocktui.engine.imports import Imports
    from stocktui.engine.market.earnings_dates import EarningsDates
    from stocktui.engine.market.movers import MarketMovers
    from stocktui.engine.market.option_chains import OptionChains
    from stocktui.engine.market.prices import Prices
    from stocktui.engine.market.profiles import Profiles
    from stocktui.engine.news.archive import Archive
    from stocktui.engine.news.backfill import Backfill
    from stocktui.engine.news.polling import Poller
    from stocktui.engine.portfolio.editing import LedgerEditor
    from stocktui.engine.portfolio.exposure import StoredRisk
    from stocktui.engine.portfolio.holdings import Holdings
    from stocktui.engine.portfolio.lookup import ListingLookup
    from stocktui.engine.training.service import Training
    from stocktui.engine.watch.alerts.service import Alerts

T = TypeVar("T")
OnLoading = Callable[[int, int, bool], None]
"""Is told how many of a long list's bars have been fetched, of how many, and if that is its first load."""


class _Lazy(Generic[T]):
    """Like `cached_property`, but threads that race to build a part all get the same one."""

    def __init__(self, build: Callable[["Engine"], T]) -> None:
        self._build = build

    def __get__(self, engine: "Engine", _owner: type) -> T:
        part: T = vars(engine).setdefault(self._build.__name__, self._build(engine))
        return part


class Engine:
    """Every service on one store. Only `stocktui.api` calls it."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.upstream = Upstream(context)
        self.yahoo = Yahoo(context, self.upstream)
        self.quotes = Quotes(context, self.yahoo, Cboe(context, self.upstream))
        self.snapshots = Snapshots(context, self.quotes)
        self.lists = Watchlists(context)
        self.on_loading: OnLoading = lambda *_: None

    @classmethod
    def open(cls, mode: Mode = "live", home: Home | None = None, note: Note = no_note) -> "Engine":
        home = home or Home.find()
        settings = read_settings(home)
        if mode == "demo":
            home = replace(home, data=home.data / "sample")
        context = Context(home, settings, mode, Database(home.store, note))
        if mode == "demo":
            sample.enter(context)
        return cls(context)

    def close(self) -> None:
        """Ends every wait and every child process."""
        self.context.closing.set()
        self.upstream.close()
        self.context.db.close()

    def followed(self) -> set[str]:
        """The symbols that the user watches, holds or has an alert on."""
        watched = {symbol for each in self.lists.all() for symbol in each.symbols}
        if not self.context.db.count("watchlists"):  # The first list is only a suggestion until it is used.
            watched &= self.quotes.stored(list(watched)).keys()
        return {*watched, *self.holdings.symbols(), *self.alerts.symbols()}

    def members(self, watchlist: Watchlist) -> Sequence[str]:
        """A list's symbols that pass its filter, by what the store holds."""
        return (
            self.screener.passing(watchlist.symbols, watchlist.filter)
            if watchlist.filter
            else watchlist.symbols
        )

    @_Lazy
    def alerts(self) -> "Alerts":
        from stocktui.engine.watch.alerts.scopes import Scopes
        from stocktui.engine.watch.alerts.service import Alerts

        scopes = Scopes(self.context, self.lists, self.members, self.holdings)
        return Alerts(self.context, self.snapshots, scopes, lambda: self.screener)

    @_Lazy
    def holdings(self) -> "Holdings":
        from stocktui.engine.portfolio.holdings import Holdings

        return Holdings(self.context, self.snapshots)

    @_Lazy
    def ledger_editor(self) -> "LedgerEditor":
        from stocktui.engine.portfolio.editing import LedgerEditor

        return LedgerEditor(self.context, self.holdings)

    @_Lazy
    def listing_lookup(self) -> "ListingLookup":
        from stocktui.engine.portfolio.lookup import ListingLookup

        return ListingLookup(self.context, self.yahoo, self.quotes, self.holdings)

    @_Lazy
    def stored_risk(self) -> "StoredRisk":
        from stocktui.engine.portfolio.exposure import StoredRisk

        return StoredRisk(self.snapshots, self.forecasts)

    @_Lazy
    def prices(self) -> "Prices":
        from stocktui.engine.market.prices import Prices
        from stocktui.engine.market.sources.nasdaq import Nasdaq

        return Prices(self.context, self.yahoo, Nasdaq(self.context, self.upstream))

    @_Lazy
    def screener(self) -> "Screener":
        from stocktui.engine.analysis.screener import Screener

        return Screener(self.context, self.prices, self.snapshots)

    @_Lazy
    def earnings_dates(self) -> "EarningsDates":
        from stocktui.engine.market.earnings_dates import EarningsDates

        return EarningsDates(self.context, self.yahoo)

    @_Lazy
    def movers(self) -> "MarketMovers":
        from stocktui.engine.market.movers import MarketMovers

        return MarketMovers(self.context, self.yahoo)

    @_Lazy
    def net_moves(self) -> "NetMoves":
        from stocktui.engine.analysis.net_moves import NetMoves

        return NetMoves(self.snapshots, self.prices)

    @_Lazy
    def profiles(self) -> "Profiles":
        from stocktui.engine.market.profiles import Profiles

        return Profiles(self.context, self.yahoo)

    @_Lazy
    def option_chains(self) -> "OptionChains":
        from stocktui.engine.market.option_chains import OptionChains

        return OptionChains(self.context, self.yahoo, self.prices.calendars)

    @_Lazy
    def imports(self) -> "Imports":
        from stocktui.engine.imports import Imports

        return Imports(self.context, self.prices, self.quotes, self.archive, self.followed)

    @_Lazy
    def archive(self) -> "Archive":
        from stocktui.engine.news.archive import Archive

        return Archive(self.context)

    @_Lazy
    def poller(self) -> "Poller":
        from stocktui.engine.news.feeds import Feeds
        from stocktui.engine.news.polling import Poller

        return Poller(self.context, self.archive, Feeds(self.context, self.upstream, self.yahoo))

    @_Lazy
    def backfill(self) -> "Backfill":
        from stocktui.engine.news.backfill import Backfill
        from stocktui.engine.news.feeds import Feeds

        return Backfill(self.context, self.archive, Feeds(self.context, self.upstream, self.yahoo))

    @_Lazy
    def histories(self) -> "Histories":
        from stocktui.engine.features.histories import Histories
        from stocktui.engine.market.macro import Macro

        macro = Macro(self.context, self.upstream)
        return Histories(
            self.quotes, self.prices, self.earnings_dates, self.archive, macro, lambda: self.poller
        )

    @_Lazy
    def saved_models(self) -> "SavedModels":
        from stocktui.engine.forecast.saved_models import SavedModels

        return SavedModels(self.context.home.models, self.context.db)

    @_Lazy
    def catalogue(self) -> "Catalogue":
        from stocktui.engine.forecast.catalogue import Catalogue

        return Catalogue(self.context, self.saved_models)

    @_Lazy
    def forecasts(self) -> "Forecasts":
        from stocktui.engine.forecast.service import Forecasts

        return Forecasts(self.context, self.histories, self.catalogue, self.snapshots.trade)

    @_Lazy
    def training(self) -> "Training":
        from stocktui.engine.training.service import Training

        return Training(self.context, self.histories, self.catalogue)


def read_settings(home: Home) -> config.Settings:
    """The user's settings, with the names of their columns and recipes checked too."""
    settings = config.load(home.config)
    for name in settings.watch.columns:
        try:
            column_name(name)
        except UsageError as error:
            problem = f"no such choice as '{name[:60]}', and as an expression: {error}"
            raise UsageError(f"{home.config}: bad value for watch.columns: {problem}") from None
    if settings.recipes:
        from stocktui.engine.training import recipes

        recipes.load(settings.recipes, home.config)
    return settings

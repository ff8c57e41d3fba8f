"""The one door to the engine. Parts are loaded when first used, so start-up pays only for the store."""

from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from stocktui import config
from stocktui.engine import sample
from stocktui.engine.market.quotes import Quotes
from stocktui.engine.market.sources.yahoo import Yahoo
from stocktui.engine.runtime.context import Context, Mode, Note, no_note
from stocktui.engine.runtime.database import DamagedStore, Database
from stocktui.engine.runtime.home import Home
from stocktui.engine.runtime.upstream import Upstream
from stocktui.engine.watch.lists import Watchlists

if TYPE_CHECKING:
    from stocktui.engine.analysis.snapshots import Snapshots
    from stocktui.engine.features.histories import Histories
    from stocktui.engine.forecast.service import Forecasts
    from stocktui.engine.imports import Imports
    from stocktui.engine.market.earnings_dates import EarningsDates
    from stocktui.engine.market.prices import Prices
    from stocktui.engine.news.archive import Archive
    from stocktui.engine.news.polling import Poller
    from stocktui.engine.portfolio.holdings import Holdings
    from stocktui.engine.training.service import Training
    from stocktui.engine.watch.alerts.service import Alerts


class Engine:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.upstream = Upstream(context)
        self._yahoo = Yahoo(context, self.upstream)
        self.quotes = Quotes(context, self._yahoo)
        self.lists = Watchlists(context)

    @classmethod
    def open(cls, mode: Mode = "live", home: Home | None = None, note: Note = no_note) -> "Engine":
        home = home or Home.find()
        settings = read_settings(home)
        if mode == "demo":
            home = replace(home, data=home.data / "sample")
        try:
            db = Database(home.store)
        except DamagedStore as damage:
            note(str(damage))
            db = Database(home.store)
        context = Context(home, settings, mode, db)
        if mode == "demo":
            sample.enter(context)
        return cls(context)

    @classmethod
    def reach(cls) -> "Engine":
        """A live engine, once Yahoo has answered it."""
        engine = cls.open()
        engine.quotes.refresh(engine.lists.current().symbols)
        return engine

    def close(self) -> None:
        """Ends every wait and every child process."""
        self.context.closing.set()
        self.upstream.close()

    @cached_property
    def snapshots(self) -> "Snapshots":
        from stocktui.engine.analysis.snapshots import Snapshots

        return Snapshots(self.context, self.quotes)

    @cached_property
    def alerts(self) -> "Alerts":
        from stocktui.engine.watch.alerts.service import Alerts

        return Alerts(self.context, self.snapshots)

    @cached_property
    def holdings(self) -> "Holdings":
        from stocktui.engine.portfolio.holdings import Holdings

        return Holdings(self.context, self.snapshots)

    @cached_property
    def prices(self) -> "Prices":
        from stocktui.engine.market.prices import Prices

        return Prices(self.context, self._yahoo)

    @cached_property
    def earnings_dates(self) -> "EarningsDates":
        from stocktui.engine.market.earnings_dates import EarningsDates

        return EarningsDates(self.context, self._yahoo)

    @cached_property
    def imports(self) -> "Imports":
        from stocktui.engine.imports import Imports

        return Imports(self.context, self.prices, self.archive)

    @cached_property
    def archive(self) -> "Archive":
        from stocktui.engine.news.archive import Archive

        return Archive(self.context)

    @cached_property
    def poller(self) -> "Poller":
        from stocktui.engine.news.feeds import Feeds
        from stocktui.engine.news.polling import Poller

        return Poller(self.context, self.archive, Feeds(self.context, self.upstream, self._yahoo))

    @cached_property
    def histories(self) -> "Histories":
        from stocktui.engine.features.histories import Histories

        return Histories(self.context, self.quotes, self.prices, self.earnings_dates)

    @cached_property
    def forecasts(self) -> "Forecasts":
        from stocktui.engine.forecast.service import Forecasts

        return Forecasts(self.context, self.histories)

    @cached_property
    def training(self) -> "Training":
        from stocktui.engine.training.service import Training

        return Training(self.context, self.histories, self.forecasts)


def read_settings(home: Home) -> config.Settings:
    settings = config.load(home.config)
    if settings.recipes:
        from stocktui.engine.training import recipes

        recipes.load(settings.recipes, home.config)
    return settings

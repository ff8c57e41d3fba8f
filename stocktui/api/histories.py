"""What a request's forecasts are made from: each source's history, and the price to start at."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from functools import partial
from pathlib import Path

from stocktui.api import arguments
from stocktui.api.arguments import File, Moment
from stocktui.api.rows import Messages
from stocktui.api.session import Session
from stocktui.engine.features.histories import InputFiles
from stocktui.engine.features.history import History
from stocktui.engine.forecast.from_price import from_price
from stocktui.engine.forecast.result import Forecast
from stocktui.engine.forecast.targets import finished_by
from stocktui.engine.market.quote import Quote, Trade
from stocktui.engine.market.symbols import SymbolOrFile
from stocktui.engine.refresh.catch_up import within_budget
from stocktui.errors import UsageError


def histories(
    session: Session,
    sources: list[SymbolOrFile],
    model: str | None,
    interval: str | None,
    earnings: File | None,
    day_first: bool | None,
    messages: Messages,
) -> Iterator[tuple[SymbolOrFile, History]]:
    """Each series of each source, fetched and loaded one source at a time. One that fails is recorded."""
    engine, note = session.engine, messages.note
    files = InputFiles(arguments.optional_file(session, earnings), day_first=day_first, note=note)
    load = partial(engine.forecasts.load, model=model, interval=arguments.interval(interval), files=files)
    engine.histories.refresh_quotes(sources, note)
    for source in within_budget(engine, sources, note, messages.fail, reports=True, interval=interval):
        for history in messages.gather([source], partial(load, note=note)):
            yield source, history


def quote_of(session: Session, source: SymbolOrFile) -> Quote | None:
    """The stored quote of a symbol, for its currency and its time zone. A file has none."""
    return session.engine.quotes.stored([source]).get(source) if isinstance(source, str) else None


@dataclass(frozen=True)
class StartingPoint:
    """What a request's forecasts start from: a day's close, a supposed trade, or else the latest price."""

    day: date | None = None
    trade: Trade | None = None
    at_close: bool = False

    @classmethod
    def of(
        cls,
        day: date | None,
        last: float | None,
        at: Moment | None,
        sources: Sequence[SymbolOrFile],
        at_close: bool = False,
    ) -> "StartingPoint":
        if (trade := arguments.trade(last, at)) and len(sources) > 1:
            raise UsageError("`last` is the price of one symbol or file, and there are several")
        return cls(day, trade, at_close)

    def forecasts(
        self,
        session: Session,
        source: SymbolOrFile,
        history: History,
        model: str | None,
        horizons: Sequence[int],
    ) -> tuple[Forecast, Forecast]:
        """The forecast at the last close before the start, and the one from the start."""
        service = session.engine.forecasts
        if self.trade:
            closed = service.as_of(finished_by(history, self.trade.time), self.day, model, horizons)
            return closed, from_price(closed, self.trade)
        if self.day:
            closed = service.as_of(history, self.day, model, horizons)
            return closed, closed
        closed = service.now(history, model, horizons, isinstance(source, Path))
        return closed, closed if self.at_close or isinstance(source, Path) else service.live(closed)

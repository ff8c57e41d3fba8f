"""Range forecasts, with the chance of a price and the reasons for their width."""

import builtins
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from typing import Any

import msgspec

from stocktui.api import arguments
from stocktui.api.arguments import Day, File, Moment, Numbers
from stocktui.api.histories import StartingPoint, histories, quote_of
from stocktui.api.rows import BarTime, Messages, Rows
from stocktui.api.session import Api, Session, read_only
from stocktui.engine.features.history import History
from stocktui.engine.forecast.drivers import Drivers
from stocktui.engine.forecast.model import first_after
from stocktui.engine.forecast.odds import Odds, price_odds
from stocktui.engine.forecast.plan_terms import Level
from stocktui.engine.forecast.reports import record_on_reports
from stocktui.engine.forecast.result import Forecast, HitRate, ReportRecord, Step
from stocktui.engine.forecast.service import EVERY_HORIZON
from stocktui.engine.market.bars import Bars
from stocktui.engine.market.quote import Quote
from stocktui.engine.market.symbols import SymbolOrFile
from stocktui.errors import StocktuiError, UsageError

_MOST_REPORTS = 3  # Series that a call keeps the bars of, so that each can be shown in full.


class ForecastRow(msgspec.Struct, frozen=True, gc=False):
    """The quantiles of one symbol's close, so many closes after it was at `price`."""

    symbol: str
    model: str
    as_of: BarTime
    horizon: int
    target_date: BarTime
    close: float
    q025: float
    q05: float
    q10: float
    q25: float
    q50: float
    q75: float
    q90: float
    q95: float
    q975: float
    p_up: float
    earnings: bool | None
    in_sample: bool
    price: float
    price_time: datetime


class PriceChanceRow(ForecastRow, frozen=True):
    """A forecast with the chances of one `level`. Past the outer quantiles only `_under` is known."""

    level: float
    p_touch: float | None
    p_beyond: float | None
    p_touch_under: float | None
    p_beyond_under: float | None


@dataclass(frozen=True)
class ForecastReport:
    """One symbol's forecast with all that is shown beside it."""

    forecast: Forecast  # At every horizon.
    at_close: Forecast  # The same, unless that is live.
    rows: Rows[ForecastRow]  # At the chosen ones.
    bars: Bars  # Up to the one that it is from.
    drivers: Drivers | None  # Of the range at the close.
    level: float | None  # A stop or a target.
    on_reports: ReportRecord | None  # If a report lies inside any of the horizons.
    quote: Quote | None = None


class ForecastRows(Rows[ForecastRow | PriceChanceRow]):
    """The rows of `forecast`. With only a few series, `reports` has a call that gives each in full."""

    reports: list[Callable[[], ForecastReport]]


class ForecastsApi(Api):
    @read_only
    def forecast(
        self,
        *sources: SymbolOrFile,
        list: str | None = None,
        horizon: Numbers | None = None,
        model: str | None = None,
        as_of: Day | None = None,
        since: Day | None = None,
        at_close: bool = False,
        last: float | None = None,
        at: Moment | None = None,
        earnings: File | None = None,
        price: str | float | None = None,
        interval: str | None = None,
        day_first: bool | None = None,
    ) -> ForecastRows:
        """How far a price is likely to move from where it is now.

        Parameters
        ----------
        as_of
            Forecast from this day's close, as 2024-01-31.
        since
            Forecast from every bar from this day on.
        at_close
            Forecast from the last close, even if there is a later price.
        price
            A stop or a target, or 5% below or +5% above: adds the chance of a touch and of a close beyond.
        interval
            Of the bars. By default the model's, else 1d for a symbol, and a file's own.
        """
        session, service, messages = self._session, self._engine.forecasts, self._session.messages()
        first, day = arguments.days(since, as_of, "since as_of")
        usual = self._engine.catalogue.horizons(model)
        horizons = arguments.horizons(horizon) or usual
        level = None if price is None else Level.parse(price, "price")
        if (last, at) != (None, None) and (first or at_close):
            raise UsageError("`last` and `at` cannot go with `since` or `at_close`")
        wanted = arguments.sources(session, sources, list, messages)
        start = StartingPoint.of(day, last, at, wanted, at_close)
        made: builtins.list[Forecast] = []
        reports = []

        def describe(source: SymbolOrFile, history: History) -> ForecastReport:
            closed, forecast = start.forecasts(session, source, history, model, EVERY_HORIZON)
            price = level and _price_at(level, forecast)
            report = _report(session, history, forecast, closed, horizons, min(horizons), price)
            return replace(report, quote=quote_of(session, source))

        for source, history in histories(session, wanted, model, interval, earnings, day_first, messages):
            try:
                if first:
                    made += service.since(history, first, day, horizons, model, for_odds=level is not None)
                else:
                    made.append(start.forecasts(session, source, history, model, horizons)[1])
            except StocktuiError as error:
                messages.fail(history.bars.symbol, error)
                continue
            arguments.check_size(session, len(made) * len(horizons))
            for note in filter(None, (*made[-1].notes, made[-1].why_not_live)):
                messages.note(note)
            if not first and len(made) <= _MOST_REPORTS:
                reports.append(partial(describe, source, history))
        rows = forecast_rows(made, level, horizons, messages)
        rows.reports = [*reports] if len(made) <= _MOST_REPORTS else []
        return rows


def forecast_rows(
    forecasts: Iterable[Forecast],
    level: Level | float | None,
    horizons: Collection[int] | None = None,
    messages: Messages | None = None,
) -> ForecastRows:
    """A row for each step, or for those at `horizons`. A distance is from each forecast's own price."""
    rows: list[ForecastRow] = []
    for forecast in forecasts:
        steps = [step for step in forecast.steps if horizons is None or step.horizon in horizons]
        if level is None or not steps:
            rows += (ForecastRow(*_values(forecast, step)) for step in steps)
        else:
            price = _price_at(level, forecast) if isinstance(level, Level) else level
            chances = zip(steps, price_odds(forecast, steps, price), strict=True)
            rows += (
                PriceChanceRow(*_values(forecast, step), *_chances(price, odds)) for step, odds in chances
            )
    return ForecastRows(ForecastRow if level is None else PriceChanceRow, rows, messages)


def latest_forecast(session: Session, symbol: str) -> Forecast:
    """A symbol's forecast at every horizon and from its latest price, by the store alone."""
    return session.engine.forecasts.latest(symbol)


def latest_forecasts(session: Session, symbol: str) -> tuple[Forecast, Forecast]:
    """A symbol's forecast from its latest price, and the one at the close that it is made of."""
    at_close = session.engine.forecasts.at_close(symbol)
    return session.engine.forecasts.live(at_close), at_close


def latest_report(
    session: Session,
    forecast: Forecast,
    at_close: Forecast,
    horizons: Collection[int],
    explained: int,
    level: float | None,
) -> ForecastReport:
    """What `latest_forecasts` gave, in full. `explained` is the horizon whose width is given reasons."""
    history = session.engine.forecasts.history(forecast.symbol)
    return _report(session, history, forecast, at_close, horizons, explained, level)


def typed_price(session: Session, symbol: str, text: str) -> float | None:
    """The stop or target that a user typed: a price, or `5%` below the price now and `+5%` above it.

    None if they typed nothing.
    """
    if not text:
        return None
    try:
        level = Level.parse(text, "price")
        return _price_at(level, latest_forecast(session, symbol)) if level.percent else level.figure
    except UsageError as error:
        raise StocktuiError(str(error).replace("`price`: ", "").replace("`price`", "it")) from None


def _price_at(level: Level, forecast: Forecast) -> float:
    if (price := level.price(forecast.price, -1)) <= 0:
        raise UsageError("`price` must be above 0")
    return price


def recent_hit_rate(session: Session, forecast: Forecast) -> HitRate | None:
    """How often the next-day 80% range of the forecast's model held over the last year."""
    return session.engine.forecasts.hit_rate(forecast)


def held_on_reports(
    session: Session, forecast: Forecast, history: History | None = None
) -> ReportRecord | None:
    """How the model's ranges held over the company's reports. None unless one lies inside the forecast."""
    service, step = session.engine.forecasts, next((step for step in forecast.steps if step.earnings), None)
    if step is None:
        return None
    history = history or service.history(forecast.symbol)
    return (
        service.run_cached(record_on_reports, step.model, history) if history.bars.interval == "1d" else None
    )


def _report(
    session: Session,
    history: History,
    forecast: Forecast,
    at_close: Forecast,
    horizons: Collection[int],
    explained: int,
    level: float | None,
) -> ForecastReport:
    seen = history[: first_after(history.bars, forecast.as_of)]
    return ForecastReport(
        forecast,
        at_close,
        forecast_rows([forecast], level, horizons),
        seen.bars,
        session.engine.forecasts.drivers(history, at_close, explained),
        level,
        held_on_reports(session, forecast, seen),
    )


def _values(forecast: Forecast, step: Step) -> tuple[Any, ...]:
    head = (forecast.symbol, step.model, forecast.as_of, step.horizon, step.target, forecast.close)
    tail = (step.p_up, step.earnings, forecast.in_sample, forecast.price, forecast.price_time)
    return *head, *step.prices, *tail


def _chances(level: float, odds: Odds) -> tuple[Any, ...]:
    figures = (round(odds.touch, 4), round(odds.beyond, 4))
    return (level, None, None, *figures) if odds.capped else (level, *figures, None, None)

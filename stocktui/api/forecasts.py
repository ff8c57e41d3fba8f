"""Range forecasts, with the chance of a price and the reasons for their width."""

import builtins
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from stocktui.api import arguments
from stocktui.api.arguments import Day, File, Numbers
from stocktui.api.rows import BarTime, Messages, Rows
from stocktui.api.session import Api, Session, read_only
from stocktui.engine.features.histories import InputFiles
from stocktui.engine.features.history import History
from stocktui.engine.forecast.drivers import Drivers
from stocktui.engine.forecast.model import first_after
from stocktui.engine.forecast.odds import check_price, odds
from stocktui.engine.forecast.result import Forecast, HitRate, Step
from stocktui.engine.market.bars import Bars
from stocktui.engine.market.quote import Quote
from stocktui.engine.market.symbols import SymbolOrFile
from stocktui.engine.runtime.parse_number import parse_number
from stocktui.errors import StocktuiError

_MOST_REPORTS = 3  # Series that a call keeps the bars of, so that each can be shown in full.


class ForecastRow(msgspec.Struct, frozen=True, gc=False):
    """The quantiles of one symbol's close, so many bars after `as_of`."""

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


class PriceChanceRow(ForecastRow, frozen=True):
    """A forecast with the chances of one price. Past the outer quantiles only `_under` is known."""

    price: float
    p_touch: float | None
    p_beyond: float | None
    p_touch_under: float | None
    p_beyond_under: float | None


@dataclass(frozen=True)
class ForecastReport:
    """One symbol's forecast with all that is shown beside it."""

    forecast: Forecast  # At every horizon.
    rows: Rows[ForecastRow]  # At the chosen ones.
    bars: Bars  # Up to the one that it is from.
    drivers: Drivers | None
    quote: Quote | None
    price: float | None  # A stop or a target,
    touched: bool  # which the session since the forecast's close has already reached.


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
        earnings: File | None = None,
        price: float | None = None,
        interval: str | None = None,
        day_first: bool | None = None,
    ) -> ForecastRows:
        """How far a price is likely to move.

        Parameters
        ----------
        as_of
            Forecast from this day's close, as 2024-01-31.
        since
            Forecast from every bar from this day on.
        price
            A stop or a target: adds the chance of touching it and of closing beyond it.
        interval
            Of the bars. By default the model's, else 1d for a symbol, and a file's own.
        """
        session, service, messages = self._session, self._engine.forecasts, self._session.messages()
        first, last = arguments.days(since, as_of, "since as_of")
        usual = self._engine.catalogue.horizons(model)
        horizons = arguments.horizons(horizon) or usual
        if price is not None:
            check_price(price)
        wanted = arguments.sources(session, sources, list, messages)
        made: builtins.list[Forecast] = []
        reports = []

        def describe(history: History, is_live: bool) -> ForecastReport:
            symbol = history.bars.symbol
            quote = self._engine.quotes.stored([symbol]).get(symbol) if is_live else None
            whole = service.as_of(history, last, model)
            return _report(session, history, whole, horizons, min(horizons), price, quote)

        for source, history in histories(session, wanted, model, interval, earnings, day_first, messages):
            try:
                if first:
                    made += service.since(history, first, last, horizons, model)
                elif last:
                    made.append(service.as_of(history, last, model, horizons))
                else:
                    made.append(service.now(history, model, horizons, isinstance(source, Path)))
            except StocktuiError as error:
                messages.fail(history.bars.symbol, error)
                continue
            arguments.check_size(session, len(made) * len(horizons))
            for note in made[-1].notes:
                messages.note(note)
            if not first and len(made) <= _MOST_REPORTS:
                is_live = not last and isinstance(source, str) and history.bars.interval == "1d"
                reports.append(partial(describe, history, is_live))
        rows = forecast_rows(made, price, messages=messages)
        rows.reports = [*reports] if len(made) <= _MOST_REPORTS else []
        return rows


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
    for source in sources:
        for history in messages.gather([source], partial(load, note=note)):
            yield source, history


def forecast_rows(
    forecasts: Iterable[Forecast],
    price: float | None,
    horizons: Collection[int] | None = None,
    messages: Messages | None = None,
) -> ForecastRows:
    """A row for each step, or for those at `horizons`."""
    steps = ((each, step) for each in forecasts for step in each.steps)
    rows = [_row(each, step, price) for each, step in steps if horizons is None or step.horizon in horizons]
    return ForecastRows(ForecastRow if price is None else PriceChanceRow, rows, messages)


def latest_forecast(session: Session, symbol: str) -> Forecast:
    """A symbol's forecast at every horizon, from the store alone."""
    return session.engine.forecasts.latest(symbol)


def latest_report(
    session: Session,
    forecast: Forecast,
    horizons: Collection[int],
    explained: int,
    price: float | None,
    quote: Quote | None,
) -> ForecastReport:
    """What `latest_forecast` gave, in full. `explained` is the horizon whose width is given reasons."""
    history = session.engine.forecasts.history(forecast.symbol)
    return _report(session, history, forecast, horizons, explained, price, quote)


def typed_price(session: Session, symbol: str, text: str) -> float | None:
    """The stop or target that a user typed: a price, or `5%` below the price now and `+5%` above it.

    None if they typed nothing.
    """
    if not text:
        return None
    figure = parse_number(re.sub(r"\s+%", "%", text))
    if text.endswith("%"):
        (snapshot,) = session.engine.snapshots.of([symbol])
        quote = snapshot.quote if snapshot.split_consistent else None
        now = quote.price if quote else latest_forecast(session, symbol).close
        figure = now * (1 + (figure if text.startswith("+") else -abs(figure)) / 100)
    elif text.startswith(("+", "-")):
        raise StocktuiError("a price has no sign: for a distance, write it like -5% or +5%")
    if figure <= 0:
        raise StocktuiError("the price must be above 0")
    return figure


def recent_hit_rate(session: Session, forecast: Forecast) -> HitRate | None:
    """How often the next-day 80% range of the forecast's model held over the last year."""
    return session.engine.forecasts.held(forecast)


def _report(
    session: Session,
    history: History,
    forecast: Forecast,
    horizons: Collection[int],
    explained: int,
    price: float | None,
    quote: Quote | None,
) -> ForecastReport:
    touched = False
    if price and quote and quote.day >= forecast.steps[0].target:
        seen = [forecast.close, *filter(None, (quote.price, quote.low, quote.high))]
        touched = min(seen) <= price <= max(seen)
    return ForecastReport(
        forecast,
        forecast_rows([forecast], price, horizons),
        history.bars[: first_after(history.bars, forecast.as_of)],
        session.engine.forecasts.drivers(history, forecast, explained),
        quote,
        price,
        touched,
    )


def _row(forecast: Forecast, step: Step, price: float | None) -> ForecastRow:
    head = (forecast.symbol, step.model, forecast.as_of, step.horizon, step.target, forecast.close)
    values: list[Any] = [*head, *step.prices, step.p_up, step.earnings, forecast.in_sample]
    if price is None:
        return ForecastRow(*values)
    chances = odds(step, forecast.close, price)
    figures, blanks = [round(chances.touch, 4), round(chances.beyond, 4)], [None, None]
    values += [float(price), *blanks, *figures] if chances.capped else [float(price), *figures, *blanks]
    return PriceChanceRow(*values)

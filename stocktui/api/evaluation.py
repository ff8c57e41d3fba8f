"""How a model's past forecasts held."""

from pathlib import Path
from typing import NamedTuple

from stocktui.api import arguments
from stocktui.api.arguments import Day, File, Numbers
from stocktui.api.histories import histories
from stocktui.api.rows import Rows
from stocktui.api.session import Api, Session, read_only
from stocktui.engine.forecast.record import Record
from stocktui.engine.forecast.result import Forecast
from stocktui.engine.forecast.score_rows import LiveScore, Score
from stocktui.engine.market.symbols import SymbolOrFile
from stocktui.errors import StocktuiError, UsageError


class ScoreRows(Rows[Score]):
    """The rows of `evaluate`, with the past ranges behind them."""

    records: list[Record]


class TrackRecord(NamedTuple):
    """How the model of a symbol's forecast has done on it."""

    forecast: Forecast
    model: str
    record: Record | str  # Or why there is none.
    live: list[LiveScore]


class EvaluationApi(Api):
    @read_only
    def evaluate(
        self,
        *sources: SymbolOrFile,
        list: str | None = None,
        model: str | None = None,
        since: Day | None = None,
        horizon: Numbers | None = None,
        earnings: File | None = None,
        live: bool = False,
        interval: str | None = None,
        day_first: bool | None = None,
    ) -> ScoreRows | Rows[LiveScore]:
        """How a model's past forecasts held, beside the baselines.

        Parameters
        ----------
        since
            The first day to forecast from. By default the model's cut-off, or for a baseline 750 bars ago.
        live
            Score the forecasts that were issued at the time, in place of making them again.
        interval
            Of the bars. By default the model's, else 1d for a symbol, and a file's own.
        """
        if live and (model or since or interval):
            raise UsageError("`live` scores all that was issued: it takes no `model`, `since` or `interval`")
        session, service, messages = self._session, self._engine.forecasts, self._session.messages()
        first, usual = arguments.day(since, "since"), self._engine.catalogue.horizons(model)
        horizons = arguments.horizons(horizon) or usual
        wanted = arguments.sources(session, sources, list, messages)
        issued, records = [], []
        for source, history in histories(session, wanted, model, interval, earnings, day_first, messages):
            try:
                if not live:
                    records.append(service.record(history, model, first, horizons, messages.note))
                elif scores := service.live_record(history, horizons, isinstance(source, Path)):
                    issued += scores
                else:
                    raise StocktuiError("no forecast has been issued yet")
            except StocktuiError as error:
                messages.fail(history.bars.symbol, error)
        if live:
            return Rows(LiveScore, issued, messages)
        rows = ScoreRows(Score, [score for record in records for score in record.scores], messages)
        rows.records = records
        return rows


def track_record(session: Session, forecast: Forecast, horizon: int) -> TrackRecord:
    """The record of the model behind one horizon of a symbol's latest forecast, from the store alone."""
    service, model = session.engine.forecasts, forecast.model_at(horizon)
    history = service.history(forecast.symbol)
    live = service.live_record(history)
    try:
        return TrackRecord(forecast, model, service.record(history, model), live)
    except StocktuiError as error:
        return TrackRecord(forecast, model, f"No track record yet. {error}", live)


def record_rows(session: Session, forecast: Forecast, horizon: int) -> Rows[Score]:
    """The scores of `track_record`."""
    record = track_record(session, forecast, horizon).record
    if isinstance(record, str):
        raise StocktuiError(record)
    return Rows(Score, record.scores)


def live_rows(session: Session, symbol: str) -> Rows[LiveScore]:
    service = session.engine.forecasts
    return Rows(LiveScore, service.live_record(service.history(symbol)))

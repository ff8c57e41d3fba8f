from collections.abc import Iterator
from dataclasses import asdict, fields
from datetime import date
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from stocktui.cli.common import Common, DayFirst, running
from stocktui.cli.forecast import load, parse_horizons
from stocktui.engine.forecast.live import LiveScore
from stocktui.engine.forecast.record import Record
from stocktui.engine.forecast.scores import Score
from stocktui.engine.market.symbols import is_file
from stocktui.errors import StocktuiError, UsageError


def evaluate(
    *sources: str,
    model: str | None = None,
    since: date | None = None,
    horizon: str | None = None,
    earnings: Path | None = None,
    live: Annotated[bool, Parameter(negative="")] = False,
    interval: str | None = None,
    day_first: DayFirst = None,
    common: Common = Common(),
) -> None:
    """How a model's past forecasts held, beside the baselines.

    Parameters
    ----------
    sources
        Symbols, or price files.
    model
        quantile-lstm, no-change, ewma, garch, arima or a saved model. By default the symbol's own.
    since
        The first day to forecast from. By default the model's cut-off, or for a baseline 750 bars ago.
    horizon
        Bars ahead, from 1 to 20. By default 1,5,20, or those that --model was trained for.
    earnings
        A file of symbol,date,when that gives price files their earnings dates.
    live
        Score the forecasts that were issued at the time, in place of making them again.
    interval
        Of the bars. By default that of --model, else 1d for a symbol, and a file's own.
    """
    wanted = parse_horizons(horizon)
    if live and (model or since or interval):
        raise UsageError("--live scores all that was issued: it takes no --model, --since or --interval")
    with running(common) as run:
        from stocktui.display import record as display

        service = run.engine.forecasts
        horizons = wanted or service.horizons(model)

        def issued(source: str) -> Iterator[LiveScore]:
            for history in load(run, source, model, interval, earnings, day_first):
                if not (rows := service.live_record(history, horizons, is_file(source))):
                    run.fail(history.bars.symbol, "no forecast has been issued yet")
                yield from rows

        def walked(source: str) -> Iterator[Record]:
            for history in load(run, source, model, interval, earnings, day_first):
                try:
                    yield service.record(history, model, since, horizons, run.note)
                except StocktuiError as error:  # One series of a file need not stop the others.
                    run.fail(history.bars.symbol, error)

        columns = [field.name for field in fields(LiveScore if live else Score)]
        run.engine.histories.expect(sources)
        if live:
            rows = run.gather(sources, issued)
            run.print(map(asdict, rows), lambda: display.live_table(rows, run.look), columns)
        else:
            records = run.gather(sources, walked)
            scores = (asdict(score) for record in records for score in record.scores)
            run.print(scores, lambda: display.report(records, run.look), columns)

from collections.abc import Collection, Iterator
from datetime import date
from pathlib import Path

from stocktui.cli.common import Common, DayFirst, Row, Run, running
from stocktui.engine.features.history import History
from stocktui.engine.forecast.odds import Odds, check_price, odds
from stocktui.engine.forecast.result import LEVEL_NAMES, Forecast, Step
from stocktui.engine.market import symbols
from stocktui.engine.runtime import limits
from stocktui.errors import StocktuiError, UsageError

_COLUMNS = (
    "symbol", "model", "as_of", "horizon", "target_date", "close", *LEVEL_NAMES,
    "p_up", "earnings", "in_sample",
)  # fmt: skip
_IN_FULL = 3  # With more sources than this, a table has a line for each and no charts.


def forecast(
    *sources: str,
    horizon: str | None = None,
    model: str | None = None,
    as_of: date | None = None,
    since: date | None = None,
    earnings: Path | None = None,
    price: float | None = None,
    interval: str | None = None,
    day_first: DayFirst = None,
    common: Common = Common(),
) -> None:
    """How far a price is likely to move.

    Parameters
    ----------
    sources
        Symbols, or price files.
    horizon
        Bars ahead, from 1 to 20. By default 1,5,20, or those that --model was trained for.
    model
        quantile-lstm, no-change, ewma, garch, arima or a saved model. By default the symbol's own.
    as_of
        Forecast from this day's close, as 2024-01-31.
    since
        Forecast from every bar from this day on.
    earnings
        A file of symbol,date,when that gives price files their earnings dates.
    price
        A stop or a target: adds the chance of touching it and of closing beyond it.
    interval
        Of the bars. By default that of --model, else 1d for a symbol, and a file's own.
    """
    wanted = parse_horizons(horizon)
    if since and as_of and since > as_of:
        raise UsageError("--since is after --as-of")
    if price is not None:
        check_price(price)
    with running(common) as run:
        service = run.engine.forecasts
        horizons = wanted or service.horizons(model)

        def made(source: str) -> Iterator[tuple[History, list[Forecast]]]:
            for history in load(run, source, model, interval, earnings, day_first):
                try:
                    if since:
                        forecasts = list(service.since(history, since, as_of, horizons, model))
                    elif as_of:
                        forecasts = [service.as_of(history, as_of, model, horizons)]
                    else:
                        forecasts = [service.now(history, model, horizons, symbols.is_file(source))]
                except StocktuiError as error:  # One series of a file need not stop the others.
                    run.fail(history.bars.symbol, error)
                    continue
                for note in forecasts[-1].notes:
                    run.note(note)
                yield history, forecasts

        run.engine.histories.expect(sources)
        found = run.gather(sources, made)
        every = [each for _, forecasts in found for each in forecasts]
        if run.format != "table":
            run.print((row for each in every for row in _rows(each, price)), columns=_COLUMNS)
            return

        from stocktui.display import forecast as display

        if since or len(found) > _IN_FULL:
            run.console.print(display.listing(every, price, run.look), crop=False)
            return
        for number, (history, (one,)) in enumerate(found):
            whole = service.as_of(history, as_of, model)
            drivers = service.drivers(history, one, one.steps[0].horizon)
            if number:
                run.console.print()
            live = not as_of and one.symbol in map(str.upper, sources) and history.bars.interval == "1d"
            quote = run.engine.quotes.stored([one.symbol]).get(one.symbol) if live else None
            run.console.print(
                display.report(history, one, whole, drivers, price, run.look, quote), crop=False
            )


def parse_horizons(text: str | None) -> tuple[int, ...]:
    if text is None:
        return ()
    known = {str(horizon): horizon for horizon in range(1, limits.HORIZON + 1)}
    try:
        return tuple(sorted({known[part.strip()] for part in text.split(",")}))
    except KeyError:
        raise UsageError(
            f"--horizon takes whole numbers from 1 to {limits.HORIZON}, such as 1,5,20"
        ) from None


def load(
    run: Run,
    source: str,
    model: str | None,
    interval: str | None,
    earnings: Path | None,
    day_first: bool | None,
) -> list[History]:
    """With the bars and the outside series that the model reads."""
    service = run.engine.forecasts
    exogenous: Collection[str]
    if model or not symbols.is_file(source):
        exogenous = service.exogenous(model or service.name_for(symbols.parse(source)))
    else:
        exogenous = service.exogenous_in_use()  # A file's symbols are not known until it is read.
    histories = run.engine.histories.load(
        source,
        interval=interval or (service.interval(model) if model else None),
        exogenous=exogenous,
        earnings_file=earnings,
        day_first=day_first,
        note=run.note,
    )
    for history in histories:
        name = model or service.name_for(history.bars.symbol)
        if "sentiment" in service.exogenous(name) and "sentiment" not in history.exogenous:
            run.note(f"{history.bars.symbol}: {name} reads headlines, and none are stored for these bars")
    return histories


def _rows(made: Forecast, price: float | None) -> Iterator[Row]:
    for step in made.steps:
        row = dict(zip(_COLUMNS, _values(made, step), strict=True))
        yield row if price is None else row | _chances(odds(step, made.close, price))


def _values(made: Forecast, step: Step) -> tuple[object, ...]:
    head = (made.symbol, step.model, made.as_of, step.horizon, step.target, made.close)
    return (*head, *step.prices, step.p_up, step.earnings, made.in_sample)


def _chances(chances: Odds) -> Row:
    """Past the outer quantiles there is no figure, only one that the chance is under."""
    figures = {"p_touch": round(chances.touch, 4), "p_beyond": round(chances.beyond, 4)}
    return {
        "price": chances.price,
        **{name: None if chances.capped else figure for name, figure in figures.items()},
        **{f"{name}_under": figure if chances.capped else None for name, figure in figures.items()},
    }

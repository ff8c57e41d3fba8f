"""A forecast as a fan, a table by horizon and a few lines of words."""

from collections.abc import Sequence
from datetime import date, datetime

import numpy as np
from rich.console import Group

from stocktui.display import numbers
from stocktui.display.chart import Chart
from stocktui.display.layers import Band, Label, Layer, Line, Rule
from stocktui.display.look import Look
from stocktui.display.tables import Cell, Column, Prose, Span, Table
from stocktui.engine.features.history import History
from stocktui.engine.forecast.drivers import Drivers
from stocktui.engine.forecast.model import first_after
from stocktui.engine.forecast.odds import odds
from stocktui.engine.forecast.result import Forecast, Step
from stocktui.engine.forecast.saved_models import BUILT_IN
from stocktui.engine.market.bars import Bars
from stocktui.engine.market.quote import Quote
from stocktui.engine.runtime.text import printable

EARNINGS = "◆"
_HOURS = {"before_open": "before the open", "after_close": "after the close", "unknown": "hour not known"}


def fan(forecast: Forecast, x: float) -> list[Layer]:
    """For a chart on which the forecast's last close is at `x`."""
    steps = forecast.steps
    xs = [x, *(x + step.horizon for step in steps)]
    layers: list[Layer] = []
    for percent in (95, 80):
        low, high = zip((forecast.close,) * 2, *(step.range(percent) for step in steps), strict=True)
        layers.append(Band(low, high, xs, f"{percent}%", inner=percent == 80, edged=percent == 80))
    if report := next((step for step in steps if step.earnings), None):
        layers.append(Label(x + report.horizon, None, f"{EARNINGS} earnings", "warn"))
    return layers


def chart(
    bars: Bars,
    forecast: Forecast,
    look: Look,
    past: int = 60,
    price: float | None = None,
    height: int | None = None,
) -> Chart:
    """The last closes and the fan. `price` draws a stop or a target."""
    bars = bars[: first_after(bars, forecast.as_of)][-past:]
    coming = np.array([step.target.isoformat()[:19] for step in forecast.steps], "M8[s]")
    rule = [] if price is None else [Rule(price, "warn")]
    return Chart(
        [*fan(forecast, len(bars) - 1), Line(bars.close), *rule],
        height=height,
        look=look,
        times=np.concatenate([bars.time, coming]),
        tags=[(forecast.close, numbers.price(forecast.close), "price")],
    )


def table(forecast: Forecast, price: float | None, look: Look, quote: Quote | None = None) -> Table:
    """A row for each step. Given a price, its chances take the place of the 95% range."""
    columns: list[Column | str] = ["Ahead", Column.left("Target"), *_titles(price), Column.left("")]
    touched = _touched(forecast, quote, price)
    rows = [
        [
            str(step.horizon),
            _day(step.target),
            *_cells(forecast, step, price, touched),
            _remark(forecast, step),
        ]
        for step in forecast.steps
    ]
    return Table(columns, rows, look)


def listing(forecasts: Sequence[Forecast], price: float | None, look: Look) -> Table:
    """Many forecasts, with a row for each step."""
    columns: list[Column | str] = [
        Column.left("Symbol"),
        Column.left("As of"),
        "Close",
        "Ahead",
        *_titles(price),
        Column.left(""),
    ]
    rows = [
        [
            printable(forecast.symbol),
            forecast.as_of.isoformat()[:16],
            numbers.price(forecast.close),
            str(step.horizon),
            *_cells(forecast, step, price),
            [*_remark(forecast, step), (" in sample" * forecast.in_sample, "warn")],
        ]
        for forecast in forecasts
        for step in forecast.steps
    ]
    return Table(columns, rows, look)


def report(
    history: History,
    forecast: Forecast,
    whole: Forecast,
    drivers: Drivers | None,
    price: float | None,
    look: Look,
    quote: Quote | None = None,
) -> Group:
    """One symbol in full. `whole` is the same forecast at every horizon, for the fan."""
    lines = [since_line(forecast, quote), direction_line(forecast), earnings_line(whole)]
    lines += driver_lines(drivers) if drivers else []
    return Group(
        Prose([heading(forecast, quote)], look),
        chart(history.bars, whole, look, price=price, height=12),
        table(forecast, price, look, quote),
        Prose([line for line in lines if line], look),
    )


def heading(forecast: Forecast, quote: Quote | None = None) -> list[Span]:
    return [
        (f"{printable(forecast.symbol)}  {numbers.price(forecast.close)}", "text"),
        (numbers.unit(quote.currency) if quote else "", "muted"),
        (f"  close of {forecast.as_of.isoformat()[:16].replace('T', ' ')} · {forecast.model}", "muted"),
        (" · in sample: the model has seen what followed" * forecast.in_sample, "warn"),
    ]


def since_line(forecast: Forecast, quote: Quote | None) -> list[Span]:
    """Empty unless the symbol has traded since the forecast's close."""
    if quote is None or quote.day < forecast.steps[0].target:
        return []
    change = numbers.change(quote.percent_from(forecast.close))
    return [(f"Now {numbers.price(quote.price)}, {change} since the close that all of this is from", "warn")]


def direction_line(forecast: Forecast) -> list[Span]:
    step = forecast.steps[0]
    chance = (f"Chance of a rise by {_day(step.target)}: {numbers.share(step.p_up)}", "text")
    if forecast.edge and step.horizon == 1:
        return [chance, (f", {forecast.lean}", "up" if forecast.lean == "bullish" else "down")]
    if forecast.model in BUILT_IN:
        return [chance, (", the base rate: no edge", "muted")]
    # A trained model can be sure of a rise for no good reason, and that is no base rate.
    return [chance, (", with no edge over the base rate", "muted")]


def earnings_line(forecast: Forecast) -> list[Span]:
    """Empty where it is known that no report is near."""
    if report := forecast.report:
        detail = "estimated" if report.estimated else _HOURS[report.when]
        return [(f"{EARNINGS} Earnings on {numbers.day(report.day)}, {detail}", "warn")]
    if any(step.earnings is None for step in forecast.steps):
        return [("Earnings dates are not known: the range would be too narrow for a report", "warn")]
    return []


def driver_lines(drivers: Drivers) -> list[list[Span]]:
    change = drivers.width - 1
    state = "as wide as"
    if abs(change) >= 0.03:
        state = f"{abs(change):.0%} {'wider' if change > 0 else 'narrower'} than"
    span = "next-day" if drivers.horizon == 1 else f"{drivers.horizon}-day"
    return [
        [(f"The {span} range is {state} usual", "text")],
        *([(f"{driver.effect:+7.0%}  ", "forecast"), (driver.words, "muted")] for driver in drivers.drivers),
    ]


def _titles(price: float | None) -> list[str]:
    if price is None:
        return ["80% range", "95% range", "Median", "Up"]
    return ["80% range", f"Touch {numbers.price(price)}", "Close beyond"]


def _cells(forecast: Forecast, step: Step, price: float | None, touched: bool = False) -> list[Cell]:
    def between(percent: int) -> str:
        return " to ".join(numbers.rough_price(end, forecast.close) for end in step.range(percent))

    if price is None:
        median = numbers.rough_price(step.median, forecast.close)
        return [(between(80), "forecast"), between(95), median, (numbers.share(step.p_up), "muted")]
    if touched:
        return [(between(80), "forecast"), ("touched", "warn"), (numbers.MISSING, "muted")]
    chances = odds(step, forecast.close, price)
    return [
        (between(80), "forecast"),
        *(_chance(each, chances.capped) for each in (chances.touch, chances.beyond)),
    ]


def _touched(forecast: Forecast, quote: Quote | None, price: float | None) -> bool:
    """Whether the session since the forecast's close has already reached the price."""
    if price is None or quote is None or quote.day < forecast.steps[0].target:
        return False
    seen = [forecast.close, *filter(None, (quote.price, quote.low, quote.high))]
    return min(seen) <= price <= max(seen)


def _chance(chance: float, capped: bool) -> str:
    if capped:
        return f"under {100 * chance:.2g}%"
    return "over 95%" if chance > 0.95 else numbers.share(chance)


def _remark(forecast: Forecast, step: Step) -> list[Span]:
    earnings = {True: (f"{EARNINGS} earnings", "warn"), False: ("", "text"), None: ("earnings?", "muted")}
    return [earnings[step.earnings], (f" {step.model}" * (step.model != forecast.model), "muted")]


def _day(moment: date) -> str:
    if isinstance(moment, datetime):
        return f"{numbers.day(moment)} {moment:%H:%M} UTC"
    return f"{moment:%a} {numbers.day(moment)}"

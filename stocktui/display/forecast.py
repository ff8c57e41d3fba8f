"""A forecast as a fan, a table by horizon and a few lines of words."""

from collections.abc import Sequence
from datetime import date, datetime

import numpy as np
from rich.console import Group

from stocktui.api.forecasts import ForecastReport, ForecastRow, PriceChanceRow
from stocktui.api.plans import PlanRow
from stocktui.display import numbers, outlook
from stocktui.display.chart import Chart
from stocktui.display.layers import Band, Label, Layer, Line, Rule
from stocktui.display.look import Look
from stocktui.display.tables import Cell, Column, Prose, Span, Table
from stocktui.engine.forecast.drivers import Drivers
from stocktui.engine.forecast.plan_terms import PlanTerms
from stocktui.engine.forecast.result import BUILT_IN, Forecast
from stocktui.engine.market.bars import Bars
from stocktui.engine.market.quote import Quote
from stocktui.engine.runtime.text import printable

EARNINGS = "◆"
HOURS = {"before_open": "before the open", "after_close": "after the close", "unknown": "hour not known"}


def fan(forecast: Forecast, x: float, start: float) -> list[Layer]:
    """The fan's layers, for a chart on which horizon 0 is at `x`, and the forecast's price at `start`."""
    steps = forecast.steps
    xs = [start, *(x + step.horizon for step in steps)]
    layers: list[Layer] = []
    for percent in (95, 80):
        low, high = zip((forecast.price,) * 2, *(step.range(percent) for step in steps), strict=True)
        layers.append(Band(low, high, xs, f"{percent}%", inner=percent == 80, edged=percent == 80))
    if report := next((step for step in steps if step.earnings), None):
        layers.append(Label(x + report.horizon, None, f"{EARNINGS} earnings", "warn"))
    return layers


def levels(plan: PlanTerms | PlanRow | None) -> list[tuple[float, str]]:
    """A plan's stop and target as a chart draws them, with their tones."""
    both = ((plan.stop, "down"), (plan.target, "up")) if plan else ()
    return [(price, tone) for price, tone in both if price]


def chart(
    bars: Bars,
    forecast: Forecast,
    look: Look,
    past: int = 60,
    levels: Sequence[tuple[float, str]] = (),
    height: int | None = None,
) -> Chart:
    """The last closes, the price now and the fan. `levels` are prices to draw, with their tones."""
    bars = bars[-past:]
    coming = np.array([step.target.isoformat()[:19] for step in forecast.steps], "M8[s]")
    last = len(bars) - 1
    start = last + 0.5 if forecast.live else last
    line = Line(np.append(bars.close, forecast.price), x=np.append(np.arange(len(bars)), start))
    tagged = [*levels, (forecast.price, "price")]
    return Chart(
        [*fan(forecast, last, start), line, *(Rule(*level) for level in levels)],
        forecast.model,
        height=height,
        look=look,
        times=np.concatenate([bars.time, coming]),
        tags=[(price, numbers.price(price, forecast.price), tone) for price, tone in tagged],
    )


def table(report: ForecastReport, look: Look) -> Table:
    """A row for each horizon. Given a price, its chances take the place of the 95% range."""
    columns: list[Column | str] = ["Ahead", Column.left("Target"), *_titles(report.rows), Column.left("")]
    rows = [
        [
            str(row.horizon),
            _day(row.target_date),
            *_cells(row),
            _remark(row, report.forecast.model),
        ]
        for row in report.rows
    ]
    return Table(columns, rows, look)


def listing(rows: Sequence[ForecastRow], look: Look) -> Table:
    """Many forecasts, with a line for each row."""
    left, first_models = Column.left, {row.symbol: row.model for row in reversed(rows)}
    live, own_levels = _is_live(rows), _levels_differ(rows)
    cells = [
        [
            printable(row.symbol),
            f"{row.price_time:%Y-%m-%d %H:%M} UTC" if live else row.as_of.isoformat()[:16],
            numbers.price(row.price),
            *([numbers.price(row.level)] if own_levels and isinstance(row, PriceChanceRow) else []),
            str(row.horizon),
            *_cells(row),
            [*_remark(row, first_models[row.symbol]), (" in sample" if row.in_sample else "", "warn")],
        ]
        for row in rows
    ]
    prices = ["Price" if live else "Close", *(["Level"] if own_levels else [])]
    return Table([left("Symbol"), left("As of"), *prices, "Ahead", *_titles(rows), left("")], cells, look)


def report(of: ForecastReport, look: Look) -> Group:
    """One symbol in full."""
    asked = [] if of.level is None else [(of.level, "warn")]
    return Group(
        Prose([heading(of.forecast, of.quote, dated=True)], look),
        chart(of.bars, of.forecast, look, levels=asked, height=12),
        table(of, look),
        Prose(remarks(of), look),
    )


def heading(forecast: Forecast, quote: Quote | None, dated: bool = False) -> list[Span]:
    """The price that a forecast starts from, and its time: by the exchange's clock if there is a quote."""
    price = numbers.price(forecast.price, places=quote.decimals if quote else None)
    line = [
        (f"{printable(forecast.symbol)}  {price}", "text"),
        (numbers.unit(quote.currency if quote else None), "muted"),
    ]
    if forecast.live:
        time = quote.local(forecast.price_time) if quote else forecast.price_time
        stale = quote is not None and quote.stale
        today = quote is not None and not stale and quote.local(quote.fetched).date() == time.date()
        when = f"{time:%H:%M %Z}" if today and not dated else f"{time:%Y-%m-%d %H:%M %Z}"
        line += [(f"  at {when}", "warn" if stale else "muted")]
    else:
        line += [(f"  close of {forecast.as_of.isoformat()[:16].replace('T', ' ')}", "muted")]
    return [*line, (" · in sample: the model has seen what followed" if forecast.in_sample else "", "warn")]


def remarks(of: ForecastReport, most_drivers: int | None = None) -> list[Cell]:
    """The lines beneath the table."""
    forecast = of.forecast
    lines = [since_line(forecast, of.at_close), direction_line(forecast, of.rows[0]), earnings_line(forecast)]
    lines += [outlook.held_on_reports(of.on_reports)] if of.on_reports else []
    if of.drivers:
        head, *reasons = driver_lines(of.drivers, forecast.live)
        lines += [head, *reasons[:most_drivers]]
    return [line for line in lines if line]


def since_line(forecast: Forecast, at_close: Forecast) -> list[Span]:
    """How far a live forecast's price is from the close, beside the range that was forecast then."""
    if not forecast.live:
        return []
    step, change = at_close.steps[0], 100 * (forecast.price / forecast.close - 1)
    low, high = (numbers.rough_price(end, forecast.close) for end in step.range(80))
    return [
        numbers.toned(change),
        (
            f" since the close at {numbers.price(forecast.close)}, "
            f"which gave {low} to {high} for {_day(step.target)}",
            "muted",
        ),
    ]


def direction_line(forecast: Forecast, row: ForecastRow) -> list[Span]:
    if forecast.live:
        above = f"Chance of ending above {numbers.price(row.close)} on {_day(row.target_date)}"
        return [(f"{above}: {numbers.chance(row.p_up)}", "text"), (", with no edge from here", "muted")]
    chance = (f"Chance of a rise by {_day(row.target_date)}: {numbers.share(row.p_up)}", "text")
    if forecast.edge and row.horizon == 1:
        return [chance, (f", {forecast.lean}", "up" if forecast.lean == "bullish" else "down")]
    if row.model in BUILT_IN:
        return [chance, (", the base rate: no edge", "muted")]
    # A trained model can be sure of a rise for no good reason, and that is no base rate.
    return [chance, (", with no edge over the base rate", "muted")]


def earnings_line(forecast: Forecast) -> list[Span]:
    """The coming report. Empty where it is known that none is near."""
    if report := forecast.report:
        detail = "estimated" if report.estimated else HOURS[report.when]
        return [(f"{EARNINGS} Earnings on {numbers.day(report.day)}, {detail}", "warn")]
    if any(step.earnings is None for step in forecast.steps):
        return [("Earnings dates are not known: the range would be too narrow for a report", "warn")]
    return []


def driver_lines(drivers: Drivers, live: bool) -> list[list[Span]]:
    change = drivers.width - 1
    state = "as wide as"
    if abs(change) >= 0.03:
        state = f"{abs(change):.0%} {'wider' if change > 0 else 'narrower'} than"
    span = "next-day" if drivers.horizon == 1 else f"{drivers.horizon}-day"
    return [
        [
            (
                f"At the close, the {span} range was {state} usual"
                if live
                else f"The {span} range is {state} usual",
                "text",
            )
        ],
        *([(f"{driver.effect:+7.0%}  ", "forecast"), (driver.words, "muted")] for driver in drivers.drivers),
    ]


def _titles(rows: Sequence[ForecastRow]) -> list[str]:
    if rows and isinstance(first := rows[0], PriceChanceRow):
        touch = "Touch" if _levels_differ(rows) else f"Touch {numbers.price(first.level)}"
        return ["80% range", touch, "Close beyond"]
    # From a later price, the chance of ending above the close is mostly the move so far.
    return ["80% range", "95% range", "Median", "Over close" if _is_live(rows) else "Up"]


def _is_live(rows: Sequence[ForecastRow]) -> bool:
    return any(row.price != row.close for row in rows)


def _levels_differ(rows: Sequence[ForecastRow]) -> bool:
    """As they do when a distance was asked of several prices."""
    return len({row.level for row in rows if isinstance(row, PriceChanceRow)}) > 1


def _cells(row: ForecastRow) -> list[Cell]:
    def between(*ends: float) -> str:
        return " to ".join(numbers.rough_price(end, row.close) for end in ends)

    likely = (between(row.q10, row.q90), "forecast")
    if not isinstance(row, PriceChanceRow):
        return [likely, between(row.q025, row.q975), between(row.q50), (numbers.chance(row.p_up), "muted")]
    return [likely, _chance(row.p_touch, row.p_touch_under), _chance(row.p_beyond, row.p_beyond_under)]


def _chance(chance: float | None, under: float | None) -> str:
    if chance is None:
        return f"under {100 * (under or 0):.2g}%"
    return "over 95%" if chance > 0.95 else numbers.share(chance)


def _remark(row: ForecastRow, usual_model: str) -> list[Span]:
    earnings = {True: (f"{EARNINGS} earnings", "warn"), False: ("", "text"), None: ("earnings?", "muted")}
    return [earnings[row.earnings], ("" if row.model == usual_model else f" {row.model}", "muted")]


def _day(moment: date) -> str:
    if isinstance(moment, datetime):
        return f"{numbers.day(moment)} {moment:%H:%M} UTC"
    return numbers.weekday(moment)

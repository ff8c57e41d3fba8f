"""A trade's plan, as a chart with its levels and a few lines."""

from dataclasses import replace

from rich.console import Group

from stocktui.api.plans import Plan, PlanRow
from stocktui.display import forecast as ranges
from stocktui.display import numbers, outlook
from stocktui.display.chart import Chart
from stocktui.display.look import Look
from stocktui.display.tables import Cell, Column, Prose, Span, Table
from stocktui.engine.runtime.text import printable

_BAR = 30  # Characters for the three outcomes together.


def chart(plan: Plan, look: Look, past: int = 30, height: int | None = None) -> Chart:
    """The fan goes as far as the trade does."""
    row, forecast = plan.row, plan.forecast
    steps = tuple(step for step in forecast.steps if step.horizon <= row.days)
    return ranges.chart(plan.bars, replace(forecast, steps=steps), look, past, ranges.levels(row), height)


def report(plan: Plan, look: Look) -> Group:
    """One plan in full."""
    head = Prose([ranges.heading(plan.forecast, plan.quote, dated=True)], look)
    return Group(head, chart(plan, look, height=12), Prose(lines(plan), look))


def lines(plan: Plan) -> list[Cell]:
    row = plan.row
    until = numbers.weekday(row.target_date)
    terms: list[Span] = [(f"{row.side.title()} to {until} ({numbers.count(row.days, 'day')})   ", "text")]
    terms += [("Stop ", "muted"), (_level(plan, row.stop), "down")]
    if row.target:
        terms += [("   Target ", "muted"), (_level(plan, row.target), "up")]
    noise = [
        ("Noise alone reaches ", "muted"),
        (_level(plan, row.noise_stop), "text"),
        (" one time in five", "muted"),
    ]
    every: list[Cell] = [terms, _size(plan), _outcomes(row), *_gaps(plan), noise, _portfolio(row)]
    return [*filter(None, every), ("These odds come from the range's width, and claim no edge", "muted")]


def by_day(plan: Plan, look: Look) -> Table:
    """How the chances build up over the trade's days."""
    odds, days = plan.odds, plan.row.days
    rows: list[list[Cell]] = [
        [
            str(step.horizon),
            numbers.weekday(step.target),
            (numbers.chance(stop := odds.stop_first[step.horizon - 1]), "down"),
            (numbers.chance(target := odds.target_first[step.horizon - 1]), "up")
            if plan.row.target
            else numbers.MISSING,
            numbers.chance(1 - stop - target),
            (ranges.EARNINGS if step.earnings else "", "warn"),
        ]
        for step in plan.forecast.steps
        if step.horizon in (1, 2, 3, 5, 10, 15, days) and step.horizon <= days
    ]
    return Table(["Day", Column.left("By"), "Stop first", "Target first", "Neither", ""], rows, look)


def listing(rows: list[PlanRow], look: Look) -> Table:
    """Many plans, with a line for each."""
    cells: list[list[Cell]] = [
        [
            printable(row.symbol),
            *(numbers.price(price, row.price) for price in (row.price, row.stop, row.target)),
            numbers.MISSING if row.quantity is None else numbers.quantity(row.quantity),
            numbers.chance(row.p_stop_first),
            numbers.chance(row.p_target_first) if row.target else numbers.MISSING,
            numbers.chance(row.p_gap),
            ({True: ranges.EARNINGS, False: "", None: "?"}[row.earnings], "warn"),
        ]
        for row in rows
    ]
    titles = ["Price", "Stop", "Target", "Shares", "Stop first", "Target first", "Gap", ""]
    return Table([Column.left("Symbol"), *titles], cells, look)


def _level(plan: Plan, price: float) -> str:
    shown = numbers.price(price, plan.row.price, places=plan.quote.decimals if plan.quote else None)
    return f"{shown} ({numbers.change(100 * (price / plan.row.price - 1), 1)})"


def _money(amount: float, row: PlanRow) -> str:
    figure = f"{amount:,.{0 if amount >= 100 else 2}f}"
    return f"${figure}" if row.currency == "USD" else f"{figure} {row.currency}"


def _size(plan: Plan) -> list[Span]:
    row = plan.row
    if not (row.risk and row.quantity and row.value and plan.rate):
        return []
    whole = row.quantity == row.shares
    size = numbers.count(int(row.quantity), "share") if whole else f"{numbers.quantity(row.quantity)} coins"
    line = [(f"Risk {_money(row.risk, row)} → ", "muted"), (size, "forecast")]
    line += [(f", worth {_money(row.value, row)}", "muted")]
    if row.target:
        line += [
            (
                f"; the target makes {_money(row.quantity * abs(row.target - row.price) * plan.rate, row)}",
                "muted",
            )
        ]
    return line


def _portfolio(row: PlanRow) -> list[Span]:
    if row.portfolio_bad_day is None or row.portfolio_bad_day_after is None:
        return []
    figures = f"{row.portfolio_bad_day:z,.0f} → {row.portfolio_bad_day_after:z,.0f} {row.currency}"
    return [("Your portfolio's 1-in-20 day, with this trade: ", "muted"), (figures, "text")]


def _outcomes(row: PlanRow) -> list[Span]:
    stop = round(_BAR * row.p_stop_first)
    target = min(round(_BAR * row.p_target_first), _BAR - stop)
    bar = [("█" * stop, "down"), ("░" * (_BAR - stop - target), "muted"), ("▒" * target, "up")]
    if not row.target:
        words = [
            (f"Stopped {numbers.chance(row.p_stop_first)}", "down"),
            (f"   not {numbers.chance(row.p_neither)}", "text"),
        ]
    else:
        words = [
            (f"Stop first {numbers.chance(row.p_stop_first)}", "down"),
            (f"  neither {numbers.chance(row.p_neither)}", "text"),
            (f"  target first {numbers.chance(row.p_target_first)}", "up"),
        ]
    return [*words, ("  ", "text"), *bar]


def _gaps(plan: Plan) -> list[Cell]:
    row, report = plan.row, plan.forecast.report

    def filled(chance: float, price: float | None, loss: float | None) -> str:
        at = f", at about {_level(plan, price)}" if price else ""
        return f"{numbers.chance(chance)}{at}{f', losing {_money(loss, row)}' if loss else ''}"

    found: list[Cell] = [
        [("A gap through the stop: ", "muted"), (filled(row.p_gap, row.gap_price, row.gap_loss), "text")]
    ]
    if row.earnings:
        day = f" of {numbers.weekday(report.day)}" if report else ""
        if row.p_report_gap is None:
            found.append((f"{ranges.EARNINGS} {row.model} does not allow for the report{day}", "warn"))
        else:
            gap = filled(row.p_report_gap, row.report_gap_price, row.report_gap_loss)
            found.append((f"{ranges.EARNINGS} On the report{day}: {gap}", "warn"))
        found += [outlook.held_on_reports(plan.on_reports)] if plan.on_reports else []
    elif row.earnings is None:
        found.append(("Earnings dates are not known: a report would make a gap far likelier", "warn"))
    return found

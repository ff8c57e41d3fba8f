"""What each section of Today says."""

from collections.abc import Sequence
from datetime import date
from itertools import groupby

from stocktui.api.today.rows import TodayRow, TodayRows
from stocktui.display import numbers
from stocktui.display.blocks import Block, ItemLine
from stocktui.display.look import direction
from stocktui.display.tables import Cell, Column, Span, dotted, fit, row_spans, width_of

TodayBlock = Block[TodayRow]
_HOURS = {"before_open": "before open", "after_close": "after close"}
_SHORT_HOURS = {"before_open": "am", "after_close": "pm"}
_OUTSIDE_HOURS = {"pre": "pre-market", "post": "after hours"}
_HELD = ("•", "warn")
_NAME = 22  # Characters, at most.


def unusual(rows: TodayRows, named: bool) -> TodayBlock:
    movers = rows.of("unusual")
    every = [*movers, *rows.usual]
    netted = any(row.market_pct is not None for row in every)
    day = max((row.date for row in every if row.date and row.hours != "pre"), default=None)
    cells = [_mover(row, row in movers, named, netted, day) for row in every]
    lines = _table(every, cells, left=(0, 1, 6))
    title = f"Unusual in {rows.list_name[:20]}" if rows.list_name else "Unusual"
    title += ", net of the market" if netted else ", not net of the market" if every else ""
    aside: list[Cell] = [(numbers.day(day), "muted")] if day else []
    aside += [[(f"{row.rising} up ", "up"), (f"{row.falling} down", "down")] for row in rows.of("breadth")]
    none = "Nothing has moved by more than is usual for it." if rows.judged else "No moves to judge yet."
    none = "Judging the moves…" if "unusual" in rows.pending else none
    notes = [] if movers else [none if rows.listed else "The list is empty."]
    if 0 < rows.judged < rows.listed:
        notes.append(
            f"{rows.listed - rows.judged} of {rows.listed} have no price of the day, or too few bars."
        )
    spare = [ItemLine[TodayRow](("The next largest, of a usual size:", "muted")), *lines[len(movers) :]]
    told = [ItemLine[TodayRow]((note, "muted")) for note in notes]
    return Block(
        title, [*lines[: len(movers)], *told], dotted(aside), most=4, spare=spare if rows.usual else ()
    )


def reports(rows: TodayRows, width: int) -> TodayBlock:
    found = rows.of("report", "next_report")
    days = [(day, list(own)) for day, own in groupby(found, lambda row: row.date)]

    def lines(hours: dict[str, str]) -> list[ItemLine[TodayRow]]:
        return [
            ItemLine((f"{day:%a %b} {day.day:2}", "muted"), [(row, _report(row, hours)) for row in own])
            for day, own in days
        ]

    crowded = any(len(line.wrapped(width)) > 1 for line in lines(_HOURS))
    legend = ["• held"] * any(row.holding for row in found) + ["am before open, pm after close"] * crowded
    legend += ["± expected move"] * bool(found and not crowded)
    none = ": not known without prices" if rows.listed and not rows.of("breadth") else ": none"
    none = "…" if "report" in rows.pending else none
    title = "Reports this week" + ("" if rows.of("report") else ": none. The next:" if found else none)
    return Block(
        title, lines(_SHORT_HOURS if crowded else _HOURS), dotted((each, "muted") for each in legend)
    )


def alerts(rows: TodayRows) -> TodayBlock:
    fired = rows.of("alert")
    since = f" since {numbers.moment(rows.since, rows.now)}" if rows.since else ""
    cells: list[list[Cell]] = [
        [(numbers.moment(row.time or rows.now, rows.now), "muted"), (row.message or "", "warn")]
        for row in fired
    ]
    return Block(f"Alerts{since}{'' if fired else ': none'}", _table(fired, cells, left=(0, 1)), most=2)


def portfolio(rows: TodayRows, tall: bool) -> TodayBlock:
    if not rows.of("portfolio"):
        return Block("Portfolio: nothing is held")
    (whole,), held = rows.of("portfolio"), rows.of("holding")
    name = "Made-up portfolio" if rows.lacking else "Portfolio"
    value = [(f"{name} {numbers.number(whole.value, ',.0f')} ", "text"), (whole.currency or "", "muted")]
    percent = f" ({numbers.change(whole.change_pct)})" if whole.change_pct is not None else ""
    day: Cell = [("day ", "muted"), (_money(whole.day_profit) + percent, direction(whole.day_profit))]
    risk: Cell = [("1-in-20 day ", "muted"), (_money(whole.bad_day and -abs(whole.bad_day)), "text")]
    doubts = [
        (doubt, "warn")
        for doubt in (whole.message, "stale" if whole.stale and not rows.lacking else None)
        if doubt
    ]
    if tall:
        cells: list[list[Cell]] = [
            [
                row.symbol or "",
                numbers.toned(row.change_pct),
                (_money(row.day_profit), direction(row.day_profit)),
            ]
            for row in held
        ]
        figures: list[Cell] = [day, risk, *doubts]
        lines = [ItemLine[TodayRow](cell) for cell in figures]
        # Of smaller positions, and of those that were closed today.
        rest = round(whole.day_profit - sum(row.day_profit or 0 for row in held)) if whole.day_profit else 0
        others = [ItemLine[TodayRow]([("others ", "muted"), (_money(rest), direction(rest))])] if rest else []
        return Block(value, [*lines, *_table(held, cells, left=(0,)), *others])
    items = [
        (row, [(f"{row.symbol} ", "text"), (_money(row.day_profit), direction(row.day_profit))])
        for row in held
    ]
    lines = [*(ItemLine[TodayRow](doubt) for doubt in doubts if doubt[0] != "stale"), ItemLine("", items)]
    title = dotted([value, day, risk, *doubts[bool(whole.message) :]])
    return Block(title, lines if items else lines[:-1], most=bool(whole.message))


def market_movers(rows: TodayRows, tall: bool) -> TodayBlock:
    found = rows.of("gainer", "loser")
    if not found:
        return Block("US market movers: none yet")
    if tall:
        cells: list[list[Cell]] = [
            [row.symbol or "", numbers.toned(row.change_pct, 1), (row.name or "", "muted")] for row in found
        ]
        lines = _table(found, cells, left=(0, 2))
    else:
        sides = (rows.of("gainer"), rows.of("loser"))
        lines = [
            ItemLine(
                "", [(row, [(f"{row.symbol} ", "text"), numbers.toned(row.change_pct, 1)]) for row in side]
            )
            for side in sides
            if side
        ]
    return Block("US market movers", lines, as_of(found, rows))


def as_of(found: Sequence[TodayRow], rows: TodayRows) -> Span:
    """The day of some prices, the oldest if they differ, and their age if they are stale."""
    day = numbers.day(min(row.date or date.max for row in found))
    if fetched := [row.fetched for row in found if row.stale and row.fetched]:
        return f"{day}, fetched {numbers.age(min(fetched), rows.now)} ago", "warn"
    return day, "muted"


def _mover(row: TodayRow, marked: bool, named: bool, netted: bool, day: date | None) -> list[Cell]:
    net = f"net {numbers.change(row.net_pct, 1)}" if row.market_pct is not None else "not net" * netted
    when = _OUTSIDE_HOURS.get(row.hours or "") or (row.date and row.date != day and numbers.day(row.date))
    reason: list[Cell] = [(when, "warn")] if when else []
    if row.reason == "report":
        hour = _HOURS.get(row.when or "")
        reason.append(("report expected" if row.estimated else f"reported {hour or ''}".strip(), "warn"))
    if row.headline or not row.reason:
        reason.append(
            (row.headline, "text" if marked else "muted") if row.headline else ("no headline", "muted")
        )
    return [
        [(row.symbol or "", "text"), *([_HELD] if row.holding else [])],
        fit((row.name or "", "muted"), _NAME) if named else "",
        (numbers.price(row.price) + numbers.unit(row.currency), "muted" if row.stale else "text")
        if named
        else "",
        numbers.toned(row.change_pct, 1),
        (net, "text" if marked else "muted"),
        (f"{row.sigmas:+z.1f}σ", "warn" if marked else "muted"),
        dotted(reason),
    ]


def _report(row: TodayRow, hours: dict[str, str]) -> list[Span]:
    hour = (
        "estimated"
        if row.estimated
        else hours.get(row.when or "", "hour unknown" if hours is _HOURS else "?")
    )
    cell = [(row.symbol or "", "text"), *([_HELD] if row.holding else []), (f" {hour} ", "muted")]
    cell.append(
        (f"±{row.forecast_move:.1f}%", "forecast") if row.forecast_move else (numbers.MISSING, "muted")
    )
    return (
        cell if row.move is None else [*cell, (f" was {numbers.change(row.move, 1)}", direction(row.move, 1))]
    )


def _table(
    rows: Sequence[TodayRow], cells: Sequence[Sequence[Cell]], left: Sequence[int]
) -> list[ItemLine[TodayRow]]:
    """A line for each row, in columns. Empty ones are left out, and a last one on the left is not padded."""
    widths = [max(map(width_of, column)) for column in zip(*cells, strict=True)]
    kept = [at for at, width in enumerate(widths) if width]
    columns = [Column("", at not in left) for at in kept]

    def line(own: Sequence[Cell]) -> list[Span]:
        sizes = [width_of(own[at]) if at == kept[-1] and at in left else widths[at] for at in kept]
        return row_spans([own[at] for at in kept], columns, sizes)

    return [ItemLine("", [(row, line(own))]) for row, own in zip(rows, cells, strict=True)]


def _money(amount: float | None) -> str:
    return numbers.number(amount, "+z,.0f")

"""Today as a page: the market's strip, and the sections laid out for a screen or for a mail."""

from itertools import zip_longest
from typing import NamedTuple

from stocktui.api.today.rows import TodayRow, TodayRows
from stocktui.display import numbers, today_blocks
from stocktui.display.blocks import Block, ItemLine, in_full, stacked
from stocktui.display.look import direction
from stocktui.display.tables import Cell, Span, fit, width_of, wrap
from stocktui.engine.market.indices import INDICES, SECTORS, TEN_YEAR, VIX

_WIDE, _TALL = 120, 28  # From this size on there are two columns,
_SIDE = 44  # the second of this width.
_NAMED = 100  # The width from which a mover has its name and its price.
_BAR = 9  # Characters on each side of a sector's zero.
_IN_WORDS = {"σ": " sd", "±": "+/-", " · ": "; "}


class TodayLayout(NamedTuple):
    """Today on a screen of some size."""

    lines: list[list[Span]]
    reachable: list[TodayRow]  # By the cursor, in order.
    free_from: int  # The first line beneath the main column,
    main_width: int  # which is this wide.


def screen(rows: TodayRows, width: int, height: int, cursor: TodayRow | None) -> TodayLayout:
    if width < _WIDE or height < _TALL:
        head = _indices(rows, width) + _sector_lines(rows, width)
        lines, reachable = stacked(_in_one_column(rows, width), width, height - len(head), cursor)
        return TodayLayout([fit(line, width) for line in head] + lines, reachable, len(head + lines), width)
    head, main = [*_indices(rows, width), []], width - _SIDE - 2
    left = [
        today_blocks.unusual(rows, main >= _NAMED),
        today_blocks.reports(rows, main),
        today_blocks.alerts(rows),
    ]
    right = [*_sector_bars(rows), today_blocks.portfolio(rows, tall=True)]
    right += [] if rows.lacking else [today_blocks.market_movers(rows, tall=True)]
    first, reachable = stacked(left, main, height - len(head), cursor)
    second, more = stacked(right, _SIDE, height - len(head), cursor)
    lines = [fit(one, main + 2) + other for one, other in zip_longest(first, second, fillvalue=list[Span]())]
    return TodayLayout([fit(line, width) for line in head + lines], reachable + more, len(head + first), main)


def page(rows: TodayRows, width: int, plain: bool) -> list[list[Span]]:
    """Every row in full, beneath the time that it was made. A `plain` page has words for its signs."""
    title = [(f"Today, {rows.now.astimezone():%a %Y-%m-%d %H:%M %Z}", "text")]
    if traded := next((row.time for row in rows.of("index")), None):
        title.append((f", with the indices as of {numbers.moment(traded, rows.now)}", "muted"))
    head = [title, [], *_indices(rows, width), *_sector_lines(rows, width)]
    return head + in_full(_in_one_column(rows, width), width, _IN_WORDS if plain else {})


def _in_one_column(rows: TodayRows, width: int) -> list[Block[TodayRow]]:
    return [
        today_blocks.unusual(rows, width >= _NAMED),
        today_blocks.reports(rows, width),
        today_blocks.alerts(rows),
        today_blocks.portfolio(rows, tall=False),
        *([] if rows.lacking else [today_blocks.market_movers(rows, tall=False)]),
    ]


def _indices(rows: TodayRows, width: int) -> list[list[Span]]:
    """Each index keeps its place, with its name above its level and its change."""
    if rows.lacking:
        return [[(" ", "text"), *line] for line in wrap((rows.lacking, "warn"), width - 1)]
    known = {row.symbol: row for row in rows.of("index")}
    pairs = [_index(name, known.get(symbol)) for symbol, name in INDICES.items()]
    sizes = [max(map(width_of, pair)) for pair in pairs]
    gap = min(max((width - 1 - sum(sizes)) // (len(sizes) - 1), 1), 8)
    lines = [
        [
            (" ", "text"),
            *(span for cell, size in zip(cells, sizes, strict=True) for span in fit(cell, size + gap)),
        ]
        for cells in zip(*pairs, strict=True)
    ]
    for line in lines:
        del line[-1]
    quoted = rows.of("index", "sector")
    if any(row.stale for row in quoted):
        age, tone = today_blocks.as_of(quoted, rows)
        lines.append([(f" Stale: these are of {age}", tone)])
    return lines


def _index(name: str, row: TodayRow | None) -> tuple[Cell, Cell]:
    if row is None or row.price is None:
        return (name, "muted"), (numbers.MISSING, "muted")
    level, change = f"{row.price:,.0f}", numbers.change(row.change_pct)
    if row.symbol == VIX:
        level, change = f"{row.price:.1f}", numbers.number(row.change, "+z.1f")
    elif row.symbol == TEN_YEAR:
        level, change = f"{row.price:.2f}%", numbers.number(row.change and 100 * row.change, "+z.0f") + " bp"
    tone = "text" if row.symbol in (VIX, TEN_YEAR) else direction(row.change)  # Their rise is no good news.
    return [(f"{name} ", "muted"), (level, "muted" if row.stale else "text")], (change, tone)


def _sector_lines(rows: TodayRows, width: int) -> list[list[Span]]:
    items = [
        (
            row,
            [
                (f"{SECTORS[row.symbol or ''][1]} ", "muted"),
                (numbers.number(row.change_pct, "+z.1f"), direction(row.change_pct, 1)),
            ],
        )
        for row in rows.of("sector")
    ]
    return [line.drawn(width, None) for line in ItemLine("", items).wrapped(width)] if items else []


def _sector_bars(rows: TodayRows) -> list[Block[TodayRow]]:
    sectors = rows.of("sector")
    largest = max([1.0, *(abs(row.change_pct or 0) for row in sectors)])

    def line(row: TodayRow) -> ItemLine[TodayRow]:
        change, tone = row.change_pct or 0, direction(row.change_pct, 2)
        bar = "━" * round(_BAR * abs(change) / largest)
        figure = [(f"{row.name:<15}", "text"), (f"{numbers.change(row.change_pct):>7}  ", tone)]
        sides = [((bar * (change < 0)).rjust(_BAR), tone), ("│", "faint"), (bar * (change > 0), tone)]
        return ItemLine(figure + sides)

    return [Block("Sectors", [*map(line, sectors)])] if sectors else []

"""The parts of the Holdings screen that are drawn whole, on a worker."""

from datetime import date

from stocktui.api import holdings, performance, portfolio
from stocktui.display import holdings as lots
from stocktui.display import numbers
from stocktui.display import portfolio as display
from stocktui.display.look import Look
from stocktui.display.tables import Cell, Lines, Prose, Table, beside, fit, segments
from stocktui.errors import StocktuiError
from stocktui.tui.holdings.figures import Analysis, Standing
from stocktui.tui.widgets.sheet import rendered

_LOT_COLUMNS = (9, 10, 1, 2, 4, 6, 7)  # Those that the position's own row does not have, and its sums.
_ROOM_FOR_CHART = 9


def position(of: Standing, at: int, width: int, height: int, look: Look) -> Lines:
    """Where one position's profit comes from, and its oldest lots."""
    name, room = of.valuation.positions[at].symbol, max(height - 3, 1)
    count = len(of.valuation.profits.held[name].lots)
    rows = holdings.lot_rows(of.valuation, name, most=room if count <= room else room - 1)
    cells = [[own[index] for index in _LOT_COLUMNS] for own in map(lots.lot_cells, rows)]
    more = f"and {numbers.count(count - len(rows), 'later lot')}" if count > len(rows) else ""
    table = Table([lots.LOT_COLUMNS[index] for index in _LOT_COLUMNS], cells, look)
    head = [[], segments(fit(display.profit_parts(of.positions[at]), width), look)]
    return [*head, *rendered(table, width), segments([(more, "muted")], look)]


def growth(known: Analysis, width: int, height: int, look: Look) -> Lines:
    return [[], *display.growth_chart(known.returns, width, height - 1, look)]


def returns(of: Standing, known: Analysis, width: int, height: int, look: Look) -> Lines:
    rows = performance.summary_rows(of.valuation, known.returns, known.risk)
    notes: list[Cell] = [(note, "warn") for note in (*known.returns.notes, *holdings.doubts(of.valuation))]
    head = rendered(Prose([*(display.returns(rows[0]) if rows else ()), *notes], look), width)
    return head + display.growth_chart(known.returns, width, max(height - len(head), 8), look)


def risk(of: Standing, known: Analysis, today: date, width: int, height: int, look: Look) -> Lines:
    from stocktui.display import risk as ranges

    if not known.ranges:
        raise StocktuiError(" ".join(f"{note}." for note in known.risk.notes[:5]) or "Nothing is held.")
    lines = rendered(ranges.ranges(known.ranges, look, known.record), width)
    beta = f"Beta {numbers.number(known.risk.beta, 'z.2f')} to {known.returns.benchmark_symbol}   "
    words: list[Cell] = []
    if known.ranges[0].price_time:
        words.append(("The ranges start from the latest prices. The 1-in-20 day is a whole day's.", "muted"))
    if known.record:
        aims = "Held should be near 80%, and Passed near 5%"
        words.append((f"Today's amounts on {known.record[0].days:,} past days: {aims}.", "muted"))
    words += [[(beta, "text"), *display.reports_soon(of.positions, today)]]
    lines += rendered(Prose([*words, *((note, "warn") for note in known.risk.notes[:8])], look), width)
    left = min(width // 2, 48)
    tables = (
        ranges.shares(of.positions, look, left > 44),
        ranges.sectors(portfolio.sector_rows(of.positions), look),
    )
    lines += [
        [],
        *beside([rendered(tables[0], left - 2), rendered(tables[1], width - left)], [left, width - left]),
    ]
    if known.past_ranges and (room := height - len(lines) - 1) >= _ROOM_FOR_CHART:
        chart = ranges.record_chart(known.past_ranges[12 - width :], look)
        lines += [[], *chart.lines(width, room)]
    return lines

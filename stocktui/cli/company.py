from stocktui.api.company import CompanyApi, CompanyRow, company_rows, fetch_chart
from stocktui.api.rows import Rows
from stocktui.cli.common import Drawn, Run, command, say

_MOST_CARDS = 4  # More symbols get a line each, and no request for a chart.
_HEIGHT = 26


def _cards(run: Run, rows: Rows[CompanyRow]) -> Drawn:
    from rich.segment import SegmentLines

    from stocktui.api.company_card import company_card
    from stocktui.display import company as display
    from stocktui.display.tables import Lines, Table, segments
    from stocktui.display.view import ChartView

    if len(rows) > _MOST_CARDS:
        return Table(display.COLUMNS, [display.cells(row) for row in rows], run.look)
    lines: Lines = []
    view = ChartView("1Y", False, frozenset())
    for row in rows:
        fetch_chart(run.session, row.symbol, say)
    for row in company_rows(run.session, [row.symbol for row in rows]):  # The bars can add a 52-week range.
        card = company_card(run.session, row, view.interval, view.span)
        lines += [[], *display.card(card, view, run.console.width, _HEIGHT, run.look)]
        if run.session.mode != "demo":
            lines.append(segments([(" ", "text"), display.age(row, card.now)], run.look))
    return SegmentLines(lines[1:], new_lines=True)


company = command(CompanyApi.company, _cards)

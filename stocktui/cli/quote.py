from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

from stocktui.api.quotes import QuoteRow, QuotesApi
from stocktui.api.rows import Rows
from stocktui.cli.common import Run, command
from stocktui.display import numbers
from stocktui.display.look import direction
from stocktui.display.tables import Cell, Column, Table
from stocktui.engine.market.quote import CBOE


def _table(run: Run, rows: Rows[QuoteRow]) -> Table:
    left = Column.left
    titles = (left("Symbol"), "Last", left(""), "Day", "Pre/post", left("Time"), left(""), left("Name", True))
    return Table(titles, [_cells(row, run.session.now()) for row in rows], run.look)


def _cells(row: QuoteRow, now: datetime) -> list[Cell]:
    stale = f"stale, {numbers.age(row.fetched, now)} old" if now > row.fetched else "stale"
    if row.source == CBOE and now - row.fetched < timedelta(minutes=1):
        stale = f"{row.source}, {row.delay} min late"
    return [
        row.symbol,
        numbers.price(row.price, places=row.decimals),
        row.currency or "",
        (numbers.change(row.change_pct), direction(row.change)),
        numbers.price(row.extended, places=row.decimals),
        f"{row.time.astimezone(ZoneInfo(row.timezone)):%Y-%m-%d %H:%M %Z}",
        (stale, "warn") if row.stale else row.state,
        row.name or "",
    ]


quote = command(QuotesApi.quote, _table)

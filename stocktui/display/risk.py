"""A portfolio's ranges, their record, and where its risk comes from."""

from collections.abc import Sequence

import numpy as np

from stocktui.api.portfolio import PositionRow, SectorRow
from stocktui.api.risk import RiskRecordRow, RiskRow
from stocktui.display import numbers
from stocktui.display.chart import Chart
from stocktui.display.holdings import money
from stocktui.display.layers import Band, Layer, Points
from stocktui.display.look import Look
from stocktui.display.portfolio import per_cent
from stocktui.display.tables import Cell, Column, Table

_BAR = 12  # Characters for the largest share.


def ranges(rows: Sequence[RiskRow], look: Look, record: Sequence[RiskRecordRow] = ()) -> Table:
    """The ranges from one day and, where it is given, how each horizon's has held."""
    held = {each.horizon: each for each in record}
    time = rows[0].price_time and rows[0].price_time.astimezone()
    start = f"{numbers.day(time)} {time:%H:%M}" if time else numbers.day(rows[0].as_of)
    columns: list[Column | str] = [Column.left(f"From {start}"), Column.left("To")]
    columns += [f"80% range, {rows[0].currency}", "1-in-20 loss", *(("Held", "Passed") if held else ())]
    places = 2 if all(row.q90 - row.q10 < 100 for row in rows) else 0
    cells: list[list[Cell]] = []
    for row in rows:
        past = held.get(row.horizon)
        shares = [numbers.share(past.coverage80), numbers.share(past.below_q05, 1)] if past else ["", ""]
        cells.append(
            [
                numbers.count(row.horizon, "close" if time else "day"),
                (numbers.weekday(row.target_date), "muted"),
                (f"{row.q10:+z,.{places}f} to {row.q90:+z,.{places}f}", "forecast"),
                money(row.q05, places),
                *(shares if held else ()),
            ]
        )
    return Table(columns, cells, look)


def shares(positions: Sequence[PositionRow], look: Look, with_bars: bool) -> Table:
    """Each position's share of the risk beside its weight, the largest first."""
    rows = sorted(
        (row for row in positions if row.risk_share is not None), key=lambda row: -(row.risk_share or 0)
    )
    largest = max((abs(row.risk_share or 0) for row in rows), default=1) or 1

    def bar(share: float) -> Cell:
        return "█" * round(_BAR * abs(share) / largest), "forecast" if share > 0 else "up"

    cells: list[list[Cell]] = [
        [
            row.symbol,
            per_cent(row.weight),
            (numbers.number(row.beta, "z.2f"), "muted"),
            per_cent(row.risk_share),
            bar(row.risk_share or 0) if with_bars else "",
        ]
        for row in rows
    ]
    return Table([Column.left("Symbol"), "Weight", "Beta", "Risk", Column.left("")], cells, look)


def sectors(rows: Sequence[SectorRow], look: Look) -> Table:
    cells: list[list[Cell]] = [[row.sector, per_cent(row.weight), per_cent(row.risk_share)] for row in rows]
    return Table([Column.left("Sector", elastic=True), "Weight", "Risk"], cells, look)


def record_chart(rows: Sequence[RiskRow], look: Look) -> Chart:
    """Next-day profits inside the ranges that were forecast for them."""
    low, high, loss = np.array([(row.q10, row.q90, row.q05) for row in rows]).T
    profits = np.array([row.profit for row in rows], float)
    layers: list[Layer] = [
        Band(low, high, label="80% range", inner=True),
        Points(np.where(profits >= loss, profits, np.nan), "text", label="the day's profit", mark="·"),
        Points(np.where(profits < loss, profits, np.nan), "down", label="past the 1-in-20 loss", mark="×"),
    ]
    return Chart(
        layers, "Today's amounts", look=look, times=np.array([row.target_date for row in rows], "M8[s]")
    )

"""The rows of `today`."""

import datetime
from collections.abc import Sequence
from typing import Literal

import msgspec

from stocktui.api.rows import Rows
from stocktui.engine.market.earnings import When

TodaySection = Literal[
    "index", "sector", "breadth", "unusual", "report", "next_report", "alert", "portfolio", "holding",
    "gainer", "loser",
]  # fmt: skip


class TodayRow(msgspec.Struct, frozen=True):
    """One item of a section, with null in the other sections' fields. Moves are in per cent."""

    section: TodaySection
    symbol: str | None = None
    name: str | None = None
    price: float | None = None
    change: float | None = None
    change_pct: float | None = None
    currency: str | None = None
    time: datetime.datetime | None = None  # Of the price, or of the alert.
    date: datetime.date | None = None  # Of the session, or of the report.
    stale: bool | None = None
    fetched: datetime.datetime | None = None
    rising: int | None = None
    falling: int | None = None
    hours: Literal["regular", "pre", "post"] | None = None  # The part of the day that the move is of.
    market_pct: float | None = None
    net_pct: float | None = None
    sigmas: float | None = None
    reason: Literal["report", "headline"] | None = None
    headline: str | None = None
    score: float | None = None
    url: str | None = None
    when: When | None = None
    estimated: bool | None = None
    forecast_move: float | None = None  # The mean size of the move on the report, up or down.
    move: float | None = None  # The one that came.
    holding: bool | None = None
    message: str | None = None
    value: float | None = None
    day_profit: float | None = None
    bad_day: float | None = None  # The loss that 1 day in 20 should exceed.


class TodayRows(Rows[TodayRow]):
    """The rows of `today`, with what else its page shows."""

    now: datetime.datetime
    list_name: str
    usual: Sequence[TodayRow]  # The list's next largest moves, which are not unusual.
    judged: int  # Symbols of the list whose moves could be judged,
    listed: int  # out of so many.
    since: datetime.datetime | None  # Of the alerts. None if it is all that have ever fired.
    pending: Sequence[TodaySection]  # Sections that have yet to be worked out.
    lacking: str  # What the page cannot have, in a line.

    def of(self, *sections: TodaySection) -> list[TodayRow]:
        return [row for row in self if row.section in sections]

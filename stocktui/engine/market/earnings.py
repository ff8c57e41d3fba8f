"""When a company reports."""

from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Literal

When = Literal["before_open", "after_close", "unknown"]


@dataclass(frozen=True, order=True)
class Report:
    """One earnings report, past or coming."""

    day: date  # At the exchange.
    when: When = "unknown"
    estimated: bool = False  # The company has not confirmed the day.
    time: datetime | None = field(default=None, compare=False)  # As its source stamps it, if `when` is known.


Earnings = tuple[Report, ...] | None
"""Reports past and coming, oldest first. Empty for what never reports, such as a fund; None if not known."""

"""When a forecast's variance is spent: overnight, on a report, and through a session. Free of numpy."""

from datetime import date
from typing import Any, NamedTuple

ALL_DAY = 23 * 3_600  # Seconds from which a session counts as round the clock.
USUAL_SESSION = 0.65  # A session's share of a day's variance, where the bars do not show it.
# In minutes of even trading, what the open and the close add to a session, and how soon half of it is over.
_OPENING, _OPENING_HALF = 1_900.0, 25.0
_CLOSING, _CLOSING_HALF = 290.0, 80.0


class TradingPeriod(NamedTuple):
    """The time from one close to the next, with the variance of the log return that each part of it holds.

    Times are in seconds since 1970. For intraday bars, a bar is the session.
    """

    bar: int  # The horizon that it is part of. A weekly bar has a period for each day.
    target: date  # That bar's `Step.target`.
    start: float  # The close before it.
    opens: float
    closes: float
    lunch: tuple[float, float] | None
    even: bool  # The session has no busy open and close, as in a market that never shuts.
    usual: float  # Of the whole period, if it had no report and was no half day.
    night: float
    session: float
    report: float  # Of the gap that an earnings report opens.
    released: float  # When such a report is out.
    earnings: bool | None  # Whether a report is due in it; None if the dates are not known.

    @property
    def variance(self) -> float:
        return self.night + self.session + self.report

    def after(self, time: float) -> "TradingPeriod":
        """What is left of it for a price of that time, which is before its close."""
        if time >= self.opens:
            night, session = 0.0, self.session * self._session_left(time)
        else:  # Most of the night's news comes in the last hours before the open.
            passed = (time - self.start) / (self.opens - self.start) if time > self.start else 0
            night, session = self.night * (1 - passed**2), self.session
        if time > self.released or time >= self.opens:
            return self._replace(night=night, session=session, report=0.0, earnings=self.earnings and False)
        return self._replace(night=night, session=session)

    def _session_left(self, time: float) -> float:
        passed, length = time - self.opens, self.closes - self.opens
        if self.lunch:
            start, end = self.lunch
            passed, length = passed - (min(max(time, start), end) - start), length - (end - start)
        if self.even:
            return 1 - passed / length
        return float(session_weight(passed / 60, length / 60) / session_weight(0, length / 60))


def session_weight(passed: Any, length: Any) -> Any:
    """The variance left in a session of `length` minutes, where an even minute has 1. Takes arrays too."""
    left = length - passed
    opening = length / (length + _OPENING_HALF) - passed / (passed + _OPENING_HALF)
    return left + _OPENING * opening + _CLOSING * left / (left + _CLOSING_HALF)

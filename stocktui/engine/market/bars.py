"""A symbol's price history at one interval."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from stocktui.engine.market import intervals
from stocktui.engine.market.quote import FILE

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Times = NDArray[np.datetime64]

# The store keeps these bytes as they are, so a change here needs a migration.
ROW = np.dtype(
    [
        # Daily and longer bars: midnight of the exchange's own date. Intraday bars: their start, in UTC.
        ("time", "<M8[s]"),
        ("open", "<f8"),
        ("high", "<f8"),
        ("low", "<f8"),
        ("close", "<f8"),
        ("volume", "<f8"),
        # Cash per share that went ex on this bar; 0 for none.
        ("dividend", "<f8"),
        # Bars of different segments are unrelated in time, like the `time_id`s of a trades file.
        ("segment", "<i8"),
    ]
)
PRICES = ("open", "high", "low", "close")
ONE_DAY = np.timedelta64(1, "D")


@dataclass(frozen=True, eq=False)
class Bars:
    """One series. Once cleaned it is oldest first and split-adjusted, and only a close is never NaN."""

    symbol: str
    interval: str
    rows: NDArray[np.void]
    unfinished: bool = False  # The last bar was still forming when it was read.
    calendar: str | None = None  # Its calendar's name, if a source has said where it trades.
    source: str = FILE
    backup: tuple[str, date] | None = None  # A second source, and the day from which the bars are its own.

    @classmethod
    def of(cls, symbol: str, interval: str, time: ArrayLike | Sequence[date], **columns: ArrayLike) -> "Bars":
        time = np.asarray(time, ROW["time"])
        rows = np.zeros(len(time), ROW)
        for name, values in (dict.fromkeys((*PRICES, "volume"), np.nan) | columns | {"time": time}).items():
            rows[name] = values
        return cls(symbol, interval, rows)

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: slice | NDArray[Any]) -> "Bars":
        rows = self.rows[which]
        keeps_last = self.unfinished and len(rows) > 0 and rows["time"][-1] == self.time[-1]
        return replace(self, rows=rows, unfinished=bool(keeps_last))

    @property
    def time(self) -> Times:
        return self.rows["time"]

    @property
    def days(self) -> Times:
        return self.time.astype("M8[D]")

    @property
    def open(self) -> Floats:
        return self.rows["open"]

    @property
    def high(self) -> Floats:
        return self.rows["high"]

    @property
    def low(self) -> Floats:
        return self.rows["low"]

    @property
    def close(self) -> Floats:
        return self.rows["close"]

    @property
    def volume(self) -> Floats:
        return self.rows["volume"]

    @property
    def dividend(self) -> Floats:
        return self.rows["dividend"]

    @property
    def segment(self) -> Ints:
        return self.rows["segment"]

    @property
    def intraday(self) -> bool:
        return intervals.is_intraday(self.interval)

    def when(self, index: int) -> date:
        """A bar's date or, if it is intraday, its start as a datetime in UTC."""
        moment: datetime = self.time[index].item()
        return moment.replace(tzinfo=UTC) if self.intraday else moment.date()

    def finished(self) -> "Bars":
        """The bars less a last one that was still forming: all that a model or a score may see."""
        return self[:-1] if self.unfinished else self

    def between(self, start: date | None = None, end: date | None = None) -> "Bars":
        """The bars from the day `start` to the day `end`, both included."""
        return self[day_span(self.time, start, end)]

    def ending_at(self, price: float) -> "Bars":
        """The bars, with a last one that is still forming brought up to a later price."""
        if not self.unfinished:
            return self
        rows = self.rows.copy()
        last = rows[-1]
        last["close"], last["high"], last["low"] = (
            price,
            np.fmax(last["high"], price),
            np.fmin(last["low"], price),
        )
        return replace(self, rows=rows)

    def scaled(self, factor: float, volume: bool = True) -> "Bars":
        """The bars with prices times `factor` and, as after a split, `volume` divided by it."""
        rows = self.rows.copy()
        for name in (*PRICES, "dividend"):
            rows[name] *= factor
        rows["volume"] /= factor if volume else 1
        return replace(self, rows=rows)

    def merged(self, starts: Ints) -> "Bars":
        """One bar for each run of bars that begins at an index in `starts`."""
        rows = self.rows[starts]
        rows["close"] = self.close[np.append(starts[1:], len(self)) - 1]
        rows["high"] = np.fmax.reduceat(self.high, starts)
        rows["low"] = np.fmin.reduceat(self.low, starts)
        rows["volume"] = np.add.reduceat(self.volume, starts)
        rows["dividend"] = np.add.reduceat(self.dividend, starts)
        return replace(self, rows=rows)


def day_span(times: Times, start: date | None, end: date | None) -> slice:
    """The part of sorted `times` from the day `start` to the day `end`, both included."""
    first = times.searchsorted(np.datetime64(start, "D")) if start else 0
    stop = times.searchsorted(np.datetime64(end, "D") + ONE_DAY) if end else len(times)
    return slice(int(first), int(stop))


def as_dates(times: Times, intraday: bool) -> list[date]:
    """Bars' times as `Bars.when` gives them."""
    if intraday:
        return [moment.replace(tzinfo=UTC) for moment in times.tolist()]
    return list(times.astype("M8[D]").tolist())

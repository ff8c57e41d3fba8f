"""The inputs of `quantile-lstm`: what each bar tells of the past, and what is known of the days ahead."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from stocktui.engine.features import returns
from stocktui.engine.features.history import History
from stocktui.engine.features.reactions import EarningsReactions, echoes
from stocktui.engine.features.volatility import Rolling, Volatility
from stocktui.engine.market import symbols
from stocktui.engine.market.bars import Floats, Ints

Inputs = NDArray[np.float32]

MEMORY = 1_520  # No input reads further back than so many bars.
FEWEST = 20  # Returns, before which there is no forecast.
# The network reads WARM_UP bars, then forecasts from each of up to BLOCK more.
WARM_UP, BLOCK = 24, 64
TRAITS = ("wild", "stir", "jump", "equity")  # The inputs that the network also uses by name.
_TYPICAL_MOVE = 0.013  # Of a large US share in a day.


class RangeInputs:
    def __init__(self, history: History) -> None:
        self.history = history
        self.swings = Volatility.of(history.bars)
        self.reactions = EarningsReactions.of(history.earnings)
        self._days = history.bars.days.astype(np.int64)
        self._moves = Rolling(self.swings.move)
        self._traded = Rolling(self.swings.volume).count(21) > 0

    @cached_property
    def ready(self) -> NDArray[np.bool_]:
        """The bars that can be forecast from."""
        moving = Rolling(abs(self.swings.move)).mean(250) > 0
        return np.asarray((self._moves.count(250) >= FEWEST) & moving & (self.history.bars.close > 0))

    @cached_property
    def equity(self) -> NDArray[np.bool_]:
        """Shares tend to rise, and to fall faster than they rise. Nothing else is assumed to.

        A file's name may say nothing, so it also takes volume and a five-day week. That leaves out
        currencies, yields and the VIX.
        """
        named = symbols.asset_class(self.history.bars.symbol) in ("security", "index")
        return self._traded & (named and self.history.calendar.name != "24/7")

    def unit(self, origins: Ints, horizons: Ints) -> Floats:
        """The log return that the network calls 1, shaped (origin, horizon). NaN where it is not ready."""
        length: Ints | Floats = horizons
        if self.history.calendar.name == "24/7":
            first = self.history.bars.days[origins, None] + 1
            weekdays = np.busday_count(first, first + horizons)
            length = weekdays + (horizons - weekdays) * self.swings.weekend[origins, None] ** 2
        return np.where(self.ready, self.swings.usual, np.nan)[origins, None] * np.sqrt(length)

    def past(self) -> dict[str, Floats]:
        """One value a bar under each name, with TRAITS last."""
        reaction = self.reactions.chance(np.append(self._days[0], self._days[:-1]), self._days)
        surge = self.swings.surge / (1 + self.swings.surge)
        columns = self._sizes(reaction, surge) | self._path() | self._shocks(reaction, surge) | self._habits()
        traits = {name: columns.pop(name) for name in TRAITS}
        return columns | traits

    def ahead(self, origins: Ints, horizons: Ints) -> dict[str, Floats]:
        """Values shaped (origin, horizon), `horizon` and `report` first.

        `horizons` is one row for all origins, or a row for each.
        """
        start = self._days[origins, None]
        end = sessions_after(self.history, start, horizons)
        known = self.reactions.known(start, end)
        signs = echoes(self._days, self.swings.surge, start, end)
        length = np.broadcast_to(horizons, end.shape)
        # Calendar days beyond the usual seven for five bars: a weekend or a holiday lies in between.
        closed = (end - start - 1.4 * length) / length * (self.history.calendar.name != "24/7")
        return {
            "horizon": np.log(length),
            "report": self.reactions.chance(start, end),
            "report_near": self.reactions.chance(start - 1, end + 2),
            "known": known.astype(float),
            **{f"echo{number}": 2 * sign * ~known for number, sign in enumerate(signs)},
            "closed": np.minimum(closed, 3) / 2,
            "year_end": np.minimum((_year_end(end) - _year_end(start)) / (end - start), 1),
        }

    def _sizes(self, reaction: Floats, surge: Floats) -> dict[str, Floats]:
        """How large the swings have been at each speed. A report's says little of the days after it."""
        swings, usual = self.swings, self.swings.usual
        quiet = 1 - 0.95 * reaction
        measures = {
            "size": (Rolling(swings.size, quiet), (1, 2, 5, 10, 21, 63, 126, 250, 750)),
            "calm": (Rolling(swings.size, 1 - np.maximum(surge, reaction)), (10, 42, 250)),
            "move": (Rolling(abs(swings.move), quiet), (1, 21, 63)),
        }
        gaps, spans = Rolling(abs(swings.gap) + 0.02 * usual, quiet), Rolling(swings.span)
        return {
            **{
                f"{name}{bars}": _ratio(sizes.mean(bars, usual, 0.1), usual)
                for name, (sizes, speeds) in measures.items()
                for bars in speeds
            },
            "span": _ratio(swings.span, spans.mean(63, usual)),
            "has_span": spans.count(5) / 5,
            "gap": _ratio(abs(swings.gap), usual) / 2,
            "gaps": _ratio(gaps.mean(21, usual), gaps.mean(250, usual)),
        }

    def _path(self) -> dict[str, Floats]:
        """Which way the price has gone, turned so that below 0 is the way that stirs it up."""
        swings, usual = self.swings, self.swings.usual
        close = returns.log(self.history.bars.close)
        closes = Rolling(close)
        moves = {
            "return": np.arcsinh(swings.move / usual) / 2,
            "return_open": np.arcsinh((swings.move - swings.gap) / usual) / 2,
            **{
                f"trend{bars}": np.arcsinh((close - closes.mean(bars, close)) / usual / bars**0.5)
                for bars in (10, 50, 200)
            },
        }
        after_falls = np.append(np.nan, -moves["trend10"][:-1] * _ratio(swings.size[1:], usual[:-1]))
        stir = Rolling(after_falls).mean(750, trust=100)
        # For shares that way is down. For anything else, its own past says.
        turn = np.where(self.equity, 1, np.clip(stir / 0.04, -1, 1))
        return {name: turn * move for name, move in moves.items()} | {"stir": 10 * turn * stir}

    def _shocks(self, reaction: Floats, surge: Floats) -> dict[str, Floats]:
        """Volume, and how far a report moves this price: by its past reports, or failing those its surges."""
        swings, usual = self.swings, self.swings.usual
        shock = (abs(swings.move) + 1.5 * swings.size) / 2.2
        surges = Rolling(shock, surge).mean(750, 2.5 * Rolling(swings.size).mean(250, usual), 0.5)
        reports = Rolling(shock, reaction)
        jump = reports.mean(1000, 0.8 * surges, 2)
        return {
            "volume": swings.volume,
            "volume5": Rolling(swings.volume).mean(5),
            "has_volume": self._traded.astype(float),
            "surge_day": surge,
            "surge_count": 21 * Rolling(surge).mean(42),
            "reaction_day": reaction,
            "reaction_size": _ratio(reports.mean(380, jump, 1), jump),
            "reactions": np.minimum(reports.count(750), 6) / 6,
            "jump_of_surges": _ratio(surges, usual) - 1,
            "jump": _ratio(jump, usual),
        }

    def _habits(self) -> dict[str, Floats]:
        """What kind of series it is, over years."""
        move, usual = abs(self.swings.move), self.swings.usual
        daily = Rolling(move).mean(750, usual, 20)
        weekly = Rolling(abs(self._moves.mean(5)) * 5**0.5).mean(750, usual, 20)
        return {
            "carry": 3 * _ratio(weekly, daily),  # Whether moves build up over a week, or undo each other.
            "even": 3 * _ratio(Rolling(np.sqrt(move / usual)).mean(500, 0.85, 20), 1),
            "youth": 1 - self._moves.count(500) / 500,
            "wild": np.where(self.equity, _ratio(daily, _TYPICAL_MOVE).clip(-1, 1.5), 0),
            "equity": self.equity.astype(float),
        }


def packed(columns: dict[str, Floats]) -> Inputs:
    """The columns along a last axis, with 0 for what is missing."""
    values = np.stack(list(columns.values()), axis=-1, dtype=np.float32)
    values[np.isnan(values)] = 0
    return values.clip(-5, 5, out=values)


def sessions_after(history: History, days: Ints, counts: Ints) -> Ints:
    """The trading day that comes so many after each of `days`, by the calendar and never by later bars."""
    sessions = history.calendar.days.view(np.int64)
    following = sessions.searchsorted(days, "right")
    wanted = following + counts - 1
    found: Ints = sessions[np.minimum(wanted, len(sessions) - 1)]
    if (unlisted := (following == 0) | (wanted >= len(sessions))).any():
        weekdays = np.busday_offset(days.astype("M8[D]"), counts, roll="backward")
        return np.where(unlisted, weekdays.astype(np.int64), found)
    return found


def _ratio(size: Floats, unit: Floats | float) -> Floats:
    """In logs, with a floor, since a size can be 0."""
    return np.log(size / unit + 0.1)


def _year_end(days: Ints) -> Ints:
    """A running count of the quiet days from 22 to 31 December."""
    year = (days + 1).astype("M8[D]").astype("M8[Y]")
    left = (year + 1).astype("M8[D]").astype(np.int64) - days - 1
    count: Ints = 10 * year.astype(np.int64) + np.maximum(10 - left, 0)
    return count

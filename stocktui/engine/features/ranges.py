"""The inputs of `quantile-lstm`: what each bar tells of the past, and what is known of the days ahead."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from stocktui.engine.features import returns
from stocktui.engine.features.history import History
from stocktui.engine.features.reactions import EarningsReactions, seasonal_signals
from stocktui.engine.features.volatility import Rolling, Volatility
from stocktui.engine.market import symbols
from stocktui.engine.market.bars import Floats, Ints

LOOKBACK = 1_520  # No input reads further back than so many bars.
MIN_RETURNS = 20  # With fewer there is no forecast.
# The network reads WARM_UP bars, then forecasts from each of up to BLOCK more.
WARM_UP, BLOCK = 24, 64
# The inputs that the network also uses by name.
NAMED_INPUTS = ("relative_volatility", "leverage_effect", "jump", "equity")
_LARGE_CAP_MOVE = 0.013  # The typical move of a large US share in a day.
_DAY = np.timedelta64(1, "D")


class RangeInputs:
    """One history's inputs. The shipped weights depend on their order, and `drivers` on their names."""

    def __init__(self, history: History) -> None:
        self.history = history
        self.volatility = Volatility.of(history.bars)
        self.reactions = EarningsReactions.of(history.earnings)
        self._days = history.bars.days.astype(np.int64)
        self._moves = Rolling(self.volatility.move)
        self._has_volume = Rolling(self.volatility.relative_volume).count(21) > 0

    @cached_property
    def ready(self) -> NDArray[np.bool_]:
        """Whether each bar can be forecast from."""
        moving = Rolling(abs(self.volatility.move)).mean(250) > 0
        return np.asarray((self._moves.count(250) >= MIN_RETURNS) & moving & (self.history.bars.close > 0))

    @cached_property
    def equity(self) -> NDArray[np.bool_]:
        """Whether each bar is a share's or an index's: only those are assumed to drift up and skew down.

        A file's name may say nothing, so it also takes volume and a five-day week. That leaves out
        currencies, yields and the VIX.
        """
        named = symbols.asset_class(self.history.bars.symbol) in ("security", "index")
        return self._has_volume & (named and self.history.calendar.name != "24/7")

    def unit(self, origins: Ints, horizons: Ints) -> Floats:
        """The log return that an output of 1 stands for, shaped (origin, horizon). NaN where not ready."""
        length: Ints | Floats = horizons
        if self.history.calendar.name == "24/7":
            first = self.history.bars.days[origins, None] + _DAY
            weekdays = np.busday_count(first, first + horizons * _DAY)
            length = weekdays + (horizons - weekdays) * self.volatility.weekend_ratio[origins, None] ** 2
        return np.where(self.ready, self.volatility.typical_move, np.nan)[origins, None] * np.sqrt(length)

    def past(self) -> dict[str, Floats]:
        """The inputs from each bar's past, one value a bar, with NAMED_INPUTS last."""
        reaction = self.reactions.chance(np.append(self._days[0], self._days[:-1]), self._days)
        surge = self.volatility.surge_odds / (1 + self.volatility.surge_odds)
        columns = (
            self._volatility_inputs(reaction, surge)
            | self._trend_inputs()
            | self._event_inputs(reaction, surge)
            | self._long_run_inputs()
        )
        named = {name: columns.pop(name) for name in NAMED_INPUTS}
        return columns | named

    def ahead(self, origins: Ints, horizons: Ints) -> dict[str, Floats]:
        """The inputs on the days ahead, shaped (origin, horizon), with `horizon` and `report` first.

        `horizons` is one row for all origins, or a row for each.
        """
        start = self._days[origins, None]
        end = sessions_after(self.history, start, horizons)
        known = self.reactions.known(start, end)
        signals = seasonal_signals(self._days, self.volatility.surge_odds, start, end)
        length = np.broadcast_to(horizons, end.shape)
        # Calendar days beyond the usual seven for five bars: a weekend or a holiday lies in between.
        closed = (end - start - 1.4 * length) / length * (self.history.calendar.name != "24/7")
        return {
            "horizon": np.log(length),
            "report": self.reactions.chance(start, end),
            "report_near": self.reactions.chance(start - 1, end + 2),
            "known": known.astype(float),
            **{f"seasonal{number}": 2 * signal * ~known for number, signal in enumerate(signals)},
            "days_closed": np.minimum(closed, 3) / 2,
            "year_end": np.minimum((_year_end_days(end) - _year_end_days(start)) / (end - start), 1),
        }

    def _volatility_inputs(self, reaction: Floats, surge: Floats) -> dict[str, Floats]:
        """The size of moves over short and long windows. A report's move says little of later days."""
        volatility, typical_move = self.volatility, self.volatility.typical_move
        no_report = 1 - 0.95 * reaction
        measures = {
            "size": (Rolling(volatility.size, no_report), (1, 2, 5, 10, 21, 63, 126, 250, 750)),
            "size_without_surges": (Rolling(volatility.size, 1 - np.maximum(surge, reaction)), (10, 42, 250)),
            "move": (Rolling(abs(volatility.move), no_report), (1, 21, 63)),
        }
        gaps = Rolling(abs(volatility.gap) + 0.02 * typical_move, no_report)
        high_lows = Rolling(volatility.high_low)
        return {
            **{
                f"{name}{bars}": _log_ratio(sizes.mean(bars, typical_move, 0.1), typical_move)
                for name, (sizes, lengths) in measures.items()
                for bars in lengths
            },
            "high_low": _log_ratio(volatility.high_low, high_lows.mean(63, typical_move)),
            "has_high_low": high_lows.count(5) / 5,
            "gap": _log_ratio(abs(volatility.gap), typical_move) / 2,
            "gaps": _log_ratio(gaps.mean(21, typical_move), gaps.mean(250, typical_move)),
        }

    def _trend_inputs(self) -> dict[str, Floats]:
        """The price's direction, signed so that below 0 is the direction that raises volatility."""
        volatility, typical_move = self.volatility, self.volatility.typical_move
        close = returns.log(self.history.bars.close)
        closes = Rolling(close)
        moves = {
            "return": np.arcsinh(volatility.move / typical_move) / 2,
            "return_open": np.arcsinh((volatility.move - volatility.gap) / typical_move) / 2,
            **{
                f"trend{bars}": np.arcsinh((close - closes.mean(bars, close)) / typical_move / bars**0.5)
                for bars in (10, 50, 200)
            },
        }
        next_size = _log_ratio(volatility.size[1:], typical_move[:-1])
        after_falls = np.append(np.nan, -moves["trend10"][:-1] * next_size)
        leverage_effect = Rolling(after_falls).mean(750, prior_weight=100)
        # For shares that direction is down. For anything else, its own past says.
        sign = np.where(self.equity, 1, np.clip(leverage_effect / 0.04, -1, 1))
        signed = {name: sign * move for name, move in moves.items()}
        return signed | {"leverage_effect": 10 * sign * leverage_effect}

    def _event_inputs(self, reaction: Floats, surge: Floats) -> dict[str, Floats]:
        """Volume, and how far a report moves this price: by its past reports, or failing those its surges."""
        volatility, typical_move = self.volatility, self.volatility.typical_move
        shock = (abs(volatility.move) + 1.5 * volatility.size) / 2.2
        surges = Rolling(shock, surge).mean(750, 2.5 * Rolling(volatility.size).mean(250, typical_move), 0.5)
        reports = Rolling(shock, reaction)
        jump = reports.mean(1000, 0.8 * surges, 2)
        return {
            "volume": volatility.relative_volume,
            "volume5": Rolling(volatility.relative_volume).mean(5),
            "has_volume": self._has_volume.astype(float),
            "surge_day": surge,
            "surge_count": 21 * Rolling(surge).mean(42),
            "reaction_day": reaction,
            "reaction_size": _log_ratio(reports.mean(380, jump, 1), jump),
            "reactions": np.minimum(reports.count(750), 6) / 6,
            "jump_of_surges": _log_ratio(surges, typical_move) - 1,
            "jump": _log_ratio(jump, typical_move),
        }

    def _long_run_inputs(self) -> dict[str, Floats]:
        """The character of the series, over years."""
        move, typical_move = abs(self.volatility.move), self.volatility.typical_move
        daily = Rolling(move).mean(750, typical_move, 20)
        weekly = Rolling(abs(self._moves.mean(5)) * 5**0.5).mean(750, typical_move, 20)
        return {
            "variance_ratio": 3 * _log_ratio(weekly, daily),  # Whether moves build up over a week.
            "thin_tails": 3 * _log_ratio(Rolling(np.sqrt(move / typical_move)).mean(500, 0.85, 20), 1),
            "missing_history": 1 - self._moves.count(500) / 500,
            "relative_volatility": np.where(self.equity, _log_ratio(daily, _LARGE_CAP_MOVE).clip(-1, 1.5), 0),
            "equity": self.equity.astype(float),
        }


def stack_columns(columns: dict[str, Floats]) -> NDArray[np.float32]:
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


def _log_ratio(size: Floats, unit: Floats | float) -> Floats:
    """The log of a ratio, with a floor, since a size can be 0."""
    return np.log(size / unit + 0.1)


def _year_end_days(days: Ints) -> Ints:
    """A running count of the quiet days from 22 to 31 December."""
    year = (days + 1).astype("M8[D]").astype("M8[Y]")
    left = (year + np.timedelta64(1, "Y")).astype("M8[D]").astype(np.int64) - days - 1
    count: Ints = 10 * year.astype(np.int64) + np.maximum(10 - left, 0)
    return count

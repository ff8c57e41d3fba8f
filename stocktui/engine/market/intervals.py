"""The lengths that a bar can have."""

import re

from stocktui.errors import UsageError

DAY = 86_400
_UNITS = {"s": 1, "m": 60, "h": 3_600, "d": DAY, "wk": 7 * DAY, "mo": 30 * DAY}


def seconds(interval: str) -> int:
    """The length of an interval such as `5m`, `4h` or `1d`. A month counts as 30 days."""
    match = re.fullmatch(r"([1-9]\d{0,3})(s|m|h|d|wk|mo)", interval)
    if not match:
        raise UsageError(f"{interval!r} is no interval: try 1m, 5m, 1h, 4h, 1d, 1wk or 1mo")
    return int(match[1]) * _UNITS[match[2]]


def name(length: int) -> str:
    """The interval that is `length` seconds long."""
    unit = next(unit for unit in reversed(_UNITS) if length % _UNITS[unit] == 0)
    return f"{length // _UNITS[unit]}{unit}"


def is_intraday(interval: str) -> bool:
    return seconds(interval) < DAY

"""Time zones, for whole columns."""

import re
from datetime import timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

# Hours ahead of UTC. Abbreviations that several zones share, such as IST and CST, are left out.
_FIXED = {"z": 0, "ut": 0, "utc": 0, "gmt": 0, "est": -5, "edt": -4, "cdt": -5, "pst": -8, "pdt": -7}
_FIXED |= {"bst": 1, "cet": 1, "cest": 2, "mez": 1, "mesz": 2, "hkt": 8, "jst": 9, "aest": 10, "aedt": 11}
_SEASONAL = {"et": "America/New_York", "ct": "America/Chicago", "pt": "America/Los_Angeles"}


def zone_named(name: str) -> tzinfo | None:
    """The zone written as `+05:30`, `GMT+0200`, `EST`, `ET` or `America/New_York`, if it is known."""
    if offset := re.search(r"([-+])(0?\d|1[0-4])(?::?([0-5]\d))?$", name):
        sign, hours, minutes = offset.groups("0")
        return timezone(timedelta(hours=int(sign + hours), minutes=int(sign + minutes)))
    if name.lower() in _FIXED:
        return timezone(timedelta(hours=_FIXED[name.lower()]))
    try:
        return ZoneInfo(name if "/" in name else _SEASONAL[name.lower()])
    except (KeyError, OSError, ValueError):
        return None


def offsets(zone: tzinfo, clocks: NDArray[np.datetime64]) -> NDArray[np.int64]:
    """The seconds by which `zone` is ahead of UTC when its clocks show these times."""
    hours, which = np.unique(clocks.astype("M8[h]"), return_inverse=True)
    ahead = [(zone.utcoffset(hour) or timedelta()).total_seconds() for hour in hours.tolist()]
    return np.array(ahead, np.int64)[which]

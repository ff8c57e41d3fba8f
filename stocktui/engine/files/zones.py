"""Time zones, for whole columns."""

from datetime import timedelta, tzinfo
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

# Hours ahead of UTC. Abbreviations that several zones share, such as IST and CST, are left out.
_FIXED = {"z": 0, "ut": 0, "utc": 0, "gmt": 0, "est": -5, "edt": -4, "cdt": -5, "pst": -8, "pdt": -7}
_FIXED |= {"bst": 1, "cet": 1, "cest": 2, "mez": 1, "mesz": 2, "hkt": 8, "jst": 9, "aest": 10, "aedt": 11}
_SEASONAL = {"et": "America/New_York", "ct": "America/Chicago", "pt": "America/Los_Angeles"}


def named_offsets(name: str, clocks: NDArray[np.datetime64]) -> NDArray[np.int64] | None:
    """For a zone written as `EST`, `ET` or `America/New_York`. None if it is not known."""
    if name.lower() in _FIXED:
        return np.full(len(clocks), _FIXED[name.lower()] * 3600)
    try:
        return offsets(ZoneInfo(_SEASONAL[name.lower()] if "/" not in name else name), clocks)
    except (KeyError, OSError, ValueError):
        return None


def offsets(zone: tzinfo, clocks: NDArray[np.datetime64]) -> NDArray[np.int64]:
    """The seconds by which `zone` is ahead of UTC when its clocks show these times."""
    hours, which = np.unique(clocks.astype("M8[h]"), return_inverse=True)
    ahead = [(zone.utcoffset(hour) or timedelta()).total_seconds() for hour in hours.tolist()]
    return np.array(ahead, np.int64)[which]

"""A trade as a chart marks it. Free of numpy, so that the ledger can be read without it."""

from datetime import date
from typing import NamedTuple


class Fill(NamedTuple):
    """One of the user's trades, at its price in today's shares."""

    day: date
    price: float
    bought: bool

"""A stand-in for Yahoo and the feeds on loopback, so that the real yfinance and parsers run in tests.

To try the app against price files: `python -m tests.replay FILE...`, and set the variable that it prints.
"""

from tests.replay.listing import ZONE, Listing, walk
from tests.replay.server import PACIFIC, Replay, rss

__all__ = ["PACIFIC", "ZONE", "Listing", "Replay", "rss", "walk"]

"""The replay server, with a market that can be opened."""

import random
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import pandas as pd

from tests.replay import ZONE, Replay


class Market(Replay):
    """While it is open, every quote that it gives has a new price."""

    def __init__(self) -> None:
        super().__init__()
        self._at_open: dict[str, dict[str, Any]] = {}

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Runs a session for every listing: today's, or else that of the weekday after its last bar."""
        closed, today = self.listings, pd.Timestamp.now(ZONE).tz_localize(None).normalize()
        self.listings = {}
        for symbol, listing in closed.items():
            last = listing.bars.tail(1)
            forming = last.set_axis([max(last.index[0] + pd.offsets.BDay(), today)])
            self.listings[symbol] = replace(listing, bars=pd.concat([listing.bars, forming]), open=True)
            self._at_open[symbol] = super().quote(symbol)
        try:
            yield
        finally:
            self.listings, self._at_open = closed, {}

    def quote(self, symbol: str) -> dict[str, Any]:
        if (quote := self._at_open.get(symbol)) is None:
            return dict(super().quote(symbol))
        price = quote["regularMarketPreviousClose"] * random.gauss(1, 0.005)
        return quote | {"regularMarketPrice": round(price, 2), "regularMarketTime": int(time.time())}

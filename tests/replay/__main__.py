"""Serves the price files named on the command line, until it is stopped."""

import sys
from pathlib import Path

import pandas as pd

from tests.replay import Listing, Replay

server = Replay()
for path in map(Path, sys.argv[1:]):
    symbol = path.name.removesuffix(".gz").removesuffix(".csv")
    server.listings[symbol] = Listing(pd.read_csv(path, index_col="date", parse_dates=True), symbol)
print(f"STOCKTUI_UPSTREAM={server.url}", flush=True)
server.stopped.wait()

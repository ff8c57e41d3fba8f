"""How many symbols Today calls unusual, on calm days and on wild ones, beside judging each move whole.

python -m benchmarks.movers DATA_FOLDER [FIRST_DAY]
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from stocktui.engine.analysis.net_moves import DAYS, UNUSUAL, Sensitivity

OUTSIDE_80 = 1.2816  # Deviations.


def sigmas(returns: pd.Series, market: pd.Series, first: str) -> pd.Series:
    """Each day's move in deviations, by the days before it alone."""
    returns = returns.dropna()
    own, other = returns.to_numpy(), market[returns.index].to_numpy()
    days = range(max(returns.index.searchsorted(first), 20), len(own))
    fits = (Sensitivity.of(own[max(at - DAYS, 0) : at], other[max(at - DAYS, 0) : at]) for at in days)
    return pd.Series(
        [fit.net(own[at], other[at])[1] for at, fit in zip(days, fits, strict=True)], returns.index[days]
    )


def main(data: Path, first: str = "2023") -> None:
    files = sorted((data / "prices" / "universe").glob("*.csv.gz"))
    closes = {
        path.name.removesuffix(".csv.gz"): pd.read_csv(path, index_col="date")["close"] for path in files
    }
    returns = 100 * pd.DataFrame(closes).sort_index().pct_change().iloc[1:]
    market = returns["SPY"]
    whole, net = (returns.apply(sigmas, args=(against, first)).abs() for against in (0 * market, market))
    size = market[net.index].abs()
    print(f"{len(files)} symbols, {len(net)} days: {(size < 0.5).sum()} calm, {(size > 1.5).sum()} wild")
    print("rule                     a day  SPY under 0.5%  over 1.5%  worst day  correlation")
    rules = {
        "whole, outside 80%": whole >= OUTSIDE_80,
        "whole, 2 sd": whole >= UNUSUAL,
        "net, 2 sd": net >= UNUSUAL,
    }
    for name, marked in rules.items():
        count = marked.sum(axis=1)
        means = f"{count.mean():5.1f}  {count[size < 0.5].mean():14.1f}  {count[size > 1.5].mean():9.1f}"
        print(f"{name:23}  {means}  {count.max():9}  {np.corrcoef(count, size)[0, 1]:11.2f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])

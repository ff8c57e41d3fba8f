"""Times the reading and cleaning of files, against pandas reading the same file in the same run.

    python benchmarks/files.py [--rows 2000000]

The files are generated. Each reading runs in a process of its own, so that its peak memory is its own.
"""

import argparse
import multiprocessing
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd

from stocktui.engine.market.cleaning import clean
from stocktui.engine.market.files import read_prices
from stocktui.engine.news.files import read_headlines

# What pandas has to be told about each kind of file.
PANDAS_OPTIONS = {
    "plain": {"parse_dates": ["date"]},
    "european": {
        "sep": ";",
        "decimal": ",",
        "thousands": ".",
        "parse_dates": ["date"],
        "dtype": {"date": str},
    }
    | {"date_format": "%d/%m/%Y %H:%M%z"},
    "symbols": {"parse_dates": ["date"]},
    "headlines": {"parse_dates": ["date"]},
}


def write(path: Path, kind: str, rows: int) -> None:
    """Writes daily bars while they fit in a lifetime, else minute bars; `symbols` has 400 days of each."""
    closes = (2000 * np.exp(np.random.default_rng(0).normal(0, 2e-4, rows).cumsum())).tolist()
    daily = kind == "symbols" or (kind == "plain" and rows < 20_000)
    steps = np.arange(rows) % 400 if kind == "symbols" else np.arange(rows)
    times = np.datetime_as_string(np.datetime64("2000-01-03", "D" if daily else "m") + steps).tolist()
    european = str.maketrans(",.", ".,")
    with path.open("w") as file:
        header = "date,symbol,title,publisher" if kind == "headlines" else "date,open,high,low,close,volume"
        print(
            {"european": header.replace(",", ";"), "symbols": "symbol," + header}.get(kind, header), file=file
        )
        for row, (when, close) in enumerate(zip(times, closes, strict=True)):
            prices = (close, close + 1, close - 1, close)
            if kind == "headlines":
                line = f'{when}:00Z,S{row % 50},"Acme shares reach {close:.2f}, report {row} says",Wire'
            elif kind == "european":
                figures = ";".join(f"{price:,.2f}" for price in prices).translate(european)
                line = f"{when[8:10]}/{when[5:7]}/{when[:4]} {when[11:]}Z;{figures};{row}"
            else:
                line = ",".join(
                    [when if daily else f"{when}:00Z", *(f"{price:.2f}" for price in prices), str(row)]
                )
            print(f"S{row // 400},{line}" if kind == "symbols" else line, file=file)


def measure(path: Path, kind: str, reader: str, repeats: int) -> tuple[float, float]:
    """The least CPU seconds of a reading, and the MB by which the process grew."""

    def peak() -> float:
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)

    before, seconds = peak(), []
    for _ in range(repeats):
        start = time.process_time()
        if reader == "pandas":
            pd.read_csv(path, **PANDAS_OPTIONS[kind])
        elif kind == "headlines":
            read_headlines(path)
        else:
            list(map(clean, read_prices(path, day_first=True)))
        seconds.append(time.process_time() - start)
    return min(seconds), peak() - before


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=2_000_000)
    most = parser.parse_args().rows
    cases = [("plain", 252), ("plain", 6_000), ("plain", most), ("european", 252), ("european", most)]
    cases += [("symbols", most), ("headlines", most // 2)]
    print("file            rows  file MB        ms  peak MB  pandas ms  ratio")
    context = multiprocessing.get_context("spawn")
    with (
        tempfile.TemporaryDirectory() as folder,
        ProcessPoolExecutor(1, context, max_tasks_per_child=1) as pool,
    ):
        path = Path(folder, "ACME.csv")
        for kind, rows in cases:
            pool.submit(write, path, kind, rows).result()
            (ours, memory), (theirs, _) = (
                pool.submit(measure, path, kind, reader, 30 if rows < 20_000 else 2).result()
                for reader in ("stocktui", "pandas")
            )
            print(
                f"{kind:10}{rows:10,}{path.stat().st_size / 1e6:9.1f}{ours * 1e3:10,.1f}{memory:9.0f}"
                f"{theirs * 1e3:11,.1f}{ours / theirs:7.2f}",
                flush=True,
            )


if __name__ == "__main__":
    main()

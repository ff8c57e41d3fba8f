"""Training beside plain Keras `fit`, in one run. Prints the tables of docs/research/training-speed.md.

Usage: python benchmarks/training.py [whole] [recipes]

It takes about three minutes, and wants a quiet machine. The prices are random walks: with early stopping
off, the time does not depend on them.
"""

import json
import subprocess
import sys
import tempfile
import time
from os import environ
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from stocktui.engine.engine import Engine
from stocktui.engine.runtime.home import Home
from stocktui.engine.training.recipes import Recipe, load
from stocktui.engine.training.sources import Sources

YARDSTICK = Path(__file__).with_name("plain_keras.py")
YEAR = 251  # Bars.


def write_walk(folder: Path, name: str, bars: int) -> str:
    days = np.busday_offset("2025-03-31", np.arange(1 - bars, 1))
    close = 100 * np.exp(np.random.default_rng(list(name.encode())).normal(0, 0.015, bars).cumsum())
    path = folder / f"{name}.csv"
    path.write_text(
        "date,close\n" + "".join(f"{day},{price:.4f}\n" for day, price in zip(days, close, strict=True))
    )
    return str(path)


def timed(folder: Path, *arguments: str | Path) -> tuple[float, Any]:
    """A Python process's seconds from start to exit, and the JSON that it printed."""
    started = time.perf_counter()
    done = subprocess.run(
        [sys.executable, *arguments],
        capture_output=True,
        text=True,
        env=environ | {"STOCKTUI_HOME": str(folder)},
    )
    if done.returncode:
        sys.exit(done.stderr)
    return time.perf_counter() - started, json.loads(done.stdout)


def whole(folder: Path) -> None:
    files = [write_walk(folder, name, YEAR) for name in "ABCD"]
    flags = ("--as-published", "--epochs", "100", "--patience", "0", "--offline", "--format", "json")
    timed(
        folder, "-m", "stocktui", "history", files[0], *flags[-3:]
    )  # The trading calendar is built once a month.
    ours, rows = timed(folder, "-m", "stocktui", "train", *files, *flags)
    theirs, their_fits = timed(folder, YARDSTICK, *files)
    our_fits = [row["fit_seconds"] for row in rows if row["epochs"]]
    print("| `sentiment-lstm`, a year, 100 epochs | Plain Keras | stocktui | Ratio |\n|---|---|---|---|")
    for title, slow, quick in (
        ("One fit, tracing included (the mean of four)", fmean(their_fits), fmean(our_fits)),
        ("The whole process for four stocks", theirs, ours),
    ):
        print(f"| {title} | {slow:.1f} s | {quick:.1f} s | {slow / quick:.1f}x |")
    print()


def recipes(folder: Path) -> None:
    year, long = write_walk(folder, "YEAR", YEAR), write_walk(folder, "LONG", 25 * YEAR)
    _, theirs = timed(folder, YARDSTICK, "--recipes", long)
    engine = Engine.open("offline", Home.at(folder))

    def elapsed(file: str, recipe: Recipe, **changes: int) -> list[float]:
        """Seconds into the fit at the end of each epoch."""
        ends: dict[int, float] = {}
        training = engine.training.train(
            Sources((Path(file),)),
            recipe.changed({"patience": 0} | changes),
            progress=lambda progress: ends.update({progress.epoch: progress.curves.seconds}),
        )
        if training.failures:
            sys.exit(training.failures[0].message)
        return list(ends.values())

    print("| Recipe | Epochs | All of them, 1 year | One, 25 years | One in plain Keras | Ratio |")
    print("|---|---|---|---|---|---|")
    for name, recipe in load({}, Path(), as_published=True).items():
        short, (*_, first, second) = elapsed(year, recipe)[-1], elapsed(long, recipe, epochs=2)
        beside = f"{theirs[name]:.2f} s | {theirs[name] / (second - first):.1f}x" if name in theirs else "| "
        print(f"| `{name}` | {recipe.epochs} | {short:.1f} s | {second - first:.2f} s | {beside} |")
    engine.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        for part in sys.argv[1:] or ("whole", "recipes"):
            {"whole": whole, "recipes": recipes}[part](Path(scratch))

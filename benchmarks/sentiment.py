"""The finance scorer beside plain VADER: accuracy on the two held-out sets, and speed.

Usage: python benchmarks/sentiment.py DATA [--speed-only]

The held-out sets are for reports. Choose settings with `scripts/fit_sentiment.py DATA --check`.
"""

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd
from sklearn.metrics import f1_score

from stocktui.engine.news.copies import story_key
from stocktui.engine.news.relevance import subject
from stocktui.engine.news.sentiment import scorer

SCORERS = ("vader", "finance")


def accuracy(data: Path) -> None:
    sets = {
        "TFNS valid": pd.read_csv(data / "sentiment" / "twitter_financial_news.csv").query(
            "split == 'valid'"
        ),
        "PhraseBank": pd.read_csv(data / "sentiment" / "phrasebank.csv"),
    }
    for title, rows in sets.items():
        truth = rows["label"]
        for name in SCORERS:
            called = pd.Series(
                [result.label for result in scorer(name).score(list(rows["text"]))], rows.index
            )
            caught = (called == truth)[truth != "neutral"].mean()
            wrong_sign = ((called != truth) & (called != "neutral"))[truth != "neutral"].mean()
            print(
                f"{title} ({len(rows):,})  {name:8} accuracy {(called == truth).mean():.3f}"
                f"  macro-F1 {f1_score(truth, called, average='macro'):.3f}"
                f"  good or bad called so {caught:.0%}  wrong sign {wrong_sign:.1%}"
            )


def cpu_seconds(job: Callable[[], object]) -> float:
    start = time.process_time()
    job()
    return time.process_time() - start


def first_score(name: str) -> None:
    scorer(name).score(["Shares rise as the loss narrows"])


def speed(data: Path) -> None:
    for name in SCORERS:
        print(f"load {name:8} {1000 * cpu_seconds(partial(first_score, name)):.0f} ms")
    titles = list(pd.read_csv(data / "headlines" / "timed" / "MSFT.csv.gz")["title"].dropna())
    titles = titles[:: len(titles) // 1_000]
    microsoft = subject("MSFT", "Microsoft Corporation")
    jobs = {
        "vader": lambda: scorer("vader").score(titles),
        "finance": lambda: scorer("finance").score(titles),
        "finance, for a symbol": lambda: scorer("finance").score(titles, microsoft),
        "relevance": lambda: list(map(microsoft.is_in, titles)),
        "story key": lambda: list(map(story_key, titles)),
    }
    rates = {name: len(titles) / min(cpu_seconds(job) for _ in range(3)) for name, job in jobs.items()}
    for name, rate in rates.items():
        print(f"{name:22} {rate:8,.0f} headlines a second, {rate / rates['vader']:.2f} times VADER's")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with sentiment/ and headlines/timed/")
    parser.add_argument("--speed-only", action="store_true")
    arguments = parser.parse_args()
    speed(arguments.data)
    if not arguments.speed_only:
        accuracy(arguments.data)


if __name__ == "__main__":
    main()

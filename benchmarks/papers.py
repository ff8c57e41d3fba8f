"""Runs the published experiments again, and writes docs/research/papers.md.

Usage: python benchmarks/papers.py DATA [--home FOLDER]

DATA holds prices/core/SYMBOL.csv, prices/intraday/trades_by_second.csv.gz, headlines/date_only/AAPL.csv and
headlines/timed/SYMBOL.csv.gz. Finished fits are kept in FOLDER, so a second run only writes the page.
"""

import argparse
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from statistics import fmean
from string import Template

import numpy as np

from stocktui.engine.engine import Engine
from stocktui.engine.features.indicators import exponential_average
from stocktui.engine.runtime.home import Home
from stocktui.engine.training import recipes
from stocktui.engine.training.grid import Grid
from stocktui.engine.training.leaderboard import Comparison, LeaderboardRow
from stocktui.engine.training.results import Progress
from stocktui.engine.training.sources import Sources

ROOT = Path(__file__).parents[1]
RECIPES = recipes.load({}, Path(), as_published=True)
STOCKS = ("AAPL", "GOOG", "MSFT", "AMZN")
SEEDS = (0, 1, 2)
WINDOWS = (10, 20, 30, 60, 90)
LOSSES = ("mse", "mae", "mape", "dmae")
WITH, WITHOUT = ("close", "sentiment"), ("close",)
PUBLISHED_YEAR = date(2024, 4, 1), date(2025, 3, 31)
COVERED_YEAR = date(2024, 2, 1), date(2025, 1, 31)  # The headlines reach to the end of this one.
ROKU_YEAR = date(2023, 9, 10), date(2024, 9, 9)  # The file has three more days.

PUBLISHED_MAPE = {"AAPL": 2.72, "GOOG": 2.65, "MSFT": 2.91, "AMZN": 3.05}
PUBLISHED_MAPE_WITHOUT = {"AAPL": 3.15}
PUBLISHED_ACCURACY = {"AAPL": 0.776, "GOOG": 0.765, "MSFT": 0.706, "AMZN": 0.659}  # With MSE.
PUBLISHED_RMSE = {"cnn": 0.000492, "lstm": 0.000503, "rnn": 0.000538, "mlp": 0.000547, "autoencoder": 0.97}


@dataclass(frozen=True)
class Bench:
    engine: Engine
    data: Path

    def prices(self, symbol: str) -> Path:
        return self.data / "prices" / "core" / f"{symbol}.csv"

    def compare(self, sources: Sources, *names: str, **axes: Iterable) -> Comparison:
        grid = Grid([RECIPES[name] for name in names], **axes)
        comparison = self.engine.training.compare(sources, grid, progress=log)
        if comparison.failures:
            sys.exit(comparison.failures[0].message)
        return comparison

    def sentiment_year(
        self, symbol: str, days: tuple[date, date], windows: tuple[int, ...]
    ) -> list[LeaderboardRow]:
        headlines = "date_only/AAPL.csv" if symbol == "AAPL" else f"timed/{symbol}.csv.gz"
        year = Sources((self.prices(symbol),), *days, self.data / "headlines" / headlines)
        return self.compare(
            year, "sentiment-lstm", windows=windows, inputs=(WITH, WITHOUT), seeds=SEEDS
        ).leaderboard()


def four_stocks(bench: Bench) -> str:
    rows = []
    for symbol in STOCKS:
        board = bench.sentiment_year(symbol, PUBLISHED_YEAR, (60,))
        news, plain = find(board, inputs=WITH), find(board, inputs=WITHOUT)
        ours = [
            PUBLISHED_MAPE[symbol],
            spread(news, "mape"),
            PUBLISHED_MAPE_WITHOUT.get(symbol, "–"),
            spread(plain, "mape"),
        ]
        baselines = [spread(find(board, model=name), "mape") for name in ("no-change", "arima")]
        rows.append([symbol, *ours, *baselines, news.verdict.partition(":")[0]])
    titles = ["Published", "Ours", "Published, no headlines", "Ours, no headlines", "No change", "ARIMA"]
    return table(["MAPE %", *titles, "Ours, with headlines, is"], rows)


def window_sweep(bench: Bench) -> str:
    boards = [bench.sentiment_year(symbol, COVERED_YEAR, WINDOWS) for symbol in STOCKS]

    def mean(**wanted: object) -> str:
        return f"{fmean(find(board, **wanted).measures['mape'].mean for board in boards):.2f}"

    rows = [
        [title, *(mean(window=window, inputs=inputs) for window in WINDOWS)]
        for title, inputs in (("With headlines", WITH), ("Without", WITHOUT))
    ]
    rows.append(["No change", *[mean(model="no-change")] * len(WINDOWS)])
    return table([f"MAPE % on {boards[0][0].n_test} days, by window", *WINDOWS], rows)


def directions(bench: Bench) -> str:
    rows = []
    for symbol in STOCKS:
        sources = Sources((bench.prices(symbol),), date(2012, 1, 1), date(2023, 8, 31))
        entries = bench.compare(sources, "directional-lstm", losses=LOSSES).entries
        bars = bench.engine.histories.load(bench.prices(symbol))[0].bars.between(sources.start, sources.end)
        for entry in entries:
            score, first = entry.scores[0], entry is entries[0]
            rates = (score.accuracy, score.precision, score.recall, score.f1)
            yardsticks = (score.always_up, late_accuracy(bars.close, score.n_test))
            rows.append(
                [symbol if first else "", entry.recipe.loss, PUBLISHED_ACCURACY[symbol] if first else "–"]
                + ["–" if rate is None else f"{rate:.3f}" for rate in rates]
                + [f"{rate:.3f}" if first else "" for rate in yardsticks]
            )
    titles = [
        "Published accuracy",
        "Our accuracy",
        "Precision",
        "Recall",
        "F1",
        "Always up",
        "An average, a day late",
    ]
    return table([f"{score.n_test} days", "Loss", *titles], rows)


def late_accuracy(close: np.ndarray, days: int) -> float:
    """Of a 5-day exponential average whose every move is set against the move that it has already seen."""
    called, rose = (np.diff(series)[-days:] > 0 for series in (exponential_average(close, 5), close))
    return float(np.mean(called == rose))


def roku(bench: Bench) -> str:
    training, history = bench.engine.training, bench.engine.histories.load(bench.prices("ROKU"))[0]
    (result,) = training.train(
        Sources((bench.prices("ROKU"),), *ROKU_YEAR), RECIPES["multistep-lstm"]
    ).results
    bars, origin = history.bars, len(history.bars.between(end=ROKU_YEAR[1])) - 1
    quantiles = bench.engine.catalogue.model(result.model).quantiles(history, np.array([origin]), (1, 2, 3))
    bench.engine.saved_models.delete(result.model)
    rows = []
    for ahead, (_, _, low, _, point, _, high, _, _) in enumerate(
        bars.close[origin] * np.exp(quantiles[0]), 1
    ):
        mapes = [f"{score.mape:.2f}" for score in result.scores if score.horizon == ahead][:2]
        prices = (f"{price:.2f}" for price in (bars.close[origin], bars.close[origin + ahead]))
        call = "bullish" if point > bars.close[origin] else "bearish"
        rows.append(
            [bars.when(origin + ahead), f"{point:.2f}, {call}", f"{low:.2f} to {high:.2f}", *prices, *mapes]
        )
    titles = [
        "Ours",
        "Our 80% range",
        "No change",
        "Actual",
        f"Our MAPE % on {result.scores[0].n_test} test days",
    ]
    return table(["Close on", *titles, "No change's"], rows)


def seconds(bench: Bench) -> str:
    trades = Sources((bench.data / "prices" / "intraday" / "trades_by_second.csv.gz",))
    board = bench.compare(trades, *(f"returns-{name}" for name in PUBLISHED_RMSE), seeds=SEEDS).leaderboard()
    still = find(board, model="no-change").measures["rmse_return"].mean
    rows = []
    for name, published in [
        *((f"returns-{n}", rmse) for n, rmse in PUBLISHED_RMSE.items()),
        ("arima", "–"),
        ("no-change", "–"),
    ]:
        row = find(board, model=name)
        ratio = row.measures["rmse_return"].mean / still
        rows.append(
            [
                f"`{name}`",
                published,
                spread(row, "rmse_return", ".7f"),
                f"{ratio:.4f}",
                spread(row, "accuracy", ".3f"),
            ]
        )
    return table(
        [
            f"{board[0].n_test:,} returns",
            "Published RMSE",
            "Our RMSE",
            "As a share of no change's",
            "Accuracy",
        ],
        rows,
    )


def find(board: list[LeaderboardRow], **wanted: object) -> LeaderboardRow:
    return next(row for row in board if all(getattr(row, key) == value for key, value in wanted.items()))


def spread(row: LeaderboardRow, measure: str, spec: str = ".2f") -> str:
    found = row.measures[measure]
    return format(found.mean, spec) + ("" if found.deviation is None else f" ± {found.deviation:{spec}}")


def table(titles: list, rows: list[list]) -> str:
    return "\n".join(f"| {' | '.join(map(str, row))} |" for row in (titles, ["---"] * len(titles), *rows))


def log(progress: Progress) -> None:
    if progress.stage == "done":
        print(f"{progress.done}/{progress.total} {progress.subject}", file=sys.stderr)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--home", type=Path, default=Home.find().cache / "papers")
    arguments = parser.parse_args()
    bench = Bench(Engine.open("offline", Home.at(arguments.home)), arguments.data)
    tables = {part.__name__: part(bench) for part in (four_stocks, window_sweep, seconds, directions, roku)}
    bench.engine.close()
    page = Template(Path(__file__).with_suffix(".md").read_text("utf-8"))
    (ROOT / "docs" / "research" / "papers.md").write_text(page.substitute(tables), "utf-8")


if __name__ == "__main__":
    main()

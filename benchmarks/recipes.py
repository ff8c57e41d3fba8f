"""Each point recipe on twenty shares, by default and as published. See docs/research/recipes.md.

python benchmarks/recipes.py DATA

DATA holds prices/universe and prices/earnings.csv, which tells companies from funds.
"""

import argparse
import tempfile
from pathlib import Path
from statistics import fmean

import pandas as pd

import stocktui

TWO_YEARS = "2024-06-01"


def shares(data):
    """The first twenty companies among the symbols that are held out of every fit and choice."""
    companies = set(pd.read_csv(data / "prices" / "earnings.csv")["symbol"])
    files = {path.name.removesuffix(".csv.gz"): path for path in (data / "prices" / "universe").iterdir()}
    symbols = sorted(files.keys() - {"dividends"})
    return [files[symbol] for symbol in symbols[::5] if symbol in companies][:20]


def summary(title, rows):
    """A line for the fitted models among `rows`, at one bar ahead."""
    rows = [row for row in rows if row.horizon == 1]
    still = {row.symbol: row.mape for row in rows if row.model == "no-change"}
    fitted = [row for row in rows if row.epochs]
    ratios, held = [row.mape / still[row.symbol] for row in fitted], [100 * row.coverage80 for row in fitted]
    figures = (
        len(fitted),
        f"{fmean(row.mape for row in fitted):.2f}",
        f"{fmean(ratios):.3f} ({max(ratios):.2f})",
        f"{fmean(held):.1f} ({min(held):.0f} to {max(held):.0f})",
    )
    print("", title, *figures, "", sep=" | ", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    files = shares(parser.parse_args().data)
    print("| Recipe | Shares | MAPE % | Over no change's (worst) | 80% range held, % (least to most) |")
    with tempfile.TemporaryDirectory() as home, stocktui.open(offline=True, home=home) as desk:
        trained = desk.train(*files)
        summary("`sentiment-lstm`, no flags", trained)
        print("refusals:", sum(result.refusal is not None for result in trained.results))
        for published in (False, True):
            for recipe in desk.models_recipes(as_published=published):
                if recipe.network != "quantile" and (recipe.target == "price" or not published):
                    rows = desk.compare(*files, recipes=recipe.name, start=TWO_YEARS, as_published=published)
                    summary(f"`{recipe.name}`{', as published' * published}", rows)


if __name__ == "__main__":
    main()

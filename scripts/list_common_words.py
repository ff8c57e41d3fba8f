"""Rebuilds stocktui/assets/common_words.txt, which tells a name that is also a word from one that is not.

Usage: python scripts/list_common_words.py DATA
"""

import argparse
import re
from collections import Counter
from pathlib import Path

import pandas as pd
from sentiment.examples import training_rows

from stocktui.engine.news.relevance.context import is_title_case

TARGET = Path(__file__).parents[1] / "stocktui" / "assets" / "common_words.txt"
LEAST_USES = 2
LEAST_SHARE = 0.15  # Of a word's uses inside a sentence, those in lower case.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with sentiment/ and headlines/timed/")
    data = parser.parse_args().data
    titles = {row["text"] for _, row in training_rows(data)}
    for file in (data / "headlines" / "timed").iterdir():
        titles.update(pd.read_csv(file)["title"].dropna())
    uses = Counter(
        word
        for title in titles
        if not is_title_case(title)
        for word in re.findall(r"(?<= )[A-Za-z]+\b", title)
    )
    words = [
        word
        for word, count in uses.items()
        if word.islower() and count >= max(LEAST_USES, LEAST_SHARE * (count + uses[word.title()]))
    ]
    TARGET.write_text("".join(f"{word}\n" for word in sorted(words)), encoding="utf-8")
    print(f"{len(words):,} words from {len(titles):,} texts")


if __name__ == "__main__":
    main()

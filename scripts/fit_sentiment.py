"""Rebuilds stocktui/assets/sentiment/weights.json, or with --check cross-validates and writes nothing.

Usage: python scripts/fit_sentiment.py DATA [--check]
"""

import argparse
import csv
import json
import re
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import accuracy_score, f1_score

from stocktui.engine.news.sentiment.features import Reader, Reading
from stocktui.engine.news.sentiment.finance import WEIGHTS, Weights

# The sets that may be fitted on, and the weight of a row of each.
SETS = {"twitter_financial_news": 1.0, "sentfin": 0.3, "finentity": 0.6}
# A family with a larger scale is held back less, so that meaning is learnt before wording.
SCALES = {"word": 1.0, "pair": 1.0, "parts": 0.7, "vader": 1.0, "cue": 2.0, "tone": 2.0, "bias": 5.0}
C = 0.7
LEAST_TEXTS = 2  # In which a feature must occur.
MOST_FEATURES = 30_000
FOLDS = 5


class Example(NamedTuple):
    source: str
    text: str
    entity: str
    label: str


def training_examples(data: Path) -> Iterator[Example]:
    for source in SETS:
        with (data / "sentiment" / f"{source}.csv").open(encoding="utf-8", newline="") as file:
            for row in csv.DictReader(file):
                if row.get("split", "train") == "train":
                    yield Example(source, row["text"], row.get("entity", ""), row["label"])


def read(reader: Reader, example: Example) -> Reading:
    named = re.finditer(rf"(?<!\w){re.escape(example.entity)}(?!\w)", example.text, re.IGNORECASE)
    return reader.read(example.text, [match.span() for match in named if example.entity])


def fit(rows: Sequence[tuple[Example, Reading]]) -> dict[str, Any]:
    """The columns of weights.json. Fitted twice: the second time on the features that weighed most."""
    # SEntFiN calls "loss narrows" negative. Where a rule speaks, the labels are not asked.
    rows = [(example, reading) for example, reading in rows if not reading.follows_a_rule]
    uses = {(name, example.text) for example, reading in rows for name in reading.features}
    texts = Counter(name for name, _ in uses)
    vectorizer = DictVectorizer()
    table = vectorizer.fit_transform(
        {name: _scale(name) for name in reading.features if texts[name] >= LEAST_TEXTS} for _, reading in rows
    )
    names = vectorizer.get_feature_names_out()
    scales = np.array([_scale(name) for name in names])

    def against_neutral(columns: np.ndarray) -> np.ndarray:
        model = LogisticRegression(C=C, solver="newton-cg", fit_intercept=False, tol=1e-5)
        model.fit(table[:, columns], [row.label for row, _ in rows], [SETS[row.source] for row, _ in rows])
        negative, neutral, positive = model.coef_ * scales[columns]
        return np.array([negative - neutral, positive - neutral])

    sizes = np.abs(against_neutral(np.arange(len(names)))).max(axis=0)
    kept = np.sort(np.argsort(-sizes, kind="stable")[:MOST_FEATURES])
    negative, positive = against_neutral(kept).round(2).tolist()
    return {"features": names[kept].tolist(), "negative": negative, "positive": positive}


def _scale(feature: str) -> float:
    return SCALES[feature.partition(":")[0]]


def check(rows: Sequence[tuple[Example, Reading]]) -> None:
    """A text's rows, and its copies under other links, stay in one fold."""
    folds = [zlib.crc32(re.sub(r"http\S+|\W", "", row.text.lower()).encode()) % FOLDS for row, _ in rows]
    models = [
        Weights.of(fit([row for row, fold in zip(rows, folds, strict=True) if fold != held]))
        for held in range(FOLDS)
    ]
    for source in SETS:
        pairs = [
            (row.label, models[fold].judge(reading.features).label)
            for (row, reading), fold in zip(rows, folds, strict=True)
            if row.source == source
        ]
        truth, called = zip(*pairs, strict=True)
        accuracy, f1 = accuracy_score(truth, called), f1_score(truth, called, average="macro")
        print(f"{source}: accuracy {accuracy:.3f}, macro-F1 {f1:.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with sentiment/*.csv")
    parser.add_argument("--check", action="store_true")
    arguments = parser.parse_args()
    reader = Reader()
    rows = [(example, read(reader, example)) for example in training_examples(arguments.data)]
    if arguments.check:
        check(rows)
        return
    target = Path(str(WEIGHTS))
    target.write_text(json.dumps(fit(rows), separators=(",", ":")) + "\n", encoding="utf-8")
    print(f"{target.name}: {target.stat().st_size / 1e6:.2f} MB from {len(rows):,} examples")


if __name__ == "__main__":
    main()

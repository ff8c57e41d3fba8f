"""Rebuilds the finance scorer's files in stocktui/assets/sentiment, and the sample's scores.

Usage: python scripts/fit_sentiment.py DATA [--checkpoint FILE] [--export-only | --check]

All but --check needs `pip install torch safetensors huggingface-hub` and downloads the pretrained encoder.
The fit takes an hour or two on one core.
"""

import argparse
import json
import tomllib
from collections import defaultdict
from pathlib import Path

from sentiment import examples

from stocktui.engine import sample
from stocktui.engine.news.relevance import subject
from stocktui.engine.news.sentiment import scorer, weights
from stocktui.engine.news.sentiment.tokens import SUBJECT


def export(checkpoint: Path) -> None:
    import torch
    from sentiment.encoder import Encoder
    from sentiment.export import Graph

    model = Encoder()
    model.load_state_dict(torch.load(checkpoint))
    arrays = {name: tensor.numpy() for name, tensor in model.state_dict().items()}
    graph = Graph(arrays, model.vocabulary.index(SUBJECT))
    for stage, path in enumerate(weights.STAGES):
        path.write_bytes(graph.to_litert(stage))
    weights.VOCABULARY.write_text("\n".join(model.vocabulary) + "\n", "utf-8")
    weights.CHECKSUM.write_text(weights.checksum() + "\n")
    print(f"{sum(path.stat().st_size for path in weights.FOLDER.iterdir()) / 1e6:.1f} MB")


def score_sample() -> None:
    scores = {}
    for symbol, company in tomllib.loads(sample.COMPANIES.read_text("utf-8")).items():
        titles = [title for _, title in company["headlines"]]
        found = scorer("finance").score(titles, subject(symbol, company["name"]))
        scores[symbol] = {title: each.score for title, each in zip(titles, found, strict=True)}
    sample.SCORES.write_text(json.dumps(scores, indent=1) + "\n", "utf-8")


def check(held: list[examples.Example]) -> None:
    """Prints the shipped scorer's accuracy on the rows that were held back, for each row's own entity."""
    labels = defaultdict(set)
    for row in held:
        labels[row.text].add(row.label)
    right = defaultdict(list)
    for row in held:
        (called,) = scorer("finance").score([row.text], subject("_", None, row.names) if row.names else None)
        right[row.source].append(called.label == row.label)
        if len(labels[row.text]) > 1:
            right["texts whose entities have different labels"].append(called.label == row.label)
    for title, own in right.items():
        print(f"{title} ({len(own):,}): accuracy {sum(own) / len(own):.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with sentiment/*.csv")
    parser.add_argument("--checkpoint", type=Path, default=Path("encoder.pt"), help="saved after each epoch")
    parser.add_argument("--export-only", action="store_true", help="take the checkpoint as it is")
    parser.add_argument("--check", action="store_true", help="score the held-back rows, and write nothing")
    arguments = parser.parse_args()
    fitted, held = examples.read(arguments.data)
    if arguments.check:
        check(held)
        return
    if not arguments.export_only:
        from sentiment.training import fit

        fit(fitted, held, arguments.checkpoint)
    export(arguments.checkpoint)
    score_sample()


if __name__ == "__main__":
    main()

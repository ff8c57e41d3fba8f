import os
import sys
from collections.abc import Iterator
from itertools import islice
from typing import Literal

from stocktui.cli.common import Common, Row, running
from stocktui.display import headlines
from stocktui.display.tables import Column, Table
from stocktui.engine.news import sentiment as scorers
from stocktui.engine.runtime.text import printable
from stocktui.errors import UsageError


def sentiment(
    *texts: str, scorer: Literal["finance", "vader"] | None = None, common: Common = Common()
) -> None:
    """Score text from -1 to 1.

    Parameters
    ----------
    texts
        With none, each line of stdin is one.
    scorer
        By default, the one in the settings.
    """
    if not texts and sys.stdin.isatty():
        raise UsageError("give the texts as arguments, or pipe them in")
    raw = map(os.fsencode, texts) if texts else (line.rstrip(b"\r\n") for line in sys.stdin.buffer)
    lines = (line.decode("utf-8-sig", "replace") for line in raw)
    with running(common) as run:
        scoring = scorers.scorer(scorer or run.engine.context.settings.news.scorer)

        def rows() -> Iterator[Row]:
            while batch := list(islice(lines, 5_000)):
                for text, scored in zip(batch, scoring.score(batch), strict=True):
                    yield {"text": text, "label": scored.label, "score": scored.score}

        def table() -> Table:
            return Table(
                ["Score", Column.left("Label"), Column.left("Text", elastic=True), Column.left("Driven by")],
                [
                    [
                        headlines.score(row["score"], row["label"]),
                        row["label"],
                        printable(row["text"]),
                        headlines.words(scoring.words(row["text"])[:3]),
                    ]
                    for row in rows()
                ],
                run.look,
            )

        run.print(rows(), table, ("text", "label", "score"))

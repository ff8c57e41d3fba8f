import os
import sys
from collections.abc import Callable
from typing import Any

from stocktui.api.news import NewsApi, SentimentRow, SentimentRows
from stocktui.api.rows import Rows
from stocktui.cli.common import Run, command, say
from stocktui.cli.progress import news_progress
from stocktui.display import headlines
from stocktui.display.tables import Cell, Column, Table
from stocktui.engine.runtime.text import printable
from stocktui.errors import UsageError

_MOST_EXPLAINED = 200  # Rows. Finding the words takes many times as long as a score.


def _with_stdin(
    _run: Run, score: Callable[..., SentimentRows], *texts: str, **options: Any
) -> Rows[SentimentRow]:
    if not texts and sys.stdin.isatty():
        raise UsageError("give the texts as arguments, or pipe them in")
    raw = map(os.fsencode, texts) if texts else (line.rstrip(b"\r\n") for line in sys.stdin.buffer)
    lines = [line.decode("utf-8-sig", "replace") for line in raw]
    with news_progress() as progress:
        return score(*lines, progress=progress, **options)


def _table(run: Run, rows: SentimentRows) -> Table:
    left = Column.left
    if len(rows) > _MOST_EXPLAINED:
        say(f"the words that drove a score are shown for the first {_MOST_EXPLAINED} texts")
    cells: list[list[Cell]] = [
        [
            headlines.score(row.score, row.label),
            row.label,
            printable(row.text),
            headlines.words(rows.words(row.text)[:3]) if place < _MOST_EXPLAINED else "",
        ]
        for place, row in enumerate(rows)
    ]
    return Table(["Score", left("Label"), left("Text", elastic=True), left("Driven by")], cells, run.look)


sentiment = command(NewsApi.sentiment, _table, around=_with_stdin)

import os
import sys
from collections.abc import Callable

from stocktui.api.news import NewsApi, ScorerName, SentimentRow, SentimentRows
from stocktui.api.rows import Rows
from stocktui.cli.common import Run, command
from stocktui.display import headlines
from stocktui.display.tables import Cell, Column, Table
from stocktui.engine.runtime.text import printable
from stocktui.errors import UsageError


def _with_stdin(
    _run: Run, score: Callable[..., SentimentRows], *texts: str, scorer: ScorerName | None = None
) -> Rows[SentimentRow]:
    if not texts and sys.stdin.isatty():
        raise UsageError("give the texts as arguments, or pipe them in")
    raw = map(os.fsencode, texts) if texts else (line.rstrip(b"\r\n") for line in sys.stdin.buffer)
    return score(*(line.decode("utf-8-sig", "replace") for line in raw), scorer=scorer)


def _table(run: Run, rows: SentimentRows) -> Table:
    left = Column.left
    cells: list[list[Cell]] = [
        [
            headlines.score(row.score, row.label),
            row.label,
            printable(row.text),
            headlines.words(rows.words(row.text)[:3]),
        ]
        for row in rows
    ]
    return Table(["Score", left("Label"), left("Text", elastic=True), left("Driven by")], cells, run.look)


sentiment = command(NewsApi.sentiment, _table, around=_with_stdin)

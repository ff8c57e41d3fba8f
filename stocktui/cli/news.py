from collections.abc import Callable
from itertools import groupby
from typing import Any

from cyclopts import Parameter
from rich.console import Group, RenderableType

from stocktui.api import news as api
from stocktui.api.rows import Rows
from stocktui.api.watch import snapshots
from stocktui.cli.common import Run, command, say
from stocktui.cli.progress import news_progress
from stocktui.display import headlines
from stocktui.display.tables import Cell, Column, Prose, Span, Table


def _with_progress(_run: Run, call: Callable[..., Rows[Any]], *args: Any, **kwargs: Any) -> Rows[Any]:
    try:
        with news_progress() as progress:
            return call(*args, progress=progress, **kwargs)
    except KeyboardInterrupt:
        if kwargs.get("backfill"):
            say("stopped: what was fetched is kept, and the same command resumes")
        raise


def _table(run: Run, rows: Rows[api.NewsRow]) -> Group:
    by_symbol = groupby(rows, lambda row: row.symbol)
    return Group(*(_section(run, symbol, [row for row in own if row.relevant]) for symbol, own in by_symbol))


def _section(run: Run, symbol: str, rows: list[api.NewsRow]) -> RenderableType:
    now, social = run.session.now(), api.fetch_social(run.session, symbol)
    (snapshot,) = snapshots(run.session, [symbol])
    head: list[Span] = [(f"{symbol}  ", "text"), headlines.mood_in_words(snapshot.mood), ("   ", "text")]
    head += headlines.social(social, now) if social else []
    cells: list[list[Cell]] = [
        [
            headlines.score(row.score, row.label),
            headlines.age(row, now),
            (row.publisher or "")[:16],
            row.title,
        ]
        for row in rows
    ]
    table = Table(["Score", "Age", Column.left("Publisher"), Column.left("Headline", True)], cells, run.look)
    return Group(Prose([head], run.look), table, "")


news = command(
    api.NewsApi.news, _table, around=_with_progress, flags={"backfill": Parameter(metavar="PERIOD")}
)

from collections.abc import Iterator
from datetime import datetime

from rich.console import Group, RenderableType

from stocktui.cli.common import Common, Run, running
from stocktui.display import headlines as cells
from stocktui.display.tables import Column, Prose, Span, Table
from stocktui.engine.market.symbols import hint, parse
from stocktui.engine.news.headline import Headline
from stocktui.errors import SourceError, StocktuiError

_COLUMNS = (
    "symbol",
    "published",
    "title",
    "publisher",
    "url",
    "label",
    "score",
    "relevant",
    "first_seen",
    "timed",
)
_NEWEST = 50


def news(*symbols: str, common: Common = Common()) -> None:
    """The newest 50 headlines of each symbol. Run from cron, it builds the archive.

    Parameters
    ----------
    symbols
        With none, those of every watchlist.
    """
    with running(common) as run:
        engine = run.engine
        listed = [symbol for watchlist in engine.lists.all() for symbol in watchlist.symbols]
        wanted = list(dict.fromkeys(run.gather(symbols or listed, lambda text: [parse(text)])))
        try:
            # A quote has the company's name, by which its stories are known.
            known = engine.quotes.stored(wanted)
            engine.quotes.refresh([symbol for symbol in wanted if symbol not in known])
        except SourceError as error:
            run.note(str(error))

        def load(symbol: str) -> Iterator[tuple[str, list[Headline]]]:
            answered = engine.poller.poll(symbol, social=run.format == "table", note=run.note)
            found = engine.archive.latest([symbol], _NEWEST, relevant_only=run.format == "table")
            if not found and engine.quotes.unknown(symbol):
                raise StocktuiError(f"Yahoo does not know it{hint(symbol)}")
            if not found and not answered:
                raise StocktuiError(
                    "no feed answered, and no headlines are stored"
                    if engine.context.live
                    else "no headlines are stored"
                )
            yield symbol, found

        results = run.gather(wanted, load) if wanted else []
        rows = ({name: getattr(each, name) for name in _COLUMNS} for _, found in results for each in found)
        now = engine.context.now()
        run.print(rows, lambda: Group(*(_section(run, *result, now) for result in results)), _COLUMNS)


def _section(run: Run, symbol: str, found: list[Headline], now: datetime) -> RenderableType:
    mood, social = run.engine.snapshots.moods([symbol]).get(symbol), run.engine.snapshots.social(symbol)
    head: list[Span] = [(f"{symbol}  ", "text"), cells.mood_in_words(mood), ("   ", "text")]
    head += cells.social(social, now) if social else []
    table = Table(
        ["Score", "Age", Column.left("Publisher"), Column.left("Headline", elastic=True)],
        [
            [
                cells.score(each.score, each.label),
                cells.age(each, now),
                (each.publisher or "")[:16],
                each.title,
            ]
            for each in found
        ],
        run.look,
    )
    return Group(Prose([head], run.look), table, "")

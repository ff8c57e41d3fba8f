"""Showing how far a long command has come."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from stocktui.cli.output import say
from stocktui.engine.news.progress import NewsProgress, OnProgress, as_notes


@contextmanager
def bar() -> Iterator[Callable[[float, str], None]]:
    """A bar on the terminal, below any messages. It gives a function of the share done and a line."""
    from rich import progress as bars
    from rich.console import Console
    from rich.table import Column

    words = bars.TextColumn("{task.description}", markup=False, table_column=Column(no_wrap=True, ratio=1))
    with bars.Progress(
        bars.BarColumn(16), words, console=Console(stderr=True), transient=True, expand=True
    ) as shown:
        task = shown.add_task("", total=1)
        yield lambda share, line: shown.update(task, completed=share, description=line)


@contextmanager
def news_progress() -> Iterator[OnProgress]:
    """Shows the progress of scoring or a backfill: a bar on a terminal, elsewhere a line now and then."""
    with ExitStack() as stack:
        opened = cache(lambda: stack.enter_context(bar()))

        def show(progress: NewsProgress) -> None:
            if progress.share < 1:
                opened()(progress.share, str(progress))

        yield show if sys.stderr.isatty() else as_notes(say)


@contextmanager
def loading_progress() -> Iterator[Callable[[int, int, bool], None]]:
    """Shows a long list's bars being fetched: a bar on a terminal, elsewhere lines for its first load."""
    with ExitStack() as stack:
        opened = cache(lambda: stack.enter_context(bar()))

        def show(done: int, total: int, first_load: bool) -> None:
            if done == total:
                stack.close()
                opened.cache_clear()
            elif sys.stderr.isatty():
                opened()(done / total, f"{done:,} of {total:,} loaded")
            elif first_load and done % 50 == 0:
                say(f"{done:,} of {total:,} loaded")

        yield show

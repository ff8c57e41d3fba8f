"""What `train` and `compare` share: a flag for each setting of a recipe, and a bar of progress."""

import inspect
import sys
from collections.abc import Callable, Collection
from typing import Annotated, Any

from cyclopts import Parameter

from stocktui.api.rows import Rows
from stocktui.cli.common import Run, say
from stocktui.cli.progress import bar
from stocktui.engine.training import form
from stocktui.engine.training.recipes import Recipe
from stocktui.engine.training.results import Progress


def setting_flags(leaving_out: Collection[str] = ()) -> list[inspect.Parameter]:
    flags = []
    for field in form.fields(Recipe(name="")):
        choices = f": {', '.join(field.choices)}" if field.choices else ""
        help = f"{field.help[0].upper()}{field.help[1:]}{choices}."
        flag = Parameter(help=help, group="Settings", alias="--horizon" if field.name == "horizons" else None)
        if field.name not in leaving_out:
            kind = inspect.Parameter.KEYWORD_ONLY
            flags.append(
                inspect.Parameter(field.name, kind, default=None, annotation=Annotated[str | None, flag])
            )
    return flags


def with_progress(run: Run, call: Callable[..., Rows[Any]], *args: Any, **kwargs: Any) -> Rows[Any]:
    """Calls a training and shows its progress: a bar on a terminal, elsewhere a line as each fit ends."""
    if not sys.stderr.isatty():
        return call(*args, progress=lambda progress: _log(run, progress), **kwargs)
    from stocktui.display.training import progress_line

    with bar() as show:
        return call(*args, progress=lambda now: show(now.share, run.look.spell(progress_line(now))), **kwargs)


def _log(run: Run, progress: Progress) -> None:
    if progress.stage == "done" and progress.total > 1:
        from stocktui.display.training import progress_line

        say(run.look.spell(progress_line(progress)))

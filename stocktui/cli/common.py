"""Making a command of a use case: its flags, its output, its messages and its exit code."""

import inspect
import sys
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeAlias

from cyclopts import Parameter

from stocktui.api import signatures
from stocktui.api.rows import Rows
from stocktui.api.session import Session, mode_of
from stocktui.cli import output
from stocktui.cli.flags import ModeFlags
from stocktui.cli.output import say as say
from stocktui.cli.progress import loading_progress
from stocktui.errors import Failure, StocktuiError

if TYPE_CHECKING:
    from rich.console import Console, RenderableType

    from stocktui.display.look import Look

Drawn: TypeAlias = "RenderableType | list[str] | None"
"""Rows in their form for people: a renderable, or lines. None leaves them as plain columns."""
_MOST_ALIKE = 20  # Failures of one cause that still get a line each.
Draw = Callable[["Run", Any], Drawn]


@Parameter(name="*")
@dataclass(frozen=True)
class CommonFlags(ModeFlags):
    """The flags of every command that prints rows."""

    format: Annotated[Literal["table", "json", "csv"], Parameter(help="How to print results.")] = "table"


class Run:
    """One command's session, and the terminal that it prints to."""

    def __init__(self, session: Session, format: str) -> None:
        self.session = session
        self.format = format

    def print(self, rows: Rows[Any], draw: Draw | None = None) -> None:
        drawn = draw(self, rows) if draw and self.format == "table" else None
        if drawn is None:
            output.write(rows, self.format)
        elif isinstance(drawn, list):
            output.write_lines(drawn)
        else:
            self.console.print(drawn, crop=False)

    @cached_property
    def console(self) -> "Console":
        from rich.console import Console

        return Console(markup=False, highlight=False, emoji=False)

    @cached_property
    def look(self) -> "Look":
        from stocktui.display.look import Look

        unicode = (sys.stdout.encoding or "").lower().startswith("utf")
        return Look("terminal", self.session.settings.display.glyphs if unicode else "ascii")


@contextmanager
def running(common: CommonFlags) -> Iterator[Run]:
    with (
        closing(Session(mode_of(common.offline, common.demo), listener=say)) as session,
        loading_progress() as show,
    ):
        session.on_loading(show)
        if common.demo:
            say(f"SAMPLE, as of {session.now():%Y-%m-%d}")
        yield Run(session, common.format)


def command(
    use_case: Callable[..., Rows[Any]],
    draw: Draw | None = None,
    *,
    around: Callable[..., Rows[Any]] | None = None,
    signed: Collection[str] = (),
    flags: Mapping[str, Parameter] | None = None,
    more: Sequence[inspect.Parameter] = (),
) -> Callable[..., None]:
    """A function for cyclopts, with the use case's parameters and docstring.

    `around(run, call, *args, **kwargs)` makes the call itself, to add to it. The values of the `signed`
    parameters may start with a minus. `flags` changes how others are spelled, and `more` are flags that the
    use case gathers with `**`. A use case that takes `deliver` has its rows printed through that, so that
    it knows when they have been.
    """
    delivers = "deliver" in inspect.signature(use_case).parameters

    def run_command(*args: Any, common: CommonFlags = CommonFlags(), **kwargs: Any) -> None:
        with running(common) as run:
            call = getattr(signatures.owner(use_case)(run.session), use_case.__name__)

            def show(rows: Rows[Any]) -> None:
                for failure in _grouped(rows.failures):
                    say(signatures.with_flags(str(failure), use_case))
                run.print(rows, draw)
                sys.stdout.flush()

            if delivers:
                kwargs["deliver"] = show
            try:
                rows = around(run, call, *args, **kwargs) if around else call(*args, **kwargs)
            except StocktuiError as error:
                error.args = (signatures.with_flags(str(error), use_case),)
                raise
            if not delivers:
                show(rows)
        if rows.failures:
            raise SystemExit(1)

    own = dict.fromkeys(signed, Parameter(allow_leading_hyphen=True)) | dict(flags or {})
    declared = [_flag(each, use_case, own.get(each.name)) for each in signatures.parameters(use_case)]
    common = inspect.Parameter(
        "common", inspect.Parameter.KEYWORD_ONLY, default=CommonFlags(), annotation=CommonFlags
    )
    declared += [*more, common]
    run_command.__doc__ = use_case.__doc__
    run_command.__annotations__ = {each.name: each.annotation for each in declared}
    vars(run_command)["__signature__"] = inspect.Signature(declared)
    return run_command


def _grouped(failures: Sequence[Failure]) -> Iterator[Failure]:
    """One failure for all the subjects of a cause that many share, as in a whole index with no prices."""
    subjects = defaultdict(list)
    for failure in failures:
        subjects[failure.message].append(failure.subject)
    for failure in failures:
        if len(alike := subjects[failure.message]) <= _MOST_ALIKE:
            yield failure
        elif failure.subject == alike[0]:
            yield Failure(", ".join(alike), failure.message)


def _flag(
    parameter: signatures.Parameter, use_case: Callable[..., Any], own: Parameter | None
) -> inspect.Parameter:
    name, declared, kind = parameter.name, parameter.declared, parameter.type
    if parameter.many and declared.kind is declared.KEYWORD_ONLY:
        kind = tuple[str, ...]  # The flag may be repeated, and the use case reads the commas.
    if declared.default is None:
        kind |= None
    spelling = Parameter(
        negative="--month-first" if name == "day_first" else (),
        show_default=declared.default not in (None, False, (), "", declared.empty),
    )
    words = signatures.shared_help(use_case, name)
    meaning = Parameter(help=words) if words else Parameter()  # A help of None would hide the docstring's.
    return declared.replace(annotation=Annotated[kind, spelling, meaning, own or Parameter()])

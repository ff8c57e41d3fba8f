"""What the commands share: their common flags, their messages and their exit codes."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any, Literal, TypeVar

from cyclopts import Parameter

from stocktui.engine.market.symbols import is_file
from stocktui.engine.runtime import limits
from stocktui.engine.runtime.context import Mode
from stocktui.engine.runtime.text import printable
from stocktui.errors import StocktuiError, UsageError

if TYPE_CHECKING:
    from rich.console import Console, RenderableType

    from stocktui.display.look import Look
    from stocktui.engine.engine import Engine

T = TypeVar("T")
Row = dict[str, Any]
DayFirst = Annotated[
    bool | None,
    Parameter(
        negative="--month-first", help="How a file's dates such as 01/02/2024 read, where it does not show."
    ),
]


@Parameter(name="*")
@dataclass(frozen=True)
class Where:
    offline: Annotated[bool, Parameter(help="Use the store alone.")] = False
    demo: Annotated[bool, Parameter(help="Use the bundled sample.")] = False

    @property
    def mode(self) -> Mode:
        return "demo" if self.demo else "offline" if self.offline else "live"


@Parameter(name="*")
@dataclass(frozen=True)
class Common(Where):
    format: Annotated[Literal["table", "json", "csv"], Parameter(help="How to print results.")] = "table"


def say(message: str) -> None:
    print("\n".join(map(printable, message.split("\n"))), file=sys.stderr)


class Run:
    """One command's run."""

    def __init__(self, engine: "Engine", common: Common) -> None:
        self.engine = engine
        self.format = common.format
        self.failed = False
        self._said: set[str] = set()

    def note(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            say(message)

    def fail(self, source: str, error: object) -> None:
        """`source` gave no result. The others still print, and the command exits with 1."""
        self.failed = True
        say(str(error) if str(error).startswith((f"{source}:", f"{source},")) else f"{source}: {error}")

    def gather(self, sources: Sequence[str], results: Callable[[str], Iterable[T]]) -> list[T]:
        """The results of every source that gives any."""
        if not sources:
            raise UsageError("name at least one symbol or file")
        if len(sources) > limits.SYMBOLS:
            raise UsageError(f"at most {limits.SYMBOLS:,} symbols or files at once")
        gathered: list[T] = []
        for source in {text if is_file(text) else text.upper(): text for text in sources}.values():
            try:
                gathered += results(source)
            except UsageError:
                raise
            except StocktuiError as error:
                self.fail(source, error)
        return gathered

    def print(
        self,
        rows: Iterable[Row],
        table: Callable[[], "RenderableType"] | None = None,
        columns: Sequence[str] = (),
    ) -> None:
        """`table` makes the form for people, where a plain one will not do. `columns` head an empty CSV."""
        from stocktui.cli import output

        if self.format == "json":
            output.write_json(rows)
        elif self.format == "csv":
            output.write_csv(rows, columns)
        elif table is None:
            output.write_plain(rows)
        else:
            self.console.print(table(), crop=False)

    @cached_property
    def console(self) -> "Console":
        from rich.console import Console

        return Console(markup=False, highlight=False, emoji=False)

    @cached_property
    def look(self) -> "Look":
        from stocktui.display.look import Look

        unicode = (sys.stdout.encoding or "").lower().startswith("utf")
        return Look("terminal", self.engine.context.settings.display.glyphs if unicode else "ascii")


@contextmanager
def running(common: Common) -> Iterator[Run]:
    from stocktui.engine.engine import Engine

    run = Run(Engine.open(common.mode, note=say), common)
    if common.demo:
        say(f"SAMPLE, as of {run.engine.context.now():%Y-%m-%d}")
    try:
        yield run
    finally:
        run.engine.close()
    if run.failed:
        raise SystemExit(1)

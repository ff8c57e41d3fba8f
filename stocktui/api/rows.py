"""What every use case returns: typed rows, with the notes and the failures met on the way."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime
from functools import lru_cache
from itertools import accumulate
from operator import attrgetter
from pathlib import Path
from types import NoneType, UnionType
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    Generic,
    TextIO,
    TypeVar,
    Union,
    cast,
    get_args,
    get_origin,
    overload,
)

import msgspec

from stocktui.engine.runtime.context import Note, no_note
from stocktui.errors import Failure, StocktuiError, UsageError

if TYPE_CHECKING:
    import pandas as pd

T = TypeVar("T")
R = TypeVar("R", bound=msgspec.Struct)
R_co = TypeVar("R_co", bound=msgspec.Struct, covariant=True)

BarTime = Annotated[date, msgspec.Meta(extra_json_schema={"format": "iso-8601"})]
"""A bar's day or, for an intraday bar, its start as a datetime in UTC."""


class Messages:
    """One call's notes, each kept once, and its failures."""

    def __init__(self, listener: Note = no_note, untold: Callable[[], Iterable[str]] = tuple) -> None:
        self.failures: list[Failure] = []
        self._notes: dict[str, None] = {}
        self._listener = listener
        self._untold = untold
        self.notes()

    def notes(self) -> list[str]:
        """The call's own notes, with any that came from elsewhere and have been `untold` until now."""
        for message in self._untold():
            self.note(message)
        return list(self._notes)

    def note(self, message: str) -> None:
        if message not in self._notes:
            self._notes[message] = None
            self._listener(message)

    def fail(self, subject: object, error: object) -> None:
        self.failures.append(Failure(str(subject), str(error)))

    def gather(self, subjects: Iterable[T], results: Callable[[T], Iterable[Any]]) -> list[Any]:
        """The results of every subject. One that fails is recorded, and does not stop the others."""
        gathered: list[Any] = []
        for subject in subjects:
            try:
                gathered += results(subject)
            except UsageError:
                raise
            except StocktuiError as error:
                self.fail(subject, error)
        return gathered


class Rows(Sequence[R_co]):
    """A read-only list of rows of one type.

    `failures` has a reason for each symbol or file that gave no row, and `notes` what a command would say
    beside its result: a repair, an input left out, stale data.
    """

    def __init__(self, row_type: type[R_co], rows: Sequence[R_co], messages: Messages | None = None) -> None:
        self.row_type = row_type
        self.columns = row_type.__struct_encode_fields__
        self.failures = list(messages.failures) if messages else []
        self.notes = messages.notes() if messages else []
        self._rows = rows

    @overload
    def __getitem__(self, index: int) -> R_co: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[R_co]: ...
    def __getitem__(self, index: int | slice) -> R_co | Sequence[R_co]:
        return self._rows[index]

    def __len__(self) -> int:
        return len(self._rows)

    def __iter__(self) -> Iterator[R_co]:
        return iter(self._rows)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rows | list) and list(self) == list(other)

    def __repr__(self) -> str:
        more = [f"and {len(self) - 10:,} more"] if len(self) > 10 else []
        lines = [*map(repr, self[:10]), *more, *(f"failed: {each}" for each in self.failures)]
        return "\n  ".join([f"{len(self):,} rows", *lines])

    def to_pandas(self) -> "pd.DataFrame":
        """A frame with a column for each field. Dates are datetime64, and missing numbers NaN."""
        import pandas as pd

        frame = pd.DataFrame(map(msgspec.structs.astuple, self), columns=list(self.columns))
        for field in msgspec.structs.fields(self.row_type):
            kind, name = members(field.type)[0], field.encode_name
            if kind in (date, datetime):
                zoned = kind is datetime or any(isinstance(value, datetime) for value in frame[name])
                frame[name] = pd.to_datetime(frame[name], utc=zoned)
            elif kind is float:
                frame[name] = frame[name].astype(float)
        return frame

    def write_csv(self, file: TextIO) -> None:
        from stocktui.engine.files.export import write_table

        write_table(file, *self._table())

    def save_csv(self, path: Path) -> Path:
        """Writes a new file that only its owner can read, and gives its full path."""
        from stocktui.engine.files.export import save_table

        return save_table(path, *self._table())

    def _table(self) -> tuple[Sequence[str], Iterable[Iterable[Any]]]:
        """The headings and the cells of the CSV form."""
        return self.columns, map(msgspec.structs.astuple, self)


class LazyRows(Sequence[R], Generic[T, R]):
    """The rows of long series, made as they are read. Millions of them at once would fill the memory."""

    _CHUNK = 20_000

    def __init__(self, series: Sequence[T], sizes: Iterable[int], rows: Callable[[T, slice], Iterable[R]]):
        self._series, self._rows_of = series, rows
        self._starts = list(accumulate(sizes, initial=0))

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, index: Any) -> Any:
        places = range(len(self))[index]
        if isinstance(places, range):
            return [self[place] for place in places]
        which = bisect_right(self._starts, places) - 1
        first = places - self._starts[which]
        return next(iter(self._rows_of(self._series[which], slice(first, first + 1))))

    def __iter__(self) -> Iterator[R]:
        for series, start, end in zip(self._series, self._starts, self._starts[1:], strict=False):
            for first in range(0, end - start, self._CHUNK):
                yield from self._rows_of(series, slice(first, first + self._CHUNK))


def members(annotation: Any) -> tuple[Any, ...]:
    """The types that an annotation allows, less None."""
    if get_origin(annotation) is Annotated:
        return members(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        return tuple(kind for part in get_args(annotation) for kind in members(part))
    return () if annotation is NoneType else (annotation,)


def row_from(row_type: type[R], source: object, **given: object) -> R:
    """A row with the `given` fields, and the rest from the attributes of `source` that have their names."""
    fields = (name for name in row_type.__struct_fields__ if name not in given)
    return row_type(**{name: getattr(source, name) for name in fields}, **given)


def with_fields(fields: Mapping[str, Any]) -> Callable[[type[R]], type[R]]:
    """A class decorator that gives a row type the fields, by name and type, of a table declared elsewhere."""

    def extend(base: type[R]) -> type[R]:
        about = {"__doc__": base.__doc__}
        made = msgspec.defstruct(
            base.__name__, list(fields.items()), bases=(base,), module=base.__module__, namespace=about
        )
        return cast(type[R], made)

    return extend


def with_expressions(base: type[R], texts: tuple[str, ...]) -> type[R]:
    """The row type with a field for each expression. That of rsi(14) is also the attribute `rsi_14`."""
    return cast(type[R], _with_expressions(cast(Any, base), texts)) if texts else base


@lru_cache(64)
def _with_expressions(base: Any, texts: tuple[str, ...]) -> type:
    attributes: dict[str, str] = {}
    for text in texts:
        name = re.sub(r"^(?![a-z])", "value_", "_".join(re.findall(r"\w+", text)))
        while name in (*base.__struct_fields__, *attributes.values()):
            name += "_"
        attributes[text] = name
    return msgspec.defstruct(
        base.__name__,
        [(name, float | None, msgspec.field(name=text)) for text, name in attributes.items()],
        bases=(base,),
        module=base.__module__,
        namespace={text: property(attrgetter(name)) for text, name in attributes.items() if text != name},
    )

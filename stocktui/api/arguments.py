"""The arguments that use cases share. Each may come as a Python value, or as text from a flag or a URL."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import UTC, date, datetime
from numbers import Real
from pathlib import Path
from typing import Any, TypeVar, get_args

from stocktui.api.rows import Messages
from stocktui.api.session import Session
from stocktui.engine.analysis.expressions import read_condition
from stocktui.engine.market import intervals
from stocktui.engine.market import symbols as symbol_rules
from stocktui.engine.market.quote import Trade
from stocktui.engine.market.symbols import SymbolOrFile
from stocktui.engine.market.symbols import is_file as is_file
from stocktui.engine.refresh.catch_up import catch_up_for
from stocktui.engine.runtime import limits
from stocktui.engine.runtime.text import quoted
from stocktui.engine.watch.lists import Watchlist
from stocktui.errors import StocktuiError, UsageError

T = TypeVar("T")

# The first member of a union is the type that `--help` and the OpenAPI description give.
Day = date | str
Moment = str | datetime
File = Path | str
Numbers = Sequence[int] | int | str
Words = Sequence[str] | str


def day(value: Day | None, name: str) -> date | None:
    if isinstance(value, datetime):  # As a pandas Timestamp is.
        return value.date()
    try:
        return value if value is None or isinstance(value, date) else date.fromisoformat(value.strip())
    except (ValueError, AttributeError):
        raise UsageError(f"`{name}`: {quoted(value)} is not a day such as 2024-01-31") from None


def days(first: Day | None, last: Day | None, names: str = "start end") -> tuple[date | None, date | None]:
    """The two ends of a period, whose parameters have these `names`."""
    first_name, last_name = names.split()
    start, end = day(first, first_name), day(last, last_name)
    if start and end and start > end:
        raise UsageError(f"`{first_name}` is after `{last_name}`")
    return start, end


def price(value: float, name: str) -> float:
    if not (isinstance(value, Real) and 1 / limits.AMOUNT <= value <= limits.AMOUNT):
        raise UsageError(f"`{name}` must be a number above 0, and at most {limits.AMOUNT:,}")
    return float(value)


def trade(last: float | None, at: Moment | None) -> Trade | None:
    """The trade that `last` and `at` suppose."""
    if last is None and at is None:
        return None
    if last is None or at is None:
        raise UsageError("`last` and `at` go together: a price, and the time that it traded at")
    with suppress(ValueError, AttributeError, OverflowError):
        # In a URL, a plus sign that is not escaped arrives as a space.
        text = re.sub(r"(:\d\d) (?=\d)", r"\1+", str(at).strip())
        moment = at if isinstance(at, datetime) else datetime.fromisoformat(text)
        if moment.tzinfo:
            return Trade(price(last, "last"), moment.astimezone(UTC))
    raise UsageError(f"`at`: {quoted(at)} is not a time with an offset, such as 2024-01-31T11:30-05:00")


def words(value: object) -> list[str]:
    """The items of a list, or of text with commas or spaces between them."""
    parts = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    return [word for part in parts if part is not None for word in re.findall(r"[^\s,]+", str(part))]


def horizons(value: Numbers | None) -> tuple[int, ...]:
    """The horizons in order. Empty if none were given."""
    known = {str(horizon): horizon for horizon in range(1, limits.HORIZON + 1)}
    given = words(value)
    if value is not None and not (given and known.keys() >= set(given)):
        raise UsageError(f"`horizon` takes whole numbers from 1 to {limits.HORIZON}, such as 1,5,20")
    return tuple(sorted({known[word] for word in given}))


def interval(value: str | None) -> str | None:
    if value is not None:
        with naming("interval"):
            intervals.seconds(value)
    return value


@contextmanager
def naming(parameter: str) -> Iterator[None]:
    """Puts a parameter's name before any UsageError that its value causes."""
    try:
        yield
    except UsageError as error:
        raise UsageError(f"`{parameter}`: {error}") from None


def check_choice(value: object, choices: Any, name: str) -> None:
    """Raises unless the value is one of `choices`, a Literal type."""
    if value not in get_args(choices):
        raise UsageError(f"`{name}` takes one of {', '.join(get_args(choices))}")


def at_least_one(values: Sequence[T], noun: str) -> list[T]:
    """The values, each once."""
    if not values:
        raise UsageError(f"name at least one {noun}")
    return list(dict.fromkeys(values))


def file(session: Session, value: File) -> Path:
    if session.remote:
        raise UsageError("no file can be named here")
    if not str(value).strip() or "\0" in str(value):
        raise UsageError("name a file")
    try:
        return Path(value).expanduser()
    except RuntimeError:
        raise UsageError(f"{value}: there is no such user's home") from None


def optional_file(session: Session, value: File | None) -> Path | None:
    return None if value is None else file(session, value)


def watchlist(session: Session, name: str | None) -> Watchlist:
    """The list that the parameter `list` names. Without a name, an empty one."""
    with naming("list"):
        return Watchlist("") if name is None else session.engine.lists.named(name)


def list_or_current(session: Session, given: Sequence[File], name: str | None) -> str | None:
    """The name of the list to read, which is the one last in view if no symbol and no list is given."""
    return session.engine.lists.current().name if not given and name is None else name


def symbols(session: Session, given: Sequence[str], list_name: str | None, messages: Messages) -> list[str]:
    """The symbols given and then those of the list, each once. Text that is no symbol is a failure."""
    return [str(each) for each in _named(session, given, list_name, messages, files=False)]


def sources(
    session: Session, given: Sequence[File], list_name: str | None, messages: Messages
) -> list[SymbolOrFile]:
    """The symbols and price files given, and then the symbols of the list, each once."""
    return _named(session, given, list_name, messages, files=True)


def check_size(session: Session, rows: int) -> None:
    if session.remote and rows > limits.REMOTE_ROWS:
        raise UsageError(
            f"that is over {limits.REMOTE_ROWS:,} rows: ask for fewer days, or fewer in `symbols`"
        )


def _named(
    session: Session, given: Sequence[File], list_name: str | None, messages: Messages, files: bool
) -> list[SymbolOrFile]:
    def resolve(text: File) -> SymbolOrFile:
        if not isinstance(text, str | Path):
            raise UsageError(f"give each symbol as an argument of its own, not a {type(text).__name__}")
        if session.remote:
            return _remote_symbol(str(text))
        if files and (isinstance(text, Path) or is_file(text)):
            return file(session, text)
        return symbol_rules.parse(str(text))

    if not given and list_name is None:
        kinds = "symbol or file" if files and not session.remote else "symbol"
        raise UsageError(f"give at least one {kinds} in `symbols`, or a `list`")
    chosen = watchlist(session, list_name)
    if chosen.filter:
        catch_up_for(session.engine, chosen.symbols, [read_condition(chosen.filter)], messages.note)
    if chosen.dated:
        messages.note(f"{chosen.name} has the index's members as of {chosen.dated}")
    listed = session.engine.members(chosen)
    if len(given) + len(listed) > (most := limits.REMOTE_SYMBOLS if session.remote else limits.SYMBOLS):
        raise UsageError(f"`symbols` can name at most {most:,} at once")
    return list(dict.fromkeys([*messages.gather(given, lambda text: [resolve(text)]), *listed]))


def _remote_symbol(text: str) -> str:
    try:
        if symbol_rules.is_spelled_as_file(text):
            raise StocktuiError("no file can be named here")
        return symbol_rules.parse(text)
    except StocktuiError as error:
        raise UsageError(f"`symbols`: {error}") from None

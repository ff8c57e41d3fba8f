"""What the jobs that keep an open app fresh have in common."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import date, datetime, timedelta
from typing import NamedTuple

from stocktui.engine.engine import Engine
from stocktui.engine.market.sources.protocol import NotListed
from stocktui.engine.runtime.context import Context, Note
from stocktui.engine.runtime.database import StoreError
from stocktui.engine.runtime.failures import Outage
from stocktui.errors import StocktuiError

SLICE = 0.5  # Seconds of work between two repaints.
FOREMOST = 20  # Symbols whose earnings pages and first news do not wait for spare requests.
# How long to leave alone what has failed: with the whole source, by itself, or as not listed.
_AFTER_OUTAGE = timedelta(seconds=10)
_AFTER_FAILURE, _AFTER_NOT_LISTED = timedelta(minutes=2), timedelta(minutes=30)


class Focus(NamedTuple):
    """What the user is looking at, which is refreshed first."""

    selected: str | None
    listed: Sequence[str]
    charted: Sequence[str] = ()  # The symbols on the chart in view,
    interval: str = "1d"  # and the length of its bars.
    quoted: bool = False  # A quote of the selected symbol is stored.
    visible: Sequence[str] = ()  # Those of the list that are on the screen.
    quoted_too: Sequence[str] = ()  # Others on the screen, of which only the quotes are wanted.
    expiry: date | None = None  # Of the options in view, if any are. `date.min` stands for the nearest.
    movers: Sequence[str] | None = None  # The most unusual on Today, if that is in view.


class JobResult(NamedTuple):
    """What one step of a job did."""

    changed: bool
    rest: float  # Seconds until there can be more to do.
    unreachable: str = ""  # Why the source of prices failed, if the store has nothing to show either.
    progress: str = ""  # Of a long run.


class RefreshJob:
    """Keeps one kind of data fresh, a short step at a time."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._context = engine.context
        self._budget = engine.yahoo.budget
        self._waits = Waits(engine.context)

    def step(self, focus: Focus, note: Note) -> JobResult:
        raise NotImplementedError

    def force(self, focus: Focus) -> None:
        """Makes what the user is looking at due at once."""
        self._waits.clear()

    @contextmanager
    def _backing_off(self, key: object) -> Iterator[None]:
        """If the fetch inside fails, `key` is left alone for a while. The screens name what is missing."""
        try:
            yield
        except StoreError:
            raise
        except StocktuiError as error:
            self._waits.start(key, wait_after(error))

    def _followed(self, focus: Focus) -> list[str]:
        """Every symbol to keep fresh, the most wanted first."""
        symbols = [focus.selected, *focus.charted, *self._at_stake(), *focus.visible, *focus.listed]
        return list(dict.fromkeys(filter(None, symbols)))

    def _at_stake(self) -> list[str]:
        return [*self._engine.alerts.symbols(), *self._engine.holdings.symbols()]


class Waits:
    """The things that are being left alone for a while, by a clock that may step either way."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._waits: dict[object, tuple[datetime, timedelta]] = {}
        self.clear = self._waits.clear

    def start(self, key: object, length: timedelta) -> None:
        self._waits[key] = self._context.now(), length

    def __contains__(self, key: object) -> bool:
        start, length = self._waits.get(key, (None, timedelta()))
        return self._context.age(start) < length


def wait_after(error: StocktuiError) -> timedelta:
    """How long to leave alone what has failed in this way."""
    if isinstance(error, Outage):
        return _AFTER_OUTAGE
    return _AFTER_NOT_LISTED if isinstance(error, NotListed) else _AFTER_FAILURE

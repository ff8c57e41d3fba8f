"""The way out to the network. Each service's requests are paced, time out and back off together."""

import logging
import queue
import threading
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any, Literal, TypeVar

import msgspec

from stocktui.engine.runtime import limits, memos
from stocktui.engine.runtime.budget import Budget
from stocktui.engine.runtime.context import Context
from stocktui.engine.runtime.database import StoreError
from stocktui.engine.runtime.failures import FIRST_PAUSE, Outage, RateLimited
from stocktui.errors import Cancelled, SourceError, StocktuiError

if TYPE_CHECKING:
    from stocktui.engine.runtime.http import HttpSession

T = TypeVar("T")
log = logging.getLogger(__name__)

Topic = Literal["prices", "earnings", "options", "news", "second source", "macro", "company", "movers"]
"""What a service is asked for."""

_THREADS = 40  # At most. One is started only while all the others are busy.
_BURST = 12
_LONGEST_PAUSE = 300.0  # Seconds.
_PATIENCE = 3  # Bad answers in a row before a source is given a pause.


class ServiceState(msgspec.Struct, frozen=True):
    """How a service last answered."""

    name: str
    time: datetime
    problem: str | None = None
    retry: datetime | None = None  # No request goes out before this.
    topic: Topic = "news"

    def is_paused(self, now: datetime) -> bool:
        return self.retry is not None and self.time <= now < self.retry


@dataclass
class Company:
    """What the services of one company share."""

    budget: Budget
    rate_limit: ServiceState | None = None  # Of the service that last got a 429, which pauses them all.


class Service:
    """One outside service. Its requests run on daemon threads, so one that hangs holds up no exit."""

    def __init__(
        self, context: Context, name: str, topic: Topic, pace: float, company: Company, as_browser: bool
    ) -> None:
        self.name = name
        self.company = company
        self._topic = topic
        self.state: ServiceState | None = None
        self._context = context
        self._pace = pace
        self._as_browser = as_browser
        self._jobs: queue.SimpleQueue[Callable[[], None] | None] = queue.SimpleQueue()
        self._lock = threading.Lock()
        self._threads = self._waiting = self._failures = 0
        self._turn = -float("inf")
        self._session: HttpSession | None = None

    @property
    def resting(self) -> bool:
        """Whether it is being left alone after a failure of its own."""
        return self.state is not None and self.state.is_paused(self._context.now())

    @property
    def paused(self) -> bool:
        return self._pause() is not None

    @property
    def ready(self) -> bool:
        """Whether a request would go out at once."""
        return self._turn + self._pace * self._context.settings.network.pace <= time.monotonic()

    def resume(self) -> None:
        """Ends a pause early, as when the user asks for a refresh."""
        self.company.rate_limit = None
        if self.state:
            self.state = msgspec.structs.replace(self.state, retry=None)

    def rest(self, problem: str, pause: timedelta) -> None:
        """Records a problem, and leaves the service alone for a while."""
        self._record(problem, self._context.now() + pause)

    def forget(self) -> None:
        """Drops the problem of a service that is no longer needed, and so would never get to clear it."""
        if self.state and self.state.problem:
            self.state, self._failures = None, 0
            with suppress(StoreError):
                memos.drop(self._context.db, f"source:{self.name}")

    def get(self, address: str, read: Callable[[bytes], T], absent: Collection[int] = ()) -> T | None:
        """What `read` makes of the answer from an address. None for a status that means `absent`."""

        def request() -> T | None:
            from stocktui.engine.runtime.http import HttpSession

            self._session = self._session or HttpSession(self._context, limits.FEED_BYTES, self._as_browser)
            self.company.budget.spend()
            body = self._session.fetch(address, absent)
            return None if body is None else read(body)

        return self.call(request)

    def close(self) -> None:
        for _ in range(self._threads):
            self._jobs.put(None)

    def call(self, request: Callable[[], T]) -> T:
        """Runs a request in its turn. Raises SourceError with the source's name and the cause."""
        if not self._context.live:
            raise Outage(f"{self.name}: not asked while offline")
        if not self.paused:
            self._wait_for_turn()
        if pause := self._pause():
            if pause is not self.state:
                self._record(pause.problem, pause.retry)
            raise Outage(f"{self.name}: {pause.problem}")
        try:
            result = self._run(request)
        except SourceError as error:
            self._failed(error)
            raise (Outage if self.paused else SourceError)(f"{self.name}: {error}") from error
        self._failures = 0
        self._record()
        return result

    def _pause(self) -> ServiceState | None:
        now = self._context.now()
        return next(
            (state for state in (self.state, self.company.rate_limit) if state and state.is_paused(now)), None
        )

    def _wait_for_turn(self) -> None:
        pace = self._pace * self._context.settings.network.pace
        with self._lock:
            now = time.monotonic()
            self._turn = max(self._turn, now - _BURST * pace) + pace
            delay = self._turn - now
        if self._context.closing.wait(max(delay, 0)):
            raise Cancelled

    def _run(self, request: Callable[[], T]) -> T:
        answers: queue.SimpleQueue[tuple[Any, Exception | None]] = queue.SimpleQueue()

        def job() -> None:
            try:
                answers.put((request(), None))
            except StocktuiError as error:
                answers.put((None, error))
            except Exception as error:  # Whatever a library makes of an answer that it did not expect.
                log.warning("%s gave an answer that could not be read", self.name, exc_info=True)
                answers.put((None, SourceError(f"an answer that could not be read ({type(error).__name__})")))
            with self._lock:
                self._waiting -= 1

        with self._lock:
            self._waiting += 1
            if self._threads < min(self._waiting, _THREADS):
                self._threads += 1
                threading.Thread(target=self._serve, name=self.name, daemon=True).start()
        self._jobs.put(job)
        # One call can be several requests, each with the full timeout. The second is for loading libraries.
        deadline = time.monotonic() + 1.5 * self._context.settings.network.timeout + 3
        while not self._context.closing.is_set():
            with suppress(queue.Empty):
                result, error = answers.get(timeout=0.05)
                if error:
                    raise error
                return result  # type: ignore[no-any-return]
            if time.monotonic() > deadline:
                raise Outage("timed out")
        raise Cancelled

    def _serve(self) -> None:
        # Long-lived, because curl keeps a connection open for each thread.
        while job := self._jobs.get():
            job()

    def _failed(self, error: SourceError) -> None:
        log.warning("%s: %s", self.name, error)
        if self.paused:
            return  # A request that was already under way.
        self._failures += 1
        now = self._context.now()
        if isinstance(error, Outage):
            pause = error.pause * 2 ** min(self._failures - 1, 10)
        else:
            excess = self._failures - _PATIENCE
            pause = FIRST_PAUSE * 2 ** min(excess, 10) if excess >= 0 else 0
        retry = now + timedelta(seconds=min(pause, _LONGEST_PAUSE)) if pause else None
        self._record(str(error), retry)
        if isinstance(error, RateLimited):
            self.company.rate_limit = self.state

    def _record(self, problem: str | None = None, retry: datetime | None = None) -> None:
        state = ServiceState(self.name, self._context.now(), problem, retry, self._topic)
        before, self.state = self.state, state
        if before is None or before.problem != state.problem:
            with suppress(StoreError):  # Only `doctor` reads this.
                memos.put(self._context.db, f"source:{self.name}", state)


class Upstream:
    """Every service that this process has asked, by name."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._services: dict[str, Service] = {}
        self._companies: dict[str, Company] = {}

    def service(
        self, name: str, topic: Topic, pace: float = 1, company: str | None = None, as_browser: bool = True
    ) -> Service:
        """The service of that name, made at first use. `pace` multiplies the set time between requests."""
        if name not in self._services:
            owner = self._companies.setdefault(company or name, Company(Budget(self._context)))
            self._services.setdefault(name, Service(self._context, name, topic, pace, owner, as_browser))
        return self._services[name]

    def states(self) -> list[ServiceState]:
        """How each service last answered."""
        return [service.state for service in list(self._services.values()) if service.state]

    def all_states(self) -> list[ServiceState]:
        """How each service last answered, this process or an earlier one."""
        remembered = memos.under(self._context.db, "source:", ServiceState)
        return list((remembered | {state.name: state for state in self.states()}).values())

    def resume(self) -> None:
        for service in list(self._services.values()):
            service.resume()

    def close(self) -> None:
        for service in list(self._services.values()):
            service.close()

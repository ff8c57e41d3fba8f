"""Running many fits at once, each in a child process. One that fails leaves the others."""

import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol, TypeVar

from stocktui.engine.runtime.context import Note
from stocktui.engine.runtime.processes import Stop
from stocktui.engine.training.results import Curves, Stage
from stocktui.errors import Cancelled, Failure, StocktuiError, UsageError

T = TypeVar("T")
R = TypeVar("R")


class Runner(Protocol):
    """Runs a function, named as "module:function", in a child process here or on a cluster."""

    def call(self, target: str, *args: Any, report: Callable[[Any], None], cancelled: Stop) -> Any: ...


@dataclass(frozen=True)
class Job:
    """One fit's link to a child process, and to the user who waits for it."""

    runner: Runner
    report: Callable[[Stage, Curves], None]
    cancelled: Stop
    note: Note

    def call(self, target: str, *args: Any) -> Any:
        self.report("starting", Curves())
        if self.cancelled():  # A cancel that reached the child would end it, and TensorFlow with it.
            raise Cancelled
        report = partial(self.report, "fitting")
        return self.runner.call(target, *args, report=report, cancelled=self.cancelled)


@dataclass(frozen=True)
class JobPool:
    """Runs the jobs of one `train` or `compare`, `workers` at a time, and lists their failures."""

    runner: Runner
    workers: int
    cancelled: Stop
    note: Note
    failures: list[Failure]

    def run(
        self, work: Callable[[T, Job], R], tasks: Mapping[T, str], report: Callable[[T, Stage, Curves], None]
    ) -> Iterator[tuple[T, R | None]]:
        """Yields each task as it ends, with None if it failed. `tasks` holds the subject of each."""
        abandoned = threading.Event()  # Leaving early stops the rest.

        def stop() -> bool:
            return abandoned.is_set() or self.cancelled()

        threads = ThreadPoolExecutor(self.workers, "fit")
        try:
            jobs = {task: Job(self.runner, partial(report, task), stop, self.note) for task in tasks}
            running = {threads.submit(work, task, job): task for task, job in jobs.items()}
            for future in as_completed(running):
                task, outcome = running[future], None
                with catch_failure(tasks[task], self.failures):
                    outcome = future.result()
                yield task, outcome
        finally:
            abandoned.set()
            threads.shutdown(cancel_futures=True)


@contextmanager
def catch_failure(subject: str, failures: list[Failure]) -> Iterator[None]:
    """Adds the block's error to `failures`. A wrong setting is wrong for every subject, so it is raised."""
    try:
        yield
    except UsageError:
        raise
    except StocktuiError as error:
        failures.append(Failure(subject, str(error)))

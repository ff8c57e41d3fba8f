"""How much may be asked of one company's servers."""

import threading
from collections import deque
from datetime import datetime, timedelta

from stocktui.engine.runtime.context import Context

SPENT = "the hour's budget of requests is spent"
_HOUR = timedelta(hours=1)
# A burst is made up for within the longer of these, or quotes would take the hour over at its end.
_LATELY = (timedelta(minutes=1), timedelta(minutes=10))
_USUAL_QUOTES = 720  # Requests an hour at the default `watch.refresh_open`.
_KEPT_BACK = 0.05  # The share of the budget that is left for what the user asks for next.


class Budget:
    """Counts the requests of the last hour against `network.budget`.

    Quotes, the chart in view and whatever a command asks for always go out, and are counted. Other requests
    wait for room.
    """

    def __init__(self, context: Context) -> None:
        self._context = context
        self._times: deque[datetime] = deque()
        self._lock = threading.Lock()

    def spend(self) -> None:
        with self._lock:
            self._times.append(self._context.now())
            while self._context.age(self._times[0]) > _HOUR:
                self._times.popleft()

    @property
    def has_room(self) -> bool:
        """Whether the hour's budget has room for a request that a screen is waiting for."""
        return self._within(_HOUR)

    @property
    def has_spare(self) -> bool:
        """Whether the last minutes also kept to their share, leaving room for what nothing waits for."""
        return all(map(self._within, (*_LATELY, _HOUR)))

    def _within(self, span: timedelta) -> bool:
        settings, now = self._context.settings, self._context.now()
        # Whoever sets quotes to come more often than usual has asked for those requests on top.
        hourly = settings.network.budget + max(3600 / settings.watch.refresh_open - _USUAL_QUOTES, 0)
        since = now - span
        with self._lock:
            spent = sum(since < time <= now for time in self._times)
        return spent + 1 <= hourly * (1 - _KEPT_BACK) * (span / _HOUR)

"""The ways in which an outside service fails."""

from stocktui.errors import SourceError

FIRST_PAUSE = 5.0  # Seconds.


class Outage(SourceError):
    """The source as a whole is out of reach or refusing, so asking about another symbol is no use."""

    def __init__(self, cause: str, pause: float = FIRST_PAUSE) -> None:
        super().__init__(cause)
        self.pause = pause


class RateLimited(Outage):
    """The service answered HTTP 429."""

    def __init__(self) -> None:
        super().__init__("rate limited", pause=30)


class Refused(SourceError):
    """The service will not answer us, so asking again soon is no use."""


class StatusError(Exception):
    """An answer with a status of 400 or more."""

    def __init__(self, status: int) -> None:
        super().__init__(f"HTTP {status}")
        self.status = status


def status_failure(status: int) -> SourceError:
    if status == 429:
        return RateLimited()
    if status in (401, 403):
        return Refused(f"refused (HTTP {status})")
    return SourceError(f"server error (HTTP {status})" if status >= 500 else f"HTTP {status}")

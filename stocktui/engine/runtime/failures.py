"""The ways in which an outside service fails that call for more than trying again."""

from stocktui.errors import SourceError

FIRST_PAUSE = 5.0  # Seconds.


class Outage(SourceError):
    """The source as a whole is out of reach or refusing, so asking about another symbol is no use."""

    def __init__(self, cause: str, pause: float = FIRST_PAUSE) -> None:
        super().__init__(cause)
        self.pause = pause


class RateLimited(Outage):
    def __init__(self) -> None:
        super().__init__("rate limited", pause=30)


class Refused(SourceError):
    """The service will not answer us, so asking again soon is no use."""

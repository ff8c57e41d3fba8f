"""Failures that a user can understand. Front ends show the message as it is, with no traceback."""


class StocktuiError(Exception):
    """Something could not be done. The message names the cause and, where there is one, the remedy."""


class UsageError(StocktuiError):
    """A flag or a setting is wrong. Commands exit with 2."""


class SourceError(StocktuiError):
    """A source could not be reached or gave no sound answer. What is stored still stands."""


class Cancelled(Exception):
    """The user stopped the work, or the app is closing."""

"""Failures that a user can understand, which front ends show with no traceback.

A message names a parameter in backticks, as `day_first`, and each front end spells that in its own way.
"""

from typing import NamedTuple


class StocktuiError(Exception):
    """Something could not be done. The message names the cause and, where there is one, the remedy."""


class UsageError(StocktuiError):
    """A parameter or a setting is wrong. Commands exit with 2, and HTTP answers 400."""


class SourceError(StocktuiError):
    """A source could not be reached or gave no sound answer. What is stored still stands."""


class Cancelled(Exception):
    """The user stopped the work, or the app is closing."""


def in_words(error: Exception) -> str:
    """An error's message. That of the system has its file and its cause, and no number."""
    if not isinstance(error, OSError) or not error.strerror:
        return str(error)
    cause = error.strerror[0].lower() + error.strerror[1:]
    return f"{error.filename}: {cause}" if error.filename else cause


class Failure(NamedTuple):
    """Why one symbol, file or fit among several gave no result."""

    subject: str
    message: str

    def __str__(self) -> str:
        named = self.message.startswith((f"{self.subject}:", f"{self.subject},"))
        return self.message if named else f"{self.subject}: {self.message}"

"""Values in the store's columns of JSON."""

from collections.abc import Iterable
from typing import TypeVar

import msgspec

T = TypeVar("T")


def encoded(value: object) -> str:
    """A value as text, since SQLite's JSON functions do not read bytes."""
    return msgspec.json.encode(value).decode()


def decoded(rows: Iterable[tuple[str, str]], kind: type[T]) -> dict[str, T]:
    """Each row's value by its key. A damaged one is left out, as if it had never been cached."""
    decoder, values = msgspec.json.Decoder(kind), {}
    for key, text in rows:
        try:
            values[key] = decoder.decode(text)
        except (ValueError, TypeError):
            continue
    return values

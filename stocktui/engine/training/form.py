"""A recipe's settings as text, for a screen or a flag to show and edit without knowing them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from msgspec import inspect

from stocktui.engine.training.recipes import Recipe

_BARE_POINT = re.compile(r"(?<!\w)\.(?=\d)")  # As in .2, which msgspec does not take for a number.


@dataclass(frozen=True)
class Field:
    name: str
    value: str
    help: str
    choices: tuple[str, ...]  # Empty where the value is typed freely.
    many: bool  # The value is a list, separated by commas.


def fields(recipe: Recipe) -> list[Field]:
    described = inspect.type_info(Recipe)
    assert isinstance(described, inspect.StructType)
    types = {field.name: field.type for field in described.fields}
    return [_field(name, value, types[name]) for name, value in recipe.settings.items()]


def edited(recipe: Recipe, texts: Mapping[str, str]) -> Recipe:
    """With each named setting read from its text. A UsageError names the first that is wrong."""
    changes = {}
    for name, text in texts.items():
        key = name.strip().replace("-", "_")
        many = isinstance(getattr(recipe, key, None), tuple)
        spelt = _BARE_POINT.sub("0.", text)
        changes[key] = spelt.replace(",", " ").split() if many else spelt.strip()
    return recipe.changed(changes)


def as_text(value: Any) -> str:
    if isinstance(value, tuple | list):
        return ",".join(map(as_text, value))
    return f"{value:.12g}" if isinstance(value, float) else str(value).lower()


def _field(name: str, value: Any, described: inspect.Type) -> Field:
    assert isinstance(described, inspect.Metadata) and described.extra_json_schema
    kind = described.type.item_type if isinstance(described.type, inspect.VarTupleType) else described.type
    choices = kind.values if isinstance(kind, inspect.LiteralType) else ()
    return Field(
        name,
        as_text(value),
        described.extra_json_schema["description"],
        ("true", "false") if isinstance(value, bool) else tuple(str(c) for c in choices if c != "quantile"),
        isinstance(value, tuple),
    )

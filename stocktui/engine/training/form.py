"""A recipe's settings as text, for a screen or a flag to show and edit without knowing them."""

from dataclasses import dataclass
from typing import Any

from msgspec import inspect

from stocktui.engine.training.recipes import Recipe


@dataclass(frozen=True)
class FormField:
    """One setting of a recipe, as text."""

    name: str
    value: str
    help: str
    choices: tuple[str, ...]  # Empty where the value is typed freely.
    many: bool  # The value is a list, separated by commas.


def fields(recipe: Recipe) -> list[FormField]:
    described = inspect.type_info(Recipe)
    assert isinstance(described, inspect.StructType)
    types = {field.name: field.type for field in described.fields}
    return [_field(name, value, types[name]) for name, value in recipe.settings.items()]


def as_text(value: Any) -> str:
    if isinstance(value, tuple | list):
        return ",".join(map(as_text, value))
    return f"{value:.12g}" if isinstance(value, float) else str(value).lower()


def _field(name: str, value: Any, described: inspect.Type) -> FormField:
    assert isinstance(described, inspect.Metadata) and described.extra_json_schema
    kind = described.type.item_type if isinstance(described.type, inspect.VarTupleType) else described.type
    choices = kind.values if isinstance(kind, inspect.LiteralType) else ()
    return FormField(
        name,
        as_text(value),
        described.extra_json_schema["description"],
        ("true", "false") if isinstance(value, bool) else tuple(str(c) for c in choices if c != "quantile"),
        isinstance(value, tuple),
    )

"""What the JSON API offers of each use case, and its OpenAPI description."""

from collections.abc import Callable, Mapping
from datetime import date
from typing import Any, get_args

import docstring_parser
import msgspec

from stocktui.api import signatures
from stocktui.api.signatures import Parameter
from stocktui.version import __version__

_REFERENCE = "#/components/schemas/{name}"
_WORDS = {bool: "true or false", int: "whole numbers", float: "a number", date: "a day such as 2024-01-31"}
_HEADERS = {
    "Stocktui-Failures": "A JSON list with the reason for each symbol that gave no row.",
    "Stocktui-Notes": "A JSON list of what the command would say on stderr, such as that data is stale.",
}
_PROBLEMS = {
    "400": "A parameter is wrong, or the answer would be too large.",
    "404": "Nothing that was asked for has a result.",
    "503": "The store cannot be used, or too many requests are running.",
}


class Problem(msgspec.Struct, frozen=True):
    """Why a request got no rows."""

    error: str
    parameter: str | None
    notes: list[str]


def offered(use_case: Callable[..., Any]) -> dict[str, Parameter]:
    """A use case's parameters by their names in a URL, less all that are about files, and a backfill."""
    found = {}
    for each in signatures.parameters(use_case):
        if each.name == "sources":  # A remote session takes only symbols for these.
            found["symbols"] = each
        elif not each.names_file and each.name not in ("day_first", "backfill"):
            found[each.name] = each
    return found


def takes_commas(parameter: Parameter) -> bool:
    """Whether commas separate a parameter's values. Free text may hold them, so it is repeated instead."""
    return parameter.many and (parameter.type is not str or parameter.name in ("sources", "symbols"))


def in_words(parameter: Parameter) -> str:
    return _WORDS.get(parameter.type) or f"one of {', '.join(get_args(parameter.type))}"


def document(use_cases: Mapping[str, Callable[..., Any]]) -> dict[str, Any]:
    row_types = {name: signatures.row_types(use_case) for name, use_case in use_cases.items()}
    every = [Problem, *{kind: None for kinds in row_types.values() for kind in kinds}]
    references, schemas = msgspec.json.schema_components(every, ref_template=_REFERENCE)
    reference = dict(zip(every, references, strict=True))
    paths = {}
    for name, use_case in use_cases.items():
        rows = [reference[kind] for kind in row_types[name]]
        found = _response(
            "The rows.", {"type": "array", "items": rows[0] if len(rows) == 1 else {"anyOf": rows}}
        )
        found["headers"] = {
            key: {"description": text, "schema": {"type": "string"}} for key, text in _HEADERS.items()
        }
        problems = {status: _response(text, reference[Problem]) for status, text in _PROBLEMS.items()}
        paths[f"/{name}"] = {"get": _operation(name, use_case) | {"responses": {"200": found} | problems}}
    return {
        "openapi": "3.1.0",
        "info": {"title": "stocktui", "version": __version__},
        "servers": [{"url": "."}],  # Beside this document, so that a copy of it holds no token.
        "paths": paths,
        "components": {"schemas": schemas},
    }


def _operation(name: str, use_case: Callable[..., Any]) -> dict[str, Any]:
    docstring = docstring_parser.parse(use_case.__doc__ or "", docstring_parser.Style.NUMPYDOC)
    described = {each.arg_name: each.description for each in docstring.params}
    parameters = []
    for key, parameter in offered(use_case).items():
        schema, default = msgspec.json.schema(parameter.type), parameter.declared.default
        if parameter.many:
            schema = {"type": "array", "items": schema}
        elif default not in (None, parameter.declared.empty):
            schema["default"] = default
        words = described.get(key) or signatures.SHARED_HELP.get(key, "")
        parameters.append(
            {"name": key, "in": "query", "required": parameter.required, "schema": schema}
            | {"description": " ".join(words.split()), "explode": not takes_commas(parameter)}
        )
    return {"operationId": name, "summary": docstring.short_description, "parameters": parameters}


def _response(description: str, schema: Any) -> dict[str, Any]:
    return {"description": description, "content": {"application/json": {"schema": schema}}}

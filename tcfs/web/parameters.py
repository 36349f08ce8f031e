"""From a query string to the keyword arguments of a call."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from starlette.datastructures import QueryParams

from tcfs.errors import UsageError, unknown
from tcfs.stats.options import OPTIONS

TRUTHS = {"true": True, "1": True, "false": False, "0": False}


class Parameter(NamedTuple):
    """`kind` is as in a selection's options. `most` bounds a count, or the length of a list."""

    kind: Any = str
    most: int | None = None
    required: bool = False


SCOPE = {"where": Parameter(), "by": Parameter()}
SELECTION = {name: Parameter(field.metadata["kind"]) for name, field in OPTIONS.items()} | {
    # Elsewhere this may name a file, but a client must not make the server read one.
    "stopwords": Parameter(("builtin", "none"))
}


def read(query: QueryParams, accepted: Mapping[str, Parameter]) -> dict[str, Any]:
    for name, parameter in accepted.items():
        if parameter.required and not query.get(name):
            raise UsageError(f"The parameter {name} is required.")
    if stray := [name for name in query if name not in accepted]:
        raise unknown("parameter", stray[0], accepted)
    return {name: _value(name, query.getlist(name), accepted[name]) for name in query}


def _value(name: str, texts: list[str], parameter: Parameter) -> Any:
    kind, most, _ = parameter
    if kind is list:
        if most and len(texts) > most:
            raise UsageError(f"Give {name} at most {most} times.")
        return texts
    text, *repeats = texts
    if repeats:
        raise UsageError(f"Give {name} only once.")
    if kind in (int, float):
        return _number(name, text, kind, most)
    choices = tuple(TRUTHS) if kind is bool else kind
    if kind is not str and text not in choices:
        raise unknown(f"{name} value", text, choices)
    return TRUTHS[text] if kind is bool else text


def _number(name: str, text: str, kind: type, most: int | None) -> float:
    try:
        number: float = kind(text)
        if math.isfinite(number) and (most is None or 1 <= number <= most):
            return number
    except (ValueError, OverflowError):
        pass
    what = "a whole number" if kind is int else "a number"
    bounds = f" from 1 to {most}" if most else ""
    raise UsageError(f'{name} is {what}{bounds}, not "{text}".')

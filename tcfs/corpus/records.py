"""Tables whose rows are objects: JSON, JSON Lines, DataFrames and Python iterables."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from typing import IO, Any

from tcfs.corpus.table import SAMPLE_ROWS, Table, named_table
from tcfs.errors import TcfsError, UsageError


def json_table(text: IO[str], head: str, name: str) -> Table:
    """JSON Lines, which is streamed, or one JSON value, whatever the file is called."""
    first, *others = re.split(r"[\r\n]+", head.strip(), maxsplit=1)
    if others and _is_json(first):
        return record_table(_json_lines(text, name), name)
    try:
        value = json.loads(text.read(), strict=False)
    except (json.JSONDecodeError, RecursionError) as error:
        raise TcfsError(f"{name} is not valid JSON: {error}. Mend it there.") from error
    return record_table(_records_in(value), name)


def _is_json(line: str) -> bool:
    try:
        json.loads(line, strict=False)
    except (json.JSONDecodeError, RecursionError):
        return False
    return True


def _json_lines(text: IO[str], name: str) -> Iterator[Any]:
    parse = json.JSONDecoder(strict=False).decode
    for number, line in enumerate(text, 1):
        if line := line.strip("\ufeff\0\x1a \t\r\n"):
            try:
                yield parse(line)
            except (json.JSONDecodeError, RecursionError) as error:
                cause = getattr(error, "msg", "nested too deeply")
                raise TcfsError(
                    f"Line {number} of {name} is not valid JSON: {cause}. Mend or remove it."
                ) from error


def _records_in(value: Any) -> Iterable[Any]:
    """The rows of a list, of an object that wraps one list, or of an object of columns."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    parts = list(value.values())
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        return (dict(zip(value["columns"], row, strict=False)) for row in value["data"])
    wrapped = [part for part in parts if isinstance(part, list) and part and type(part[0]) is dict]
    if len(wrapped) == 1:
        return wrapped[0]
    if parts and all(isinstance(part, list) and len(part) == len(parts[0]) for part in parts):
        return (dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True))
    if parts and all(isinstance(part, dict) for part in parts):
        if not all(key.isdigit() for key in parts[0]):
            return parts
        return ({column: value[column].get(row) for column in value} for row in parts[0])
    return [value]


def object_table(thing: Any, name: str) -> Table:
    """A DataFrame, or an iterable of texts, (text, label) pairs or dicts."""
    if hasattr(thing, "itertuples"):
        cells = thing.astype(object).where(thing.notna(), None)
        rows = cells.itertuples(index=False, name=None)
        numbered = list(thing.columns) == list(range(thing.shape[1]))
        return named_table(range(1, thing.shape[1] + 1) if numbered else thing.columns, rows)
    if isinstance(thing, Mapping):
        return record_table(_records_in(dict(thing)), name)
    if isinstance(thing, bytes) or not isinstance(thing, Iterable):
        raise UsageError(
            f"Cannot read documents from {type(thing).__name__}. Give a path, a DataFrame, or an "
            "iterable of texts, (text, label) pairs or dicts."
        )
    return record_table(thing, name, pairs=True)


def record_table(records: Iterable[Any], name: str, pairs: bool = False) -> Table:
    """The first record sets the shape. With `pairs`, two values are a text and its label."""
    rest = iter(records)
    sample = list(islice(rest, SAMPLE_ROWS))
    records = chain(sample, rest)
    if not sample:
        return named_table([], [])
    first = sample[0]
    if isinstance(first, Mapping):
        keys = list({key: None for one in sample if isinstance(one, Mapping) for key in one})
        rows = (list(map(one.get, keys)) for one in _all_of(Mapping, records, name))
        return named_table(keys, rows)
    if isinstance(first, tuple | list):
        names: Iterable[object] = range(1, len(first) + 1)
        if pairs and len(first) == 2:
            names = ["text", "label"]
        return named_table(getattr(first, "_fields", names), _all_of((tuple, list), records, name))
    return named_table(["text"], zip(_all_of(str, records, name)))


def _all_of(kind: Any, records: Iterable[Any], name: str) -> Iterator[Any]:
    for number, record in enumerate(records, 1):
        if not isinstance(record, kind):
            raise TcfsError(
                f"Item {number} of {name} is of type {type(record).__name__}. Give only texts, "
                "only (text, label) pairs, or only objects with named fields."
            )
        yield record

"""How a source is read. The options are plain data, so that the index can keep them as JSON."""

import codecs
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from tcfs.corpus.decoding import read_lines
from tcfs.corpus.names import keyword, tidy
from tcfs.errors import UsageError

Column = str | int  # a name, or a number from 1
Pairs = tuple[tuple[str, str], ...]

RESERVED_FIELDS = ("content", "filename", "classname")

_ID_AND_NAME = re.compile(r"(\S+?)\s*[\s,，:：=;]\s*(.+)")


@dataclass(frozen=True)
class ReadOptions:
    """The reading options of `build`.

    A lone value or a list may stand for a tuple. `class_names` also takes a path or a mapping,
    and `set` a mapping or FIELD=VALUE strings.
    """

    encoding: str | None = None
    html: bool = False
    strip: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    label_pattern: str | None = None
    class_names: Pairs = ()
    text_column: tuple[Column, ...] = ()
    label_column: Column | None = None
    label_separator: str | None = None
    id_column: Column | None = None
    keep: tuple[Column, ...] = ()
    sheet: str | int | None = None
    no_header: bool = False
    set: Pairs = ()

    def __post_init__(self) -> None:
        normalised = {
            "encoding": _codec(self.encoding) if self.encoding else None,
            "html": bool(self.html),
            "strip": tuple(_regex("--strip", pattern) for pattern in _several(self.strip)),
            "exclude": tuple(map(str, _several(self.exclude))),
            "label_pattern": self.label_pattern and _regex("--label-pattern", self.label_pattern),
            "class_names": _class_names(self.class_names),
            "text_column": _several(self.text_column),
            "keep": _several(self.keep),
            "no_header": bool(self.no_header),
            "set": _settings(self.set),
        }
        for name, value in normalised.items():
            object.__setattr__(self, name, value)
        for column in self.keep:
            field_name(str(column))

    def fixed_fields(self) -> dict[str, tuple[str, ...]]:
        """The fields that --set gives to every document."""
        pairs = dict.fromkeys(self.set)
        return {field: tuple(v for f, v in pairs if f == field) for field, _ in pairs}


def field_name(column: str) -> str:
    """The field that keeps a column, spelt so that a query can name it."""
    name = re.sub(r"\W+", "_", tidy(column)).strip("_")
    if not name:
        raise UsageError(f'"{column}" cannot name a field. Use letters, digits and underscores.')
    if name in RESERVED_FIELDS:
        raise UsageError(f'The field name "{name}" is reserved. Use another in --keep or --set.')
    return name


def _several(value: Any) -> tuple[Any, ...]:
    if value is None:
        return ()
    return tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else (value,)


def _codec(encoding: str) -> str:
    try:
        "".encode(encoding)  # also refuses codecs that are not for text, such as hex
    except (LookupError, ValueError):
        raise UsageError(
            f'There is no encoding "{encoding}". Give --encoding a name such as utf-8, gb18030, '
            "big5 or cp1252."
        ) from None
    name = codecs.lookup(encoding).name
    # Files said to be GB2312 or GBK nearly always hold a few characters of their superset.
    return "gb18030" if name in ("gb2312", "gbk") else name


def _regex(option: str, pattern: str | re.Pattern[str]) -> str:
    try:
        return re.compile(pattern).pattern
    except (re.error, TypeError) as error:
        raise UsageError(f'{option} "{pattern}" is not a regular expression: {error}.') from None


def _settings(given: Any) -> Pairs:
    pairs = []
    for setting in given.items() if isinstance(given, Mapping) else _several(given):
        field, value = setting.partition("=")[::2] if isinstance(setting, str) else setting
        field = tidy(field)
        if field_name(field) != field or not keyword(value):
            raise UsageError(
                f'--set "{setting}" is not FIELD=VALUE with a field of letters, digits and '
                "underscores. An example: --set year=2024"
            )
        pairs.append((field, keyword(value)))
    return tuple(pairs)


def _class_names(given: Any) -> Pairs:
    if isinstance(given, str | os.PathLike):
        if not (lines := read_lines(given)):
            raise UsageError(
                f"{given} is empty. Give --class-names a file with a name on each line."
            )
        given = _parse_class_names(lines)
    items = list(given.items() if isinstance(given, Mapping) else given or ())
    pairs = enumerate(items) if all(isinstance(item, str) for item in items) else items
    return tuple((keyword(class_id), tidy(name)) for class_id, name in pairs)


def _parse_class_names(lines: list[str]) -> list[tuple[str, str]] | list[str]:
    """Pairs of id and name, or else the lines as they are, each a name."""
    pairs = [(match[1], match[2]) for match in map(_ID_AND_NAME.fullmatch, lines) if match]
    if len(pairs) < len(lines):
        return lines
    if all(name.isdigit() and not class_id.isdigit() for class_id, name in pairs):
        return [(class_id, name) for name, class_id in pairs]
    # "World News" is one name, and "C000007 汽车" is a pair.
    are_phrases = all(re.fullmatch(r"[A-Za-z &-]+", line) for line in lines)
    return lines if are_phrases else pairs

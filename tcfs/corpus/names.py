"""Labels, field values and file names in the one form that the index stores."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence, Set

_SURROGATE = re.compile("[\ud800-\udfff]")
_WHOLE_NUMBER = re.compile(r"(-?\d+)\.0+")
_MISSING = ("None", "nan", "NaT", "<NA>")  # how Python, NumPy and pandas print an absent value


def without_surrogates(text: str) -> str:
    return _SURROGATE.sub("\ufffd", text)


def cell_text(cell: object) -> str:
    """A cell of any type as text: empty if missing, and 1.0 as 1."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, list | tuple):
        return "\n".join(map(cell_text, cell))
    if isinstance(cell, bytes):
        return cell.decode("utf-8", "replace")
    text = str(cell)
    return "" if text in _MISSING else text


def tidy(cell: object) -> str:
    """A cell as a name: stripped, with no NUL, byte-order mark or lone surrogate."""
    return without_surrogates(cell_text(cell)).replace("\0", "").replace("\ufeff", "").strip()


def keyword(cell: object) -> str:
    """A label or field value. Spreadsheets and pandas write the class 1 as 1.0."""
    name = tidy(cell)
    whole = _WHOLE_NUMBER.fullmatch(name)
    return whole[1] if whole else name


def keywords(cell: object, separator: str | None = None) -> tuple[str, ...]:
    """The distinct labels or values in a cell, which may be a list, a set or an array."""
    parts: Iterable[object] = [cell]
    if isinstance(cell, Iterable) and not isinstance(cell, str | bytes):
        parts = sorted(cell, key=str) if isinstance(cell, Set) else cell
    if separator:
        parts = [piece for part in parts for piece in cell_text(part).split(separator)]
    return tuple(dict.fromkeys(filter(None, map(keyword, parts))))


def class_labels(
    cell: object, class_names: Mapping[str, str], separator: str | None = None
) -> tuple[str, ...]:
    return tuple(dict.fromkeys(class_names.get(one, one) for one in keywords(cell, separator)))


def legible(name: str) -> str:
    """A file name without the surrogates that stand for bytes which are not UTF-8.

    Such names come from unpacking a Chinese Windows archive on another system.
    """
    if name.isascii() or not _SURROGATE.search(name):
        return name
    return decode_name(os.fsencode(name))


def decode_name(name: bytes) -> str:
    """A file name whose encoding is not recorded. One name is too short to guess from."""
    return name.decode("utf-8" if is_utf8(name) else "gb18030", "backslashreplace")


def is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True


def listed(names: Sequence[str], shown: int = 5) -> str:
    """The first few names, for a one-line message."""
    rest = f" and {len(names) - shown:,} more" if len(names) > shown else ""
    return ", ".join(" ".join(name.split()) for name in names[:shown]) + rest

"""Bytes to text. chardet names the encoding; what comes out as garbage is refused, not retried."""

import os
import re
from functools import cache
from typing import NamedTuple

from tcfs.corpus.names import is_utf8
from tcfs.errors import TcfsError

# With Big5 or cp1252 among the candidates, real GB18030 files are misread.
CANDIDATES = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030")
FILE_WINDOW = 96  # bytes shown to the detector for each of a corpus's many files
WIDE_WINDOW = 16_384  # and for a table or a word list, where the cost is paid once

_MAGIC_BYTES = 32
_JUDGED_CHARACTERS = 128
_ENOUGH_TO_JUDGE = 24  # distinct characters beyond ASCII
_NON_ASCII_BYTE = re.compile(rb"[\x80-\xff]")
_ASCII = frozenset(map(chr, range(128)))


class Decoded(NamedTuple):
    text: str
    encoding: str
    damaged: bool


class NotText(TcfsError):
    """The bytes are a picture or other binary data."""


class WrongEncoding(TcfsError):
    """The bytes are text in an encoding other than the one given or guessed."""


def decode(data: bytes, name: str, given: str | None, window: int = FILE_WINDOW) -> Decoded:
    """The text of a file, without its byte-order mark and trailing NULs."""
    # In a short window, two stray control characters are enough to look like binary data.
    encoding = given or guess_encoding(data, window) or guess_encoding(data, WIDE_WINDOW)
    if encoding is None:
        raise NotText(f"{name} is not text. If it is, name its encoding with --encoding.")
    try:
        text, damaged = data.decode(encoding), False
    except UnicodeError:
        text, damaged = data.decode(encoding, "replace"), True
    text = text.rstrip("\0").removeprefix("\ufeff")
    # Rare characters are believed if the user named GB18030, unless the bytes are UTF-8 too.
    if damaged or (encoding == "gb18030" and not text.isascii() and (not given or is_utf8(data))):
        odd, total = _rare_characters(text) if encoding == "gb18030" else _replacements(text)
        if odd > 1 and 3 * odd > total:
            raise WrongEncoding(
                f"{name} is not {encoding} text. Name its encoding with --encoding, such as "
                "big5, cp1252 or utf-8."
            )
        damaged = damaged or odd == total == 1  # one stray byte in English text
    return Decoded(text, encoding, damaged)


def guess_encoding(data: bytes, window: int) -> str | None:
    """The detector's verdict on the bytes that can tell encodings apart. None if not text."""
    first = None if data.isascii() else _NON_ASCII_BYTE.search(data)
    if first is None and b"\0" not in data:
        return "utf-8"  # there is nothing to tell apart, and the detector is slow to say so
    import chardet

    start = first.start() if first else 0
    # The opening holds a binary format's signature. Even cuts keep UTF-16 in step.
    start = max(start - start % 2, _MAGIC_BYTES)
    unpadded = data[start : start + window].replace(b"\0\0", b"")
    return chardet.detect(
        (data[:_MAGIC_BYTES] + unpadded).rstrip(b"\0"),
        include_encodings=CANDIDATES,
        no_match_encoding="gb18030" if first else "utf-8",
        compat_names=False,
    )["encoding"]


def _replacements(text: str) -> tuple[int, int]:
    """How many of the characters beyond ASCII stand for bad bytes, and how many there are."""
    return text.count("\ufffd"), len(text) - len(text.encode("ascii", "ignore"))


def _rare_characters(text: str) -> tuple[int, int]:
    """The same count for GB18030, in which nearly any bytes are valid, but as rare characters."""
    everyday = _everyday_chinese()
    seen = set(text[:_JUDGED_CHARACTERS]) - _ASCII
    if len(seen) < _ENOUGH_TO_JUDGE or 4 * len(seen - everyday) > len(seen):
        seen = set(text[: 100 * WIDE_WINDOW]) - _ASCII  # a doubtful opening gets a full look
    return len(seen - everyday), len(seen)


@cache
def _everyday_chinese() -> frozenset[str]:
    """The punctuation and the frequent characters of GB2312 and Big5."""

    def rows(encoding: str, leads: list[int], trails: list[int]) -> str:
        pairs = (bytes((lead, trail)) for lead in leads for trail in trails)
        return "".join(pair.decode(encoding, "ignore") for pair in pairs)

    high, low = list(range(0xA1, 0xFF)), list(range(0x40, 0x7F))
    simplified = rows("gb18030", [0xA1, 0xA2, 0xA3, 0xA9, *range(0xB0, 0xD8)], high)
    return frozenset(simplified + rows("big5", list(range(0xA4, 0xC6)), low + high))


def read_lines(path: str | os.PathLike[str]) -> list[str]:
    """The stripped, non-empty lines of a stop list or dictionary, however it was saved."""
    try:
        with open(path, "rb") as file:
            text = decode(file.read(), os.fspath(path), None, WIDE_WINDOW).text
    except OSError as error:
        raise TcfsError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except (NotText, WrongEncoding) as error:
        raise TcfsError(f"{path} is not UTF-8, UTF-16 or GBK text. Save it as UTF-8.") from error
    return list(filter(None, map(str.strip, text.replace("\ufeff", "").splitlines())))

"""Bytes to text. chardet names the encoding; what comes out as garbage is refused, not retried."""

import codecs
import os
import re
from functools import cache
from typing import NamedTuple

from tcfs.errors import TcfsError

# With Big5 or cp1252 among the candidates, real GB18030 files are misread.
CANDIDATES = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030")
FILE_WINDOW = 256  # bytes shown to the detector for each of a corpus's many files
WIDE_WINDOW = 16_384  # and for a table or a word list, where the cost is paid once

_MAGIC_BYTES = 32
_JUDGED_CHARACTERS = 256
_NON_ASCII_BYTE = re.compile(rb"[\x80-\xff]")
_NON_ASCII = re.compile(r"[^\0-\x7f]")
_ASCII_RUN = re.compile(r"[\0-\x7f]+")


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
    encoding = given or guess_encoding(data, window)
    if encoding is None:
        raise NotText(f"{name} is not text.")
    try:
        text, damaged = data.decode(encoding), False
    except UnicodeError:
        text, damaged = data.decode(encoding, "replace"), True
    text = text.rstrip("\0").removeprefix("\ufeff")
    if (damaged or (encoding == "gb18030" and not given)) and _is_garbage(text, encoding):
        raise WrongEncoding(
            f"{name} is not {encoding} text. Name its encoding with --encoding, such as big5, "
            "cp1252 or utf-8."
        )
    return Decoded(text, encoding, damaged)


def guess_encoding(data: bytes, window: int) -> str | None:
    """The detector's verdict on the bytes that can tell encodings apart. None if not text."""
    import chardet

    first = None if data.isascii() else _NON_ASCII_BYTE.search(data)
    start = first.start() if first else 0
    # The opening holds a binary format's signature. An even cut keeps UTF-16 in step.
    if start > _MAGIC_BYTES:
        start -= start % 2
        sample = data[:_MAGIC_BYTES] + data[start : start + window]
    else:
        sample = data[: start + window]
    return chardet.detect(
        sample.rstrip(b"\0"),
        include_encodings=CANDIDATES,
        no_match_encoding="gb18030" if first else "utf-8",
        compat_names=False,
    )["encoding"]


def _is_garbage(text: str, encoding: str) -> bool:
    """Whether most of the first characters beyond ASCII are ones that nobody wrote."""
    first = _NON_ASCII.search(text)
    if first is None:
        return False
    sample = _ASCII_RUN.sub("", text[first.start() : first.start() + _JUDGED_CHARACTERS])
    if encoding == "gb18030":  # nearly any bytes are valid in it, but as rare characters
        odd = len(sample) - sum(map(_everyday_chinese().__contains__, sample))
    else:
        odd = sample.count("\ufffd")
    return odd > 1 and odd * 2 > len(sample)


@cache
def _everyday_chinese() -> frozenset[str]:
    """The punctuation and the frequent characters of GB2312 and Big5."""

    def rows(encoding: str, leads: list[int], trails: list[int]) -> str:
        pairs = (bytes((lead, trail)) for lead in leads for trail in trails)
        return "".join(codecs.decode(pair, encoding, "ignore") for pair in pairs)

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

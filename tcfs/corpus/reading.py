"""Entries to text. This runs once per document, on the workers, so it takes few steps."""

import os
import re
from collections.abc import Sequence
from typing import NamedTuple, cast

from tcfs import limits
from tcfs.corpus.decoding import NotText, WrongEncoding, decode
from tcfs.corpus.entries import Entry
from tcfs.corpus.markup import visible_text
from tcfs.corpus.names import without_surrogates
from tcfs.corpus.options import ReadOptions
from tcfs.errors import TcfsError

_OPEN_FLAGS = os.O_RDONLY | getattr(os, "O_BINARY", 0)
_WIDEST_CHARACTER_BYTES = 4


class Reading(NamedTuple):
    """What came of reading one entry."""

    text: str | None  # None if the entry is no document
    encoding: str  # the codec used; empty for a row
    damaged: bool  # undecodable bytes were replaced
    problem: str  # why there is no text


def read_entries(entries: Sequence[Entry], options: ReadOptions) -> list[Reading]:
    """One reading for each entry, in order."""
    new = tuple.__new__  # Reading(...) would run a Python function for every row
    readings = [
        new(Reading, (entry.content, "", False, ""))
        if entry.path is None and isinstance(entry.content, str)
        else _read_bytes(entry, options.encoding)
        for entry in entries
    ]
    if not _are_clean(
        [reading.text for reading in readings if reading.text and not reading.encoding]
    ):
        readings = list(map(_mended, readings, entries))
    if options.html or options.strip:
        unwanted = [re.compile(pattern, re.MULTILINE) for pattern in options.strip]
        return [_cleaned(reading, options.html, unwanted) for reading in readings]
    return readings


def check_size(filename: str, size: int) -> None:
    """Refuse, unread, a file of more bytes than the longest document can take."""
    if size > limits.DOCUMENT_CHARACTERS * _WIDEST_CHARACTER_BYTES:
        raise _too_long(filename)


def _too_long(filename: str) -> TcfsError:
    return TcfsError(
        f"{filename} is longer than the limit of {limits.DOCUMENT_CHARACTERS:,} characters for a "
        "document. Split it, or leave it out with --exclude."
    )


def _are_clean(texts: list[str]) -> bool:
    """One look at a whole batch of rows, which spares a look at each."""
    joined = "".join(texts)
    if "\ufeff" in joined or "\0" in joined or len(joined) > limits.DOCUMENT_CHARACTERS:
        return False
    try:
        joined.encode("utf-16-le")
    except UnicodeEncodeError:
        return False
    return True


def _mended(reading: Reading, entry: Entry) -> Reading:
    """A row without a byte-order mark, trailing NULs, or the surrogates that mark bad bytes."""
    if reading.text is None or reading.encoding:
        return reading
    if len(reading.text) > limits.DOCUMENT_CHARACTERS:
        raise _too_long(entry.filename)
    text = without_surrogates(reading.text)
    return Reading(text.rstrip("\0").removeprefix("\ufeff"), "", text != reading.text, "")


def _read_bytes(entry: Entry, encoding: str | None) -> Reading:
    data = cast(bytes, entry.content) if entry.path is None else _file_bytes(entry.path, entry)
    try:
        text, encoding, damaged = decode(data, entry.filename, encoding)
    except NotText:
        return Reading(None, "", False, "not text")
    except WrongEncoding as error:
        return Reading(None, "", False, str(error))
    if len(text) > limits.DOCUMENT_CHARACTERS:
        raise _too_long(entry.filename)
    return Reading(text, encoding, damaged, "")


def _file_bytes(path: str, entry: Entry) -> bytes:
    check_size(entry.filename, entry.size)
    try:
        descriptor = os.open(path, _OPEN_FLAGS)
        try:
            # Getting exactly the listed size, when more was asked for, shows the end in one call.
            data = os.read(descriptor, entry.size + 1)
            if len(data) != entry.size:
                check_size(entry.filename, os.fstat(descriptor).st_size)
                with open(descriptor, "rb", closefd=False) as rest:
                    data += rest.read()
            return data
        finally:
            os.close(descriptor)
    except OSError as error:
        raise TcfsError(
            f"Cannot read {entry.filename}: {error.strerror}. Make it readable, or leave it out "
            "with --exclude."
        ) from error


def _cleaned(reading: Reading, html: bool, unwanted: list[re.Pattern[str]]) -> Reading:
    if reading.text is None:
        return reading
    text = visible_text(reading.text) if html else reading.text
    for pattern in unwanted:
        text = pattern.sub("", text)
    return reading._replace(text=text)

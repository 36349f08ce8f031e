"""Number the distinct terms in order of first appearance, with no Python string for any of them.

An open-addressing hash table of term numbers. A term of up to three characters is its own key,
21 bits a character; a longer one has a negative hash for a key and is compared byte by byte.
"""

from typing import NamedTuple

import numpy as np

from tcfs.analysis.characters import LAST_POINT
from tcfs.analysis.spans import Spans, Text
from tcfs.arrays import Array
from tcfs.arrays.kernels import kernel, step
from tcfs.arrays.strings import Strings, compare
from tcfs.limits import TERM_CHARACTERS

PACKED_LENGTH = 3
SPREAD = 0x1E3779B97F4A7C15
LONGEST_TERM_BYTES = 4 * TERM_CHARACTERS + 1
REPLACEMENT = 0xFFFD


class Table(NamedTuple):
    slots: Array  # term number + 1, or 0; at most half full
    keys: Array  # by term
    offsets: Array  # of each term in `data`
    data: Array  # NUL-ended UTF-8
    size: Array  # one element: the terms so far

    @classmethod
    def with_room(cls, terms: int) -> "Table":
        return cls(
            np.zeros(2 * terms, np.uint32),
            np.empty(terms, np.int64),
            np.zeros(terms + 1, np.int64),
            np.empty(16 * terms + LONGEST_TERM_BYTES, np.uint8),
            np.zeros(1, np.int64),
        )


class Lexicon:
    def __init__(self, lower: Array) -> None:
        self._lower = lower
        self._table = Table.with_room(64)

    def number(self, text: Text, spans: Spans, breaks: Array) -> Array:
        """The stream of these tokens: term number << 1 | break."""
        stream = np.empty(len(spans.starts), np.uint32)
        done = 0
        while True:
            done = _intern(text, self._lower, spans, breaks, self._table, stream, done)
            if done == len(stream):
                return stream
            self._grow()

    def terms(self) -> Strings:
        offsets = self._table.offsets[: self._table.size[0] + 1]
        return Strings(self._table.data[: offsets[-1]], offsets)

    def _grow(self) -> None:
        old, self._table = self._table, Table.with_room(4 * len(self._table.keys))
        for source, target in zip(old[1:], self._table[1:], strict=True):
            target[: len(source)] = source
        _rehash(self._table)


@kernel
def _intern(
    text: Text, lower: Array, spans: Spans, breaks: Array, table: Table, stream: Array, first: int
) -> int:
    """Fill the stream from `first` until it ends or the table is full; return how far it got."""
    slots, keys, offsets, data, size = table
    for token in range(first, len(stream)):
        start, end, tail = spans.starts[token], spans.ends[token], offsets[size[0]]
        if size[0] == len(keys) or tail + LONGEST_TERM_BYTES > len(data):
            return token
        key = key_of(text, lower, start, end)
        if key < 0:
            encode(text, lower, start, end, data, tail)
        slot = home_slot(slots, key)
        while slots[slot]:
            term = slots[slot] - np.uint32(1)
            if keys[term] == key and (key > 0 or not compare(data, offsets[term], data, tail)):
                break
            slot = next_slot(slots, slot)
        if not slots[slot]:
            keys[size[0]] = key
            size[0] += 1
            slots[slot], offsets[size[0]] = size[0], encode(text, lower, start, end, data, tail)
        stream[token] = (slots[slot] - 1) << 1 | breaks[token]
    return len(stream)


@kernel
def _rehash(table: Table) -> None:
    for term in range(table.size[0]):
        slot = home_slot(table.slots, table.keys[term])
        while table.slots[slot]:
            slot = next_slot(table.slots, slot)
        table.slots[slot] = term + 1


@step
def home_slot(slots: Array, key: int) -> np.uint64:
    return np.uint64((key ^ key >> 29) * SPREAD >> 32 & len(slots) - 1)


@step
def next_slot(slots: Array, slot: np.uint64) -> np.uint64:
    return np.uint64(np.int64(slot) + 1 & len(slots) - 1)


@step
def lowered(text: Text, lower: Array, at: int) -> int:
    point = text.points[np.uint64(at)]
    return lower[point] if point <= LAST_POINT else point


@step
def key_of(text: Text, lower: Array, start: int, end: int) -> int:
    key = 0
    if end - start <= PACKED_LENGTH:
        for place in range(PACKED_LENGTH):  # a fixed count, so that no branch hangs on the length
            key = key << 21 | lowered(text, lower, min(start + place, end - 1))
        return key >> 21 * (PACKED_LENGTH - (end - start))
    for at in range(start, end):
        key = (key ^ key >> 31 ^ lowered(text, lower, at)) * SPREAD
    return key | -(2**62) * 2


@step
def encode(text: Text, lower: Array, start: int, end: int, data: Array, tail: int) -> int:
    """Write the term at `tail` as UTF-8 and a NUL; return where it ends."""
    for at in range(start, end):
        point = lowered(text, lower, at)
        if 0xD800 <= point <= 0xDFFF:
            point = REPLACEMENT
        more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000)
        data[tail] = (0xFF80 >> more if more else 0) | point >> 6 * more
        for byte in range(1, more + 1):
            data[tail + byte] = 0x80 | point >> 6 * (more - byte) & 0x3F
        tail += more + 1
    data[tail] = 0
    return tail + 1

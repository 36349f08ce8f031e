"""Postings: for each term, the documents that hold it and how often.

A segment stores three bytes a posting: the document in 16 bits and the frequency in 8. A frequency
above 255 repeats the document, and the entries add up.
"""

from typing import NamedTuple

import numpy as np

from tcfs.analysis import Tokens
from tcfs.arrays import Array
from tcfs.arrays.kernels import kernel, step
from tcfs.arrays.ranges import are_offsets, offsets_of, take_ranges

SEGMENT_DOCUMENTS = 1 << 16
FULL = 0xFF


class Postings(NamedTuple):
    """Lists for some terms, perhaps with gaps between. Documents are numbered across segments."""

    starts: Array
    ends: Array
    documents: Array  # uint32, ascending within a list
    frequencies: Array  # uint32

    @classmethod
    def with_room(cls, sizes: Array) -> "Postings":
        offsets = offsets_of(sizes)
        documents, frequencies = np.empty((2, offsets[-1]), np.uint32)
        return cls(offsets[:-1], offsets[:-1].copy(), documents, frequencies)

    @classmethod
    def single(cls, documents: Array, frequencies: Array) -> "Postings":
        bounds = np.array([0, len(documents)])
        return cls(bounds[:1], bounds[1:], documents.astype("u4"), frequencies.astype("u4"))

    @property
    def sizes(self) -> Array:
        return self.ends - self.starts

    def take(self, lists: Array) -> "Postings":
        return self._replace(starts=self.starts[lists], ends=self.ends[lists])

    def compact(self) -> tuple[Array, Array, Array]:
        """Frequencies, documents and offsets with no gaps: a matrix in compressed columns."""
        offsets = offsets_of(self.sizes)
        if (offsets[:-1] == self.starts).all():
            return self.frequencies[: offsets[-1]], self.documents[: offsets[-1]], offsets
        frequencies, _ = take_ranges(self.frequencies, self.starts, self.ends)
        return frequencies, take_ranges(self.documents, self.starts, self.ends)[0], offsets


class PackedPostings(NamedTuple):
    posting_offsets: Array  # by the segment's term number
    posting_documents: Array
    posting_frequencies: Array

    @classmethod
    def invert(cls, tokens: Tokens) -> "PackedPostings":
        terms = len(tokens.terms)
        cursors = np.zeros(2 * terms, np.uint32)
        _invert(tokens.stream, tokens.offsets, cursors, np.empty(0, "u2"), np.empty(0, "u1"))
        offsets = offsets_of(cursors[::2]).astype(np.uint32)
        cursors[::2], cursors[1::2] = offsets[:-1], 0
        documents, frequencies = np.empty(offsets[-1], "u2"), np.empty(offsets[-1], "u1")
        _invert(tokens.stream, tokens.offsets, cursors, documents, frequencies)
        return cls(offsets, documents, frequencies)

    def is_sound(self, documents: int, terms: int) -> bool:
        offsets, listed, frequencies = self
        return (
            len(offsets) == terms + 1
            and len(listed) == len(frequencies)
            and are_offsets(offsets, len(listed))
            and listed.max(initial=0) < documents
        )


@kernel
def _invert(
    stream: Array, offsets: Array, cursors: Array, documents: Array, frequencies: Array
) -> None:
    """Advance each term's cursor once a posting, and write the postings if there is room.

    `cursors` pairs each cursor with the term's latest posting, as (document + 1) << 8 | frequency.
    """
    for document in range(len(offsets) - 1):
        for at in range(offsets[document], offsets[document + 1]):
            pair = np.uint64(stream[np.uint64(at)] & ~1)
            latest = cursors[pair + np.uint64(1)]
            is_new = (latest >> 8 != document + 1) | (latest & FULL == FULL)
            latest = ((document + 1) << 8 if is_new else latest) + 1
            cursor = cursors[pair] + is_new
            cursors[pair], cursors[pair + np.uint64(1)] = cursor, latest
            if len(documents):
                documents[np.uint64(cursor - 1)] = document
                frequencies[np.uint64(cursor - 1)] = latest & FULL


@step
def seek(term_map: Array, low: int, term: int) -> int:
    """The first place from `low` whose term is not below this one. It is often `low` itself."""
    high = low if low < len(term_map) and term_map[np.uint64(low)] >= term else len(term_map)
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if term_map[np.uint64(middle)] < term else (low, middle)
    return low


@kernel
def measure(terms: Array, term_map: Array, packed: PackedPostings, sizes: Array) -> None:
    """Add the room that one segment's lists for these ascending terms need."""
    local = 0
    for wanted in range(len(terms)):
        local = seek(term_map, local, terms[wanted])
        if local < len(term_map) and term_map[local] == terms[wanted]:
            sizes[wanted] += packed.posting_offsets[local + 1] - packed.posting_offsets[local]
            local += 1


@kernel
def gather(
    terms: Array, term_map: Array, packed: PackedPostings, first: int, mask: Array, lists: Postings
) -> None:
    """Append the marked documents of one segment, whose first document is `first`, to the lists."""
    offsets, documents, frequencies = packed
    local = 0
    for wanted in range(len(terms)):
        local = seek(term_map, local, terms[wanted])
        if local < len(term_map) and term_map[local] == terms[wanted]:
            at, last = np.int64(offsets[local]), np.int64(offsets[local + 1])
            end = lists.ends[wanted]
            while at < last:
                document, frequency = documents[np.uint64(at)], np.int64(frequencies[np.uint64(at)])
                at += 1
                while frequency >= FULL and at < last and documents[at] == document:
                    frequency, at = frequency + frequencies[at], at + 1
                lists.documents[np.uint64(end)] = first + document
                lists.frequencies[np.uint64(end)] = frequency
                end += mask[np.uint64(first + document)]
            lists.ends[wanted] = end
            local += 1

"""Segments read as one: documents numbered across them, terms numbered by a shared vocabulary."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from tcfs.arrays import Array
from tcfs.arrays.ranges import offsets_of, split_by_weight
from tcfs.arrays.strings import Strings
from tcfs.index.postings import Postings, gather, measure
from tcfs.index.segment import Segment
from tcfs.index.streams import unpack

BATCH_TOKENS = 1 << 20


class Collection:
    def __init__(self, vocabulary: Strings, segments: Sequence[Segment]) -> None:
        self.vocabulary = vocabulary
        self.segments = segments
        self.firsts = offsets_of([len(segment) for segment in segments])

    def __len__(self) -> int:
        return int(self.firsts[-1])

    @cached_property
    def everything(self) -> Array:
        return np.ones(len(self), bool)

    @cached_property
    def lengths(self) -> Array:
        """Each document's tokens."""
        parts = [np.diff(segment.arrays["token_offsets"]) for segment in self.segments]
        return np.concatenate([np.empty(0, np.int64), *parts])

    @cached_property
    def list_sizes(self) -> Array:
        """The room that each term's postings need."""
        return self._measure(np.arange(len(self.vocabulary)), self.segments)

    def postings(self, terms: Array, mask: Array | None = None) -> Postings:
        """The lists of these ascending terms, within the marked documents."""
        terms = terms.astype(np.int64, copy=False)
        spans = list(zip(self.segments, self.firsts, self.firsts[1:], strict=False))
        if mask is None:
            mask = self.everything
        else:
            spans = [(segment, a, b) for segment, a, b in spans if mask[a:b].any()]
        lists = Postings.with_room(self._measure(terms, [segment for segment, _, _ in spans]))
        for segment, first, _ in spans:
            gather(terms, segment.term_map, segment.postings, first, mask, lists)
        return lists

    def streams(self, documents: Array) -> tuple[Array, Array]:
        """These ascending documents' tokens, as term << 1 | break, and their offsets."""
        offsets = offsets_of(self.lengths[documents])
        stream = np.empty(offsets[-1], np.uint32)
        for segment, done, local in self._by_segment(documents):
            unpack(segment.streams, segment.term_map, local, stream[offsets[done] :])
        return stream, offsets

    def stream_batches(self, documents: Array) -> Iterator[tuple[Array, Array, Array]]:
        """The same in pieces of bounded size, each with its documents first."""
        for batch in split_by_weight(self.lengths[documents], BATCH_TOKENS):
            yield documents[batch], *self.streams(documents[batch])

    def texts(self, documents: Array) -> Iterator[str]:
        """The text of these ascending documents."""
        for segment, _, local in self._by_segment(documents):
            yield from segment.texts(local.tolist())

    def _by_segment(self, documents: Array) -> Iterator[tuple[Segment, int, Array]]:
        bounds = np.searchsorted(documents, self.firsts).tolist()
        for segment, first, a, b in zip(
            self.segments, self.firsts, bounds, bounds[1:], strict=False
        ):
            if a < b:
                yield segment, a, documents[a:b].astype(np.int64) - first

    def _measure(self, terms: Array, segments: Sequence[Segment]) -> Array:
        sizes = np.zeros(len(terms), np.int64)
        for segment in segments:
            measure(terms, segment.term_map, segment.postings, sizes)
        return sizes

"""Tokens as stretches of an array of code points, and which of them become terms."""

from typing import Any, NamedTuple

import numpy as np

from tcfs.analysis.characters import DIGIT, LAST_POINT, SPACE
from tcfs.arrays import Array
from tcfs.arrays.kernels import kernel, step
from tcfs.limits import TERM_CHARACTERS


class Text(NamedTuple):
    points: Array  # the code points of several documents, end to end
    bounds: Array  # offsets of the documents in `points`
    kinds: Array  # by code point


class Spans(NamedTuple):
    starts: Array
    ends: Array
    offsets: Array  # of the documents in `starts` and `ends`


@step
def point_at(text: Text, at: int) -> Any:
    """The code point, as an index into the character tables."""
    return min(text.points[np.uint64(at)], np.uint32(LAST_POINT))


@step
def kind_at(text: Text, at: int) -> int:
    return text.kinds[point_at(text, at)]


@step
def run_end(text: Text, at: int, end: int, lowest: int, highest: int) -> int:
    """Where the run of characters of these kinds ends."""
    while at < end and lowest <= kind_at(text, at) <= highest:
        at += 1
    return at


@step
def emit(spans: Spans, count: int, start: int, end: int) -> int:
    """Add a token. Those that do not fit are still counted, so the caller can make room."""
    if count < len(spans.starts):
        spans.starts[np.uint64(count)] = start
        spans.ends[np.uint64(count)] = end
    return count + 1


@kernel
def keep_terms(text: Text, spans: Spans, breaks: Array) -> int:
    """Drop, in place, the tokens with no letter or digit. Mark each term that a phrase may not
    continue into: a document's first, and any after punctuation or a line end."""
    kept = token = 0
    for document in range(1, len(spans.offsets)):
        broken = True
        while token < spans.offsets[document]:
            start, end = spans.starts[token], spans.ends[token]
            if run_end(text, start, end, 0, DIGIT - 1) < end:
                breaks[kept] = broken
                kept = emit(spans, kept, start, min(end, start + TERM_CHARACTERS))
                broken = False
            elif kind_at(text, start) != SPACE:
                broken = True
            token += 1
        spans.offsets[document] = kept
    return kept

"""Many documents as one stream of term numbers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tcfs.analysis.analyzer import Analyzer
from tcfs.analysis.characters import characters
from tcfs.analysis.lexicon import Lexicon
from tcfs.arrays import Array
from tcfs.arrays.kernels import kernel
from tcfs.arrays.ranges import offsets_of
from tcfs.arrays.strings import Strings


class Tokens(NamedTuple):
    """Analysed documents."""

    terms: Strings  # distinct and sorted
    stream: Array  # term number << 1 | break, for each token
    offsets: Array  # of the documents in the stream


class Tokenizer:
    """Collects the tokens of texts that arrive a few at a time."""

    def __init__(self, analyzer: Analyzer) -> None:
        self._analyzer = analyzer
        self._lexicon = Lexicon(characters().lower)
        self._streams = [np.empty(0, np.uint32)]
        self._lengths = [np.empty(0, np.int64)]

    def add(self, texts: Sequence[str]) -> None:
        text, spans, breaks = self._analyzer.terms(texts)
        self._streams.append(self._lexicon.number(text, spans, breaks))
        self._lengths.append(np.diff(spans.offsets))

    def finish(self) -> Tokens:
        words = self._lexicon.terms()
        if self._analyzer.stem:
            words = Strings.of(self._analyzer.stemmed(words.tolist()))
        terms, numbers = words.sorted_unique()
        offsets = offsets_of(np.concatenate(self._lengths))
        return Tokens(terms, renumber(self._streams, numbers), offsets)


def renumber(streams: Sequence[Array], numbers: Array) -> Array:
    """The streams end to end, with each term's number replaced by its entry in `numbers`."""
    stream = np.empty(sum(map(len, streams)), np.uint32)
    parts = np.split(stream, np.cumsum([len(part) for part in streams[:-1]], dtype=int))
    for old, new in zip(streams, parts, strict=True):
        _renumber(old, numbers, new)
    return stream


@kernel
def _renumber(old: Array, numbers: Array, new: Array) -> None:
    for token in range(len(old)):
        new[token] = numbers[old[token] >> 1] << 1 | old[token] & 1

"""Views of texts or counts held in memory, for a model or scikit-learn, which have no index."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tcfs.analysis import Analyzer, Tokenizer, Tokens
from tcfs.arrays import Array
from tcfs.arrays.ranges import offsets_of, split_by_weight
from tcfs.arrays.strings import Strings, merge_sorted
from tcfs.arrays.threads import cores, map_threads
from tcfs.errors import TcfsError
from tcfs.index.collection import Collection
from tcfs.index.keywords import Keywords
from tcfs.index.postings import SEGMENT_DOCUMENTS
from tcfs.index.segment import Segment, index_tokens
from tcfs.index.view import View
from tcfs.index.vocabulary import describe_terms
from tcfs.limits import DOCUMENT_CHARACTERS

STEP_CHARACTERS = 1 << 18
SEGMENT_CHARACTERS = 1 << 24


def view_of_texts(analyzer: Analyzer, texts: Sequence[str], labels: Keywords) -> View:
    lengths = np.fromiter(map(len, texts), np.int64, len(texts))
    if lengths.max(initial=0) > DOCUMENT_CHARACTERS:
        raise TcfsError(f"A text is longer than {DOCUMENT_CHARACTERS:,} characters. Split it.")
    share = min(max(int(lengths.sum()) // cores() + 1, STEP_CHARACTERS), SEGMENT_CHARACTERS)
    # The floor on each weight keeps a segment within its limit of documents.
    batches = split_by_weight(lengths.clip(min=share // (SEGMENT_DOCUMENTS - 2) + 1), share)

    def tokenize(batch: slice) -> Tokens:
        tokenizer, own = Tokenizer(analyzer), texts[batch]
        for step in split_by_weight(lengths[batch], STEP_CHARACTERS):
            tokenizer.add(own[step])
        return tokenizer.finish()

    return _view(analyzer, tokenize, batches, labels)


def view_of_matrix(counts: Any, labels: Keywords) -> View:
    """Each column becomes a term named by its number. Fractions count as the next whole number."""
    rows, width = counts.tocsr(), len(str(counts.shape[1]))
    terms = Strings.of(f"{column:0{width}}" for column in range(counts.shape[1]))

    def tokenize(batch: slice) -> Tokens:
        part = rows[batch]
        repeats = np.ceil(part.data).astype(np.int64)
        stream = np.repeat(part.indices.astype(np.uint32) << 1, repeats)
        return Tokens(terms, stream, offsets_of(repeats)[part.indptr])

    batches = split_by_weight(np.ones(rows.shape[0], int), SEGMENT_DOCUMENTS)
    return _view(Analyzer(), tokenize, batches, labels)


def _view(
    analyzer: Analyzer, tokenize: Callable[[slice], Tokens], batches: list[slice], labels: Keywords
) -> View:
    def index(batch: slice) -> tuple[Strings, dict[str, Array]]:
        tokens = tokenize(batch)
        return tokens.terms, index_tokens(tokens)

    terms, arrays = zip(*map_threads(index, batches), strict=True)
    vocabulary, maps = merge_sorted(terms)
    segments = [Segment(*each, None) for each in zip(arrays, maps, strict=True)]
    return View(Collection(vocabulary, segments), analyzer, describe_terms(vocabulary), labels)

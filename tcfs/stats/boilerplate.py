"""Passages that recur word for word in one class, such as a disclaimer or a catalogue header.

Every clause (the terms between two breaks) is hashed and counted as if it were a term. The most
telling ones are then widened to all the text that their occurrences have in common.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Prefix

from tcfs.arrays import Array
from tcfs.arrays.ranges import offsets_of
from tcfs.index.counts import count
from tcfs.index.postings import Postings
from tcfs.index.view import View
from tcfs.search.patterns import Run, locate
from tcfs.stats.contingency import Contingency

LEAST_DOCUMENTS = 5
LONG_CLAUSE = 4  # terms; a shorter one recurs by chance, so it must be far commoner
LEAST_SHARE_LONG, LEAST_SHARE_SHORT = 0.02, 0.2
LEAST_LIFT = 3
CANDIDATES, EXAMPLES, MOST_CHARACTERS = 60, 30, 200
SPREAD = np.uint64(0x9E3779B97F4A7C15)


class Passage(NamedTuple):
    text: str
    label: str
    documents: Array
    rate: float
    rate_elsewhere: float

    @property
    def expression(self) -> str:
        return r"\s*".join(map(re.escape, self.text.split()))


def find_boilerplate(view: View, most: int = 10) -> list[Passage]:
    passages: list[Passage] = []
    for table, row, documents, sequence in _telling_clauses(view):
        text = _widened(view, Run(sequence, unbroken=True), documents)
        if text and not any(text in other.text or other.text in text for other in passages):
            label = view.classes[int(table.labels)]
            passages.append(Passage(text, label, documents, table.tpr[row], table.fpr[row]))
        if len(passages) == most:
            break
    return passages


def _telling_clauses(view: View) -> Iterator[tuple[Contingency, int, Array, tuple[int, ...]]]:
    batches = view.collection.stream_batches(np.flatnonzero(view.labels.sizes))
    found = [_clauses(*batch) for batch in batches]
    hashes, holders, starts, lengths = map(np.concatenate, zip(*found, strict=True))
    distinct, uses = np.unique(hashes, return_counts=True)
    rows = np.flatnonzero(np.isin(hashes, distinct[uses >= LEAST_DOCUMENTS]))
    rows = rows[np.argsort(hashes[rows], kind="stable")]
    is_first = np.ones(len(rows), bool)  # of a clause's uses in one document
    is_first[1:] = (np.diff(hashes[rows]) != 0) | (np.diff(holders[rows]) != 0)
    rows = rows[is_first]
    sizes = np.unique(hashes[rows], return_counts=True)[1]
    bounds, documents = offsets_of(sizes), holders[rows].astype(np.uint32)
    lists = Postings(bounds[:-1], bounds[1:], documents, np.ones_like(documents))
    counts = count(lists.take, sizes, view.labels, view.collection.lengths)

    telling = []
    for label in range(counts.classes):
        table = Contingency.of_class(counts, label)
        is_long = lengths[rows[bounds[table.terms]]] >= LONG_CLAUSE
        common = table.tpr >= np.where(is_long, LEAST_SHARE_LONG, LEAST_SHARE_SHORT)
        biased = (table.tpr >= LEAST_LIFT * table.fpr) & (table.A >= LEAST_DOCUMENTS)
        telling += [(table, row) for row in np.flatnonzero(common & biased).tolist()]
    for table, row in sorted(telling, key=lambda each: -each[0].chi2[each[1]])[:CANDIDATES]:
        clause = table.terms[row]
        example = rows[bounds[clause]]
        stream, _ = view.collection.streams(holders[example : example + 1])
        sequence = stream[starts[example] : starts[example] + lengths[example]] >> 1
        yield table, row, documents[bounds[clause] : bounds[clause + 1]], tuple(sequence.tolist())


def _clauses(documents: Array, stream: Array, offsets: Array) -> tuple[Array, ...]:
    """The hash, document, start and length of each clause of two or more terms."""
    starts = np.flatnonzero(stream & 1)
    lengths = np.diff(starts, append=len(stream))
    previous = np.roll(stream, 1)
    previous[starts] = 0
    mixed = (stream.astype(np.uint64) << np.uint64(32) | previous) * SPREAD
    hashes = np.add.reduceat((mixed ^ mixed >> np.uint64(29)) * SPREAD, starts)
    rows = np.searchsorted(offsets, starts, "right") - 1
    columns = hashes, documents[rows].astype(np.int32), (starts - offsets[rows]).astype(np.int32)
    return tuple(column[lengths > 1] for column in (*columns, lengths.astype(np.int32)))


def _widened(view: View, run: Run, documents: Array) -> str:
    """The clause as most documents write it, with what nearly all have around it on that line."""
    examples = documents[:: len(documents) // EXAMPLES + 1]
    places = [(text, *spans[0]) for _, text, spans in locate(view, [run], examples) if spans]
    forms = [text[start:end] for text, start, end in places]
    if not forms:
        return ""
    clause = max(forms, key=forms.count)
    places = [place for place, form in zip(places, forms, strict=True) if form == clause]
    before = _agreed([text[max(0, a - MOST_CHARACTERS) : a][::-1] for text, a, _ in places])
    after = _agreed([text[b : b + MOST_CHARACTERS] for text, _, b in places])
    return " ".join((before[::-1] + clause + after).split())


def _agreed(texts: list[str]) -> str:
    """The longest beginning that four in five share, up to a line end and never half a clause."""
    texts, span = sorted(texts), max(1, len(texts) * 4 // 5)
    windows = zip(texts, texts[span - 1 :], strict=False)
    shared = max((one[: Prefix.similarity(one, other)] for one, other in windows), key=len)
    line, ended, _ = shared.replace("\r", "\n").partition("\n")
    return line if ended or shared in texts else re.sub(r"\w+$", "", line)

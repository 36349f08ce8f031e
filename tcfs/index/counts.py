"""Term-by-class counts of any set of documents, from the postings.

Only pairs that occur are held, class by class with terms ascending, so 2,000 classes cost no more
than their postings. A commit stores the counts of the whole index; subsets and folds make theirs
with the same code.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from tcfs.arrays import Array
from tcfs.arrays.files import narrow
from tcfs.arrays.kernels import kernel
from tcfs.arrays.ranges import offsets_of, split_by_weight, take_ranges
from tcfs.arrays.threads import map_threads
from tcfs.index.keywords import Keywords
from tcfs.index.postings import Postings

BATCH_POSTINGS = 1 << 19
TERM_OVERHEAD = 4  # a term costs about as much as this many postings


class Pairs(NamedTuple):
    """One entry for each (term, class) that occurs."""

    pair_terms: Array
    pair_docs: Array  # A
    tf_sum: Array
    tf_squares: Array
    tf_max: Array


class Totals(NamedTuple):
    """One entry for each term. With several labels a document, these are no sum of the pairs."""

    doc_freq: Array  # in labelled documents
    term_freq: Array
    unlabelled_doc_freq: Array
    unlabelled_term_freq: Array


class Counts:
    """The arrays of `Pairs` and `Totals`, with `pair_offsets`, `class_docs` and `class_tokens` by
    class, and `labelled`: the number of labelled documents and of their tokens."""

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self.arrays = arrays

    def __getitem__(self, name: str) -> Array:
        return self.arrays[name]

    @cached_property
    def documents(self) -> int:
        return int(self["labelled"][0])

    @cached_property
    def tokens(self) -> int:
        return int(self["labelled"][1])

    @cached_property
    def terms(self) -> int:
        return len(self["doc_freq"])

    @cached_property
    def classes(self) -> int:
        return len(self["class_docs"])

    @cached_property
    def occurring(self) -> Array:
        """The terms that some class has."""
        return np.flatnonzero(self["doc_freq"])

    @cached_property
    def is_multilabel(self) -> bool:
        return int(self["class_docs"].sum()) > self.documents

    @cached_property
    def label_freq(self) -> Array:
        """Each term's sum of A over the classes."""
        return np.bincount(self["pair_terms"], self["pair_docs"], self.terms)

    def pairs_of(self, label: int) -> slice:
        return slice(*self["pair_offsets"][label : label + 2].tolist())

    def find(self, term: int) -> Array:
        """For each class, the place of its pair with this term, or -1. One search runs them all."""
        terms, ends = self["pair_terms"], self["pair_offsets"][1:]
        if not len(terms):
            return np.full(len(ends), -1)
        place = self["pair_offsets"][:-1] - 1
        for bit in reversed(range(self.terms.bit_length())):
            probe = place + (1 << bit)
            place = np.where(
                (probe < ends) & (terms.take(probe, mode="clip") <= term), probe, place
            )
        return np.where((place >= self["pair_offsets"][:-1]) & (terms[place] == term), place, -1)


def count(
    lists_of: Callable[[Array], Postings],
    list_sizes: Array,
    labels: Keywords,
    lengths: Array,
    jobs: int | None = None,
) -> Counts:
    """Count every term's postings, in batches. `labels` and `lengths` are by document."""
    sizes = labels.sizes
    most_labels = int(sizes.max(initial=0))

    def count_batch(batch: slice) -> dict[str, Array]:
        lists = lists_of(np.arange(batch.start, batch.stop))
        return _count_lists(lists, batch.start, labels, most_labels)

    batches = split_by_weight(list_sizes + TERM_OVERHEAD, BATCH_POSTINGS)
    arrays = _join(map_threads(count_batch, batches, jobs))
    labelled = sizes > 0
    return Counts(
        arrays
        | {
            "class_docs": labels.totals(labelled),
            "class_tokens": labels.totals(labelled, lengths),
            "labelled": np.array([labelled.sum(), lengths[labelled].sum()], np.int64),
        }
    )


def _count_lists(lists: Postings, first: int, labels: Keywords, most: int) -> dict[str, Array]:
    classes = len(labels.names)
    room = int(np.minimum(lists.sizes * most, classes).sum())
    pairs = Pairs(*np.empty((len(Pairs._fields), room), np.int64))
    pair_classes = np.empty(room, np.int32)
    totals = Totals(*np.zeros((len(Totals._fields), len(lists.starts)), np.int64))
    latest = np.full(classes, -1)
    found = _tally(lists, first, labels.codes, labels.offsets, latest, pair_classes, pairs, totals)
    by_class = np.argsort(narrow(pair_classes[:found]), kind="stable")
    return (
        {name: narrow(column[:found]).take(by_class) for name, column in pairs._asdict().items()}
        | {name: narrow(column) for name, column in totals._asdict().items()}
        | {"pair_offsets": offsets_of(np.bincount(pair_classes[:found], minlength=classes))}
    )


def _join(batches: Sequence[dict[str, Array]]) -> dict[str, Array]:
    """Interleave the batches' pairs, so that each class's lie together."""
    if len(batches) == 1:
        return batches[0]
    offsets = np.array([batch["pair_offsets"] for batch in batches])
    bounds = offsets + offsets_of(offsets[:, -1])[:-1, None]
    starts, ends = bounds[:, :-1].T.ravel(), bounds[:, 1:].T.ravel()
    arrays = {"pair_offsets": offsets.sum(axis=0)}
    for name in (*Pairs._fields, *Totals._fields):
        joined = np.concatenate([batch.pop(name) for batch in batches])
        arrays[name] = take_ranges(joined, starts, ends)[0] if name in Pairs._fields else joined
    return arrays


@kernel
def _tally(
    lists: Postings,
    first: int,
    labels: Array,
    label_offsets: Array,
    latest: Array,
    pair_classes: Array,
    pairs: Pairs,
    totals: Totals,
) -> int:
    """Write each list's pairs, and return how many. `latest` is each class's newest pair."""
    found = 0
    for term in range(len(lists.starts)):
        earlier_pairs = found
        occurrences = unlabelled = unlabelled_occurrences = 0
        for at in range(lists.starts[term], lists.ends[term]):
            document = lists.documents[np.uint64(at)]
            frequency: Any = np.int64(lists.frequencies[np.uint64(at)])
            start, end = label_offsets[document], label_offsets[document + np.uint32(1)]
            occurrences += frequency
            if start == end:
                unlabelled += 1
                unlabelled_occurrences += frequency
            for entry in range(start, end):
                label = np.uint32(labels[np.uint64(entry)])
                if latest[label] < earlier_pairs:
                    latest[label], pair_classes[found] = found, label
                    pairs.pair_terms[found] = first + term
                    pairs.pair_docs[found] = pairs.tf_sum[found] = 0
                    pairs.tf_squares[found] = pairs.tf_max[found] = 0
                    found += 1
                pair = np.uint64(latest[label])
                pairs.pair_docs[pair] += 1
                pairs.tf_sum[pair] += frequency
                pairs.tf_squares[pair] += frequency * frequency
                pairs.tf_max[pair] = max(pairs.tf_max[pair], frequency)
        totals.doc_freq[term] = lists.ends[term] - lists.starts[term] - unlabelled
        totals.term_freq[term] = occurrences - unlabelled_occurrences
        totals.unlabelled_doc_freq[term] = unlabelled
        totals.unlabelled_term_freq[term] = unlabelled_occurrences
    return found

"""The chosen terms and their weights: all that is needed to turn a text into a vector."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from tcfs.analysis import Analyzer
from tcfs.arrays import Array
from tcfs.arrays.ranges import offsets_of
from tcfs.arrays.strings import Strings, merge_sorted
from tcfs.errors import TcfsError, UsageError
from tcfs.index.keywords import Keywords
from tcfs.index.memory import view_of_texts
from tcfs.index.view import View
from tcfs.learn.weighting import SUPERVISED, Weights
from tcfs.stats import filters
from tcfs.stats.options import Selection
from tcfs.stats.selection import best_score, require_comparison, select

ALL_TERMS = "all"
DEFAULT_TOP = 1000
NOTHING_PASSED = "No term passed, so there is nothing to learn from."


def selection_for_learning(options: dict[str, Any]) -> Selection:
    """Short words and stop words help a classifier, so nothing hides them unless asked."""
    selection = Selection.of(options, stopwords=("none",), min_length=1, combine="round-robin")
    if selection.phrases or selection.target or selection.classes:
        raise UsageError("--phrases, --target and --class shape lists to read, not vectors.")
    if selection.top is None and selection.size is not None:
        return selection.replace(top=DEFAULT_TOP)
    return selection


def asks_for_all_terms(options: dict[str, Any]) -> bool:
    """`top=0` with no measure and no threshold, so that nothing is left to select by."""
    selecting = ("method", "formula", "min_score", "min_chi2", "max_p", "fdr", "min_class_df")
    return options.get("top") == 0 and all(options.get(name) is None for name in selecting)


def selected_terms(view: View, selection: Selection) -> Array:
    """The terms of a vocabulary, best first."""
    terms = select(view, selection)[0].terms
    if not len(terms):
        raise TcfsError(f"{NOTHING_PASSED} {best_score(view, selection)}")
    return terms


def filtered_terms(view: View, selection: Selection) -> Array:
    """All the terms that pass the vocabulary filters."""
    terms = np.flatnonzero(filters.eligible(view, filters.hiding(view, selection)))
    if not len(terms):
        raise TcfsError(f"{NOTHING_PASSED} Loosen the filters.")
    return terms


def choose_terms(view: View, selection: Selection, everything: bool = False) -> Array:
    """A vocabulary in term order."""
    if everything:
        return filtered_terms(view, selection)
    require_comparison(view)
    return np.sort(selected_terms(view, selection))


class Features(NamedTuple):
    analyzer: Analyzer
    terms: Strings  # sorted; one for each column
    weights: Weights

    @classmethod
    def fit(cls, view: View, terms: Array, weighting: str, sublinear: bool) -> "Features":
        """`terms` ascend."""
        weights = Weights.fit(weighting, sublinear, view.counts).take(terms)
        if weights.name in SUPERVISED and len(view.classes) < 2:
            raise TcfsError(f"{weighting} weighs terms by class, and needs two classes. Try tfidf.")
        return cls(view.analyzer, view.vocabulary.take(terms), weights)

    def of_documents(self, view: View, terms: Array, documents: Array) -> tuple[Any, Any]:
        """The counts and the vectors of documents in the view that this was fitted to."""
        counts = view.matrix(terms, documents)
        return counts, self.weights.apply(counts, view.collection.lengths[documents])

    def of_texts(self, texts: Sequence[str]) -> tuple[Any, Any]:
        view = view_of_texts(self.analyzer, texts, Keywords.blank(len(texts)))
        _, (ours, theirs) = merge_sorted([self.terms, view.vocabulary])
        _, columns, terms = np.intersect1d(ours, theirs, assume_unique=True, return_indices=True)
        found = view.matrix(terms, view.documents)
        sizes = np.zeros(len(self.terms), np.int64)
        sizes[columns] = np.diff(found.indptr)
        bounds = offsets_of(sizes).astype(found.indptr.dtype)
        counts = sparse.csc_array((found.data, found.indices, bounds), (len(texts), len(sizes)))
        return counts, self.weights.apply(counts, view.collection.lengths)

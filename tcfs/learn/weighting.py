"""From counts to unit vectors: a function of the frequency, times a factor for each term."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tcfs.arrays import Array
from tcfs.errors import one_of
from tcfs.index.counts import Counts
from tcfs.search.matching import bm25_idf, bm25_saturation
from tcfs.stats.contingency import Contingency
from tcfs.stats.global_measures import cross_entropy, sum_over_classes, weight_of_evidence

IGM_LAMBDA = 7
SUPERVISED = ("tfgini", "tfig", "tfwet", "tfrf", "tfigm")

WEIGHTINGS: dict[str, Callable[[Counts], Array]] = {}


def weighting(factors: Callable[[Counts], Array]) -> Callable[[Counts], Array]:
    WEIGHTINGS[factors.__name__] = factors
    return factors


def _doc_freq(counts: Counts) -> Array:
    return counts["doc_freq"].astype(float).clip(min=1)


@weighting
def tfgini(counts: Counts) -> Array:
    """tf x the sum of P(class | term)^2: high for a term of one class."""
    return sum_over_classes(counts, lambda table: table.precision**2)


@weighting
def tfidf(counts: Counts) -> Array:
    """tf x ln(N / df). The default."""
    return np.log(counts.documents / _doc_freq(counts))


@weighting
def tfig(counts: Counts) -> Array:
    """tf x expected cross entropy / P(term)."""
    return sum_over_classes(counts, cross_entropy) * counts.documents / _doc_freq(counts)


@weighting
def tfwet(counts: Counts) -> Array:
    """tf x weight of evidence / P(term)."""
    return sum_over_classes(counts, weight_of_evidence) * counts.documents / _doc_freq(counts)


@weighting
def tfrf(counts: Counts) -> Array:
    """tf x the highest relevance frequency, log2(2 + A / max(1, B))."""
    ratios = np.zeros(counts.terms)
    for label in range(counts.classes):
        table = Contingency.of_class(counts, label)
        ratios[table.terms] = np.maximum(ratios[table.terms], table.A / table.B.clip(min=1))
    return np.log2(2 + ratios)


@weighting
def tfigm(counts: Counts) -> Array:
    """tf x (1 + 7 x the inverse gravity moment of the term's spread over the classes)."""
    order = np.lexsort((-counts["pair_docs"].astype(int), counts["pair_terms"]))
    terms, docs = counts["pair_terms"][order], counts["pair_docs"][order].astype(float)
    ranks = np.arange(len(terms)) - np.searchsorted(terms, terms) + 1
    highest = np.bincount(terms, docs * (ranks == 1), counts.terms)
    return 1 + IGM_LAMBDA * highest / np.bincount(terms, docs * ranks, counts.terms).clip(min=1)


@weighting
def bm25(counts: Counts) -> Array:
    """BM25's saturating, length-aware tf x its idf."""
    return bm25_idf(_doc_freq(counts), counts.documents)


@weighting
def tf(counts: Counts) -> Array:
    """The frequency alone."""
    return np.ones(counts.terms)


@weighting
def binary(counts: Counts) -> Array:
    """1 if the document holds the term."""
    return np.ones(counts.terms)


class Weights(NamedTuple):
    name: str
    sublinear: bool
    average_length: float
    factors: Array

    @classmethod
    def fit(cls, name: str, sublinear: bool, counts: Counts) -> "Weights":
        """For every term of the vocabulary; `take` keeps the chosen ones."""
        name = one_of("weighting", name, WEIGHTINGS)
        average = max(counts.tokens, 1) / counts.documents
        return cls(name, bool(sublinear), average, WEIGHTINGS[name](counts))

    def take(self, terms: Array) -> "Weights":
        return self._replace(factors=self.factors[terms])

    def apply(self, counts: Any, lengths: Array) -> Any:
        """Weigh a matrix of compressed columns. `lengths` counts each row's tokens, kept or not."""
        rows, values = counts.indices, counts.data.astype(float)
        if self.name == "binary":
            values[:] = 1
        elif self.sublinear:
            values = 1 + np.log(values)
        if self.name == "bm25":
            values = bm25_saturation(values, (lengths / self.average_length)[rows])
        values *= np.repeat(self.factors, np.diff(counts.indptr))
        norms = np.sqrt(np.bincount(rows, values * values, counts.shape[0]))
        values /= np.where(norms > 0, norms, 1).take(rows)
        return type(counts)((values, rows, counts.indptr), counts.shape)

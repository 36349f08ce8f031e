"""Measures of one term against all classes at once. Each gives a score for every term."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tcfs.arrays import Array
from tcfs.index.counts import Counts
from tcfs.index.view import View
from tcfs.stats.contingency import ABSENT, Contingency
from tcfs.stats.measures import x_log_ratio
from tcfs.stats.registry import measure


def sum_over_classes(counts: Counts, summand: Callable[[Contingency], Array]) -> Array:
    """For each term, the sum of a function of A, df, n and N over all classes.

    Most classes lack most terms, and there the summand depends on df alone. So every term starts
    from the sum for a term that all classes lack, and the pairs that occur correct it.
    """
    doc_freq = counts["doc_freq"]
    values = np.flatnonzero(np.bincount(doc_freq))
    rank = np.zeros(doc_freq.max(initial=0) + np.int64(1), np.intp)
    rank[values] = np.arange(len(values))
    ranks = rank.take(doc_freq)
    examples = np.zeros(len(values), np.intp)
    examples[ranks] = np.arange(counts.terms)
    totals, lacking = np.zeros(counts.terms), np.zeros(len(values))
    with np.errstate(all="ignore"):
        for label in range(counts.classes):
            absent = summand(Contingency(counts, label, examples, np.full(len(values), ABSENT)))
            # No term with a df above N - n is absent from the class, so any finite value will do.
            absent = np.where(values <= counts.documents - counts["class_docs"][label], absent, 0)
            table = Contingency.of_class(counts, label)
            totals[table.terms] += summand(table) - absent.take(ranks.take(table.terms))
            lacking += absent
    return np.where(doc_freq > 0, totals + lacking.take(ranks), 0)


def cross_entropy(table: Contingency) -> Array:
    return x_log_ratio(table.A, table.df * (table.n / table.N)) / table.N


def weight_of_evidence(table: Contingency) -> Array:
    def odds(p: Array) -> Array:
        bound = table.N**2 - 1
        return np.where(p == 0, 1 / bound, np.where(p == 1, bound, p / (1 - p)))

    prior = table.n / table.N
    return table.df / table.N * prior * np.abs(np.log(odds(table.precision) / odds(prior)))


@measure("df", scope="global")
def document_frequency(view: View) -> Array:
    """The number of documents that hold the term. It ignores the classes."""
    return view.counts["doc_freq"].astype(float)


@measure("ig", scope="global")
def information_gain(view: View) -> Array:
    """Information gain: what the term's presence or absence tells of the class, in nats."""

    def summand(table: Contingency) -> Array:
        lacking = x_log_ratio(table.C, (table.N - table.df) * (table.n / table.N)) / table.N
        return cross_entropy(table) + lacking

    return np.maximum(sum_over_classes(view.counts, summand), 0)


@measure("ece", scope="global")
def expected_cross_entropy(view: View) -> Array:
    """Expected cross entropy: information gain from the term's presence alone."""
    return sum_over_classes(view.counts, cross_entropy)


@measure("wet", scope="global")
def weight_of_evidence_for_text(view: View) -> Array:
    """Weight of evidence for text: how far the term moves the odds of each class."""
    return np.maximum(sum_over_classes(view.counts, weight_of_evidence), 0)


@measure("gini", scope="global")
def gini_index(view: View) -> Array:
    """The Gini index for text, sum of P(term | class)^2 P(class | term)^2."""
    return sum_over_classes(view.counts, lambda table: (table.tpr * table.precision) ** 2)


@measure("centroid-gini", scope="global")
def centroid_gini(view: View) -> Array:
    """How unevenly the term's weight is spread over the classes' TF-IDF centroids."""
    counts, documents = view.counts, np.flatnonzero(view.labels.sizes)
    vectors = view.matrix(np.arange(counts.terms), documents).astype(float)
    idf = np.log(counts.documents / counts["doc_freq"].clip(min=1))
    vectors.data *= np.repeat(idf, np.diff(vectors.indptr))
    norms = np.sqrt(np.bincount(vectors.indices, vectors.data**2, len(documents)))
    vectors.data /= np.where(norms > 0, norms, 1)[vectors.indices]
    centroids = vectors.T @ view.members(documents).multiply(1 / counts["class_docs"]).tocsr()
    totals = centroids.sum(axis=1)
    purity: Array = centroids.power(2).sum(axis=1) / np.where(totals > 0, totals**2, 1)
    return purity


@measure("dfs", scope="global")
def distinguishing_feature_selector(view: View) -> Array:
    """Uysal and Gunal's distinguishing feature selector."""
    return sum_over_classes(view.counts, lambda t: t.precision / (t.C / t.n + t.fpr + 1))


@measure("cover", scope="sequential")
def cover(view: View, eligible: Array, size: int) -> Any:
    """Choose each term for what it adds to those already chosen. The best for a classifier."""
    from tcfs.stats import cover

    documents = np.flatnonzero(view.labels.sizes)
    counts = view.matrix(np.arange(view.counts.terms), documents)
    return cover.cover(counts, view.members(documents), eligible, size)

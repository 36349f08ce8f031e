"""The 2x2 tables of many (term, class) pairs at once, as float64 arrays made when first used.

           in class   elsewhere
has term       A          B         df = A + B
lacks it       C          D         n = A + C,  N = A + B + C + D
"""

from functools import cached_property

import numpy as np

from tcfs.arrays import Array
from tcfs.index.counts import Counts

ABSENT = -1

# The names that a formula may use, which are also the attributes that a function may.
VARIABLES = {
    "A": "documents of the class that hold the term",
    "B": "other documents that hold it",
    "C": "documents of the class that lack it",
    "D": "other documents that lack it",
    "N": "all documents",
    "n": "documents of the class, A + C",
    "df": "documents that hold the term, A + B",
    "cf": "occurrences of the term in all documents",
    "delta": "AD - BC",
    "chi2": "the chi-square statistic",
    "tpr": "A / n",
    "fpr": "B / (N - n)",
    "precision": "P(class | term)",
    "tf_sum": "occurrences of the term in the class",
    "tf_squares": "the sum of its squared frequencies there",
    "tf_max": "its highest frequency there",
    "tf_mean": "its mean frequency there",
    "tf_var": "the sample variance of that frequency",
    "tf_std": "the root of that",
    "class_tokens": "tokens in the class",
    "tokens": "tokens in all documents",
    "alpha": "the value of --alpha",
}


class Contingency:
    """`pairs` are places in the counts, or ABSENT where the class never has the term."""

    def __init__(
        self,
        counts: Counts,
        labels: int | Array,
        terms: Array,
        pairs: Array | slice,
        alpha: float = 0.0,
    ) -> None:
        self.counts, self.labels, self.terms, self.pairs = counts, labels, terms, pairs
        self.alpha = alpha
        self.N = np.float64(counts.documents)
        self.tokens = np.float64(counts.tokens)

    @classmethod
    def of_class(cls, counts: Counts, label: int, alpha: float = 0.0) -> "Contingency":
        """The terms that the class has."""
        pairs = counts.pairs_of(label)
        return cls(counts, label, counts["pair_terms"][pairs].astype(np.intp), pairs, alpha)

    @classmethod
    def of_all_terms(cls, counts: Counts, label: int, alpha: float = 0.0) -> "Contingency":
        """Every term that any class has, against one class."""
        own, pairs = counts.pairs_of(label), np.full(counts.terms, ABSENT)
        pairs[counts["pair_terms"][own]] = np.arange(own.start, own.stop)
        return cls(counts, label, counts.occurring, pairs[counts.occurring], alpha)

    @classmethod
    def of_term(cls, counts: Counts, term: int, alpha: float = 0.0) -> "Contingency":
        """One term against every class."""
        pairs = counts.find(term)
        return cls(counts, np.arange(len(pairs)), np.full(len(pairs), term), pairs, alpha)

    def __len__(self) -> int:
        return len(self.terms)

    def take(self, rows: Array) -> "Contingency":
        pairs = rows + self.pairs.start if isinstance(self.pairs, slice) else self.pairs[rows]
        labels = self.labels if isinstance(self.labels, int) else self.labels[rows]
        return Contingency(self.counts, labels, self.terms[rows], pairs, self.alpha)

    def _by_pair(self, name: str) -> Array:
        column = self.counts[name]
        if isinstance(self.pairs, slice):
            return column[self.pairs].astype(float)
        if not len(column):
            return np.zeros(len(self))
        return (column.take(self.pairs) * (self.pairs != ABSENT)).astype(float)

    @cached_property
    def A(self) -> Array:
        return self._by_pair("pair_docs")

    @cached_property
    def B(self) -> Array:
        return self.df - self.A

    @cached_property
    def C(self) -> Array:
        return self.n - self.A

    @cached_property
    def D(self) -> Array:
        return self.N - self.n - self.B

    @property
    def cells(self) -> tuple[Array, Array, Array, Array]:
        return self.A, self.B, self.C, self.D

    @cached_property
    def n(self) -> Array:
        return self.counts["class_docs"][self.labels].astype(float)

    @cached_property
    def df(self) -> Array:
        return self.counts["doc_freq"].take(self.terms).astype(float)

    @cached_property
    def cf(self) -> Array:
        return self.counts["term_freq"].take(self.terms).astype(float)

    @cached_property
    def delta(self) -> Array:
        return self.A * self.N - self.df * self.n

    @cached_property
    def margins(self) -> Array:
        """The product of the four; 0 where the table can show nothing."""
        return self.df * (self.N - self.df) * (self.n * (self.N - self.n))

    @cached_property
    def chi2(self) -> Array:
        return self.N * self.delta**2 / np.maximum(self.margins, 1)

    @cached_property
    def tpr(self) -> Array:
        return self.A / np.maximum(self.n, 1)

    @cached_property
    def fpr(self) -> Array:
        return self.B / np.maximum(self.N - self.n, 1)

    @cached_property
    def precision(self) -> Array:
        """A / df; but with several labels a document, A over the term's sum of A."""
        total = self.counts.label_freq.take(self.terms) if self.counts.is_multilabel else self.df
        return self.A / np.maximum(total, 1)

    @cached_property
    def tf_sum(self) -> Array:
        return self._by_pair("tf_sum")

    @cached_property
    def tf_squares(self) -> Array:
        return self._by_pair("tf_squares")

    @cached_property
    def tf_max(self) -> Array:
        return self._by_pair("tf_max")

    @cached_property
    def tf_mean(self) -> Array:
        return self.tf_sum / self.n

    @cached_property
    def tf_var(self) -> Array:
        spread = np.maximum(self.n * self.tf_squares - self.tf_sum**2, 0)
        return spread / np.maximum(self.n * (self.n - 1), 1)

    @cached_property
    def tf_std(self) -> Array:
        return np.sqrt(self.tf_var)

    @cached_property
    def class_tokens(self) -> Array:
        return self.counts["class_tokens"][self.labels].astype(float)

    @cached_property
    def on_tokens(self) -> "Contingency":
        """The same pairs, counting occurrences where this counts documents."""
        table = Contingency(self.counts, self.labels, self.terms, self.pairs, self.alpha)
        table.A, table.df, table.n, table.N = self.tf_sum, self.cf, self.class_tokens, self.tokens
        return table

"""The `cover` selector: choose each term for what it adds to the terms already chosen.

Ranking terms one at a time spends the budget on words that mark the same documents. Here a linear
model (one class against the rest, squared hinge loss) is grown a term at a time. The next term is
the one whose TF-IDF weights best explain the errors that remain, with small classes counting
extra. Once it has joined, the documents that it settles stop attracting their other words.

Only a pool of the terms that are best on their own competes. The model is refitted and the pool
rescored once a round, and rounds grow, so the cost is a few dozen passes over the pool's postings.
The large dense arrays are documents x classes, and a corpus too large for those is sampled.
"""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats = NDArray[np.float32]
Ids = NDArray[np.intp]

POOL = 6000  # Terms that compete.
MAX_STEPS = 2000  # Terms chosen for what they add; later ones come in order of their own merit.
MAX_CELLS = 2**23  # Documents x classes that the model may hold.
LENGTH_POWER = 0.75  # 1 would scale all documents to one length, but long ones hold more evidence.
BALANCE = 0.75  # 0 counts every document equally, 1 every class.
SMOOTHING = 0.4  # Added to a term's squared weights, so that a rare term must show more.
RIDGE, RIDGE_SHARE = 80, 0.05  # The penalty on coefficients, in postings; its cap per document.
STEP = 0.5  # A term joins with this share of its best coefficients.
REFITS = 2  # Conjugate gradient steps after each round.
MIN_ROUND, GROWTH = 20, 0.8  # A round tries this many terms, or this share of those chosen.
FRESH = 0.85  # A term left with less of its gain by others in the round waits for a later one.
TINY = 1e-9  # Anything less is rounding.


class Choice(NamedTuple):
    """Terms in order of choice, the class each was chosen for, and what each added."""

    terms: Ids
    classes: Ids
    gains: NDArray[np.float64]


def cover(
    counts: sparse.csc_array, members: sparse.csr_array, eligible: NDArray[np.bool_], size: int
) -> Choice:
    """Choose `size` terms, or all the eligible ones that occur if they are fewer.

    `counts` is documents x terms and `members` documents x classes, with a 1 for each label.
    A shorter choice is a prefix of a longer one, and ties go to the lower column. A gain is the
    estimated fall in loss per document; it is 0 for terms that only fill up the list.
    """
    candidates = np.flatnonzero(eligible & (np.diff(counts.indptr) > 0))
    if size <= 0 or len(candidates) == 0:
        return Choice(np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0))

    labels = np.flatnonzero(members.sum(axis=0))
    members = members[:, labels].astype(np.float32)
    merit, classes = _screen(_weigh(counts), members)
    ranked = candidates[np.argsort(-merit[candidates], kind="stable")]
    pool, rows = np.sort(ranked[:POOL]), _sample(members)
    model = _Model(_weigh(counts[:, pool])[rows], members[rows])

    gains = np.zeros(counts.shape[1])
    for column, slopes, gain in islice(model.grow(), min(size, MAX_STEPS)):
        gains[pool[column]] = gain / len(rows)
        if slopes.max() > 0:  # Otherwise it only rules classes out, and keeps the one it favours.
            classes[pool[column]] = np.argmax(slopes * np.sqrt(model.importance))
    terms = np.concatenate([pool[model.chosen], ranked[gains[ranked] == 0]])[:size]
    return Choice(terms, labels[classes[terms]], gains[terms])


def _weigh(counts: sparse.csc_array) -> sparse.csc_array:
    """Sublinear TF-IDF, partly normalised for length, with an average squared length of 1."""
    documents, df = counts.shape[0], np.diff(counts.indptr)
    idf = np.log((documents + 1) / np.maximum(df, 1)).astype(np.float32)
    values = (1 + np.log(np.maximum(counts.data, 1), dtype=np.float32)) * np.repeat(idf, df)
    squares = np.bincount(counts.indices, np.square(values), documents)
    scale = np.where(squares > 0, squares, 1) ** -LENGTH_POWER
    values *= np.sqrt(scale / np.mean(squares * scale)).astype(np.float32)[counts.indices]
    return sparse.csc_array((values, counts.indices, counts.indptr), shape=counts.shape)


def _screen(weights: sparse.csc_array, members: sparse.csr_array) -> tuple[Floats, Ids]:
    """Each term's merit alone, a signed squared correlation with its best class, and that class."""
    documents, terms = weights.shape
    totals, energy = weights.sum(axis=0), weights.power(2).sum(axis=0) + SMOOTHING
    inside = (weights.T @ members).tocsc()
    merit, classes = np.full(terms, -np.inf, np.float32), np.zeros(terms, np.intp)
    for label, size in enumerate(members.sum(axis=0)):
        held, sums = _column(inside, label)
        excess = sums - totals[held] * (size / documents)
        score = excess * abs(excess) / (energy[held] * size * (documents - size + 1))
        better = score > merit[held]
        merit[held[better]], classes[held[better]] = score[better], label
    return merit, classes


def _sample(members: sparse.csr_array) -> Ids:
    """As many documents as the model may hold, about equally many from each class."""
    documents, classes = members.shape
    turn = np.random.default_rng(0).random(documents) / (members @ (1 / members.sum(axis=0)))
    return np.sort(np.argsort(turn)[: MAX_CELLS // classes])


class _Model:
    """A linear model that aims at +1 for a document's classes and at -1 for the others."""

    def __init__(self, weights: sparse.csc_array, members: sparse.csr_array) -> None:
        documents, sizes = members.shape[0], members.sum(axis=0)
        self.weights, self.chosen = weights, list[int]()
        self.energy = weights.power(2).sum(axis=0) + SMOOTHING
        self.importance = (sizes.mean() / np.maximum(sizes, 1)) ** BALANCE
        self.ridge = min(RIDGE, RIDGE_SHARE * documents) * documents / max(weights.nnz, 1)
        self.inside = members.astype(bool).toarray()
        self.gaps = 2 * (self.inside - sizes / documents)  # Aim minus prediction.
        self.coefficients = np.zeros((weights.shape[1], len(sizes)), np.float32)

    def grow(self) -> Iterator[tuple[int, Floats, float]]:
        """Add terms until nothing is left to gain; yield each with its slopes and its gain."""
        while True:
            gains = self._fall(self.weights.T @ self._errors()) / self.energy
            gains[self.chosen] = 0
            before = len(self.chosen)
            for term in np.argsort(-gains, kind="stable")[: max(MIN_ROUND, int(GROWTH * before))]:
                rows, values = _column(self.weights, term)
                slopes = values @ self._errors(rows)
                gain = float(self._fall(slopes) / self.energy[term])
                if gain > FRESH * gains[term] > TINY:
                    self.coefficients[term] = STEP * slopes / self.energy[term]
                    self.gaps[rows] -= np.outer(values, self.coefficients[term])
                    self.chosen.append(term)
                    yield term, slopes, gain
            if len(self.chosen) == before:
                return
            self._refit()

    def _errors(self, rows: Ids | slice = slice(None)) -> Floats:
        """The gaps, but 0 where a prediction is already beyond its aim."""
        gaps = self.gaps[rows]
        return gaps * ((gaps > 0) == self.inside[rows])

    def _fall(self, slopes: Floats) -> Floats:
        return (np.square(slopes) * self.importance).sum(axis=-1)

    def _refit(self) -> None:
        """Move the coefficients (by `move`) and intercepts (by `shift`) towards their best."""
        weights, energy = self.weights[:, self.chosen], self.energy[self.chosen, None]
        move, shift, previous = np.zeros(1, np.float32), np.zeros(1, np.float32), np.inf
        for _ in range(REFITS):
            errors = self._errors()
            slopes = weights.T @ errors - self.ridge * self.coefficients[self.chosen]
            drift = errors.sum(axis=0)
            steepness = _dot(slopes, slopes / energy) + drift**2 / len(errors) + TINY
            move = slopes / energy + steepness / previous * move
            shift = drift / len(errors) + steepness / previous * shift
            change = weights @ move + shift
            curvature = _dot(change, change * (errors != 0)) + self.ridge * _dot(move, move)
            length = (_dot(slopes, move) + drift * shift) / (curvature + TINY)
            self.coefficients[self.chosen] += length * move
            self.gaps -= length * change
            previous = steepness


def _column(matrix: sparse.csc_array, column: int) -> tuple[Ids, Floats]:
    start, stop = matrix.indptr[column : column + 2]
    return matrix.indices[start:stop], matrix.data[start:stop]


def _dot(a: Floats, b: Floats) -> Floats:
    """One dot product for each class."""
    return np.einsum("ij,ij->j", a, b)

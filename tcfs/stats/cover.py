"""The `cover` selector: choose each term for what it adds to the terms already chosen.

Ranking terms one at a time spends the budget on words that mark the same documents. Here a linear
model (one class against the rest, squared hinge loss) is grown a term at a time. The next term is
the one whose TF-IDF weights best explain the errors that remain, with small classes counting
extra. Once it has joined, the documents that it settles stop attracting their other words.

Only a pool of the terms that are best on their own competes. The model is refitted and the pool
rescored once a round, and rounds grow, so the cost is a few dozen passes over the pool's postings.
The large dense arrays are documents x classes, and a corpus too large for those is sampled.
"""

import heapq
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Floats = NDArray[np.float32]

POOL = 4000  # Terms that compete.
MAX_STEPS = 2000  # Terms chosen for what they add; later ones come in order of their own merit.
MAX_CELLS = 2**23  # Documents x classes that the model may hold.
LENGTH_POWER = 0.5  # 1 would scale all documents to one length, but long ones hold more evidence.
BALANCE = 0.5  # 0 counts every document equally, 1 every class.
SMOOTHING = 0.3  # Added to a term's squared weights, so that a rare term must show more.
RIDGE = 0.6  # The penalty on squared coefficients.
STEP = 0.5  # The share of its best coefficients that a term starts with.
REFITS = 3  # Conjugate gradient steps in a round.
MIN_ROUND = 4  # The fewest terms that a round chooses.
GROWTH = 0.25  # Later rounds add this share of the terms already chosen.
SHORTLIST = 3  # Candidates in a round for each term that it chooses.
TINY = 1e-9  # Anything less is rounding.


class Choice(NamedTuple):
    """Terms in order of choice, the class each was chosen for, and what each added."""

    terms: NDArray[np.intp]
    classes: NDArray[np.intp]
    gains: NDArray[np.float64]


def cover(
    counts: sparse.csc_array, members: sparse.csr_array, eligible: NDArray[np.bool_], size: int
) -> Choice:
    """Choose `size` terms, or all the eligible ones that occur if they are fewer.

    `counts` is documents x terms, `members` is documents x classes with a 1 for each label, and
    `eligible` has a flag for each term. A shorter choice is a prefix of a longer one, and ties go
    to the lower column. Terms that only fill up the list have a gain of 0.
    """
    candidates = np.flatnonzero(eligible & (np.diff(counts.indptr) > 0))
    size = min(size, len(candidates))
    if size <= 0:
        return Choice(np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0))

    merit, classes = _screen(_weigh(counts), members)
    ranked = candidates[np.argsort(-merit[candidates], kind="stable")]
    pool, rows = np.sort(ranked[:POOL]), _sample(members)
    model = _Model(_weigh(counts[:, pool])[rows], members[rows])

    chosen, gains = [], np.zeros(size)
    for step, (column, gain) in enumerate(islice(_choose(model), min(size, MAX_STEPS))):
        chosen.append(pool[column])
        gains[step] = gain
    terms = np.concatenate([np.array(chosen, np.intp), ranked[~np.isin(ranked, chosen)]])[:size]
    return Choice(terms, classes[terms], gains)


def _weigh(counts: sparse.csc_array) -> sparse.csc_array:
    """Sublinear TF-IDF, partly normalised for length, with an average squared length of 1."""
    documents, df = counts.shape[0], np.diff(counts.indptr)
    idf = np.log((documents + 1) / np.maximum(df, 1)).astype(np.float32)
    values = (1 + np.log(counts.data, dtype=np.float32)) * np.repeat(idf, df)
    squares = np.bincount(counts.indices, np.square(values), documents)
    scale = np.where(squares > 0, squares, 1) ** -LENGTH_POWER
    values *= np.sqrt(scale / np.mean(squares * scale)).astype(np.float32)[counts.indices]
    return sparse.csc_array((values, counts.indices, counts.indptr), shape=counts.shape)


def _screen(
    weights: sparse.csc_array, members: sparse.csr_array
) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    """Each term's highest squared correlation with a class that it favours, and that class."""
    documents, terms = weights.shape
    sizes = members.sum(axis=0)
    totals, energy = weights.sum(axis=0), weights.power(2).sum(axis=0) + SMOOTHING
    inside = (weights.T @ members.astype(np.float32)).tocsc()
    merit, classes = np.full(terms, -np.inf), np.zeros(terms, np.intp)
    for label, size in enumerate(sizes):
        span = slice(*inside.indptr[label : label + 2])
        held = inside.indices[span]
        excess = inside.data[span] - totals[held] * (size / documents)
        score = excess * abs(excess) / (energy[held] * size * (documents - size + 1.0))
        better = score > merit[held]
        merit[held[better]], classes[held[better]] = score[better], label
    return merit, classes


def _sample(members: sparse.csr_array) -> NDArray[np.intp]:
    """As many documents as the model may hold, drawn from the classes in turn."""
    documents, classes = members.shape
    rarity = members @ (1 / np.maximum(members.sum(axis=0), 1))
    turn = np.random.default_rng(0).random(documents) / rarity
    return np.sort(np.argsort(turn, kind="stable")[: MAX_CELLS // classes])


class _Model:
    """A linear model that aims at +1 for a document's classes and at -1 for the others."""

    def __init__(self, weights: sparse.csc_array, members: sparse.csr_array) -> None:
        documents, classes = members.shape
        sizes = members.sum(axis=0).astype(np.float32)
        self.weights, self.chosen = weights, list[int]()
        self.energy = weights.power(2).sum(axis=0) + SMOOTHING
        self.importance = (sizes.mean() / np.maximum(sizes, 1)) ** BALANCE
        self.inside = members.astype(bool).toarray()
        self.gaps = 2 * (self.inside - sizes / documents)  # Aim minus prediction.
        self.coefficients = np.zeros((weights.shape[1], classes), np.float32)

    def errors(self, rows: NDArray[np.intp] | slice = slice(None)) -> Floats:
        """The gaps, but 0 where the prediction is beyond its aim."""
        gaps = self.gaps[rows]
        return gaps * ((gaps > 0) == self.inside[rows])

    def gains(self) -> Floats:
        gains = np.square(self.weights.T @ self.errors()) @ self.importance / self.energy
        gains[self.chosen] = 0
        return gains

    def offer(self, term: int, rival: float) -> float:
        span = slice(*self.weights.indptr[term : term + 2])
        rows, values = self.weights.indices[span], self.weights.data[span]
        slopes = values @ self.errors(rows)
        gain = float(np.square(slopes) @ self.importance / self.energy[term])
        if gain >= rival:
            self.coefficients[term] = STEP * slopes / self.energy[term]
            self.gaps[rows] -= np.outer(values, self.coefficients[term])
            self.chosen.append(term)
        return gain

    def refit(self) -> None:
        """Move the coefficients and intercepts towards their best values."""
        weights, coefficients = self.weights[:, self.chosen], self.coefficients[self.chosen]
        move, shift, previous = 0.0, 0.0, np.inf
        for _ in range(REFITS):
            errors = self.errors()
            slopes, drift = weights.T @ errors - RIDGE * coefficients, errors.sum(axis=0)
            scaled, mean = slopes / self.energy[self.chosen, None], drift / len(errors)
            steepness = _dot(slopes, scaled) + drift * mean + TINY
            move, shift = scaled + steepness / previous * move, mean + steepness / previous * shift
            change = weights @ move + shift
            curvature = _dot(change, change * (errors != 0)) + RIDGE * _dot(move, move) + TINY
            length = (_dot(slopes, move) + drift * shift) / curvature
            coefficients += length * move
            self.gaps -= length * change
            previous = steepness
        self.coefficients[self.chosen] = coefficients


def _dot(a: Floats, b: Floats) -> Floats:
    return np.einsum("ij,ij->j", a, b)


def _choose(model: _Model) -> Iterator[tuple[int, float]]:
    """Yield columns of the pool with their gains, until nothing is left to gain."""
    while True:
        gains = model.gains()
        quota = max(MIN_ROUND, int(GROWTH * len(model.chosen)))
        best = np.argsort(-gains, kind="stable")[: SHORTLIST * quota]
        queue = [(-float(gains[term]), int(term)) for term in best if gains[term] > TINY]
        if not queue:
            return
        while queue and quota:
            _, term = heapq.heappop(queue)
            rival = -queue[0][0] if queue else 0
            gain = model.offer(term, rival)
            if gain < rival:
                heapq.heappush(queue, (-gain, term))
            else:
                yield term, gain
                quota -= 1
        model.refit()

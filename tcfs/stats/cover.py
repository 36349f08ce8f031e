"""The `cover` selector: choose each term for what it adds to the terms already chosen.

Ranking terms one at a time spends the budget on words that mark the same documents. Here a small
softmax model, which counts every class equally, holds a belief about each document's class. The
next term is the one whose TF-IDF weights best explain what the model still gets wrong. It then
joins the model with one Newton step, so the documents it settles stop attracting their other words.

Only a pool of the terms that are best on their own competes. The pool is rescored once a round,
and rounds grow, so the cost is a few dozen passes over its postings. The one large dense array is
documents x classes, and a corpus too large for that is sampled.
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
MAX_CELLS = 2**24  # Documents x classes that the model may hold.
LENGTH_POWER = 0.5  # 1 would scale documents to one length; long ones hold more evidence.
SMOOTHING = 0.3  # Added to a term's squared weights, in average documents: distrusts rare terms.
RIDGE = 0.02  # The same for the Newton step.
MAX_LOGIT = 8.0  # The most that one term may move one belief.
MIN_GAIN = 1e-9  # Anything less is rounding.
MIN_ROUND = 4  # Terms chosen in a round: this many, or
ROUND_GROWTH = 0.2  # this share of those already chosen.
SHORTLIST = 3  # Candidates in a round for each term it chooses.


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

    weights = _weigh(counts)
    merit, classes = _screen(weights, members)
    ranked = candidates[np.argsort(-merit[candidates], kind="stable")]
    pool, rows = np.sort(ranked[:POOL]), _sample(members)
    model = _Model(
        weights[:, pool][rows] if len(rows) < counts.shape[0] else weights[:, pool], members[rows]
    )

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
    """Beliefs about each document's class, which start even and learn one term at a time."""

    def __init__(self, weights: sparse.csc_array, members: sparse.csr_array) -> None:
        sizes = members.sum(axis=0)
        members, sizes = members[:, sizes > 0], sizes[sizes > 0]
        targets = members.multiply(sizes.mean() / sizes).astype(np.float32)
        self.mass, self.class_mass = targets.sum(axis=1), np.float32(sizes.mean())
        self.weights = weights
        self.weighted = weights.copy()
        self.weighted.data *= self.mass[weights.indices]
        self.observed = (weights.T @ targets).toarray()
        self.energy = self.weighted.multiply(weights).sum(axis=0) + SMOOTHING
        self.beliefs = np.full(members.shape, 1 / len(sizes), np.float32)

    def gains(self) -> Floats:
        """What each term would add."""
        self.beliefs *= self.class_mass / (self.mass @ self.beliefs)
        self.beliefs /= self.beliefs.sum(axis=1, keepdims=True)
        slopes = self.observed - self.weighted.T @ self.beliefs
        return np.square(slopes).sum(axis=1) / self.energy

    def gain(self, term: int) -> float:
        span = slice(*self.weights.indptr[term : term + 2])
        slope = (
            self.observed[term]
            - self.weighted.data[span] @ self.beliefs[self.weights.indices[span]]
        )
        return float(slope @ slope / self.energy[term])

    def learn(self, term: int) -> None:
        span = slice(*self.weights.indptr[term : term + 2])
        rows, values = self.weights.indices[span], self.weights.data[span]
        beliefs = self.beliefs[rows]
        slope = self.observed[term] - self.weighted.data[span] @ beliefs
        logits = np.outer(values, 4 * slope / self.energy[term])
        beliefs *= np.exp(logits.clip(-MAX_LOGIT, MAX_LOGIT))
        self.beliefs[rows] = beliefs / beliefs.sum(axis=1, keepdims=True)


def _choose(model: _Model) -> Iterator[tuple[int, float]]:
    """Yield columns of the pool with their gains, until nothing is left to gain."""
    chosen: list[int] = []
    while True:
        gains = model.gains()
        gains[chosen] = 0
        quota = max(MIN_ROUND, int(ROUND_GROWTH * len(chosen)))
        best = np.argsort(-gains, kind="stable")[: SHORTLIST * quota]
        queue = [(-float(gains[term]), int(term)) for term in best if gains[term] > MIN_GAIN]
        if not queue:
            return
        while queue and quota:
            _, term = heapq.heappop(queue)
            gain = model.gain(term)
            if queue and (-gain, term) > queue[0]:
                heapq.heappush(queue, (-gain, term))
                continue
            yield term, gain
            model.learn(term)
            chosen.append(term)
            quota -= 1

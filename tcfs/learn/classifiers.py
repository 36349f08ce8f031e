"""Classifiers, each fitted to plain arrays so that a model needs no pickle.

With several labels a document, each class is set against the rest, and a document gets every class
that wins its contest, or else the best one.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from tcfs.arrays import Array
from tcfs.errors import one_of
from tcfs.stats.options import require_whole

Linear = tuple[Array, Array]  # coefficients, classes x terms, and intercepts

NEIGHBOURS = {"fknn": 35, "knn": 5}
PROBABILISTIC = ("nb", "logistic")
LEAST_DISTANCE = 1e-12
BATCH_CELLS = 1 << 22  # documents x classes scored at a time

CLASSIFIERS: dict[str, Callable[[Any, Any, bool], Linear]] = {}


def classifier(fit: Callable[[Any, Any, bool], Linear]) -> Callable[[Any, Any, bool], Linear]:
    CLASSIFIERS[fit.__name__] = fit
    return fit


@classifier
def svm(vectors: Any, members: Any, multilabel: bool) -> Linear:
    """scikit-learn's linear support vector machine. The default."""
    from sklearn.svm import LinearSVC

    # The dual solver draws from one global generator, which folds on threads would share.
    return _fit_estimator(LinearSVC(dual=False), vectors, members, multilabel)


@classifier
def logistic(vectors: Any, members: Any, multilabel: bool) -> Linear:
    """scikit-learn's logistic regression."""
    from sklearn.linear_model import LogisticRegression

    return _fit_estimator(LogisticRegression(max_iter=1000), vectors, members, multilabel)


@classifier
def nb(vectors: Any, members: Any, multilabel: bool) -> Linear:
    """Multinomial naive Bayes with add-one smoothing, as scikit-learn's MultinomialNB."""
    # Importing that would take longer than a whole sweep.
    if vectors.data.min(initial=0) < 0:
        vectors = vectors.maximum(0)
    sums, sizes = _class_sums(vectors, members, multilabel)
    likelihoods = (sums + 1) / (sums + 1).sum(axis=1, keepdims=True)
    return _against_rest(np.log(likelihoods), np.log(sizes / sizes.sum()), multilabel)


@classifier
def centroid(vectors: Any, members: Any, multilabel: bool) -> Linear:
    """The nearest class mean, as scikit-learn's NearestCentroid but without its dense copy."""
    sums, sizes = _class_sums(vectors, members, multilabel)
    means = sums / sizes[:, None]
    return _against_rest(2 * means, -(means**2).sum(axis=1), multilabel)


@classifier
def prtfidf(shares: Any, members: Any, multilabel: bool) -> Linear:
    """Joachims's probabilistic TF-IDF. It takes raw counts, so the weighting has no effect."""
    sums, sizes = _class_sums(shares, members, multilabel)
    joint = sums / sums.sum(axis=1, keepdims=True).clip(min=1) * sizes[:, None]
    total = np.tile(sum(np.split(joint, 2)), (2, 1)) if multilabel else joint.sum(axis=0)
    return _against_rest(joint / np.where(total > 0, total, 1), np.zeros(len(sizes)), multilabel)


@classifier
def fknn(vectors: Any, members: Any, multilabel: bool) -> Linear:
    """Fuzzy kNN: the 35 nearest by cosine vote, by similarity over distance squared."""
    return centroid(vectors, members, multilabel)  # kept only to explain the votes


@classifier
def knn(vectors: Any, members: Any, multilabel: bool) -> Linear:
    """The 5 nearest by cosine, found by scikit-learn, have one vote each."""
    return centroid(vectors, members, multilabel)


@dataclass(frozen=True)
class Classifier:
    name: str
    multilabel: bool
    coefficients: Array
    intercepts: Array
    commonest: int  # the class of a text that has no known term
    neighbours: int = 0
    vectors: Any = None  # the training documents, if they vote
    members: Any = None

    @classmethod
    def fit(
        cls,
        name: str,
        counts: Any,
        vectors: Any,
        members: Any,
        multilabel: bool,
        neighbours: int | None,
    ) -> "Classifier":
        linear = CLASSIFIERS[name](counts if name == "prtfidf" else vectors, members, multilabel)
        common = name, multilabel, *linear, int(members.sum(axis=0).argmax())
        if name not in NEIGHBOURS:
            return cls(*common)
        voters = int(min(neighbours or NEIGHBOURS[name], vectors.shape[0]))
        return cls(*common, voters, vectors.tocsr(), members)

    def inputs(self, counts: Any, vectors: Any) -> Any:
        if self.name != "prtfidf":
            return vectors
        return sparse.diags_array(1 / counts.sum(axis=1).clip(min=1)) @ counts

    def predict(self, inputs: Any) -> tuple[Any, Array, Array]:
        """The documents-by-class matrix of labels; each document's best class, and its score."""
        step = max(1, BATCH_CELLS // len(self.intercepts))
        if inputs.shape[0] <= step:
            return self._decide(inputs)
        rows = inputs.tocsr()
        parts = [self._decide(rows[at : at + step]) for at in range(0, rows.shape[0], step)]
        labels, best, scores = zip(*parts, strict=True)
        return sparse.vstack(labels, "csr"), np.concatenate(best), np.concatenate(scores)

    def scores(self, inputs: Any) -> Array:
        if self.neighbours:
            return self._votes(inputs)
        scores: Array = inputs @ self.coefficients.T + self.intercepts
        if self.name not in PROBABILISTIC:
            return scores
        if self.multilabel:
            return np.exp(-np.logaddexp(0, -scores))
        odds = np.exp(scores - scores.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)

    def _decide(self, inputs: Any) -> tuple[Any, Array, Array]:
        scores = self.scores(inputs)
        known = _rows_with_entries(inputs)
        rows, best = np.arange(len(scores)), np.where(known, scores.argmax(axis=1), self.commonest)
        winning = 0.5 if self.neighbours or self.name in PROBABILISTIC else 0
        labels = (scores > winning) & known[:, None] & self.multilabel
        labels[rows, best] = True
        return sparse.csr_array(labels, dtype=np.int32), best, scores[rows, best]

    def _votes(self, inputs: Any) -> Array:
        from sklearn import config_context
        from sklearn.neighbors import NearestNeighbors

        search = NearestNeighbors(n_neighbors=self.neighbours, metric="cosine").fit(self.vectors)
        with config_context(working_memory=64):
            distances, nearest = search.kneighbors(inputs.tocsr())
        if self.name == "knn":
            votes = np.full(distances.shape, 1 / self.neighbours)
        else:
            pull = distances.clip(min=LEAST_DISTANCE) ** -2
            votes = (1 - distances) * pull / pull.sum(axis=1, keepdims=True)
        bounds = np.arange(len(votes) + 1) * self.neighbours
        shape = len(votes), self.vectors.shape[0]
        ballots = sparse.csr_array((votes.ravel(), nearest.ravel(), bounds), shape)
        memberships: Array = (ballots @ self.members).toarray()
        return memberships


def classifier_named(name: str, neighbours: int | None) -> str:
    if neighbours is not None:
        require_whole("neighbors", neighbours, least=1)
    return one_of("classifier", name, CLASSIFIERS)


def _rows_with_entries(matrix: Any) -> Array:
    if matrix.format == "csc":
        return np.bincount(matrix.indices, minlength=matrix.shape[0]) > 0
    return np.diff(matrix.indptr) > 0


def _class_sums(vectors: Any, members: Any, multilabel: bool) -> tuple[Array, Array]:
    """A row and a size for each class; then, if `multilabel`, those of each one's rest."""
    sums, sizes = (vectors.T @ members).T.toarray().astype(float), members.sum(axis=0).astype(float)
    if not multilabel:
        return sums, sizes
    rest = (vectors.sum(axis=0) - sums).clip(min=0), (vectors.shape[0] - sizes).clip(min=1e-9)
    return np.vstack([sums, rest[0]]), np.concatenate([sizes, rest[1]])


def _against_rest(coefficients: Array, intercepts: Array, multilabel: bool) -> Linear:
    if not multilabel:
        return coefficients, intercepts
    return np.subtract(*np.split(coefficients, 2)), np.subtract(*np.split(intercepts, 2))


def _fit_estimator(estimator: Any, vectors: Any, members: Any, multilabel: bool) -> Linear:
    vectors = vectors.tocsr()
    if not multilabel:
        estimator.fit(vectors, members.indices)
        if members.shape[1] > 2:
            return estimator.coef_, estimator.intercept_
        # Two classes get one row. Logits are halved, so that their softmax is its probability.
        signs = np.array([-1, 1]) / (2 if hasattr(estimator, "predict_proba") else 1)
        return signs[:, None] * estimator.coef_, signs * estimator.intercept_
    columns = members.tocsc()
    coefficients = np.zeros((members.shape[1], vectors.shape[1]))
    intercepts = np.ones(members.shape[1])  # so that a class of every document always wins
    for label in range(members.shape[1]):
        inside = columns[:, [label]].toarray().ravel()
        if not inside.all():
            estimator.fit(vectors, inside)
            coefficients[label], intercepts[label] = estimator.coef_[0], estimator.intercept_[0]
    return coefficients, intercepts

"""A sweep of methods, sizes, weightings and classifiers, where nothing is fitted to a test fold."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from tcfs.arrays import Array
from tcfs.arrays.threads import map_threads
from tcfs.errors import TcfsError
from tcfs.index.view import View
from tcfs.learn.classifiers import Classifier
from tcfs.learn.features import ALL_TERMS, filtered_terms, selected_terms
from tcfs.learn.weighting import Weights
from tcfs.stats.options import Selection, require_whole

Split = tuple[Array, Array]  # the training and the test documents, ascending


class Sweep(NamedTuple):
    selections: Sequence[Selection]
    tops: Sequence[int]
    weightings: Sequence[str]
    classifiers: Sequence[str]
    sublinear: bool
    neighbours: int | None
    baseline: bool


class Setting(NamedTuple):
    method: str
    top: int
    weighting: str
    classifier: str


class Trial(NamedTuple):
    """One setting on one test fold. Matrices are its documents by the whole view's classes."""

    terms: int
    documents: Array
    truth: Any
    labels: Any
    best: Array
    scores: Array

    def tallies(self) -> Array:
        """For each class: right predictions, predictions, and documents."""
        matrices = self.truth.multiply(self.labels).tocsr(), self.labels, self.truth
        return np.array([np.bincount(m.indices, m.data, m.shape[1]) for m in matrices])

    def f1(self) -> tuple[float, float]:
        """Macro, over the classes that occur or are predicted, and micro."""
        right, predicted, actual = self.tallies()
        involved = predicted + actual > 0
        macro = np.mean(2 * right[involved] / (predicted + actual)[involved])
        return float(macro), float(2 * right.sum() / (predicted + actual).sum())


def stratified_splits(view: View, digests: Array, folds: int, seed: int) -> list[Split]:
    """Deal each class's distinct texts to the folds in turn, so that copies stay together."""
    require_whole("folds", folds, least=2)
    require_whole("seed", seed)
    labels, documents = view.labels, np.flatnonzero(view.labels.sizes)
    texts, text_of = np.unique(digests[documents], return_inverse=True)
    if len(texts) < folds:
        raise TcfsError(
            f"There are only {len(texts)} distinct texts. Use fewer --folds than {folds}."
        )
    rarity = np.argsort(np.argsort(view.counts["class_docs"], kind="stable"))
    strata = np.full(len(texts), len(rarity))
    np.minimum.at(strata, np.repeat(text_of, labels.sizes[documents]), rarity[labels.codes])
    order = np.lexsort((np.random.default_rng(seed).permutation(len(texts)), strata))
    fold_of = (np.argsort(order) % folds)[text_of]
    return [(documents[fold_of != fold], documents[fold_of == fold]) for fold in range(folds)]


def run_sweep(view: View, splits: Sequence[Split], sweep: Sweep) -> dict[Setting, list[Trial]]:
    folds = map_threads(lambda split: dict(_trials(view, split, sweep)), splits)
    return {setting: [fold[setting] for fold in folds] for setting in folds[0]}


def _trials(view: View, split: Split, sweep: Sweep) -> Iterator[tuple[Setting, Trial]]:
    mask = np.zeros(len(view.mask), bool)
    mask[split[0]] = True
    fold = view.narrowed(mask)
    if len(fold.classes) < 2:
        raise TcfsError("A training fold holds only one class. Add documents to the other classes.")
    members, truth = fold.members(split[0]), view.members(split[1])
    in_view = view.labels.names.find_all(fold.classes)
    in_view.sort()
    lengths = [view.collection.lengths[documents] for documents in split]
    weights = [Weights.fit(name, sweep.sublinear, fold.counts) for name in sweep.weightings]
    for method, top, terms, counts in _vocabularies(fold, split, sweep):
        for weighting in weights:
            vectors = list(map(weighting.take(terms).apply, counts, lengths))
            for name in sweep.classifiers:
                multilabel = view.counts.is_multilabel
                fitted = Classifier.fit(
                    name, counts[0], vectors[0], members, multilabel, sweep.neighbours
                )
                labels, best, scores = fitted.predict(fitted.inputs(counts[1], vectors[1]))
                labels = sparse.csr_array(
                    (labels.data, in_view[labels.indices], labels.indptr), truth.shape
                )
                trial = Trial(len(terms), split[1], truth, labels, in_view[best], scores)
                yield Setting(method, top, weighting.name, name), trial


def _rankings(fold: View, sweep: Sweep) -> Iterator[tuple[str, Array, Sequence[int]]]:
    """Each method, its terms from the best, and the sizes to try."""
    deepest = 0 if 0 in sweep.tops else max(sweep.tops)
    names: list[str] = []
    for selection in sweep.selections:
        names.append(name := selection.measure.name)
        if names.count(name) > 1:  # as two lambdas are
            name = f"{name} {names.count(name)}"
        yield name, selected_terms(fold, selection.replace(top=deepest)), sweep.tops
    if sweep.baseline:
        yield ALL_TERMS, filtered_terms(fold, sweep.selections[0]), [0]


def _vocabularies(
    fold: View, split: Split, sweep: Sweep
) -> Iterator[tuple[str, int, Array, list[Any]]]:
    """Each method and size, its terms, and the counts of both sides. A size is a prefix."""
    for method, ranked, tops in _rankings(fold, sweep):
        ranks = np.argsort(ranked)
        counts = [fold.matrix(ranked[ranks], documents) for documents in split]
        for top in tops:
            columns = np.flatnonzero(ranks < (top or len(ranks)))
            kept = counts if len(columns) == len(ranks) else [side[:, columns] for side in counts]
            yield method, top, ranked[ranks][columns], kept

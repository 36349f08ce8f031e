"""The calls that weigh and classify: `vectors`, `evaluate` and `train`. They load SciPy."""

import re
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from tcfs.api.scope import Scope, scoped
from tcfs.api.table import StrPath, plural, some
from tcfs.arrays import Array
from tcfs.errors import TcfsError, UsageError
from tcfs.index.keywords import Keywords
from tcfs.index.view import View
from tcfs.stats.selection import require_comparison

if TYPE_CHECKING:
    from tcfs.api.models import Model
    from tcfs.api.scorecard import Scorecard
    from tcfs.api.vectors import Vectors

DEFAULT_TOPS = (100, 500, 2000)


class Learning(Scope):
    @scoped
    def vectors(
        self,
        output: StrPath | None = None,
        *,
        weighting: str = "tfidf",
        sublinear: bool = False,
        **options: Any,
    ) -> "Vectors":
        """Every document as a weighted unit vector over the selected terms, in term order.

        With no method and `top=0`, or with no classes to compare, all terms are kept.
        """
        from tcfs.api.vectors import Vectors
        from tcfs.learn.features import Features

        labelled = self._populated()
        view, terms = _vocabulary(labelled, options)
        documents = view.documents
        features = Features.fit(view, terms, weighting, sublinear)
        described = self._described(documents)
        vectors = Vectors(
            features.of_documents(view, terms, documents)[1].tocsr(),
            features.terms.tolist(),
            [label or "" for label in described["class"]],
            described["filename"],
            labelled.classes,
            labelled.members(documents),
        )
        if output is not None:
            vectors.save(output)
        return vectors

    @scoped
    def train(
        self,
        model: StrPath | None = None,
        *,
        weighting: str = "tfidf",
        classifier: str = "svm",
        sublinear: bool = False,
        neighbors: int | None = None,
        **options: Any,
    ) -> "Model":
        """Fit a classifier to the labelled documents, and save it if a path is given."""
        from tcfs.api.models import Model
        from tcfs.learn.classifiers import classifier_named
        from tcfs.learn.model import TrainedModel

        classifier = classifier_named(classifier, neighbors)
        require_comparison(self._populated())
        view, terms = _vocabulary(self._view, options)
        trained = Model(TrainedModel.fit(view, terms, weighting, sublinear, classifier, neighbors))
        trained.warnings = self._scope_warnings(view)
        if model is not None:
            trained.save(model)
        return trained

    @scoped
    def evaluate(
        self,
        method: Any = None,
        top: Any = None,
        weighting: Any = "tfidf",
        classifier: Any = "svm",
        *,
        sublinear: bool = False,
        neighbors: int | None = None,
        folds: int = 5,
        seed: int = 0,
        train: str | None = None,
        test: str | None = None,
        baseline: bool = True,
        plot: StrPath | None = None,
        **options: Any,
    ) -> "Scorecard":
        """Cross-validate each combination. The first four take a list, or one split by commas."""
        from tcfs.api.scorecard import Scorecard
        from tcfs.learn import evaluation
        from tcfs.learn.classifiers import classifier_named
        from tcfs.learn.features import selection_for_learning
        from tcfs.learn.plot import check_plot, plot_sweep

        selections = [
            selection_for_learning(options | {"method": name}) for name in _several(method)
        ]
        default_tops = DEFAULT_TOPS if selections[0].size else (0,)
        tops = [_size(size) for size in _several(default_tops if top is None else top)]
        sweep = evaluation.Sweep(
            selections,
            tops,
            _several(weighting),
            [classifier_named(name, neighbors) for name in _several(classifier)],
            sublinear,
            neighbors,
            baseline,
        )
        if plot is not None:
            check_plot(Path(plot))
        require_comparison(view := self._populated())
        if train is None and test is None:
            splits = evaluation.stratified_splits(view, self._catalog["digests"], folds, seed)
            warnings = self._scope_warnings(view) + _too_small(view, folds)
        else:
            splits = [self._fixed_split(view, train, test)]
            warnings = self._overlap(*splits[0])
        scorecard = Scorecard(self, evaluation.run_sweep(view, splits, sweep), warnings)
        if plot is not None:
            plot_sweep(scorecard, Path(plot).expanduser())
        return scorecard

    def _fixed_split(self, view: View, train: str | None, test: str | None) -> tuple[Array, Array]:
        """A side with no query is all that the other leaves."""
        labelled = view.labels.sizes > 0
        training, testing = (
            None if query is None else self._match(view, query).mask & labelled
            for query in (train, test)
        )
        if training is None:
            training = labelled & ~np.asarray(testing)
        if testing is None:
            testing = labelled & ~training
        if shared := int((training & testing).sum()):
            raise UsageError(
                f"--train and --test share {plural(shared, 'document')}. Keep them apart."
            )
        for name, side in (("--train", training), ("--test", testing)):
            if not side.any():
                raise TcfsError(
                    f"{name} matches no labelled document. Try the query in tcfs search."
                )
        return np.flatnonzero(training), np.flatnonzero(testing)

    def _overlap(self, training: Array, testing: Array) -> list[str]:
        digests = self._catalog["digests"]
        leaked = int(np.isin(digests[testing], digests[training]).sum())
        message = (
            f"The split overlaps: {leaked:,} of {plural(len(testing), 'test document')} are "
            "copies of a training text, which flatters the scores. See tcfs audit."
        )
        return [message] if leaked else []


def _vocabulary(view: View, options: dict[str, Any]) -> tuple[View, Array]:
    """The view to take counts from, and the chosen terms in term order."""
    from tcfs.learn import features

    selection = features.selection_for_learning(options)
    by_class = selection.has_tests or selection.formula or options.get("method") not in (None, "df")
    if len(view.classes) > 1 or by_class:
        return view, features.choose_terms(view, selection, features.asks_for_all_terms(options))
    # With nothing to compare, every document counts and the commonest terms come first.
    view = view.relabelled(Keywords.of([("",)] * len(view.mask)))
    selection = selection.replace(method="df", top=options.get("top") or 0)
    return view, np.sort(features.selected_terms(view, selection))


def _several(value: Any) -> list[Any]:
    given = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
    parts = [
        re.findall(r"[^\s,，、]+", each) if isinstance(each, str) else [each] for each in given
    ]
    items = list(dict.fromkeys(chain.from_iterable(parts)))
    if not items:
        raise UsageError("A list of methods, sizes, weightings or classifiers is empty.")
    return items


def _size(value: Any) -> int:
    if not str(value).isdecimal():
        raise UsageError(f'--top takes whole numbers, as in 100,500,2000, not "{value}".')
    return int(value)


def _too_small(view: View, folds: int) -> list[str]:
    small = view.labels.names.tolist(np.flatnonzero(view.counts["class_docs"] < folds))
    message = (
        f"Too small to be in all {folds} folds: {some(small)}. A fold's macro-F1 averages only the "
        "classes that it holds or predicts."
    )
    return [message] if small else []

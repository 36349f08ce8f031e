"""The tables of an evaluation: every setting's F1, and the best setting class by class."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from tcfs.api.scope import Scope
from tcfs.api.table import Table, plural
from tcfs.learn.evaluation import Setting, Trial
from tcfs.learn.features import ALL_TERMS


class Scorecard(Table):
    """A row for each setting. `per_class`, `confusion` and `mistakes` look into the best one."""

    def __init__(
        self, scope: Scope, trials: dict[Setting, list[Trial]], warnings: list[str]
    ) -> None:
        rows = [(*setting, *_summarised(folds)) for setting, folds in trials.items()]
        names = (*Setting._fields, "terms", "macro_f1", "macro_f1_std", "micro_f1", "micro_f1_std")
        super().__init__(Table.of(names, rows).columns, warnings=warnings, notes=self._explain)
        ranked = sorted(zip(trials, self["macro_f1"], strict=True), key=lambda pair: -pair[1])
        self.best = next(setting for setting, _ in ranked if setting.method != ALL_TERMS)
        self._scope, self._classes, self._folds = scope, scope._view.classes, trials[self.best]

    @cached_property
    def per_class(self) -> Table:
        right, predicted, actual = sum(fold.tallies() for fold in self._folds)  # type: ignore[misc]
        return self._detail(
            {
                "class": self._classes,
                "documents": actual.astype(int),
                "precision": right / predicted.clip(min=1),
                "recall": right / actual.clip(min=1),
                "f1": 2 * right / (predicted + actual).clip(min=1),
            }
        )

    @cached_property
    def confusion(self) -> Table:
        """A row for each true class and a column for each predicted one."""
        counts = sum(fold.truth.T @ fold.labels for fold in self._folds).toarray()  # type: ignore[union-attr]
        heading = "true class" if "class" in self._classes else "class"
        return self._detail(
            {heading: self._classes} | dict(zip(self._classes, counts.T, strict=True))
        )

    @cached_property
    def mistakes(self) -> Table:
        """Documents whose best class is not among their labels, the most confident first."""
        documents, best, scores = (
            np.concatenate([getattr(fold, name) for fold in self._folds])
            for name in ("documents", "best", "scores")
        )
        truth = sparse.vstack([fold.truth for fold in self._folds], "csr")
        wrong = np.flatnonzero(truth[np.arange(len(best)), best] == 0)
        wrong = wrong[np.lexsort((documents[wrong], -scores[wrong]))]
        predicted = [self._classes[label] for label in best[wrong].tolist()]
        return self._detail(
            self._scope._described(documents[wrong])
            | {"predicted": predicted, "score": scores[wrong]}
        )

    def _detail(self, columns: dict[str, Any]) -> Table:
        return Table(
            columns, warnings=self.warnings, notes=lambda: [f"For {self._best_in_words()}."]
        )

    def _best_in_words(self) -> str:
        method, top, weighting, classifier = self.best
        size = plural(top, "term") if top else "all its terms"
        return f"{method} with {size}, {weighting} and {classifier}"

    def _explain(self) -> list[str]:
        best = f"Best macro-F1 of any selection: {self._best_in_words()}."
        if len(self._folds) == 1:
            return [best]
        return [f"Mean and standard deviation over {len(self._folds)} folds. {best}"]


def _summarised(folds: list[Trial]) -> list[Any]:
    values: list[Any] = [round(sum(fold.terms for fold in folds) / len(folds))]
    for scores in np.array([fold.f1() for fold in folds]).T:
        values += [float(scores.mean()), float(scores.std(ddof=1)) if len(folds) > 1 else None]
    return values

"""tcfs inside scikit-learn: a vectoriser for raw text, and score functions for `SelectKBest`."""

import functools
from collections.abc import Callable, Iterable
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from tcfs.api.building import analyzer_for
from tcfs.arrays import Array
from tcfs.errors import UsageError
from tcfs.index.keywords import Keywords
from tcfs.index.memory import view_of_matrix, view_of_texts
from tcfs.learn.features import Features, choose_terms, selection_for_learning
from tcfs.stats.options import OPTIONS, Selection
from tcfs.stats.selection import require_comparison, select


class Vectorizer(TransformerMixin, BaseEstimator):
    """Raw texts to selected, weighted, unit-length sparse rows. Options are those of `tcfs train`.

    Columns are in term order. With `method=None`, or with no `y`, all terms that pass the filters
    are kept. `y` holds a label or a list of labels for each text, or is an indicator matrix.
    """

    def __init__(
        self,
        method: str | Callable[..., Any] | None = "chi2",
        top: int | None = None,
        weighting: str = "tfidf",
        sublinear: bool = False,
        *,
        formula: str | None = None,
        combine: str | None = None,
        direction: str | None = None,
        min_score: float | None = None,
        min_chi2: float | None = None,
        min_df: int | None = None,
        max_df: float | None = None,
        min_class_df: int | None = None,
        min_length: int | None = None,
        stopwords: Any = None,
        hide: Any = None,
        keep_numbers: bool = False,
        pos: Any = None,
        analyzer: str = "jieba",
        user_dict: Any = None,
        stem: str | None = None,
        simplify: bool = False,
    ) -> None:
        self.method = method
        self.top = top
        self.weighting = weighting
        self.sublinear = sublinear
        self.formula = formula
        self.combine = combine
        self.direction = direction
        self.min_score = min_score
        self.min_chi2 = min_chi2
        self.min_df = min_df
        self.max_df = max_df
        self.min_class_df = min_class_df
        self.min_length = min_length
        self.stopwords = stopwords
        self.hide = hide
        self.keep_numbers = keep_numbers
        self.pos = pos
        self.analyzer = analyzer
        self.user_dict = user_dict
        self.stem = stem
        self.simplify = simplify

    def fit(self, X: Iterable[str], y: Any = None) -> Self:
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: Iterable[str], y: Any = None) -> Any:
        texts = _texts(X)
        analyzer = analyzer_for(self.analyzer, self.user_dict, self.stem, self.simplify)
        options = {name: value for name, value in self.get_params().items() if name in OPTIONS}
        selection = selection_for_learning(options)
        labels = _labels([0] * len(texts) if y is None else y, len(texts))
        view = view_of_texts(analyzer, texts, labels)
        everything = y is None or (self.method is None and self.formula is None)
        terms = choose_terms(view, selection, everything)
        self.features_ = Features.fit(view, terms, self.weighting, self.sublinear)
        return sparse.csr_matrix(self.features_.of_documents(view, terms, view.documents)[1])

    def transform(self, X: Iterable[str]) -> Any:
        check_is_fitted(self)
        return sparse.csr_matrix(self.features_.of_texts(_texts(X))[1])

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        check_is_fitted(self)
        return np.array(self.features_.terms.tolist(), object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        return tags


def score_func(method: Any = "chi2", **options: Any) -> Callable[[Any, Any], Array]:
    """A score function for `SelectKBest` over counts. By default a term's best class counts.

    `cover` and `combine="round-robin"` give an order, so their scores are reversed ranks.
    """
    plain = {"combine": "max", "min_class_df": 1, "top": 0, "min_length": 1, "keep_numbers": True}
    selection = Selection.of({"method": method, **options}, stopwords=("none",), **plain)
    return functools.partial(_scores, selection)


def _scores(selection: Selection, X: Any, y: Any) -> Array:
    counts = sparse.csc_array(X)
    if not np.isfinite(counts.data).all() or counts.data.min(initial=0) < 0:
        raise UsageError("X must hold counts, which are finite and never negative.")
    view = view_of_matrix(counts, _labels(y, counts.shape[0]))
    require_comparison(view)
    (ranking,) = select(view, selection)
    scope = selection.measure.scope
    ordered = scope == "sequential" or (scope == "class" and selection.combine == "round-robin")
    scores = np.full(counts.shape[1], ranking.scores.min(initial=0))
    scores[ranking.terms] = np.arange(len(ranking.terms), 0, -1) if ordered else ranking.scores
    return scores


def _texts(X: Iterable[str]) -> list[str]:
    texts = [None] if isinstance(X, str) or getattr(X, "ndim", 1) != 1 else list(X)
    if not all(isinstance(text, str) for text in texts):
        raise UsageError("X must be a list, array or Series of strings, with no missing value.")
    return texts  # type: ignore[return-value]


def _labels(y: Any, size: int) -> Keywords:
    if getattr(y, "ndim", 1) == 2:
        y = sparse.lil_array(y).rows if y.shape[1] > 1 else np.ravel(y)
    rows = [_names(row) for row in y]
    if len(rows) != size or not size:
        raise UsageError(f"There are {size} texts and {len(rows)} labels.")
    return Keywords.of(rows)


def _names(labels: Any) -> tuple[str, ...]:
    """One text's labels. None and NaN are no label."""
    if not isinstance(labels, list | tuple | set | frozenset | np.ndarray):
        labels = [labels]
    present = [x for x in labels if x is not None and not (isinstance(x, float) and np.isnan(x))]
    return tuple(dict.fromkeys(map(str, present)))


chi2, ichi, two_stage = score_func("chi2"), score_func("ichi"), score_func("two-stage")

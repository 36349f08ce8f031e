"""`tcfs.sklearn` behaves as scikit-learn's own estimators and score functions do."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from scipy import sparse, stats
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

from tcfs import UsageError
from tcfs.sklearn import Vectorizer, chi2, score_func


@pytest.fixture(scope="module")
def sample(demo):
    documents = list(demo.documents())
    return [row["text"] for row in documents], [row["class"] for row in documents]


@pytest.mark.parametrize("method", ["chi2", "ig", "cover"])
def test_the_vectoriser_equals_the_index(demo, sample, method):
    options = {"method": method, "top": 40, "weighting": "tfgini", "sublinear": True}
    vectorizer, expected = clone(Vectorizer(**options)), demo.vectors(**options)
    for matrix in (vectorizer.fit_transform(*sample), vectorizer.transform(sample[0])):
        assert matrix.toarray() == pytest.approx(expected.matrix.toarray())
    assert vectorizer.get_feature_names_out().tolist() == expected.terms


def test_a_fitted_vectoriser_works_in_another_process(sample):
    vectorizer = Vectorizer(top=30).fit(*sample)
    code = "import pickle, sys; v, t = pickle.load(sys.stdin.buffer); print(v.transform(t).sum())"
    given = pickle.dumps((vectorizer, sample[0]))
    printed = subprocess.check_output([sys.executable, "-c", code], input=given)
    assert float(printed) == pytest.approx(vectorizer.transform(sample[0]).sum())


def test_a_grid_search_runs_in_two_processes(sample):
    pipeline = make_pipeline(Vectorizer(), MultinomialNB())
    grid = {"vectorizer__top": [1, 100]}
    search = GridSearchCV(pipeline, grid, cv=2, n_jobs=2, error_score="raise").fit(*sample)
    assert search.best_params_ == {"vectorizer__top": 100}
    assert search.best_score_ > 0.8


def test_labels_may_be_lists_a_matrix_or_missing():
    texts, vectorizer = ["x y", "y z", "z", "x w"], Vectorizer(weighting="tfrf")
    lists = [["a"], ["a", "b"], ["b"], []]
    expected = vectorizer.fit_transform(texts, lists).toarray()
    matrix = np.array([[1, 0], [1, 1], [0, 1], [0, 0]])
    missing = [["a"], ["a", "b"], "b", None], ["a", np.array(["a", "b"]), "b", float("nan")]
    for labels in (matrix, sparse.csr_matrix(matrix), *missing):
        assert vectorizer.fit_transform(texts, labels).toarray() == pytest.approx(expected)


def test_without_labels_every_term_is_kept():
    vectorizer = Vectorizer().fit(["x y", "y z"])
    assert vectorizer.get_feature_names_out().tolist() == ["x", "y", "z"]
    assert vectorizer.transform(["unknown", ""]).nnz == 0
    assert vectorizer.transform([]).shape == (0, 3)


def test_wrong_input_is_refused():
    with pytest.raises(NotFittedError):
        Vectorizer().transform(["x"])
    for texts, labels in (("one text", None), (["x", None], None), (["x", "y"], ["a"])):
        with pytest.raises(UsageError):
            Vectorizer().fit(texts, labels)
    with pytest.raises(UsageError, match="never negative"):
        chi2(np.array([[-1], [1]]), [0, 1])


@pytest.fixture
def counted():
    """Column 3 marks a class, column 0 is in every row, and column 11 is in none."""
    counts, labels = np.random.default_rng(0).poisson(0.7, (40, 12)), np.arange(40) % 2
    counts[:, 0], counts[:, 3], counts[:, 11] = 1, 2 * labels, 0
    return counts, labels


def test_select_k_best_gets_pearsons_chi_square(counted):
    counts, labels = counted
    selector = pickle.loads(pickle.dumps(SelectKBest(chi2, k=1))).fit(counts, labels)
    tables = [stats.contingency.crosstab(column > 0, labels).count for column in counts.T[1:-1]]
    expected = [stats.chi2_contingency(table, correction=False)[0] for table in tables]
    assert selector.scores_ == pytest.approx([0, *expected, 0])
    assert selector.get_support(indices=True).tolist() == [3]


def test_global_and_ordering_measures_score_every_column(counted):
    assert score_func("df")(*counted).tolist() == (counted[0] > 0).sum(axis=0).tolist()
    assert score_func("cover")(*counted).argmax() == 3

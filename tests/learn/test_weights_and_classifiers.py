"""Weightings and classifiers against slow implementations and scikit-learn; models and vectors."""

import json
import math
import random

import numpy as np
import pytest
from scipy import sparse
from sklearn.datasets import load_svmlight_file
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import KNeighborsClassifier, NearestCentroid
from sklearn.svm import LinearSVC

import tcfs
from tcfs import TcfsError, UsageError

TERMS = [f"w{number:02}" for number in range(24)]
NAMES = {
    kind: [row["name"] for row in tcfs.methods() if row["kind"] == kind]
    for kind in ("weighting", "classifier")
}
REFERENCES = {
    "svm": LinearSVC(dual=False),
    "logistic": LogisticRegression(max_iter=1000),
    "nb": MultinomialNB(),
    "centroid": NearestCentroid(),
    "knn": KNeighborsClassifier(5, metric="cosine"),
}


class Corpus:
    """60 documents to train on and 15 new ones, as counts, with an index of the first."""

    def __init__(self, path, classes, most_labels):
        draw = random.Random(classes + most_labels)
        self.classes, self.multilabel = list("abc"[:classes]), most_labels > 1
        labels = [draw.sample(self.classes, draw.randint(1, most_labels)) for _ in range(75)]
        words = [
            draw.choices(TERMS, [4 if "abc"[n % 3] in own else 1 for n in range(24)], k=9 + row % 7)
            for row, own in enumerate(labels)
        ]
        counts = np.array([[each.count(term) for term in TERMS] for each in words], float)
        texts = [" ".join(each) for each in words]
        self.counts, self.new_counts, self.new_texts = counts[:60], counts[60:], texts[60:]
        self.members = np.array([[name in own for name in self.classes] for own in labels[:60]]) * 1
        rows = [{"text": texts[row], "label": labels[row]} for row in range(60)]
        tcfs.build(path, rows, analyzer="whitespace")
        self.index = tcfs.open(path)

    def factor(self, weighting, column):
        holds = self.counts[:, column] > 0
        total, df = len(holds), holds.sum()
        held, priors = self.members[holds].sum(axis=0), self.members.mean(axis=0)
        pairs = list(zip(held, held / held.sum(), priors, strict=True))
        falling = sorted(held, reverse=True)

        def odds(p):
            return (total**2 - 1.0) ** (2 * p - 1) if p in (0, 1) else p / (1 - p)

        return {
            "tf": 1,
            "binary": 1,
            "tfidf": math.log(total / df),
            "bm25": math.log(1 + (total - df + 0.5) / (df + 0.5)),
            "tfgini": sum(p * p for _, p, _ in pairs),
            "tfig": sum(a / df * math.log(a / df / prior) for a, _, prior in pairs if a),
            "tfwet": sum(prior * abs(math.log(odds(p) / odds(prior))) for _, p, prior in pairs),
            "tfrf": max(math.log2(2 + a / max(1, df - a)) for a in held),
            "tfigm": 1 + 7 * falling[0] / sum(r * f for r, f in enumerate(falling, 1)),
        }[weighting]

    def weighted(self, counts, weighting="tfidf", sublinear=False, columns=range(24)):
        def weight(row, column):
            if not (tf := row[column]):
                return 0
            tf = 1 + math.log(tf) if sublinear else tf
            if weighting == "bm25":
                relative = row.sum() / self.counts.sum(axis=1).mean()
                tf = tf * 2.2 / (tf + 1.2 * (0.25 + 0.75 * relative))
            return factors[column] * (1 if weighting == "binary" else tf)

        factors = {column: self.factor(weighting, column) for column in columns}
        rows = [[weight(row, column) for column in columns] for row in counts]
        return np.array([np.divide(row, math.hypot(*row) or 1) for row in rows])

    def assert_predicts(self, table, scores, threshold):
        assert table["score"] == pytest.approx(scores.max(axis=1), abs=1e-3)
        for labels, row in zip(table["labels"], scores, strict=True):
            winners = {self.classes[c] for c in np.flatnonzero(row > threshold) if self.multilabel}
            assert labels[0] == self.classes[row.argmax()]
            assert set(labels) == winners | {labels[0]}


@pytest.fixture(scope="module", params=[(2, 1), (3, 1), (3, 2)], ids=["two", "three", "several"])
def data(request, tmp_path_factory):
    return Corpus(tmp_path_factory.mktemp("learning") / "index", *request.param)


@pytest.mark.parametrize("weighting", NAMES["weighting"])
def test_a_weighting_equals_the_slow_one(data, weighting):
    for top, sublinear in ((0, False), (7, True)):
        vectors = data.index.vectors(weighting=weighting, sublinear=sublinear, top=top)
        columns = [TERMS.index(term) for term in vectors.terms]
        assert len(columns) == (top or 24)
        expected = data.weighted(data.counts, weighting, sublinear, columns)
        assert vectors.matrix.toarray() == pytest.approx(expected)


@pytest.mark.parametrize("name", REFERENCES)
def test_a_classifier_equals_scikit_learns(data, name):
    table = data.index.train(classifier=name, top=0).predict(data.new_texts)
    old, new = data.weighted(data.counts), data.weighted(data.new_counts)
    if not data.multilabel:
        reference = REFERENCES[name].fit(old, np.array(data.classes)[data.members.argmax(axis=1)])
        assert table["class"] == reference.predict(new).tolist()
        if name in ("nb", "logistic", "knn"):
            data.assert_predicts(table, reference.predict_proba(new), 0.5)
        return
    reference = OneVsRestClassifier(REFERENCES[name]).fit(old, data.members)
    won = np.transpose([each.predict(new) for each in reference.estimators_])
    for labels, row in zip(table["labels"], won, strict=True):
        assert set(labels) == ({data.classes[c] for c in np.flatnonzero(row)} or {labels[0]})


@pytest.mark.parametrize("neighbors", [None, 3])
def test_fuzzy_knn_equals_the_slow_one(data, neighbors):
    old, scores = data.weighted(data.counts, "tfgini"), []
    for vector in data.weighted(data.new_counts, "tfgini"):
        cosines = old @ vector
        nearest = np.argsort(-cosines)[: neighbors or 35]
        pull = {n: max(1 - cosines[n], 1e-12) ** -2 for n in nearest}
        scores.append(
            sum(data.members[n] * cosines[n] * pull[n] for n in pull) / sum(pull.values())
        )
    model = data.index.train(classifier="fknn", weighting="tfgini", top=0, neighbors=neighbors)
    data.assert_predicts(model.predict(data.new_texts), np.array(scores), 0.5)


def test_prtfidf_equals_the_slow_one(data):
    def joint(inside):
        tokens = data.counts[inside == 1].sum(axis=0)
        return tokens / tokens.sum() * inside.mean()

    own = np.array([joint(inside) for inside in data.members.T])
    posteriors = own / own.sum(axis=0)
    if data.multilabel:  # the class's share, less that of its rest
        rest = np.array([joint(1 - inside) for inside in data.members.T])
        posteriors = (own - rest) / (own + rest)
    scores = data.new_counts / data.new_counts.sum(axis=1, keepdims=True) @ posteriors.T
    table = data.index.train(classifier="prtfidf", top=0).predict(data.new_texts)
    data.assert_predicts(table, scores, 0)


@pytest.mark.parametrize("name", NAMES["classifier"])
def test_a_saved_model_predicts_the_same(data, name, tmp_path):
    model = data.index.train(tmp_path / "m", classifier=name, weighting="bm25", top=np.int64(9))
    loaded = tcfs.load_model(tmp_path / "m")
    assert len(loaded.terms) == 9
    assert loaded.predict(data.new_texts) == model.predict(data.new_texts)
    table = loaded.predict(["unheard of", ""])
    assert table["class"] == [data.classes[data.members.sum(axis=0).argmax()]] * 2
    assert table.warnings == ["2 texts held no known term, and got the commonest class."]


def test_a_prediction_shows_the_terms_that_favour_its_class(demo):
    (row,) = demo.train().predict("球队赢得了比赛，股市")
    assert row["class"] == "体育"
    assert {"球队", "比赛"} <= set(row["terms"]) and "股市" not in row["terms"]


def test_a_damaged_model_is_refused_by_name(demo, tmp_path):
    path = tmp_path / "news.model"
    demo.train(path, classifier="knn", top=10)
    whole = path.read_bytes()
    expected = tcfs.load_model(path).predict("比赛")
    for at in range(0, len(whole), len(whole) // 40):
        path.write_bytes(whole[:at])
        with pytest.raises(TcfsError, match=r"news\.model"):
            tcfs.load_model(path)
        path.write_bytes(whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :])
        try:
            assert tcfs.load_model(path).predict("比赛") == expected  # the bit was padding
        except TcfsError as error:
            assert "news.model" in str(error)


def test_a_newer_model_asks_for_an_upgrade(demo, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("tcfs.learn.model.FORMAT", 99)
        demo.train(tmp_path / "m", classifier="nb")
    with pytest.raises(TcfsError, match=r"format 99.*Upgrade"):
        tcfs.load_model(tmp_path / "m")


def test_training_never_overwrites_what_is_no_model(demo, tmp_path):
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(TcfsError, match="not a model"):
        demo.train(tmp_path / "notes", classifier="nb")
    assert (tmp_path / "notes").read_text() == "mine"


def test_top_0_keeps_all_terms_unless_a_threshold_is_given(demo):
    assert len(demo.train(top=0, keep_numbers=True).terms) == demo.info()["terms"]
    options = {"top": 0, "min_chi2": 20, "min_length": 1, "stopwords": "none"}
    assert demo.vectors(**options).terms == sorted(set(demo.select(**options)["term"]))


def test_both_formats_hold_the_vectors_and_their_names(data, tmp_path):
    vectors = data.index.vectors(tmp_path / "v.npz", top=0)
    assert (sparse.load_npz(tmp_path / "v.npz") != vectors.matrix).nnz == 0
    assert np.load(tmp_path / "v.npz")["filenames"].tolist() == vectors.filenames
    vectors.save(tmp_path / "v.svm")
    matrix, labels = load_svmlight_file(tmp_path / "v.svm", multilabel=True, zero_based=False)
    assert matrix.toarray() == pytest.approx(vectors.matrix.toarray())
    assert labels == [tuple(np.flatnonzero(row)) for row in data.members]
    names = json.loads((tmp_path / "v.svm.json").read_text("utf-8"))
    assert (names["terms"], names["classes"]) == (TERMS, data.classes)
    with pytest.raises(UsageError, match="must end in"):
        vectors.save(tmp_path / "v.csv")


def test_an_unlabelled_corpus_has_vectors_but_nothing_by_class(index_of, tmp_path):
    index = index_of(["x y", "y z", "y x"], analyzer="whitespace")
    assert index.vectors(tmp_path / "v.svm").terms == ["x", "y", "z"]
    assert load_svmlight_file(tmp_path / "v.svm")[1].tolist() == [0, 0, 0]
    assert index.vectors(top=2, method="df").terms == ["x", "y"]
    for options in ({"weighting": "tfgini"}, {"method": "chi2"}, {"formula": "A"}, {"fdr": 0.1}):
        with pytest.raises(TcfsError, match=r"two classes|nothing to compare"):
            index.vectors(**options)


def test_unlabelled_documents_get_vectors_but_teach_nothing(index_of, tmp_path):
    rows = [("x y", "a"), ("y z", "b"), ("z", "b")]
    plain, mixed = (index_of(r, analyzer="whitespace") for r in (rows, [*rows, ("x new", None)]))
    vectors = mixed.vectors(tmp_path / "v.svm", top=0)
    assert vectors.matrix.toarray()[:3] == pytest.approx(plain.vectors(top=0).matrix.toarray())
    assert load_svmlight_file(tmp_path / "v.svm", multilabel=True)[1] == [(0,), (1,), (1,), ()]
    assert mixed.train().predict("x z") == plain.train().predict("x z")

"""`evaluate` leaks nothing from a test fold, and its figures are scikit-learn's."""

import random

import pytest
from sklearn import metrics
from sklearn.preprocessing import MultiLabelBinarizer

import tcfs
from tcfs import TcfsError, UsageError

SPACED = {"analyzer": "whitespace"}
QUICK = {"classifier": "nb", "top": 20, "baseline": False}


def noise(count, terms=5000):
    """Random texts under labels that have nothing to do with them."""
    draw = random.Random(0)
    texts = [" ".join(f"w{n}" for n in draw.sample(range(terms), 150)) for _ in range(count)]
    return [(text, "ab"[number % 2]) for number, text in enumerate(texts)]


@pytest.mark.parametrize("copies", [1, 3])
def test_random_labels_score_at_chance_even_with_copies(index_of, copies):
    index = index_of(noise(200) * copies, **SPACED)
    table = index.evaluate("chi2,cover", 100, "tfgini", "nb,fknn")
    assert len(table) == 6
    assert all(0.35 < score < 0.65 for score in table["micro_f1"])


def test_the_seed_alone_decides_the_table(index_of):
    index = index_of(noise(60, 400), **SPACED)
    first, again, other = (index.evaluate(top=20, seed=seed) for seed in (1, 1, 2))
    assert first == again != other


@pytest.fixture(scope="module", params=[1, 2], ids=["one label", "several labels"])
def split(request, tmp_path_factory):
    """An index with a fixed split, and its test rows. No training document is of class b."""
    draw, rows = random.Random(3), []
    for number in range(120):
        side = "train" if number < 80 else "test"
        labels = draw.sample("acd" if side == "train" else "abcd", draw.randint(1, request.param))
        words = [draw.choice([*labels, *"abcd"]) + draw.choice("12345") for _ in range(6)]
        rows.append({"text": " ".join(words), "label": labels, "split": side})
    path = tmp_path_factory.mktemp("split") / "index"
    tcfs.build(path, rows, text_column="text", label_column="label", keep=["split"], **SPACED)
    return tcfs.open(path), rows[80:]


def test_f1_is_scikit_learns_for_a_model_of_the_training_side_alone(split):
    index, testing = split
    binarizer = MultiLabelBinarizer(classes=list("abcd"))
    truth = binarizer.fit_transform([row["label"] for row in testing])
    table = index.evaluate("ichi,ig", "4,12", "tfrf", "svm,nb", test="split:test", baseline=False)
    assert len(table) == 8
    for row in table:
        setting = {name: row[name] for name in ("method", "top", "weighting", "classifier")}
        answers = index.train(where="split:train", **setting).predict([r["text"] for r in testing])
        predicted = binarizer.transform(answers["labels"])
        for kind in ("macro", "micro"):
            expected = metrics.f1_score(truth, predicted, average=kind, zero_division=0)
            assert row[f"{kind}_f1"] == pytest.approx(expected)
        if tuple(setting.values()) == table.best:
            best, best_answers = predicted, answers
    figures = metrics.precision_recall_fscore_support(truth, best, average=None, zero_division=0)
    for name, expected in zip(("precision", "recall", "f1", "documents"), figures, strict=True):
        assert table.per_class[name] == pytest.approx(expected)
    assert [table.confusion[name] for name in "abcd"] == (best.T @ truth).tolist()
    pairs = zip(best_answers, testing, strict=True)
    wrong = [answer["score"] for answer, row in pairs if answer["labels"][0] not in row["label"]]
    assert table.mistakes["score"] == pytest.approx(sorted(wrong, reverse=True))


def test_folds_test_every_document_once(split):
    table = split[0].evaluate(**QUICK)
    assert table.per_class["documents"] == list(split[0].info()["classes"].values())
    assert "pooled" in table.warnings[0]


def test_a_fixed_split_reports_its_overlap(index_of):
    rows = [("x one", "a"), ("y one", "b"), ("x one", "a"), ("y two", "b")]
    rows = [{"text": t, "label": c, "split": "pq"[n // 2]} for n, (t, c) in enumerate(rows)]
    index = index_of(rows, text_column="text", label_column="label", keep=["split"])
    assert "1 of 2 test documents" in index.evaluate(train="split:p", **QUICK).warnings[0]


def test_a_class_too_small_for_the_folds_is_named(index_of):
    rows = [(f"{name} {name}{n}", name) for name in "ab" for n in range(6)]
    table = index_of([*rows, ("lone", "c")], **SPACED).evaluate(**QUICK)
    assert "Too small to be in all 5 folds: c." in table.warnings[0]
    assert table.per_class["recall"] == [1, 1, 0]
    with pytest.raises(TcfsError, match="only 2 distinct texts"):
        index_of([("x", "a"), ("y", "b")] * 5).evaluate()


def test_two_functions_of_one_name_each_get_a_row(demo):
    table = demo.evaluate([lambda t: t.chi2, lambda t: -t.chi2], **QUICK)
    assert table["method"] == ["<lambda>", "<lambda> 2"]


def test_lists_may_be_typed_loosely(demo):
    assert demo.evaluate("chi2， ig", "10 20,", classifier="nb")["top"] == [10, 20, 10, 20, 0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": 1}, "--folds is a whole number from 2"),
        ({"seed": "1"}, "--seed is a whole number"),
        ({"top": "1k"}, "--top takes whole numbers"),
        ({"neighbors": 2.5}, "--neighbors is a whole number from 1"),
        ({"classifier": "svn"}, 'no classifier "svn"'),
        ({"weighting": "idf"}, 'no weighting "idf"'),
        ({"train": ""}, "The query is empty"),
        ({"train": "*", "test": "比赛"}, "share"),
        ({"plot": "f1.gif"}, "--plot writes"),
        ({"phrases": True}, "--phrases"),
    ],
)
def test_a_wrong_option_is_named(demo, options, message):
    with pytest.raises(UsageError, match=message):
        demo.evaluate(**options)


@pytest.mark.parametrize(("suffix", "mark"), [("png", b"PNG"), ("svg", b"<svg"), ("pdf", b"%PDF")])
def test_the_plot_has_the_format_of_its_name(demo, tmp_path, suffix, mark):
    demo.evaluate(top="5,20", classifier="nb", folds=2, plot=tmp_path / f"f1.{suffix}")
    assert mark in (tmp_path / f"f1.{suffix}").read_bytes()[:400]

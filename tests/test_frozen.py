"""An index and models of every released format still open, whole.

`frozen/format-N` was written by the release that introduced format N, with `freeze` below. It is
never written again.
"""

import shutil
from pathlib import Path

import pytest
from scipy.stats import chi2_contingency
from whoosh.index import open_dir
from whoosh.query import Phrase

import tcfs
from tcfs.index import toc
from tcfs.learn import model

FROZEN = sorted(Path(__file__).with_name("frozen").iterdir())
FIRST = [
    {"id": "a1", "text": "球队 赢得 比赛", "label": "体育", "year": "2023"},
    {"id": "a2", "text": "比赛 " * 300 + "Model Y", "label": ["体育", "钱"], "year": "2024"},
    {"id": "a3", "text": "银行 下调 利率", "label": "钱", "year": "2024"},
    {"id": "a4", "text": "广告", "label": "钱", "year": "2024"},
]
LATER = [
    {"text": "利率，银行 running", "label": "钱", "year": "2025"},
    {"text": "没有 标签 的 比赛", "label": None, "year": "2025"},
]
COLUMNS = {"text_column": "text", "label_column": "label", "keep": "year"}


def freeze(folder):
    """Two segments, several labels, a field, a user word, a stemmer, a delete and a relabel."""
    analysis = {"user_dict": ["Model Y"], "stem": "english"}
    tcfs.build(folder / "index", FIRST, source_name="first", id_column="id", **COLUMNS, **analysis)
    tcfs.build(folder / "index", LATER, source_name="later", **COLUMNS)
    with tcfs.open(folder / "index") as index:
        index.delete("广告")
        index.relabel("钱=财经")
        for classifier in ("svm", "fknn"):
            index.train(folder / f"{classifier}.model", classifier=classifier, top=0)


@pytest.fixture(params=FROZEN, ids=lambda path: path.name)
def folder(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "copy")


def test_the_current_format_is_frozen():
    assert FROZEN[-1].name == f"format-{max(toc.FORMAT, model.FORMAT)}"


def test_documents_and_counts_are_whole(folder):
    index = tcfs.open(folder / "index")
    assert index.check()["ok"]
    kept, names = FIRST[:3] + LATER, ["a1", "a2", "a3", "later:1", "later:2"]
    classes = ["体育", ["体育", "财经"], "财经", "财经", None]
    assert list(index.documents()) == [
        {"filename": name, "class": label, "text": row["text"], "year": row["year"]}
        for row, name, label in zip(kept, names, classes, strict=True)
    ]
    sport = index.term("比赛")[0]
    assert [sport[name] for name in (*"ABCD", "term_freq")] == [2, 0, 0, 2, 302]
    assert sport["chi2"] == pytest.approx(chi2_contingency([[2, 0], [0, 2]], False).statistic)
    assert index.search('"下调 利率" OR runs')["filename"] == ["a3", "later:1"]
    assert index.kwic("model y")["match"] == ["Model Y"]


def test_whoosh_reads_it(folder):
    with open_dir(folder / "index").searcher() as searcher:
        hits = searcher.search(Phrase("content", ["赢得", "比赛"]))
        assert [hit["filename"] for hit in hits] == ["a1"]


def test_an_update_remembers_the_delete_and_the_relabel(folder):
    rows = [*FIRST, {"id": "a5", "text": "Model Y 贷款", "label": "钱", "year": "2026"}]
    said = tcfs.build(folder / "index", rows, source_name="first", id_column="id", **COLUMNS)
    assert (said["added"], said["unchanged"], said["stayed_deleted"]) == (1, 3, 1)
    assert tcfs.build(folder / "index", LATER, source_name="later", **COLUMNS)["unchanged"] == 2
    index = tcfs.open(folder / "index")
    assert index.info()["classes"] == {"体育": 2, "财经": 4}
    assert index.doc_freq("model y") == 2


@pytest.mark.parametrize("classifier", ["svm", "fknn"])
def test_models_predict(folder, classifier):
    trained = tcfs.load_model(folder / f"{classifier}.model")
    assert trained.predict(["球队赢得比赛", "银行下调利率"])["class"] == ["体育", "财经"]

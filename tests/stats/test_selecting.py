"""The options of `select`, subsets and phrases."""

import random
from collections import Counter

import numpy as np
import pytest
from scipy import stats

import tcfs
from tcfs import TcfsError, UsageError
from tcfs.stats.registry import MEASURES

SPACED = {"analyzer": "whitespace"}


def random_rows():
    draw = random.Random(5)

    def clause(label):
        return " ".join(draw.choices(["aa", "bb", "cc", "dd", f"{label}x"], k=draw.randint(1, 5)))

    return [
        {"text": f"{clause(label)} , {clause(label)}", "label": label, "year": draw.choice("123")}
        for label in draw.choices("pqr", k=60)
    ]


ROWS = random_rows()


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    path = tmp_path_factory.mktemp("selecting") / "index"
    tcfs.build(path, ROWS, label_column="label", text_column="text", keep=["year"], **SPACED)
    return tcfs.open(path)


def test_chi_square_ranks_by_the_whole_table(index_of):
    rows = [("退款 发票" if n < 4 else "退款", "甲") for n in range(10)]
    rows += [("退款" if n < 5 else "其余", "乙") for n in range(10)]
    table = index_of(rows, **SPACED).select(stopwords="none")
    assert list(zip(table["class"], table["term"], strict=True)) == [
        ("乙", "其余"),
        ("甲", "退款"),
        ("甲", "发票"),
    ]
    assert table["score"][1:] == pytest.approx([20 / 3, 5])


def test_a_large_table_does_not_overflow(index_of):
    index = index_of([("aa", "a")] * 6000 + [("bb", "b")] * 6000, **SPACED)
    assert index.select()["score"] == [12000, 12000]
    assert index.select("fisher")["score"][0] == pytest.approx(8312.841, abs=0.01)  # ln C(2n, n)


def test_there_must_be_something_to_compare_with(index, index_of):
    for ask in (
        index.where("classname:p").select,
        lambda: index.select(target="*"),
        lambda: index.select(target="absent"),
        index_of(["aa", "bb"]).select,
    ):
        with pytest.raises(TcfsError, match="nothing to compare"):
            ask()


def test_when_nothing_passes_the_best_score_is_told_and_training_refuses(index_of):
    index = index_of([("aa", "a")] * 5 + [("bb", "b")] * 5, **SPACED)
    table = index.select(min_chi2=10.83)
    assert not table and "Nothing passed. The best chi2 score was 10," in table.warnings[0]
    with pytest.raises(TcfsError, match="best chi2 score was 10,"):
        index.train(min_chi2=10.83)


def test_among_many_classes_a_list_resting_on_single_documents_is_named(index_of):
    rows = [(f"w{c} common", f"c{c}") for c in range(200) for _ in range(50)]
    table = index_of([*rows, ("odd words", "lonely")], **SPACED).select(top=1)
    assert len(table) == 201
    assert "lonely rests mostly on single documents" in table.warnings[0]


def test_filters_run_before_the_cut_and_ties_go_by_term(index_of):
    rows = [(" ".join(f"once{n:02}" for n in range(100)), "a")]
    rows += [("often", "a")] * 15 + [("often", "b")] * 5 + [("bb", "b")] * 11
    index = index_of(rows, **SPACED)
    options = {"method": "mi", "classes": "a", "min_class_df": 1}
    assert index.select(top=2, **options)["term"] == ["once00", "once01"]
    assert index.select(top=5, min_df=3, **options)["term"] == ["often"]
    assert index.select("mi", classes="a")["term"] == ["often"]  # a tenth of 16 is 2


def test_counts_follow_later_builds_and_deletes(tmp_path, index_of):
    rows = [("快递退款", "甲"), ("申请退款", "乙")]
    for row in rows:
        tcfs.build(tmp_path / "steps", [row], source_name=row[1])
    index = tcfs.open(tmp_path / "steps")
    assert index.term("退款", "快递") == index_of(rows).term("退款", "快递")
    index.delete("快递")
    assert (index.doc_freq("退款"), index.doc_freq("快递")) == (1, 0)


def test_term_counts_equal_a_recount_and_scipy(index):
    for row in index.term("aa", "px"):
        sides = Counter((row["term"] in r["text"], r["label"] == row["class"]) for r in ROWS)
        cells = [sides[True, True], sides[True, False], sides[False, True], sides[False, False]]
        assert [row[name] for name in "ABCD"] == cells
        expected = stats.chi2_contingency(np.reshape(cells, (2, 2)), correction=False)
        assert (row["chi2"], row["p"]) == pytest.approx(expected[:2])
        assert row["term_freq"] == sum(r["text"].split().count(row["term"]) for r in ROWS)


def test_where_equals_a_fresh_index_of_those_documents(index, index_of):
    kept = [(r["text"], r["label"]) for r in ROWS if r["year"] != "2" and "rx" not in r["text"]]
    fresh, narrowed = index_of(kept, **SPACED), index.where("NOT year:2").where("NOT rx")
    for method in MEASURES:
        for options in ({"direction": "both"}, {"phrases": True}):
            ours, theirs = narrowed.select(method, **options), fresh.select(method, **options)
            assert ours["term"] == theirs["term"], method
            assert ours["score"] == pytest.approx(theirs["score"])


def test_a_word_outside_the_subset_does_not_hide_the_phrase_spelt_like_it(index_of):
    rows = [("机器 学习", "a"), ("机器 学习", "a"), ("天气", "b"), ("机器学习 其他", "b")]
    narrowed = index_of(rows, **SPACED).where("NOT 其他")
    assert narrowed.select(phrases=True, classes="a")["term"] == ["机器学习"]
    assert narrowed.doc_freq("机器学习") == 2


def test_by_takes_a_field_as_the_class(index, index_of):
    fresh = index_of([(row["text"], row["year"]) for row in ROWS], **SPACED)
    assert index.select(by="year") == fresh.select()


def test_target_compares_matches_with_the_rest_and_needs_no_labels(index_of):
    texts = [row["text"] for row in ROWS]
    fresh = index_of([(text, "target" if "px" in text else "rest") for text in texts], **SPACED)
    unlabelled = index_of(texts, **SPACED)
    assert unlabelled.select(target="px") == fresh.select(classes="target")
    options = {"target": "px", "combine": "max"}
    ranks = {row["term"]: row["rank"] for row in unlabelled.select(**options)}
    for row in unlabelled.term("px", "qx", "aa", **options):
        assert row["rank"] == ranks.get(row["term"])


@pytest.mark.parametrize("size", [1, 2, 4, 100])
def test_in_round_robin_classes_take_turns(index, size):
    lists = index.select(top=0, direction="both")
    queues = [[row["term"] for row in lists if row["class"] == name] for name in "pqr"]
    taken = []
    for queue in queues * len(lists):
        taken += [term for term in queue if term not in taken][:1]
    assert index.select(top=size, direction="both", combine="round-robin")["term"] == taken[:size]


def test_min_class_df_gives_a_global_measure_no_direction(index_of):
    index = index_of([("every rare", "a"), ("every", "a"), *[("every", "b")] * 2], **SPACED)
    assert index.select("df", min_class_df=2, stopwords="none")["term"] == ["every"]


def runs_of(text):
    clauses = [clause.split() for clause in text.split(",")]
    return {
        " ".join(c[a : a + n]) for c in clauses for n in (1, 2, 3) for a in range(len(c) - n + 1)
    }


def test_phrases_equal_a_recount_and_never_list_a_fragment_too(index):
    table = index.select(phrases=True, top=0, min_class_df=1, method="mi")
    assert {term.count(" ") for term in table["term"]} >= {1, 2}
    for row in table:
        labels = [r["label"] for r in ROWS if row["term"] in runs_of(r["text"])]
        assert (row["A"], row["A"] + row["B"]) == (labels.count(row["class"]), len(labels))
        rivals = {other["term"] for other in table if other["class"] == row["class"]}
        assert rivals & runs_of(row["term"]) == {row["term"]}
    for row in table[:10]:
        told = index.term(row["term"], phrases=True, min_class_df=1, method="mi")
        assert [each["rank"] for each in told if each["class"] == row["class"]] == [row["rank"]]


def test_round_robin_with_phrases_fills_its_list(index_of):
    rows = [("aa bb , cc , dd", "a"), ("aa bb , cc , dd", "a"), *[("bb , ee , ff", "b")] * 2]
    table = index_of([*rows, ("gg", "c")], **SPACED).select(
        phrases=True, combine="round-robin", top=5, min_df=2
    )
    assert len(table) == 5


def test_filters_apply_to_a_phrase_as_a_whole(index_of):
    index = index_of([("饭不好吃", "差"), ("菜不好吃", "差"), ("好吃", "好"), ("不错", "好")])
    assert index.select(phrases=True, classes="差")["term"] == ["不好吃"]
    assert index.term("不 好吃", phrases=True)["rank"] == [None, 1]


def test_phrases_are_refused_where_tokens_overlap(index_of):
    with pytest.raises(UsageError, match="--analyzer bigram"):
        index_of([("机器学习", "a"), ("天气", "b")], analyzer="bigram").select(phrases=True)


def test_a_python_function_is_a_measure(index, monkeypatch):
    def margin(table):
        return table.A - table.B

    table = index.select(margin)
    assert table["score"] == [row["A"] - row["B"] for row in table]
    monkeypatch.setitem(MEASURES, "margin", None)
    tcfs.measure("margin")(margin)
    assert index.select("margin") == table
    with pytest.raises(UsageError, match="one number for each term"):
        index.select(lambda table: np.zeros(99))


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("formula", ["1/0", "0/0", "log(-A)", "9^9^9"])
def test_a_formula_never_scores_nan(index, formula):
    assert np.isfinite(index.select(formula=formula, combine="sum")["score"]).all()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"formula": "A + chi"}, r'no variable "chi".*A \+ ▶chi'),
        ({"formula": "(A + B"}, r"▶\(A"),
        ({"formula": "log(A, B)"}, "takes 1 argument, not 2"),
        ({"formula": "open(A)"}, 'no function "open"'),
        ({"formula": "A.real"}, "A formula holds"),
        ({"formula": " "}, "empty"),
        ({"formula": "A", "method": "ig"}, "not both"),
        ({"method": "chi"}, "Choose from: chi2"),
        ({"method": ["chi2"]}, "no method"),
        ({"top": -1}, "--top is a whole number from 0"),
        ({"max_p": 5}, "--max-p is a number from 0 to 1"),
        ({"min_score": float("nan")}, "--min-score is a number, not"),
        ({"target": 1}, "--target is text"),
        ({"classes": "z"}, "Choose from: p, q, r"),
        ({"method": "ig", "classes": "p"}, "Drop --class"),
        ({"direction": "up"}, "no direction"),
        ({"pos": "qq"}, "no part of speech"),
        ({"tops": 3}, 'no option "tops"'),
        ({"by": "month"}, 'no field "month"'),
    ],
)
def test_a_wrong_option_is_named(index, options, message):
    with pytest.raises(UsageError, match=message):
        index.select(**options)

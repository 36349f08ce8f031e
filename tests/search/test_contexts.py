"""Where matches lie in the text: snippets, concordances, the other analysers, and `similar`."""

import math
from collections import Counter

import pytest

from tcfs import UsageError


def marked(row, key="snippet"):
    return [row[key][start:end] for start, end in row["highlights"]]


@pytest.mark.parametrize("analyzer", ["jieba", "full", "bigram"])
def test_a_text_is_found_by_its_own_words(index_of, analyzer):
    index = index_of(["申请退款", "退款申请", "申请了一次退款"], analyzer=analyzer)
    for query in ('"申请退款"', "申请退款"):
        assert [marked(row) for row in index.search(query)] == [["申请退款"]]
    assert index.doc_freq("申请退款") == 1
    assert index.search("申请 退款").total == 3


@pytest.mark.parametrize("analyzer", ["full", "bigram"])
def test_overlapping_tokens_find_any_stretch_of_a_word(index_of, analyzer):
    index = index_of(["去中国人民银行办事", "中国的人民", "国人 人民 中国"], analyzer=analyzer)
    (row,) = index.kwic("中国人民")
    assert (row["left"], row["match"], row["right"]) == ("去", "中国人民", "银行办事")
    assert index.search('"中国人民"').total == 1


def test_snippets_keep_the_original_characters(index_of):
    index = index_of(["快遞員態度很差"], simplify=True)
    for query in ("态度", "態度", "态*"):
        (row,) = index.search(query)
        assert (row["snippet"], marked(row)) == ("快遞員態度很差", ["態度"])


def test_a_stem_finds_every_form(index_of):
    index = index_of(["Running dogs", "he runs", "cats"], stem="english")
    assert index.kwic("run")["match"] == ["Running", "runs"]


@pytest.mark.parametrize(
    "before",
    ["👨‍👩‍👧𠮷", "\ud800", "İß&nbsp;", "天气" * 170_000],
    ids=["emoji", "surrogate", "references", "a megabyte"],
)
def test_offsets_hold_after_odd_characters(index_of, before):
    index = index_of([f"{before}退款了 iPhone"])
    (row,) = index.search("退款 iphone")
    assert marked(row) == ["退款", "iPhone"]
    assert marked(index.document(row["filename"], "退款"), "text") == ["退款"]
    (line,) = index.kwic("退款", width=1)
    assert (line["match"], line["right"]) == ("退款", "了")


def test_a_snippet_shows_the_stretch_with_most_different_matches(index_of):
    index = index_of(["cat " + "pad " * 60 + "cat dog " + "pad " * 60], analyzer="whitespace")
    assert marked(index.search("cat dog")[0]) == ["cat", "dog"]


def test_what_a_query_excludes_is_not_highlighted(index_of):
    index = index_of(["cat dog"], analyzer="whitespace")
    assert marked(index.search("cat OR NOT dog")[0]) == ["cat"]


def test_kwic_lists_occurrences_in_order_and_counts_them_all(index_of):
    index = index_of([("1 x 2 x 3", "a"), ("y", "a"), ("4 x", "b")], analyzer="whitespace")
    table = index.kwic("x", limit=0, width=2)
    assert [(r["left"], r["right"]) for r in table] == [("1 ", " 2"), ("2 ", " 3"), ("4 ", "")]
    assert index.kwic("x", limit=1, width=2) == table[:1]
    assert index.kwic("x", limit=1).notes == ["3 occurrences in 2 documents: a 1, b 1"]
    assert index.kwic("x", where="classname:b")["class"] == ["b"]
    assert not index.kwic("absent")


def test_a_phrase_never_joins_two_documents(index_of):
    assert not index_of(["y x", "y x"], analyzer="whitespace").search('"x y"~3')


@pytest.mark.parametrize("limit", [-1, "3", None, 1.5])
def test_a_limit_is_a_whole_number(demo, limit):
    for ask in (demo.search, demo.kwic):
        with pytest.raises(UsageError, match="--limit is a whole number"):
            ask("比赛", limit=limit)


def test_similar_ranks_by_the_cosine_of_tfidf(index_of):
    texts = ["a a b c z", "a b z", "c d d z", "e z", "a a b c z", "b e e e z"]
    index = index_of(texts, analyzer="whitespace")
    df = Counter(word for text in texts for word in set(text.split()))
    vectors = [[text.count(w) * math.log(len(texts) / df[w]) for w in df] for text in texts]

    def cosine(other):
        product = sum(x * y for x, y in zip(vectors[0], other, strict=True))
        return product / math.hypot(*vectors[0]) / math.hypot(*other)

    expected = sorted(zip(map(cosine, vectors[1:]), texts[1:], strict=True), reverse=True)[:-1]
    table = index.similar(index.search("*")[0]["filename"])
    assert table["snippet"] == [text for _, text in expected]
    assert table["score"] == pytest.approx([score for score, _ in expected])


def test_similar_says_why_it_has_no_answer(tmp_path, index_of):
    for name, text in {"a/1.txt": "apple", "b/1.txt": "pear", "b/2.txt": "plum"}.items():
        (tmp_path / "corpus" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "corpus" / name).write_text(text)
    index = index_of(tmp_path / "corpus")
    assert "No other document shares" in index.similar("2.txt").warnings[0]
    with pytest.raises(UsageError, match=r"Several documents .*a/1\.txt, .*b/1\.txt"):
        index.similar("1.txt")
    with pytest.raises(UsageError, match=r"nearest names: \S*b/2\.txt"):
        index.similar("b/2.text")


def test_a_narrowed_index_gives_out_no_other_document(demo):
    assert demo.document("demo:1")["class"] == "体育"
    with pytest.raises(UsageError, match="no document"):
        demo.where("classname:财经").document("demo:1")

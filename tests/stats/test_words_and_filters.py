"""What `term` says of a word as people type it, and which filter hides it from `select`."""

import pytest

import tcfs


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    path = tmp_path_factory.mktemp("mixed") / "index"
    texts = ["猫 很 可爱 C++ C#", "我们 用 iPhone 买 A股 和 T恤 2024", "研究机器学习", "可爱"]
    tcfs.build(path, [*((text, "a") for text in texts), ("机器。学习", "b"), ("天气", "b")])
    return tcfs.open(path)


@pytest.mark.parametrize(
    ("term", "hiding", "showing", "reason"),
    [
        ("猫", {}, {"min_length": 1}, "--min-length 2"),
        ("我们", {}, {"stopwords": "none"}, "--stopwords builtin"),
        ("2024", {}, {"keep_numbers": True}, "no --keep-numbers"),
        ("iphone", {"hide": "IPHONE"}, {}, "--hide"),
        ("iphone", {"hide": "可爱，iphone"}, {}, "--hide"),
        ("iphone", {"pos": "n,v"}, {"pos": "eng"}, "--pos n,v"),
        ("c++", {"min_df": 2}, {}, "--min-df 2"),
        ("可爱", {"max_df": 0.3}, {"max_df": 2}, "--max-df 0.3"),
        ("c#", {"min_class_df": 2}, {}, "--min-class-df 2"),
        ("可爱", {"min_score": 1.6}, {"min_score": 1.5}, "--min-score 1.6"),
        ("可爱", {"min_chi2": 1.6}, {"min_chi2": 1.5}, "--min-chi2 1.6"),
        ("可爱", {"max_p": 0.22}, {"max_p": 0.23}, "--max-p 0.22"),
        ("天气", {}, {"direction": "negative"}, "--direction positive"),
    ],
)
def test_each_filter_hides_its_terms_and_is_named(mixed, term, hiding, showing, reason):
    assert term in mixed.select(classes="a", top=0, **showing)["term"]
    assert term not in mixed.select(classes="a", top=0, **hiding)["term"]
    assert mixed.term(term, explain=True, **hiding)[0]["hidden_by"] == reason


def test_the_notes_name_hidden_terms(mixed):
    assert "猫" in mixed.select().notes[-1].split()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "utf-16"])
def test_a_stop_list_is_read_however_it_was_saved(mixed, tmp_path, encoding):
    (tmp_path / "stop.txt").write_bytes(" 可爱 \r\n\r\nIPhone\r\n天气\r\n".encode(encoding))
    everything = set(mixed.select(top=0, stopwords="none")["term"])
    kept = set(mixed.select(top=0, stopwords=tmp_path / "stop.txt")["term"])
    assert everything - kept == {"可爱", "iphone", "天气"}


@pytest.mark.parametrize("word", ["iPhone", "ｉＰｈｏｎｅ", "a股", "t恤", "C++", "c#"])
def test_a_word_is_found_however_it_is_typed(mixed, word):
    table = mixed.term(word)
    assert (table["A"], table.warnings) == ([1, 0], [])


def test_a_word_cut_in_pieces_is_counted_as_a_phrase(mixed):
    table = mixed.term("机器学习")
    assert table["A"] == [1, 0]
    assert "cut as 机器 + 学习" in table.warnings[0]


def test_an_absent_word_gets_the_nearest_terms(mixed):
    assert mixed.term("iphome").warnings == ["No document holds iphome. Nearest terms: iphone"]
    assert "that --where matches" in mixed.term("iphone", where="classname:b").warnings[0]


def test_what_has_no_effect_is_said(mixed):
    assert "The * of 可爱* is no operator" in mixed.term("可爱*").warnings[0]
    assert "The * of 可爱* is no operator" in mixed.kwic("可爱*").warnings[0]
    assert "--direction has no effect" in mixed.select("ig", direction="negative").warnings[0]


def test_words_may_come_as_a_list(mixed):
    assert mixed.term(["猫", "可爱"]) == mixed.term("猫", "可爱")


def test_a_user_word_is_one_term_in_its_own_index_only(index_of, tmp_path):
    words = ["Model Y", "*ST康美", "A/B测试"]
    (tmp_path / "words.txt").write_text("\n".join(words), "utf-8")
    rows = [("买了Model Y，卖了*ST康美，做A/B测试", "a"), ("天气", "b")]
    own, plain = index_of(rows, user_dict=tmp_path / "words.txt"), index_of(rows)
    for word in words:
        assert word.lower() in own.select()["term"]
        assert word.lower() not in plain.select()["term"]
        assert (own.doc_freq(word), own.term(word).warnings) == (1, [])

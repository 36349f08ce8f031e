"""From text to terms: what tcfs does beyond jieba."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import tcfs
from tcfs.analysis import Analyzer, Tokenizer
from tcfs.analysis.dictionary import parse_user_words

WORDS = ["Model Y", "*ST康美", "A/B测试", "快递退款 90000 n", "杭研 0"]


@pytest.mark.parametrize(
    ("text", "options", "terms"),
    [
        ("", {}, ""),
        ("猫 很 可爱 C++ C#", {}, "猫 很 可爱 c++ c#"),
        ("iPhone，ｉＰｈｏｎｅ！", {}, "iphone iphone"),
        ("A股和T恤", {}, "a股 和 t恤"),
        ("Café在Москва和서울", {}, "café 在 москва 和 서울"),
        ("cafe\u0301 ok", {}, "cafe\u0301 ok"),
        ("中国&nbsp&nbsp;人民&#160;银行&amp;nbsp;&eacute;AT&T", {}, "中国 人民 银行 at&t"),
        ("👨\u200d👩\u200d👧𠮷\ud800中国❤\ufe0f", {}, "𠮷 中国"),
        ("快遞員態度很差", {"simplify": True}, "快递 员 态度 很差"),
        ("Running dogs 跑步", {"stem": "English"}, "run dog 跑步"),
        ("中国人a1，好", {"analyzer": "bigram"}, "中国 国人 a1 好"),
        ("[中国/ns 政府/n]nt ，/w 1/2/m", {"analyzer": "whitespace"}, "中国 政府 1/2"),
        ("时速 80 KM/h 。", {"analyzer": "whitespace"}, "时速 80 km/h"),
    ],
)
def test_text_gives_these_terms(text, options, terms):
    assert tcfs.cut(text, **options) == terms.split()


def test_user_words_stay_whole_and_affect_no_other_analyzer():
    text = "MODEL Y和*ST康美的A/B测试，快递退款"
    before = tcfs.cut(text)
    terms = tcfs.cut(text, user_dict=WORDS)
    assert terms == ["model y", "和", "*st康美", "的", "a/b测试", "快递退款"]
    assert tcfs.cut(text) == before != terms


def test_a_user_word_is_not_found_inside_another_word():
    assert tcfs.cut("remodel yard", user_dict=WORDS) == ["remodel", "yard"]


def test_a_word_of_frequency_zero_is_split():
    assert "杭研" in tcfs.cut("网易杭研大厦")
    assert tcfs.cut("网易杭研大厦", user_dict=WORDS) == ["网易", "杭", "研", "大厦"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "utf-16"])
def test_a_dictionary_is_read_however_it_was_saved(tmp_path, encoding):
    path = tmp_path / "words.txt"
    path.write_text("".join(f" {word}  \n\n" for word in WORDS), encoding, newline="\r\n")
    assert tcfs.cut("Model Y快递退款", user_dict=path) == ["model y", "快递退款"]


@pytest.mark.parametrize(
    "line",
    [
        "云计算 5 n",
        "云计算  5 N",
        "云计算\u3000５\u3000n",
        "云计算\t5\tn",
        "云计算\t5.0\tn\t",
        "云计算\t5\tn\t备注",
        "云计算,5,n",
        "云计算; 5; n",
        '"云计算","5","n"',
        "云计算 5 n,,",
    ],
)
def test_a_dictionary_line_may_come_from_a_spreadsheet(line):
    assert parse_user_words([line]) == [("云计算", 5, "n")]


@pytest.mark.parametrize(
    "word", ["new york", "iPhone 15", "iphone 15 pro", "工业 4.0", "小米 14 Pro", "1,3-丁二烯"]
)
def test_a_word_that_looks_like_a_line_with_details_is_still_a_word(word):
    assert (word, None, "") in parse_user_words([word])


@pytest.mark.parametrize(
    ("cell", "frequency"), [("9,000", 9000), ("9\xa0000", 9000), ("0.35", None), ("#N/A", None)]
)
def test_an_odd_frequency_cell_never_spoils_the_word(cell, frequency):
    assert parse_user_words([f"云计算\t{cell}\tn"]) == [("云计算", frequency, "n")]


def test_a_dictionary_in_python_may_hold_tuples():
    words = [*WORDS[:3], ("快递退款", 90000, "n"), ("杭研", 0)]
    assert tcfs.cut("快递退款，杭研", user_dict=words) == ["快递退款", "杭", "研"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"analyzer": "jeiba"}, "Choose from: jieba"),
        ({"stem": True}, "no stemmer"),
        ({"user_dict": ["长" * 256]}, "at most 255"),
        ({"user_dict": 5}, "a file, or a list"),
        ({"user_dict": "no such file"}, "Cannot read"),
        ({"user_dict": WORDS, "analyzer": "whitespace"}, "no effect"),
    ],
)
def test_bad_options_are_explained(options, message):
    with pytest.raises(tcfs.TcfsError, match=message):
        tcfs.cut("中国", **options)


@pytest.mark.parametrize("analyzer", ["jieba", "full", "bigram", "whitespace"])
@given(st.text(st.characters() | st.sampled_from("中国人民 aＡé&;\ud800\U0010ffff"), max_size=60))
def test_offsets_point_at_each_term(analyzer, text):
    analyzer = Analyzer(analyzer)
    _, spans, _ = analyzer.terms([text])
    found = [text[start:end] for start, end in zip(spans.starts, spans.ends, strict=True)]
    spelt = [analyzer.spelling(word).replace("\ud800", "\ufffd") for word in found]
    assert analyzer.cut(text) == spelt


@pytest.mark.parametrize(
    ("piece", "terms"), [("中国", ["中国"] * 200_000), ("ab", [("ab" * 128)[:255]]), ("+-", [])]
)
def test_a_long_text_needs_no_punctuation(piece, terms):
    assert tcfs.cut(piece * 200_000) == terms


def test_a_long_unknown_run_loses_no_character():
    assert "".join(tcfs.cut("龘靐" * 200_000)) == "龘靐" * 200_000


def test_breaks_follow_punctuation_and_line_ends_but_not_spaces():
    tokenizer = Tokenizer(Analyzer())
    tokenizer.add(["申请 退款，发票\n快递", ""])
    tokenizer.add(["退款"])
    terms, stream, offsets = tokenizer.finish()
    assert terms.tolist(stream >> 1) == ["申请", "退款", "发票", "快递", "退款"]
    assert ((stream & 1).tolist(), offsets.tolist()) == ([1, 0, 1, 1, 1], [0, 4, 4, 5])


def test_simplified_terms_keep_the_original_text(index_of):
    index = index_of([("快遞員態度很差", "差"), ("很好", "好")], simplify=True)
    assert index.doc_freq("态度") == 1
    assert "態度" in index.search("态度")[0]["snippet"]

"""The kernels against jieba itself.

They differ by design in that full-width ASCII is folded and a word of another alphabet stays whole.
"""

import copy
import io
import os
import re
import unicodedata

import jieba
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tcfs.analysis import Analyzer

FOLDED = {point: point - 0xFEE0 for point in range(0xFF01, 0xFF5F)} | {0x3000: " "}
BLOCK = re.compile(r"[\u4e00-\u9fd5a-zA-Z0-9+#&._%-]+")
WORDS = """中国 人民 银行 南京市 长江大桥 研究 生命 起源 杭研 小明 硕士 毕业于 的 了 是 不 好吃
云计算 韩玉赏鉴 台中 A股 T恤 c# C++ AT&T 卡拉OK 3.14 50% a Z 7 ａ １ ％"""
PIECES = [
    *WORDS.split(),
    *"+#&._%-，。“ \t\n\0\u3000😀𠮷の①\u9fd6",
    "\r\n",
]
TEXTS = st.lists(
    st.sampled_from(PIECES) | st.characters(min_codepoint=0x4E00, max_codepoint=0x9FD5), max_size=40
).map("".join)
USER_DICT = "云计算 5\n韩玉赏鉴 3 nz\n台中\n杭研 n\n生命起源\n中国 2\n的了 900000"


@pytest.fixture(scope="module")
def reference():
    tokenizer = jieba.Tokenizer()
    tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
    tokenizer.initialized = True
    return tokenizer


@pytest.fixture(scope="module")
def taught(reference):
    tokenizer = copy.copy(reference)
    tokenizer.FREQ = dict(reference.FREQ)
    tokenizer.load_userdict(io.StringIO(USER_DICT))
    return tokenizer


def ours(analyzer, text):
    _, spans = analyzer.tokens([text])
    folded = text.translate(FOLDED)
    return [folded[a:b] for a, b in zip(spans.starts.tolist(), spans.ends.tolist(), strict=True)]


def theirs(tokenizer, text, mode):
    tokens = tokenizer.lcut(text.translate(FOLDED), cut_all=mode == "full")
    if mode == "jieba":
        return tokens
    # Between blocks, full mode gives empty tokens and whole runs of punctuation.
    pieces = ([t] if BLOCK.fullmatch(t) else re.findall(r"\r\n|.", t, re.S) for t in tokens)
    return [piece for each in pieces for piece in each]


def is_foreign(character):
    """A letter or accent of an alphabet beyond ASCII, Hangul included."""
    if character.isascii():
        return False
    category = unicodedata.category(character)
    narrow = unicodedata.east_asian_width(character) not in "WH"
    hangul = unicodedata.name(character, "").startswith("HANGUL")
    return category in ("Mn", "Mc", "Nd") or (category[0] == "L" and (narrow or hangul))


def compare(reference, paths, mode):
    """How many documents are cut alike; and those that differ even with other alphabets blanked."""
    analyzer, alike, unexplained = Analyzer(mode), 0, []
    for path in paths:
        text = path.read_bytes().decode("gb18030", "replace").rstrip("\0").translate(FOLDED)
        if ours(analyzer, text) == theirs(reference, text, mode):
            alike += 1
            continue
        plain = text.translate({ord(c): "□" for c in set(text) if is_foreign(c)})
        if ours(analyzer, plain) != theirs(reference, plain, mode):
            unexplained.append(path)
    return alike, unexplained


@pytest.mark.parametrize("mode", ["jieba", "full"])
@settings(max_examples=200)
@given(TEXTS)
def test_generated_text_is_cut_as_jieba_cuts_it(reference, mode, text):
    assert ours(Analyzer(mode), text) == theirs(reference, text, mode)


@pytest.mark.parametrize("mode", ["jieba", "full"])
@settings(max_examples=100)
@given(TEXTS)
def test_user_words_count_as_they_do_in_jieba(taught, mode, text):
    assert ours(Analyzer(mode, USER_DICT), text) == theirs(taught, text, mode)


@given(st.lists(TEXTS, max_size=4))
def test_documents_cut_together_do_not_run_into_each_other(reference, texts):
    _, spans = Analyzer().tokens(texts)
    joined = "".join(texts).translate(FOLDED)
    tokens = [joined[a:b] for a, b in zip(spans.starts, spans.ends, strict=True)]
    documents = [tokens[a:b] for a, b in zip(spans.offsets, spans.offsets[1:], strict=False)]
    assert documents == [theirs(reference, text, "jieba") for text in texts]


@pytest.mark.parametrize("mode", ["jieba", "full"])
@pytest.mark.parametrize(("name", "every"), [("sogou", 300), ("fudan", 400)])
def test_a_sample_of_real_documents_is_cut_as_jieba_cuts_it(corpus, reference, name, every, mode):
    paths = sorted(corpus(name).rglob("*.txt"))[::every]
    alike, unexplained = compare(reference, paths, mode)
    assert unexplained == []
    assert alike > len(paths) / 2


@pytest.mark.skipif(not os.environ.get("TCFS_EXHAUSTIVE"), reason="TCFS_EXHAUSTIVE is not set")
@pytest.mark.parametrize(("name", "documents"), [("sogou", 17_910), ("fudan", 9_833)])
@pytest.mark.parametrize("mode", ["jieba", "full"])
def test_every_real_document_is_cut_as_jieba_cuts_it(corpus, reference, name, documents, mode):
    paths = sorted(corpus(name).rglob("*.txt"))
    alike, unexplained = compare(reference, paths, mode)
    print(f"{name}, {mode}: {alike:,} of {len(paths):,} alike, {len(unexplained)} unexplained")
    assert (len(paths), unexplained) == (documents, [])

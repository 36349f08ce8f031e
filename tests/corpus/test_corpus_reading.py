"""Bytes to text, and the options that steer it."""

import dataclasses
import json
import random
import subprocess
import sys

import pytest

from tcfs import limits
from tcfs.corpus import Entry, ReadOptions, looks_like_html, read_entries, read_lines
from tcfs.errors import TcfsError, UsageError

SIMPLIFIED = "快递员的态度很差，包裹晚了三天才送到，我已经申请退款。"
TRADITIONAL = "快遞員的態度很差，包裹晚了三天才送到，我已經申請退款。"
FRENCH = "Le café était très bon, déjà prêt à Noël."


def read(content, **options):
    entry = Entry("a.txt", "c/a.txt", (), {}, 0, len(content), None, content)
    return read_entries([entry], ReadOptions(**options))[0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gb18030"])
@pytest.mark.parametrize("opening", ["", "plain words " * 1_000], ids=["short", "long"])
@pytest.mark.parametrize("padding", [0, 5_000])
@pytest.mark.parametrize("text", [SIMPLIFIED, TRADITIONAL, "退款"])
def test_the_encoding_is_guessed(text, encoding, opening, padding):
    reading = read((opening + text).encode(encoding) + bytes(padding))
    assert reading == (opening + text, encoding, False, "")


@pytest.mark.parametrize(
    ("text", "encoding", "given"),
    [
        (TRADITIONAL, "big5", None),
        (FRENCH, "cp1252", None),
        (SIMPLIFIED, "gb18030", "utf-8"),
        ("申请退款", "utf-8", "gb18030"),
        (SIMPLIFIED + "a好b", "utf-8", "gb18030"),
    ],
)
def test_garbage_is_refused_with_the_remedy(text, encoding, given):
    refused = read(text.encode(encoding), encoding=given)
    assert refused.text is None
    assert "c/a.txt" in refused.problem
    assert "--encoding" in refused.problem
    assert read(text.encode(encoding), encoding=encoding).text == text


@pytest.mark.parametrize("encoding", ["utf-8", "gb18030"])
@pytest.mark.parametrize("before", [1, 20])
def test_one_bad_byte_is_damage_or_gets_a_message(encoding, before):
    reading = read((SIMPLIFIED * before).encode(encoding) + b"\xff" + SIMPLIFIED.encode(encoding))
    if encoding == "gb18030" or reading.text is not None:
        assert reading[:3] == (SIMPLIFIED * before + "\ufffd" + SIMPLIFIED, encoding, True)
    else:
        assert "--encoding" in reading.problem


@pytest.mark.parametrize("signature", [b"\x89PNG\r\n\x1a\n", b"%PDF-1.4\n", b""])
def test_binary_data_is_not_text(signature):
    assert read(signature + random.Random(0).randbytes(2_000)) == (None, "", False, "not text")


def test_empty_and_odd_texts_are_documents():
    assert read(b"").text == ""
    assert read("\ufeff甲\ud800乙\0\0").text == "甲\ufffd乙"


def test_html_and_strip():
    page = "<style>p{}</style><p>第<b>一</b>段</p><script>x()</script>甲&amp;乙<br>文责自负"
    assert read(page.encode(), html=True, strip="\n文责.*").text == "第一段\n甲&乙"
    assert looks_like_html(page)
    assert not looks_like_html("if a < b and c > d, see <AAPL> and <IBM>")


def test_files_that_are_missing_grown_or_too_long(tmp_path, monkeypatch):
    path = tmp_path / "a.txt"
    entry = Entry("a.txt", "c/a.txt", (), {}, 0, 2, str(path))
    with pytest.raises(TcfsError, match=r"Cannot read c/a\.txt"):
        read_entries([entry], ReadOptions())
    path.write_bytes(b"longer than listed")
    assert read_entries([entry], ReadOptions())[0].text == "longer than listed"
    monkeypatch.setattr(limits, "DOCUMENT_CHARACTERS", 10)
    unread = entry._replace(size=10**12, path="never opened")
    for too_long in (entry, unread, entry._replace(path=None, content="a" * 11)):
        with pytest.raises(TcfsError, match="limit of 10 characters"):
            read_entries([too_long], ReadOptions())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_word_lists_however_saved(tmp_path, encoding, end):
    (tmp_path / "stop").write_bytes(end.join(["的 ", "", "\u3000我们", "Model Y"]).encode(encoding))
    assert read_lines(tmp_path / "stop") == ["的", "我们", "Model Y"]


def test_a_missing_word_list(tmp_path):
    with pytest.raises(TcfsError, match="absent"):
        read_lines(tmp_path / "absent")


@pytest.mark.parametrize(
    ("content", "pairs"),
    [
        ("C07 汽车\nC08\t财经\n", (("C07", "汽车"), ("C08", "财经"))),
        ("1,World News\n2,Sport\n", (("1", "World News"), ("2", "Sport"))),
        ("体育 0\n财经 1\n", (("0", "体育"), ("1", "财经"))),
        ("World News\nReal Estate\n", (("0", "World News"), ("1", "Real Estate"))),
    ],
)
def test_class_names_from_a_file(tmp_path, content, pairs):
    (tmp_path / "names").write_text(content, encoding="utf-8")
    assert ReadOptions(class_names=tmp_path / "names").class_names == pairs


def test_options_survive_json():
    options = ReadOptions(
        encoding="GBK", strip="a+", text_column=2, keep=["y"], class_names={1: "甲"}, set={"k": 1}
    )
    assert (options.text_column, options.set) == ((2,), (("k", "1"),))
    assert ReadOptions(**json.loads(json.dumps(dataclasses.asdict(options)))) == options


@pytest.mark.parametrize(
    "options",
    [
        {"encoding": "klingon"},
        {"encoding": "hex"},
        {"strip": "("},
        {"label_pattern": "["},
        {"set": "year"},
        {"set": "my year=1"},
        {"set": "classname=a"},
        {"keep": "content"},
    ],
)
def test_bad_options_are_refused(options):
    with pytest.raises(UsageError):
        ReadOptions(**options)


def test_importing_loads_no_format_library():
    heavy = "{'chardet', 'pyarrow', 'python_calamine', 'selectolax', 'tarfile', 'zstandard'}"
    code = f"import sys, tcfs.corpus; assert not {heavy} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


def test_a_few_control_characters_do_not_make_a_text_binary():
    text = "\x13\x1b\x13\x1b\n" + "这份报告对去年的年薪作出了这样的评价。" * 20
    assert read(text.encode("gb18030")) == (text, "gb18030", False, "")

"""Tables in every format: the same rows come out however they were saved."""

import bz2
import gzip
import io
import json
import lzma
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
import zstandard

from tcfs.corpus import ReadOptions, open_source, read_entries
from tcfs.errors import TcfsError, UsageError

ROWS = [
    ("味道很好，下次还来", "好评"),
    ("送餐太慢了", "差评"),
    ("分量很足, 价格便宜", "好评"),
    ("米饭是凉的", "差评"),
]
EXPECTED = [(text, (label,)) for text, label in ROWS]


def lines(pattern):
    return "".join(pattern.format(text=text, label=label) + "\n" for text, label in ROWS)


CSV = "label,review\n" + lines('{label},"{text}"')
RECORDS = [{"text": text, "label": label} for text, label in ROWS]


def entries(thing, labelled=True, **options):
    return list(open_source(thing, ReadOptions(**options), labelled=labelled).entries)


def documents(thing, **options):
    found = entries(thing, **options)
    readings = read_entries(found, ReadOptions())
    return [(reading.text, entry.labels) for reading, entry in zip(readings, found, strict=True)]


@pytest.fixture
def save(tmp_path):
    def save(content, name="t.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


def zipped(data):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("data/t.csv", data)
        archive.writestr("README.txt", "About the data")
    return packed.getvalue()


SAVED = {
    "plain.csv": CSV,
    "bom.csv": '\ufeff"label"' + CSV.removeprefix("label"),
    "gbk.csv": CSV.replace("\n", "\r\n").encode("gbk"),
    "mac.csv": CSV.replace("\n", "\r"),
    "unicode.txt": ("标签\t内容\n" + lines("{label}\t{text}")).encode("utf-16"),
    "semicolons.csv": "Text;Class\n" + lines("{text};{label}"),
    "declared.csv": "sep=;\ntext;label\n" + lines("{text};{label}"),
    "unquoted.csv": "label,review\n" + lines("{label},{text}"),
    "titles.csv": "Reviews\nExported in May,\n\n" + CSV + ",\n\n",
    "comment.tsv": "# Exported in May\n" + lines("{label}\t{text}"),
    "joined.csv": CSV + "label,review\n",
    "label-first.txt": lines("{label}\t{text}"),
    "text-first.txt": lines("{text}\t{label}"),
    "fasttext.txt": lines("__label__{label} {text}"),
    "fasttext-last.txt": lines("{text}\t__label__{label}"),
    "lines.json": "\n".join(map(json.dumps, RECORDS)),
    "array.json": json.dumps(RECORDS, indent=1),
    "wrapped.json": json.dumps({"version": 1, "data": RECORDS}),
    "pandas.json": pd.DataFrame(RECORDS).to_json(),
    "t.csv.gz": gzip.compress(CSV.encode(), mtime=0),
    "t.csv.bz2": bz2.compress(CSV.encode()),
    "t.csv.xz": lzma.compress(CSV.encode()),
    "t.csv.zst": zstandard.compress(CSV.encode()),
    "t.zip": zipped(CSV),
    "t.parquet": pd.DataFrame(RECORDS).to_parquet(),
}


@pytest.mark.parametrize("name", SAVED)
def test_every_way_of_saving_gives_the_same_documents(save, name):
    assert documents(save(SAVED[name], name)) == EXPECTED


@pytest.mark.parametrize("thing", [ROWS, RECORDS, iter(ROWS), pd.DataFrame(RECORDS)])
def test_python_objects(thing):
    assert documents(thing) == EXPECTED


def test_standard_input(monkeypatch):
    for data, expected in [(CSV, EXPECTED), ("一行\n\n两行\n", [("一行", ()), ("两行", ())])]:
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data.encode())))
        assert documents("-") == expected


def test_a_workbook_with_blank_rows_and_loose_labels(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["说明"])
    sheet = book.create_sheet("数据")
    for row in [["五月评论"], [], ["类别", "正文"], [1, "甲\n乙"], ["1.0", "丙"], [" 1", 42]]:
        sheet.append(row)
    sheet["A60000"] = " "
    book.save(path := tmp_path / "t.xlsx")
    assert documents(path) == [("甲\n乙", ("1",)), ("丙", ("1",)), ("42", ("1",))]
    assert documents(path, sheet=1) == [("说明", ())]
    with pytest.raises(UsageError, match="数据"):
        documents(path, sheet="other")


def test_a_merged_label_covers_its_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in [[], [None, "label", "text"], [None, "a", "one"], [None, None, "two"]]:
        book.active.append(row)
    book.active.merge_cells("B3:B4")
    book.save(tmp_path / "t.xlsx")
    assert documents(tmp_path / "t.xlsx") == [("one", ("a",)), ("two", ("a",))]


def test_an_opendocument_sheet(tmp_path):
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(
        f"<table:table-row>{cell.format(text)}{cell.format(label)}</table:table-row>"
        for text, label in ROWS
    )
    with zipfile.ZipFile(tmp_path / "t.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest/>")
        book.writestr("content.xml", f'<table:table table:name="a">{rows}</table:table>')
    assert documents(tmp_path / "t.ods") == EXPECTED


def test_a_stray_quote_swallows_no_rows(save):
    rows = [f"{n % 2}\t第{n}条评论" for n in range(30_000)]
    rows[20_000], rows[20_005] = '0\t"开头有引号', '1\t结尾有引号"'
    assert [text for text, _ in documents(save("\n".join(rows), "t.txt"))] == [r[2:] for r in rows]


def test_an_unclosed_quote_among_quoted_cells_is_an_error(save):
    with pytest.raises(TcfsError, match="line 6"):
        documents(save(CSV + '好评,"没有结尾\n'))


def test_a_megabyte_cell_is_read_whole(save):
    assert documents(save(f"label,text\na,{'长' * 1_000_000}\n")) == [("长" * 1_000_000, ("a",))]


def test_the_encoding_is_found_after_a_long_ascii_opening(save):
    data = "label,text\n" + "a,plain words\n" * 20_000 + "b,味道很好\n"
    assert documents(save(data.encode("gbk")))[-1] == ("味道很好", ("b",))


def test_a_bad_byte_damages_only_its_row(save):
    found = entries(save(CSV.encode() + b"x,a\xffb\n"), encoding="utf-8")
    readings = read_entries(found, ReadOptions())
    assert [reading.damaged for reading in readings] == [False] * 4 + [True]
    assert readings[-1].text == "a\ufffdb"


def test_keys_survive_sorting_and_tell_copies_apart():
    rows = [*ROWS, ROWS[0]]
    keys = {entry.key for entry in entries(rows)}
    assert len(keys) == 5
    assert keys == {entry.key for entry in entries(sorted(rows))}
    assert [entry.filename for entry in entries(ROWS[:2])] == ["python:1", "python:2"]


def test_columns_as_asked(save):
    path = save("no,title,body,tags,Year Made\n7,题,文,a| b|a,2024.0\n")
    options = {"text_column": ["title", "3"], "id_column": "no", "keep": "year made"}
    (entry,) = entries(path, label_separator="|", class_names={"a": "甲"}, set="k=v", **options)
    assert entry[:4] == ("7", "7", ("甲", "b"), {"Year_Made": ("2024",), "k": ("v",)})
    assert entry.content == "题\n文"


def test_two_possible_labels_are_offered_and_neither_is_guessed(save):
    path = save("cat,label,review\n书籍,1,好看\n")
    with pytest.raises(TcfsError, match=r"cat, label.*--label-column"):
        entries(path)
    assert documents(path, label_column="cat") == [("好看", ("书籍",))]
    assert documents(path, label_column="none") == documents(path, labelled=False) == [("好看", ())]


def test_unknown_names_are_inferred_from_the_contents_and_said(save):
    source = open_source(save("评语,档次\n" + lines('"{text}",{label}') * 5), ReadOptions())
    assert len(list(source.entries)) == 20
    assert 'The text is column "评语", and the label is column "档次".' in source.notes


def test_a_class_named_like_a_column_is_no_header(save):
    path = save("review\tA fine film\nnews\tRain is due\nreview\tDull and long\n", "t.txt")
    assert len(entries(path)) == 3


def test_one_column_keeps_its_commas(save):
    assert documents(save("review\n好,很好\n差,很差\n")) == [("好,很好", ()), ("差,很差", ())]


def test_plain_text_is_one_document_to_index_and_lines_to_predict(save):
    path = save("\tFirst, a line.\n\tThen, another.\n", "t.txt")
    assert documents(path) == [("\tFirst, a line.\n\tThen, another.\n", ())]
    assert len(entries(path, labelled=False)) == 2


def test_texts_to_predict_line_up_with_the_items():
    assert documents(["", "12"], labelled=False) == [("", ()), ("12", ())]


def test_labels_of_any_type_are_clean_strings():
    labels = [1.0, np.int64(1), np.array(["b", "a"]), {"b", "a"}, pd.NA, float("nan"), "a\0\ud800"]
    found = [entry.labels for entry in entries([("text", label) for label in labels])]
    assert found == [("1",), ("1",), ("b", "a"), ("a", "b"), (), (), ("a\ufffd",)]


@pytest.mark.parametrize(
    ("name", "content", "options", "message"),
    [
        ("t.csv", "", {}, "no documents"),
        ("t.csv", "label,text\n", {}, "no documents"),
        ("t.csv", CSV, {"text_column": "body"}, "It has: label, review"),
        ("t.csv", CSV, {"id_column": "label"}, 'Row 3 .* "好评" of row 1'),
        ("t.csv", "left,right,label\nsome words,more words,a\n", {}, "--text-column"),
        ("t.csv", "text,label,date\n,a,2024-01-02\n", {}, r"text \(empty\)"),
        ("t.csv", "text,label,year\na,b,2024\nc,d,e,2024\n", {}, "Row 2 .* 4 cells"),
        ("t.csv", "標籤,內容\n好評,這家餐廳的服務態度很好\n".encode("big5"), {}, "--encoding"),
        ("t.jsonl", '{"text": "a"}\n{"text": \n', {}, "Line 2"),
        ("t.parquet", b"PAR1 cut short", {}, "as Parquet"),
    ],
)
def test_what_cannot_be_read_is_explained_in_one_line(save, name, content, options, message):
    with pytest.raises(TcfsError, match=message) as error:
        entries(save(content, name), **options)
    assert "\n" not in str(error.value)

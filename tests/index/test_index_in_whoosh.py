"""Whoosh's own reader and searcher on a tcfs index, against a stock index; and the exports."""

import json
import subprocess
import sys

import pytest
from whoosh import analysis, fields, formats, query
from whoosh import index as whoosh
from whoosh.qparser import QueryParser

import tcfs

ROWS = [
    {"text": "我 要 申请 退款 退款 refund", "label": ["售后"], "year": "2023"},
    {"text": "退款 申请 已经 通过 refunds", "label": ["售后", "good news"], "year": "2024"},
    {"text": "申请 发票 " + "快递 " * 300 + "invoice", "label": ["发票"], "year": "2024"},
    {"text": "", "label": ["发票"], "year": ""},
    {"text": "快递 很 快\u2028申请表 refined", "label": [], "year": "2023"},
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Two segments, one of which has lost a document."""
    folder = tmp_path_factory.mktemp("ours")
    doomed = {"text": "删除 退款", "label": ["售后"], "year": "1999"}
    for rows in ([*ROWS[:2], doomed], ROWS[2:]):
        columns = {"text_column": "text", "label_column": "label", "keep": "year"}
        tcfs.build(folder, rows, analyzer="whitespace", **columns)
    tcfs.open(folder).delete("删除")
    return folder


@pytest.fixture(scope="module")
def stock(tmp_path_factory):
    content = fields.TEXT(analysis.SpaceSeparatedTokenizer(), vector=formats.Positions())
    schema = fields.Schema(content=content, classname=fields.ID, year=fields.ID)
    index = whoosh.create_in(str(tmp_path_factory.mktemp("stock")), schema)
    with index.writer() as writer:
        for row in ROWS:
            keywords = {"classname": row["label"], "year": row["year"]}
            text = " ".join(row["text"].split())
            writer.add_document(content=text, **{k: v for k, v in keywords.items() if v})
    with index.searcher() as searcher:
        yield searcher


@pytest.fixture(scope="module", params=["codec", "export"])
def ours(request, folder, tmp_path_factory):
    if request.param == "export":
        tcfs.open(folder).export(whoosh=(folder := tmp_path_factory.mktemp("copy")))
    with whoosh.open_dir(str(folder)).searcher() as searcher:
        yield searcher


def postings(searcher):
    reader = searcher.reader()
    return {
        term: (
            reader.doc_frequency(*term),
            reader.frequency(*term),
            list(reader.postings(*term).all_ids()),
            term[0] == "content" and list(reader.postings(*term).items_as("positions")),
        )
        for term in reader.all_terms()
    }


def test_terms_and_postings_equal_a_stock_index(ours, stock):
    assert postings(ours) == postings(stock)
    assert ours.doc_frequency("content", "退款") == 2
    assert ours.doc_frequency("content", "删除") == 0


@pytest.mark.parametrize("document", [0, 1, 2, 4])
def test_vectors_equal_a_stock_index(ours, stock, document):
    found, expected = (list(s.vector_as("positions", document, "content")) for s in (ours, stock))
    assert found == expected


def test_stored_fields_are_those_given(ours):
    stored = list(ours.all_stored_fields())
    assert [each["content"] for each in stored] == [row["text"] for row in ROWS]
    labels = [each.get("classname") for each in stored]
    assert labels == ["售后", ["售后", "good news"], "发票", "发票", None]
    assert (stored[0]["filename"], stored[0]["year"]) == ("python:1@1", "2023")


@pytest.mark.parametrize(
    ("wanted", "documents"),
    [
        (query.Phrase("content", ["申请", "退款"]), [0]),
        (query.Phrase("content", ["要", "退款"], slop=2), [0]),
        (query.Prefix("content", "申"), [0, 1, 2, 4]),
        (query.Wildcard("content", "re*d"), [0, 4]),
        (query.FuzzyTerm("content", "refund"), [0, 1]),
        (query.Term("classname", "good news"), [1]),
        (query.Term("content", "申请") & query.Not(query.Term("year", "2023")), [1, 2]),
        (query.TermRange("year", "2024", None), [1, 2]),
        (query.Term("content", "没有"), []),
    ],
    ids=str,
)
def test_searches_find_what_a_stock_index_finds(ours, stock, wanted, documents):
    found = [sorted(hit.docnum for hit in s.search(wanted, limit=None)) for s in (ours, stock)]
    assert found == [documents, documents]


def test_whoosh_parses_and_highlights_uncut_chinese(index_of):
    index = index_of([("我想申请退款。", "售后"), ("退款的申请", "售后")])
    with whoosh.open_dir(str(index.path)).searcher() as searcher:
        parse = QueryParser("content", searcher.schema).parse
        assert [len(searcher.search(parse(q))) for q in ('"申请退款"', "申请退款", "退*")] == [
            1,
            1,
            2,
        ]
        hit = searcher.search(parse("想 退款"))[0]
        assert ">退款</b>" in hit.highlights("content")


@pytest.mark.parametrize("change", [lambda ix: ix.writer(), lambda ix: ix.optimize()])
def test_a_stock_writer_is_refused_before_it_changes_anything(index_of, change):
    index = index_of([("申请退款", "售后"), ("发票", "财务")])
    before = {path: path.read_bytes() for path in index.path.iterdir()}
    with pytest.raises(tcfs.TcfsError, match="not write it"):
        change(whoosh.open_dir(str(index.path)))
    assert {path: path.read_bytes() for path in index.path.iterdir()} == before
    assert index.delete("发票")["deleted"] == 1


def test_the_whoosh_export_opens_without_tcfs(folder, tmp_path):
    tcfs.open(folder).export(whoosh=tmp_path / "copy", where="year:2024")
    script = (
        "import sys; sys.modules['tcfs'] = None\n"
        "from whoosh import index\n"
        "searcher = index.open_dir('copy').searcher()\n"
        "print(searcher.doc_count(), len(searcher.find('content', 'invoice')))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).split() == [
        b"2",
        b"1",
    ]


def test_json_lines_build_the_same_index_again(folder, tmp_path):
    index, path = tcfs.open(folder), tmp_path / "documents.jsonl"
    index.export(path)
    texts = [json.loads(line)["text"] for line in path.read_bytes().splitlines()]
    assert texts == [row["text"] for row in ROWS]
    tcfs.build(tmp_path / "again", path, analyzer="whitespace", keep="year")
    again = tcfs.open(tmp_path / "again")
    assert [row | {"filename": ""} for row in again.documents()] == [
        row | {"filename": ""} for row in index.documents()
    ]
    assert again.term("退款", "快递") == index.term("退款", "快递")


def test_an_export_overwrites_neither_a_source_nor_a_folder(tmp_path):
    (source := tmp_path / "rows.jsonl").write_text(content := '{"text": "ab cd", "label": "x"}\n')
    tcfs.build(tmp_path / "index", source)
    for target in ({"output": source}, {"whoosh": tmp_path}, {"whoosh": tmp_path / "index"}):
        with pytest.raises(tcfs.TcfsError, match="left alone"):
            tcfs.open(tmp_path / "index").export(**target)
    assert source.read_text() == content

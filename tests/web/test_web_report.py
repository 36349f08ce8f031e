import json
import re

import pytest

import tcfs
from tcfs.web import reporting


def contents_of(path):
    return json.loads(re.search(r'application/json">([^<]*)', path.read_text("utf-8"))[1])


@pytest.mark.parametrize(
    "options",
    [
        {"classes": ["体育"], "top": 3},
        {"method": "ig"},
        {"combine": "round-robin", "phrases": True},
        {"target": "比赛"},
        {"by": "year", "where": "NOT 比赛"},
        {"min_chi2": 1e9},
    ],
)
def test_a_report_holds_the_selection(demo, tmp_path, options):
    demo.report(tmp_path / "report.html", **options)
    contents = contents_of(tmp_path / "report.html")
    assert contents["rows"] == demo.select(**options)
    assert contents["command"] == demo.command(**options)


def test_a_report_names_no_path_that_was_not_typed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rows.csv").write_text("text,label\napple,a\napple,a\nleek,b\n")
    tcfs.build("index", tmp_path / "rows.csv")
    tcfs.open("index").report("report.html")
    assert contents_of(tmp_path / "report.html")["audit"]
    assert tmp_path.name not in (tmp_path / "report.html").read_text("utf-8")


def test_a_report_stays_small_and_says_what_it_left_out(index_of, tmp_path):
    rows = [(" ".join(f"{'<' * 150}c{c}w{w}" for w in range(120)), f"c{c}") for c in range(70)]
    path = tmp_path / "report.html"
    summary = index_of(rows, analyzer="whitespace").report(path, top=0)
    assert path.stat().st_size == summary["bytes"] <= reporting.MOST_BYTES < 8_000_000
    assert f"largest {summary['classes']} of 70 classes" in str(summary)
    assert "It lists the first" in str(summary)


def test_a_report_overwrites_only_web_pages(demo, tmp_path):
    (tmp_path / "corpus.csv").write_text("precious")
    with pytest.raises(tcfs.UsageError, match=r"\.html"):
        demo.report(tmp_path / "corpus.csv")
    assert (tmp_path / "corpus.csv").read_text() == "precious"

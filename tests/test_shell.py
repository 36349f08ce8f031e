import io
import json

import pytest
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document

import tcfs
from tcfs.cli import shell
from tcfs.cli.prompt import Suggestions


@pytest.fixture
def piped(demo, monkeypatch, capsys):
    def feed(*lines, index=demo):
        monkeypatch.setattr("sys.stdin", io.StringIO("\n".join(lines)))
        return shell.run(index.path), *capsys.readouterr()

    return feed


def test_a_bare_word_shows_its_statistics(piped, demo):
    holders = sum("比赛" in demo.cut(row["text"]) for row in demo.documents())
    status, out, _ = piped("比赛")
    assert status == 0
    assert f"in {holders} documents" in out


def test_it_carries_on_after_an_error_and_reports_it_in_its_status(piped):
    status, out, err = piped("search (比赛", "select --formula A+", "select --nope", "info")
    assert status == 2
    assert len(err.splitlines()) == 3
    assert "150 documents" in out


def test_a_changed_threshold_says_what_came_and_went(piped, demo):
    before, after = (demo.select(classes="财经", top=5, min_length=n)["term"] for n in (2, 3))
    _, out, _ = piped("select --class 财经 --top 5", "--min-length 3")
    came, went = ([t for t in a if t not in b] for a, b in ((after, before), (before, after)))
    assert f"Came ({len(came)}): {', '.join(came)}\nWent ({len(went)}): {', '.join(went)}" in out


@pytest.mark.parametrize(
    ("typed", "query"),
    [
        ('"银行 利率"', '"银行 利率"'),
        ("银行 利率", "银行 利率"),
        ("'\"人民币汇率\" OR 利率'", '"人民币汇率" OR 利率'),
        ('"银行 OR 比赛"', "银行 OR 比赛"),
        ('classname:"财经" 市场', "classname:财经 市场"),
    ],
)
def test_quotes_in_a_search_mean_what_was_meant(piped, demo, typed, query):
    _, out, _ = piped(f"search {typed} --format json --limit 0")
    assert json.loads(out) == list(demo.search(query, limit=0))


def test_it_follows_its_own_changes_and_stops_at_exit(piped, index_of):
    index = index_of([("快递退款", "甲"), ("申请退款", "乙")])
    piped("delete 快递", "exit", "delete 申请", index=index)
    assert tcfs.open(index.path).doc_freq("退款") == 1


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("sel", "select"),
        ("select --min-c", "--min-class-df"),
        ("select --class 体", "体育"),
        ("select --method two", "two-stage"),
        ("select --direction n", "negative"),
        ("select --by ", "year"),
        ("search year:202", "2024"),
        ("kwic 人民", "人民币"),
    ],
)
def test_completion(demo, typed, offered):
    completer = Suggestions(str(demo.path), shell.COMMANDS)
    assert offered in [c.text for c in completer.get_completions(Document(typed), CompleteEvent())]

import csv
import io
import os
import re
import shlex
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest
from web_fixtures import printed, serving

from tcfs.stats.options import OPTIONS
from tcfs.web.endpoints import DOCUMENT_CHARACTERS, ENDPOINTS


@pytest.fixture(scope="module")
def client(demo):
    with serving(demo.path, "--allow-host", "corpus.test") as server, connect(server) as client:
        yield client


def connect(server):
    return httpx.Client(base_url=server.address, trust_env=False, timeout=120)


def ask(client, endpoint, **parameters):
    response = client.get(f"api/{endpoint}", params=parameters)
    assert response.status_code == 200, response.text
    return response.json()


@pytest.mark.parametrize(
    "parameters",
    [
        {"min_chi2": 30, "hide": ["比赛", "医生"], "stopwords": "none", "keep_numbers": True},
        {"method": "ig", "top": 7, "where": "year:2023"},
        {"target": "比赛 OR 球队", "phrases": True},
        {"by": "year", "direction": "both", "top": 3},
    ],
)
def test_the_command_prints_the_rows_that_came_with_it(client, run_tcfs, parameters):
    answer = ask(client, "select", **parameters)
    assert answer["rows"]
    assert answer["rows"] == printed(run_tcfs, *shlex.split(answer["command"], os.name != "nt")[1:])


def test_endpoints_give_what_the_calls_give(client, demo):
    filename = demo.search("比赛")[0]["filename"]
    assert ask(client, "term", term="比赛", explain=True)["rows"] == demo.term("比赛", explain=True)
    assert ask(client, "search", query="比赛")["rows"] == demo.search("比赛")
    assert ask(client, "search", query="比赛")["total"] == demo.doc_freq("比赛")
    assert ask(client, "kwic", term="比赛", width=5)["rows"] == demo.kwic("比赛", width=5)
    assert ask(client, "similar", filename=filename)["rows"] == demo.similar(filename)
    assert ask(client, "document", filename=filename)["document"] == demo.document(filename)
    assert ask(client, "audit")["rows"] == demo.audit()
    assert ask(client, "complete", prefix="比")["terms"] == demo.complete("比")
    assert [each["name"] for each in ask(client, "options")["options"]] == list(OPTIONS)
    assert ask(client, "info")["sources"] == list(demo.info()["sources"])


def test_lists_are_cut_short_but_downloads_are_whole(client, demo):
    everything = demo.select(top=0)
    answer = ask(client, "select", top=0, limit=2)
    assert answer["rows"] == [row for row in everything if row["rank"] <= 2]
    assert sum(each["terms"] for each in answer["lists"]) == len(everything)
    text = client.get("api/download?top=0").content.decode("utf-8-sig")
    assert [row["term"] for row in csv.DictReader(io.StringIO(text))] == everything["term"]
    assert client.get("api/download?format=xlsx").content.startswith(b"PK")


@pytest.mark.parametrize(
    ("request_line", "status", "cause"),
    [
        ("select?top=many", 400, "top is a whole number"),
        ("select?top=-1", 400, "--top"),
        (f"select?top={'9' * 400}", 400, "top is a whole number"),
        ("select?top=1&top=2", 400, "only once"),
        ("select?min_chi2=nan", 400, "min_chi2 is a number"),
        ("select?method=chi3", 400, "chi3"),
        ("select?phrases=perhaps", 400, "perhaps"),
        ("select?colour=red", 400, "colour"),
        ("select?classes=nowhere", 400, "nowhere"),
        ("select?by=nothing", 400, "nothing"),
        ("select?formula=A%2B", 400, "formula"),
        ("select?stopwords=README.md", 400, "builtin, none"),
        ("download?stopwords=README.md", 400, "builtin, none"),
        ("download?format=exe", 400, "exe"),
        ("select?where=zzzz", 422, "No document"),
        ("search", 400, "query is required"),
        ("search?query=(a", 400, "never closed"),
        ("search?query=a&limit=0", 400, "from 1 to 1000"),
        ("kwic?term=a&width=9999", 400, "from 1 to 200"),
        ("contrast?label=nowhere", 400, "nowhere"),
        ("rates?term=zzzz&among=体育", 400, "zzzz"),
        ("document?filename=nothing", 400, "nothing"),
        ("delete", 404, "delete"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_is_told_its_cause(client, request_line, status, cause):
    response = client.get(f"api/{request_line}")
    assert response.status_code == status
    assert cause in response.json()["error"]


def test_only_reading_is_allowed_and_only_under_known_names(client):
    assert client.base_url.host == "127.0.0.1"
    assert client.post("api/select").status_code == 405
    statuses = {"localhost:1": 200, "[::1]:1": 200, "Corpus.test": 200, "localhost.test": 403}
    for path in ("", "api/info", "static/page.js"):
        for host, status in statuses.items():
            assert client.get(path, headers={"Host": host}).status_code == status
    assert "script-src 'self';" in client.get("").headers["Content-Security-Policy"]


def test_twenty_clients_at_once_get_their_own_answers(client, demo):
    questions = [
        {"top": n + 1, "min_df": 1 + n % 4, "method": ("chi2", "g2", "ig")[n % 3]}
        | ({"where": f"year:{2023 + n % 4 // 2}"} if n % 2 else {})
        for n in range(20)
    ]

    def answers(question):
        with httpx.Client(base_url=client.base_url, trust_env=False, timeout=120) as own:
            return [ask(own, "select", **question)["rows"] for _ in range(3)]

    with ThreadPoolExecutor(20) as pool:
        for question, found in zip(questions, pool.map(answers, questions), strict=True):
            assert found == [list(demo.select(**question))] * 3


def test_a_huge_document_is_cut_and_says_so(index_of):
    index = index_of([("word " * 50_000 + "end", "long"), ("other", "short")])
    filename = index.search("end")[0]["filename"]
    answer = ENDPOINTS["document"].call(index, filename=filename, highlight="end")
    assert len(answer["document"]["text"]) + answer["omitted"] == 250_003
    assert len(answer["document"]["text"]) == DOCUMENT_CHARACTERS
    assert answer["document"]["highlights"] == []


def test_a_port_in_use_is_one_line(demo, run_tcfs):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = run_tcfs("serve", demo.path, "--port", taken.getsockname()[1])
    assert result.returncode == 1
    (line,) = result.stderr.splitlines()
    assert "in use" in line and "--port" in line


def test_a_missing_extra_is_one_line(demo):
    code = "import sys; sys.modules['uvicorn'] = None; from tcfs.cli import main; sys.exit(main())"
    command = [sys.executable, "-c", code, "serve", str(demo.path), "--port", "0"]
    result = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert result.returncode == 1
    (line,) = result.stderr.splitlines()
    assert 'pip install "tcfs[web]"' in line


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_stops_it_quietly(demo, capfd):
    # A background job inherits an ignored SIGINT; a handler here resets it for the child.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    with serving(demo.path) as server, connect(server) as client:
        signal.signal(signal.SIGINT, previous)
        ask(client, "info")
        server.send_signal(signal.SIGINT)
        assert server.wait(30) == 0
    assert capfd.readouterr().err == ""


def test_the_manual_lists_every_endpoint():
    manual = (Path(__file__).parents[2] / "docs" / "web.md").read_text("utf-8")
    assert set(re.findall(r"^\| `/api/(\w+)`", manual, re.MULTILINE)) == set(ENDPOINTS)

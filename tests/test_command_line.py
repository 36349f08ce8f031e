import csv
import io
import json
import os
import subprocess
import sys

import openpyxl
import pytest
from rich.cells import cell_len

import tcfs
from tcfs.cli.application import run

HOSTILE = [
    ("退款 发票 \x1b[2J", "=1+1"),
    ("退款 快递", "=1+1"),
    ("味道 快递", "a/b:\x1b[31m<i>"),
    ("味道 包装", "-1"),
]


@pytest.fixture
def call(capsys):
    def call(*words):
        status, _ = run(list(map(str, words)))
        return status, *capsys.readouterr()

    return call


@pytest.fixture
def hostile(index_of):
    return index_of(HOSTILE, analyzer="whitespace")


def test_json_holds_the_rows_of_the_python_call(call, demo):
    _, out, _ = call("select", demo.path, "--method", "ichi", "--top", 3, "--format", "json")
    assert json.loads(out) == list(demo.select(method="ichi", top=3))
    _, out, _ = call("info", demo.path, "--format", "json")
    assert json.loads(out)["classes"] == dict.fromkeys(["体育", "健康", "旅游", "科技", "财经"], 30)


def test_zero_reaches_the_api_as_an_option(call, demo):
    _, out, _ = call("search", demo.path, "*", "--limit", 0, "--format", "json")
    assert len(json.loads(out)) == 150


@pytest.mark.parametrize(("format", "delimiter"), [("csv", ","), ("tsv", "\t")])
def test_delimited_output_keeps_full_precision_and_has_no_mark(call, demo, format, delimiter):
    _, out, _ = call("select", demo.path, "--format", format)
    assert out.startswith("class")
    rows = list(csv.DictReader(io.StringIO(out), delimiter=delimiter))
    assert [float(row["score"]) for row in rows] == demo.select()["score"]


def test_saved_csv_is_legible_in_excel_and_runs_no_formula(call, hostile, tmp_path):
    call("select", hostile.path, "-o", tmp_path / "terms.csv")
    content = (tmp_path / "terms.csv").read_bytes()
    assert content.startswith(b"\xef\xbb\xbf")
    labels = {row["class"] for row in csv.DictReader(io.StringIO(content.decode("utf-8-sig")))}
    assert labels == {"'=1+1", "-1", "a/b: [31m<i>"}


def test_workbook_has_a_sheet_for_each_class_and_text_stays_text(call, hostile, tmp_path):
    call("select", hostile.path, "-o", tmp_path / "terms.xlsx")
    workbook = openpyxl.load_workbook(tmp_path / "terms.xlsx")
    assert len(workbook.sheetnames) == 3
    label, _, term, score = workbook["=1+1"][2][:4]
    assert (label.value, label.data_type, term.value, score.value) == ("=1+1", "s", "退款", 4)


@pytest.mark.parametrize("format", ["table", "json", "csv"])
@pytest.mark.parametrize("words", [["info"], ["select"], ["search", "退款"], ["kwic", "发票"]])
def test_text_cannot_drive_the_terminal(call, hostile, words, format):
    status, out, err = call(words[0], hostile.path, *words[1:], "--format", format)
    assert status == 0
    assert "\x1b" not in out + err


def test_a_notebook_shows_markup_as_text(hostile):
    page = hostile.select()._repr_html_()
    assert "&lt;i&gt;" in page
    assert "<i>" not in page


def test_concordance_lines_up_on_wide_characters(call, index_of):
    index = index_of([("abc 中文 退款 了", "甲"), ("很长很长的 退款", "class b"), ("退款", "甲")])
    _, out, _ = call("kwic", index.path, "退款")
    lines = [line for line in out.splitlines() if "退款" in line]
    assert len(lines) == 3
    assert len({cell_len(line.partition("退款")[0]) for line in lines}) == 1


def test_tables_convert_to_pandas(demo):
    table = demo.select(top=2)
    assert table.to_pandas().to_dict("records") == list(table)


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        (["info", "{tmp}/absent"], 1, "does not exist"),
        (["info", "{tmp}"], 1, "not a tcfs index"),
        (["build", "{tmp}/new", "{tmp}/absent"], 1, "does not exist"),
        (["build", "{tmp}/new", "{tmp}/empty"], 1, "empty"),
        (["select", "{demo}", "--method", "chi3"], 2, 'no method "chi3"'),
        (["select", "{demo}", "--where", "classname:体育"], 1, "only one class"),
        (["select", "{demo}", "--top", "-1"], 2, "--top"),
        (["select", "{demo}", "--top", "many"], 2, "--top"),
        (["select", "{demo}", "--tpo", "3"], 2, "--tpo"),
        (["select", "{demo}", "-o", "{tmp}/terms.doc"], 2, ".xlsx"),
        (["select", "{demo}", "--stopwords", "{tmp}/absent"], 1, "absent"),
        (["search", "{demo}", "(比赛"], 2, "never closed"),
        (["selcet", "{demo}"], 2, "selcet"),
        (["term", "{demo}"], 2, "TERM"),
    ],
)
def test_a_failure_is_one_line_that_names_its_cause(call, demo, tmp_path, words, status, cause):
    (tmp_path / "empty").mkdir()
    result = call(*(word.format(tmp=tmp_path, demo=demo.path) for word in words))
    assert result[:2] == (status, "")
    assert cause in result[2]
    assert result[2].count("\n") == 1
    assert not (tmp_path / "new").exists()


def test_a_closed_pipe_is_no_error(demo):
    words = [sys.executable, "-m", "tcfs", "select", demo.path, "--top=0", "--direction=both"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""
    assert process.returncode == 0


def test_output_is_utf8_in_any_locale(run_tcfs, demo):
    legacy = {"LC_ALL": "C", "PYTHONIOENCODING": "ascii"}
    assert "比赛 occurs" in run_tcfs("term", demo.path, "比赛", env=legacy).stdout


@pytest.mark.parametrize("words", [["select"], ["term", "比赛"], ["info"]])
def test_reading_commands_import_nothing_heavy(run_tcfs, demo, words):
    demo.term("比赛").to_text()  # compiles what it needs
    trace = run_tcfs(words[0], demo.path, *words[1:], env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    imported = {line.rpartition("|")[2].strip() for line in trace.splitlines()}
    assert "numpy" in imported
    assert imported.isdisjoint({"numba", "jieba", "scipy", "sklearn", "pyarrow"})


def test_a_missing_extra_names_its_install_command(call, demo, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    status, _, err = call("evaluate", demo.path, "--plot", tmp_path / "f1.png")
    assert status == 1
    assert 'pip install "tcfs[plot]"' in err


def test_cut_prints_terms(call):
    assert call("cut", "南京市长江大桥，ＯＫ！")[1] == "南京市 长江大桥 ok\n"
    assert tcfs.cut("南京市长江大桥") == ["南京市", "长江大桥"]


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_a_build_on_a_terminal_shows_progress(tmp_path):
    import pty

    ours, theirs = pty.openpty()
    words = [sys.executable, "-m", "tcfs", "build", tmp_path / "index", "-"]
    settings = {"stderr": theirs, "stdout": subprocess.PIPE, "env": os.environ | {"TERM": "xterm"}}
    subprocess.run(words, input="一 行\n二 行\n".encode(), check=True, **settings)
    assert b"Indexing" in os.read(ours, 1 << 16)


def test_a_result_is_never_saved_over_an_input(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    content = "label,text\n好,味道很好\n差,送得太慢\n"
    (tmp_path / "reviews.csv").write_text(content, "utf-8")
    assert run(["build", "index", "reviews.csv", "-o", "reviews.csv"])[0] == 1
    assert run(["build", "index", "reviews.csv"])[0] == run(["train", "index", "model"])[0] == 0
    for words in (["select", "index"], ["predict", "model", "reviews.csv"]):
        assert run([*words, "-o", str(tmp_path / "reviews.csv")])[0] == 1
        assert "is one of the inputs" in capsys.readouterr().err
    assert (tmp_path / "reviews.csv").read_text("utf-8") == content


def test_a_repeated_option_adds_up_or_is_refused(demo, capsys):
    sweep = (
        "--method CHI2 --method IG,df --top 9 --weighting TF-GINI --classifier fkNN --no-baseline"
    )
    _, result = run(["evaluate", str(demo.path), *sweep.split()])
    assert result["method"] == ["chi2", "ig", "df"]
    assert (result[0]["weighting"], result[0]["classifier"]) == ("tfgini", "fknn")
    assert run(["info", str(demo.path), "--where", "year:2024", "--where=比赛"])[0] == 2
    assert "--where is given more than once" in capsys.readouterr().err


def test_a_saved_confusion_matrix_is_one_sheet(demo, tmp_path, capsys):
    saved = tmp_path / "confusion.xlsx"
    run(["evaluate", str(demo.path), "--top", "20", "--confusion", "-o", str(saved)])
    (sheet,) = openpyxl.load_workbook(saved)
    assert sum(sum(row[1:]) for row in sheet.iter_rows(min_row=2, values_only=True)) == 150
    assert "5 rows" in capsys.readouterr().err


def test_chinese_arguments_survive_an_ascii_locale(run_tcfs):
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert run_tcfs("cut", "北京大学的学生", env=ascii_only).stdout == "北京大学 的 学生\n"


def test_a_failure_that_nobody_reads_is_still_a_failure(tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    words = [sys.executable, "-m", "tcfs", "info", tmp_path / "none"]
    assert subprocess.call(words, stderr=writing) == 1
    os.close(writing)

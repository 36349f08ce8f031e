"""The manual is true: its examples run, and it names all that there is."""

import inspect
import re
import runpy
import shlex
from pathlib import Path

import openpyxl
import pytest

import tcfs
from tcfs.cli.application import HOMES, application, run
from tcfs.stats.contingency import VARIABLES

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
INTERACTIVE = ("shell", "serve")


def blocks(page):
    return re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.fixture
def desk(tmp_path, monkeypatch, demo):
    """What the manual's reader has: the demo's index, a folder of classes and a workbook."""
    monkeypatch.chdir(tmp_path)
    tcfs.demo("indexes/demo")
    workbook = openpyxl.Workbook()
    workbook.active.append(["类别", "年份", "评论"])
    for number, row in enumerate(demo.documents()):
        workbook.active.append([row["class"], int(row["year"]), row["text"]])
        Path("corpus", row["class"]).mkdir(parents=True, exist_ok=True)
        Path("corpus", row["class"], f"{number}.txt").write_text(row["text"], "gb18030")
    workbook.save("reviews.xlsx")


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda p: p.name)
def test_examples_run(page, desk, capsys):
    names = {}
    for language, code in blocks(page):
        if language == "python":
            exec(code, names)
            continue
        for line in re.findall(r"^tcfs (.*)", code, re.M):
            words = shlex.split(line, comments=True)
            if words[0] not in INTERACTIVE:
                assert run(words)[0] == 0, f"{line}: {capsys.readouterr().err}"


def test_command_reference_is_current():
    written = runpy.run_path(str(ROOT / "scripts" / "reference.py"))["page"]()
    assert (ROOT / "docs" / "commands.md").read_text("utf-8") == written


@pytest.mark.parametrize("name", HOMES)
def test_every_command_explains_itself_and_its_options(name, capsys):
    assert run([name, "--help"])[0] == 0
    assert f"Example:\n    tcfs {name}" in capsys.readouterr().out
    assert all(parameter.help for parameter in application([name]).commands[name].params)


def test_every_method_and_variable_is_in_the_manual():
    quoted = re.findall(r"`([^`\n]+)`", (ROOT / "docs" / "methods.md").read_text("utf-8"))
    assert {*tcfs.methods()["name"], *VARIABLES} <= set(" ".join(quoted).split())


def test_every_public_call_is_in_the_manual():
    manual = (ROOT / "docs" / "python.md").read_text("utf-8")
    calls = [f".{name}(" for name, _ in inspect.getmembers(tcfs.Index) if not name.startswith("_")]
    assert [name for name in [*calls, *tcfs.__all__] if name not in manual] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []

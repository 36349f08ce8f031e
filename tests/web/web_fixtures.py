"""A real server in its own process, and a real browser."""

import json
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager

import pytest

sync_api = pytest.importorskip("playwright.sync_api")
pytest.importorskip("starlette")

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--no-pings"]
HOSTILE = "<img src=x onerror=window.hacked=1></script><a href=x>link</a><b>"
HOSTILE_TERM = "<b>bold</b>"


@contextmanager
def serving(path, *words):
    """Yields the process, with the `address` that it printed."""
    command = [sys.executable, "-m", "tcfs", "serve", str(path), "--port", "0", *words]
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            process.address = re.search(r"http://\S+", process.stdout.readline())[0]
            yield process
        finally:
            process.terminate()


@contextmanager
def chromium():
    if not (program := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    with sync_api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=OFFLINE)
        yield browser
        browser.close()


@contextmanager
def visiting(browser, address, query="", **options):
    """A drawn page. It must raise no error, break no policy and ask nothing of anywhere else."""
    page = browser.new_page(**{"viewport": {"width": 1400, "height": 900}} | options)
    faults = []
    own = (address, "data:", "blob:")
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda note: "Security Policy" in note.text and faults.append(note.text))
    page.on("request", lambda asked: asked.url.startswith(own) or faults.append(asked.url))
    page.goto(address + query)
    yield drawn(page)
    page.close()
    assert not faults


def drawn(page, stage="all"):
    stages = {"all": "[data-drawn=all]", "lists": ":is([data-drawn=lists], [data-drawn=all])"}
    page.wait_for_selector(f"body{stages[stage]}")
    return page


def hostile_rows():
    """Markup in texts, terms, labels and file names. Build with `HOSTILE_OPTIONS`."""
    return [
        {"id": f"{HOSTILE}{label[:1]}{n}", "text": f"{words} {n}", "label": label}
        for label, words in [(HOSTILE, f"😀 {HOSTILE_TERM} apple {HOSTILE}"), ("plain", "pear")]
        for n in range(3)
    ]


HOSTILE_OPTIONS = {"analyzer": "whitespace", "id_column": "id"}


def printed(run_tcfs, *words):
    result = run_tcfs(*words, "--format", "json")
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)

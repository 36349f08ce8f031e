"""The page's part of benchmark_commands.py: its JSON calls, and its redraw in Chromium."""

import re
import shutil
import statistics
import subprocess
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import httpx
from measuring import TCFS, seconds

import tcfs

CLIENTS = 20
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--no-pings"]

# Seconds from moving a slider until the new lists have been painted, and until the plots are drawn.
MOVE_SLIDER = """value => new Promise(resolve => {
  const slider = document.getElementById("slider-min_df"), started = performance.now();
  const elapsed = () => (performance.now() - started) / 1000;
  let painted;
  new MutationObserver((_, observer) => {
    const drawn = document.body.dataset.drawn;
    if (drawn === "lists") requestAnimationFrame(() => setTimeout(() => (painted = elapsed())));
    if (drawn === "all") observer.disconnect(), resolve([painted ?? elapsed(), elapsed()]);
  }).observe(document.body, { attributes: true });
  slider.value = value;
  slider.dispatchEvent(new Event("input"));
})"""


def page_timings(path: Path) -> Iterator[tuple[str, float]]:
    words = [*TCFS, "serve", str(path), "--port", "0"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as server:
        try:
            address = re.findall(r"http\S+", server.stdout.readline())[0]
            yield from _calls(tcfs.open(path), address)
            yield from _redraw(address)
        finally:
            server.terminate()


def _calls(index: tcfs.Index, address: str) -> Iterator[tuple[str, float]]:
    words = index.select("df", top=9)["term"]
    with httpx.Client(base_url=address, trust_env=False, timeout=120) as client:

        def get(endpoint: str, name: str, value: object) -> dict:
            return client.get(f"api/{endpoint}", params={name: value}).raise_for_status().json()

        for endpoint, name, values in (
            ("select", "min_df", range(2, 11)),
            ("term", "term", words),
            ("search", "query", words),
            ("kwic", "term", words),
        ):
            times = [seconds(partial(get, endpoint, name, value)) for value in values]
            yield f"/api/{endpoint}", statistics.median(times)

        floors, answers = range(1, 10 * CLIENTS, 10), []
        with ThreadPoolExecutor(CLIENTS) as pool:
            asking = partial(get, "select", "min_df")
            took = seconds(lambda: answers.extend(pool.map(asking, floors)))
        if [each["rows"] for each in answers] != [list(index.preview(min_df=n)) for n in floors]:
            raise SystemExit("Clients at once got wrong answers.")
        yield f"{CLIENTS} different selections at once", took


def _redraw(address: str) -> Iterator[tuple[str, float]]:
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=OFFLINE)
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.goto(address)
        page.wait_for_selector("body[data-drawn=all]")
        moves = []
        for value in (2, 5, 8, 6, 3, 0, 7):
            page.wait_for_timeout(300)
            moves.append(page.evaluate(MOVE_SLIDER, value))
    lists, plots = map(statistics.median, zip(*moves, strict=True))
    yield "slider to painted lists", lists
    yield "slider to redrawn plots", plots

"""Every command through every interface, on any corpora.

    benchmark_commands.py NAME="SOURCE [build options]"... [--rounds 3]

Needs the `benchmark` extra; the page's redraw also needs Playwright and Chromium.
"""

import argparse
import io
import shlex
import statistics
import tempfile
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from benchmark_page import page_timings
from measuring import TCFS, megabytes, peak_megabytes, print_table, run, seconds

import tcfs
from tcfs.cli.shell import Session
from tcfs.stats.registry import MEASURES

NOT_CLOSED_FORM = ("fisher", "centroid-gini", "cover")
SLOW_SECONDS = 5  # what takes longer is run once

Timings = Iterator[tuple[str, float]]


class Probes(NamedTuple):
    """Things to ask about, taken from the corpus."""

    words: list[str]  # the commonest first
    filename: str
    label: str

    @classmethod
    def of(cls, index: tcfs.Index) -> "Probes":
        words = index.select("df", top=100, pos="n,eng")["term"]
        return cls(words, next(index.documents())["filename"], next(iter(index.info()["classes"])))


def median(measure: Callable[[], float], rounds: int) -> float:
    first = measure()
    more = 0 if first > SLOW_SECONDS else rounds - 1
    return statistics.median([first, *(measure() for _ in range(more))])


def questions(probes: Probes) -> dict[str, list[str]]:
    first, second, *_ = probes.words
    return {
        "info": ["info"],
        "term": ["term", first],
        "select": ["select"],
        "select --where": ["select", "--where", f"{first} OR {second}"],
        "select --phrases": ["select", "--phrases"],
        "search": ["search", f"{first} OR {second}"],
        "kwic": ["kwic", first],
        "similar": ["similar", probes.filename],
    }


def command_line(source: list[str], folder: Path, rounds: int) -> Timings:
    """Whole processes."""
    index, model = folder / "index", folder / "model"
    yield "build, peak MB", peak_megabytes(*TCFS, "build", folder / "watched", *source)
    yield "build", run(*TCFS, "build", index, *source).seconds
    yield "index MB", megabytes(index)
    yield "select, peak MB", peak_megabytes(*TCFS, "select", index)
    probes = Probes.of(tcfs.open(index))
    commands: dict[str, list[Any]] = {
        "build, nothing new": ["build", *source],
        **questions(probes),
        "select --method cover": ["select", "--method", "cover", "--top", 1000],
        "audit": ["audit"],
        "check": ["check"],
        "export": ["export", "-o", folder / "all.jsonl"],
        "vectors": ["vectors", "-o", folder / "vectors.npz"],
        "evaluate (nb)": ["evaluate", "--classifier", "nb", "--top", 1000, "--no-baseline"],
        "train (nb)": ["train", model, "--classifier", "nb"],
        "report": ["report", "-o", folder / "report.html"],
    }
    for name, (command, *words) in commands.items():
        yield name, median(partial(_process, command, index, *words), rounds)
    yield "predict, one text", median(partial(_process, "predict", model, "--text", "比赛"), rounds)
    yield "relabel", _process("relabel", folder / "watched", f"{probes.label}=renamed")
    yield "delete", _process("delete", folder / "watched", probes.words[-1])


def python(path: Path, rounds: int) -> Timings:
    """On an open index. A first call has no result cached, but its code is loaded."""
    index = tcfs.open(path)
    probes = Probes.of(index)
    words, filename, _ = probes

    def first(call: Callable[[tcfs.Index], Any]) -> float:
        call(tcfs.open(path))
        return median(lambda: seconds(partial(call, tcfs.open(path))), rounds)

    def each(call: Callable[[Any], Any], values: Any) -> float:
        return statistics.median(seconds(partial(call, value)) for value in values)

    yield "open", median(partial(seconds, partial(tcfs.open, path)), rounds)
    yield "term", each(index.term, words)
    closed_forms = [name for name in MEASURES if name not in NOT_CLOSED_FORM]
    firsts = {name: first(partial(tcfs.Index.select, method=name)) for name in closed_forms}
    yield "first select", firsts["chi2"]
    yield "first select, slowest closed form", max(firsts.values())
    yield "select, new threshold", each(lambda n: index.select(min_df=n), range(2, 12))
    subsets = [f"{a} OR {b}" for a, b in zip(words[:7], words[7:], strict=False)]
    yield "select, new subset", each(lambda query: index.select(where=query), subsets)
    yield "search", each(index.search, words)
    yield "kwic", each(index.kwic, words)
    yield "similar", each(index.similar, [filename] * 3)


def shell(path: Path, rounds: int) -> Timings:
    """From a typed line to its printed answer, when the same line has been run before."""
    session, found = Session(str(path)), {}
    with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        for name, words in questions(Probes.of(tcfs.open(path))).items():
            answer = partial(session.execute, shlex.join(words))
            answer()
            found[name] = median(partial(seconds, answer), rounds)
    yield from found.items()


def _process(*words: Any) -> float:
    return run(*TCFS, *words).seconds


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("corpora", nargs="+")
    parser.add_argument("--rounds", type=int, default=3)
    given = parser.parse_args()
    corpora = dict(corpus.split("=", 1) for corpus in given.corpora)
    tables: dict[str, dict[str, list[float]]] = {}
    for source in corpora.values():
        with tempfile.TemporaryDirectory() as name:
            index = Path(name, "index")
            for title, scale, timings in (
                ("Command line, s", 1, command_line(shlex.split(source), Path(name), given.rounds)),
                ("Python, ms", 1000, python(index, given.rounds)),
                ("Shell, ms", 1000, shell(index, given.rounds)),
                ("Page, ms", 1000, page_timings(index)),
            ):
                for row, took in timings:
                    tables.setdefault(title, {}).setdefault(row, []).append(scale * took)
    for title, rows in tables.items():
        print_table((title, *corpora), [(row, *values) for row, values in rows.items()])


if __name__ == "__main__":
    main()

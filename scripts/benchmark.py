"""tcfs beside its peers on your corpus: building, updating, selecting and searching.

    benchmark.py CORPUS [--encoding gb18030] [--peers tantivy,rjieba] [--rounds 3] [--search]

CORPUS is the folder directly above the class folders. Needs the `benchmark` extra. --search also
builds a stock Whoosh index, which takes minutes.
"""

import argparse
import json
import shutil
import statistics
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import peers
from measuring import PEERS, TCFS, alternating, megabytes, peak_megabytes, print_table, run, seconds

import tcfs

SELECTING_PEERS = ("jieba", "rjieba")


def compare_builds(corpus: Path, encoding: str, names: list[str], work: Path, rounds: int) -> None:
    ours = [*TCFS, "build", work / "tcfs", corpus, "--format", "json"]
    commands: dict[str, list[Any]] = {
        "tcfs": [*ours, "--encoding", encoding],
        "tcfs, one thread": [*ours, "--encoding", encoding, "--jobs", 1],
        "tcfs, encoding guessed": ours,
        **{name: [*PEERS, name, "index", corpus, work / name, encoding] for name in names},
    }
    documents: dict[str, int] = {}

    def build(side: str) -> float:
        shutil.rmtree(work / side.split(",")[0], ignore_errors=True)
        took, output = run(*commands[side])
        said = json.loads(output)
        documents[side] = said["documents"] if isinstance(said, dict) else said
        return took

    build("tcfs")  # compiles its kernels if need be, and warms the file cache for all
    shutil.rmtree(work / "tcfs")
    peak = peak_megabytes(*commands["tcfs"])
    times = alternating({side: partial(build, side) for side in commands}, rounds)
    if len(set(documents.values())) > 1 or not documents["tcfs"]:
        sys.exit(f"The sides did not read the same documents: {documents}")
    sizes = {side: megabytes(work / side) for side in ("tcfs", *names)}
    print(f"\n{corpus.name}: {documents['tcfs']:,} documents; tcfs's peak memory {peak:.0f} MB")
    print_table(
        ("Build", "Seconds", "Times tcfs", "Index MB"),
        [(side, took, took / times["tcfs"], sizes.get(side)) for side, took in times.items()],
    )


def compare_update(corpus: Path, encoding: str, work: Path, rounds: int) -> None:
    """A copy of the corpus is built without every hundredth file, and then again with them."""
    copy, index = shutil.copytree(corpus, work / "copy"), work / "growing"
    late = sorted(copy.glob("*/*"))[::100]

    def build_twice(build: Callable[[], Any]) -> tuple[float, float]:
        shutil.rmtree(index, ignore_errors=True)
        for path in late:
            path.unlink()
        first = seconds(build)
        for path in late:
            shutil.copy(corpus / path.relative_to(copy), path)
        return first, seconds(build)

    builds = {
        "command line": partial(run, *TCFS, "build", index, copy),
        "command line, encoding given": partial(
            run, *TCFS, "build", index, copy, "--encoding", encoding
        ),
        "Python, encoding given": partial(tcfs.build, index, copy, encoding=encoding),
    }
    rows = []
    for name, build in builds.items():
        times = [build_twice(build) for _ in range(rounds)]
        first, update = map(statistics.median, zip(*times, strict=True))
        rows.append((name, first, update, update / first))
    print_table(("Update, s", "First build", "1% more", "Share"), rows)


def compare_commands(names: list[str], work: Path, rounds: int) -> None:
    word = tcfs.open(work / "tcfs").select(top=1)[0]["term"]
    commands: dict[str, list[Any]] = {
        "tcfs select": [*TCFS, "select", work / "tcfs", "--top", 1000, "--format", "tsv"],
        **{f"{n} select": [*PEERS, n, "select", work / n] for n in names if n in SELECTING_PEERS},
        "tcfs term": [*TCFS, "term", work / "tcfs", word],
        "import numpy, typer": [sys.executable, "-c", "import numpy, typer"],
    }
    sides = {side: lambda words=words: run(*words).seconds for side, words in commands.items()}
    times = alternating(sides, 5 * rounds)
    print_table(
        ("Command", "Seconds", "Times tcfs select"),
        [(side, took, took / times["tcfs select"]) for side, took in times.items()],
    )


def sample_queries(index: tcfs.Index) -> dict[str, list[str]]:
    """From the corpus's own words, by how many documents hold them."""
    words = index.select("df", top=5000)["term"]
    common, middling, rare = words[:10], words[500:510], words[-10:]
    pairs = list(zip(common, words[10:20], strict=False))
    return {
        "frequent word": common,
        "middling word": middling,
        "rare word": rare,
        "a AND b": [f"{a} AND {b}" for a, b in pairs],
        "a OR b": [f"{a} OR {b}" for a, b in pairs],
        "phrase": [f'"{a} {b}"' for a, b in pairs],
    }


def compare_searches(corpus: Path, encoding: str, work: Path, rounds: int) -> None:
    for name in ("whoosh", "tantivy"):
        if not (work / name).exists():
            run(*PEERS, name, "index", corpus, work / name, encoding)
    index = tcfs.open(work / "tcfs")
    engines: dict[str, Callable[[str], Any]] = {
        "tcfs": lambda query: index.search(query, snippets=False),
        "tcfs, with snippets": index.search,
        "Whoosh": peers.whoosh_searcher(work / "whoosh"),
        "Tantivy": peers.tantivy_searcher(work / "tantivy"),
    }
    times = {
        kind: [
            alternating({n: partial(seconds, partial(f, q)) for n, f in engines.items()}, rounds)
            for q in queries
        ]
        for kind, queries in sample_queries(index).items()
    }
    times["all"] = [each for timings in times.values() for each in timings]
    rows = []
    for kind, timings in times.items():
        medians = {n: 1000 * statistics.median(each[n] for each in timings) for n in engines}
        rows.append([kind, *medians.values(), medians["Whoosh"] / medians["tcfs"]])
    print_table(("Top 10, ms", *engines, "Whoosh over tcfs"), rows)


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--encoding", default="gb18030")
    parser.add_argument("--peers", default="tantivy,rjieba")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--search", action="store_true")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        names, work = given.peers.split(","), Path(folder)
        compare_builds(given.corpus, given.encoding, names, work, given.rounds)
        compare_update(given.corpus, given.encoding, work, given.rounds)
        compare_commands(names, work, given.rounds)
        if given.search:
            compare_searches(given.corpus, given.encoding, work, given.rounds)


if __name__ == "__main__":
    main()

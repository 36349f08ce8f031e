"""The calls that need no open index: `build`, `cut` and `demo`."""

import dataclasses
import os
import threading
import time
from collections.abc import Callable, Iterable, Mapping, Set
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from tcfs.analysis import Analyzer
from tcfs.api.build_report import report
from tcfs.api.index import Index
from tcfs.api.table import StrPath, Summary, some
from tcfs.corpus import ReadOptions, read_lines
from tcfs.corpus.names import tidy
from tcfs.errors import DamagedError, TcfsError, UsageError, unknown
from tcfs.index import update
from tcfs.index.catalog import Catalog
from tcfs.index.revision import Revision
from tcfs.index.snapshot import Snapshot
from tcfs.index.toc import REMEDY
from tcfs.index.transaction import Transaction, generation_of, require_empty
from tcfs.index.workers import DEFAULT_MEMORY, Workers

DEMO_CORPUS = Path(__file__).parents[1] / "data" / "demo.tsv"
DEFAULT_ANALYZER = Analyzer()
READ_OPTIONS = [field.name for field in dataclasses.fields(ReadOptions)]

# Told the bytes done so far, and their total if that is known.
Progress = Callable[[int, int | None], None]


def build(
    index: StrPath,
    *sources: Any,
    analyzer: str | None = None,
    user_dict: Any = None,
    stem: str | None = None,
    simplify: bool | None = None,
    source_name: str | None = None,
    prune: bool = False,
    rebuild: bool = False,
    reset: bool = False,
    dry_run: bool = False,
    jobs: int | None = None,
    memory: str | int = DEFAULT_MEMORY,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **reading: Any,
) -> Summary:
    """Create or update an index from paths, DataFrames or iterables. Options are `tcfs build`'s.

    With no source, those that the index knows are read again, unless this is a rebuild.
    """
    started, folder = time.perf_counter(), Path(index).expanduser()
    if not (generation := generation_of(folder)):
        require_empty(folder)
    revision, warnings = _revision(folder, generation, rebuild, bool(sources))
    wanted = analyzer_for(analyzer, user_dict, stem, simplify, revision.analyzer)
    if revision.old and wanted != revision.analyzer and not rebuild:
        raise TcfsError(
            f"{folder} was built with another analyzer, user dictionary, --stem or --simplify. "
            "Add --rebuild to cut all its documents again."
        )
    revision.analyzer, revision.recut = wanted, rebuild
    options = read_options(reading)
    requests = _requests(revision, sources, options, source_name, reset, prune)
    if not sources and options != ReadOptions():
        warnings += _not_read_again(revision)

    with ExitStack() as stack:
        advance = _advancing(progress, [each.source.size for each in requests])
        workers = _workers(None if dry_run else scheduler, folder, jobs, memory, advance)
        stack.callback(workers.close)
        transaction = None if dry_run else stack.enter_context(Transaction(folder, generation))
        stack.enter_context(workers)  # so that they stop before the transaction clears up
        changes = update.take_in(
            revision, requests, None if dry_run else folder.resolve(), workers, prune
        )
        if transaction and revision.changes_anything():
            revision.commit(transaction, workers)
    changes.warnings += warnings
    return report(folder, revision, changes, time.perf_counter() - started, prune, dry_run)


def cut(
    text: str,
    analyzer: str | None = None,
    user_dict: Any = None,
    stem: str | None = None,
    simplify: bool | None = None,
    index: StrPath | None = None,
) -> list[str]:
    """The terms of a text, as a build with these options, or the given index, makes them."""
    base = Snapshot.open(Path(index).expanduser()).analyzer if index else DEFAULT_ANALYZER
    return analyzer_for(analyzer, user_dict, stem, simplify, base).cut(text)


def demo(index: StrPath) -> Index:
    """Build and open an index of the sample: 150 model-written, model-labelled news items."""
    folder = Path(index).expanduser()
    known = Snapshot.open(folder).manifest["sources"] if generation_of(folder) else []
    if any(each["name"] != "demo" for each in known):
        raise TcfsError(
            f"{folder} holds a corpus of yours, so it was left alone. Name a new folder."
        )
    build(index, DEMO_CORPUS, source_name="demo", keep="year", encoding="utf-8")
    return Index(index)


def analyzer_for(
    name: str | None,
    user_dict: Any,
    stem: str | None,
    simplify: bool | None,
    base: Analyzer = DEFAULT_ANALYZER,
) -> Analyzer:
    """`base` with what is given changed. "none" removes a dictionary or stemmer."""
    changes: dict[str, Any] = {"name": name, "simplify": simplify}
    if user_dict is not None:
        changes["user_dict"] = "\n".join(_dictionary_lines(user_dict))
    elif name == "whitespace":
        changes["user_dict"] = ""
    analyzer = dataclasses.replace(base, **{k: v for k, v in changes.items() if v is not None})
    if stem is not None:
        stemmer = str(stem or "none").lower()
        analyzer = dataclasses.replace(analyzer, stem=None if stemmer == "none" else stemmer)
    analyzer.check()
    return analyzer


def _dictionary_lines(user_dict: Any) -> list[str]:
    if isinstance(user_dict, str | os.PathLike):
        return [] if user_dict == "none" else read_lines(os.path.expanduser(user_dict))
    if not isinstance(user_dict, Iterable):
        raise UsageError("user_dict is a file, or a list of words or of (word, frequency, tag).")
    entries = user_dict.items() if isinstance(user_dict, Mapping) else user_dict
    lines = [
        tidy("\t".join(map(tidy, entry)) if isinstance(entry, tuple | list) else entry)
        for entry in entries
    ]
    # A set's order differs from one process to the next.
    return list(filter(None, sorted(lines) if isinstance(user_dict, Set) else lines))


def read_options(given: dict[str, Any]) -> ReadOptions:
    if stray := next((name for name in given if name not in READ_OPTIONS), None):
        raise unknown("option", stray, READ_OPTIONS)
    return ReadOptions(**given)


def _revision(
    folder: Path, generation: int, rebuild: bool, has_sources: bool
) -> tuple[Revision, list[str]]:
    blank = Revision(None, Analyzer(), Catalog.of([], 0), np.empty(0, bool))
    if not generation:
        return blank, []
    try:
        snapshot = Snapshot.open(folder)
        for file in snapshot.files if rebuild else ():
            file.verify()
        return Revision.of(snapshot), []
    except DamagedError as error:
        if not (rebuild and has_sources):
            raise
        cause = str(error).removesuffix(f". {REMEDY}")
        return blank, [f"{cause}. The index now holds only these sources, read with these options."]


def _requests(
    revision: Revision,
    sources: tuple[Any, ...],
    options: ReadOptions,
    name: str | None,
    reset: bool,
    prune: bool,
) -> list[update.Request]:
    if name and len(sources) != 1:
        raise UsageError("--source-name names one source. Build the others separately.")
    named = [(source, name) for source in sources]
    only_recut = revision.old and revision.recut and options == ReadOptions()
    if not sources and (reset or prune or not only_recut):
        named = [(each["location"], each["name"]) for each in revision.sources if each["location"]]
        if not named:
            raise UsageError("Name a corpus to read: tcfs build INDEX CORPUS")
    requests = [update.request(revision, s, options, n, bool(name), reset) for s, n in named]
    return update.distinct(requests)


def _not_read_again(revision: Revision) -> list[str]:
    names = [each["name"] for each in revision.sources if not each["location"]]
    return [f"The options did not reach {some(names)}: no file holds it."] if names else []


def _advancing(progress: Progress | None, sizes: list[int | None]) -> Callable[[int], None]:
    """What workers tell of each step, from any thread."""
    total = None if None in sizes else sum(filter(None, sizes))
    done, lock = 0, threading.Lock()

    def advance(step: int) -> None:
        nonlocal done
        if progress:
            with lock:
                done += step
                progress(done, total)

    return advance


def _workers(scheduler: str | None, folder: Path, *settings: Any) -> Workers:
    if scheduler is None:
        return Workers(*settings)
    from tcfs.index.cluster import Cluster

    return Cluster(scheduler, folder, *settings)

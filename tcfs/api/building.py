"""The calls that need no open index: `build`, `cut` and `demo`."""

import dataclasses
import os
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np

from tcfs.analysis import Analyzer
from tcfs.api.build_report import report
from tcfs.api.index import Index
from tcfs.api.table import StrPath, Summary
from tcfs.corpus import ReadOptions, read_lines
from tcfs.errors import DamagedError, TcfsError, UsageError, unknown
from tcfs.index import update
from tcfs.index.catalog import Catalog
from tcfs.index.revision import Revision
from tcfs.index.snapshot import Snapshot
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
    requests = _requests(revision, sources, read_options(reading), source_name, reset)
    sizes, done = [each.source.size for each in requests], []

    def advance(step: int) -> None:
        done.append(step)
        if progress:
            progress(sum(done), None if None in sizes else sum(filter(None, sizes)))

    with ExitStack() as stack:
        workers = _workers(None if dry_run else scheduler, folder, jobs, memory, advance)
        transaction = None if dry_run else stack.enter_context(Transaction(folder, generation))
        stack.enter_context(workers)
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
    base = Snapshot.open(Path(index)).analyzer if index else DEFAULT_ANALYZER
    return analyzer_for(analyzer, user_dict, stem, simplify, base).cut(text)


def demo(index: StrPath) -> Index:
    """Build and open an index of the sample: 150 model-written, model-labelled news items."""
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
        is_path = isinstance(user_dict, str | os.PathLike)
        lines = [] if user_dict == "none" else read_lines(user_dict) if is_path else user_dict
        changes["user_dict"] = "\n".join(lines)
    analyzer = dataclasses.replace(base, **{k: v for k, v in changes.items() if v is not None})
    if stem is not None:
        analyzer = dataclasses.replace(analyzer, stem=None if stem == "none" else stem.lower())
    analyzer.stemmed([])  # so that a bad stemmer or dictionary fails before any work is done
    return analyzer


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
        cause = str(error).split(". Restore")[0]
        return blank, [f"{cause}. The index now holds only these sources, read with these options."]


def _requests(
    revision: Revision,
    sources: tuple[Any, ...],
    options: ReadOptions,
    name: str | None,
    reset: bool,
) -> list[update.Request]:
    if name and len(sources) != 1:
        raise UsageError("--source-name names one source. Build the others separately.")
    named = [(source, name) for source in sources]
    if not sources and not (revision.old and revision.recut and options == ReadOptions()):
        named = [(each["location"], each["name"]) for each in revision.sources if each["location"]]
        if not named:
            raise UsageError("Name a corpus to read: tcfs build INDEX CORPUS")
    return update.distinct([update.request(revision, s, options, n, reset) for s, n in named])


def _workers(scheduler: str | None, folder: Path, *settings: Any) -> Workers:
    if scheduler is None:
        return Workers(*settings)
    from tcfs.index.cluster import Cluster

    return Cluster(scheduler, folder, *settings)

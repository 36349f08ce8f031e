"""An open index: every topic's calls on one object."""

import importlib
from pathlib import Path
from typing import Any

from tcfs.api.charts import Charts
from tcfs.api.editing import Editing
from tcfs.api.exporting import Exporting
from tcfs.api.learning import Learning
from tcfs.api.scope import scoped
from tcfs.api.table import StrPath, Summary, plural


class Index(Charts, Learning, Editing, Exporting):
    """One commit of an index. Any number of threads may read it at once.

    Each reading call also takes `where=QUERY` and `by=FIELD`.
    """

    def cut(self, text: str) -> list[str]:
        """The terms of a text, as this index makes them."""
        return self._snapshot.analyzer.cut(text)

    def complete(self, prefix: str, limit: int = 20) -> list[str]:
        """The commonest terms that begin so."""
        view = self._state[1]
        terms = view.vocabulary.starting_with(view.analyzer.spelling(prefix))
        uses = (
            view.counts["doc_freq"][terms].astype(int) + view.counts["unlabelled_doc_freq"][terms]
        )
        return view.vocabulary.tolist(terms[(-uses).argsort(kind="stable")[:limit]])

    def check(self) -> Summary:
        """Verify every checksum, the structure, and that the stored counts match the postings."""
        from tcfs.index.checking import check_snapshot

        snapshot = self._snapshot
        check_snapshot(snapshot)
        facts = {"ok": True, "files": len(snapshot.files) + 1, "documents": len(snapshot.catalog)}
        contents = f"{plural(facts['files'], 'file')}, {plural(facts['documents'], 'document')}"
        return Summary(facts, [f"{self.path} is sound: {contents}."])

    # The interfaces are built on this class, so they are found by name and not imported.
    @scoped
    def serve(self, **options: Any) -> None:
        """Serve the page and its JSON API until interrupted. Options are those of `tcfs serve`."""
        importlib.import_module("tcfs.web").serve(self, **options)

    @scoped
    def report(self, output: StrPath, **options: Any) -> Summary:
        """Write one self-contained HTML file. Options are those of `tcfs report`."""
        summary: Summary = importlib.import_module("tcfs.web").report(self, Path(output), **options)
        return summary

    def shell(self) -> None:
        """Take commands from the terminal, or from standard input."""
        importlib.import_module("tcfs.cli.shell").run(self.path)


def open(path: StrPath) -> Index:
    """Open an index at its newest commit."""
    return Index(path)


def check(path: StrPath) -> Summary:
    """Verify an index; raises DamagedError naming the file at fault."""
    return Index(path).check()

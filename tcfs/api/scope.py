"""An open index and the documents in question. The calls of each topic are built on this."""

import copy
import functools
import os
import shlex
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypeVar

import numpy as np

from tcfs.api.table import StrPath, some
from tcfs.arrays import Array
from tcfs.errors import TcfsError, UsageError, unknown
from tcfs.index.catalog import CLASS_FIELD, Catalog
from tcfs.index.snapshot import Snapshot
from tcfs.index.view import View
from tcfs.stats.copies import SPLIT_FIELD
from tcfs.stats.filters import remembered

if TYPE_CHECKING:
    from tcfs.search.matching import Matches

Result = TypeVar("Result")


def scoped(call: Callable[..., Result]) -> Callable[..., Result]:
    """Let a call take `where=` and `by=`, as its command takes --where and --by."""

    @functools.wraps(call)
    def narrowed(
        self: Any, *args: Any, where: Any = None, by: Any = None, **options: Any
    ) -> Result:
        return call(self.where(where).by(by), *args, **options)

    return narrowed


class Scope:
    def __init__(self, path: StrPath) -> None:
        self.path = Path(path).expanduser()
        self._queries: tuple[str, ...] = ()
        self._field = CLASS_FIELD
        self._folder = self.path.absolute()
        self._opened: tuple[Snapshot, View] | None = None
        self._open()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        narrowing = "".join(f".where({query!r})" for query in self._queries)
        return f"tcfs.open({str(self.path)!r}){narrowing}"

    def close(self) -> None:
        """Let go of the files. Tables that came from this index stay usable."""
        self._opened = None

    def refresh(self) -> Self:
        """Move to the newest commit. Until then, an open index sees the one it was opened at."""
        if not self._snapshot.is_current():
            self._open()
        return self

    def where(self, query: str | None) -> Self:
        """The same index, narrowed to the documents that match a query."""
        if query is None:
            return self
        narrowed = copy.copy(self)
        narrowed._queries += (query,)
        return narrowed

    def by(self, field: str | None) -> Self:
        """The same index, with a metadata field as the class."""
        if field is None:
            return self
        if field not in self._catalog.field_names:
            raise unknown("field", field, self._catalog.field_names)
        relabelled = copy.copy(self)
        relabelled._field = field
        return relabelled

    def _open(self) -> None:
        snapshot = Snapshot.open(
            self.path if self.path.absolute() == self._folder else self._folder
        )
        self._opened = snapshot, View.of(snapshot)

    @property
    def _state(self) -> tuple[Snapshot, View]:
        if self._opened is None:
            raise UsageError(f"{self.path} has been closed. Open it again.")
        return self._opened

    @property
    def _snapshot(self) -> Snapshot:
        return self._state[0]

    @property
    def _catalog(self) -> Catalog:
        return self._snapshot.catalog

    @property
    def _view(self) -> View:
        whole = self._state[1]
        if not self._queries and self._field == CLASS_FIELD:
            return whole
        return remembered(whole, ("scope", self._queries, self._field), self._narrow)

    def _narrow(self) -> View:
        view = self._state[1].relabelled(self._catalog.field(self._field))
        for query in self._queries:
            found = self._match(view, query)
            view = view.narrowed(found.mask, found.remarks)
        return view

    def _match(self, view: View, query: str) -> "Matches":
        from tcfs.search.matching import match

        return match(view, self._catalog, query)

    def _populated(self) -> View:
        """The view, for a call that has no answer without documents."""
        if not len(self._view.documents):
            what = (
                f"matches {' and '.join(self._queries)}" if self._queries else f"is in {self.path}"
            )
            advice = (
                " ".join(self._view.remarks) or "See what there is with tcfs info or tcfs search."
            )
            raise TcfsError(f"No document {what}. {advice}")
        return self._view

    def _scope_warnings(self, view: View) -> list[str]:
        return [*view.remarks, *self._pooling(view)]

    def _pooling(self, view: View) -> list[str]:
        """A warning if the documents come from several splits."""
        if SPLIT_FIELD not in self._catalog.field_names or self._field == SPLIT_FIELD:
            return []
        field = self._catalog.field(SPLIT_FIELD)
        totals = remembered(view, "splits", lambda: field.totals(view.mask))
        names = field.names.tolist(np.flatnonzero(totals))
        if len(names) < 2:
            return []
        return [f"The splits {some(names)} are pooled. For one alone: --where split:{names[-1]}"]

    def _described(self, documents: Array) -> dict[str, list[Any]]:
        """The columns that name documents. Several labels are joined by commas."""
        labels = [self._view.labels.values(document) for document in documents.tolist()]
        return {
            "filename": self._catalog.filenames.tolist(documents),
            "class": [", ".join(own) or None for own in labels],
        }

    def _scope_words(self) -> list[str]:
        queries = [f"({query})" for query in self._queries] if self._queries[1:] else self._queries
        return ["--where", " AND ".join(queries)] if queries else []

    def _command(self, name: str, *words: str) -> str:
        """A command line on this index, quoted for this system's shell."""
        line = ["tcfs", name, str(self.path), *words]
        if os.name == "nt":
            from subprocess import list2cmdline

            return list2cmdline(line)
        return " ".join(w if w.replace("/", "").isalnum() else shlex.quote(w) for w in line)

"""The next commit: which old documents stay, which segments join them, and all that follows.

Counts are always made afresh from the postings, so they equal those of a first build whatever the
history was.
"""

import dataclasses
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from typing import Any, Self

import numpy as np

from tcfs.analysis import Analyzer
from tcfs.arrays import Array
from tcfs.arrays.strings import Strings, merge_sorted
from tcfs.index.catalog import Catalog
from tcfs.index.collection import Collection
from tcfs.index.counts import count
from tcfs.index.postings import SEGMENT_DOCUMENTS
from tcfs.index.segment import Segment
from tcfs.index.snapshot import Snapshot
from tcfs.index.tasks import Part, rewrite
from tcfs.index.toc import open_files
from tcfs.index.transaction import Transaction
from tcfs.index.vocabulary import describe_terms
from tcfs.index.workers import Workers

SPARE_SEGMENTS = 8  # small neighbours merge once that would save this many

# These shrink to a fraction, and the commonest questions do not read them.
PACKED = (
    "counts/tf_",
    "counts/term_freq",
    "counts/unlabelled_",
    "catalog/keys",
    "catalog/filenames",
)


@dataclass
class Revision:
    old: Snapshot | None
    analyzer: Analyzer
    catalog: Catalog  # of the documents in `kept`, then those in `added`
    kept: Array  # a mask over the old documents
    added: list[Part] = field(default_factory=list)
    recut: bool = False
    sources: list[dict[str, Any]] = field(default_factory=list)  # name, location, options
    renames: dict[str, str] = field(default_factory=dict)  # applied to labels as they are read
    deleted: list[str] = field(default_factory=list)  # "source number:key", never read again

    @classmethod
    def of(cls, old: Snapshot) -> Self:
        """A revision that changes nothing yet."""
        return cls(
            old,
            old.analyzer,
            old.catalog,
            np.ones(len(old.catalog), bool),
            sources=list(old.manifest["sources"]),
            renames=dict(old.manifest["renames"]),
            deleted=Strings(old.arrays["deleted"]).tolist(),
        )

    def changes_anything(self) -> bool:
        if self.old is None or self.added or self.recut or not self.kept.all():
            return True
        before = Revision.of(self.old)
        settings = [(r.sources, r.renames, r.deleted) for r in (self, before)]
        return settings[0] != settings[1] or not self.catalog.equals(before.catalog)

    def commit(self, transaction: Transaction, workers: Workers) -> None:
        parts = [*self._old_parts(transaction, workers), *self.added]
        vocabulary, term_maps = self._shared_vocabulary(parts)
        files = open_files(transaction.folder, [part.file for part in parts])
        segments = [Segment(f, terms, f.path) for f, terms in zip(files, term_maps, strict=True)]
        collection = Collection(vocabulary, segments)
        counts = count(
            collection.postings,
            collection.list_sizes,
            self.catalog.labels,
            collection.lengths,
            workers.threads,
        )
        arrays = {"vocabulary": vocabulary.data, "deleted": Strings.of(self.deleted).data}
        arrays |= describe_terms(vocabulary)
        arrays |= {f"term_map/{number}": terms for number, terms in enumerate(term_maps)}
        arrays |= {f"catalog/{name}": array for name, array in self.catalog.arrays.items()}
        arrays |= {f"counts/{name}": array for name, array in counts.arrays.items()}
        manifest = {
            "segments": [part.file for part in parts],
            "documents": len(self.catalog),
            "fields": self.catalog.field_names,
            "analyzer": dataclasses.asdict(self.analyzer),
            "sources": self.sources,
            "renames": self.renames,
        }
        transaction.commit(manifest, arrays, [name for name in arrays if name.startswith(PACKED)])

    def _old_parts(self, transaction: Transaction, workers: Workers) -> list[Part]:
        """Old segments as they are, or rewritten where they lose documents or merge."""
        if self.old is None:
            return []
        collection = self.old.collection
        if self.recut:
            self.analyzer.prepare()
        task = partial(
            rewrite, transaction.folder, collection, self.analyzer if self.recut else None
        )
        parts: list[Part | Future[Part]] = []
        for group in _merge_groups(collection.segments, workers.task_bytes):
            first, end = collection.firsts[group.start], collection.firsts[group.stop]
            documents = np.flatnonzero(self.kept[first:end]) + first
            if len(group) == 1 and len(documents) == end - first and not self.recut:
                file = self.old.manifest["segments"][group.start]
                parts.append(Part(file, collection.segments[group.start].term_map))
            elif len(documents):
                parts.append(workers.submit_here(task, documents))
        return [part if isinstance(part, Part) else part.result() for part in parts]

    def _shared_vocabulary(self, parts: Sequence[Part]) -> tuple[Strings, list[Array]]:
        """The terms that any part uses, and the number there of each part's own."""
        old = self.old.vocabulary if self.old else Strings.of([])
        used = np.zeros(len(old), bool)
        for _, terms in parts:
            if not isinstance(terms, Strings):
                used[terms] = True
        new = [terms for _, terms in parts if isinstance(terms, Strings)]
        remaining = old if used.all() else old.take(np.flatnonzero(used))
        vocabulary, maps = merge_sorted([remaining, *new])
        renumbered = np.zeros(len(old), np.int32)
        renumbered[used] = maps.pop(0)
        return vocabulary, [
            maps.pop(0) if isinstance(t, Strings) else renumbered[t] for _, t in parts
        ]


def _merge_groups(segments: Sequence[Segment], most_bytes: int) -> list[range]:
    """Runs of neighbours that fit in one segment; or each alone, while that would save few."""
    groups: list[range] = []
    size = documents = 0
    for number, segment in enumerate(segments):
        size, documents = size + segment.text_bytes, documents + len(segment)
        if groups and size <= most_bytes and documents <= SEGMENT_DOCUMENTS:
            groups[-1] = range(groups[-1].start, number + 1)
        else:
            groups.append(range(number, number + 1))
            size, documents = segment.text_bytes, len(segment)
    if len(segments) - len(groups) >= SPARE_SEGMENTS:
        return groups
    return [range(number, number + 1) for number in range(len(segments))]

"""Some documents of a collection, and the field that classes them. Every question is put to one.

`--where` narrows a view, `--by` and `--target` relabel it, and a training fold is one too.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from tcfs.analysis import Analyzer
from tcfs.arrays import Array
from tcfs.arrays.strings import Strings
from tcfs.index.collection import Collection
from tcfs.index.counts import Counts, count
from tcfs.index.keywords import Keywords
from tcfs.index.postings import Postings
from tcfs.index.snapshot import Snapshot


class View:
    def __init__(
        self,
        collection: Collection,
        analyzer: Analyzer,
        traits: Mapping[str, Array],
        labels: Keywords,
        mask: Array | None = None,
        remarks: tuple[str, ...] = (),
    ) -> None:
        self.collection = collection
        self.vocabulary: Strings = collection.vocabulary
        self.analyzer = analyzer
        self.traits = traits  # see `describe_terms`
        self.labels = labels if mask is None else labels.within(mask)
        self.restriction = mask
        self.remarks = remarks  # on what may be mistyped in the queries that made it
        self.memo: dict[Any, Any] = {}  # for the layers above to remember results in

    @classmethod
    def of(cls, snapshot: Snapshot) -> "View":
        view = cls(snapshot.collection, snapshot.analyzer, snapshot.arrays, snapshot.catalog.labels)
        view.counts = snapshot.counts
        return view

    def narrowed(self, mask: Array, remarks: tuple[str, ...] = ()) -> "View":
        return self._derived(self.labels, mask & self.mask, remarks)

    def relabelled(self, labels: Keywords, remarks: tuple[str, ...] = ()) -> "View":
        return self._derived(labels, self.restriction, remarks)

    def _derived(self, labels: Keywords, mask: Array | None, remarks: tuple[str, ...]) -> "View":
        shared = self.collection, self.analyzer, self.traits
        return View(*shared, labels, mask, self.remarks + remarks)

    @property
    def mask(self) -> Array:
        return self.collection.everything if self.restriction is None else self.restriction

    @cached_property
    def documents(self) -> Array:
        return np.flatnonzero(self.mask)

    @cached_property
    def tokens(self) -> int:
        return int(self.collection.lengths[self.mask].sum())

    @cached_property
    def classes(self) -> list[str]:
        return self.labels.names.tolist()

    @cached_property
    def counts(self) -> Counts:
        return count(self.postings, self.list_sizes(), self.labels, self.collection.lengths)

    def postings(self, terms: Array, mask: Array | None = None) -> Postings:
        """The lists of these ascending terms, in this view's documents or in the marked ones."""
        return self.collection.postings(terms, self.restriction if mask is None else mask)

    def list_sizes(self) -> Array:
        return self.collection.list_sizes

    def heads(self, by_word: Array) -> Array:
        """An array over words as one over terms, where a phrase has the entry of its last word."""
        return by_word

    def find_run(self, words: tuple[int, ...]) -> int | None:
        """The term that stands for a run of words. Only a view with phrases has any."""
        return None

    def without_fragments(self, terms: Array, keys: Array) -> Array:
        """Mark the ranked terms that may be listed together. Only phrases exclude any."""
        return np.ones(len(terms), bool)

    def matrix(self, terms: Array, documents: Array) -> Any:
        """Frequencies as a SciPy matrix of compressed columns; both arguments ascend."""
        from scipy import sparse

        wanted = np.zeros(len(self.collection), bool)
        wanted[documents] = True
        frequencies, rows, offsets = self.postings(terms, wanted).compact()
        rows = (np.cumsum(wanted, dtype=np.int32) - 1)[rows]
        offsets = offsets.astype(np.int32) if offsets[-1] < 2**31 else offsets
        shape = len(documents), len(terms)
        return sparse.csc_array((frequencies.view(np.int32), rows, offsets), shape)

    def members(self, documents: Array) -> Any:
        """A SciPy matrix of these documents by class, with a 1 for each label."""
        from scipy import sparse

        _, codes, offsets = self.labels
        shape = len(self.collection), len(self.classes)
        return sparse.csr_array((np.ones(len(codes), np.int32), codes, offsets), shape)[documents]

"""A keyword field: none, one or several values for each document. Labels are one."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from tcfs.arrays import Array
from tcfs.arrays.ranges import offsets_of, row_numbers, take_rows
from tcfs.arrays.strings import Strings, merge_sorted


class Keywords(NamedTuple):
    names: Strings  # distinct and sorted
    codes: Array  # int32 numbers in `names`
    offsets: Array  # of the documents in `codes`

    @classmethod
    def of(cls, documents: Sequence[tuple[str, ...]]) -> "Keywords":
        distinct = {values: number for number, values in enumerate(dict.fromkeys(documents))}
        names, codes = Strings.of(value for values in distinct for value in values).sorted_unique()
        table = cls(names, codes, offsets_of([len(values) for values in distinct]))
        return table.take(np.fromiter(map(distinct.__getitem__, documents), int, len(documents)))

    @classmethod
    def blank(cls, documents: int) -> "Keywords":
        return cls(Strings.of([]), np.empty(0, np.int32), np.zeros(documents + 1, np.int64))

    @classmethod
    def join(cls, parts: Sequence["Keywords"]) -> "Keywords":
        names, maps = merge_sorted([part.names for part in parts])
        codes = [numbers[part.codes] for numbers, part in zip(maps, parts, strict=True)]
        sizes = np.concatenate([part.sizes for part in parts])
        return cls(names, np.concatenate(codes), offsets_of(sizes))

    @property
    def sizes(self) -> Array:
        return np.diff(self.offsets)

    @property
    def documents(self) -> Array:
        """The document of each entry in `codes`."""
        return row_numbers(self.offsets)

    def values(self, document: int) -> list[str]:
        codes = self.codes[self.offsets[document] : self.offsets[document + 1]]
        return [self.names[code] for code in codes.tolist()]

    def codes_of(self, documents: Array) -> Array:
        return take_rows(self.codes, self.offsets, documents)[0]

    def holding(self, codes: Array) -> Array:
        """The mask of documents that have any of these values."""
        mask = np.zeros(len(self.offsets) - 1, bool)
        mask[self.documents[np.isin(self.codes, codes)]] = True
        return mask

    def totals(self, mask: Array, weights: Array | None = None) -> Array:
        """For each value, how many of the marked documents have it, or their total weight."""
        per_document = mask if weights is None else mask * weights
        sums = np.bincount(self.codes, np.repeat(per_document, self.sizes), len(self.names))
        return sums.astype(np.int64)

    def take(self, documents: Array) -> "Keywords":
        """These documents alone, without the names that none of them has."""
        return Keywords(self.names, *take_rows(self.codes, self.offsets, documents))._pruned()

    def within(self, mask: Array) -> "Keywords":
        """The same documents, with values only for the marked ones."""
        sizes = self.sizes
        return Keywords(
            self.names, self.codes[np.repeat(mask, sizes)], offsets_of(sizes * mask)
        )._pruned()

    def renamed(self, new_names: Mapping[str, str]) -> "Keywords":
        old_names = self.names.tolist()
        names, numbers = Strings.of(new_names.get(name, name) for name in old_names).sorted_unique()
        codes, documents = numbers[self.codes], self.documents
        first = np.sort(np.unique(documents * len(names) + codes, return_index=True)[1])
        sizes = np.bincount(documents[first], minlength=len(self.offsets) - 1)
        return Keywords(names, codes[first], offsets_of(sizes))

    def _pruned(self) -> "Keywords":
        used = np.bincount(self.codes, minlength=len(self.names)) > 0
        if used.all():
            return self
        numbers = np.cumsum(used, dtype=np.int32) - 1
        return Keywords(self.names.take(np.flatnonzero(used)), numbers[self.codes], self.offsets)

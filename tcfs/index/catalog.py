"""What is known of each document apart from its text: identity, name, labels and metadata."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
from xxhash import xxh3_64_intdigest

from tcfs.arrays import Array
from tcfs.arrays.ranges import are_offsets
from tcfs.arrays.strings import Strings
from tcfs.errors import DamagedError
from tcfs.index.keywords import Keywords
from tcfs.index.toc import REMEDY

if TYPE_CHECKING:  # reading an index needs none of the readers of corpora
    from tcfs.corpus import Entry

CLASS_FIELD = "classname"
STRINGS = ("keys", "filenames")
NUMBERS = {
    "sources": np.uint32,  # position in the manifest's list of sources
    "stamps": np.uint64,  # changes when the source's content may have
    "digests": np.uint64,  # a hash of the stored text
    "damaged": np.bool_,  # some bytes could not be decoded
}


class Catalog:
    """Columns by document number, over arrays that may still be on disk."""

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self.arrays = arrays
        self._fields: dict[str, Keywords] = {}

    @classmethod
    def assemble(cls, columns: Mapping[str, Array], fields: Mapping[str, Keywords]) -> "Catalog":
        arrays = dict(columns)
        for name, (names, codes, offsets) in sorted(fields.items()):
            if len(codes) or name == CLASS_FIELD:
                arrays |= {
                    f"names/{name}": names.data,
                    f"codes/{name}": codes,
                    f"offsets/{name}": offsets,
                }
        return cls(arrays)

    @classmethod
    def of(cls, entries: Sequence["Entry"], source: int) -> "Catalog":
        """Rows for entries whose texts are yet to be described."""
        columns: dict[str, Array] = {n: np.zeros(len(entries), kind) for n, kind in NUMBERS.items()}
        columns["sources"][:] = source
        columns["stamps"][:] = [entry.stamp for entry in entries]
        columns["keys"] = Strings.of(entry.key for entry in entries).data
        columns["filenames"] = Strings.of(entry.filename for entry in entries).data
        names = set().union(*{id(entry.fields): entry.fields for entry in entries}.values())
        fields = {n: Keywords.of([entry.fields.get(n, ()) for entry in entries]) for n in names}
        fields[CLASS_FIELD] = Keywords.of([entry.labels for entry in entries])
        return cls.assemble(columns, fields)

    @classmethod
    def join(cls, parts: Sequence["Catalog"]) -> "Catalog":
        columns = {n: np.concatenate([part[n] for part in parts]) for n in (*STRINGS, *NUMBERS)}
        names = {name for part in parts for name in part.field_names}
        fields = {name: Keywords.join([part.field(name) for part in parts]) for name in names}
        return cls.assemble(columns, fields)

    def __len__(self) -> int:
        return len(self["stamps"])

    def __getitem__(self, column: str) -> Array:
        return self.arrays[column]

    @cached_property
    def keys(self) -> Strings:
        return Strings(self["keys"])

    @cached_property
    def filenames(self) -> Strings:
        return Strings(self["filenames"])

    @cached_property
    def field_names(self) -> list[str]:
        return [name.removeprefix("codes/") for name in self.arrays if name.startswith("codes/")]

    @property
    def labels(self) -> Keywords:
        return self.field(CLASS_FIELD)

    def field(self, name: str) -> Keywords:
        if name not in self.field_names:
            return Keywords.blank(len(self))
        if name not in self._fields:
            names, codes, offsets = (self[f"{part}/{name}"] for part in Keywords._fields)
            field = Keywords(Strings(names), codes, offsets)
            named = codes.view(np.uint32).max(initial=0) < max(len(field.names), 1)
            if not (named and len(offsets) == len(self) + 1 and are_offsets(offsets, len(codes))):
                raise DamagedError(f"The field {name} is damaged. {REMEDY}")
            self._fields[name] = field
        return self._fields[name]

    def take(self, documents: Array) -> "Catalog":
        columns = {name: self[name][documents] for name in NUMBERS}
        columns |= {name: getattr(self, name).take(documents).data for name in STRINGS}
        return self.assemble(columns, {n: self.field(n).take(documents) for n in self.field_names})

    def relabelled(self, new_names: Mapping[str, str]) -> "Catalog":
        if not new_names:
            return self
        fields = {name: self.field(name) for name in self.field_names}
        fields[CLASS_FIELD] = self.labels.renamed(new_names)
        return self.assemble({name: self[name] for name in (*STRINGS, *NUMBERS)}, fields)

    def signatures(self, fields: Sequence[str] = ()) -> Array:
        """A hash of each document's values in these fields, or in all."""
        signatures = np.zeros(len(self), np.uint64)
        for name in fields or self.field_names:
            field = self.field(name)
            hashes = [xxh3_64_intdigest(f"{name}\0{v}".encode()) for v in field.names.tolist()]
            np.add.at(signatures, field.documents, np.array(hashes, np.uint64)[field.codes])
        return signatures

    def equals(self, other: "Catalog") -> bool:
        same_fields = self.field_names == other.field_names
        return same_fields and all(np.array_equal(self[name], other[name]) for name in self.arrays)

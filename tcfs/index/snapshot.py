"""One commit, open for reading. Every file is mapped at once, so later commits cannot touch it."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path

import numpy as np

from tcfs.analysis import Analyzer
from tcfs.arrays import Array
from tcfs.arrays.strings import Strings
from tcfs.errors import DamagedError
from tcfs.index import toc
from tcfs.index.catalog import Catalog
from tcfs.index.collection import Collection
from tcfs.index.counts import Counts
from tcfs.index.segment import Segment


class Section(Mapping[str, Array]):
    """The arrays of a file whose names begin with a prefix."""

    def __init__(self, file: Mapping[str, Array], prefix: str) -> None:
        self._file, self._prefix = file, f"{prefix}/"

    def __getitem__(self, name: str) -> Array:
        return self._file[self._prefix + name]

    def __iter__(self) -> Iterator[str]:
        return (n.removeprefix(self._prefix) for n in self._file if n.startswith(self._prefix))

    def __len__(self) -> int:
        return sum(1 for _ in self)


class Snapshot:
    def __init__(self, folder: Path, manifest: toc.Manifest) -> None:
        self.folder = folder
        self.manifest = manifest
        self.files = toc.open_files(folder, toc.files_of(manifest))
        self.arrays = self.files[0]
        self.analyzer = Analyzer(**manifest["analyzer"])
        self.catalog = Catalog(Section(self.arrays, "catalog"))
        self.counts = Counts(Section(self.arrays, "counts"))

    @classmethod
    def open(cls, folder: Path) -> "Snapshot":
        while True:
            generation = toc.latest_generation(folder)
            try:
                return cls(folder, toc.read(folder, generation))
            except FileNotFoundError as error:
                # A writer removes a commit's files only after it has made a newer one.
                if toc.latest_generation(folder) == generation:
                    raise DamagedError(f"{error.filename} is missing. {toc.REMEDY}") from error

    @property
    def generation(self) -> int:
        return int(self.manifest["generation"])

    @cached_property
    def vocabulary(self) -> Strings:
        return Strings(self.arrays["vocabulary"])

    @cached_property
    def collection(self) -> Collection:
        segments = []
        for number, file in enumerate(self.files[1:]):
            term_map = self.arrays[f"term_map/{number}"]
            if len(term_map) and term_map.view(np.uint32).max() >= len(self.vocabulary):
                raise self.arrays.damaged("a term map points outside the vocabulary")
            segments.append(Segment(file, term_map, file.path))
        if sum(map(len, segments)) != len(self.catalog):
            raise self.arrays.damaged("it does not list the documents that the segments hold")
        return Collection(self.vocabulary, segments)

    def is_current(self) -> bool:
        """Whether this is still the folder's newest commit, even if the folder was made anew."""
        newest = toc.latest_generation(self.folder) == self.generation
        return newest and self.arrays.path.exists()

"""Weighted document vectors, and their two file formats."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tcfs.api.table import StrPath
from tcfs.arrays.files import replacing
from tcfs.errors import UsageError

SUFFIXES = (".npz", ".svm", ".libsvm")
SPARSE_PARTS = ("data", "indices", "indptr", "shape")


class Vectors(NamedTuple):
    matrix: Any  # documents x terms, in compressed rows
    terms: list[str]
    labels: list[str]  # several are joined by commas; none is empty
    filenames: list[str]
    classes: list[str]
    members: Any  # documents x classes, with a 1 for each label

    def save(self, path: StrPath) -> None:
        """As .npz, for `scipy.sparse.load_npz`, or as LIBSVM with its names in PATH.json."""
        path = Path(path).expanduser()
        names = {name: getattr(self, name) for name in ("terms", "labels", "filenames", "classes")}
        if path.suffix.lower() not in SUFFIXES:
            raise UsageError(f"{path} must end in one of {', '.join(SUFFIXES)}.")
        with replacing(path) as draft, open(draft, "wb") as file:
            if path.suffix.lower() == ".npz":
                parts = {name: getattr(self.matrix, name) for name in SPARSE_PARTS}
                parts |= {name: np.array(values, str) for name, values in names.items()}
                np.savez(file, format=b"csr", **parts)
                return
            from sklearn.datasets import dump_svmlight_file

            single = bool((np.diff(self.members.indptr) == 1).all())
            targets = self.members.indices if single else self.members
            if not self.classes:  # the format needs a target, and 0 is usual for an unknown one
                single, targets = True, np.zeros(len(self.filenames), int)
            dump_svmlight_file(self.matrix, targets, file, zero_based=False, multilabel=not single)
        with replacing(path.with_name(f"{path.name}.json")) as draft:
            draft.write_text(json.dumps(names, ensure_ascii=False), "utf-8")

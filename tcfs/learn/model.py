"""A trained classifier that needs no index, and its file: checksummed arrays, never a pickle."""

import dataclasses
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from tcfs.analysis import Analyzer
from tcfs.arrays import Array
from tcfs.arrays.files import ArrayFile, replacing, write_arrays
from tcfs.arrays.strings import Strings
from tcfs.errors import DamagedError, TcfsError
from tcfs.index.view import View
from tcfs.learn.classifiers import Classifier
from tcfs.learn.features import Features
from tcfs.learn.weighting import Weights

FORMAT = 1
MAGIC = b"tcfs model\n"
REASONS = 5
SPARSE_PARTS = ("data", "indices", "indptr")


class Prediction(NamedTuple):
    labels: list[str]  # the best first
    score: float
    terms: list[str]  # those that most favour the best class
    has_known_term: bool


class TrainedModel(NamedTuple):
    features: Features
    classifier: Classifier
    classes: list[str]

    @classmethod
    def fit(
        cls,
        view: View,
        terms: Array,
        weighting: str,
        sublinear: bool,
        classifier: str,
        neighbours: int | None,
    ) -> "TrainedModel":
        """`terms` ascend."""
        documents = np.flatnonzero(view.labels.sizes)
        features = Features.fit(view, terms, weighting, sublinear)
        counts, vectors = features.of_documents(view, terms, documents)
        members, multilabel = view.members(documents), view.counts.is_multilabel
        fitted = Classifier.fit(classifier, counts, vectors, members, multilabel, neighbours)
        return cls(features, fitted, view.classes)

    def predict(self, texts: Sequence[str]) -> list[Prediction]:
        if not texts:
            return []
        inputs = self.classifier.inputs(*self.features.of_texts(texts)).tocsr()
        labels, best, scores = self.classifier.predict(inputs)
        chosen, reasons = np.split(labels.indices, labels.indptr[1:-1]), self._reasons(inputs, best)
        known = np.diff(inputs.indptr) > 0
        predictions = []
        for row, first in enumerate(best.tolist()):
            others = [label for label in chosen[row].tolist() if label != first]
            names = [self.classes[label] for label in (first, *others)]
            predictions.append(
                Prediction(names, float(scores[row]), reasons[row], bool(known[row]))
            )
        return predictions

    def _reasons(self, inputs: Any, best: Array) -> list[list[str]]:
        coefficients = self.classifier.coefficients
        rows = np.repeat(np.arange(len(best)), np.diff(inputs.indptr))
        pull = coefficients[best[rows], inputs.indices]
        if not self.classifier.multilabel:
            pull -= coefficients.mean(axis=0)[inputs.indices]
        pull *= inputs.data
        order = np.lexsort((-pull, rows))
        order = order[(np.arange(len(rows)) - inputs.indptr[rows] < REASONS) & (pull[order] > 0)]
        reasons: list[list[str]] = [[] for _ in best]
        words = self.features.terms.take(inputs.indices[order]).tolist()
        for row, word in zip(rows[order].tolist(), words, strict=True):
            reasons[row].append(word)
        return reasons

    def save(self, path: Path) -> None:
        if path.is_dir() or (path.exists() and path.stat().st_size and not _is_model(path)):
            raise TcfsError(
                f"{path} exists and is not a model, so it was left alone. Name another."
            )
        (analyzer, terms, weights), fitted = self.features, self.classifier
        header = {
            "format": FORMAT,
            "analyzer": dataclasses.asdict(analyzer),
            "weighting": weights[:3],
            "classifier": [fitted.name, fitted.multilabel, fitted.commonest, fitted.neighbours],
            "classes": self.classes,
        }
        arrays = {
            "magic": np.frombuffer(MAGIC, np.uint8),
            "header": np.frombuffer(json.dumps(header).encode(), np.uint8),
            "terms": terms.data,
            "factors": weights.factors,
            "coefficients": fitted.coefficients.ravel(),
            "intercepts": fitted.intercepts,
        }
        for name in ("vectors", "members") if fitted.neighbours else ():
            arrays |= {f"{name}/{p}": getattr(getattr(fitted, name), p) for p in SPARSE_PARTS}
        with replacing(path) as draft:
            write_arrays(draft, arrays)

    @classmethod
    def load(cls, path: Path) -> "TrainedModel":
        if not path.is_file() or not _is_model(path):
            why = "is not a tcfs model, or is damaged" if path.exists() else "does not exist"
            raise TcfsError(f"{path} {why}. Make one with: tcfs train INDEX MODEL")
        file = ArrayFile(path)
        file.verify()
        try:
            return cls._of_arrays(path, {name: array.copy() for name, array in file.items()})
        except (KeyError, ValueError, TypeError) as error:
            raise DamagedError(
                f"{path} is damaged: its parts do not fit. Train it again."
            ) from error

    @classmethod
    def _of_arrays(cls, path: Path, arrays: dict[str, Array]) -> "TrainedModel":
        header = json.loads(arrays["header"].tobytes())
        if header["format"] > FORMAT:
            raise TcfsError(
                f"{path} is format {header['format']}, and this tcfs reads up to {FORMAT}. "
                "Upgrade tcfs."
            )
        terms, classes = Strings(arrays["terms"]), header["classes"]
        name, multilabel, commonest, neighbours = header["classifier"]
        voters = []
        if neighbours:
            voters = [_rows(arrays, "vectors", len(terms)), _rows(arrays, "members", len(classes))]
        linear = arrays["coefficients"].reshape(len(classes), len(terms)), arrays["intercepts"]
        weights = Weights(*header["weighting"], arrays["factors"])  # type: ignore[call-arg]
        return cls(
            Features(Analyzer(**header["analyzer"]), terms, weights),
            Classifier(name, multilabel, *linear, commonest, neighbours, *voters),
            classes,
        )


def _rows(arrays: dict[str, Array], name: str, width: int) -> Any:
    data, indices, bounds = (arrays[f"{name}/{part}"] for part in SPARSE_PARTS)
    matrix = sparse.csr_array((data, indices, bounds), (len(bounds) - 1, width))
    matrix.check_format()
    return matrix


def _is_model(path: Path) -> bool:
    with open(path, "rb") as file:
        return file.read(len(MAGIC)) == MAGIC

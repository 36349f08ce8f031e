"""A trained model: it classifies new text, with or without the index that it came from."""

import itertools
from collections.abc import Iterator, Sized
from pathlib import Path
from typing import Any

from tcfs.api.building import read_options
from tcfs.api.table import StrPath, Table, plural
from tcfs.corpus import open_source, read_entries
from tcfs.learn.model import Prediction, TrainedModel

BATCH_DOCUMENTS = 8192


def load_model(path: StrPath) -> "Model":
    return Model(TrainedModel.load(Path(path).expanduser()))


class Model:
    def __init__(self, trained: TrainedModel) -> None:
        self._trained = trained
        self.classes = trained.classes
        self.warnings: list[str] = []  # about its training

    def __repr__(self) -> str:
        (_, terms, weights), classifier, _ = self._trained
        return (
            f"{classifier.name} on {weights.name} over {plural(len(terms), 'term')} "
            f"and {plural(len(self.classes), 'class')}"
        )

    @property
    def terms(self) -> list[str]:
        return self._trained.features.terms.tolist()

    def save(self, path: StrPath) -> None:
        self._trained.save(Path(path).expanduser())

    def predict(self, *texts: Any, **reading: Any) -> Table:
        """A row for each text. Give a string, a list of them, a DataFrame, or `Path`s to read."""
        return self.predict_sources(*([t] if isinstance(t, str) else t for t in texts), **reading)

    def predict_sources(self, *sources: Any, **reading: Any) -> Table:
        """The same, where a string is a path, or "-" for standard input."""
        skipped: list[str] = []
        found = list(self._predictions(sources, reading, skipped))
        if unknown := sum(not each.has_known_term for *_, each in found):
            skipped.append(
                f"{plural(unknown, 'text')} held no known term, and got the commonest class."
            )
        rows = []
        for name, given, (labels, score, terms, _) in found:
            rows.append((name, ", ".join(labels), score, terms, labels, ", ".join(given) or None))
        names = "filename", "class", "score", "terms", "labels", "given"
        unshown = ["labels"] if any(given for _, given, _ in found) else ["labels", "given"]
        return Table.of(names, rows, warnings=skipped, unshown=unshown)

    def _predictions(
        self, sources: tuple[Any, ...], reading: dict[str, Any], skipped: list[str]
    ) -> Iterator[tuple[str, tuple[str, ...], Prediction]]:
        options = read_options(reading)
        for source in sources:
            if isinstance(source, Sized) and not isinstance(source, str) and not len(source):
                continue
            entries = open_source(source, options, labelled=False).entries
            while batch := list(itertools.islice(entries, BATCH_DOCUMENTS)):
                readings = list(zip(batch, read_entries(batch, options), strict=True))
                skipped += [
                    f"Skipped {e.filename}: {r.problem}" for e, r in readings if r.text is None
                ]
                readable = [(entry, each.text) for entry, each in readings if each.text is not None]
                predictions = self._trained.predict([text for _, text in readable])
                for (entry, _), prediction in zip(readable, predictions, strict=True):
                    yield entry.filename, entry.labels, prediction

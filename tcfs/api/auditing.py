"""`audit`: what in a corpus would mislead its statistics, and the command that mends each thing."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tcfs.api.scope import Scope, scoped
from tcfs.api.table import Table, percent, plural, some
from tcfs.arrays import Array
from tcfs.errors import unknown
from tcfs.index.catalog import CLASS_FIELD
from tcfs.stats import copies

TINY_CLASS = 5  # documents; fewer cannot fill the default folds
# Each fault of single documents: what they do, and the options of `delete` that mend it.
FAULTS = {
    "duplicates": ("repeat another's text and labels", ["--duplicates"]),
    "conflicts": ("hold a text that also has other labels", ["--conflicts"]),
    "overlap": ("hold a text that is in several splits", ["--duplicates", "--conflicts"]),
    "empty": ("have no terms", ["--empty"]),
    "damaged": ("have bytes that could not be decoded", ["--damaged"]),
}
FINDINGS = (*FAULTS, "tiny", "boilerplate")
MERGED_CLASS = "other"


class Finding(NamedTuple):
    kind: str
    documents: Array
    detail: str
    remedy: str


class Auditing(Scope):
    @scoped
    def audit(self, list: str | None = None) -> Table:
        """A row for each finding; or, given a kind to `list`, for each of its documents."""
        if list is not None:
            return self._documents_with(list)
        findings = [found for kind in FINDINGS for found in self._findings(kind)]
        names = self._catalog.filenames
        return Table.of(
            ("finding", "documents", "detail", "remedy", "examples"),
            [(k, len(d), detail, remedy, names.tolist(d[:5])) for k, d, detail, remedy in findings],
            notes=lambda: _advice(findings),
            for_reading=lambda table: Table({}),
        )

    def _documents_with(self, kind: str) -> Table:
        if kind not in FINDINGS:
            raise unknown("finding", kind, FINDINGS)
        mask = np.zeros(len(self._catalog), bool)
        for finding in self._findings(kind):
            mask[finding.documents] = True
        documents, digests = np.flatnonzero(mask), self._catalog["digests"][mask]
        _, first, text_of = np.unique(digests, return_index=True, return_inverse=True)
        order = np.argsort(first[text_of], kind="stable")  # copies lie together
        hashes = [f"{digest:016x}" for digest in digests[order].tolist()]
        return Table(self._described(documents[order]) | {"text_hash": hashes})

    def _faulty(self, kind: str) -> Array:
        """The mask of documents with one of the FAULTS."""
        catalog, mask = self._catalog, self._view.mask
        if kind == "duplicates":
            return copies.duplicates(catalog, mask)
        if kind == "conflicts":
            return copies.disagreeing(catalog, mask, CLASS_FIELD)
        if kind == "overlap":
            return copies.overlapping(catalog, mask)
        if kind == "empty":
            return mask & (self._view.collection.lengths == 0)
        return mask & catalog["damaged"]

    def _findings(self, kind: str) -> Iterator[Finding]:
        if kind == "boilerplate":
            yield from self._boilerplate()
        elif kind == "tiny":
            yield from self._tiny_classes()
        elif len(documents := np.flatnonzero(self._faulty(kind))):
            detail, flags = FAULTS[kind]
            remedy = self._command("delete", *flags, *self._scope_words())
            yield Finding(kind, documents, f"Documents that {detail}", remedy)

    def _tiny_classes(self) -> Iterator[Finding]:
        labels = self._view.labels
        tiny = np.flatnonzero(self._view.counts["class_docs"] < TINY_CLASS)
        if names := labels.names.tolist(tiny):
            merged = labels.holding(np.append(tiny, labels.names.find_all([MERGED_CLASS])))
            remedy = self._mending_tiny(names, int(merged.sum()))
            detail = f"Classes with under {TINY_CLASS} documents: {some(names)}"
            yield Finding("tiny", np.flatnonzero(labels.holding(tiny)), detail, remedy)

    def _mending_tiny(self, names: list[str], merged_size: int) -> str:
        """Merge the classes where that is possible and enough; else delete their documents."""
        if self._field != CLASS_FIELD:
            values = " OR ".join(f"'{n}'" if '"' in n else f'"{n}"' for n in names)
            return self._command("delete", f"{self._field}:({values})", *self._scope_words())
        if merged_size < TINY_CLASS or self._queries:
            words = [word for name in names for word in ("--class", name)]
            return self._command("delete", *words, *self._scope_words())
        renames = [f"{name}={MERGED_CLASS}" for name in names if name != MERGED_CLASS]
        if any(name.startswith("-") for name in names):  # such as -1, which is no option
            renames.insert(0, "--")
        return self._command("relabel", *renames)

    def _boilerplate(self) -> Iterator[Finding]:
        from tcfs.stats.boilerplate import find_boilerplate

        if len(self._view.classes) < 2:
            return
        # What came from Python or a pipe cannot be read a second time.
        is_on_disk = all(source["location"] for source in self._snapshot.manifest["sources"])
        corpus = [] if is_on_disk else ["CORPUS"]
        for passage in find_boilerplate(self._view):
            detail = (
                f'"{passage.text}" is in {percent(passage.rate)} of {passage.label} and '
                f"{percent(passage.rate_elsewhere)} elsewhere"
            )
            remedy = self._command("build", *corpus, "--strip", passage.expression)
            if corpus:
                detail += ". The source is no file, so give it again, as CORPUS or from Python"
            yield Finding("boilerplate", passage.documents, detail, remedy)


def _advice(findings: list[Finding]) -> Iterator[str]:
    for kind, documents, detail, remedy in findings:
        yield f"{kind} ({plural(len(documents), 'document')}): {detail}."
        yield f"    {remedy}"
        yield ""
    yield "Name the documents of a finding with --list FINDING." if findings else "Nothing to mend."

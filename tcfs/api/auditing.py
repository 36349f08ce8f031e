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
FAULTS = ("duplicates", "conflicts", "overlap", "empty", "damaged")
FINDINGS = (*FAULTS, "tiny", "boilerplate")


class Finding(NamedTuple):
    kind: str
    documents: Array
    detail: str
    remedy: str


class Auditing(Scope):
    @scoped
    def audit(self, list: str | None = None) -> Table:
        """A row for each finding; or, given a kind to `list`, for each of its documents."""
        if list is not None and list not in FINDINGS:
            raise unknown("finding", list, FINDINGS)
        findings = [
            found for kind in ([list] if list else FINDINGS) for found in self._findings(kind)
        ]
        if list:
            documents = np.unique(
                np.concatenate([[], *(each.documents for each in findings)])
            ).astype(int)
            digests = self._catalog["digests"][documents]
            _, first, text_of = np.unique(digests, return_index=True, return_inverse=True)
            order = np.argsort(first[text_of], kind="stable")  # copies lie together
            hashes = [f"{digest:016x}" for digest in digests[order].tolist()]
            return Table(self._described(documents[order]) | {"text_hash": hashes})
        names = self._catalog.filenames
        return Table.of(
            ("finding", "documents", "detail", "remedy", "examples"),
            [(k, len(d), detail, remedy, names.tolist(d[:5])) for k, d, detail, remedy in findings],
            notes=lambda: _advice(findings),
            for_reading=lambda table: Table({}),
        )

    def _faulty(self, kind: str) -> Array:
        """The mask of documents with one of the FAULTS."""
        catalog, mask = self._catalog, self._view.mask
        if kind == "duplicates":
            return copies.duplicates(catalog, mask)
        if kind in ("conflicts", "overlap"):
            return copies.disagreeing(
                catalog, mask, CLASS_FIELD if kind == "conflicts" else copies.SPLIT_FIELD
            )
        return mask & (
            self._view.collection.lengths == 0 if kind == "empty" else catalog["damaged"]
        )

    def _findings(self, kind: str) -> Iterator[Finding]:
        view = self._view
        if kind == "boilerplate":
            yield from self._boilerplate()
        elif kind == "tiny":
            tiny = np.flatnonzero(view.counts["class_docs"] < TINY_CLASS)
            if names := view.labels.names.tolist(tiny):
                detail = f"Classes with under {TINY_CLASS} documents: {some(names)}"
                remedy = self._command("relabel", *(f"{name}=other" for name in names[:20]))
                yield Finding(kind, np.flatnonzero(view.labels.holding(tiny)), detail, remedy)
        elif len(documents := np.flatnonzero(self._faulty(kind))):
            detail, flags = {
                "duplicates": ("repeat another's text and labels", ["--duplicates"]),
                "conflicts": ("hold a text that also has other labels", ["--conflicts"]),
                "overlap": (
                    "hold a text that is in several splits",
                    ["--duplicates", "--conflicts"],
                ),
                "empty": ("have no terms", ["--empty"]),
                "damaged": ("have bytes that could not be decoded", ["--damaged"]),
            }[kind]
            remedy = self._command("delete", *flags, *self._scope_words())
            yield Finding(kind, documents, f"Documents that {detail}", remedy)

    def _boilerplate(self) -> Iterator[Finding]:
        from tcfs.stats.boilerplate import find_boilerplate

        for passage in find_boilerplate(self._view) if len(self._view.classes) > 1 else ():
            detail = (
                f'"{passage.text}" is in {percent(passage.rate)} of {passage.label} and '
                f"{percent(passage.rate_elsewhere)} elsewhere"
            )
            remedy = self._command("build", "--strip", passage.expression)
            yield Finding("boilerplate", passage.documents, detail, remedy)


def _advice(findings: list[Finding]) -> Iterator[str]:
    for kind, documents, detail, remedy in findings:
        yield from (
            f"{kind} ({plural(len(documents), 'document')}): {detail}.",
            f"    {remedy}",
            "",
        )
    yield "Name the documents of a finding with --list FINDING." if findings else "Nothing to mend."

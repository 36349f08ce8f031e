"""The calls behind the page and the report: answers small enough to draw, whatever the corpus."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from tcfs.api.scope import scoped
from tcfs.api.table import Table
from tcfs.api.terms import Terms
from tcfs.arrays import Array
from tcfs.errors import UsageError, unknown
from tcfs.index.view import View
from tcfs.search.patterns import pattern_for_counting
from tcfs.stats import filters
from tcfs.stats.contingency import Contingency
from tcfs.stats.options import Selection
from tcfs.stats.selection import select

PREVIEW_ROWS = 20_000


class Charts(Terms):
    @scoped
    def preview(self, limit: int = 100, **options: Any) -> Table:
        """The start of each list of `select`: `limit` terms, or fewer if the lists are many.

        The result's `lists` give each list's `class` and its whole number of `terms`.
        """
        view, selection = self._competing(Selection.of(options))
        lists = [
            {
                "class": None if table is None else view.classes[int(table.labels)],
                "terms": len(terms),
            }
            for terms, _, table, _ in select(view, selection)
        ]
        top = max(1, min(limit, selection.size or limit, PREVIEW_ROWS // len(lists)))
        start = self.select(**options | {"top": top})
        return Table(start.columns, warnings=start.warnings, notes=lambda: start.notes, lists=lists)

    @scoped
    def contrast(self, label: str, limit: int = 400, **options: Any) -> Table:
        """At most `limit` terms, with their rates in one class and elsewhere.

        The head of the selection comes first, with its `rank`. A backdrop of other terms follows:
        the class's commonest, its most uneven, and an even sample of the rest.
        """
        view, selection = self._competing(Selection.of(options))
        table = Contingency.of_all_terms(view.counts, _number_of(label, view))
        eligible = filters.eligible(view, filters.hiding(view, selection))
        if selection.measure.scope == "class" and not selection.combine:
            selection = selection.replace(classes=(label,))
        listed = select(view, selection, eligible)[0].terms[: limit // 2]
        others = np.flatnonzero((table.A > 0) & eligible[table.terms])
        others = others[~np.isin(table.terms[others], listed)]
        backdrop = others[_representative(table.take(others), limit - len(listed))]
        points = table.take(np.concatenate([np.searchsorted(table.terms, listed), backdrop]))
        return Table(
            {
                "term": view.vocabulary.tolist(points.terms),
                "rank": [*range(1, len(listed) + 1), *[None] * len(backdrop)],
                "rate": points.tpr,
                "rate_elsewhere": points.fpr,
            }
        )

    @scoped
    def rates(self, *terms: str, among: Sequence[str] = (), **options: Any) -> Table:
        """For terms that a selection listed, the share of each class's documents that hold them.

        `among` names the classes, which are by default all.
        """
        view, _ = self._competing(Selection.of(options))
        names = list(among) or view.classes
        labels = np.array([_number_of(name, view) for name in names])
        rows = []
        for term in terms:
            if (number := view.vocabulary.find(term)) is None:
                raise UsageError(f'"{term}" is not a term of this index.')
            table = Contingency.of_term(view.counts, number).take(labels)
            cells = zip(names, table.A.astype(int).tolist(), table.tpr.tolist(), strict=True)
            rows += [(term, *cell) for cell in cells]
        return Table.of(("term", "class", "A", "rate"), rows)

    @scoped
    def examples(
        self,
        term: str,
        label: str | None = None,
        limit: int = 20,
        width: int = 30,
        target: str | None = None,
    ) -> Table:
        """As `kwic`, but one line a document, and from one class if it is named.

        With a `target` query the classes are "target" and "rest". `total` counts the documents.
        """
        view = self._compared(target)
        pattern = pattern_for_counting(view, term)
        documents = pattern.postings(view).compact()[1]
        if label is not None:
            in_class = view.labels.holding(np.array([_number_of(label, view)]))
            documents = documents[in_class[documents]]
        rows = list(self._concordance(view, pattern, documents[:limit], width, per_document=1))
        names = "filename", "class", "left", "match", "right"
        return Table({name: [row[name] for row in rows] for name in names}, total=len(documents))


def _number_of(label: str, view: View) -> int:
    if label not in view.classes:
        raise unknown("class", label, view.classes)
    return view.classes.index(label)


def _representative(table: Contingency, most: int) -> Array:
    """At most so many rows. A plain sample would hold only rare terms, all in one corner."""
    if len(table) <= most:
        return np.arange(len(table))
    share = most // 3
    by_count = np.argsort(-table.A, kind="stable")
    uneven = np.argpartition(-table.chi2, share)[:share]
    sample = by_count[np.geomspace(share + 1, len(table), share).astype(int) - 1]
    return np.unique(np.concatenate([by_count[:share], uneven, sample]))

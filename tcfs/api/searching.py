"""The calls that find documents: `search`, `kwic`, `similar` and `document`."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from tcfs.api.rendering import harmless
from tcfs.api.scope import Scope, scoped
from tcfs.api.table import Row, Table, plural, some
from tcfs.arrays import Array
from tcfs.errors import UsageError
from tcfs.index.catalog import CLASS_FIELD
from tcfs.index.view import View
from tcfs.search.matching import match
from tcfs.search.patterns import Pattern, locate, pattern_for_counting
from tcfs.stats.options import require_whole

SNIPPET_CHARACTERS, SNIPPET_LEAD = 80, 12
Span = tuple[int, int]


class Searching(Scope):
    @scoped
    def search(self, query: str, limit: int = 10, snippets: bool = True) -> Table:
        """The best matches by BM25. The result's `total` and `per_class` count every match."""
        view = self._view
        mask, scores, patterns, remarks = match(view, self._catalog, query)
        matches = np.flatnonzero(mask)
        best, top_scores = _best(matches, np.broadcast_to(scores, mask.shape)[matches], limit)
        tally, warnings = _tally(view, matches, "hit"), (*view.remarks, *remarks)
        if not snippets:
            return Table(self._described(best) | {"score": top_scores}, warnings=warnings, **tally)
        return self._hits(view, best, top_scores, patterns, warnings=warnings, **tally)

    @scoped
    def kwic(self, term: str, limit: int = 20, width: int = 20) -> Table:
        """Occurrences of a word or phrase, with `width` characters on each side."""
        require_whole("limit", limit)
        require_whole("width", width)
        view = self._view
        pattern = pattern_for_counting(view, term)
        frequencies, documents, _ = pattern.postings(view).compact()
        needed = np.searchsorted(np.cumsum(frequencies), limit) + 1 if limit else None
        rows = list(self._concordance(view, pattern, documents[:needed], width))[: limit or None]
        names = "filename", "class", "left", "match", "right"
        tally = _tally(
            view, documents, "document", f"{plural(int(frequencies.sum()), 'occurrence')} in "
        )
        columns = {name: [row[name] for row in rows] for name in names}
        return Table(columns, warnings=[*view.remarks, *query_warnings(view, [term])], **tally)

    @scoped
    def similar(self, filename: str, limit: int = 10) -> Table:
        """The documents nearest to one, by the cosine of their TF-IDF vectors."""
        from tcfs.search.similarity import cosines

        view, document = self._populated(), self._find(filename, self._state[1].documents)
        scores = cosines(view, document)
        scores[document] = 0
        others = np.flatnonzero(scores)
        warnings = (
            [] if len(others) else [f"No other document shares a telling term with {filename}."]
        )
        return self._hits(view, *_best(others, scores[others], limit), (), warnings=warnings)

    @scoped
    def document(self, filename: str, highlight: str | None = None) -> Row:
        """One document whole. `highlights` are the spans that match a query, if one is given."""
        view, number = self._view, self._find(filename, self._view.documents)
        patterns = match(view, self._catalog, highlight).patterns if highlight else ()
        ((_, text, spans),) = locate(view, patterns, np.array([number]))
        return self._stored(number, text) | {"highlights": _joined(spans)}

    def _stored(self, document: int, text: str) -> Row:
        catalog = self._catalog
        row: Row = {"filename": catalog.filenames[document], "class": None, "text": text}
        for name in catalog.field_names:
            if values := catalog.field(name).values(document):
                key = f"{name}_" if name in row else name
                if name == CLASS_FIELD:
                    key = "class"
                row[key] = values if len(values) > 1 else values[0]
        return row

    def _find(self, filename: str, among: Array) -> int:
        """By whole name, or by an end of the path that only one document has."""
        names = self._catalog.filenames.take(among).tolist()
        wanted = str(filename)
        if wanted in names:
            return int(among[names.index(wanted)])
        path = "/" + wanted.replace("\\", "/")
        found = [
            n for n, name in enumerate(names) if name.endswith(path) or path.endswith(f"/{name}")
        ]
        if len(found) == 1:
            return int(among[found[0]])
        if found:
            several = some([names[n] for n in found])
            raise UsageError(f'Several documents are named "{wanted}": {several}. Give one whole.')
        from rapidfuzz import fuzz, process

        near = [name for name, *_ in process.extract(wanted, names, scorer=fuzz.ratio, limit=3)]
        hint = f"The nearest names: {', '.join(near)}." if near else "The index is empty."
        raise UsageError(f'There is no document "{wanted}". {hint}')

    def _hits(
        self, view: View, best: Array, scores: Array, patterns: Sequence[Pattern], **details: Any
    ) -> Table:
        found = {
            n: _snippet(text, spans) for n, text, spans in locate(view, patterns, np.sort(best))
        }
        snippets = [found[document] for document in best.tolist()]
        columns = self._described(best) | {
            "score": scores,
            "snippet": [text for text, _ in snippets],
            "highlights": [spans for _, spans in snippets],
        }
        return Table(columns, unshown=["highlights"], **details)

    def _concordance(
        self,
        view: View,
        pattern: Pattern,
        documents: Array,
        width: int,
        per_document: int | None = None,
    ) -> Iterator[Row]:
        described = Table(self._described(documents))
        for names, (_, text, spans) in zip(
            described, locate(view, [pattern], documents), strict=True
        ):
            for start, end in spans[:per_document]:
                left, right = text[max(0, start - width) : start], text[end : end + width]
                parts = {"left": left, "match": text[start:end], "right": right}
                yield names | {name: harmless(part) for name, part in parts.items()}


def query_warnings(view: View, words: Sequence[str]) -> list[str]:
    """For the calls that take words and not queries, where an operator is mere text."""
    return [
        f"The {operator[0].strip()} of {word} is no operator here. Queries work in tcfs search."
        for word in words
        if (operator := re.search(r"[*|]|\s(?:AND|OR|NOT)\s", word))
        and view.vocabulary.find(view.analyzer.normalize(word)) is None
    ]


def _best(documents: Array, scores: Array, limit: int) -> tuple[Array, Array]:
    """Equal scores keep the order of the index."""
    require_whole("limit", limit)
    if 0 < limit < len(scores):
        high = np.flatnonzero(scores >= np.partition(scores, -limit)[-limit])
        documents, scores = documents[high], scores[high]
    order = np.argsort(-scores, kind="stable")[: limit or None]
    return documents[order], scores[order]


def _tally(view: View, documents: Array, noun: str, opening: str = "") -> dict[str, Any]:
    totals = np.bincount(view.labels.codes_of(documents), minlength=len(view.classes))
    order = np.argsort(-totals, kind="stable")[: np.count_nonzero(totals)].tolist()
    per_class = {view.classes[label]: int(totals[label]) for label in order}

    def notes() -> list[str]:
        classes = some([f"{name} {count:,}" for name, count in per_class.items()], 12)
        total = opening + plural(len(documents), noun)
        return [f"{total}: {classes}" if classes else total]

    return {"total": len(documents), "per_class": per_class, "notes": notes}


def _snippet(text: str, spans: list[Span]) -> tuple[str, list[list[int]]]:
    """The stretch with the most different matches, and where they are in it."""
    start, most = len(text) - len(text.lstrip()), 0
    kinds = len({text[a:b] for a, b in spans[:50]})
    for number, (first, _) in enumerate(spans[:50]):
        if most >= kinds:
            break
        reach = first + SNIPPET_CHARACTERS - SNIPPET_LEAD
        different = len({text[a:b] for a, b in spans[number : number + 8] if b <= reach})
        if different > most or not number:
            start, most = max(0, first - SNIPPET_LEAD), different
    end = start + SNIPPET_CHARACTERS
    inside = [(a - start, min(b, end) - start) for a, b in spans if start <= a < end]
    return harmless(text[start:end]).rstrip(), _joined(inside)


def _joined(spans: list[Span]) -> list[list[int]]:
    """Sorted spans, with those that touch made one."""
    joined: list[list[int]] = []
    for start, end in spans:
        if joined and start <= joined[-1][1]:
            joined[-1][1] = max(joined[-1][1], end)
        else:
            joined.append([start, end])
    return joined

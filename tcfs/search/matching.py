"""Which documents match a query, and their BM25 scores, as arrays over all documents."""

from typing import Any, NamedTuple

import numpy as np

from tcfs.arrays import Array
from tcfs.errors import UsageError
from tcfs.index.catalog import CLASS_FIELD, Catalog
from tcfs.index.keywords import Keywords
from tcfs.index.postings import Postings
from tcfs.index.view import View
from tcfs.search.expansion import dates_within, expand
from tcfs.search.patterns import AnyOf, Pattern, pattern_of
from tcfs.search.syntax import parse

K1, B = 1.2, 0.75


class Matches(NamedTuple):
    mask: Array
    scores: Array | float  # 0 outside the mask
    patterns: tuple[Pattern, ...] = ()  # what to highlight
    remarks: tuple[str, ...] = ()  # on what may have been mistyped


def bm25_idf(doc_freq: Array, documents: int) -> Array:
    return np.log1p((documents - doc_freq + 0.5) / (doc_freq + 0.5))


def bm25_saturation(frequencies: Array, relative_lengths: Array) -> Array:
    return frequencies * (K1 + 1) / (frequencies + K1 * (1 - B + B * relative_lengths))


def match(view: View, catalog: Catalog, query: str) -> Matches:
    fields = list(dict.fromkeys(["content", CLASS_FIELD, "filename", *catalog.field_names]))
    evaluator = _Evaluator(view, catalog)
    matches = evaluator.evaluate(parse(query, fields))
    if matches is None:
        raise UsageError(f"The query {query} has no letter or digit, and only those are indexed.")
    return matches._replace(remarks=tuple(dict.fromkeys(evaluator.remarks)))


class _Evaluator:
    """Each method gives None for a part with nothing to look for, which then drops out."""

    def __init__(self, view: View, catalog: Catalog) -> None:
        self.view, self.catalog = view, catalog
        self.remarks: list[str] = []

    def evaluate(self, query: Any) -> Matches | None:
        kind = type(query).__name__
        if kind == "_NullQuery":
            return None
        if kind == "Not":
            return self._negated(self.evaluate(query.query))
        if kind in ("And", "Or", "AndNot", "AndMaybe", "Require"):
            found = self._compound(kind, query)
        elif kind == "Every":
            found = Matches(self.view.mask, 0.0)
        elif query.fieldname == "content":
            found = self._content(kind, query)
        else:
            found = self._keyword(kind, query)
        boost = getattr(query, "boost", 1.0)
        return found._replace(scores=found.scores * boost) if found and boost != 1 else found

    def _negated(self, found: Matches | None) -> Matches | None:
        return None if found is None else Matches(self.view.mask & ~found.mask, 0.0)

    def _compound(self, kind: str, query: Any) -> Matches | None:
        found = None
        for place, part in enumerate(map(self.evaluate, query.subqueries)):
            if part is None:
                continue
            if found is not None:
                found = _combine(kind, found, part)
            elif kind == "AndNot" and place:
                found = self._negated(part)
            else:
                found = part
        return found

    def _content(self, kind: str, query: Any) -> Matches | None:
        view = self.view
        if getattr(query, "text", "") == "*":
            return Matches(view.mask, 0.0)
        if kind == "Term":
            if query.text in ("and", "or", "not"):
                self.remarks.append(
                    f'"{query.text}" was taken as a word. The operator is {query.text.upper()}.'
                )
            pattern = pattern_of(view, query.text)
        elif kind == "Phrase":
            pattern = pattern_of(view, " ".join(query.words), query.slop)
        else:
            pattern = AnyOf(expand(query, view.vocabulary, view.analyzer.spelling))
        if pattern is None:
            return None
        lists = pattern.postings(view)
        mask = np.zeros(len(view.mask), bool)
        mask[lists.compact()[1]] = True
        if isinstance(pattern, AnyOf) or not len(pattern.terms):
            return Matches(mask, self._bm25(lists), (pattern,))
        return Matches(mask, self._bm25(view.postings(pattern.terms)) * mask, (pattern,))

    def _bm25(self, lists: Postings) -> Array:
        view = self.view
        frequencies, documents, _ = lists.compact()
        idf = np.repeat(bm25_idf(lists.sizes, len(view.documents)), lists.sizes)
        lengths = view.collection.lengths[documents] * (len(view.documents) / max(view.tokens, 1))
        return np.bincount(documents, idf * bm25_saturation(frequencies, lengths), len(view.mask))

    def _keyword(self, kind: str, query: Any) -> Matches:
        """Labels, metadata and file names filter, and add nothing to a score."""
        if query.fieldname == "filename":
            names, codes = self.catalog.filenames.sorted_unique()
            field = Keywords(names, codes, np.arange(len(codes) + 1))
        else:
            field = self.catalog.field(query.fieldname)
        if kind in ("Term", "Phrase"):
            value = query.text if kind == "Term" else " ".join(query.words)
            codes = _named(field, value)
            if query.fieldname not in (CLASS_FIELD, "filename"):
                codes = np.union1d(codes, dates_within(value, field.names))
            if not len(codes):
                self.remarks.append(f'No document has the {query.fieldname} "{value}".')
        else:
            codes = expand(query, field.names, str)
            if not len(codes) and len(field.names):
                self.remarks.append(
                    f'No {query.fieldname} is in that range or pattern. One is "{field.names[0]}".'
                )
        return Matches(field.holding(codes) & self.view.mask, 0.0)


def _named(field: Keywords, value: str) -> Array:
    """The value as typed; or failing that, whatever its capitals and spaces."""
    if (exact := field.names.find(value)) is not None:
        return np.array([exact])
    loose = [" ".join(name.casefold().split()) for name in field.names.tolist()]
    return np.flatnonzero([name == value.casefold() for name in loose])


def _combine(kind: str, one: Matches, other: Matches) -> Matches:
    if kind == "AndNot":
        mask = one.mask & ~other.mask
        return Matches(mask, one.scores * mask, one.patterns)
    if kind == "Or":
        mask = one.mask | other.mask
    elif kind == "AndMaybe":
        mask = one.mask
    else:
        mask = one.mask & other.mask
    scores = one.scores if kind == "Require" else one.scores + other.scores
    return Matches(mask, scores * mask, one.patterns + other.patterns)

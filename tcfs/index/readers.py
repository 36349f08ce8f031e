"""The readers behind the Whoosh codec. They answer in Python objects, one term at a time."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from whoosh import matching, reading
from whoosh.codec import base

from tcfs.arrays import Array
from tcfs.arrays.strings import Strings
from tcfs.index.snapshot import Snapshot

CONTENT = "content"


class Matcher(matching.LeafMatcher):
    """Walks a term's documents, or a document's terms. Positions are found only when asked for."""

    def __init__(
        self,
        ids: list[Any],
        weights: list[int],
        positions: Callable[[Any], list[int]],
        format_: Any,
        term: tuple[str, bytes] | None = None,
        scorer: Any = None,
    ) -> None:
        self._ids, self._weights, self._positions, self._at = ids, weights, positions, 0
        self.format, self._term, self.scorer = format_, term, scorer

    def is_active(self) -> bool:
        return self._at < len(self._ids)

    def id(self) -> Any:
        return self._ids[self._at]

    def all_ids(self) -> Iterator[Any]:
        return iter(self._ids[self._at :])

    def next(self) -> None:
        if not self.is_active():
            raise matching.ReadTooFar
        self._at += 1

    def skip_to(self, target: Any) -> None:
        if not self.is_active():
            raise matching.ReadTooFar
        self._at = bisect_left(self._ids, target, self._at)

    def reset(self) -> None:
        self._at = 0

    def copy(self) -> "Matcher":
        twin = object.__new__(Matcher)
        twin.__dict__ |= self.__dict__
        return twin

    def weight(self) -> float:
        return float(self._weights[self._at])

    def value(self) -> bytes:
        return self.format.encode(self._positions(self.id())) if self.supports("positions") else b""

    # Whoosh's pruning loses the best hits of nested queries, so it is given nothing to prune by.
    def supports_block_quality(self) -> bool:
        return False

    def max_quality(self) -> float:
        return math.inf


class Cursor(base.FieldCursor):
    def __init__(self, terms: Strings) -> None:
        self._terms, self._at = terms, 0

    def first(self) -> str | None:
        return self.find("")

    def find(self, term: str | bytes) -> str | None:
        encoded = term if isinstance(term, bytes) else term.encode(errors="surrogatepass")
        self._at = self._terms.rank(encoded)
        return self.text()

    def next(self) -> str | None:
        self._at += 1
        return self.text()

    def is_valid(self) -> bool:
        return self._at < len(self._terms)

    def text(self) -> str | None:
        return self._terms[self._at] if self.is_valid() else None


class Terms(base.TermsReader):
    def __init__(self, snapshot: Snapshot) -> None:
        self._collection, self._catalog = snapshot.collection, snapshot.catalog

    def __contains__(self, term: tuple[str, bytes]) -> bool:
        return self._number(*term) is not None

    def indexed_field_names(self) -> list[str]:
        return sorted([CONTENT, *self._catalog.field_names])

    def cursor(self, field: str, _: Any) -> Cursor:
        return Cursor(self._terms_of(field))

    def terms(self) -> Iterator[tuple[str, bytes]]:
        return self.terms_from("", b"")

    def terms_from(self, first_field: str, prefix: bytes) -> Iterator[tuple[str, bytes]]:
        for field in self.indexed_field_names():
            if field >= first_field:
                terms = self._terms_of(field)
                for number in range(terms.rank(prefix) if field == first_field else 0, len(terms)):
                    yield field, terms.encoded(number)

    def items(self) -> Iterator[tuple[tuple[str, bytes], reading.TermInfo]]:
        return self.items_from("", b"")

    def items_from(self, field: str, prefix: bytes) -> Iterator[tuple[Any, reading.TermInfo]]:
        return ((term, self.term_info(*term)) for term in self.terms_from(field, prefix))

    def term_info(self, field: str, text: bytes) -> reading.TermInfo:
        _, documents, weights = self._postings(field, text)
        lengths = self._collection.lengths[documents] if field == CONTENT else weights
        return reading.TermInfo(
            float(weights.sum()),
            len(documents),
            int(lengths.min()),
            int(lengths.max()),
            float(weights.max()),
            int(documents[0]),
            int(documents[-1]),
        )

    def frequency(self, field: str, text: bytes) -> float:
        return float(self._postings(field, text)[2].sum())

    def doc_frequency(self, field: str, text: bytes) -> int:
        return len(self._postings(field, text)[1])

    def matcher(self, field: str, text: bytes, format_: Any, scorer: Any = None) -> Matcher:
        if (field, text) not in self:
            raise reading.TermNotFound(f"No term {field}:{text!r}")
        number, documents, weights = self._postings(field, text)

        def positions(document: int) -> list[int]:
            stream, _ = self._collection.streams(np.array([document]))
            return np.flatnonzero(stream >> 1 == number).tolist()

        return Matcher(
            documents.tolist(), weights.tolist(), positions, format_, (field, text), scorer
        )

    def _terms_of(self, field: str) -> Strings:
        return self._collection.vocabulary if field == CONTENT else self._catalog.field(field).names

    def _number(self, field: str, text: bytes) -> int | None:
        return self._terms_of(field).find(text.decode(errors="replace"))

    def _postings(self, field: str, text: bytes) -> tuple[int, Array, Array]:
        if (number := self._number(field, text)) is None:
            raise KeyError((field, text))
        if field == CONTENT:
            frequencies, documents, _ = self._collection.postings(np.array([number])).compact()
            return number, documents, frequencies
        documents = np.flatnonzero(self._catalog.field(field).holding(np.array([number])))
        return number, documents, np.ones(len(documents), int)


class Documents(base.PerDocumentReader):
    def __init__(self, snapshot: Snapshot) -> None:
        self._collection, self._catalog = snapshot.collection, snapshot.catalog

    def doc_count(self) -> int:
        return len(self._collection)

    doc_count_all = doc_count

    def has_deletions(self) -> bool:
        return False

    def is_deleted(self, document: int) -> bool:
        return False

    def deleted_docs(self) -> Iterator[int]:
        return iter(())

    def doc_field_length(self, document: int, field: str, default: int = 0) -> int:
        return int(self._collection.lengths[document]) if field == CONTENT else default

    def field_length(self, field: str) -> int:
        return int(self._lengths(field).sum())

    def min_field_length(self, field: str) -> int:
        return int(self._lengths(field).min(initial=self.max_field_length(field)))

    def max_field_length(self, field: str) -> int:
        return int(self._lengths(field).max(initial=0))

    def has_vector(self, document: int, field: str) -> bool:
        return self.doc_field_length(document, field) > 0

    def vector(self, document: int, field: str, format_: Any) -> Matcher:
        stream, _ = self._collection.streams(np.array([document]))
        positions: dict[str, list[int]] = {}
        for position, term in enumerate(self._collection.vocabulary.tolist(stream >> 1)):
            positions.setdefault(term, []).append(position)
        terms = sorted(positions)
        return Matcher(terms, [len(positions[t]) for t in terms], positions.__getitem__, format_)

    def stored_fields(self, document: int) -> dict[str, Any]:
        """A field with one value gives the value; one with several gives their list."""
        (text,) = self._collection.texts(np.array([document]))
        stored: dict[str, Any] = {"filename": self._catalog.filenames[document], CONTENT: text}
        for name in self._catalog.field_names:
            if values := self._catalog.field(name).values(document):
                stored[name] = values if len(values) > 1 else values[0]
        return stored

    def _lengths(self, field: str) -> Array:
        return self._collection.lengths if field == CONTENT else np.empty(0, int)

"""What a typed word or phrase stands for in an index, where it occurs, and at which characters."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, pairwise

import numpy as np

from tcfs import limits
from tcfs.analysis.characters import LAST_POINT, characters, code_points, is_han
from tcfs.arrays import Array
from tcfs.arrays.ranges import split_by_weight
from tcfs.arrays.threads import map_threads
from tcfs.errors import UsageError
from tcfs.index.collection import BATCH_TOKENS
from tcfs.index.postings import Postings
from tcfs.index.view import View

LONGEST_USER_WORD = 8  # in space-separated pieces
LONGEST_RESPLIT = 12  # in characters


@dataclass(frozen=True)
class AnyOf:
    """Any one of some terms: a word, or all that a wildcard stands for."""

    terms: Array

    def postings(self, view: View) -> Postings:
        return view.postings(self.terms)

    def positions(self, stream: Array, offsets: Array) -> tuple[Array, Array]:
        terms = stream >> 1
        hit = terms == self.terms[0] if len(self.terms) == 1 else np.isin(terms, self.terms)
        return (np.flatnonzero(hit),) * 2


@dataclass(frozen=True)
class Run:
    """Terms in order, each at most `slop` places after the last."""

    sequence: tuple[int, ...]
    slop: int = 1
    unbroken: bool = False  # never across punctuation

    @property
    def terms(self) -> Array:
        return np.unique(self.sequence)

    def postings(self, view: View) -> Postings:
        def holders(batch: slice) -> Array:
            stream, offsets = view.collection.streams(candidates[batch])
            ends = self.positions(stream, offsets)[1]
            return candidates[batch][np.searchsorted(offsets, ends, "right") - 1]

        candidates = _holding_all(view, self.terms)
        batches = split_by_weight(view.collection.lengths[candidates], BATCH_TOKENS)
        found = map_threads(holders, batches)
        return Postings.single(*np.unique(np.concatenate(found), return_counts=True))

    def positions(self, stream: Array, offsets: Array) -> tuple[Array, Array]:
        """The first and last token of each occurrence."""
        firsts = lasts = np.flatnonzero(stream >> 1 == self.sequence[0])
        for term in self.sequence[1:]:
            if not len(lasts):
                break
            # Only the next place can follow, which spares a pass over the stream.
            places = (
                lasts[lasts < len(stream) - 1] + 1 if self.slop == 1 else np.arange(len(stream))
            )
            tokens = stream[places]
            places = places[tokens == term << 1 if self.unbroken else tokens >> 1 == term]
            before = np.searchsorted(lasts, places) - 1
            document_start = offsets[np.searchsorted(offsets, places, "right") - 1]
            near = (before >= 0) & (lasts[before] >= np.maximum(places - self.slop, document_start))
            firsts, lasts = firsts[before[near]], places[near]
        return firsts, lasts


@dataclass(frozen=True)
class Literal:
    """Text to find in the stored documents, for analysers whose tokens overlap."""

    expression: re.Pattern[str]
    terms: Array  # every match holds these

    def postings(self, view: View) -> Postings:
        documents = _holding_all(view, self.terms)
        found = np.array([len(self.spans(view, text)) for text in view.collection.texts(documents)])
        return Postings.single(documents[found > 0], found[found > 0])

    def spans(self, view: View, text: str) -> list[tuple[int, int]]:
        points = np.minimum(code_points(view.analyzer.simplified(text)), LAST_POINT)
        spelt = characters().lower[points].tobytes().decode("utf-32-le", "surrogatepass")
        return [match.span() for match in self.expression.finditer(spelt)]


Pattern = AnyOf | Run | Literal
NOTHING = AnyOf(np.empty(0, np.int64))


def words_of(view: View, text: str) -> list[str]:
    """The terms of typed text. A word is looked up as typed, and cut only if that misses."""
    pieces, words = text.split(), []
    longest = LONGEST_USER_WORD if view.analyzer.user_dict else 1
    while pieces:
        for size in range(min(len(pieces), longest), 0, -1):
            if (word := _indexed(view, " ".join(pieces[:size]))) is not None:
                words.append(word)
                break
        else:
            words += view.analyzer.cut(pieces[0])
        del pieces[:size]
    return words


def pattern_of(view: View, text: str, slop: int = 1, unbroken: bool = False) -> Pattern | None:
    """None if the text has no letter or digit."""
    words = words_of(view, text)
    numbers = [view.vocabulary.find(word) for word in words]
    if not words:
        return None
    is_term = words == [view.analyzer.normalize(text)] and None not in numbers
    if view.analyzer.overlaps and not is_term and slop == 1 and any(map(is_han, text)):
        return _literal(view, text, words, numbers, unbroken)
    found = tuple(number for number in numbers if number is not None)
    if len(found) < len(words):
        return NOTHING
    return AnyOf(np.array(found)) if len(found) == 1 else Run(found, slop, unbroken)


def pattern_for_counting(view: View, text: str) -> Pattern:
    """A word as `term` and `kwic` take it: across punctuation only if it holds some itself."""
    if not isinstance(text, str):
        raise UsageError(f"A word to look up is text, not {text!r}.")
    if len(text) > limits.QUERY_CHARACTERS:
        raise UsageError(f"A word to look up has at most {limits.QUERY_CHARACTERS:,} characters.")
    pattern = pattern_of(view, text, unbroken=not re.search(r"[^\w\s]", text))
    if pattern is None:
        raise UsageError(f'"{text}" has no letter or digit, and only words that do are indexed.')
    is_word = isinstance(pattern, AnyOf) and len(pattern.terms) == 1
    if (is_word and view.restriction is None) or pattern.postings(view).sizes.sum():
        return pattern
    found = {run: run.postings(view).sizes.sum() for run in _other_cuts(view, text)}
    return max(found, key=found.__getitem__) if any(found.values()) else pattern


def _other_cuts(view: View, text: str) -> Iterator[Run]:
    """Every way to spell a word with two or three terms. Context can change how it is cut."""
    word = view.analyzer.spelling(text)
    if len(word) <= LONGEST_RESPLIT and any(map(is_han, word)) and not view.analyzer.overlaps:
        for cuts in (*combinations(range(1, len(word)), 1), *combinations(range(1, len(word)), 2)):
            numbers = [view.vocabulary.find(word[a:b]) for a, b in pairwise((0, *cuts, len(word)))]
            if None not in numbers:
                yield Run(tuple(number or 0 for number in numbers), unbroken=True)


def locate(
    view: View, patterns: Sequence[Pattern], documents: Array
) -> Iterator[tuple[int, str, list[tuple[int, int]]]]:
    """Each of these ascending documents, its text, and the sorted spans of the patterns in it."""
    for batch, stream, offsets in view.collection.stream_batches(documents):
        texts = list(view.collection.texts(batch))
        spans: list[list[tuple[int, int]]] = [[] for _ in texts]
        text, tokens, _ = view.analyzer.terms(texts)
        for pattern in patterns:
            if isinstance(pattern, Literal):
                for found, content in zip(spans, texts, strict=True):
                    found += pattern.spans(view, content)
            elif np.array_equal(tokens.offsets, offsets):  # or this Python's Unicode cuts otherwise
                firsts, lasts = pattern.positions(stream, offsets)
                rows = np.searchsorted(offsets, firsts, "right") - 1
                starts = (tokens.starts[firsts] - text.bounds[rows]).tolist()
                ends = (tokens.ends[lasts] - text.bounds[rows]).tolist()
                for row, start, end in zip(rows.tolist(), starts, ends, strict=True):
                    spans[row].append((start, end))
        yield from zip(batch.tolist(), texts, (sorted(set(each)) for each in spans), strict=True)


def _indexed(view: View, word: str) -> str | None:
    """A stem copied from a selection is found too, though stemming it again might change it."""
    for spelling in dict.fromkeys([view.analyzer.normalize(word), view.analyzer.spelling(word)]):
        if view.vocabulary.find(spelling) is not None:
            return spelling
    return None


def _literal(
    view: View, text: str, words: list[str], numbers: list[int | None], unbroken: bool
) -> Pattern:
    # Han tokens of two or more characters are made whatever their context; other tokens are not.
    certain = {n for word, n in zip(words, numbers, strict=True) if len(word) > 1 and is_han(word)}
    if None in certain:
        return NOTHING
    pieces = re.findall(r"[^\W_]+", view.analyzer.spelling(text))
    body = (r"[^\S\n\t]*" if unbroken else r"[\W_]*").join(pieces)
    before = "(?<![a-z0-9])" if body[0].isascii() else ""
    after = "(?![a-z0-9])" if body[-1].isascii() else ""
    return Literal(re.compile(before + body + after), np.sort(np.array([*certain], int)))


def _holding_all(view: View, terms: Array) -> Array:
    if not len(terms):
        return view.documents
    _, documents, _ = view.postings(terms).compact()
    return np.flatnonzero(np.bincount(documents) == len(terms))

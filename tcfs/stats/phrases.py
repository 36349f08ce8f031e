"""A view whose terms include the runs of two and three words that recur, counted from the streams.

Runs grow a word at a time from the places where their beginning occurs, and any that too few
documents hold is dropped at once. An occurrence is document << 36 | place in the stream.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from tcfs.arrays import Array
from tcfs.arrays.kernels import kernel
from tcfs.arrays.ranges import offsets_of, split_by_weight, take_ranges
from tcfs.arrays.strings import Strings
from tcfs.arrays.threads import map_threads
from tcfs.errors import UsageError
from tcfs.index.postings import Postings
from tcfs.index.view import View
from tcfs.index.vocabulary import describe_terms

LONGEST = 3
NO_WORD = -1
BREAK = 1
PLACE_BITS = 36
PLACE = (1 << PLACE_BITS) - 1
BATCH_OCCURRENCES = 1 << 21
MOST_BATCHES = 12  # each one reads the whole stream
FIRST_WIDE_BYTE = 0xE2  # UTF-8 from here on begins the scripts that are written without spaces


class Runs(NamedTuple):
    parents: Array  # the shorter run that each extends
    words: Array  # its last word
    offsets: Array
    occurrences: Array


class PhraseView(View):
    """Terms stay sorted by spelling. Of runs spelt alike, a word or else the commonest stands."""

    def __init__(self, view: View, least_df: int) -> None:
        if view.analyzer.overlaps:
            raise UsageError(
                f"--phrases needs tokens that do not overlap, and this index was built with "
                f"--analyzer {view.analyzer.name}."
            )
        super().__init__(
            view.collection, view.analyzer, {}, view.labels, view.restriction, view.remarks
        )
        self._words = len(view.vocabulary)
        runs, self._lists = _find_runs(view, least_df)
        by_df = np.argsort(-self._lists.sizes, kind="stable")
        names = Strings.join([view.vocabulary, _spell(view.vocabulary, runs[by_df])])
        self.vocabulary, numbers = names.sorted_unique()
        self._origin = np.empty(len(self.vocabulary), np.int64)  # a word, or words + a run
        self._origin[numbers[: self._words]] = np.arange(self._words)
        # A word that only documents outside the view hold gives way to the run.
        spelt_as, commonest = np.unique(numbers[self._words :], return_index=True)
        occurs = np.zeros(len(self.vocabulary), bool)
        occurs[numbers[: self._words]] = view.counts["doc_freq"] > 0
        free = ~occurs[spelt_as]
        self._origin[spelt_as[free]] = by_df[commonest[free]] + self._words
        singles = np.full((self._words, LONGEST), NO_WORD, np.int32)
        singles[:, 0] = np.arange(self._words)
        self._parts = np.concatenate([singles, runs])[self._origin]
        self.traits = describe_terms(self.vocabulary)

    def postings(self, terms: Array, mask: Array | None = None) -> Postings:
        origin = self._origin[terms]
        is_word = origin < self._words
        words = super().postings(origin[is_word], mask)
        runs = self._lists.take(origin[~is_word] - self._words)
        frequencies, documents, offsets = runs.compact()
        bounds = np.empty((2, len(terms)), np.int64)
        bounds[:, is_word] = words.starts, words.ends
        bounds[:, ~is_word] = np.array([offsets[:-1], offsets[1:]]) + len(words.documents)
        return Postings(
            bounds[0],
            bounds[1],
            np.concatenate([words.documents, documents]),
            np.concatenate([words.frequencies, frequencies]),
        )

    def list_sizes(self) -> Array:
        return np.concatenate([super().list_sizes(), self._lists.sizes])[self._origin]

    def heads(self, by_word: Array) -> Array:
        last = (self._parts != NO_WORD).sum(axis=1) - 1
        return by_word[self._parts[np.arange(len(last)), last]]

    def find_run(self, words: tuple[int, ...]) -> int | None:
        """The term that stands for these words, or for another run that is spelt as they are."""
        if len(words) > LONGEST:
            return None
        padded = np.array([[*words] + [NO_WORD] * (LONGEST - len(words))], np.int32)
        return self.vocabulary.find(_spell(self.collection.vocabulary, padded)[0])

    def without_fragments(self, terms: Array, keys: Array) -> Array:
        """Of these ranked terms, mark those that neither hold nor lie in a better one. A phrase is
        better than a fragment with the same score."""
        parts = self._parts[terms]
        lengths = (parts != NO_WORD).sum(axis=1)
        order = np.lexsort((-lengths, -keys))
        kept = np.zeros(len(terms), bool)
        listed: set[tuple[int, ...]] = set()
        covered: set[tuple[int, ...]] = set()
        for row, words, length in zip(order, parts[order].tolist(), lengths[order], strict=True):
            run = tuple(words[:length])
            if run not in covered and listed.isdisjoint(_fragments(run)):
                kept[row] = True
                listed.add(run)
                covered.update(_fragments(run))
        return kept


def _fragments(run: tuple[int, ...]) -> Iterable[tuple[int, ...]]:
    return (run[a:b] for a in range(len(run)) for b in range(a + 1, len(run) + 1))


def _find_runs(view: View, least_df: int) -> tuple[Array, Postings]:
    """Each run's words, padded with NO_WORD, and its postings."""
    documents = np.flatnonzero(view.labels.sizes)
    stream, offsets = view.collection.streams(documents)
    frequent = view.counts["doc_freq"] >= least_df

    def runs_from(batch: slice) -> list[tuple[Array, ...]]:
        begins = np.zeros(len(frequent), bool)
        begins[batch] = frequent[batch]
        places = np.empty(int(view.counts["term_freq"][begins].sum()) + 1, np.int64)
        _openings(stream, offsets, documents, begins, places)
        return list(_grow(stream, places[:-1], len(frequent), least_df))

    share = max(BATCH_OCCURRENCES, len(stream) // MOST_BATCHES)
    batches = split_by_weight(view.counts["term_freq"] * frequent, share)
    found = [level for levels in map_threads(runs_from, batches) for level in levels]
    words, sizes, holders, frequencies = map(np.concatenate, zip(*found, strict=True))
    bounds = offsets_of(sizes)
    return words, Postings(bounds[:-1], bounds[1:], holders, frequencies)


def _grow(stream: Array, places: Array, terms: int, least_df: int) -> Iterator[tuple[Array, ...]]:
    """For runs of two words and then three: their words, list sizes, documents and frequencies."""
    words = np.full((1, LONGEST), NO_WORD, np.int32)
    runs = Runs(places[:0], places[:0], np.array([0, len(places)]), places)
    for depth in range(LONGEST):
        room = len(runs.occurrences)
        longer = Runs(*(np.empty(size, np.int64) for size in [room // least_df + 1] * 3 + [room]))
        scratch = np.zeros(3 * terms, np.int64), np.empty(terms, np.int64), np.empty(room, np.int64)
        found = _extend(stream, runs, depth, least_df, *scratch, longer)
        offsets = longer.offsets[: found + 1]
        runs = longer._replace(offsets=offsets, occurrences=longer.occurrences[: offsets[-1]])
        words = words[longer.parents[:found]]
        words[:, depth] = longer.words[:found]
        if depth:
            holders = (runs.occurrences >> PLACE_BITS).astype(np.uint32)
            is_first = np.diff(holders, prepend=0) != 0
            is_first[offsets[:-1]] = True
            firsts = np.flatnonzero(is_first)
            frequencies = np.diff(firsts, append=len(holders)).astype(np.uint32)
            yield words, np.diff(np.searchsorted(firsts, offsets)), holders[firsts], frequencies


@kernel
def _openings(
    stream: Array, offsets: Array, documents: Array, begins: Array, places: Array
) -> None:
    found = 0
    for row in range(len(documents)):
        for place in range(offsets[row], offsets[row + 1]):
            places[np.uint64(found)] = documents[row] << PLACE_BITS | place
            found += begins[stream[np.uint64(place)] >> 1] & (found < len(places) - 1)


@kernel
def _extend(
    stream: Array,
    runs: Runs,
    depth: int,
    least_df: int,
    tallies: Array,
    seen: Array,
    next_words: Array,
    longer: Runs,
) -> int:
    """Group each run's occurrences by the word `depth` places on; return how many groups stay.

    `tallies` has three entries a word: its occurrences and then its cursor, its documents, and
    the latest of them plus one.
    """
    for at in range(len(runs.occurrences)):  # apart, so that these scattered reads overlap
        place = (runs.occurrences[at] & PLACE) + depth
        next_words[at] = stream[place] if place < len(stream) else BREAK
    found = longer.offsets[0] = 0
    for run in range(len(runs.offsets) - 1):
        distinct = 0
        for at in range(runs.offsets[run], runs.offsets[run + 1]):
            document, token = runs.occurrences[at] >> PLACE_BITS, next_words[at]
            word = next_words[at] = NO_WORD if depth and token & BREAK else token >> 1
            if word != NO_WORD:
                if not tallies[3 * word]:
                    seen[distinct] = word
                    distinct += 1
                tallies[3 * word] += 1
                tallies[3 * word + 1] += tallies[3 * word + 2] != document + 1
                tallies[3 * word + 2] = document + 1
        for word in seen[:distinct]:
            if tallies[3 * word + 1] >= least_df:
                longer.parents[found], longer.words[found] = run, word
                longer.offsets[found + 1] = longer.offsets[found] + tallies[3 * word]
                tallies[3 * word] = longer.offsets[found]
                found += 1
        for at in range(runs.offsets[run], runs.offsets[run + 1]):
            word = next_words[at]
            if word != NO_WORD and tallies[3 * word + 1] >= least_df:
                longer.occurrences[tallies[3 * word]] = runs.occurrences[at]
                tallies[3 * word] += 1
        for word in seen[:distinct]:
            tallies[3 * word] = tallies[3 * word + 1] = tallies[3 * word + 2] = 0
    return found


def _spell(vocabulary: Strings, runs: Array) -> Strings:
    """The words of each run joined, with a space between two that are not Chinese."""
    data = np.concatenate([vocabulary.data, np.frombuffer(b" \0", np.uint8)])
    space, nul = len(data) - 2, len(data) - 1
    present = runs != NO_WORD
    starts, ends = vocabulary.offsets[runs] * present, (vocabulary.offsets[runs + 1] - 1) * present
    ends_narrow = (data[ends - 1] < 0x80) | (data[ends - 2] >= 0xC0)
    spaced = ends_narrow[:, :-1] & (data[starts] < FIRST_WIDE_BYTE)[:, 1:] & present[:, 1:]
    pieces = np.empty((2, len(runs), 2 * LONGEST), np.int64)
    pieces[:, :, ::2] = starts, ends
    pieces[0, :, 1:-1:2], pieces[1, :, 1:-1:2] = space, space + spaced
    pieces[0, :, -1], pieces[1, :, -1] = nul, nul + 1
    return Strings(take_ranges(data, pieces[0].ravel(), pieces[1].ravel())[0])

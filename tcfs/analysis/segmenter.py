"""jieba's search as a kernel: code points in, token spans out.

A document is divided into protected user words, words of other alphabets, single characters, and
jieba's blocks (Han, ASCII letters, digits and + # & . _ % -). Only a block depends on the mode.
Sums are taken in jieba's order and ties broken its way, so the tokens are exactly its tokens.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tcfs.analysis.characters import DIGIT, DOT, HAN, LATIN, LETTER, MARK, OTHER_SYMBOL, PERCENT
from tcfs.analysis.dictionary import BANNED, FIRST_WEIGHT, Dictionary
from tcfs.analysis.spans import Spans, Text, emit, kind_at, point_at, run_end
from tcfs.analysis.trie import NO_WORD, ROOT, Trie, child, value_of
from tcfs.analysis.viterbi import BEGIN, END, SINGLE, label_unknown_run
from tcfs.arrays import Array
from tcfs.arrays.kernels import kernel, step

CARRIAGE_RETURN, LINE_FEED = 13, 10
ALWAYS_TRIED = 3  # characters of a word: a few needless look-ups cost less than a missed branch


class Scratch(NamedTuple):
    """Working room for one block, indexed from the block's start."""

    scores: Array  # of the best path from here to the end
    lengths: Array  # of that path's first word
    states: Array  # back pointers, two bits a state; then the chosen states

    @classmethod
    def for_length(cls, length: int) -> "Scratch":
        return cls(np.empty(length + 1), np.empty(length, np.uint8), np.empty(length, np.uint8))


class Cutter(NamedTuple):
    text: Text
    dictionary: Dictionary
    scratch: Scratch
    spans: Spans


BlockCutter = Callable[[Cutter, int, int, int], int]


@kernel
def cut_precise(cutter: Cutter) -> int:
    return cut_documents(cutter, likeliest_words)


@kernel
def cut_full(cutter: Cutter) -> int:
    return cut_documents(cutter, all_words)


@kernel
def cut_bigrams(cutter: Cutter) -> int:
    return cut_documents(cutter, bigrams)


@step
def cut_documents(cutter: Cutter, cut_block: BlockCutter) -> int:
    text, protected = cutter.text, cutter.dictionary.protected
    count = 0
    for document in range(len(text.bounds) - 1):
        first, last = text.bounds[document], text.bounds[document + 1]
        at = first
        while at < last:
            start, end = next_protected(text, protected, first, at, last)
            count = cut_stretch(cutter, cut_block, count, at, start)
            if start < end:
                count = emit(cutter.spans, count, start, end)
            at = end
        cutter.spans.offsets[document + 1] = count
    return count


@step
def next_protected(text: Text, trie: Trie, first: int, at: int, last: int) -> tuple[int, int]:
    """The leftmost, longest protected word that does not begin or end inside another word."""
    for start in range(at, last if len(trie.cells) else at):
        node, longest = ROOT, start
        for end in range(start + 1, last + 1):
            node = child(trie.cells, node, trie.codes[point_at(text, end - 1)])
            if not node:
                break
            if value_of(node) and (end == last or not splits_word(text, end)):
                longest = end
        if longest > start and (start == first or not splits_word(text, start)):
            return start, longest
    return last, last


@step
def is_alphabetic(kind: int) -> bool:
    return kind in (LATIN, LETTER, MARK)


@step
def splits_word(text: Text, at: int) -> bool:
    before, after = kind_at(text, at - 1), kind_at(text, at)
    return (before == DIGIT or is_alphabetic(before)) and (after == DIGIT or is_alphabetic(after))


@step
def cut_stretch(cutter: Cutter, cut_block: BlockCutter, count: int, at: int, last: int) -> int:
    text = cutter.text
    while at < last:
        end = run_end(text, at, last, OTHER_SYMBOL, HAN)
        foreign = end < last and is_alphabetic(kind_at(text, end))
        while foreign and end > at and is_alphabetic(kind_at(text, end - 1)):
            end -= 1  # the "caf" of "café"
        if end > at:
            count = cut_block(cutter, count, at, end)
        if end == last:
            break
        at, end = end, end + 1
        while foreign and end < last and is_alphabetic(kind_at(text, end)):
            end += 1
        if text.points[at] == CARRIAGE_RETURN and end < last and text.points[end] == LINE_FEED:
            end += 1
        count = emit(cutter.spans, count, at, end)
        at = end
    return count


@step
def likeliest_words(cutter: Cutter, count: int, first: int, last: int) -> int:
    """Follow the best path. Runs of single characters on it may hide unknown words."""
    best_path(cutter, first, last)
    at = first
    while at < last:
        end = at + cutter.scratch.lengths[np.uint64(at - first)]
        if end == at + 1:
            while end < last and cutter.scratch.lengths[np.uint64(end - first)] == 1:
                end += 1
            if end > at + 1:
                count, at = cut_single_characters(cutter, count, at, end), end
                continue
        count, at = emit(cutter.spans, count, at, end), end
    return count


@step
def best_path(cutter: Cutter, first: int, last: int) -> None:
    """From the end backwards, the word at each position that starts the likeliest path."""
    text, words, weights = cutter.text, cutter.dictionary.words, cutter.dictionary.weights
    scores, lengths, _ = cutter.scratch
    scores[last - first] = 0.0
    for start in range(last - 1, first - 1, -1):
        best, length = -np.inf, 1
        node = ROOT
        for at in range(start, last):
            node = child(words.cells, node, words.codes[point_at(text, at)])
            value = value_of(node)
            score = weights[np.uint64(value)] + scores[np.uint64(at + 1 - first)]
            better = (value >= FIRST_WEIGHT) & (score >= best)
            best, length = (score, at + 1 - start) if better else (best, length)
            if (node < ROOT) & (at + 1 - start >= ALWAYS_TRIED):
                break
        if best == -np.inf:
            best = weights[NO_WORD] + scores[np.uint64(start + 1 - first)]
        scores[np.uint64(start - first)], lengths[np.uint64(start - first)] = best, length


@step
def look_up(cutter: Cutter, start: int, end: int) -> int:
    words, node = cutter.dictionary.words, ROOT
    for at in range(start, end):
        node = child(words.cells, node, words.codes[point_at(cutter.text, at)])
    return value_of(node)


@step
def emit_characters(spans: Spans, count: int, start: int, end: int) -> int:
    for at in range(start, end):
        count = emit(spans, count, at, at + 1)
    return count


@step
def cut_single_characters(cutter: Cutter, count: int, at: int, last: int) -> int:
    if look_up(cutter, at, last) >= FIRST_WEIGHT:
        return emit_characters(cutter.spans, count, at, last)
    while at < last:
        end = run_end(cutter.text, at, last, HAN, HAN)
        if end > at:
            count = cut_unknown_run(cutter, count, at, end)
        else:
            end = ascii_token_end(cutter.text, at, last)
            count = emit(cutter.spans, count, at, end)
        at = end
    return count


@step
def ascii_token_end(text: Text, at: int, last: int) -> int:
    """Letters and digits with any decimals and per cent sign, or else a run of symbols."""
    end = run_end(text, at, last, DIGIT, LATIN)
    if end == at:
        return run_end(text, at, last, OTHER_SYMBOL, PERCENT)
    if end + 1 < last and kind_at(text, end) == DOT and kind_at(text, end + 1) == DIGIT:
        end = run_end(text, end + 1, last, DIGIT, DIGIT)
    return end + 1 if end < last and kind_at(text, end) == PERCENT else end


@step
def cut_unknown_run(cutter: Cutter, count: int, first: int, last: int) -> int:
    label_unknown_run(cutter.text, cutter.dictionary, cutter.scratch.states, first, last)
    start = first
    for at in range(first, last):
        state = cutter.scratch.states[at - first]
        if state in (BEGIN, SINGLE):
            start = at
        if state in (END, SINGLE):
            done = at + 1
            if at > start and look_up(cutter, start, done) == BANNED:
                count = emit_characters(cutter.spans, count, start, done)
            else:
                count = emit(cutter.spans, count, start, done)
    return count


@step
def all_words(cutter: Cutter, count: int, first: int, last: int) -> int:
    """jieba's full mode: every dictionary word, and single characters that none covers."""
    text, words, spans = cutter.text, cutter.dictionary.words, cutter.spans
    covered = latin_start = latin_end = first
    for start in range(first, last):
        is_latin = DIGIT <= kind_at(text, start) <= LATIN
        if latin_end > latin_start and not is_latin:
            count, latin_start = emit(spans, count, latin_start, latin_end), latin_end
        node, found, end, before = ROOT, 0, start + 1, count
        for at in range(start, last):
            node = child(words.cells, node, words.codes[point_at(text, at)])
            if value_of(node) >= FIRST_WEIGHT:
                found, end = found + 1, at + 1
                if at > start:
                    count = emit(spans, count, start, end)
            if node < ROOT:
                break
        if found <= 1 and start >= covered:
            count, covered = before, end
            if is_latin:
                latin_start, latin_end = (latin_start if latin_end > latin_start else start), end
            else:
                count = emit(spans, count, start, end)
        elif end > start + 1:
            covered = end
    return emit(spans, count, latin_start, latin_end) if latin_end > latin_start else count


@step
def bigrams(cutter: Cutter, count: int, at: int, last: int) -> int:
    """Each pair of neighbouring Han characters. One with no such neighbour stands alone."""
    while at < last:
        end = run_end(cutter.text, at, last, HAN, HAN)
        if end > at + 1:
            for start in range(at, end - 1):
                count = emit(cutter.spans, count, start, start + 2)
        else:
            end = end if end > at else ascii_token_end(cutter.text, at, last)
            count = emit(cutter.spans, count, at, end)
        at = end
    return count

"""Which of a sorted set of strings a prefix, wildcard, fuzzy or range query stands for."""

import fnmatch
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from tcfs.arrays import Array
from tcfs.arrays.strings import Strings

NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")


def expand(query: Any, strings: Strings, spelling: Callable[[str], str]) -> Array:
    kind = type(query).__name__
    if kind == "TermRange":
        return _in_range(query, strings, spelling)
    text = spelling(query.text)
    if kind == "FuzzyTerm":
        candidates = strings.starting_with(text[: query.prefixlength])
        return candidates[
            _distances(text, strings.take(candidates), query.maxdist) <= query.maxdist
        ]
    if kind == "Prefix":
        return strings.starting_with(text)
    # Folding would make a wildcard of the Chinese question mark, so that is escaped first.
    pattern = "".join(
        f"[{spelt}]" if spelt in "*?[" and typed not in "*?" else spelt
        for typed, spelt in zip(query.text, text, strict=True)
    )
    candidates = strings.starting_with(re.split(r"[*?]", text)[0])
    matches = re.compile(fnmatch.translate(pattern)).match
    return candidates[np.array([*map(bool, map(matches, strings.take(candidates).tolist()))], bool)]


def nearest(word: str, strings: Strings, weights: Array, count: int = 5) -> list[str]:
    """The strings of some weight that are spelt most like a word, the heavier first."""
    most = max(1, min(len(word) // 2, 3))
    distances = _distances(word, strings, most)
    close = np.flatnonzero((distances <= min(most, len(word) - 1)) & (weights > 0))
    return strings.tolist(
        close[np.lexsort((-weights[close].astype(int), distances[close]))[:count]]
    )


def _distances(word: str, strings: Strings, most: int) -> Array:
    from rapidfuzz import distance, process

    scorer = distance.Levenshtein.distance
    distances: Array = process.cdist([word], strings.tolist(), scorer=scorer, score_cutoff=most)[0]
    return distances


def _in_range(query: Any, strings: Strings, spelling: Callable[[str], str]) -> Array:
    """By value when the bounds are numbers, so that 9 comes before 10; else by code point."""
    low, high = (bound and spelling(bound) for bound in (query.start, query.end))
    values: list[Any] = strings.tolist()
    if all(NUMBER.fullmatch(bound) for bound in (low, high) if bound):
        values = [float(value) if NUMBER.fullmatch(value) else None for value in values]
        low, high = (float(bound) if bound else None for bound in (low, high))
    return np.flatnonzero(
        [
            value is not None
            and (low is None or value > low or (value == low and not query.startexcl))
            and (high is None or value < high or (value == high and not query.endexcl))
            for value in values
        ]
    )

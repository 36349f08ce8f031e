"""Which of a sorted set of strings a prefix, wildcard, fuzzy or range query stands for."""

import fnmatch
import operator
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from tcfs.arrays import Array
from tcfs.arrays.strings import Strings

NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")
DATE = re.compile(
    r"""(?ix) ((?:1[5-9]|20)\d\d)
    (?: (\d\d)(\d\d) | 年 | [-/.年] (\d\d?)
        (?: 月 | [-/.月] (\d\d?) 日?
            (?: [ T] (\d\d?):(\d\d) (?: :(\d\d) (?:\.\d+)? )? (?: Z | [+-]\d\d:?\d\d )? )?
        )?
    )?"""
)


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


def dates_within(period: str, strings: Strings) -> Array:
    """The values that fall in a year, month or day, if most values are dates."""
    wanted = _date(period)
    dates = list(map(_date, strings.tolist())) if wanted else []
    if 2 * sum(len(date) > 2 for date in dates) <= len(dates):
        return np.empty(0, np.intp)
    return np.flatnonzero([date[: len(wanted)] == wanted for date in dates])


def _in_range(query: Any, strings: Strings, spelling: Callable[[str], str]) -> Array:
    """A value is compared only as far as a bound goes, so a day takes in all its hours."""
    bounds = [bound and spelling(bound) for bound in (query.start, query.end)]
    texts = strings.tolist()
    key = _ordering(list(filter(None, bounds)), texts)
    low, high = (key(bound) if bound else () for bound in bounds)
    above = operator.gt if low and query.startexcl else operator.ge
    below = operator.lt if high and query.endexcl else operator.le
    return np.flatnonzero(
        [
            bool(value) and above(value[: len(low)], low) and below(value[: len(high)], high)
            for value in map(key, texts)
        ]
    )


def _ordering(bounds: list[str], texts: list[str]) -> Callable[[str], tuple[Any, ...]]:
    """Numbers and dates go by value, so that 9 comes before 10; other text by code point."""
    keys = [key for key in (_number, _date) if all(map(key, bounds))] if bounds else []
    return max(keys, key=lambda key: sum(map(bool, map(key, texts))), default=lambda text: (text,))


def _number(text: str) -> tuple[float, ...]:
    return (float(text),) if NUMBER.fullmatch(text) else ()


def _date(text: str) -> tuple[float, ...]:
    """Its parts from the year down, without any time zone. Empty for other text."""
    match = DATE.fullmatch(text)
    return tuple(map(int, filter(None, match.groups()))) if match else ()

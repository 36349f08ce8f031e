"""Which terms may compete, whatever their class. Filters are applied when asked, never stored."""

import functools
import json
import os
import re
from collections.abc import Callable, Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from tcfs.analysis.dictionary import tagged_words
from tcfs.arrays import Array
from tcfs.arrays.strings import merge_sorted
from tcfs.errors import TcfsError, unknown
from tcfs.index.view import View
from tcfs.stats.options import Selection

Value = TypeVar("Value")

MEMO_ENTRIES = 24


def remembered(view: View, key: Any, make: Callable[[], Value]) -> Value:
    """Keep a view's most recently used results, so that a changed threshold redoes little."""
    value: Value = view.memo.pop(key, None)
    if value is None:
        value = make()
    view.memo[key] = value
    for stale in list(view.memo)[:-MEMO_ENTRIES]:
        view.memo.pop(stale, None)
    return value


def hiding(view: View, selection: Selection) -> dict[str, Array]:
    """Each filter in force, as the user would write it, with the mask of terms that it hides."""
    doc_freq, hidden = view.counts["doc_freq"], {}
    if selection.hide:
        hidden["--hide"] = _listed(view, _unjoined(view, selection.hide))
    for source in selection.stopwords:
        if source != "none":
            hidden[f"--stopwords {source}"] = _listed(view, _stop_words(source))
    if selection.min_length > 1:
        hidden[f"--min-length {selection.min_length}"] = (
            view.traits["term_length"] < selection.min_length
        )
    if not selection.keep_numbers:
        hidden["no --keep-numbers"] = view.traits["term_is_number"]
    if selection.pos:
        hidden[f"--pos {','.join(selection.pos)}"] = ~_tagged(view, selection.pos)
    if selection.min_df > 1:
        hidden[f"--min-df {selection.min_df}"] = doc_freq < selection.min_df
    if (most := selection.max_df) is not None:
        # The nudge keeps 0.29 of 100 documents from rounding down to 28.
        limit = most * view.counts.documents * (1 + 1e-12) if most <= 1 else most
        hidden[f"--max-df {most:g}"] = doc_freq > limit
    return hidden


def eligible(view: View, hidden: dict[str, Array]) -> Array:
    return ~functools.reduce(np.logical_or, hidden.values(), view.counts["doc_freq"] == 0)


def _unjoined(view: View, words: tuple[str, ...]) -> tuple[str, ...]:
    """Several words may be typed as one, divided by commas; but 1,000 may be a term."""
    found: list[str] = []
    for word in words:
        is_term = view.vocabulary.find(view.analyzer.spelling(word)) is not None
        found += [word] if is_term else re.split("[,，、]", word)
    return tuple(found)


def _stop_words(source: str) -> tuple[str, ...]:
    if source == "builtin":
        return _builtin_stop_words()
    from tcfs.corpus import read_lines

    if not os.path.exists(source) and source.isalpha():
        raise TcfsError(f"There is no stop list {source}. Name a file, or give words to --hide.")
    return tuple(read_lines(source))


@functools.cache
def _builtin_stop_words() -> tuple[str, ...]:
    from whoosh.lang.stopwords import stoplists

    # Importing stopwordsiso would take longer than a whole selection.
    spec = find_spec("stopwordsiso")
    assert spec and spec.origin
    lists = json.loads(Path(spec.origin).with_name("stopwords-iso.json").read_bytes())
    return (*lists["zh"], *sorted(stoplists["en"]))


def _listed(view: View, words: Iterable[str]) -> Array:
    def mark() -> Array:
        spelt = view.analyzer.spelling("\n".join(words)).split("\n")
        spelt = [word.strip() for word in spelt]
        mask = np.zeros(len(view.vocabulary), bool)
        mask[view.vocabulary.find_all([*spelt, *view.analyzer.stemmed(spelt)])] = True
        return mask

    return remembered(view, ("listed", words), mark)


def _tagged(view: View, wanted: tuple[str, ...]) -> Array:
    """Terms whose tag begins with a wanted one. A word in no dictionary is eng or x."""
    names, codes = remembered(view, "tags", lambda: _tags(view))
    for tag in wanted:
        if not any(name.startswith(tag) for name in names):
            raise unknown("part of speech", tag, names, shown=80)
    return np.array([name.startswith(wanted) for name in names])[view.heads(codes)]


def _tags(view: View) -> tuple[list[str], Array]:
    vocabulary = view.collection.vocabulary
    words, tags = tagged_words(view.analyzer.user_words)
    names, codes = np.unique(tags, return_inverse=True)
    merged, (ours, theirs) = merge_sorted([vocabulary, words])
    known = np.full(len(merged), -1)
    known[theirs] = codes
    is_latin = vocabulary.data[vocabulary.offsets[:-1]] < 0x80
    tag_of = np.where(known[ours] < 0, len(names) + is_latin, known[ours])
    return [*names.astype(str).tolist(), "x", "eng"], tag_of

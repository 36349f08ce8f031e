"""jieba's dictionary and hidden Markov model, with the user's words, as arrays for the kernels."""

import functools
import math
import re
import warnings
from collections.abc import Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tcfs import limits
from tcfs.analysis.characters import (
    FIRST_HAN,
    LAST_HAN,
    LAST_POINT,
    characters,
    fold,
    is_han,
    lower,
)
from tcfs.analysis.trie import FIELD, Trie, build_trie
from tcfs.arrays import Array
from tcfs.arrays.cache import cached
from tcfs.arrays.strings import Strings
from tcfs.errors import TcfsError

# Trie values index `Dictionary.weights`. A word given frequency 0 is always split.
BANNED, FIRST_WEIGHT = 1, 2
STATES = "BEMS"  # begin, end, middle, single: alphabetical, because jieba breaks ties by letter
IMPOSSIBLE = -3.14e100

USER_LINE = re.compile(r"(.+?)(?: ([0-9]+))?(?: ([a-z]+|(?<=[0-9] )[A-Z]{1,2}))?")
# As spreadsheets save the same parts. A tab always ends the word; a comma may be inside one.
TAB_CELLS = re.compile(r"\s*\t\s*")
COMMA_CELLS = re.compile(r'(.+?) *[,;] *"?([0-9]*)(?:\.0)?"?(?: *[,;] *"?([A-Za-z]*)"?)?[,;]*')
WHOLE_NUMBER = re.compile(r"([0-9]{1,3}(?:[,.\s][0-9]{3})+|[0-9]+)(?:\.0+)?")


class UserWord(NamedTuple):
    word: str
    frequency: int | None
    tag: str


class Dictionary(NamedTuple):
    words: Trie
    weights: Array  # log probabilities; the first is that of an unknown character
    protected: Trie  # user words with characters other than Han, matched whole in any case
    start: Array  # by state
    transition: Array  # by previous state * 4 + state
    emission: Array  # by Han character * 4 + state


def parse_user_words(lines: Iterable[str]) -> list[UserWord]:
    """Read jieba's `word [frequency] [tag]`, with spaces between the parts or as cells."""
    folded = ("".join(map(fold, line)).strip() for line in lines)
    words = [word for line in folded for word in _readings(line)]
    for word, _, _ in words:
        if len(word) > limits.TERM_CHARACTERS or "\0" in word:
            raise TcfsError(
                f'The user dictionary holds "{word[:20]}...", which is no word: '
                f"a word is text of at most {limits.TERM_CHARACTERS} characters."
            )
    return words


def _readings(line: str) -> list[UserWord]:
    """What a line may mean. `new york` and `iPhone 15` are both a word and a word with details."""
    if "\t" in line:
        return [_from_cells(*TAB_CELLS.split(line))]
    if cells := COMMA_CELLS.fullmatch(line):
        if any(cells.groups()[1:]):
            return [_from_cells(*cells.groups(""))]
        line = cells[1]
    line = " ".join(line.split())
    if not (parts := USER_LINE.fullmatch(line)):
        return []
    entry = _user_word(*parts.groups())
    is_jiebas = entry.frequency is not None and 0 < len(entry.tag) <= 2
    if entry.word != line and entry.word[-1].isascii() and not is_jiebas:
        return [entry, UserWord(line, None, "")]
    return [entry]


def _from_cells(word: str, *others: str) -> UserWord:
    """The first whole number is the frequency and the first name the tag; the rest is ignored."""
    details = [cell.strip('"') for cell in others]
    numbers = [re.sub(r"\D", "", m[1]) for m in map(WHOLE_NUMBER.fullmatch, details) if m]
    tags = [cell for cell in details if cell.isascii() and cell.isalpha()]
    return _user_word(word.strip('"') or word, next(iter(numbers), None), next(iter(tags), None))


def _user_word(word: str, frequency: str | None, tag: str | None) -> UserWord:
    return UserWord(word, int(frequency) if frequency else None, (tag or "").lower())


@functools.lru_cache(maxsize=8)
def dictionary(user_words: tuple[UserWord, ...]) -> Dictionary:
    arrays = cached("dictionary", (_edition(), user_words), lambda: _derive(user_words))
    return Dictionary(
        words=Trie(arrays.pop("codes"), arrays.pop("cells")),
        protected=Trie(arrays.pop("protected_codes"), arrays.pop("protected_cells")),
        **arrays,
    )


def tagged_words(user_words: tuple[UserWord, ...]) -> tuple[Strings, Array]:
    """Every word that has a part of speech, sorted, and its tag."""

    def derive() -> dict[str, Array]:
        entries = map(str.split, _dictionary_file().read_text("utf-8").splitlines())
        tags = {word.lower(): tag for word, _, tag in entries}
        tags |= {lower(word): tag for word, _, tag in user_words if tag}
        words = sorted(tags)
        return {"words": Strings.of(words).data, "tags": np.array([tags[w] for w in words], "S")}

    arrays = cached("tags", (_edition(), user_words), derive)
    return Strings(arrays["words"]), arrays["tags"]


def _derive(user_words: tuple[UserWord, ...]) -> dict[str, Array]:
    with warnings.catch_warnings(action="ignore"):
        import jieba
    tokenizer = jieba.Tokenizer()
    with open(_dictionary_file(), "rb") as file:
        tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(file)
    tokenizer.initialized = True  # initialize() would trust a cache in the shared temporary folder
    protected = {}
    banned = {word for word, frequency, _ in user_words if frequency == 0}
    for word, frequency, _ in user_words:
        if frequency != 0:  # for 0, add_word would change every tokenizer in the process
            tokenizer.add_word(word, frequency)
            if not is_han(word):
                protected[lower(word)] = 1

    frequencies = {w: f for w, f in tokenizer.FREQ.items() if f} | dict.fromkeys(banned, 0)
    distinct = sorted({0, *frequencies.values()})
    if len(distinct) >= FIELD:
        raise TcfsError(f"The dictionary has over {FIELD - 1:,} different frequencies. Round them.")
    value_of = {frequency: value for value, frequency in enumerate(distinct, BANNED)}
    log_total = math.log(tokenizer.total)
    folded = np.array([ord(fold(chr(point))) for point in range(LAST_POINT + 1)])
    words = build_trie(
        [*frequencies], np.array([value_of[f] for f in frequencies.values()]), folded
    )
    whole = build_trie([*protected], np.ones(len(protected), int), characters().lower)
    return {
        "codes": words.codes,
        "cells": words.cells,
        "weights": np.array([math.log(f or 1) - log_total for f in [0, *distinct]]),
        "protected_codes": whole.codes,
        "protected_cells": whole.cells if protected else whole.cells[:0],
        **_markov_model(jieba.finalseg),
    }


def _markov_model(model: Any) -> dict[str, Array]:
    han = map(chr, range(FIRST_HAN, LAST_HAN + 1))
    return {
        "start": np.array([model.start_P[state] for state in STATES]),
        "transition": np.array(
            [model.trans_P[a].get(b, IMPOSSIBLE) for a in STATES for b in STATES]
        ),
        "emission": np.array([model.emit_P[s].get(c, IMPOSSIBLE) for c in han for s in STATES]),
    }


def _dictionary_file() -> Path:
    spec = find_spec("jieba")
    assert spec and spec.origin
    return Path(spec.origin).with_name("dict.txt")


def _edition() -> int:
    return _dictionary_file().stat().st_size

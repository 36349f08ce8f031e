"""What a worker does: turn a batch of documents into one segment file.

Threads and cluster workers run these same functions. A task holds only its own segment in memory.
"""

import threading
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tcfs.analysis import Analyzer, Tokenizer, Tokens
from tcfs.analysis.tokens import renumber
from tcfs.arrays import Array
from tcfs.arrays.files import write_arrays
from tcfs.arrays.ranges import split_by_weight
from tcfs.arrays.strings import Strings
from tcfs.corpus import Entry, ReadOptions, read_entries
from tcfs.index import texts, toc
from tcfs.index.collection import Collection
from tcfs.index.segment import index_tokens

STEP_BYTES = 1 << 21  # read and cut at a time, so that each kernel's tables stay in cache
STEP_FILES = 1000  # or this many, which Ctrl-C must wait for
STEP_TOKENS = 1 << 17
SAMPLE_TEXTS, SAMPLE_CHARACTERS = 20, 1000

# Reading holds the GIL between system calls. Two threads at it would trade the GIL at every file.
_READING = threading.Lock()

# Told of the bytes just done. It raises to stop the task.
Monitor = Callable[[int], None]


class Part(NamedTuple):
    """A segment on its way into a commit."""

    file: tuple[str, int]  # name and checksum
    terms: Strings | Array  # a new segment's terms, or an old one's numbers in the old vocabulary


class Outcome(NamedTuple):
    """What became of a batch of entries. The arrays are by entry."""

    part: Part | None
    indexed: Array  # in the new segment, for its text is new
    readable: Array
    digests: Array
    damaged: Array
    encodings: Counter[str]
    problems: list[tuple[str, str]]  # file name and why it is no document
    samples: list[str]


def index_entries(
    folder: Path | None,
    analyzer: Analyzer,
    entries: Sequence[Entry],
    options: ReadOptions,
    known_digests: list[int | None],
    monitor: Monitor,
) -> Outcome:
    """Read the entries, and index those whose text is new. With no folder, only read."""
    tokenizer, writer = Tokenizer(analyzer), texts.TextWriter()
    indexed, readable, damaged = np.zeros((3, len(entries)), bool)
    digests = np.zeros(len(entries), np.uint64)
    encodings: Counter[str] = Counter()
    problems: list[tuple[str, str]] = []
    samples: list[str] = []
    sizes = np.array([entry.size for entry in entries])
    is_file = np.array([bool(entry.path) or isinstance(entry.content, bytes) for entry in entries])
    weights = np.maximum(sizes, np.where(is_file, STEP_BYTES // STEP_FILES, 0))
    for step in split_by_weight(weights, STEP_BYTES):
        with _READING:
            monitor(0)
            readings = read_entries(entries[step], options)
        encoded = [texts.encode(reading.text or "") for reading in readings]
        hashes = list(map(texts.digest, encoded))
        digests[step] = hashes
        readable[step] = [reading.text is not None for reading in readings]
        damaged[step] = [reading.damaged for reading in readings]
        indexed[step] = readable[step] & [
            new != old for new, old in zip(hashes, known_digests[step], strict=True)
        ]
        encodings.update([reading.encoding for reading in readings])
        for at in np.flatnonzero(~readable[step]).tolist():
            problems.append((entries[step.start + at].filename, readings[at].problem))
        chosen = np.flatnonzero(indexed[step]).tolist()
        new_texts = [readings[at].text or "" for at in chosen]
        if len(samples) < SAMPLE_TEXTS:
            spread = new_texts[:: len(new_texts) // SAMPLE_TEXTS + 1]
            samples += [text[:SAMPLE_CHARACTERS] for text in spread]
        if folder and chosen:
            writer.add([encoded[at] for at in chosen])
            tokenizer.add(new_texts)
        monitor(int(sizes[step].sum()))
    part = _write(folder, tokenizer.finish(), writer) if folder and indexed.any() else None
    return Outcome(part, indexed, readable, digests, damaged, encodings, problems, samples)


def rewrite(
    folder: Path,
    collection: Collection,
    recut_with: Analyzer | None,
    documents: Array,
    monitor: Monitor,
) -> Part:
    """One segment of these stored documents. Their streams are reused unless they are recut."""
    tokenizer, writer = recut_with and Tokenizer(recut_with), texts.TextWriter()
    for step in split_by_weight(collection.lengths[documents], STEP_TOKENS):
        stored = list(collection.texts(documents[step]))
        writer.add(list(map(texts.encode, stored)))
        if tokenizer:
            tokenizer.add(stored)
        monitor(0)
    return _write(
        folder, tokenizer.finish() if tokenizer else _tokens(collection, documents), writer
    )


def _tokens(collection: Collection, documents: Array) -> Tokens:
    stream, offsets = collection.streams(documents)
    used = np.zeros(len(collection.vocabulary), bool)
    used[stream >> 1] = True
    numbers = np.cumsum(used, dtype=np.int32) - 1
    terms = collection.vocabulary.take(np.flatnonzero(used))
    return Tokens(terms, renumber([stream], numbers), offsets)


def _write(folder: Path, tokens: Tokens, writer: texts.TextWriter) -> Part:
    name = toc.new_name("segment")
    checksum = write_arrays(folder / name, writer.finish() | index_tokens(tokens))
    return Part((name, checksum), tokens.terms)

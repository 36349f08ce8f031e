"""Guards that keep a source from silently doubling or replacing another's documents.

A document is its source's name and its key. So a folder may move freely, but the same files under
another name, or other files under the same name, need the user's word: --source-name.
"""

import os
import posixpath
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from tcfs.arrays import Array
from tcfs.corpus import ReadOptions, Source
from tcfs.errors import TcfsError
from tcfs.index.batches import pair_up
from tcfs.index.catalog import Catalog
from tcfs.index.intake import NEW, Seen

MOSTLY = 0.8
MANY_IDS = 50

Record = dict[str, Any]  # a source as the index remembers it: name, location, options


def may_be_rekeyed(source: Source, options: ReadOptions, record: Record) -> bool:
    """Whether a text under a new key is an old document: a file moved, or a row given an id."""
    if source.is_table:
        return bool(options.id_column != record["options"]["id_column"])
    former = record["location"]
    return _nested(source.location, former) or not os.path.exists(former)


def follow_moves(old: Catalog, held: Array, seen: Seen) -> int:
    """Let each new document replace a vanished one with the same text. Returns how many did."""
    vanished = np.flatnonzero(seen.misses(held))
    arrived = np.flatnonzero(seen.former == NEW)
    if not len(vanished) or not len(arrived):
        return 0
    moves = pair_up(
        zip(old["digests"][vanished].tolist(), vanished.tolist(), strict=True),
        zip(seen.catalog["digests"][arrived].tolist(), arrived.tolist(), strict=True),
    )
    seen.former[list(moves)] = list(moves.values())
    return len(moves)


def refuse_stranger(source: Source, record: Record, old: Catalog, held: Array, seen: Seen) -> None:
    """A known name in a new place must hold much the same documents, as after a move."""
    if source.location == record["location"]:
        return
    if 2 * _same_texts(old, seen) < min(int(held.sum()), len(seen.former)):
        raise TcfsError(
            f'The index has a source named "{source.name}", from {_place(record["location"])}, '
            f"and {_place(source.location)} holds other documents. Add them with --source-name "
            f"NEW_NAME, or replace the old ones with --source-name {source.name} --prune"
        )


def refuse_reused_ids(source: Source, old: Catalog, held: Array, seen: Seen) -> None:
    """Ids that start again from 1 each month would overwrite the month before."""
    shared, same = np.count_nonzero(seen.former != NEW), _same_texts(old, seen)
    is_another_size = shared < max(int(held.sum()), len(seen.former))
    if source.location and is_another_size and shared >= MANY_IDS and same < (1 - MOSTLY) * shared:
        raise TcfsError(
            f'{shared - same:,} of the {shared:,} ids that the index knows from "{source.name}" '
            "now have another text. If the ids start again in each file, add its rows with "
            f"--source-name NEW_NAME. To replace the old rows: --source-name {source.name}"
        )


def check_newcomer(
    source: Source, named: bool, records: list[Record], old: Catalog, seen: Seen
) -> Iterator[str]:
    """Refuse files that another source holds, unless the user named this one. Warn of the rest."""
    same_text = np.flatnonzero(np.isin(old["digests"], seen.catalog["digests"]))
    if not (named or source.is_table) and len(same_text):
        ours = set(_marks(seen.catalog, np.arange(len(seen.catalog))))
        same_file = same_text[[mark in ours for mark in _marks(old, same_text)]]
        for finding, name in _doubles(source, records, old, seen, same_file):
            raise TcfsError(
                f"{finding} If this is that source moved or renamed, add --source-name {name}. "
                f"To hold them twice: --source-name {source.name}"
            )
    for finding, name in _doubles(source, records, old, seen, same_text):
        yield (
            f"{finding} Both copies are kept, and tcfs audit shows them. A new version of that "
            f"source needs --source-name {name}"
        )


def check_ids(source: Source, records: list[Record], old: Catalog, seen: Seen) -> Iterator[str]:
    """Warn that an id replaces a row only within its own source."""
    others = [number for number, record in enumerate(records) if record["options"]["id_column"]]
    ours = set(seen.catalog.keys.tolist()) if others else set()
    for number in others:
        theirs = old.keys.take(np.flatnonzero(old["sources"] == number)).tolist()
        if shared := len(ours.intersection(theirs)):
            name = records[number]["name"]
            yield (
                f'{shared:,} ids of "{source.name}" are also in "{name}", and both rows are kept. '
                f"Rows that are meant to replace those need --source-name {name}"
            )


def _doubles(
    source: Source, records: list[Record], old: Catalog, seen: Seen, shared: Array
) -> Iterator[tuple[str, str]]:
    """A sentence and a name for each source that this one repeats in the `shared` documents."""
    sizes = np.bincount(old["sources"], minlength=len(records))
    overlaps = np.bincount(old["sources"][shared], minlength=len(records))
    for record, size, overlap in zip(records, sizes, overlaps, strict=True):
        nested = _nested(source.location, record["location"])
        if overlap > (0 if nested else MOSTLY * min(size, len(seen.catalog))):
            finding = (
                f'{overlap:,} documents of "{source.name}" are already in the index, from '
                f'"{record["name"]}" ({_place(record["location"])}).'
            )
            yield finding, record["name"]


def _same_texts(old: Catalog, seen: Seen) -> int:
    known = seen.former != NEW
    return int(np.sum(old["digests"][seen.former[known]] == seen.catalog["digests"][known]))


def _marks(catalog: Catalog, documents: Array) -> list[tuple[int, str]]:
    names = map(posixpath.basename, catalog.keys.take(documents).tolist())
    return list(zip(catalog["digests"][documents].tolist(), names, strict=True))


def _place(location: str) -> str:
    return location or "a stream or Python object"


def _nested(one: str, other: str) -> bool:
    return bool(one and other) and (
        Path(one).is_relative_to(other) or Path(other).is_relative_to(one)
    )

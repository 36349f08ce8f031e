"""Guards that keep a source from silently doubling or replacing another's documents.

A document is its source's name and its key. So a folder may move freely, but the same files under
another name, or other files under the same name, need the user's word: --source-name.
"""

import posixpath
from pathlib import Path
from typing import Any

import numpy as np

from tcfs.arrays import Array
from tcfs.corpus import Source
from tcfs.errors import TcfsError
from tcfs.index.catalog import Catalog
from tcfs.index.intake import NEW, Seen

MOSTLY = 0.8


def refuse_stranger(source: Source, record: dict[str, Any], held: int, seen: Seen) -> None:
    """A known name in a new place must hold much the same documents, as after a move."""
    same = np.count_nonzero((seen.former != NEW) & ~seen.indexed)
    if source.location != record["location"] and 2 * same < min(held, len(seen.former)):
        raise TcfsError(
            f'The index has a source named "{source.name}", from {record["location"]}, and '
            f"{source.location} holds other documents. Add them with --source-name NEW_NAME, or "
            f"replace the old ones with --source-name {source.name}"
        )


def find_double(source: Source, records: list[dict[str, Any]], old: Catalog, seen: Seen) -> str:
    """Say which source already holds this new source's documents, if one does."""
    shared = np.flatnonzero(np.isin(old["digests"], seen.catalog["digests"]))
    if not source.is_table and len(shared):
        ours = set(_marks(seen.catalog, np.arange(len(seen.catalog))))
        shared = shared[[mark in ours for mark in _marks(old, shared)]]
    sizes = np.bincount(old["sources"], minlength=len(records))
    overlaps = np.bincount(old["sources"][shared], minlength=len(records))
    for record, size, overlap in zip(records, sizes, overlaps, strict=True):
        nested = _nested(source.location, record["location"])
        if overlap > (0 if nested else MOSTLY * min(size, len(seen.catalog))):
            return (
                f'{overlap:,} documents of "{source.name}" are already in the index, from '
                f'"{record["name"]}" ({record["location"] or "no file"}).'
            )
    return ""


def _marks(catalog: Catalog, documents: Array) -> list[tuple[int, str]]:
    names = map(posixpath.basename, catalog.keys.take(documents).tolist())
    return list(zip(catalog["digests"][documents].tolist(), names, strict=True))


def _nested(one: str, other: str) -> bool:
    return bool(one and other) and (
        Path(one).is_relative_to(other) or Path(other).is_relative_to(one)
    )

"""Rows without ids, in a table that is saved again under the same name.

Their keys hold hashes of text, fields and labels, so next month's 好评 is another row than last
month's. Here a row that was only corrected is told from those, whether it is held or deleted.
"""

from collections import Counter
from collections.abc import Iterable
from typing import TypeVar

import numpy as np

from tcfs.arrays import Array
from tcfs.arrays.strings import Strings
from tcfs.corpus.rows import KEY_OF_FIELDS, KEY_OF_TEXT
from tcfs.index.catalog import Catalog

Mark = TypeVar("Mark")

ABSENT = 0  # the stamp of a row that the table lacked when it was last read


class Deleted:
    """A source's deleted keys. Those of rows outlast a new label, and a new choice of fields."""

    def __init__(self, keys: set[str], held: Iterable[str], width: int | None) -> None:
        self.renewed: list[str] = []  # keys that deleted rows have got from their new fields
        self._keys, self._width = keys, width
        self._deleted = Counter(key[:width] for key in keys if width)
        self._held = Counter(key[:width] for key in (held if self._deleted else ()))
        self._read: Counter[str] = Counter()

    def covers(self, key: str, is_held: bool) -> bool:
        group = key[: self._width]
        if group not in self._deleted:
            return key in self._keys
        self._read[group] += 1
        if is_held or key in self._keys:
            return not is_held
        covered = 0 < self._read[group] - self._held[group] <= self._deleted[group]
        if covered and self._width == KEY_OF_TEXT:
            self.renewed.append(key)
        return covered


def pair_up(gone: Iterable[tuple[Mark, int]], come: Iterable[tuple[Mark, int]]) -> dict[int, int]:
    """For each newcomer, the latest gone document with the same mark that no other has taken."""
    waiting: dict[Mark, list[int]] = {}
    for mark, document in gone:
        waiting.setdefault(mark, []).append(document)
    return {row: waiting[mark].pop() for mark, row in come if waiting.get(mark)}


def corrections(
    old: Catalog, held: Array, missing: Array, new: Catalog, come: Array
) -> dict[int, int]:
    """For the rows that have come, the missing documents that they correct."""
    if not (missing.any() and len(come)):
        return {}
    last = held & (old["stamps"] != ABSENT)
    gone = np.flatnonzero(missing & last)  # since the table was last read

    def marked(catalog: Catalog, rows: Array, width: int) -> Iterable[tuple[str, int]]:
        return zip(
            (key[:width] for key in catalog.keys.take(rows).tolist()), rows.tolist(), strict=True
        )

    def paired(documents: Array, width: int) -> dict[int, int]:
        return pair_up(marked(old, documents, width), marked(new, come, width))

    pairs = paired(np.concatenate([np.flatnonzero(missing & ~last), gone]), KEY_OF_TEXT)
    if 2 * len(pairs) > len(new):  # as when another column is kept
        return pairs
    pairs = paired(gone, KEY_OF_TEXT)
    if len(pairs) == min(len(gone), len(come)):  # texts have not both gone and come
        return pairs
    staying = int(last.sum()) - len(gone) + len(pairs)
    return paired(gone, KEY_OF_FIELDS) if 2 * staying >= min(int(last.sum()), len(new)) else {}


def set_aside(old: Catalog, missing: Array, new: Catalog, generation: int) -> Catalog:
    """Last month's `reviews.csv:1` becomes `reviews.csv:1@3` when another row takes its name."""
    names, taken = old.filenames.tolist(), set(new.filenames.tolist())
    for document in np.flatnonzero(missing).tolist():
        if names[document] in taken:
            names[document] += f"@{generation}"
    stamps = np.where(missing, np.uint64(ABSENT), old["stamps"])
    return Catalog({**old.arrays, "filenames": Strings.of(names).data, "stamps": stamps})

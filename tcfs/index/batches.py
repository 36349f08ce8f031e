"""Next month's table under last month's name: the rows that it lacks stay, under new names.

A row without an id is known by its text, so a stock review such as 好评 takes the place of last
month's. If that one had other labels or fields, it is another row, and a copy of it is kept.
"""

from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from tcfs.arrays import Array
from tcfs.arrays.strings import Strings
from tcfs.index.catalog import Catalog
from tcfs.index.intake import Seen


class Repeats(NamedTuple):
    """Old documents whose text is in the table again."""

    displaced: Array  # a different row has taken their key
    doubled: Array  # their key is gone, but the same row is there under another


def find_repeats(old: Catalog, held: Array, seen: Seen, renames: Mapping[str, str]) -> Repeats:
    rows, missing = seen.catalog.relabelled(renames), seen.misses(held)
    unclaimed = Counter((rows["digests"] ^ rows.signatures()).tolist())
    documents = np.flatnonzero(held & np.isin(old["digests"], rows["digests"]))
    documents = documents[np.argsort(missing[documents], kind="stable")]
    is_equalled = np.zeros(len(old), bool)
    marks = (old["digests"] ^ old.signatures())[documents]
    for document, mark in zip(documents.tolist(), marks.tolist(), strict=True):
        is_equalled[document] = unclaimed[mark] > 0
        unclaimed[mark] -= 1
    displaced = np.sort(documents[~(is_equalled | missing)[documents]])
    doubled = np.flatnonzero(is_equalled & missing)
    # In a table that is mostly the old one, a different row is a correction.
    if 2 * np.count_nonzero(held & ~missing) >= min(int(held.sum()), len(rows)):
        displaced = displaced[np.isin(old["digests"][displaced], old["digests"][doubled])]
    return Repeats(displaced, doubled)


def dated(catalog: Catalog, column: str, mask: Array, generation: int) -> Catalog:
    """Last month's `reviews.csv:1` becomes `reviews.csv:1@3`, where the mask says."""
    names = Strings(catalog[column]).tolist()
    for document in np.flatnonzero(mask).tolist():
        names[document] += f"@{generation}"
    return Catalog({**catalog.arrays, column: Strings.of(names).data})


def renamed_aside(old: Catalog, missing: Array, seen: Seen, generation: int) -> Catalog:
    """The old catalog, with new names for the missing rows whose names are taken."""
    taken = set(seen.catalog.filenames.tolist())
    is_taken = np.array([name in taken for name in old.filenames.tolist()], bool)
    return dated(old, "filenames", missing & is_taken, generation)

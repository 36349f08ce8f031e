"""The thorough check: every byte against its checksum, and the parts against each other."""

import numpy as np

from tcfs.index.counts import count
from tcfs.index.snapshot import Snapshot


def check_snapshot(snapshot: Snapshot) -> None:
    for file in snapshot.files:
        file.verify()
    collection, catalog, commit = snapshot.collection, snapshot.catalog, snapshot.arrays
    for file, segment in zip(snapshot.files[1:], collection.segments, strict=True):
        if len(segment.streams.tokens) != segment.postings.posting_frequencies.sum(dtype=np.int64):
            raise file.damaged("its streams and postings count different tokens")
    for name in catalog.field_names:
        catalog.field(name)
    if not len(catalog.keys) == len(catalog.filenames) == len(catalog):
        raise commit.damaged("its columns differ in length")
    if not np.array_equal(snapshot.vocabulary.sorted_unique()[0].data, snapshot.vocabulary.data):
        raise commit.damaged("its vocabulary is out of order")
    recount = count(collection.postings, collection.list_sizes, catalog.labels, collection.lengths)
    for name, array in recount.arrays.items():
        if not np.array_equal(array, snapshot.counts[name]):
            raise commit.damaged(f"its {name} differs from a recount")

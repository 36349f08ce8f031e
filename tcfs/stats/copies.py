"""Documents that have the same text as another. Each function gives a mask."""

import numpy as np

from tcfs.arrays import Array
from tcfs.index.catalog import CLASS_FIELD, Catalog

SPLIT_FIELD = "split"


def duplicates(catalog: Catalog, mask: Array) -> Array:
    """Every copy but one of a text with the same labels. One outside training stays."""
    splits = catalog.field(SPLIT_FIELD)
    is_training = ["train" in name.lower() for name in splits.names.tolist()]
    training = splits.holding(np.flatnonzero(is_training))
    documents = np.flatnonzero(mask)
    documents = documents[np.argsort(training[documents], kind="stable")]
    keys = catalog["digests"] ^ catalog.signatures([CLASS_FIELD])
    redundant = mask.copy()
    redundant[documents[np.unique(keys[documents], return_index=True)[1]]] = False
    return redundant


def overlapping(catalog: Catalog, mask: Array) -> Array:
    """Every copy of a text that is in several splits. No score counts a copy without a label, so
    such a copy overlaps only with its like."""
    labelled = catalog.labels.sizes > 0
    among_labelled = disagreeing(catalog, mask & labelled, SPLIT_FIELD)
    return among_labelled | disagreeing(catalog, mask & ~labelled, SPLIT_FIELD)


def disagreeing(catalog: Catalog, mask: Array, field: str) -> Array:
    """Every copy of a text whose copies have different values in a field."""
    documents = np.flatnonzero(mask & (catalog.field(field).sizes > 0))
    values = catalog.signatures([field])[documents]
    _, first, text_of = np.unique(catalog["digests"][documents], True, True)
    found = np.zeros(len(mask), bool)
    found[documents[np.isin(text_of, text_of[values != values[first][text_of]])]] = True
    return found

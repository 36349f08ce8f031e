"""Documents that have the same text as another. Each function gives a mask."""

import re

import numpy as np

from tcfs.arrays import Array
from tcfs.index.catalog import CLASS_FIELD, Catalog

SPLIT_FIELD = "split"


def duplicates(catalog: Catalog, mask: Array) -> Array:
    """Every copy but one of a text with the same labels. One outside training stays."""
    splits = catalog.field(SPLIT_FIELD)
    training = splits.holding(
        np.flatnonzero([bool(re.search("(?i)train", n)) for n in splits.names.tolist()])
    )
    documents = np.flatnonzero(mask)
    documents = documents[np.argsort(training[documents], kind="stable")]
    keys = catalog["digests"] ^ catalog.signatures([CLASS_FIELD])
    redundant = mask.copy()
    redundant[documents[np.unique(keys[documents], return_index=True)[1]]] = False
    return redundant


def disagreeing(catalog: Catalog, mask: Array, field: str) -> Array:
    """Every copy of a text whose copies have different values in a field."""
    documents = np.flatnonzero(mask & (catalog.field(field).sizes > 0))
    values = catalog.signatures([field])[documents]
    _, first, text_of = np.unique(catalog["digests"][documents], True, True)
    found = np.zeros(len(mask), bool)
    found[documents[np.isin(text_of, text_of[values != values[first][text_of]])]] = True
    return found

"""The cosine between one document's TF-IDF vector and every other's."""

import numpy as np

from tcfs.arrays import Array
from tcfs.arrays.ranges import split_by_weight
from tcfs.arrays.threads import map_threads
from tcfs.index.counts import BATCH_POSTINGS
from tcfs.index.view import View


def cosines(view: View, document: int) -> Array:
    stream, _ = view.collection.streams(np.array([document]))
    terms, frequencies = np.unique(stream >> 1, return_counts=True)
    documents, weights, idf, sizes = _weighted(view, terms)
    query = frequencies * idf
    products = np.bincount(documents, weights * np.repeat(query, sizes), len(view.mask))
    lengths = _norms(view) * np.linalg.norm(query)
    return np.divide(products, lengths, out=np.zeros(len(products)), where=lengths > 0).clip(max=1)


def _weighted(view: View, terms: Array) -> tuple[Array, Array, Array, Array]:
    lists = view.postings(terms)
    frequencies, documents, _ = lists.compact()
    sizes = lists.sizes
    idf = np.log(len(view.documents) / sizes.clip(min=1)) * (sizes > 0)
    return documents, frequencies * np.repeat(idf, sizes), idf, sizes


def _norms(view: View) -> Array:
    def squares(batch: slice) -> Array:
        documents, weights, _, _ = _weighted(view, np.arange(batch.start, batch.stop))
        return np.bincount(documents, weights * weights, len(view.mask))

    norms: Array | None = view.memo.get("norms")
    if norms is None:
        sizes = view.list_sizes()
        batches = split_by_weight(sizes, max(BATCH_POSTINGS, int(sizes.sum()) // 32))
        norms = view.memo["norms"] = np.sqrt(sum(map_threads(squares, batches)))
    return norms

"""Ragged arrays: one flat array, and offsets where row i is flat[offsets[i]:offsets[i + 1]]."""

import numpy as np

from tcfs.arrays import Array
from tcfs.arrays.kernels import kernel


def offsets_of(sizes: Array | list[int]) -> Array:
    offsets = np.zeros(len(sizes) + 1, np.int64)
    np.cumsum(sizes, dtype=np.int64, out=offsets[1:])
    return offsets


def row_numbers(offsets: Array) -> Array:
    """The row of each flat entry."""
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def are_offsets(offsets: Array, total: int) -> bool:
    """Whether every row lies within a flat array of this size."""
    ordered = bool(len(offsets)) and bool((offsets[:-1] <= offsets[1:]).all())
    return ordered and offsets[0] == 0 and offsets[-1] == total


def take_ranges(flat: Array, starts: Array, ends: Array) -> tuple[Array, Array]:
    """The given stretches of an array, end to end, and their offsets."""
    starts, ends = starts.astype(np.int64, copy=False), ends.astype(np.int64, copy=False)
    offsets = offsets_of(ends - starts)
    taken = np.empty(offsets[-1], flat.dtype)
    _copy_ranges(flat.view(np.uint8), flat.itemsize, starts, ends, taken.view(np.uint8))
    return taken, offsets


def take_rows(flat: Array, offsets: Array, rows: Array) -> tuple[Array, Array]:
    return take_ranges(flat, offsets[:-1][rows], offsets[1:][rows])


def split_by_weight(weights: Array, limit: int) -> list[slice]:
    """Consecutive slices that each weigh about `limit`; a heavier item is never divided."""
    totals = np.cumsum(weights, dtype=np.int64)
    marks = np.searchsorted(totals, np.arange(limit, totals[-1] if len(totals) else 0, limit))
    bounds = sorted({0, *(marks + 1).tolist(), len(weights)})
    return list(map(slice, bounds, bounds[1:])) or [slice(0, 0)]


@kernel
def _copy_ranges(source: Array, width: int, starts: Array, ends: Array, target: Array) -> None:
    filled = 0
    for row in range(len(starts)):
        start, size = starts[row] * width, (ends[row] - starts[row]) * width
        for at in range(size):  # unsigned indices need no wrap-around, so the loop vectorises
            target[np.uint64(filled + at)] = source[np.uint64(start + at)]
        filled += size

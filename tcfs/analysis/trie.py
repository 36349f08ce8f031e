"""A double-array trie: one memory read for each character of a word.

Characters get small codes, the commonest first, so that busy nodes lie together. A node's child
for a code is the cell at the node's base + code. A cell is base << 32 | value << 16 | code; no two
nodes share a base, so the code alone proves that the cell is that node's child.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tcfs.analysis.characters import LAST_POINT, code_points
from tcfs.arrays import Array
from tcfs.arrays.kernels import kernel, step
from tcfs.arrays.ranges import offsets_of

FIELD = 0xFFFF
ROOT = 1 << 32  # leaves have base 0, which no node uses
EMPTY = FIELD
NO_WORD = 0


class Trie(NamedTuple):
    codes: Array  # by code point; 0 for a character in no word
    cells: Array


@step
def child(cells: Array, node: int, code: int) -> int:
    """The node reached by one more character, or 0."""
    cell = cells[np.uint64((node >> 32) + code)]
    return cell if cell & FIELD == code else 0


@step
def value_of(node: int) -> int:
    return node >> 16 & FIELD


def build_trie(words: Sequence[str], values: Array, canonical: Array) -> Trie:
    """Map words to values from 1. Each code point is read as its entry in `canonical`."""
    points = canonical[np.minimum(code_points("".join(words)), LAST_POINT)]
    uses = np.bincount(points, minlength=LAST_POINT + 1)
    alphabet = np.argsort(-uses, kind="stable")[: min(np.count_nonzero(uses), FIELD - 1)]
    codes = np.zeros(LAST_POINT + 1, np.uint16)
    codes[alphabet] = np.arange(1, len(alphabet) + 1)

    edges, word_nodes = _edges(codes[points], offsets_of([len(word) for word in words]))
    parents, edge_codes = edges >> 16, edges & FIELD
    bases = _bases(np.bincount(parents, minlength=len(edges) + 1), edge_codes)
    node_values = np.zeros(len(bases), np.int64)
    node_values[word_nodes] = values
    cells = np.full(bases.max() + FIELD + 1, EMPTY, np.int64)
    cells[bases[parents] + edge_codes] = bases[1:] << 32 | node_values[1:] << 16 | edge_codes
    return Trie(codes[canonical], cells)


def _edges(codes: Array, offsets: Array) -> tuple[Array, Array]:
    """Sorted parent << 16 | code, where edge i leads to node i + 1; and each word's last node."""
    lengths = np.diff(offsets)
    nodes = np.zeros(len(lengths), np.int64)
    edges = np.empty(0, np.int64)
    for depth in range(lengths.max(initial=0)):
        longer = np.flatnonzero(lengths > depth)
        keys = nodes[longer] << 16 | codes[offsets[longer] + depth]
        level, numbers = np.unique(keys, return_inverse=True)
        nodes[longer] = numbers + len(edges) + 1
        edges = np.concatenate([edges, level])
    return edges, nodes


def _bases(fanouts: Array, codes: Array) -> Array:
    order = np.concatenate([[0], np.argsort(-fanouts[1:], kind="stable") + 1])
    bases = np.zeros(len(fanouts), np.int64)
    offsets, room = offsets_of(fanouts), 2 * len(codes) + 2 * FIELD
    while not _place(order, offsets, codes, np.zeros(room, bool), np.zeros(room, bool), bases):
        room *= 2
    return bases


@kernel
def _place(
    order: Array, offsets: Array, codes: Array, filled: Array, base_used: Array, bases: Array
) -> int:
    """Give each node the first free base where its children fit; 0 if room runs out.

    Nodes come largest first. The search resumes where the last ended, and starts over for the
    gaps only when nodes have halved in size, which keeps the whole near linear.
    """
    base, size_at_restart = 1, 0
    for node in order:
        first, last = offsets[node], offsets[node + 1]
        if last == first and node != 0:
            break
        if node == order[min(1, len(order) - 1)] or 2 * (last - first) <= size_at_restart:
            base, size_at_restart = 1, last - first
        edge = first
        while base_used[base] or edge < last:
            if base_used[base] or filled[base + codes[edge]]:
                base, edge = base + 1, first
                if base + FIELD >= len(filled):
                    return 0
            else:
                edge += 1
        bases[node], base_used[base] = base, True
        for edge in range(first, last):
            filled[base + codes[edge]] = True
    return 1

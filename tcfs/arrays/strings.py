"""Many strings in one array of UTF-8, each ended by a NUL, with no Python object per string."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from tcfs.arrays import Array
from tcfs.arrays.ranges import take_rows

WORD = 8  # bytes compared at a time
KEEP_FIRST = np.array([2**64 - 2 ** (8 * (WORD - n)) for n in range(WORD + 1)], np.uint64)
MERGE_BATCH = 1_500_000  # strings sorted at once, beyond those already merged


class Strings:
    def __init__(self, data: Array, offsets: Array | None = None) -> None:
        self.data = data
        if offsets is not None:
            self.offsets = offsets

    @classmethod
    def of(cls, strings: Iterable[str]) -> "Strings":
        return cls(np.frombuffer("\0".join([*strings, ""]).encode(), np.uint8))

    @classmethod
    def join(cls, parts: Sequence["Strings"]) -> "Strings":
        return cls(np.concatenate([np.empty(0, np.uint8), *(part.data for part in parts)]))

    @cached_property
    def offsets(self) -> Array:
        return np.concatenate([[0], np.flatnonzero(self.data == 0) + 1])

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, number: int) -> str:
        return self.encoded(number).decode()

    def __reduce__(self) -> tuple[type, tuple[Array]]:
        return Strings, (self.data,)

    def encoded(self, number: int) -> bytes:
        return self.data[self.offsets[number] : self.offsets[number + 1] - 1].tobytes()

    def tolist(self, numbers: Array | None = None) -> list[str]:
        if numbers is None:
            return str(self.data.data, "utf-8").split("\0")[:-1]
        view = self.data.data
        bounds = zip(
            self.offsets[numbers].tolist(), self.offsets[1:][numbers].tolist(), strict=True
        )
        return Strings(np.frombuffer(b"".join([view[a:b] for a, b in bounds]), np.uint8)).tolist()

    def take(self, numbers: Array) -> "Strings":
        return Strings(*take_rows(self.data, self.offsets, numbers))

    def rank(self, encoded: bytes) -> int:
        """How many of these sorted strings come before the given one."""
        view, offsets = self.data.data, self.offsets.data
        return bisect_left(
            range(len(self)), encoded, key=lambda n: bytes(view[offsets[n] : offsets[n + 1] - 1])
        )

    def find(self, string: str) -> int | None:
        """The number of a string among these sorted ones."""
        encoded = string.encode(errors="replace")
        number = self.rank(encoded)
        return number if number < len(self) and self.encoded(number) == encoded else None

    def find_all(self, strings: Iterable[str]) -> Array:
        """The numbers of those strings that are among these sorted ones."""
        return np.array([n for n in map(self.find, set(strings)) if n is not None], np.intp)

    def starting_with(self, prefix: str) -> Array:
        encoded = prefix.encode(errors="replace")
        return np.arange(self.rank(encoded), self.rank(encoded + b"\xff"))

    def sorted_unique(self) -> tuple["Strings", Array]:
        """The distinct strings in code point order, and the number there of each of these.

        Sorts by the first eight bytes, then sorts what is still tied by the next eight.
        """
        padded = np.concatenate([self.data, np.zeros(WORD, np.uint8)])
        words = np.ndarray(len(self.data) + 1, ">u8", padded, strides=(1,))
        starts, sizes = self.offsets[:-1], np.diff(self.offsets)
        order = np.arange(len(self))
        is_first = np.zeros(len(self), bool)
        tied, depth = order.copy(), 0
        while len(tied):
            strings = order[tied]
            left = np.minimum(sizes[strings] - depth, WORD)
            keys = words[starts[strings] + depth].astype(np.uint64) & KEEP_FIRST[left]
            by_key = np.lexsort((keys, np.cumsum(is_first[tied])) if depth else (keys,))
            order[tied], keys = strings[by_key], keys[by_key]
            is_first[0] = True
            is_first[tied[1:][keys[1:] != keys[:-1]]] = True
            alone = is_first[tied] & np.append(is_first[tied[1:]], True)
            tied, depth = tied[~alone & (keys & 0xFF != 0)], depth + WORD
        numbers = np.empty(len(self), np.int32)
        numbers[order] = np.cumsum(is_first, dtype=np.int32) - 1
        return self.take(order[is_first]), numbers


def merge_sorted(parts: Sequence[Strings]) -> tuple[Strings, list[Array]]:
    """The union of sorted sets of strings, and where each part's strings are in it."""
    if len(parts) == 1:
        return parts[0], [np.arange(len(parts[0]), dtype=np.int32)]
    merged = Strings.of([])
    maps: list[Array] = []
    while len(maps) < len(parts):
        batch, room = [merged], MERGE_BATCH
        for part in parts[len(maps) :]:
            if room > 0:
                batch.append(part)
                room -= len(part)
        merged, numbers = Strings.join(batch).sorted_unique()
        earlier, *added = np.split(numbers, np.cumsum([len(part) for part in batch[:-1]]))
        maps = [earlier[old] for old in maps] + added
    return merged, maps

"""Many strings in one array of UTF-8, each ended by a NUL, with no Python object per string."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from tcfs.arrays import Array
from tcfs.arrays.kernels import kernel, step
from tcfs.arrays.ranges import take_rows

WORD = 8  # bytes compared at a time
KEEP_FIRST = np.array([2**64 - 2 ** (8 * (WORD - n)) for n in range(WORD + 1)], np.uint64)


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
        return np.flatnonzero(np.concatenate([[True], self.data == 0]))

    @cached_property
    def _bytes(self) -> bytes:
        return self.data.tobytes()

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, number: int) -> str:
        return self.encoded(number).decode()

    def __reduce__(self) -> tuple[type, tuple[Array]]:
        return Strings, (self.data,)

    def encoded(self, number: int) -> bytes:
        offsets = self.offsets.data
        return self.data.data[offsets[number] : offsets[number + 1] - 1].tobytes()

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
        data, starts = self._bytes, self.offsets.data[:-1]
        return bisect_left(starts, encoded, key=lambda at: data[at : data.index(0, at)])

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
    if not parts:
        return Strings.of([]), []
    if len(parts) == 1:
        return parts[0], [np.arange(len(parts[0]), dtype=np.int32)]
    half = len(parts) // 2
    (one, one_maps), (other, other_maps) = merge_sorted(parts[:half]), merge_sorted(parts[half:])
    ones, others = np.empty(len(one), np.int32), np.empty(len(other), np.int32)
    data = np.empty(len(one.data) + len(other.data), np.uint8)
    offsets = np.zeros(len(one) + len(other) + 1, np.int64)
    size = _merge(one.data, ones, other.data, others, data, offsets)
    maps = [ones[each] for each in one_maps] + [others[each] for each in other_maps]
    return Strings(data[: offsets[size]], offsets[: size + 1]), maps


@kernel
def _merge(
    one: Array, ones: Array, other: Array, others: Array, data: Array, offsets: Array
) -> int:
    """Write the union, and in `ones` and `others` each string's number there. Return its size."""
    size = i = j = one_at = other_at = 0
    while i < len(ones) or j < len(others):
        if i < len(ones) and j < len(others):
            order = compare(one, one_at, other, other_at)
        else:
            order = -1 if i < len(ones) else 1
        source, at = (one, one_at) if order <= 0 else (other, other_at)
        end = offsets[size]
        while source[np.uint64(at)]:
            data[np.uint64(end)] = source[np.uint64(at)]
            at, end = at + 1, end + 1
        data[end], offsets[size + 1] = 0, end + 1
        length = end + 1 - offsets[size]
        if order <= 0:
            ones[i], i, one_at = size, i + 1, one_at + length
        if order >= 0:
            others[j], j, other_at = size, j + 1, other_at + length
        size += 1
    return size


@step
def compare(one: Array, at: int, other: Array, other_at: int) -> int:
    """Below, at or above 0 as the one NUL-ended string sorts before, with or after the other."""
    while one[np.uint64(at)] == other[np.uint64(other_at)] and one[np.uint64(at)]:
        at, other_at = at + 1, other_at + 1
    return int(np.int64(one[np.uint64(at)]) - np.int64(other[np.uint64(other_at)]))

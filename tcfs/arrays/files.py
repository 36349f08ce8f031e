"""A file of named one-dimensional arrays: written once, memory-mapped, verified on first use.

Layout: the arrays, each at a multiple of 64 bytes; a JSON directory of name -> [dtype, length,
offset, stored bytes, checksum]; the directory's size and checksum, 8 bytes each. An array stored in
fewer bytes than it has is one zstd frame.
"""

import json
import mmap
import os
import struct
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import zstandard
from xxhash import xxh3_64_intdigest as checksum

from tcfs.arrays import Array
from tcfs.arrays.threads import map_threads
from tcfs.errors import DamagedError

ALIGNMENT = 64
FOOTER = struct.Struct("<QQ")


def write_arrays(path: Path, arrays: Mapping[str, Array], packed: Collection[str] = ()) -> int:
    """Create the file, flush it to the disk, and return the checksum that identifies it.

    The `packed` arrays are compressed, so they take memory when they are read.
    """
    contents = {name: np.ascontiguousarray(array).view("u1").data for name, array in arrays.items()}
    contents |= zip(packed, map_threads(_compress, [contents[n] for n in packed]), strict=True)
    directory = {}
    with open(path, "xb") as file:
        for name, content in contents.items():
            shape = arrays[name].dtype.str, len(arrays[name])
            directory[name] = [*shape, file.tell(), len(content), checksum(content)]
            file.write(content)
            file.write(bytes(-file.tell() % ALIGNMENT))
        listing = json.dumps(directory).encode()
        file.write(listing + FOOTER.pack(len(listing), checksum(listing)))
        file.flush()
        os.fsync(file.fileno())
    return checksum(listing)


def _compress(content: memoryview) -> memoryview:
    return min(content, memoryview(zstandard.compress(content, 1)), key=len)


class ArrayFile(Mapping[str, Array]):
    """The arrays of one file, read-only. The mapping lasts as long as any of them is in use."""

    remedy = "Restore it, or make it again."

    def __init__(self, path: Path, expected: int | None = None) -> None:
        self.path = path
        with open(path, "rb") as file:
            if os.fstat(file.fileno()).st_size < FOOTER.size:
                raise self.damaged("it is cut short")
            self._bytes = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        size, recorded = FOOTER.unpack(self._bytes[-FOOTER.size :])
        listing = self._bytes[max(0, len(self._bytes) - FOOTER.size - size) : -FOOTER.size]
        if len(listing) != size or checksum(listing) != recorded:
            raise self.damaged("it is cut short, or its directory is altered")
        if expected not in (None, recorded):
            raise self.damaged("it is not the file that was committed")
        self._directory = json.loads(listing)
        self._verified: dict[str, Array] = {}

    def __getitem__(self, name: str) -> Array:
        if name not in self._verified:
            dtype, length, _, size, recorded = self._directory[name]
            content = self.unverified(name)
            if checksum(content) != recorded:
                raise self.damaged(f"the checksum of {name} does not match")
            if size < length * np.dtype(dtype).itemsize:
                content = memoryview(zstandard.decompress(content))
            self._verified[name] = np.frombuffer(content, dtype, length)
        return self._verified[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._directory)

    def __len__(self) -> int:
        return len(self._directory)

    @property
    def size(self) -> int:
        return len(self._bytes)

    def unverified(self, name: str) -> memoryview:
        """The stored bytes, for a large array whose pieces carry their own checksums."""
        _, _, offset, size, _ = self._directory[name]
        return memoryview(self._bytes)[offset : offset + size]

    def verify(self) -> None:
        """Check every byte, padding included, even those that were sound before."""
        self._verified.clear()
        for name, (_, _, offset, size, _) in self._directory.items():
            self[name]
            end = offset + size
            if any(self._bytes[end : end + -end % ALIGNMENT]):
                raise self.damaged(f"the padding after {name} is altered")

    def damaged(self, how: str) -> DamagedError:
        return DamagedError(f"{self.path} is damaged: {how}. {self.remedy}")


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A name to write to. The file takes the place of `path` only once it is whole."""
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".{os.urandom(8).hex()}{target.suffix}")
    try:
        yield draft
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def narrow(array: Array) -> Array:
    """Non-negative integers in the smallest type that holds them."""
    return array.astype(np.min_scalar_type(int(array.max(initial=0))), copy=False)

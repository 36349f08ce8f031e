"""A segment's stored text: all documents end to end as UTF-16, in checksummed zstd blocks.

UTF-16 holds a Chinese character in two bytes and costs Python almost nothing to produce.
"""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np
import zstandard
from xxhash import xxh3_64_intdigest

from tcfs.arrays import Array
from tcfs.arrays.ranges import offsets_of

BLOCK_BYTES = 1 << 16
LEVEL = 2


def encode(text: str) -> bytes:
    return text.encode("utf-16-le", "surrogatepass")


def digest(encoded: bytes) -> int:
    return xxh3_64_intdigest(encoded)


class TextWriter:
    def __init__(self) -> None:
        self._compressor = zstandard.ZstdCompressor(LEVEL, write_checksum=True)
        self._blocks: list[bytes] = []
        self._pending = b""
        self._sizes: list[int] = []

    def add(self, encoded: list[bytes]) -> None:
        self._sizes += map(len, encoded)
        content = memoryview(b"".join([self._pending, *encoded]))
        whole = len(content) - len(content) % BLOCK_BYTES
        for start in range(0, whole, BLOCK_BYTES):
            self._blocks.append(self._compressor.compress(content[start : start + BLOCK_BYTES]))
        self._pending = bytes(content[whole:])

    def finish(self) -> dict[str, Array]:
        blocks = [*self._blocks, self._compressor.compress(self._pending)]
        return {
            "text": np.frombuffer(b"".join(blocks), np.uint8),
            "block_offsets": offsets_of([len(block) for block in blocks]),
            "text_offsets": offsets_of(self._sizes),
        }


def read_texts(
    text: memoryview, arrays: Mapping[str, Array], documents: Iterable[int]
) -> Iterator[str]:
    """Raises ZstdError on damage. Documents in ascending order share the work on a block."""
    decompressor = zstandard.ZstdDecompressor()
    blocks, offsets = arrays["block_offsets"].data, arrays["text_offsets"].data
    held, content = -1, b""
    for document in documents:
        start, end, pieces = offsets[document], offsets[document + 1], []
        while start < end:
            block, within = divmod(start, BLOCK_BYTES)
            if block != held:
                frame = text[blocks[block] : blocks[block + 1]]
                if not 0 <= zstandard.frame_content_size(frame) <= BLOCK_BYTES:
                    raise zstandard.ZstdError("a block of the wrong size")
                held, content = block, decompressor.decompress(frame)
            pieces.append(content[within : within + end - start])
            start = (block + 1) * BLOCK_BYTES
        yield b"".join(pieces).decode("utf-16-le", "surrogatepass")

"""Any input as a binary file that can be read twice, unpacked within the expansion limit."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from tcfs import limits
from tcfs.errors import TcfsError

_CHUNK_BYTES = 1 << 20
_IN_MEMORY_BYTES = 32 << 20
_COMPRESSIONS = {
    b"\x1f\x8b": "gzip",
    b"BZh": "bz2",
    b"\xfd7zXZ\0": "lzma",
    b"\x28\xb5\x2f\xfd": "zstandard",
}


def peek(file: IO[bytes], size: int) -> bytes:
    """The first bytes of a file, which is left at its start."""
    file.seek(0)
    head = file.read(size)
    file.seek(0)
    return head


def rewind(text: IO[str]) -> IO[str]:
    """Go back to the first character after any byte-order mark."""
    text.seek(0)
    if text.read(1) != "\ufeff":
        text.seek(0)
    return text


def size_of(file: IO[bytes]) -> int:
    size = file.seek(0, 2)
    file.seek(0)
    return size


def check_expansion(name: str, packed: int, unpacked: int) -> None:
    allowed = max(packed * limits.EXPANSION_RATIO, limits.EXPANSION_FLOOR_BYTES)
    if unpacked > allowed:
        raise TcfsError(
            f"{name} expands to more than the limit of {allowed:,} bytes for a file of its size. "
            "If you trust it, unpack it first."
        )


@contextmanager
def parsing(name: str, kind: str) -> Iterator[None]:
    """Explain the failure of a format's library, whose errors have no common base."""
    try:
        yield
    except (TcfsError, MemoryError):
        raise
    except Exception as error:
        cause = " ".join(str(error).split()).rstrip(".")[:200] or type(error).__name__
        raise TcfsError(
            f"Cannot read {name} as {kind}: {cause}. Check that the file is whole."
        ) from error


def spool(stream: IO[bytes], name: str, packed: int | None = None) -> IO[bytes]:
    """A seekable copy, in memory while it is small. `packed` is the size it expands from."""
    from tempfile import SpooledTemporaryFile

    copy = SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115 - the caller closes it
    try:
        while chunk := stream.read(_CHUNK_BYTES):
            copy.write(chunk)
            if packed is not None:
                check_expansion(name, packed, copy.tell())
    except BaseException:
        copy.close()
        raise
    copy.seek(0)
    return copy


def decompressed(file: IO[bytes], name: str) -> IO[bytes] | None:
    """The content of a compressed file, known by its first bytes. None if it is not compressed."""
    from importlib import import_module

    head = peek(file, 10)
    module = next((m for magic, m in _COMPRESSIONS.items() if head.startswith(magic)), None)
    if module is None or (module == "bz2" and head[4:5] not in (b"1", b"\x17")):
        return None
    packed = size_of(file)
    with parsing(name, "a compressed file"):
        stream: Any = import_module(module).open(file, "rb")
        return spool(stream, name, packed)

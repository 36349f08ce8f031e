"""The table of contents: one small numbered file that names everything in a commit.

It has Whoosh's layout, with two pickles that each call `tcfs.index.codec` on the same JSON
manifest, and then a checksum. tcfs never unpickles it: it finds the JSON, writes the file again
from that, and accepts only the very same bytes.
"""

import json
import os
import re
import struct
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from xxhash import xxh3_64_digest

from tcfs.arrays.files import ArrayFile
from tcfs.errors import DamagedError, TcfsError

FORMAT = 1
LOCK_NAME = "MAIN_WRITELOCK"
TOC_NAME = re.compile(r"_MAIN_([0-9]+)\.toc")
DATA_NAME = re.compile(r"(?:segment|commit|pending)-[0-9a-f]{16}\.tcfs")

# The sizes of int, long and float; a byte-order probe; the layout's version; Whoosh's release.
WHOOSH_HEADER = struct.pack("!3B2i3B", 4, 8, 4, -12345, -111, 2, 7, 4)
CHECKSUM_BYTES = 8
MANY_FILES = 50

REMEDY = "Restore it, or read the corpus afresh: tcfs build INDEX CORPUS --rebuild"

Manifest = dict[str, Any]


class NoIndexError(TcfsError):
    """The folder holds no commit."""


class IndexFile(ArrayFile):
    """A commit's or a segment's arrays."""

    remedy = REMEDY


def open_files(folder: Path, files: Sequence[tuple[str, int]]) -> list[IndexFile]:
    """Map files, given their names and checksums. Each holds a descriptor while it is mapped."""
    if len(files) > MANY_FILES and os.name == "posix":
        import resource

        # A writer has two commits open, and macOS starts a process with room for 256 files.
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = 4 * len(files) + 256
        if 0 <= soft < wanted:
            with suppress(ValueError, OSError):
                allowed = wanted if hard < 0 else min(wanted, hard)
                resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
    return [IndexFile(folder / name, checksum) for name, checksum in files]


def toc_path(folder: Path, generation: int) -> Path:
    return folder / f"_MAIN_{generation}.toc"


def new_name(kind: str) -> str:
    return f"{kind}-{os.urandom(8).hex()}.tcfs"


def latest_generation(folder: Path) -> int:
    if not folder.is_dir():
        what = "is a file, not an index folder" if folder.exists() else "does not exist"
        raise NoIndexError(f"{folder} {what}. Make an index with: tcfs build INDEX CORPUS")
    names = os.listdir(folder)
    generations = [int(match[1]) for match in map(TOC_NAME.fullmatch, names) if match]
    if generations:
        return max(generations)
    if LOCK_NAME in names:
        raise NoIndexError(
            f"{folder} has no table of contents (_MAIN_*.toc): its first build has not finished, "
            "or the file was deleted. Build it again."
        )
    raise NoIndexError(f"{folder} is not a tcfs index. Make one with: tcfs build INDEX CORPUS")


def encode(manifest: Manifest) -> bytes:
    text = json.dumps(manifest).encode()
    schema = _call("revive_schema") + _argument(text)
    segments = _call("revive_segments") + _argument(text)
    counters = struct.pack("!2i", manifest["generation"], 0)
    content = WHOOSH_HEADER + _varint(len(schema)) + schema + counters + segments
    return content + xxh3_64_digest(content)


def read(folder: Path, generation: int) -> Manifest:
    path = toc_path(folder, generation)
    content = path.read_bytes()
    _, ours, tail = content.rpartition(_call("revive_segments"))
    if not ours and not any(map(DATA_NAME.fullmatch, os.listdir(folder))):
        raise TcfsError(f"{folder} is not a tcfs index: another program wrote {path.name}.")
    damaged = DamagedError(f"{path} is damaged, or tcfs did not write it. {REMEDY}")
    if xxh3_64_digest(content[:-CHECKSUM_BYTES]) != content[-CHECKSUM_BYTES:]:
        raise damaged
    try:
        manifest: Manifest = json.loads(tail[4 : 4 + int.from_bytes(tail[:4], "little")])
        if manifest["format"] > FORMAT:
            raise TcfsError(
                f"{folder} is format {manifest['format']}, and this tcfs reads up to {FORMAT}. "
                "Upgrade tcfs."
            )
        named_well = all(DATA_NAME.fullmatch(name) for name, _ in files_of(manifest))
        if named_well and manifest["generation"] == generation and encode(manifest) == content:
            return manifest
    except (ValueError, KeyError, TypeError) as error:
        raise damaged from error
    raise damaged


def files_of(manifest: Manifest) -> list[tuple[str, int]]:
    """The name and checksum of the commit's file, then of each segment's."""
    return [manifest["commit"], *manifest["segments"]]


def _call(function: str) -> bytes:
    return b"\x80\x02ctcfs.index.codec\n" + function.encode() + b"\nX"


def _argument(text: bytes) -> bytes:
    return struct.pack("<I", len(text)) + text + b"\x85R."


def _varint(number: int) -> bytes:
    return (
        bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + _varint(number >> 7)
    )

"""What a source hands to the index: entries, which are cheap to list and read only if new."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple


class Entry(NamedTuple):
    """One document of a source, perhaps not read yet. Picklable, so any worker can read it."""

    key: str  # its identity within the source: a relative path, an id, or hashes of a row
    filename: str  # what results call it
    labels: tuple[str, ...]
    fields: Mapping[str, tuple[str, ...]]  # metadata
    stamp: int  # 64 unsigned bits that change whenever the content may have
    size: int  # about its bytes, for batching and progress
    path: str | None = None  # the file to read, or else
    content: bytes | str = ""  # an archive member's bytes, or a row's text


@dataclass(frozen=True)
class Source:
    """A folder, archive, table or stream, with its layout worked out."""

    name: str  # the base name, or --source-name
    location: str  # the resolved path; empty for standard input and Python objects
    is_table: bool  # rows, as against files
    size: int | None  # about the sum of its entries' sizes, if known
    entries: Iterator[Entry]
    notes: list[str] = field(default_factory=list)  # inferred and skipped; whole once entries end

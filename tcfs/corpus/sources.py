"""From whatever the user names to a source: tell what kind it is, and hand it to its reader."""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import IO, Any

from tcfs.corpus import archives
from tcfs.corpus.entries import Entry, Source
from tcfs.corpus.folders import open_folder
from tcfs.corpus.layout import Layout
from tcfs.corpus.names import legible, tidy
from tcfs.corpus.options import ReadOptions
from tcfs.corpus.reading import check_size
from tcfs.corpus.records import object_table
from tcfs.corpus.rows import table_entries
from tcfs.corpus.sheets import parquet_table, workbook_table
from tcfs.corpus.streams import decompressed, parsing, peek, size_of, spool
from tcfs.corpus.table import Table
from tcfs.corpus.textfiles import text_table
from tcfs.corpus.tree import Folder
from tcfs.errors import TcfsError

_PACKING_SUFFIXES = re.compile(r"(?:\.(?:gz|bz2|xz|zst|zip|tar|tgz))+$", re.IGNORECASE)
_OLD_WORKBOOK = b"\xd0\xcf\x11\xe0"


def source_name(thing: object) -> str:
    """The name that a source has unless it is given another. Nothing is read."""
    if not isinstance(thing, str | os.PathLike):
        return "python"
    if thing == "-":
        return "stdin"
    return legible(os.path.basename(os.path.abspath(os.path.expanduser(thing)))) or "root"


def open_source(
    thing: Any, options: ReadOptions, name: str | None = None, *, labelled: bool = True
) -> Source:
    """Work out the layout of a path, standard input ("-") or Python object.

    With `labelled=False`, labels are optional and each line of a plain text file is a document.
    """
    name = tidy(name) or source_name(thing)
    if not isinstance(thing, str | os.PathLike):
        table = object_table(thing, name)
        table.keeps_blank_rows = not labelled  # so that predictions line up with the items
        return _Opener(name, "", options, labelled).rows(table, None)
    path = os.path.expanduser(thing)
    try:
        if thing == "-":
            return _Opener(name, "", options, labelled).open("", sys.stdin.buffer)
        if not os.path.exists(path):
            raise TcfsError(f"{legible(path)} does not exist. Check the path.")
        if os.path.isdir(path):
            return open_folder(path, options, name, labelled)
        if os.path.isfile(path):
            return _Opener(name, os.path.realpath(path), options, labelled).open(source_name(path))
        with open(path, "rb") as pipe:
            return _Opener(name, "", options, labelled).open(source_name(path), pipe)
    except OSError as error:
        raise TcfsError(
            f"Cannot read {legible(str(error.filename or path))}: {error.strerror or error}. "
            "Make it readable, or leave it out with --exclude."
        ) from error


@dataclass
class _Opener:
    """Opens one file, and keeps what it opened until the last entry has been taken."""

    name: str
    location: str
    options: ReadOptions
    labelled: bool
    notes: list[str] = field(default_factory=list)
    files: ExitStack = field(default_factory=ExitStack)

    def open(self, filename: str, pipe: IO[bytes] | None = None) -> Source:
        try:
            file = self.files.enter_context(
                spool(pipe, self.name) if pipe else open(self.location, "rb")  # noqa: SIM115
            )
            if content := decompressed(file, self.name):
                file = self.files.enter_context(content)
            return self._content(file, _PACKING_SUFFIXES.sub("", filename))
        except BaseException:
            self.files.close()
            raise

    def rows(self, table: Table, size: int | None) -> Source:
        entries = table_entries(table, self.name, self.options, self.labelled, self.notes)
        return self._source(True, size, entries)

    def _content(self, file: IO[bytes], filename: str, nested: bool = False) -> Source:
        layout = Layout(self.name, self.options, self.labelled)
        archive = archives.open_archive(file, self.name, layout.sieve)
        size, head = size_of(file), peek(file, 4)
        if head == _OLD_WORKBOOK or (archive and archives.is_workbook(archive)):
            return self.rows(workbook_table(file, self.name, self.options, self.notes), None)
        if head == b"PAR1":
            return self.rows(parquet_table(file, self.name), None)
        if archive and not nested:
            return self._archive(archive, filename, layout)
        suffix = os.path.splitext(filename)[1].lower()
        is_page = suffix in (".html", ".htm")
        by_line = not self.location or not (self.labelled or is_page)
        if table := text_table(file, self.name, suffix, self.options, by_line, self.notes):
            return self.rows(table, size)
        return self._document(file, filename, layout)

    def _archive(self, archive: archives.Archive, stem: str, layout: Layout) -> Source:
        if any(member.path == "[Content_Types].xml" for member in archive.members):
            raise TcfsError(f"{self.name} is an office document. Save it as plain text first.")
        with parsing(self.name, "an archive"):
            root = archives.member_tree(archive, layout.sieve)
        if member := archives.only_member(archive, root, layout.sieve):
            self.notes.append(f"Read {member.path} in the archive.")
            with parsing(self.name, "an archive"), archive.open(member.handle) as stream:
                file = self.files.enter_context(spool(stream, self.name))
            return self._content(file, member.path, nested=True)
        placed = archives.place_members(archive, root, stem, layout)
        self.notes += layout.notes
        size = sum(member.size for *_, member in placed)
        return self._source(False, size, archives.member_entries(archive, placed, self.name))

    def _document(self, file: IO[bytes], filename: str, layout: Layout) -> Source:
        from xxhash import xxh3_64_intdigest

        size = size_of(file)
        check_size(self.name, size)
        data = file.read()
        ((key, labels, fields, _),) = layout.place(Folder(files={filename: data}), "", bytes)
        self.notes += ["Read as one document, since its lines are not rows.", *layout.notes]
        entry = Entry(key, self.name, labels, fields, xxh3_64_intdigest(data), size, None, data)
        return self._source(False, size, iter([entry]))

    def _source(self, is_table: bool, size: int | None, entries: Iterator[Entry]) -> Source:
        def then_close() -> Iterator[Entry]:
            with self.files:
                yield from entries

        return Source(self.name, self.location, is_table, size, then_close(), self.notes)

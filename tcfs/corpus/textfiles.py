"""What one text file holds: JSON, fastText lines, delimited rows, plain lines, or one document."""

import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import IO

from tcfs.corpus.decoding import WIDE_WINDOW, decode
from tcfs.corpus.delimited import DELIMITERS, Dialect, best_dialect, delimited_rows
from tcfs.corpus.options import ReadOptions
from tcfs.corpus.records import json_table
from tcfs.corpus.streams import peek, rewind
from tcfs.corpus.table import Row, Table, grid_table, named_table
from tcfs.corpus.vocabulary import is_column_name
from tcfs.errors import TcfsError

_HEAD_CHARACTERS = 1 << 17
_AGREEMENT = 0.6  # with less, the delimiter is only punctuation in a single column
_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_JSON_OPENING = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_FASTTEXT_LABEL = re.compile(r"(?<!\S)__label__(\S+)")
_DECLARED_DELIMITER = re.compile(r'"?sep=(.)"?[\r\n]')


def text_table(
    file: IO[bytes], name: str, suffix: str, options: ReadOptions, by_line: bool, notes: list[str]
) -> Table | None:
    """The file as a table. None if it is prose, unless `by_line` makes each line a document."""
    encoding = _encoding(file, name, options.encoding)
    # Bad bytes travel as surrogates, by which `read_entries` knows the damaged rows.
    errors = "replace" if encoding.startswith(("utf-16", "utf-32")) else "surrogateescape"
    text = io.TextIOWrapper(file, encoding, errors, newline="")
    head = rewind(text).read(_HEAD_CHARACTERS) + text.readline()
    if len(head) < _HEAD_CHARACTERS and not head.strip():
        raise TcfsError(f"{name} holds no documents: it is empty. Check that it was saved.")
    rewind(text)
    table = _table(text, head, name, suffix, options, notes)
    if table is None and by_line:
        table = named_table(["text"], zip(line.rstrip("\r\n") for line in text))
    if table is None:
        text.detach()  # or it would close the file
    else:
        notes.insert(0, f"The encoding is {encoding}.")
    return table


def _encoding(file: IO[bytes], name: str, given: str | None) -> str:
    """The encoding, judged from the first stretch of the file that is not all ASCII."""
    chunks = iter(lambda: file.read(4 * WIDE_WINDOW) + file.readline(WIDE_WINDOW), b"")
    head = peek(file, 4 * WIDE_WINDOW)
    if head.isascii() and b"\0" not in head:
        head = next((chunk for chunk in chunks if not chunk.isascii()), head)
        file.seek(0)
    return decode(head, name, given, WIDE_WINDOW).encoding


def _table(
    text: IO[str], head: str, name: str, suffix: str, options: ReadOptions, notes: list[str]
) -> Table | None:
    if suffix in _JSON_SUFFIXES or _JSON_OPENING.match(head):
        return json_table(text, head, name)
    lines = [line for line in head.splitlines()[:100] if line.strip()]
    if 2 * sum(1 for line in lines if _FASTTEXT_LABEL.search(line)) > len(lines):
        return named_table(["text", "label"], _fasttext_rows(text))
    columns = (options.label_column, options.id_column, *options.text_column, *options.keep)
    expected = suffix in (".csv", ".tsv") or any(columns) or options.no_header
    declared = _DECLARED_DELIMITER.match(head)  # a line that Excel understands
    dialect = Dialect(True, 1.0, declared[1]) if declared else best_dialect(head)
    if not lines or not (expected or _is_tabular(lines, dialect)):
        return None
    delimiter = dialect.delimiter
    names_one_column = delimiter not in lines[0] and is_column_name(lines[0])
    if not dialect.shows_header and (dialect.agreement < _AGREEMENT or names_one_column):
        cells = delimited_rows(text, head, ",", name)
        return grid_table(zip(map(",".join, cells)), options, notes)
    notes.append(f"Cells are separated by {DELIMITERS.get(delimiter, delimiter)}.")
    rows = delimited_rows(text, head, delimiter, name)
    return grid_table(islice(rows, 1, None) if declared else rows, options, notes, delimiter)


def _is_tabular(lines: list[str], dialect: Dialect) -> bool:
    """Prose has commas and indents too, so a file with no telling name needs more evidence."""
    rows = [line.strip().split(dialect.delimiter) for line in lines]
    if dialect.agreement < _AGREEMENT or 2 * sum(len(row) > 1 for row in rows) <= len(rows):
        return False
    if dialect.delimiter == "\t" or dialect.shows_header:
        return True
    classes = min(len({row[end] for row in rows}) for end in (0, -1))
    return classes > 1 and 2 * classes <= len(rows) and all(len(row) > 1 for row in rows)


def _fasttext_rows(text: IO[str]) -> Iterator[Row]:
    for line in text:
        pieces = _FASTTEXT_LABEL.split(line)
        labels = tuple(label.rstrip(",") for label in pieces[1::2])
        yield "".join(pieces[::2]).strip().removeprefix(", "), labels

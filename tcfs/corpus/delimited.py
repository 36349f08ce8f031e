"""CSV and its relatives. The dialect is the one under which the rows agree best on their width."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO, Any, NamedTuple

from tcfs.corpus.streams import rewind
from tcfs.corpus.table import SAMPLE_ROWS, TITLE_ROWS, Row, is_plain_header
from tcfs.errors import TcfsError

DELIMITERS = {"\t": "tabs", ",": "commas", ";": "semicolons", "|": "bars"}
_LONGEST_CELL = 2**31 - 1  # the limit on a document is checked later, with a better message


class Dialect(NamedTuple):
    """A delimiter and the evidence for it, in an order that makes the best one the greatest."""

    shows_header: bool
    agreement: float  # about the share of rows with the usual width, if that is 2 or more
    delimiter: str


def best_dialect(head: str) -> Dialect:
    csv.field_size_limit(_LONGEST_CELL)
    dialects = (_tried(head, mark, quoted) for mark in DELIMITERS for quoted in (True, False))
    return max(dialects, key=lambda dialect: dialect[:2])


def _tried(head: str, delimiter: str, quoted: bool) -> Dialect:
    reader = _reader(io.StringIO(head, newline=""), delimiter, quoted, strict=False)
    rows = [row for row in islice(reader, SAMPLE_ROWS) if row]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return Dialect(False, 0.0, delimiter)
    shows_header = any(is_plain_header(row) for row in rows[:TITLE_ROWS] if len(row) > 1)
    # A text may hold the delimiter unquoted, so a row of another width counts for half.
    agreeing = max(widths.values())
    return Dialect(shows_header, (agreeing + widths.total()) / 2 / len(rows), delimiter)


def delimited_rows(text: IO[str], head: str, delimiter: str, name: str) -> Iterator[Row]:
    """The rows of a seekable text whose opening is `head`."""
    csv.field_size_limit(_LONGEST_CELL)
    is_plain_csv = delimiter != "\t" and _row_count(head, delimiter) is not None
    quoted = is_plain_csv or _uses_quotes(text, delimiter)
    rewind(text)
    reader = _reader(text, delimiter, quoted, skipinitialspace=quoted and f'{delimiter} "' in head)
    try:
        yield from reader
    except csv.Error as error:
        raise TcfsError(
            f"{name} has a stray or unclosed quote at or before line {reader.line_num}. Put "
            'quotes around that cell and double the quotes inside it ("").'
        ) from error


def _reader(lines: Iterable[str], delimiter: str, quoted: bool, **changes: Any) -> Any:
    """By default, a quote must be well formed and may follow a space."""
    quoting = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    settings: dict[str, Any] = {"quoting": quoting, "strict": True, "skipinitialspace": quoted}
    return csv.reader(lines, delimiter=delimiter, **settings | changes)


def _row_count(text: str | IO[str], delimiter: str) -> int | None:
    """The rows that are not empty, if all the quotes are well formed."""
    lines = io.StringIO(text, newline="") if isinstance(text, str) else text
    try:
        return sum(map(bool, _reader(lines, delimiter, quoted=True)))
    except csv.Error:
        return None


def _uses_quotes(text: IO[str], delimiter: str) -> bool:
    """Whether quotes enclose cells, or are only text, as in most files with tabs.

    One stray quote anywhere would swallow the rows after it, so the whole file is looked at.
    """
    rewind(text)
    if not any('"' in chunk for chunk in iter(lambda: text.read(1 << 20), "")):
        return False
    rewind(text)
    widths = Counter(filter(None, map(len, _reader(text, delimiter, quoted=False))))
    rewind(text)
    quoted_rows = _row_count(text, delimiter)
    if len(widths) == 1:  # every line is a whole row
        return quoted_rows == widths.total()
    return quoted_rows is not None or delimiter != "\t"

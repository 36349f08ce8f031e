"""CSV and its relatives. The dialect is the one under which the rows agree best on their width."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import IO, Any

from tcfs.corpus.table import SAMPLE_ROWS, Row
from tcfs.corpus.vocabulary import is_column_name
from tcfs.errors import TcfsError

DELIMITERS = {"\t": "tabs", ",": "commas", ";": "semicolons", "|": "bars"}
_LONGEST_CELL = 2**31 - 1  # the limit on a document is checked later, with a better message


def best_delimiter(head: str) -> tuple[str, float]:
    """The delimiter, and the share of rows that have the usual width under it (0 for none)."""
    csv.field_size_limit(_LONGEST_CELL)
    scores = {
        delimiter: max(_agreement(head, delimiter, quoted) for quoted in (True, False))
        for delimiter in DELIMITERS
    }
    best = max(scores, key=scores.__getitem__)
    return best, scores[best][1]


def _agreement(head: str, delimiter: str, quoted: bool) -> tuple[bool, float]:
    """Whether a header shows in this dialect, and how well the rows agree with the usual width."""
    reader = _reader(io.StringIO(head, newline=""), delimiter, quoted, strict=False)
    rows = [row for row in islice(reader, SAMPLE_ROWS) if row]
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths:
        return False, 0.0
    named = any(len(row) > 1 and any(map(is_column_name, row)) for row in rows[:1])
    # A text may hold the delimiter unquoted, so a wider row counts for something.
    usual, agreeing = widths.most_common(1)[0]
    wider = sum(count for width, count in widths.items() if width != usual)
    return named, (agreeing + wider / 2) / len(rows)


def delimited_rows(text: IO[str], head: str, delimiter: str, name: str) -> Iterator[Row]:
    """The rows of a seekable text whose opening is `head`."""
    csv.field_size_limit(_LONGEST_CELL)
    is_plain_csv = delimiter != "\t" and _row_count(head, delimiter) is not None
    quoted = is_plain_csv or _uses_quotes(text, delimiter)
    text.seek(0)
    reader = _reader(text, delimiter, quoted)
    try:
        yield from reader
    except csv.Error as error:
        raise TcfsError(
            f"{name} has a stray or unclosed quote at or before line {reader.line_num}. Put "
            'quotes around that cell and double the quotes inside it ("").'
        ) from error


def _reader(lines: Iterable[str], delimiter: str, quoted: bool, strict: bool = True) -> Any:
    quoting = csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE
    return csv.reader(
        lines, delimiter=delimiter, quoting=quoting, strict=strict, skipinitialspace=quoted
    )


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
    text.seek(0)
    if not any('"' in chunk for chunk in iter(lambda: text.read(1 << 20), "")):
        return False
    text.seek(0)
    widths = Counter(filter(None, map(len, _reader(text, delimiter, quoted=False))))
    text.seek(0)
    quoted_rows = _row_count(text, delimiter)
    if len(widths) == 1:  # every line is a whole row
        return quoted_rows == widths.total()
    return quoted_rows is not None or delimiter != "\t"

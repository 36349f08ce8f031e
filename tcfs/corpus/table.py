"""Rows of any format in one shape, and the search for the header among the first of them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from tcfs.corpus.names import cell_text, tidy
from tcfs.corpus.options import ReadOptions
from tcfs.corpus.vocabulary import is_column_name

Row = Sequence[Any]

SAMPLE_ROWS = 1_000
TITLE_ROWS = 10
_LONGEST_NAME = 40
_NUMBER = re.compile(r"[-+]?\d+(?:[.,]\d+)?")


@dataclass
class Table:
    names: list[str]  # "1", "2" and so on if there is no header
    sample: list[Row]  # the first rows, from which the columns are inferred
    rest: Iterator[Row]
    delimiter: str = ""  # which a text may hold unquoted, so that its row has too many cells
    header: Row | None = None  # as it was written, to be known again where files were joined
    keeps_blank_rows: bool = False


def named_table(names: Iterable[object], rows: Iterable[Row]) -> Table:
    """A table whose format names its columns."""
    rest = iter(rows)
    return Table([tidy(name) for name in names], list(islice(rest, SAMPLE_ROWS)), rest)


def grid_table(
    rows: Iterable[Row], options: ReadOptions, notes: list[str], delimiter: str = ""
) -> Table:
    """A table from a sheet or delimited text, which may open with titles and may lack a header."""
    rest = iter(rows)
    sample = list(islice(filter(filled_cells, rest), SAMPLE_ROWS))
    if not sample:
        return Table([], [], rest)
    if titles := _title_rows(sample, options):
        notes.append(f"Skipped {titles} title row{'s' * (titles > 1)} above the table.")
        sample = sample[titles:]
    if options.no_header or not _is_header(sample[0], sample[1:], options):
        width = Counter(map(len, sample)).most_common(1)[0][0]
        return Table([str(number + 1) for number in range(width)], sample, rest, delimiter)
    header = sample[0]
    names = [tidy(cell) for cell in header]
    if not any(map(is_column_name, names)):
        notes.append("Took the first row for a header. If it is a document, add --no-header.")
    while not names[-1] and not any(filled_cells(row[len(names) - 1 :]) for row in sample):
        names.pop()
    names = [name or str(number + 1) for number, name in enumerate(names)]
    return Table(names, sample[1:], rest, delimiter, header)


def all_rows(table: Table) -> Iterator[Row]:
    return chain(table.sample, table.rest)


def filled_cells(row: Row) -> int:
    return sum(1 for cell in row if cell_text(cell).strip(" \t\r\n\0\x1a\xa0\u3000"))


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def _title_rows(sample: list[Row], options: ReadOptions) -> int:
    """How many rows stand above the table, as titles and comments do."""
    if options.no_header:
        return 0
    usual = Counter(map(filled_cells, sample)).most_common(1)[0][0]
    for number, row in enumerate(sample[:TITLE_ROWS]):
        if filled_cells(row) >= usual and _names_columns(row, options):
            return number
    full = next(number for number, row in enumerate(sample) if filled_cells(row) >= usual)
    above = sample[:full]
    if not above or full > TITLE_ROWS or any(filled_cells(row) > 1 for row in above):
        return 0
    stand_apart = all(len(row) == 1 or cell_text(row[0]).startswith("#") for row in above)
    return full if stand_apart or _is_header(sample[full], sample[full + 1 :], options) else 0


def _names_columns(row: Row, options: ReadOptions) -> bool:
    """Whether a row holds a name that the user gave, or only names, one of them well known."""
    cells = [tidy(cell) for cell in row]
    asked = (*options.text_column, *options.keep, options.label_column, options.id_column)
    wanted = {name.lower() for name in asked if isinstance(name, str) and not name.isdigit()}
    if (wanted - {"none"}).intersection(map(str.lower, cells)):
        return True
    return is_plain_header(cells)


def is_plain_header(cells: Sequence[str]) -> bool:
    # One known word beside a sentence is a class that happens to be called "review".
    known = [cell for cell in cells if is_column_name(cell)]
    return len(known) > 1 or (len(known) == 1 and all(map(_could_be_name, cells)))


def _could_be_name(cell: str) -> bool:
    is_sentence = len(cell.encode()) > _LONGEST_NAME or re.search("[，。！？!]", cell)
    return not is_sentence and not is_number(cell)


def _is_header(first: Row, body: list[Row], options: ReadOptions) -> bool:
    cells = [tidy(cell) for cell in first]
    columns = [
        Counter(tidy(row[at]) for row in body if at < len(row) and row != first)
        for at in range(len(cells))
    ]
    recurs = any(cell and cell in column for cell, column in zip(cells, columns, strict=True))
    if _names_columns(first, options):
        return not recurs or sum(map(is_column_name, cells)) > 1
    if recurs or not all(map(_could_be_name, cells)):
        return False
    # An unknown name stands out above numbers, or above classes that each come many times.
    return any(
        all(map(is_number, filter(None, column))) or column.total() >= 5 * len(column)
        for column in columns
        if any(column)
    )

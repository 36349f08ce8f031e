"""A table's rows as entries. The loop runs once per row, so whatever repeats is looked up."""

from collections.abc import Callable, Iterator, Mapping
from operator import itemgetter
from typing import Any

from xxhash import xxh3_64_intdigest, xxh32_hexdigest

from tcfs.corpus.columns import ColumnChooser, Columns
from tcfs.corpus.entries import Entry
from tcfs.corpus.names import cell_text, class_labels, keyword, keywords
from tcfs.corpus.options import ReadOptions
from tcfs.corpus.table import Row, Table, all_rows, filled_cells
from tcfs.errors import TcfsError

_REMEMBERED_CELLS = 100_000

# Without an id, a key is hashes of the text, the fields and the labels, and then an occurrence.
KEY_OF_TEXT, KEY_OF_FIELDS = 16, 24  # the lengths of its beginnings


class _Memo(dict):
    """A function's results by argument, so that equal cells share one result."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self.function = function

    def __missing__(self, cell: Any) -> Any:
        if len(self) >= _REMEMBERED_CELLS:
            self.clear()
        result = self[cell] = self.function(cell)
        return result


def table_entries(
    table: Table, source: str, options: ReadOptions, labelled: bool, notes: list[str]
) -> Iterator[Entry]:
    """Choose the columns now, and make the entries as they are asked for."""
    if not any(table.keeps_blank_rows or filled_cells(row) for row in table.sample):
        raise TcfsError(f"{source} holds no documents. Give a table with at least one row.")
    chooser = ColumnChooser(table, source)
    columns = chooser.choose(options, labelled)
    notes.append(chooser.describe(columns, labelled))
    return _entries(table, columns, source, options, notes)


def _entries(
    table: Table, columns: Columns, source: str, options: ReadOptions, notes: list[str]
) -> Iterator[Entry]:
    class_names, fields = dict(options.class_names), options.fixed_fields()
    labels_of = _Memo(lambda cell: class_labels(cell, class_names, options.label_separator))
    fields_of = _fields_reader(columns.kept, fields)
    text_of = itemgetter(*columns.text)
    _, label_at, id_at, kept = columns
    width, header = len(table.names), table.header
    labels: tuple[str, ...] = ()
    fields_mark, labels_marks = _mark(sorted(fields.items())), _Memo(lambda own: _mark(sorted(own)))
    occurrences: dict[int, int] = {}
    ids: dict[str, int] = {}
    number = unlabelled = textless = 0
    new = tuple.__new__  # Entry(...) would run a Python function for every row
    for row in all_rows(table):
        if row == header:
            continue
        if len(row) != width:
            row = _fitted(row, table, columns, f"Row {number + 1} of {source}")
        text = text_of(row)
        if type(text) is not str:
            text = cell_text(text)
        # Only a row whose text is next to nothing can be blank.
        if len(text) < 2 or text.isspace():
            if not (table.keeps_blank_rows or filled_cells(row)):
                continue
            textless += not text.strip()
        number += 1
        data = text.encode("utf-8", "surrogatepass")
        stamp = xxh3_64_intdigest(data)
        if label_at is not None:
            try:
                labels = labels_of[row[label_at]]
            except TypeError:  # a list is not hashable
                labels = labels_of[keywords(row[label_at])]
            if not labels:
                unlabelled += 1
        if kept:
            fields, fields_mark = fields_of(row)
        if id_at is None:
            # Saving a table again can change its cells' outer spaces and their line ends.
            bare = data.strip().replace(b"\r\n", b"\n")
            mark = stamp if len(bare) == len(data) else xxh3_64_intdigest(bare)
            key = f"{mark:016x}{fields_mark}{labels_marks[labels]}"
            mark = hash(key)  # smaller to keep than the key
            occurrence = occurrences[mark] = occurrences.get(mark, 0) + 1
            key, filename = f"{key}:{occurrence}", f"{source}:{number}"
        else:
            key = filename = _new_id(row[id_at], number, ids, source)
        yield new(Entry, (key, filename, labels, fields, stamp, len(data), None, text))
    if textless:
        notes.append(f"Rows without text: {textless:,} of {number:,}.")
    if unlabelled:
        notes.append(f"Rows without a label: {unlabelled:,} of {number:,}.")


def _mark(values: list[Any]) -> str:
    return xxh32_hexdigest(ascii(values).encode())


def _fields_reader(kept: dict[str, int], fixed: dict[str, tuple[str, ...]]) -> Callable[[Row], Any]:
    """What gives a row's fields, and their part of its key."""

    def fields(cells: tuple[Any, ...]) -> tuple[Mapping[str, tuple[str, ...]], str]:
        pairs = zip(kept, map(keywords, cells), strict=True)
        found = {field: values for field, values in pairs if values} | fixed
        return found, _mark(sorted(found.items()))

    known = _Memo(fields)

    def fields_of(row: Row) -> Any:
        cells = tuple(map(row.__getitem__, kept.values()))
        try:
            return known[cells]
        except TypeError:  # a list is not hashable
            return fields(cells)

    return fields_of


def _new_id(cell: object, number: int, ids: dict[str, int], source: str) -> str:
    key = keyword(cell)
    if not key or ids.setdefault(key, number) != number:
        fault = f'repeats the id "{key}" of row {ids[key]}' if key else "has no id"
        raise TcfsError(
            f"Row {number} of {source} {fault}. Give --id-column a column whose values all "
            "differ, or leave the option out."
        )
    return key


def _fitted(row: Row, table: Table, columns: Columns, where: str) -> Row:
    """A row of the table's width. Extra cells are pieces of a text that holds the delimiter."""
    width = len(table.names)
    if not filled_cells(row[width:]):
        return [*row[:width], *[""] * (width - len(row))]
    at = columns.text[-1]
    if not table.delimiter or (at != width - 1 and width > 2):
        raise TcfsError(
            f"{where} has {len(row)} cells, and the table has {width} columns. Put quotes around "
            "cells that hold the separator."
        )
    end = at + 1 + len(row) - width
    return [*row[:at], table.delimiter.join(row[at:end]), *row[end:]]

"""Tables in binary formats: workbooks and Parquet."""

from collections.abc import Iterator
from typing import IO, Any

from tcfs.corpus.names import listed
from tcfs.corpus.options import ReadOptions
from tcfs.corpus.streams import parsing
from tcfs.corpus.table import Row, Table, grid_table, named_table
from tcfs.errors import unknown

_BATCH_ROWS = 4_096


def parquet_table(file: IO[bytes], name: str) -> Table:
    from pyarrow.parquet import ParquetFile

    def rows() -> Iterator[Row]:
        with parsing(name, "Parquet"):
            for batch in parquet.iter_batches(_BATCH_ROWS, columns=names, use_threads=False):
                yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)

    with parsing(name, "Parquet"):
        parquet = ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
        names = [n for n in parquet.schema_arrow.names if not n.startswith("__index_level_")]
    return named_table(names, rows())


def workbook_table(file: IO[bytes], name: str, options: ReadOptions, notes: list[str]) -> Table:
    from python_calamine import CalamineWorkbook

    with parsing(name, "a workbook"):
        book = CalamineWorkbook.from_filelike(file)
        sheets = (_load_sheet(book, title) for title in _candidate_sheets(book, options.sheet))
        sheet, merged = max(sheets, key=lambda loaded: loaded[0].height)
        rows = _unmerged(sheet.to_python(skip_empty_area=False), merged)
    others = [title for title in book.sheet_names if title != sheet.name]
    if others and options.sheet is None:
        notes.append(f'Read the sheet "{sheet.name}". Use --sheet for another: {listed(others)}.')
    return grid_table(rows, options, notes)


def _candidate_sheets(book: Any, asked: str | int | None) -> list[str]:
    """The sheet asked for, by name or by number from 1; else the visible ones."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    titles = book.sheet_names
    if asked is None:
        return [
            sheet.name
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
        ] or titles
    if asked in titles:
        return [str(asked)]
    if str(asked).isdecimal() and 1 <= int(asked) <= len(titles):
        return [titles[int(asked) - 1]]
    raise unknown("sheet", asked, titles)


def _load_sheet(book: Any, title: str) -> tuple[Any, list[Any]]:
    """A sheet, and the corners of its merged ranges."""
    from python_calamine import MergedCellsNotSupported

    try:
        sheet = book.get_sheet_by_name(title, load_merged_cells=True)
        return sheet, sheet.merged_cell_ranges or []
    except MergedCellsNotSupported:  # in .ods and .xlsb
        return book.get_sheet_by_name(title, load_merged_cells=False), []


def _unmerged(rows: list[list[Any]], merged: list[Any]) -> list[list[Any]]:
    """A label merged down several rows belongs to each of them."""
    for (top, left), (bottom, _) in merged:
        for row in rows[top + 1 : bottom + 1]:
            if left < len(row):
                row[left] = rows[top][left]
    return rows

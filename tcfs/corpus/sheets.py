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
        sheet = _sheet(book, options.sheet, notes)
        return grid_table(sheet.iter_rows() if sheet.height else [], options, notes)


def _sheet(book: Any, asked: str | int | None, notes: list[str]) -> Any:
    """The sheet asked for, by name or by number from 1; else the longest visible one."""
    from python_calamine import SheetTypeEnum, SheetVisibleEnum

    names = book.sheet_names
    if asked in names:
        return book.get_sheet_by_name(asked)
    if asked is not None:
        if not (str(asked).isdecimal() and 1 <= int(asked) <= len(names)):
            raise unknown("--sheet", asked, names)
        return book.get_sheet_by_index(int(asked) - 1)
    visible = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
    ]
    sheet = max(map(book.get_sheet_by_name, visible or names), key=lambda sheet: sheet.height)
    if others := [name for name in names if name != sheet.name]:
        notes.append(f'Read the sheet "{sheet.name}". Use --sheet for another: {listed(others)}.')
    return sheet

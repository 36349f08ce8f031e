"""Tables for programs and spreadsheets: JSON, CSV, TSV and Excel. Text always stays text."""

import csv
import io
import json
import re
from pathlib import Path
from typing import Any

from tcfs.api.rendering import Columns, harmless
from tcfs.arrays.files import replacing
from tcfs.errors import TcfsError, UsageError, unknown

DELIMITERS = {"csv": ",", "tsv": "\t"}
FORMATS = ("table", "json", *DELIMITERS)
SUFFIXES = (".json", ".csv", ".tsv", ".xlsx", ".txt")

FORMULA = re.compile(r"(?![+-][0-9.]+$)\s*[=+\-@]")
SHEET_ROWS, SHEET_NAME_LENGTH, MOST_SHEETS = 1_048_575, 31, 1000


def to_json(value: Any) -> str:
    """A list has one item on each line."""
    encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode
    if isinstance(value, list) and value:
        text = "[\n" + ",\n".join(map(encode, value)) + "\n]\n"
    else:
        text = encode(value) + "\n"
    # JSON leaves the upper control characters bare, and a terminal would obey them.
    return re.sub("[\x7f-\x9f\ud800-\udfff]", lambda match: f"\\u{ord(match[0]):04x}", text)


def delimited(columns: Columns, format: str) -> str:
    if format not in DELIMITERS:
        raise unknown("format", format, FORMATS)
    out = io.StringIO()
    writer = csv.writer(out, delimiter=DELIMITERS[format], lineterminator="\n")
    writer.writerow(columns)
    writer.writerows(zip(*map(_inert, columns.values()), strict=True))
    return out.getvalue()


def check_output(path: Any) -> Path:
    if Path(path).suffix.lower() not in SUFFIXES:
        raise UsageError(f"{path} must end in one of {', '.join(SUFFIXES)}, to name its format.")
    return Path(path).expanduser()


def save(result: Any, path: Any, by_class: bool = False) -> None:
    format = check_output(path).suffix.lower()[1:]
    with replacing(check_output(path)) as draft:
        if format == "xlsx":
            _write_workbook(result.shown, draft, by_class)
        else:
            text = result.to_text() + "\n" if format == "txt" else result.to_format(format)
            # Excel takes a file for UTF-8 only if it begins with the mark.
            draft.write_text(text, "utf-8-sig" if format in DELIMITERS else "utf-8", newline="")


def _flat(value: Any) -> Any:
    return ", ".join(map(str, value)) if isinstance(value, list) else value


def _inert(values: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running text that looks like a formula."""
    if set(map(type, values)) <= {int, float}:
        return values
    return [_inert_text(cell) if isinstance(cell, str) else cell for cell in map(_flat, values)]


def _inert_text(text: str) -> str:
    if text.isalnum():
        return text
    return f"'{harmless(text)}" if FORMULA.match(text) else harmless(text)


def _write_workbook(columns: Columns, path: Path, by_class: bool) -> None:
    from xlsxwriter import Workbook

    rows = [list(map(_flat, row)) for row in zip(*columns.values(), strict=True)]
    sheets: dict[Any, list[list[Any]]] = {}
    for label, row in zip(columns["class"] if by_class else [None] * len(rows), rows, strict=True):
        sheets.setdefault(label, []).append(row)
    if not 0 < len(sheets) <= MOST_SHEETS:
        sheets = {None: rows}
    if max(map(len, sheets.values())) > SHEET_ROWS:
        raise TcfsError(f"A sheet holds at most {SHEET_ROWS:,} rows. Save as .csv instead.")
    content, taken = io.BytesIO(), {"history"}  # Excel reserves that name
    literal = {"strings_to_formulas": False, "strings_to_urls": False, "in_memory": True}
    with Workbook(content, literal) as workbook:
        bold = workbook.add_format({"bold": True})
        for label, sheet_rows in sheets.items():
            sheet = workbook.add_worksheet(_sheet_name(label or "all", taken))
            sheet.write_row(0, 0, list(columns), bold)
            for number, row in enumerate(sheet_rows, 1):
                for place, value in enumerate(row):
                    (sheet.write_string if isinstance(value, str) else sheet.write)(
                        number, place, value
                    )
            sheet.freeze_panes(1, 0)
            sheet.set_column(0, len(columns) - 1, 14)
    path.write_bytes(content.getvalue())


def _sheet_name(label: str, taken: set[str]) -> str:
    stem = name = re.sub(r"[\[\]:*?/\\']", "_", harmless(label))[:SHEET_NAME_LENGTH]
    if name.lower() in taken:
        name = f"{stem[: SHEET_NAME_LENGTH - 6]}~{len(taken)}"
    taken.add(name.lower())
    return name

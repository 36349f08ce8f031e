"""Tables for people: aligned for a terminal, wide characters included, or as HTML."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

MOST_ROWS = 200  # in a repr or a notebook
GAP = "  "
LEAST_WIDTH = 20
BOLD, DIM, MARKED, PLAIN = "\x1b[1m", "\x1b[2m", "\x1b[1;31m", "\x1b[0m"
FLUSH_RIGHT = {"left"}  # a concordance's left context runs up to its match

# What could move the cursor, recolour the screen or reorder the line.
UNSAFE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")

Columns = Mapping[str, Sequence[Any]]
Spans = Sequence[Sequence[int]]


def harmless(text: str) -> str:
    return UNSAFE.sub(" ", text)


def lines(texts: Iterable[str], colour: bool) -> str:
    return "\n".join(_styled(harmless(text), DIM, colour) for text in texts)


def cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.1f}" if 1000 <= abs(value) < 1e12 else f"{value:.4g}"
    if isinstance(value, list):
        return ", ".join(map(cell, value))
    return "" if value is None else harmless(str(value))


def grid(
    columns: Columns,
    highlights: Sequence[Spans] | None = None,
    colour: bool = False,
    width: int | None = None,
) -> str:
    """`highlights` apply to the last column, which is cropped to fit a given width."""
    from rich.cells import cell_len, set_cell_size

    if not any(map(len, columns.values())):
        return ""
    rendered, used = [], 0
    for number, (name, values) in enumerate(columns.items(), 1):
        cells = [harmless(name), *map(cell, values)]
        sizes = list(map(cell_len, cells))
        widest, is_last = max(sizes), number == len(columns)
        if name in FLUSH_RIGHT or any(isinstance(value, int | float) for value in values):
            cells = [" " * (widest - size) + text for text, size in zip(cells, sizes, strict=True)]
        elif not is_last:
            cells = [text + " " * (widest - size) for text, size in zip(cells, sizes, strict=True)]
        elif width and (highlights or name == "right"):
            room = max(width - used, LEAST_WIDTH)
            cells = [set_cell_size(text, room).rstrip() for text in cells]
        if is_last and highlights:
            cells[1:] = map(_highlighted, cells[1:], highlights, [colour] * len(values))
        if name == "match":
            cells[1:] = [_styled(text, MARKED, colour) for text in cells[1:]]
        rendered.append(cells)
        used += widest + len(GAP)
    header, *rows = (GAP.join(row).rstrip() for row in zip(*rendered, strict=True))
    if "rank" in columns and "term" in columns and "score" in columns and "chi2" not in columns:
        rows = [
            f"\n{row}" if n and rank == 1 else row
            for n, (row, rank) in enumerate(zip(rows, columns["rank"], strict=True))
        ]
    return "\n".join([_styled(header, BOLD, colour), *rows])


def html(columns: Columns, notes: Iterable[str]) -> str:
    from html import escape

    def row(tag: str, values: Iterable[Any]) -> str:
        return f"<tr>{''.join(f'<{tag}>{escape(cell(value))}</{tag}>' for value in values)}</tr>"

    body = "".join(row("td", values) for values in zip(*columns.values(), strict=True))
    table = f"<table><thead>{row('th', columns)}</thead><tbody>{body}</tbody></table>"
    return table + "".join(f"<p>{escape(note)}</p>" for note in notes)


def _styled(text: str, style: str, colour: bool) -> str:
    return f"{style}{text}{PLAIN}" if colour else text


def _highlighted(text: str, spans: Spans, colour: bool) -> str:
    opening, closing = (MARKED, PLAIN) if colour else ("【", "】")
    for start, end in reversed(spans):
        if start < len(text):
            text = f"{text[:start]}{opening}{text[start:end]}{closing}{text[end:]}"
    return text

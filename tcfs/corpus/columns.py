"""Which columns hold the text and the label: as asked, else by name, else by their contents."""

from typing import NamedTuple

from tcfs.corpus.names import keyword, listed
from tcfs.corpus.options import Column, ReadOptions, field_name
from tcfs.corpus.table import Table, is_number
from tcfs.corpus.vocabulary import LABEL_NAMES, OTHER_NAMES, SHORT_TEXT_NAMES, TEXT_NAMES, plain
from tcfs.errors import TcfsError, UsageError

_CLEARLY_LONGER = 2
_LONGEST_LABEL = 60
_FEW_ROWS = 20  # in which even a label need not repeat


class Columns(NamedTuple):
    """Positions from 0."""

    text: list[int]
    label: int | None
    id: int | None
    kept: dict[str, int]


class ColumnChooser:
    def __init__(self, table: Table, source: str) -> None:
        self.names = table.names
        self.source = source
        self.values = [
            list(filter(None, (keyword(row[at]) for row in table.sample if at < len(row))))
            for at in range(len(table.names))
        ]

    def choose(self, options: ReadOptions, labelled: bool) -> Columns:
        text = [self._find(column, "--text-column") for column in options.text_column]
        kept = [self._find(column, "--keep") for column in options.keep]
        identity = label = None
        if options.id_column is not None:
            identity = self._find(options.id_column, "--id-column")
        unlabelled = options.label_column == "none" and "none" not in self.names
        if options.label_column is not None and not unlabelled:
            label = self._find(options.label_column, "--label-column")
        free = [at for at in range(len(self.names)) if at not in (*text, label, identity)]
        text = text or [self._text([at for at in free if at not in kept] or free)]
        if options.label_column is None:
            label = self._label([at for at in free if at not in text], kept, labelled)
        return Columns(text, label, identity, {self._field(at): at for at in kept})

    def describe(self, columns: Columns, labelled: bool) -> str:
        text = " and ".join(map(self._shown, columns.text))
        note = f"The text is column {text}"
        if columns.label is not None:
            note += f", and the label is column {self._shown(columns.label)}."
        else:
            note += ". The documents have no labels." if labelled else "."
        used = {*columns.text, columns.label, columns.id, *columns.kept.values()}
        unused = [name for at, name in enumerate(self.names) if at not in used and self.values[at]]
        return f"{note} Not used: {listed(unused, 10)}." if unused else note

    def _find(self, column: Column, option: str) -> int:
        name = str(column).strip()
        if isinstance(column, str):
            exact = [at for at, known in enumerate(self.names) if known == name]
            if found := exact or self._named({plain(name)}):
                return found[0]
        if name.isdecimal() and 1 <= int(name) <= len(self.names):
            return int(name) - 1
        raise UsageError(
            f'{self.source} has no column "{name}". It has: {self._listed()}. '
            f"Name one with {option}."
        )

    def _named(self, names: set[str] | frozenset[str]) -> list[int]:
        return [at for at, name in enumerate(self.names) if plain(name) in names]

    def _text(self, free: list[int]) -> int:
        others = self._named(LABEL_NAMES | OTHER_NAMES)
        if len(self.names) == 1 and not others:
            return 0
        named = self._named(TEXT_NAMES) or self._named(SHORT_TEXT_NAMES)
        worded = [
            at for at in free if at not in others and not all(map(is_number, self.values[at]))
        ]
        candidates = (
            [at for at in named if at in free]
            or [at for at in worded if not self._repeats(at)]
            or worded
        )
        candidates = [at for at in candidates if self.values[at]]
        candidates.sort(key=self._length, reverse=True)
        if len(candidates) == 1 or (
            candidates
            and self._length(candidates[0]) >= _CLEARLY_LONGER * self._length(candidates[1])
        ):
            return candidates[0]
        raise TcfsError(
            f"Cannot tell which column of {self.source} is the text. It has: {self._listed()}. "
            "Name one or more with --text-column."
        )

    def _label(self, free: list[int], kept: list[int], labelled: bool) -> int | None:
        named = [at for at in self._named(LABEL_NAMES) if at in free]
        named = [at for at in named if self.values[at]] or named[:1]
        others = self._named(TEXT_NAMES | SHORT_TEXT_NAMES | OTHER_NAMES)
        short = [
            at
            for at in free
            if at not in (*others, *kept) and 0 < self._length(at) <= _LONGEST_LABEL
        ]
        candidates = (
            [at for at in named if at not in kept]
            or named
            or [at for at in short if self._repeats(at)]
            or [at for at in short if not self._identifies(at)]
        )
        if len(candidates) > 1 and labelled:
            raise TcfsError(
                f"{self.source} has several columns that could be the label: "
                f"{self._listed(candidates)}. Name one with --label-column, or give "
                "--label-column none."
            )
        return candidates[0] if len(candidates) == 1 else None

    def _repeats(self, at: int) -> bool:
        return 2 * len(set(self.values[at])) <= len(self.values[at])

    def _identifies(self, at: int) -> bool:
        return len(set(self.values[at])) == len(self.values[at]) >= _FEW_ROWS

    def _length(self, at: int) -> float:
        """The mean length in bytes, which weighs a Chinese character like a short word."""
        return len("".join(self.values[at]).encode()) / max(len(self.values[at]), 1)

    def _field(self, at: int) -> str:
        name = self.names[at]
        return field_name(f"column{name}" if name.isdigit() else name)

    def _shown(self, at: int) -> str:
        return self.names[at] if self.names[at].isdigit() else f'"{self.names[at]}"'

    def _listed(self, positions: list[int] | None = None) -> str:
        """The columns by name; one that has only a number is shown with its first value."""
        shown = []
        for at in positions or range(len(self.names)):
            name, values = self.names[at], self.values[at]
            if not values:
                name += " (empty)"
            elif name.isdigit():
                name += f" ({values[0][:20]})"
            shown.append(name)
        return listed(shown, 30)

"""What calls return: a table of rows, or a summary of facts."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

from tcfs.api import formats, rendering

Row = dict[str, Any]
StrPath = str | os.PathLike[str]


class Table(Sequence[Row]):
    """Rows as dicts. `table["term"]` is a column, and `table[0]` a row.

    `warnings` are what must not be missed; `notes` explain, and are worked out only if read.
    `details` are further results, which are also attributes. `unshown` columns are only in JSON.
    """

    def __init__(
        self,
        columns: Mapping[str, Any],
        *,
        warnings: Iterable[str] = (),
        notes: Callable[[], Iterable[str]] = tuple,
        unshown: Sequence[str] = (),
        for_reading: Callable[["Table"], "Table"] | None = None,
        **details: Any,
    ) -> None:
        self.columns: dict[str, list[Any]] = {
            name: values.tolist() if hasattr(values, "tolist") else list(values)
            for name, values in columns.items()
        }
        self.warnings = list(warnings)
        self.unshown = unshown
        self.details = details
        self._notes, self._for_reading = notes, for_reading
        vars(self).update(details)

    @classmethod
    def of(cls, names: Sequence[str], rows: Iterable[Sequence[Any]], **options: Any) -> "Table":
        columns = list(zip(*rows, strict=True)) or [()] * len(names)
        return cls(dict(zip(names, columns, strict=True)), **options)

    @cached_property
    def notes(self) -> list[str]:
        return list(self._notes())

    @property
    def shown(self) -> dict[str, list[Any]]:
        return {name: values for name, values in self.columns.items() if name not in self.unshown}

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def __iter__(self) -> Iterator[Row]:
        rows = zip(*self.columns.values(), strict=True)
        return (dict(zip(self.columns, row, strict=True)) for row in rows)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str):
            return self.columns[key]
        picked = {name: values[key] for name, values in self.columns.items()}
        if isinstance(key, slice):
            return Table(picked, warnings=self.warnings, unshown=self.unshown)
        return picked

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Table | list) and list(self) == list(other)

    def __reduce__(self) -> tuple[Any, ...]:
        state = {"warnings": self.warnings, "notes": self.notes, "unshown": self.unshown}
        return Table, (self.columns,), state | self.details

    def __str__(self) -> str:
        return "\n".join([self.to_text(), *map(rendering.harmless, self.warnings)])

    def __repr__(self) -> str:
        return str(self) if len(self) <= rendering.MOST_ROWS else self._abridged(str, "\n")

    def _repr_html_(self) -> str:
        if len(self) > rendering.MOST_ROWS:
            return self._abridged(Table._repr_html_, "")
        return rendering.html(self._readable().shown, [*self.notes, *self.warnings])

    def to_text(self, colour: bool = False, width: int | None = None) -> str:
        """Aligned for a terminal, with the notes beneath."""
        table = self._readable()
        grid = rendering.grid(table.shown, table.columns.get("highlights"), colour, width)
        return "\n\n".join(filter(None, [grid, rendering.lines(self.notes, colour)]))

    def to_pandas(self) -> Any:
        from tcfs.errors import import_extra

        return import_extra("pandas", "pandas").DataFrame(self.columns)

    def to_format(self, format: str) -> str:
        """As json, csv or tsv."""
        return (
            formats.to_json(list(self))
            if format == "json"
            else formats.delimited(self.shown, format)
        )

    def save(self, path: StrPath) -> None:
        """Write .json, .csv, .tsv, .txt, or .xlsx, where each class's list of terms has a sheet."""
        is_selection = list(self.columns)[:2] == ["class", "rank"]
        formats.save(self, path, by_class=is_selection)

    def _readable(self) -> "Table":
        return self._for_reading(self) if self._for_reading else self

    def _abridged(self, render: Callable[["Table"], str], joiner: str) -> str:
        return f"{render(self[: rendering.MOST_ROWS])}{joiner}... {len(self):,} rows in all"


class Summary(dict[str, Any]):
    """One object of facts, which reads as a few sentences."""

    def __init__(self, facts: Any = (), text: Iterable[str] = (), warnings: Iterable[str] = ()):
        super().__init__(facts)
        self.text, self.warnings = list(text), list(warnings)

    def __str__(self) -> str:
        return rendering.lines([*self.text, *self.warnings], colour=False)

    @property
    def shown(self) -> dict[str, list[Any]]:
        facts = [
            (name if key is None else f"{name}.{key}", value)
            for name, fact in self.items()
            for key, value in (fact.items() if isinstance(fact, dict) else [(None, fact)])
        ]
        return {"fact": [name for name, _ in facts], "value": [value for _, value in facts]}

    def to_text(self, colour: bool = False, width: int | None = None) -> str:
        return rendering.lines(self.text, colour=False)

    def to_format(self, format: str) -> str:
        return formats.to_json(self) if format == "json" else formats.delimited(self.shown, format)

    def save(self, path: StrPath) -> None:
        formats.save(self, path)


def plural(count: int, noun: str) -> str:
    ending = "" if count == 1 else "es" if noun.endswith("s") else "s"
    return f"{count:,} {noun}{ending}"


def some(items: Sequence[str], most: int = 5) -> str:
    more = f" and {len(items) - most:,} more" if len(items) > most else ""
    return ", ".join(items[:most]) + more


def percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.095 or not share else f"{100 * share:.2g}%"

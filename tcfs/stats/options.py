"""The options of a selection, defined once for Python, the command line, the shell and the page."""

import dataclasses
import math
import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

from tcfs.errors import UsageError, one_of, unknown
from tcfs.stats import global_measures, measures  # noqa: F401  (they register themselves)
from tcfs.stats.registry import MEASURES, Measure

DEFAULT_TOP = 20
DIRECTIONS = ("positive", "negative", "both")
COMBINERS = ("max", "avg", "sum", "round-robin")


def option(default: Any, kind: Any, metavar: str, help: str, most: float = math.inf) -> Any:
    """`kind` is bool, int, float, str, a tuple of choices, or list for a repeatable option."""
    metadata = {"kind": kind, "metavar": metavar, "help": help, "most": most}
    return dataclasses.field(default=default, metadata=metadata)


def flag_of(name: str) -> str:
    return "--class" if name == "classes" else f"--{name.replace('_', '-')}"


@dataclass(frozen=True)
class Selection:
    method: str | Callable[..., Any] = option("chi2", str, "NAME", "A name from `tcfs methods`.")
    formula: str | None = option(None, str, "TEXT", 'A measure of your own, such as "A*chi2/df".')
    top: int | None = option(
        None, int, "K", "Terms in each list; 0 is all. Default: 20, or all that pass a threshold."
    )
    min_score: float | None = option(None, float, "X", "The least score.")
    min_chi2: float | None = option(None, float, "X", "The least chi-square; 3.84 is p = 0.05.")
    max_p: float | None = option(None, float, "P", "The highest p.", most=1)
    fdr: float | None = option(None, float, "Q", "The false discovery rate in each class.", most=1)
    alpha: float = option(0.001, float, "X", "What ichi adds to its divisor.")
    min_df: int = option(1, int, "N", "The fewest documents that hold a term.")
    max_df: float | None = option(None, float, "N", "The most; up to 1, their share.")
    min_class_df: int | None = option(
        None, int, "N", "The fewest in its own class. Default: a tenth of the class, at most 5."
    )
    min_length: int = option(2, int, "N", "The fewest characters in a term.")
    stopwords: tuple[str, ...] = option(
        ("builtin",), list, "FILE", "A stop list: a file, builtin or none. Repeatable."
    )
    hide: tuple[str, ...] = option(
        (), list, "WORD", "Leave this word out. Repeatable, or divided by commas."
    )
    keep_numbers: bool = option(False, bool, "", "Let numbers compete.")
    pos: tuple[str, ...] = option(
        (), list, "TAGS", "Parts of speech, such as n,v; n covers nr, ns."
    )
    classes: tuple[str, ...] = option((), list, "NAME", "List only this class. Repeatable.")
    direction: str = option("positive", DIRECTIONS, "", "Terms a class favours, or avoids.")
    phrases: bool = option(False, bool, "", "Let runs of two or three terms compete.")
    target: str | None = option(None, str, "QUERY", "Compare these documents with the rest.")
    combine: str | None = option(None, COMBINERS, "", "Make one list of the classes' lists.")

    @classmethod
    def of(cls, options: dict[str, Any], **defaults: Any) -> "Selection":
        """From keyword arguments, where None means the default."""
        if stray := next((name for name in options if name not in OPTIONS), None):
            raise unknown("option", stray, OPTIONS)
        given = {name: value for name, value in options.items() if value is not None}
        return cls(**(defaults | given))

    def __post_init__(self) -> None:
        for name, field in OPTIONS.items():
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, _checked(name, value, **field.metadata))
        tags = tuple(tag for tags in self.pos for tag in tags.lower().replace(",", " ").split())
        object.__setattr__(self, "pos", tags)
        if not callable(self.method):
            object.__setattr__(self, "method", one_of("method", self.method, MEASURES))
        if self.formula is not None and self.method != "chi2":
            raise UsageError("Give --method or --formula, not both.")
        if self.measure.scope != "class" and self.classes:
            raise UsageError(f"{self.measure.name} makes one list for all classes. Drop --class.")

    def replace(self, **changes: Any) -> "Selection":
        return dataclasses.replace(self, **changes)

    @property
    def measure(self) -> Measure:
        if self.formula is not None:
            from tcfs.stats.formula import formula_measure

            return formula_measure(self.formula)
        if callable(self.method):
            return Measure(getattr(self.method, "__name__", "custom"), self.method)
        return MEASURES[self.method]

    @property
    def size(self) -> int | None:
        """The length of each list, or None for all that pass."""
        if self.top is not None:
            return self.top or None
        return None if self.has_tests or self.min_score is not None else DEFAULT_TOP

    @property
    def has_tests(self) -> bool:
        """Whether a pair must pass a test of significance."""
        return any(value is not None for value in (self.min_chi2, self.max_p, self.fdr))

    def least_in_class(self, class_docs: int) -> int:
        default = min(5, math.ceil(class_docs / 10))
        return default if self.min_class_df is None else self.min_class_df

    def arguments(self) -> list[str]:
        """The command line's words for what differs from the defaults."""
        words: list[str] = []
        for name, field in OPTIONS.items():
            if (value := getattr(self, name)) != field.default:
                for each in value if isinstance(value, tuple) else (value,):
                    words += [flag_of(name)] if each is True else [flag_of(name), str(each)]
        return words


OPTIONS = {field.name: field for field in dataclasses.fields(Selection)}


def require_whole(name: str, value: Any, least: int = 0) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise UsageError(f"{flag_of(name)} is a whole number from {least}, not {value!r}.")


def _checked(name: str, value: Any, kind: Any, most: float, **_: str) -> Any:
    if kind is list:
        several = isinstance(value, Iterable) and not isinstance(value, str | os.PathLike)
        return tuple(map(str, value if several else [value]))
    if isinstance(kind, tuple) and value not in kind:
        raise unknown(name, value, kind)
    if kind is int:
        require_whole(name, value)
    elif kind is float:
        _require_number(name, value, -math.inf if name == "min_score" else 0, most)
    elif kind is str and name != "method" and not isinstance(value, str):
        raise UsageError(f"{flag_of(name)} is text, not {value!r}.")
    return value


def _require_number(name: str, value: Any, least: float, most: float) -> None:
    if isinstance(value, Real) and least <= float(value) <= most:
        return
    lower = f" from {least}" if math.isfinite(least) else ""
    upper = f" to {most}" if math.isfinite(most) else ""
    raise UsageError(f"{flag_of(name)} is a number{lower}{upper}, not {value!r}.")

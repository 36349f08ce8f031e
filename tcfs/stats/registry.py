"""The one list of selection methods. The API, the command line, the page and the docs read it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

import numpy as np

from tcfs.arrays import Array
from tcfs.errors import UsageError
from tcfs.stats.contingency import Contingency

Function = TypeVar("Function", bound=Callable[..., Any])

MEASURES: dict[str, "Measure"] = {}


def chi2_p(statistics: Array) -> Array:
    """The survival function at one degree of freedom, which spares importing SciPy."""
    return np.fromiter(map(math.erfc, np.sqrt(statistics / 2).tolist()), float, len(statistics))


@dataclass(frozen=True)
class Measure:
    """`function` takes a Contingency if the scope is class, and a View if it is global.

    A sequential one takes a View, the mask of eligible terms and how many to choose.
    """

    name: str
    function: Callable[..., Any]
    scope: Literal["class", "global", "sequential"] = "class"
    signed: bool = False  # negative for a negative pair, and then ranked by magnitude
    on_tokens: bool = False  # compares rates among tokens, not among documents
    needs_presence: bool = False  # undefined where A = 0
    chi2_gate: float | None = None  # the default of --min-chi2, which a pair must exceed
    p_of_score: Callable[[Array], Array] | None = None  # else p is chi-square's
    columns: Callable[[Contingency], dict[str, Array]] | None = None  # shown beside the score

    @property
    def summary(self) -> str:
        return " ".join((self.function.__doc__ or "").split("\n\n")[0].split())

    def basis(self, table: Contingency) -> Contingency:
        return table.on_tokens if self.on_tokens else table

    def score(self, table: Contingency) -> Array:
        """Never NaN or infinite, and 0 for a table with an empty margin."""
        with np.errstate(all="ignore"):
            result = self.function(table)
        try:
            scores = np.where(self.basis(table).margins > 0, np.asarray(result, float), 0.0)
        except (TypeError, ValueError):
            scores = np.empty((0, 0))
        if scores.shape != (len(table),):
            raise UsageError(f"The measure {self.name} must give one number for each term.")
        return scores if np.isfinite(scores).all() else np.nan_to_num(scores)

    def p(self, table: Contingency, scores: Array | None = None) -> Array:
        if self.p_of_score is None:
            return chi2_p(table.chi2)
        return self.p_of_score(self.score(table) if scores is None else scores)


def measure(name: str, **traits: Any) -> Callable[[Function], Function]:
    """Register a function under a name that `method=` then accepts."""

    def register(function: Function) -> Function:
        MEASURES[name] = Measure(name, function, **traits)
        return function

    return register

"""One class's candidate terms: scored, pointing the right way, and past the statistical tests."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from tcfs.arrays import Array
from tcfs.errors import unknown
from tcfs.index.view import View
from tcfs.stats.contingency import Contingency
from tcfs.stats.filters import remembered
from tcfs.stats.options import Selection
from tcfs.stats.registry import Measure

REMEMBERED_PAIRS = 4_000_000


class Scored:
    """What no threshold changes. `keys` is what ranks: the score, or a signed score's magnitude."""

    def __init__(self, measure: Measure, table: Contingency, by_magnitude: bool) -> None:
        self.measure = measure
        self.scores = measure.score(table)
        self.keys = np.abs(self.scores) if by_magnitude else self.scores
        self.terms, self.label = table.terms, int(table.labels)
        self._identity = table.counts, table.labels, table.terms, table.pairs, table.alpha

    @property
    def table(self) -> Contingency:
        """Made anew, so that its many arrays are not kept."""
        return Contingency(*self._identity)

    @cached_property
    def chi2(self) -> Array:
        return self.table.chi2

    @cached_property
    def p(self) -> Array:
        return self.measure.p(self.table, self.scores)


def chosen_labels(view: View, selection: Selection) -> list[int]:
    if not selection.classes:
        return list(range(len(view.classes)))
    numbers = {name: number for number, name in enumerate(view.classes)}
    for name in selection.classes:
        if name not in numbers:
            raise unknown("class", name, numbers)
    return sorted({numbers[name] for name in selection.classes})


def scored_classes(view: View, selection: Selection, measure: Measure) -> Iterator[Scored]:
    """Each chosen class in turn. Those that must look at every term are kept only while few."""
    labels = chosen_labels(view, selection)
    fits = selection.direction == "positive" or len(labels) * view.counts.terms < REMEMBERED_PAIRS
    key = ("scored", measure, selection.direction, selection.alpha, selection.min_class_df)
    # The same function object may close over other values next time.
    keeping = fits and not callable(selection.method)
    known = remembered(view, key, dict[int, Scored]) if keeping else {}
    for label in labels:
        scored = known.get(label) or _score(view, selection, measure, label)
        if keeping:
            known[label] = scored
        yield scored


def passing(scored: Scored, selection: Selection, eligible: Array) -> dict[str, Array]:
    """Each statistical threshold in force, with the mask of the pairs that pass it."""
    tests, gate = {}, scored.measure.chi2_gate
    if gate is not None:
        gate = gate if selection.min_chi2 is None else selection.min_chi2
        tests[f"--min-chi2 {gate:g}"] = scored.chi2 > gate
    elif selection.min_chi2 is not None:
        tests[f"--min-chi2 {selection.min_chi2:g}"] = scored.chi2 >= selection.min_chi2
    if selection.max_p is not None:
        tests[f"--max-p {selection.max_p:g}"] = scored.p <= selection.max_p
    if selection.fdr is not None:
        limit = _discovery_limit(scored, selection.fdr, eligible)
        tests[f"--fdr {selection.fdr:g}"] = scored.p <= limit
    return tests


def _score(view: View, selection: Selection, measure: Measure, label: int) -> Scored:
    counts, direction = view.counts, selection.direction
    least = selection.least_in_class(int(counts["class_docs"][label]))
    if direction == "positive":
        own = counts.pairs_of(label)
        pairs = np.flatnonzero(counts["pair_docs"][own] >= least) + own.start
        terms = counts["pair_terms"].take(pairs).astype(np.intp)
        table = Contingency(counts, label, terms, pairs, selection.alpha)
        wanted = measure.basis(table).delta > 0
    else:
        make = Contingency.of_class if measure.needs_presence else Contingency.of_all_terms
        table = make(counts, label, selection.alpha)
        delta = measure.basis(table).delta
        wanted = delta < 0 if direction == "negative" else (delta <= 0) | (least <= table.A)
    by_magnitude = measure.signed and direction != "positive"
    return Scored(measure, table.take(np.flatnonzero(wanted)), by_magnitude)


def _discovery_limit(scored: Scored, rate: float, eligible: Array) -> float:
    """Benjamini and Hochberg's largest p, over all eligible terms in either direction."""
    from statistics import NormalDist

    table = Contingency.of_all_terms(scored.table.counts, scored.label)
    table = table.take(np.flatnonzero(eligible[table.terms]))
    tested = len(table)
    if scored.measure.p_of_score is None and 0 < rate < 1:  # most are far from any chance
        table = table.take(np.flatnonzero(table.chi2 >= 0.99 * NormalDist().inv_cdf(rate / 2) ** 2))
    p = np.sort(scored.measure.p(table))
    return float(p[p <= rate * np.arange(1, len(p) + 1) / max(tested, 1)].max(initial=-1))

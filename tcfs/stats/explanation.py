"""Why a term is, or is not, in a class's list."""

from typing import NamedTuple

import numpy as np

from tcfs.arrays import Array
from tcfs.index.view import View
from tcfs.stats import filters
from tcfs.stats.contingency import Contingency
from tcfs.stats.options import Selection
from tcfs.stats.scoring import Scored, passing, scored_classes
from tcfs.stats.selection import select

SEQUENTIAL_DEPTH = 1000


class Standing(NamedTuple):
    score: float | None
    rank: int | None
    hidden_by: str | None


def standings(view: View, selection: Selection, term: int) -> list[Standing]:
    """One for each class. In a single list for all classes, they are all the same."""
    if not view.counts["doc_freq"][term]:
        return [Standing(None, None, "in no labelled document")] * len(view.classes)
    hidden = filters.hiding(view, selection)
    eligible = filters.eligible(view, hidden)
    filtered = ", ".join(name for name, mask in hidden.items() if mask[term])
    if selection.measure.scope != "class" or selection.combine:
        return [_in_single_list(view, selection, term, eligible, filtered)] * len(view.classes)

    measure, table = selection.measure, Contingency.of_term(view.counts, term, selection.alpha)
    signs = np.sign(measure.basis(table).delta).tolist()
    pairs = zip(measure.score(table).tolist(), signs, table.A, table.n, strict=True)
    found = []
    for score, sign, a, n in pairs:
        why = filtered or _unlisted(selection, sign, a, n)
        found.append(Standing(None if measure.needs_presence and not a else score, None, why))
    holders = [name for name, each in zip(view.classes, found, strict=True) if not each.hidden_by]
    if holders:
        for scored in scored_classes(view, selection.replace(classes=holders), measure):
            found[scored.label] = _in_class_list(view, selection, term, eligible, scored)
    return found


def _in_single_list(
    view: View, selection: Selection, term: int, eligible: Array, filtered: str
) -> Standing:
    if filtered:
        return Standing(None, None, filtered)
    depth, why = 0, "not chosen for any class"
    if selection.measure.scope == "sequential":
        depth = max(selection.top or 0, SEQUENTIAL_DEPTH)
        why = f"not chosen among the first {depth:,}"
    (ranking,) = select(view, selection.replace(top=depth), eligible)
    places = np.flatnonzero(ranking.terms == term)
    if not len(places):
        return Standing(None, None, why)
    return Standing(float(ranking.scores[places[0]]), int(places[0]) + 1, None)


def _unlisted(selection: Selection, sign: float, a: float, n: float) -> str | None:
    """What keeps a pair from being scored at all."""
    if sign != {"positive": 1, "negative": -1}.get(selection.direction, sign):
        return f"--direction {selection.direction}"
    if sign > 0 and a < (least := selection.least_in_class(int(n))):
        return f"--min-class-df {least}"
    if selection.measure.needs_presence and not a:
        return "not in the class"
    return None


def _in_class_list(
    view: View, selection: Selection, term: int, eligible: Array, scored: Scored
) -> Standing:
    tests = passing(scored, selection, eligible)
    if selection.min_score is not None:
        tests[f"--min-score {selection.min_score:g}"] = scored.keys >= selection.min_score
    row = np.searchsorted(scored.terms, term)
    score = float(scored.scores[row])
    if failed := [name for name, passed in tests.items() if not passed[row]]:
        return Standing(score, None, ", ".join(failed))
    rivals = np.logical_and.reduce([eligible[scored.terms], *tests.values()])
    rank = _rank(view, scored.terms, scored.keys, rivals, row)
    return Standing(score, rank, None if rank else "a better phrase or fragment")


def _rank(view: View, terms: Array, keys: Array, rivals: Array, row: np.intp) -> int | None:
    rows = np.flatnonzero(rivals & (keys >= keys[row]))
    rows = rows[np.argsort(-keys[rows], kind="stable")]
    places = np.flatnonzero(rows[view.without_fragments(terms[rows], keys[rows])] == row)
    return int(places[0]) + 1 if len(places) else None

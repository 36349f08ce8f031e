"""Why a term is, or is not, in a class's list."""

from typing import NamedTuple

import numpy as np

from tcfs.arrays import Array
from tcfs.index.view import View
from tcfs.stats import filters
from tcfs.stats.contingency import Contingency
from tcfs.stats.options import Selection
from tcfs.stats.scoring import passing, scored_classes
from tcfs.stats.selection import select

SEQUENTIAL_DEPTH = 1000


class Standing(NamedTuple):
    score: float | None
    rank: int | None
    hidden_by: str | None


def standings(view: View, selection: Selection, term: int) -> list[Standing]:
    """One for each class. In a single list for all classes, they are all the same."""
    hidden = filters.hiding(view, selection)
    eligible = filters.eligible(view, hidden)
    filtered = ", ".join(name for name, mask in hidden.items() if mask[term]) or None
    if selection.measure.scope != "class" or selection.combine:
        depth = max(selection.top or 0, SEQUENTIAL_DEPTH) * (
            selection.measure.scope == "sequential"
        )
        (ranking,) = select(view, selection.replace(top=depth), eligible)
        standing = Standing(None, None, filtered or "not chosen for any class")
        for place in np.flatnonzero(ranking.terms == term).tolist():
            standing = Standing(float(ranking.scores[place]), place + 1, None)
        return [standing] * len(view.classes)

    measure, table = selection.measure, Contingency.of_term(view.counts, term, selection.alpha)
    scores = measure.score(table)
    found = [
        Standing(None if measure.needs_presence and not a else score, None, filtered or why)
        for a, score, why in zip(table.A, scores.tolist(), _unlisted(table, selection), strict=True)
    ]
    holders = tuple(
        name for name, each in zip(view.classes, found, strict=True) if not each.hidden_by
    )
    for scored in (
        scored_classes(view, selection.replace(classes=holders), measure) if holders else ()
    ):
        tests = passing(scored, selection, eligible)
        if selection.min_score is not None:
            tests[f"--min-score {selection.min_score:g}"] = scored.keys >= selection.min_score
        row = np.searchsorted(scored.terms, term)
        failed = ", ".join(name for name, passed in tests.items() if not passed[row]) or None
        rivals = np.logical_and.reduce([eligible[scored.terms], *tests.values()])
        rank = None if failed else _rank(view, scored.terms, scored.keys, rivals, row)
        why = failed or (None if rank else "a better phrase or fragment")
        found[scored.label] = Standing(found[scored.label].score, rank, why)
    return found


def _unlisted(table: Contingency, selection: Selection) -> list[str | None]:
    """For each class, what keeps the pair from being scored at all."""
    reasons: list[str | None] = []
    signs = np.sign(selection.measure.basis(table).delta).tolist()
    for sign, a, n in zip(signs, table.A.tolist(), table.n.tolist(), strict=True):
        least = selection.least_in_class(int(n))
        if sign != {"positive": 1, "negative": -1}.get(selection.direction, sign):
            reasons.append(f"--direction {selection.direction}")
        elif sign > 0 and a < least:
            reasons.append(f"--min-class-df {least}")
        else:
            reasons.append(
                "not in the class" if selection.measure.needs_presence and not a else None
            )
    return reasons


def _rank(view: View, terms: Array, keys: Array, rivals: Array, row: np.intp) -> int | None:
    rows = np.flatnonzero(rivals & (keys >= keys[row]))
    rows = rows[np.argsort(-keys[rows], kind="stable")]
    places = np.flatnonzero(rows[view.without_fragments(terms[rows], keys[rows])] == row)
    return int(places[0]) + 1 if len(places) else None

"""From scores to lists: filter, then cut at --top, for each class or for all together."""

import functools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tcfs.arrays import Array
from tcfs.errors import TcfsError
from tcfs.index.view import View
from tcfs.stats import filters
from tcfs.stats.contingency import Contingency
from tcfs.stats.filters import remembered
from tcfs.stats.options import Selection
from tcfs.stats.registry import MEASURES
from tcfs.stats.scoring import Scored, passing, scored_classes


class Ranking(NamedTuple):
    """One list, best first."""

    terms: Array
    scores: Array
    table: Contingency | None = None  # for a class's own list
    chosen_for: Array | None = None  # for a list of all classes: the class behind each term


def require_comparison(view: View) -> None:
    if not view.classes:
        raise TcfsError(
            "No document has a label, so there is nothing to compare. Use --target QUERY or "
            "--by FIELD, or build with labels."
        )
    if len(view.classes) == 1:
        raise TcfsError(
            f'There is only one class, "{view.classes[0]}", so there is nothing to compare with. '
            "Add another, or use --target QUERY or --by FIELD."
        )


def with_phrases(view: View, selection: Selection) -> View:
    """The view whose terms compete: this one, or one that also has its phrases."""
    require_comparison(view)
    if not selection.phrases:
        return view
    from tcfs.stats.phrases import PhraseView

    least = max(2, selection.min_df)
    if (
        selection.measure.scope == "class"
        and selection.direction == "positive"
        and not selection.fdr
    ):
        least = max(least, selection.least_in_class(int(view.counts["class_docs"].min())))
    return remembered(view, ("phrases", least), lambda: PhraseView(view, least))


def select(view: View, selection: Selection, eligible: Array | None = None) -> list[Ranking]:
    """A list for each class, or a single one. The view comes from `with_phrases`."""
    if eligible is None:
        eligible = filters.eligible(view, filters.hiding(view, selection))
    if selection.measure.scope != "class":
        return [_global_list(view, selection, eligible)]
    if selection.combine in (None, "round-robin"):
        lists = [
            _class_list(view, selection, *each) for each in _candidates(view, selection, eligible)
        ]
        return [_take_turns(view, lists, selection.size)] if selection.combine else lists
    return [_combined_list(view, selection, eligible)]


def best_score(view: View, selection: Selection) -> str:
    """For when nothing passed: how near anything came."""
    tests = dict.fromkeys(("min_score", "max_p", "fdr", "min_chi2"))
    loose = selection.replace(top=1, **tests)
    if selection.min_score is None:
        loose = loose.replace(method="chi2", formula=None, combine="max")
    found = [(abs(r.scores[0]), r.terms[0]) for r in select(view, loose) if len(r.terms)]
    if not found:
        return "Loosen the filters, such as --min-length, --min-df and --min-class-df."
    score, term = max(found, key=lambda pair: pair[0])
    return f"The best {loose.measure.name} score was {score:.4g}, for {view.vocabulary[term]}."


def _candidates(
    view: View, selection: Selection, eligible: Array
) -> Iterator[tuple[Scored, Array]]:
    """Each class's scored pairs, and the rows of those that pass."""
    measure = selection.measure if selection.measure.scope == "class" else MEASURES["chi2"]
    for scored in scored_classes(view, selection, measure):
        tests = passing(scored, selection, eligible).values()
        yield (
            scored,
            np.flatnonzero(functools.reduce(np.logical_and, tests, eligible.take(scored.terms))),
        )


def _class_list(view: View, selection: Selection, scored: Scored, rows: Array) -> Ranking:
    rows = rows[_best(view, selection, scored.terms[rows], scored.keys[rows])]
    return Ranking(scored.terms[rows], scored.scores[rows], scored.table.take(rows))


def _combined_list(view: View, selection: Selection, eligible: Array) -> Ranking:
    counts = view.counts
    highest, total = np.full(counts.terms, -np.inf), np.zeros(counts.terms)
    chosen_for = np.zeros(counts.terms, np.intp)
    for scored, rows in _candidates(view, selection, eligible):
        terms, keys = scored.terms[rows], scored.keys[rows]
        share = counts["class_docs"][scored.label] / counts.documents
        total[terms] += keys * share if selection.combine == "avg" else keys
        better = keys > highest[terms]
        highest[terms[better]], chosen_for[terms[better]] = keys[better], scored.label
    scores = highest if selection.combine == "max" else total
    terms = np.flatnonzero(highest > -np.inf)
    terms = terms[_best(view, selection, terms, scores[terms])]
    return Ranking(terms, np.nan_to_num(scores[terms]), chosen_for=chosen_for[terms])


def _take_turns(view: View, lists: list[Ranking], size: int | None) -> Ranking:
    """Classes take turns, in name order, adding their best term not yet taken."""
    taken: dict[int, tuple[float, int]] = {}
    queues = {
        int(each.table.labels): zip(each.terms.tolist(), each.scores.tolist(), strict=True)
        for each in lists
        if each.table is not None
    }
    while queues and len(taken) != size:
        for label, queue in list(queues.items()):
            if best := next((pair for pair in queue if pair[0] not in taken), None):
                taken[best[0]] = best[1], label
            else:
                del queues[label]
    terms = np.array([*taken], np.intp)
    scores, labels = np.array([*taken.values()]).reshape(-1, 2).T
    rows = np.flatnonzero(view.without_fragments(terms, -np.arange(len(terms))))[:size]
    return Ranking(terms[rows], scores[rows], chosen_for=labels[rows].astype(np.intp))


def _global_list(view: View, selection: Selection, eligible: Array) -> Ranking:
    measure = selection.measure
    tests = selection.min_chi2, selection.max_p, selection.fdr, selection.min_class_df
    if any(value is not None for value in tests):  # a term passes if it does so in any class
        any_class = selection.replace(min_class_df=selection.min_class_df or 1)
        passed = np.zeros(len(eligible), bool)
        for scored, rows in _candidates(view, any_class, eligible):
            passed[scored.terms[rows]] = True
        eligible = passed
    if measure.scope == "sequential":
        size = (selection.size or len(eligible)) * (2 if selection.phrases else 1)
        terms, labels, gains = measure.function(view, eligible, size)
        kept = view.without_fragments(terms, -np.arange(len(terms)))
        rows = np.flatnonzero(kept & (gains >= (selection.min_score or 0)))[: selection.size]
        return Ranking(terms[rows], gains[rows], chosen_for=labels[rows])
    scores = remembered(view, ("global", measure), lambda: measure.function(view))
    terms = np.flatnonzero(eligible)
    terms = terms[_best(view, selection, terms, scores[terms])]
    return Ranking(terms, scores[terms])


def _best(view: View, selection: Selection, terms: Array, keys: Array) -> Array:
    """The rows of the list, best first. Terms ascend, so a stable sort breaks ties by term."""
    size, least = selection.size, -np.inf if selection.min_score is None else selection.min_score
    depth = size or len(keys)
    while True:
        floor = np.partition(keys, -depth)[-depth] if depth < len(keys) else -np.inf
        rows = np.flatnonzero(keys >= max(floor, least))
        rows = rows[np.argsort(-keys[rows], kind="stable")]
        rows = rows[view.without_fragments(terms[rows], keys[rows])]
        if floor <= least or len(rows) >= (size or 0):
            return rows[:size]
        depth *= 4

"""From scores to lists: filter, then cut at --top, for each class or for all together."""

import functools
import itertools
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
    only_favoured = selection.measure.scope == "class" and selection.direction == "positive"
    if only_favoured and not selection.fdr:  # then a rarer phrase could join no list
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
        return [_take_turns(view, selection, lists)] if selection.combine else lists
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
        passed = functools.reduce(np.logical_and, tests, eligible.take(scored.terms))
        yield scored, np.flatnonzero(passed)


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
        with np.errstate(over="ignore"):
            total[terms] += keys * share if selection.combine == "avg" else keys
        better = keys > highest[terms]
        highest[terms[better]], chosen_for[terms[better]] = keys[better], scored.label
    scores = highest if selection.combine == "max" else total
    terms = np.flatnonzero(highest > -np.inf)
    terms = terms[_best(view, selection, terms, scores[terms])]
    return Ranking(terms, np.nan_to_num(scores[terms]), chosen_for=chosen_for[terms])


def _take_turns(view: View, selection: Selection, lists: list[Ranking]) -> Ranking:
    # With phrases, some turns are lost to fragments.
    turns = list(itertools.islice(_turns(lists), None if selection.phrases else selection.size))
    terms, scores, labels = np.array(turns).reshape(-1, 3).T
    terms, labels = terms.astype(np.intp), labels.astype(np.intp)
    rows = np.flatnonzero(view.without_fragments(terms, -np.arange(len(terms))))[: selection.size]
    return Ranking(terms[rows], scores[rows], chosen_for=labels[rows])


def _turns(lists: list[Ranking]) -> Iterator[tuple[int, float, int]]:
    """Classes take turns, in name order, giving their best term not yet taken."""
    taken: set[int] = set()
    queues = {
        int(each.table.labels): zip(each.terms.tolist(), each.scores.tolist(), strict=True)
        for each in lists
        if each.table is not None
    }
    while queues:
        for label, queue in list(queues.items()):
            if best := next((pair for pair in queue if pair[0] not in taken), None):
                taken.add(best[0])
                yield *best, label
            else:
                del queues[label]


def _global_list(view: View, selection: Selection, eligible: Array) -> Ranking:
    measure = selection.measure
    eligible = _passing_in_any_class(view, selection, eligible)
    if measure.scope == "sequential":
        return _sequential_list(view, selection, eligible)
    scores = remembered(view, ("global", measure), lambda: measure.function(view))
    terms = np.flatnonzero(eligible)
    terms = terms[_best(view, selection, terms, scores[terms])]
    return Ranking(terms, scores[terms])


def _passing_in_any_class(view: View, selection: Selection, eligible: Array) -> Array:
    """A global measure has no class of its own to hold a threshold against."""
    least, passed = selection.min_class_df or 1, np.zeros(len(eligible), bool)
    if selection.has_tests:
        for scored, rows in _candidates(view, selection.replace(min_class_df=least), eligible):
            passed[scored.terms[rows]] = True
        return passed
    if least == 1:
        return eligible
    passed[view.counts["pair_terms"][view.counts["pair_docs"] >= least]] = True
    return passed & eligible


def _sequential_list(view: View, selection: Selection, eligible: Array) -> Ranking:
    size = selection.size or len(eligible)
    if selection.phrases:
        size *= 2  # room for the fragments that will be dropped
    terms, labels, gains = selection.measure.function(view, eligible, size)
    kept = view.without_fragments(terms, -np.arange(len(terms)))
    rows = np.flatnonzero(kept & (gains >= (selection.min_score or 0)))[: selection.size]
    return Ranking(terms[rows], gains[rows], chosen_for=labels[rows])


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

"""The calls about one word: its counts in each class, and why it is or is not selected."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from tcfs.api.scope import scoped
from tcfs.api.searching import Searching, query_warnings
from tcfs.api.statistics import Statistics
from tcfs.api.table import Table, percent, plural
from tcfs.errors import UsageError
from tcfs.index.counts import Counts, count
from tcfs.index.postings import Postings
from tcfs.index.view import View
from tcfs.search.expansion import nearest
from tcfs.search.patterns import AnyOf, Pattern, Run, pattern_for_counting, words_of
from tcfs.stats.contingency import Contingency
from tcfs.stats.explanation import Standing, standings
from tcfs.stats.options import Selection
from tcfs.stats.registry import chi2_p

EXAMPLES, CLASSES_TOLD, ROWS_READABLE = 3, 3, 30


class Counted(NamedTuple):
    """A typed word and its counts, which for a phrase are counts of that phrase alone."""

    name: str
    pattern: Pattern
    counts: Counts
    term: int

    def total(self, kind: str) -> int:
        return int(self.counts[kind][self.term]) + int(self.counts[f"unlabelled_{kind}"][self.term])


class Terms(Statistics, Searching):
    @scoped
    def doc_freq(self, term: str) -> int:
        """How many documents hold a word, or the phrase that it is cut into."""
        return _count(self._view, term).total("doc_freq")

    @scoped
    def term(self, *terms: Any, explain: bool = False, **options: Any) -> Table:
        """For each word, a row for every class.

        With `explain=True` or any option of `select`, rows also give the word's score and rank in
        that selection, or what hides it.
        """
        if len(terms) == 1 and isinstance(terms[0], list | tuple):
            terms = tuple(terms[0])
        if not terms:
            raise UsageError("Name a word to look up.")
        selection = Selection.of(options) if explain or options else None
        view = self._compared(options.get("target"))
        words = [_count(view, term) for term in terms]
        parts = [_columns(view, word) for word in words]
        if selection and len(view.classes) > 1:
            for word, part in zip(words, parts, strict=True):
                found = zip(*self._standings(selection, word, len(view.classes)), strict=True)
                part |= dict(zip(Standing._fields, map(list, found), strict=True))

        def notes() -> Iterator[str]:
            for word, part in zip(words, parts, strict=True):
                if word.total("doc_freq"):
                    yield from _in_words(word, part, selection)
                    yield from self._examples(view, word, part)

        caveats = filter(None, (_caveat(view, word) for word in words))
        return Table(
            {name: [value for part in parts for value in part[name]] for name in parts[0]},
            warnings=[*self._scope_warnings(view), *query_warnings(view, terms), *caveats],
            notes=notes,
            for_reading=_for_reading,
        )

    def _standings(self, selection: Selection, word: Counted, classes: int) -> list[Standing]:
        why = "absent"
        if word.total("doc_freq"):
            view, selection = self._competing(selection)
            if isinstance(word.pattern, Run):
                term = view.find_run(word.pattern.sequence)
            else:
                term = view.vocabulary.find(word.name)
            if term is not None:
                return standings(view, selection, term)
            why = "too rare or long a phrase" if selection.phrases else "no --phrases"
        return [Standing(None, None, why)] * classes

    def _examples(self, view: View, word: Counted, part: dict[str, list[Any]]) -> Iterator[str]:
        """From the class that the word marks most."""
        documents = word.pattern.postings(view).compact()[1]
        for label in _favouring(part)[:1]:
            documents = documents[view.labels.holding(np.array([label]))[documents]]
        chosen = documents[:: -(-len(documents) // EXAMPLES)]
        for row in self._concordance(view, word.pattern, chosen, 20, per_document=1):
            yield f"  {row['filename']}: {row['left']}【{row['match']}】{row['right']}"


def _count(view: View, text: str) -> Counted:
    pattern = pattern_for_counting(view, text)
    if isinstance(pattern, AnyOf) and len(pattern.terms):
        term = int(pattern.terms[0])
        return Counted(view.vocabulary[term], pattern, view.counts, term)
    lists = pattern.postings(view)
    if isinstance(pattern, AnyOf):  # of no term, so there is no list to count
        lists = Postings.single(pattern.terms, pattern.terms)
    counts = count(lists.take, lists.sizes, view.labels, view.collection.lengths)
    name = " ".join(map(view.analyzer.normalize, text.split()))
    return Counted(name, pattern, counts, 0)


def _columns(view: View, word: Counted) -> dict[str, list[Any]]:
    table = Contingency.of_term(word.counts, word.term)
    rows = max(len(table), 1)  # an unlabelled corpus still has totals to show

    def column(values: Any) -> list[Any]:
        return values.tolist() or [None]

    return {
        "term": [word.name] * rows,
        "class": view.classes or [None],
        **{name: column(cell.astype(int)) for name, cell in zip("ABCD", table.cells, strict=True)},
        "doc_freq": [word.total("doc_freq")] * rows,
        "term_freq": [word.total("term_freq")] * rows,
        "class_term_freq": column(table.tf_sum.astype(int)),
        "rate": column(table.tpr),
        "rate_elsewhere": column(table.fpr),
        "chi2": column(table.chi2),
        "p": column(chi2_p(table.chi2)),
    }


def _caveat(view: View, word: Counted) -> str:
    """A count of 0, or of a phrase, is never left bare."""
    if isinstance(word.pattern, Run):
        pieces = " + ".join(view.vocabulary[term] for term in word.pattern.sequence)
        if word.total("doc_freq"):
            return f"{word.name} is cut as {pieces}, so it is counted as a phrase."
    elif word.total("doc_freq"):
        return ""
    cut = words_of(view, word.name)
    how = f" (cut as {' + '.join(cut)})" if len(cut) > 1 else ""
    uses = view.counts["doc_freq"] | view.counts["unlabelled_doc_freq"]
    near = nearest(word.name, view.vocabulary, uses)
    scope = "" if view.restriction is None else " that --where matches"
    hint = f" Nearest terms: {' '.join(near)}" if near else ""
    return f"No document{scope} holds {word.name}{how}.{hint}"


def _favouring(part: dict[str, list[Any]]) -> list[int]:
    """The classes where the word is commoner than elsewhere, the most marked first."""
    rates = enumerate(zip(part["rate"], part["rate_elsewhere"], strict=True))
    labels = [label for label, (inside, outside) in rates if inside and inside > outside]
    return sorted(labels, key=lambda label: -part["chi2"][label])


def _in_words(
    word: Counted, part: dict[str, list[Any]], selection: Selection | None
) -> Iterator[str]:
    yield (
        f"{word.name} occurs {plural(word.total('term_freq'), 'time')} "
        f"in {plural(word.total('doc_freq'), 'document')}."
    )
    for label in _favouring(part)[:CLASSES_TOLD] if len(part["class"]) > 1 else ():
        row = {name: values[label] for name, values in part.items()}
        here, elsewhere = percent(row["rate"]), percent(row["rate_elsewhere"])
        line = f"{row['class']}: {here} here, {elsewhere} elsewhere"
        if selection and row["rank"]:
            line += f"; rank {row['rank']:,} by {selection.measure.name}"
        elif selection:
            line += f"; hidden from select ({row['hidden_by']})"
        yield f"{line}."


def _for_reading(table: Table) -> Table:
    """Fewer columns; and of very many classes, only those that hold the word."""
    many = len(set(table["class"])) > ROWS_READABLE
    rows = [row for row in table if row["doc_freq"] and row["class"] and (row["A"] or not many)]
    for row in rows:
        row["here"], row["elsewhere"] = (
            percent(row[n]).rjust(6) for n in ("rate", "rate_elsewhere")
        )
    names = ["term", "class", *"ABCD", "here", "elsewhere", "chi2", "p"]
    if "rank" in table.columns:
        names.append("rank")
    return Table({name: [row[name] for row in rows] for name in names})

"""The calls that read counts: `info`, `select` and `methods`."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from tcfs.api import rendering
from tcfs.api.scope import Scope, scoped
from tcfs.api.table import Summary, Table, percent, plural, some
from tcfs.errors import TcfsError
from tcfs.index import toc
from tcfs.index.catalog import CLASS_FIELD
from tcfs.index.keywords import Keywords
from tcfs.index.view import View
from tcfs.stats import filters
from tcfs.stats.options import Selection
from tcfs.stats.registry import MEASURES
from tcfs.stats.selection import Ranking, best_score, select, with_phrases

TARGET, REST = "target", "rest"
CLASSES_SHOWN, HIDDEN_SHOWN = 40, 12


def methods() -> Table:
    """Every selection method, weighting and classifier."""
    from tcfs.learn.classifiers import CLASSIFIERS
    from tcfs.learn.weighting import WEIGHTINGS

    rows: list[tuple[str | None, ...]] = [
        (name, "selection", "class" if each.scope == "class" else "global", each.summary)
        for name, each in MEASURES.items()
    ]
    registries: dict[str, dict[str, Any]] = {"weighting": WEIGHTINGS, "classifier": CLASSIFIERS}
    for kind, registry in registries.items():
        rows += [(name, kind, None, function.__doc__ or "") for name, function in registry.items()]
    return Table.of(("name", "kind", "scope", "description"), rows)


class Statistics(Scope):
    @scoped
    def info(self) -> Summary:
        """The numbers of documents, terms and tokens, the classes, and how the index was built."""
        view, snapshot, catalog = self._view, self._snapshot, self._catalog
        counts, analyzer = view.counts, snapshot.analyzer
        facts = {
            "documents": len(view.documents),
            "terms": int(np.count_nonzero(counts["doc_freq"] | counts["unlabelled_doc_freq"])),
            "tokens": view.tokens,
            "classes": dict(zip(view.classes, counts["class_docs"].tolist(), strict=True)),
            "unlabelled": len(view.documents) - counts.documents,
            "fields": {
                name: int(np.count_nonzero(catalog.field(name).totals(view.mask)))
                for name in catalog.field_names
                if name != CLASS_FIELD
            },
            "sources": {each["name"]: each["location"] for each in snapshot.manifest["sources"]},
            "analyzer": analyzer.name,
            "user_words": analyzer.user_dict.count("\n") + bool(analyzer.user_dict),
            "stem": analyzer.stem,
            "simplify": analyzer.simplify,
            "segments": len(snapshot.files) - 1,
            "bytes": sum(file.size for file in snapshot.files),
            "generation": snapshot.generation,
            "format": toc.FORMAT,
        }
        return Summary(facts, _describe(facts), view.remarks)

    @scoped
    def select(self, method: Any = None, **options: Any) -> Table:
        """The terms that define each class, or all classes. Options are those of `tcfs select`."""
        view, selection = self._competing(Selection.of({"method": method, **options}))
        hidden = filters.hiding(view, selection)
        lists = select(view, selection, filters.eligible(view, hidden))
        return Table(
            _columns(view, selection, lists),
            warnings=[*self._scope_warnings(view), *_cautions(view, selection, lists)],
            notes=lambda: _notes(view, selection, lists, list(hidden)),
        )

    @scoped
    def command(self, **options: Any) -> str:
        """The command line that makes this selection."""
        by = [] if self._field == CLASS_FIELD else ["--by", self._field]
        return self._command(
            "select", *Selection.of(options).arguments(), *self._scope_words(), *by
        )

    def _compared(self, target: str | None) -> View:
        """The view, relabelled as a query's matches against the rest if there is a query."""
        view = self._populated()
        if target is None:
            return view

        def relabel() -> View:
            inside, _, _, remarks = self._match(view, target)
            if inside.sum() in (0, len(view.documents)):
                which = "every" if inside.any() else "no"
                raise TcfsError(
                    f"--target {target} matches {which} document: there is nothing to compare with."
                )
            return view.relabelled(
                Keywords.of([(REST,), (TARGET,)]).take(inside.astype(int)), remarks
            )

        return filters.remembered(view, ("target", target), relabel)

    def _competing(self, selection: Selection) -> tuple[View, Selection]:
        if selection.target is not None and selection.measure.scope == "class":
            selection = selection.replace(classes=selection.classes or (TARGET,))
        return with_phrases(self._compared(selection.target), selection), selection


def _columns(view: View, selection: Selection, lists: list[Ranking]) -> dict[str, Any]:
    parts = []
    for terms, scores, table, chosen_for in lists:
        part: dict[str, Any] = {
            "rank": np.arange(1, len(terms) + 1),
            "term": terms,
            "score": scores,
        }
        if table is None:
            part["doc_freq"] = view.counts["doc_freq"][terms]
            if chosen_for is not None:
                part["best_class"] = np.array(view.classes, object)[chosen_for]
        else:
            part |= {name: cell.astype(int) for name, cell in zip("ABCD", table.cells, strict=True)}
            part |= selection.measure.columns(table) if selection.measure.columns else {}
            if selection.max_p is not None or selection.fdr is not None:
                part["p"] = selection.measure.p(table, scores)
        label = None if table is None else view.classes[int(table.labels)]
        parts.append({"class": np.full(len(terms), label, object)} | part)
    columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    return columns | {"term": view.vocabulary.tolist(columns["term"])}


def _cautions(view: View, selection: Selection, lists: list[Ranking]) -> Iterator[str]:
    measure = selection.measure
    if measure.scope != "class" and selection.direction != "positive" and not selection.has_tests:
        yield f"{measure.name} scores all classes at once, so --direction has no effect."
    if not any(len(each.terms) for each in lists):
        yield f"Nothing passed. {best_score(view, selection)}"
        return
    tables = {
        view.classes[int(each.table.labels)]: each.table for each in lists if each.table is not None
    }
    if empty := [name for name, table in tables.items() if not len(table)]:
        yield f"Nothing passed for {some(empty)}."
    if thin := [name for name, table in tables.items() if 2 * np.sum(table.A == 1) > len(table)]:
        yield (
            f"The list of {some(thin)} rests mostly on single documents. "
            "Add documents, or raise --min-class-df."
        )


def _notes(
    view: View, selection: Selection, lists: list[Ranking], in_force: list[str]
) -> Iterator[str]:
    counts, measure = view.counts, selection.measure
    if selection.target is not None:
        yield f"{plural(int(counts['class_docs'][1]), 'document')} match {selection.target}."
    if measure.scope == "class" and selection.direction != "negative":
        sizes = counts["class_docs"]
        low, high = (selection.least_in_class(int(size)) for size in (sizes.min(), sizes.max()))
        span = f"{low} to {high} by class size" if low < high else low
        in_force.append(f"--min-class-df {span}")
    elif measure.scope != "class" and selection.min_class_df:
        in_force.append(f"--min-class-df {selection.min_class_df}")
    yield (
        f"{measure.name} over {plural(counts.documents, 'document')}. "
        f"Filters: {', '.join(in_force) or 'none'}."
    )
    if measure.scope != "sequential":
        loose = selection.replace(stopwords=("none",), min_length=1, keep_numbers=True)
        allowed = filters.eligible(view, filters.hiding(view, selection))
        ranked = [
            (rank, term)
            for each in select(view, loose)
            for rank, term in enumerate(each.terms[~allowed[each.terms]][:HIDDEN_SHOWN].tolist())
        ]
        if hidden := list(dict.fromkeys(view.vocabulary[term] for _, term in sorted(ranked))):
            yield f"Hidden, but would be listed: {' '.join(hidden[:HIDDEN_SHOWN])}"


def _describe(facts: dict[str, Any]) -> Iterator[str]:
    totals = [plural(facts[f"{noun}s"], noun) for noun in ("document", "term", "token")]
    yield f"{', '.join(totals)}, {plural(len(facts['classes']), 'class')}."
    if facts["classes"]:
        yield ""
        yield from _class_sizes(facts["classes"], facts["documents"])
    yield ""
    if facts["unlabelled"]:
        yield f"Unlabelled: {plural(facts['unlabelled'], 'document')}"
    if facts["fields"]:
        fields = [f"{name} ({plural(count, 'value')})" for name, count in facts["fields"].items()]
        yield f"Fields: {', '.join(fields)}"
    yield f"Sources: {some(list(facts['sources']), 10)}"
    analysis = [facts["analyzer"]]
    if facts["user_words"]:
        analysis.append(plural(facts["user_words"], "user word"))
    if facts["stem"]:
        analysis.append(f"stemmed as {facts['stem']}")
    if facts["simplify"]:
        analysis.append("simplified")
    yield f"Analyzer: {', '.join(analysis)}"
    yield f"Stored: {facts['bytes'] / 1e6:,.1f} MB in {plural(facts['segments'], 'segment')}"


def _class_sizes(sizes: dict[str, int], documents: int) -> Iterator[str]:
    """In name order; or if they are many, only the largest."""
    shown = list(sizes)
    if len(shown) > CLASSES_SHOWN:
        shown = sorted(shown, key=lambda name: -sizes[name])[:CLASSES_SHOWN]
    shares = [percent(sizes[name] / documents).rjust(5) for name in shown]
    counts = [sizes[name] for name in shown]
    yield from rendering.grid({"class": shown, "documents": counts, "share": shares}).split("\n")
    if len(shown) < len(sizes):
        yield f"and {len(sizes) - len(shown):,} smaller; --format json lists all."

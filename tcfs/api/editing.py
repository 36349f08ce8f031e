"""The calls that change an index without reading its sources: `delete` and `relabel`."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from tcfs.api.auditing import Auditing
from tcfs.api.table import Summary, plural, some
from tcfs.errors import UsageError, unknown
from tcfs.index.catalog import CLASS_FIELD
from tcfs.index.keywords import Keywords


class Editing(Auditing):
    def delete(
        self,
        query: str | None = None,
        *,
        where: str | None = None,
        classes: Any = (),
        duplicates: bool = False,
        conflicts: bool = False,
        empty: bool = False,
        damaged: bool = False,
        dry_run: bool = False,
    ) -> Summary:
        """Delete the documents that match the queries and classes and have any of the faults.

        They stay deleted when their source is built again.
        """
        from tcfs.index.revision import Revision

        scope = self.refresh().where(query).where(where)
        flags = {
            "duplicates": duplicates,
            "conflicts": conflicts,
            "empty": empty,
            "damaged": damaged,
        }
        faults = [scope._faulty(kind) for kind, wanted in flags.items() if wanted]
        names = [str(name) for name in _several(classes)]
        if not (scope._queries or names or faults):
            raise UsageError("Say what to delete: a query, --class, --duplicates and so on.")
        doomed = np.logical_or.reduce(faults) if faults else scope._view.mask
        if names:
            labels = self._catalog.field(self._field)
            _require_classes(names, labels)
            doomed = doomed & labels.holding(labels.names.find_all(names))

        catalog, documents = self._catalog, np.flatnonzero(doomed)
        revision = Revision.of(self._snapshot)
        revision.kept, revision.catalog = ~doomed, catalog.take(np.flatnonzero(~doomed))
        keys = zip(
            catalog["sources"][documents].tolist(),
            catalog.keys.take(documents).tolist(),
            strict=True,
        )
        revision.deleted += [f"{source}:{key}" for source, key in keys]
        examples = catalog.filenames.take(documents).tolist()
        if not dry_run:
            self._commit(revision)
        did = f"{'Would delete' if dry_run else 'Deleted'} {plural(len(documents), 'document')}"
        text = f"{did}{': ' * bool(examples)}{some(examples, 3)}; {len(revision.catalog):,} remain."
        return Summary({"deleted": len(documents), "documents": len(revision.catalog)}, [text])

    def relabel(self, *renames: Mapping[Any, Any] | str) -> Summary:
        """Rename or merge classes, given as a mapping or as OLD=NEW. Later builds follow suit."""
        from tcfs.index.revision import Revision

        if self._queries or self._field != CLASS_FIELD:
            raise UsageError("relabel renames whole classes, so it cannot follow where() or by().")
        labels = self.refresh()._catalog.labels
        new_names = _new_names(renames, labels.names.tolist())
        _require_classes(new_names, labels)
        revision = Revision.of(self._snapshot)
        revision.catalog = revision.catalog.relabelled(new_names)
        earlier = {old: new_names.get(new, new) for old, new in revision.renames.items()}
        revision.renames = new_names | earlier
        self._commit(revision)
        now = revision.catalog.labels.names.tolist()
        return Summary({"classes": now}, [f"{plural(len(now), 'class')}: {some(now, 20)}."])

    def _commit(self, revision: Any) -> None:
        from tcfs.index.transaction import Transaction
        from tcfs.index.workers import Workers

        if revision.changes_anything():
            with (
                Transaction(self._folder, self._snapshot.generation) as transaction,
                Workers() as workers,
            ):
                revision.commit(transaction, workers)
            self._open()


def _several(given: Any) -> list[Any]:
    if isinstance(given, Iterable) and not isinstance(given, str | Mapping):
        return list(given)
    return [] if given is None else [given]


def _require_classes(names: Iterable[str], labels: Keywords) -> None:
    for name in names:
        if labels.names.find(name) is None:
            raise unknown("class", name, labels.names.tolist())


def _new_names(renames: Iterable[Any], known: list[str]) -> dict[str, str]:
    from tcfs.corpus.names import tidy

    new_names: dict[str, str] = {}
    for rename in (each for given in renames for each in _several(given)):
        pairs = rename.items() if isinstance(rename, Mapping) else [_split(str(rename), known)]
        for old, new in pairs:
            if new_names.setdefault(tidy(old), tidy(new)) != tidy(new):
                raise UsageError(f'The class "{old}" is given two new names. Choose one.')
    if not new_names or not all(new_names.values()):
        raise UsageError("Give each class a new name, as in: tcfs relabel INDEX OLD=NEW")
    return new_names


def _split(rename: str, known: list[str]) -> tuple[str, str]:
    """A class's own name may hold an equals sign."""
    old = max((name for name in known if rename.startswith(f"{name}=")), key=len, default=None)
    if old is not None:
        return old, rename[len(old) + 1 :]
    return rename.partition("=" if "=" in rename else "＝")[::2]

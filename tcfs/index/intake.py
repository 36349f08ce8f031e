"""One source's entries, compared with what the index holds. Only what may have changed is read."""

from collections import Counter, deque
from concurrent.futures import Future
from pathlib import Path
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from tcfs.arrays import Array
from tcfs.corpus import Entry, ReadOptions, Source
from tcfs.corpus.rows import KEY_OF_FIELDS, KEY_OF_TEXT
from tcfs.index.batches import Deleted
from tcfs.index.catalog import Catalog
from tcfs.index.postings import SEGMENT_DOCUMENTS
from tcfs.index.revision import Revision
from tcfs.index.tasks import Outcome, Part, index_entries
from tcfs.index.workers import Workers

NEW = -1
NOT_TEXT = "not text"  # the readers' word for a picture or other binary file


class Seen(NamedTuple):
    """The documents that a source holds now."""

    catalog: Catalog
    former: Array  # each one's number in the old index, or NEW
    indexed: Array  # whether it is in a new segment

    @classmethod
    def join(cls, parts: list["Seen"]) -> "Seen":
        catalogs, former, indexed = zip(*parts, strict=True)
        return cls(Catalog.join(catalogs), np.concatenate(former), np.concatenate(indexed))

    def misses(self, held: Array) -> Array:
        """The mask of those marked old documents that were not seen again."""
        absent = held.copy()
        absent[self.former[self.former != NEW]] = False
        return absent


class Intake:
    def __init__(
        self,
        revision: Revision,
        number: int,
        options: ReadOptions,
        folder: Path | None,
        workers: Workers,
    ) -> None:
        self.parts: list[Part] = []
        self.encodings: Counter[str] = Counter()
        self.problems: list[tuple[str, str]] = []
        self.samples: list[str] = []
        self.stayed_deleted = 0
        self.undecoded: list[int] = []  # old documents whose files are there, but were skipped
        self._revision, self._number, self._options = revision, number, options
        self._folder, self._workers = folder, workers
        # The same bytes read in another way are another text.
        self._salt = xxh3_64_intdigest(
            repr((options.encoding, options.html, options.strip)).encode()
        )
        self._seen = [Seen(Catalog.of([], number), np.empty(0, int), np.empty(0, bool))]
        self._running: deque[tuple[Future[Outcome], Catalog, Array]] = deque()

    def read(self, source: Source) -> Seen:
        old, prefix = self._revision.catalog, f"{self._number}:"
        held = np.flatnonzero(old["sources"] == self._number)
        numbers = dict(zip(old.keys.take(held).tolist(), held.tolist(), strict=True))
        stamps = old["stamps"].data
        keys = {k.removeprefix(prefix) for k in self._revision.deleted if k.startswith(prefix)}
        deleted = Deleted(keys, numbers, self._sameness(source))
        share, size = self._workers.share_of(source.size), 0
        changed: list[Entry] = []
        unchanged: list[Entry] = []
        for entry in source.entries:
            if keys and deleted.covers(entry.key, entry.key in numbers):
                self.stayed_deleted += 1
            elif entry.key in numbers and stamps[numbers[entry.key]] == entry.stamp ^ self._salt:
                unchanged.append(entry)
                if len(unchanged) == SEGMENT_DOCUMENTS:
                    self._pass_over(unchanged, numbers)
                    unchanged = []
            else:
                changed.append(entry)
                size += entry.size
                if size >= share or len(changed) == SEGMENT_DOCUMENTS:
                    self._start(changed, numbers)
                    changed, size = [], 0
        if changed:
            self._start(changed, numbers)
        self._pass_over(unchanged, numbers)
        while self._running:
            self._finish()
        self._revision.deleted += [prefix + key for key in deleted.renewed]
        return Seen.join(self._seen)

    def _sameness(self, source: Source) -> int | None:
        """How much of its key a row without an id keeps through this build."""
        if not source.is_table or self._options.id_column:
            return None
        if self._number == len(self._revision.sources):
            return None  # a new source has deleted nothing
        before = self._revision.sources[self._number]["options"]
        now = [list(self._options.keep), list(map(list, self._options.set))]
        return KEY_OF_FIELDS if now == [before["keep"], before["set"]] else KEY_OF_TEXT

    def _rows(self, entries: list[Entry]) -> Catalog:
        catalog = Catalog.of(entries, self._number)
        catalog["stamps"][:] ^= np.uint64(self._salt)
        return catalog

    def _pass_over(self, entries: list[Entry], numbers: dict[str, int]) -> None:
        """Labels, metadata and row numbers may still be new."""
        catalog, former = self._rows(entries), np.array([numbers[e.key] for e in entries], int)
        for column in ("digests", "damaged"):
            catalog[column][:] = self._revision.catalog[column][former]
        self._seen.append(Seen(catalog, former, np.zeros(len(entries), bool)))
        self._workers.advance(sum(entry.size for entry in entries))

    def _start(self, entries: list[Entry], numbers: dict[str, int]) -> None:
        if self._folder and not self._running:
            self._revision.analyzer.prepare()
        former = [numbers.get(entry.key, NEW) for entry in entries]
        digests = self._revision.catalog["digests"].data
        known = [None if number == NEW else digests[number] for number in former]
        future = self._workers.submit(
            index_entries, self._folder, self._revision.analyzer, entries, self._options, known
        )
        self._running.append((future, self._rows(entries), np.array(former)))
        if len(self._running) > self._workers.jobs:
            self._finish()

    def _finish(self) -> None:
        future, catalog, former = self._running.popleft()
        outcome = self._workers.result(future)
        catalog["digests"][:], catalog["damaged"][:] = outcome.digests, outcome.damaged
        readable = np.flatnonzero(outcome.readable)
        if outcome.problems:
            catalog = catalog.take(readable)
            skipped = zip(former[~outcome.readable].tolist(), outcome.problems, strict=True)
            self.undecoded += [old for old, (_, why) in skipped if old != NEW and why != NOT_TEXT]
        self._seen.append(Seen(catalog, former[readable], outcome.indexed[readable]))
        self.parts += [outcome.part] if outcome.part else []
        self.encodings += outcome.encodings
        self.problems += outcome.problems
        self.samples += outcome.samples

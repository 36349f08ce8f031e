"""Bring sources into a revision: add what is new, replace what changed, and keep the rest."""

import dataclasses
import json
import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tcfs.arrays import Array
from tcfs.corpus import ReadOptions, Source, open_source, source_name
from tcfs.corpus.names import tidy
from tcfs.errors import TcfsError, UsageError
from tcfs.index import batches, identity
from tcfs.index.catalog import Catalog
from tcfs.index.intake import NEW, Intake, Seen
from tcfs.index.revision import Revision
from tcfs.index.workers import Workers

TEXT_OPTIONS = ("encoding", "html", "strip", "text_column", "id_column")


class Request(NamedTuple):
    source: Source
    options: ReadOptions
    named: bool  # the user gave its name, which answers the identity guards


@dataclass
class Changes:
    """What a build did, in documents."""

    added: int = 0
    replaced: int = 0
    unchanged: int = 0
    missing: int = 0  # in the index, but no longer in their source
    stayed_deleted: int = 0
    damaged: int = 0
    encodings: Counter[str] = field(default_factory=Counter)
    problems: list[tuple[str, str]] = field(default_factory=list)
    samples: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def request(
    revision: Revision, thing: Any, given: ReadOptions, name: str | None, named: bool, reset: bool
) -> Request:
    """Open a source with the options it had before, and over them those given now."""
    number = _number(revision, tidy(name) or source_name(thing))
    options = given
    if number < len(revision.sources):
        if reset:
            revision.deleted = [key for key in revision.deleted if not key.startswith(f"{number}:")]
        elif revision.sources[number]["location"]:
            options = _layered(ReadOptions(**revision.sources[number]["options"]), given)
    try:
        return Request(open_source(thing, options, name), options, named)
    except TcfsError as error:
        if options == given or not os.path.exists(str(thing)):
            raise
        raise type(error)(
            f"{error} Options from its earlier builds still apply; --reset forgets them."
        ) from error


def distinct(requests: list[Request]) -> list[Request]:
    """Drop a source that is named twice, and refuse two that share a name."""
    by_name: dict[str, Request] = {}
    for number, each in enumerate(requests, 1):
        source = each.source
        if not source.location and not each.named and source.name in by_name:
            each = each._replace(source=dataclasses.replace(source, name=f"{source.name}-{number}"))
        first = by_name.setdefault(each.source.name, each)
        same_place = source.location and source.location == first.source.location
        if first is not each and not same_place:
            raise UsageError(
                f'Two sources are named "{source.name}". Build them one at a time, each with its '
                "own --source-name."
            )
    return list(by_name.values())


def take_in(
    revision: Revision,
    requests: list[Request],
    folder: Path | None,
    workers: Workers,
    prune: bool,
) -> Changes:
    """Read the sources and revise. New segments go to `folder`; with None, nothing is written."""
    changes, old = Changes(), revision.catalog
    found: list[Seen] = []
    for each in requests:
        source, options, _ = each
        number = _number(revision, source.name)
        intake = Intake(revision, number, options, folder, workers)
        seen = intake.read(source)
        if not len(seen.former) and not intake.stayed_deleted:
            name, why = intake.problems[0] if intake.problems else (source.name, "it is empty")
            raise TcfsError(f"{source.name} holds no documents. {name}: {why.rstrip('.')}.")
        held = old["sources"] == number
        held[intake.undecoded] = False  # a wrong --encoding must not get them pruned
        if number < len(revision.sources):
            _recognise(each, revision.sources[number], old, held, seen, changes)
            if not prune:
                changes.warnings += _spare_missing(each, revision.sources[number], old, held, seen)
        elif revision.sources:
            changes.warnings += _admit(each, revision, found, seen)
        revision.sources[number : number + 1] = [_record(each)]
        revision.added += intake.parts
        found.append(seen)

        missing = seen.misses(held)
        changes.missing += int(missing.sum())
        if prune:
            revision.kept &= ~missing
        elif missing.any() and revision.old:
            generation = revision.old.generation
            revision.catalog = batches.set_aside(
                revision.catalog, missing, seen.catalog, generation
            )
        changes.stayed_deleted += intake.stayed_deleted
        changes.encodings += intake.encodings
        changes.problems += intake.problems
        changes.samples += intake.samples
        changes.notes += [f"{source.name}: {note}" for note in source.notes]
    if found:
        _revise_catalog(revision, Seen.join(found), changes)
    return changes


def _revise_catalog(revision: Revision, seen: Seen, changes: Changes) -> None:
    old, fresh = revision.catalog, seen.catalog.relabelled(revision.renames)
    known = seen.former != NEW
    same_text = np.flatnonzero(known & ~seen.indexed)
    revision.kept[seen.former[known & seen.indexed]] = False
    rows = np.arange(len(old))
    rows[seen.former[same_text]] = len(old) + same_text
    rows = np.concatenate([rows[revision.kept], len(old) + np.flatnonzero(seen.indexed)])
    revision.catalog = Catalog.join([old, fresh]).take(rows) if len(old) else fresh

    if len(same_text):
        same = fresh.signatures()[same_text] == old.signatures()[seen.former[same_text]]
        changes.unchanged = int(same.sum())
    changes.added = int((~known).sum())
    changes.replaced = int(known.sum()) - changes.unchanged
    changes.damaged = int(fresh["damaged"].sum())


def _recognise(
    request: Request,
    record: identity.Record,
    old: Catalog,
    held: Array,
    seen: Seen,
    changes: Changes,
) -> None:
    """Match a known source with the documents that the index holds from it."""
    source, options, named = request
    rekeyed = identity.may_be_rekeyed(source, options, record)
    if rekeyed and (moved := identity.follow_moves(old, held, seen)):
        changes.notes.append(
            f"{source.name}: Found under a new path or id, and replaced: {moved:,}."
        )
    if source.is_table and not options.id_column:
        rows = seen.catalog, np.flatnonzero(seen.former == NEW)
        for row, document in batches.corrections(old, held, seen.misses(held), *rows).items():
            seen.former[row] = document
    if not named and (options.id_column or not source.is_table):
        identity.refuse_stranger(source, record, old, held, seen)


def _spare_missing(
    request: Request, record: identity.Record, old: Catalog, held: Array, seen: Seen
) -> Iterator[str]:
    """Guard the old documents of a build that does not prune. Yields warnings."""
    source, options, named = request
    now, before = _record(request)["options"], record["options"]
    changed = {name for name in TEXT_OPTIONS if now[name] != before[name]}
    if options.id_column and not (named or changed):
        identity.refuse_reused_ids(source, old, held, seen)
    if not (source.location and (missing := int(seen.misses(held).sum()))):
        return
    if "text_column" in changed:  # a row is known by its text, so these are other rows
        yield (
            f"{source.name} was read with other text columns before, and those documents are kept "
            "beside the new ones. Build again with --prune to drop them."
        )
    elif changed & {"strip", "html"}:
        yield (
            f"--strip and --html did not reach the {missing:,} documents that are no longer in "
            f"{source.name}. Build again from the files that held them."
        )


def _admit(request: Request, revision: Revision, earlier: list[Seen], seen: Seen) -> list[str]:
    """Compare a new source with the index and with those read before it. Returns warnings."""
    source, options, named = request
    held = Catalog.join([revision.catalog, *(each.catalog for each in earlier)])
    warnings = list(identity.check_newcomer(source, named, revision.sources, held, seen))
    if options.id_column and not warnings:
        warnings += identity.check_ids(source, revision.sources, held, seen)
    kept = {column for record in revision.sources for column in record["options"]["keep"]}
    if source.is_table and kept and not options.keep:
        warnings.append(
            f"{source.name} is a new source, so it keeps no columns, and --where and --by will "
            f"miss its rows. Build it again with: --keep {' --keep '.join(sorted(kept))}"
        )
    return warnings


def _record(request: Request) -> identity.Record:
    """As the manifest will give it back, with lists for tuples."""
    source, options, _ = request
    record = {"name": source.name, "location": source.location, "options": options.__dict__}
    return dict(json.loads(json.dumps(record)))


def _number(revision: Revision, name: str) -> int:
    """The source's place in the list, or the place that it would take."""
    return [*(record["name"] for record in revision.sources), name].index(name)


def _layered(stored: ReadOptions, given: ReadOptions) -> ReadOptions:
    options = stored.__dict__ | {name: value for name, value in given.__dict__.items() if value}
    for name in ("strip", "exclude"):
        options[name] = tuple(dict.fromkeys(getattr(stored, name) + getattr(given, name)))
    options["set"] = (*(pair for pair in stored.set if pair[0] not in dict(given.set)), *given.set)
    return ReadOptions(**options)

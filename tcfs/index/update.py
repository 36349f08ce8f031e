"""Bring sources into a revision: add what is new, replace what changed, and keep the rest."""

import dataclasses
import json
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from tcfs.corpus import ReadOptions, Source, open_source, source_name
from tcfs.errors import TcfsError, UsageError
from tcfs.index.catalog import Catalog
from tcfs.index.identity import find_double, refuse_stranger
from tcfs.index.intake import NEW, Intake, Seen
from tcfs.index.revision import Revision
from tcfs.index.workers import Workers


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
    revision: Revision, thing: Any, given: ReadOptions, name: str | None, reset: bool
) -> Request:
    """Open a source with the options it had before, and over them those given now."""
    number = _number(revision, (name or "").strip() or source_name(thing))
    options = given
    if number < len(revision.sources):
        if reset:
            revision.deleted = [key for key in revision.deleted if not key.startswith(f"{number}:")]
        elif revision.sources[number]["location"]:
            options = _layered(ReadOptions(**revision.sources[number]["options"]), given)
    return Request(open_source(thing, options, name), options, bool(name))


def distinct(requests: list[Request]) -> list[Request]:
    """Drop a source that is named twice, and refuse two that share a name."""
    by_name: dict[str, Request] = {}
    for number, each in enumerate(requests, 1):
        source = each.source
        if not source.location and not each.named and source.name in by_name:
            each = each._replace(source=dataclasses.replace(source, name=f"{source.name}-{number}"))
        first = by_name.setdefault(each.source.name, each)
        if first is not each and (first.source.location or None) != source.location:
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
    for source, options, named in requests:
        number = _number(revision, source.name)
        intake = Intake(revision, number, options, folder, workers)
        seen = intake.read(source)
        held = old["sources"] == number
        if not len(seen.former) and not intake.stayed_deleted:
            name, why = intake.problems[0] if intake.problems else (source.name, "it is empty")
            raise TcfsError(f"{source.name} holds no documents. {name}: {why.rstrip('.')}.")
        if named:
            pass
        elif number == len(revision.sources):
            everything = Catalog.join([old, *(each.catalog for each in found)])
            changes.warnings += _check_new(source, revision.sources, everything, seen)
        elif not source.is_table or options.id_column:
            refuse_stranger(source, revision.sources[number], int(held.sum()), seen)
        record = {"name": source.name, "location": source.location, "options": options.__dict__}
        revision.sources[number : number + 1] = [json.loads(json.dumps(record))]
        revision.added += intake.parts
        found.append(seen)

        held[seen.former[seen.former != NEW]] = False
        changes.missing += int(held.sum())
        revision.kept &= ~(held & prune)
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


def _check_new(
    source: Source, records: list[dict[str, Any]], old: Catalog, seen: Seen
) -> list[str]:
    if not (double := find_double(source, records, old, seen)):
        return []
    if source.is_table:
        return [f"{double} They are now in it twice; tcfs audit shows them."]
    raise TcfsError(
        f"{double} Build from that folder again, or give its name with --source-name if this is it "
        f"renamed. To add them twice: --source-name {source.name}"
    )


def _number(revision: Revision, name: str) -> int:
    """The source's place in the list, or the place that it would take."""
    return [*(record["name"] for record in revision.sources), name].index(name)


def _layered(stored: ReadOptions, given: ReadOptions) -> ReadOptions:
    options = stored.__dict__ | {name: value for name, value in given.__dict__.items() if value}
    for name in ("strip", "exclude"):
        options[name] = tuple(dict.fromkeys(getattr(stored, name) + getattr(given, name)))
    options["set"] = (*(pair for pair in stored.set if pair[0] not in dict(given.set)), *given.set)
    return ReadOptions(**options)

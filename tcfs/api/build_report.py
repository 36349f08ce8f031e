"""What a build tells its user: what was read and skipped, and what looks wrong."""

from collections.abc import Iterator
from pathlib import Path

from tcfs.api.table import Summary, plural, some
from tcfs.corpus import looks_like_html
from tcfs.index.intake import NOT_TEXT
from tcfs.index.revision import Revision
from tcfs.index.update import Changes

# The commonest characters that only Traditional, or only Simplified, Chinese writes.
TRADITIONAL = frozenset("這個們來說為國時會對發經學過還開關點電東車長見現樣麼沒間務員態買體業產實")
SIMPLIFIED = frozenset("这个们来说为国时会对发经学过还开关点电东车长见现样么没间务员态买体业产实")


def report(
    folder: Path, revision: Revision, changes: Changes, seconds: float, prune: bool, dry_run: bool
) -> Summary:
    catalog = revision.catalog
    counted = {
        "added": changes.added,
        "replaced": changes.replaced,
        "unchanged": changes.unchanged,
        "missing": changes.missing,
        "skipped": len(changes.problems),
    }
    facts = counted | {
        "documents": len(catalog),
        "classes": len(catalog.labels.names),
        "pruned": changes.missing * prune,
        "stayed_deleted": changes.stayed_deleted,
        "damaged": changes.damaged,
        "encodings": {name: count for name, count in changes.encodings.most_common() if name},
        "notes": changes.notes,
        "seconds": seconds,
    }
    text = [
        f"{folder} {'would hold' if dry_run else 'holds'} {plural(len(catalog), 'document')} in "
        f"{plural(len(catalog.labels.names), 'class')}: "
        f"{', '.join(f'{count:,} {name}' for name, count in counted.items())} ({seconds:.1f} s).",
        *_details(folder, changes, prune, dry_run),
    ]
    if revision.old and revision.recut:
        text.insert(1, f"Every document {'would be' if dry_run else 'was'} cut again.")
    return Summary(facts, text, _warnings(revision, changes))


def _details(folder: Path, changes: Changes, prune: bool, dry_run: bool) -> Iterator[str]:
    yield from changes.notes
    if encodings := [f"{n:,} {name}" for name, n in changes.encodings.most_common() if name]:
        yield f"Files read: {', '.join(encodings)}."
    if changes.missing:
        were = "would be" if dry_run else "were"
        fate = "dropped" if prune else "kept; --prune drops them"
        yield f"The missing documents, which are no longer in their source, {were} {fate}."
    if changes.stayed_deleted:
        yield f"Left out {plural(changes.stayed_deleted, 'deleted document')}; --reset restores."
    if changes.damaged:
        yield (
            f"Damaged: {plural(changes.damaged, 'document')} with bytes that could not be decoded. "
            f"Check --encoding, or list them with: tcfs audit {folder} --list damaged"
        )


def _warnings(revision: Revision, changes: Changes) -> Iterator[str]:
    yield from changes.warnings
    if binary := [name for name, problem in changes.problems if problem == NOT_TEXT]:
        yield f"Skipped as not text: {some(binary)}."
    if unread := [problem for _, problem in changes.problems if problem != NOT_TEXT]:
        yield f"Skipped {plural(len(unread), 'file')}. {unread[0]}"
    half = len(changes.samples) / 2
    if sum(map(looks_like_html, changes.samples)) > half:
        yield "Most documents are full of HTML tags. Build again with --html to drop them."
    if not revision.analyzer.simplify and sum(map(_is_traditional, changes.samples)) > half:
        yield (
            "Most documents are in Traditional characters, which the dictionary cuts badly. "
            "Build again with --simplify --rebuild."
        )


def _is_traditional(text: str) -> bool:
    return len(TRADITIONAL.intersection(text)) > len(SIMPLIFIED.intersection(text))

"""What a report holds: a bounded part of what the page could show."""

from typing import Any

from tcfs.api.index import Index
from tcfs.api.statistics import REST, TARGET
from tcfs.api.table import Row
from tcfs.web.endpoints import Answer, info

CLASSES, CLASS_TERMS, GLOBAL_TERMS = 60, 100, 500
POINTS, EXAMPLES, FINDINGS, SOURCES = 300, 3, 30, 10
HEAT_CLASSES, HEAT_TERMS = 12, 36
TEXT_CHARACTERS, COMMAND_CHARACTERS = 200, 3000
LONG_TEXTS = ("command", "detail", "remedy", "notes", "warnings")


def digest(index: Index, options: dict[str, Any], most_classes: int) -> Answer:
    """Of many classes, the largest. The totals let the report say what it left out."""
    facts, whole = info(index), index.preview(1, **options)
    sizes: dict[str, int] = facts["classes"]
    if (target := options.get("target")) is not None:
        matches = index.search(target, limit=1).details["total"]
        sizes = {TARGET: matches, REST: facts["documents"] - matches}
    is_single = whole.details["lists"][0]["class"] is None
    candidates = list(sizes) if is_single else [each["class"] for each in whole.details["lists"]]
    names = _largest(candidates, sizes, most_classes)
    if is_single:
        table = index.preview(GLOBAL_TERMS, **options)
    else:
        table = index.preview(CLASS_TERMS, **options | {"classes": names})
    rows, audit, sources = list(table), index.audit(), facts["sources"][:SOURCES]
    sections = [_section(index, options, name) for name in names]
    compared = _largest(names if len(names) > 1 else list(sizes), sizes, HEAT_CLASSES)
    return _clipped(
        {
            "info": facts | {"classes": len(facts["classes"]), "fields": {}, "sources": sources},
            "sizes": [[name, sizes[name]] for name in names],
            "classes": len(candidates),
            "lists": table.details["lists"],
            "rows": rows,
            "sections": sections,
            "heat": list(index.rates(*_leaders(rows, compared), among=compared, **options)),
            "audit": list(audit[:FINDINGS]),
            "findings": len(audit),
            "command": index.command(**options),
            "notes": table.notes,
            "warnings": table.warnings,
        }
    )


def _largest(names: list[str], sizes: dict[str, int], most: int) -> list[str]:
    return names if len(names) <= most else sorted(names, key=lambda name: -sizes[name])[:most]


def _section(index: Index, options: dict[str, Any], name: str) -> Answer:
    points = list(index.contrast(name, POINTS, **options))
    favoured = [p["term"] for p in points if p["rank"] and p["rate"] > p["rate_elsewhere"]]
    examples: dict[str, Row] = {}  # by file, so that each term shows another document
    for term in favoured[:EXAMPLES]:
        found = index.examples(term, name, EXAMPLES, target=options.get("target"))
        if fresh := [row for row in found if row["filename"] not in examples]:
            examples[fresh[0]["filename"]] = fresh[0]
    return {"class": name, "points": points, "examples": list(examples.values())}


def _leaders(rows: list[Row], classes: list[str]) -> list[str]:
    """The first few terms of each of these classes, or of the one list."""
    rows = [row for name in (None, *classes) for row in rows if row["class"] == name]
    depth = HEAT_TERMS // max(1, len({row["class"] for row in rows}))
    return list(dict.fromkeys(row["term"] for row in rows if row["rank"] <= depth))


def _clipped(value: Any, most: int = TEXT_CHARACTERS) -> Any:
    """A label or a term can be of any length."""
    if isinstance(value, dict):
        return {
            key: _clipped(each, COMMAND_CHARACTERS if key in LONG_TEXTS else most)
            for key, each in value.items()
        }
    if isinstance(value, list):
        return [_clipped(each, most) for each in value]
    return value[:most] + "…" if isinstance(value, str) and len(value) > most else value

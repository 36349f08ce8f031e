"""The report: the page's own scripts and styles, and a digest of the index, in one file."""

import base64
import hashlib
import re
from pathlib import Path
from string import Template
from typing import Any

from tcfs.api.index import Index
from tcfs.api.table import StrPath, Summary, plural
from tcfs.arrays.files import replacing
from tcfs.errors import UsageError
from tcfs.web import assets
from tcfs.web.digest import CLASSES, digest

MOST_BYTES = 7_900_000
MODULES = ("words", "dom", "views", "plots", "report")  # each after those that it imports
STYLES = ("base", "report")


def report(index: Index, path: StrPath, *, language: str | None = None, **options: Any) -> Summary:
    """Write one HTML file that needs nothing else. The options are those of `select`."""
    path = Path(path).expanduser()
    if path.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"A report is a web page, so {path} must end in .html or .htm.")
    template, most_classes = Template(assets.template("report.html", language)), CLASSES
    while True:
        contents = digest(index, options, most_classes)
        page = _page(template, contents)
        if len(page) <= MOST_BYTES or most_classes == 1:
            break
        most_classes //= 2
    with replacing(path) as draft:
        draft.write_bytes(page)
    shown = len(contents["sections"])
    facts = {"path": str(path), "bytes": len(page), "classes": shown}
    return Summary(
        facts,
        [f"Wrote {path}: {plural(shown, 'class')}, {len(page) / 1e6:.1f} MB."],
        [*contents["warnings"], *_omissions(contents)],
    )


def _omissions(contents: dict[str, Any]) -> list[str]:
    shown, classes = len(contents["sections"]), contents["classes"]
    listed, terms = len(contents["rows"]), sum(each["terms"] for each in contents["lists"])
    omissions = []
    if shown < classes:
        omissions += [f"It shows the largest {shown} of {classes:,} classes. Choose with --class."]
    if listed < terms:
        omissions += [f"It lists the first {listed:,} of {terms:,} terms. tcfs select gives all."]
    return omissions


def _page(template: Template, contents: dict[str, Any]) -> bytes:
    scripts = {"plotly": assets.PLOTLY.read_text("utf-8"), "script": _bundle()}
    return template.substitute(
        scripts,
        policy=assets.content_policy(f"script-src {' '.join(map(_hash, scripts.values()))}"),
        style="".join((assets.STATIC / f"{name}.css").read_text("utf-8") for name in STYLES),
        # Without a "<", no text of the corpus can close the element that holds it.
        contents=Summary(contents).to_format("json").replace("<", "\\u003c"),
    ).encode()


def _bundle() -> str:
    """The modules as one, since a lone file has nowhere to import from."""
    joined = "".join((assets.STATIC / f"{name}.js").read_text("utf-8") for name in MODULES)
    return re.sub(r"^import [^;]*;\n|^export ", "", joined, flags=re.MULTILINE)


def _hash(script: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'"

"""The JSON API. Each endpoint is a public call, with bounds on how much it may return."""

import functools
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from starlette.responses import Response

import tcfs
from tcfs.api.index import Index
from tcfs.api.table import Table
from tcfs.stats.options import OPTIONS, flag_of
from tcfs.web.parameters import SCOPE, SELECTION, Parameter

DOCUMENT_CHARACTERS = 200_000
MEDIA_TYPES = {
    "csv": "text/csv",
    "tsv": "text/tab-separated-values",
    "json": "application/json",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}
TEXT = Parameter(required=True)
LIMIT = Parameter(int, most=1000)
WIDTH = Parameter(int, most=200)

Answer = dict[str, Any]


class Endpoint(NamedTuple):
    call: Callable[..., Answer | Response]
    parameters: dict[str, Parameter]


ENDPOINTS: dict[str, Endpoint] = {}


def endpoint(**parameters: Parameter) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Serve a function at /api/NAME. It is given the index, narrowed by `where` and `by`."""

    def register(call: Callable[..., Any]) -> Callable[..., Any]:
        ENDPOINTS[call.__name__] = Endpoint(call, parameters | SCOPE)
        return call

    return register


def answer_of(table: Table) -> Answer:
    return {"rows": list(table), "notes": table.notes, "warnings": table.warnings, **table.details}


@functools.cache
def selection_methods() -> list[Answer]:
    return [row for row in tcfs.methods() if row["kind"] == "selection"]


@endpoint()
def options(_: Index) -> Answer:
    described = [
        {
            "name": name,
            "flag": flag_of(name),
            "kind": getattr(SELECTION[name].kind, "__name__", SELECTION[name].kind),
            "default": field.default,
            "help": field.metadata["help"],
        }
        for name, field in OPTIONS.items()
    ]
    return {"options": described, "methods": selection_methods()}


@endpoint()
def info(index: Index) -> Answer:
    facts = index.info()
    # Where the sources lie on this machine is no business of a reader's.
    return facts | {"name": index.path.resolve().name, "sources": list(facts["sources"])}


@endpoint(limit=LIMIT, **SELECTION)
def select(index: Index, limit: int = 100, **selection: Any) -> Answer:
    return answer_of(index.preview(limit, **selection)) | {"command": index.command(**selection)}


@endpoint(format=Parameter(tuple(MEDIA_TYPES)), **SELECTION)
def download(index: Index, format: str = "csv", **selection: Any) -> Response:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, f"terms.{format}")
        index.select(**selection).save(file)
        headers = {"Content-Disposition": f'attachment; filename="{file.name}"'}
        return Response(file.read_bytes(), headers=headers, media_type=MEDIA_TYPES[format])


@endpoint(term=TEXT, explain=Parameter(bool), **SELECTION)
def term(index: Index, term: str, **selection: Any) -> Answer:
    return answer_of(index.term(term, **selection))


@endpoint(label=TEXT, limit=LIMIT, **SELECTION)
def contrast(index: Index, **arguments: Any) -> Answer:
    return answer_of(index.contrast(**arguments))


@endpoint(
    term=Parameter(list, most=100, required=True),
    among=Parameter(list, most=100, required=True),
    **SELECTION,
)
def rates(index: Index, term: list[str], **arguments: Any) -> Answer:
    return answer_of(index.rates(*term, **arguments))


@endpoint(query=TEXT, limit=LIMIT)
def search(index: Index, **arguments: Any) -> Answer:
    return answer_of(index.search(**arguments))


@endpoint(term=TEXT, limit=LIMIT, width=WIDTH)
def kwic(index: Index, **arguments: Any) -> Answer:
    return answer_of(index.kwic(**arguments))


@endpoint(term=TEXT, label=Parameter(), target=Parameter(), limit=LIMIT, width=WIDTH)
def examples(index: Index, **arguments: Any) -> Answer:
    return answer_of(index.examples(**arguments))


@endpoint(filename=TEXT, highlight=Parameter())
def document(index: Index, **arguments: Any) -> Answer:
    found = index.document(**arguments)
    return {
        "document": found
        | {
            "text": found["text"][:DOCUMENT_CHARACTERS],
            "highlights": [span for span in found["highlights"] if span[1] <= DOCUMENT_CHARACTERS],
        },
        "omitted": max(0, len(found["text"]) - DOCUMENT_CHARACTERS),
    }


@endpoint(filename=TEXT, limit=LIMIT)
def similar(index: Index, **arguments: Any) -> Answer:
    return answer_of(index.similar(**arguments))


@endpoint()
def audit(index: Index) -> Answer:
    return answer_of(index.audit())


@endpoint(prefix=TEXT, limit=LIMIT)
def complete(index: Index, **arguments: Any) -> Answer:
    return {"terms": index.complete(**arguments)}

"""How a function becomes a command, and the groups of options that commands share."""

import functools
import inspect
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from tcfs.api.formats import FORMATS, check_output
from tcfs.api.index import Index
from tcfs.cli.output import show
from tcfs.errors import TcfsError
from tcfs.stats.options import OPTIONS, flag_of

COMMANDS: dict[str, Callable[..., Any]] = {}

IndexPath = Annotated[str, typer.Argument(metavar="INDEX", help="The index's folder.")]
Group = Sequence[inspect.Parameter]


def option(name: str, kind: Any, metavar: str, help: str, *flags: str) -> inspect.Parameter:
    """An option that reaches the API only if it is given, so that the API's default holds."""
    if isinstance(kind, tuple):
        kind, metavar = Literal[kind], "|".join(kind)
    hint = list[str] if kind is list else kind
    info = typer.Option(
        *(flags or [flag_of(name)]), metavar=metavar or None, help=help, show_default=False
    )
    keyword = inspect.Parameter.KEYWORD_ONLY
    return inspect.Parameter(name, keyword, default=None, annotation=Annotated[hint | None, info])


def selection_options(*without: str, **helps: str) -> Group:
    """Those of `select`, from their one definition."""
    parameters = []
    for name, field in OPTIONS.items():
        kind, metavar, help = (field.metadata[key] for key in ("kind", "metavar", "help"))
        default = ",".join(field.default) if isinstance(field.default, tuple) else field.default
        if name not in without:
            help = helps.get(name) or help + f" Default: {default}." * bool(default)
            parameters.append(option(name, kind, metavar, help))
    return parameters


WHERE = [option("where", str, "QUERY", "Only the documents that match this query.")]
SCOPE = [*WHERE, option("by", str, "FIELD", "Take this metadata field as the class.")]
OUTPUT = [
    option("format", FORMATS, "", "How to print the result. Default: table."),
    option("output", str, "FILE", "Save as .json, .csv, .tsv, .xlsx or .txt.", "--output", "-o"),
]
ANALYSIS = [
    option(
        "analyzer", str, "NAME", "jieba (the default), full, bigram, or whitespace if already cut."
    ),
    option("user_dict", str, "FILE", "Words of your own, one a line; or none."),
    option("stem", str, "LANGUAGE", "Stem words, as english or another language; or none."),
    option(
        "simplify",
        bool,
        "",
        "Index Traditional characters as Simplified.",
        "--simplify/--no-simplify",
    ),
]
READING = [
    option("encoding", str, "NAME", "The files' encoding. Default: guessed for each file."),
    option("html", bool, "", "Keep only the visible text of HTML."),
    option("strip", list, "REGEX", "Remove what matches from each text. Repeatable."),
    option("exclude", list, "GLOB", "Leave out the files that match. Repeatable."),
    option("label_pattern", str, "REGEX", "Take the label from each file's path."),
    option("class_names", str, "FILE", "Names for class ids: pairs, or one name a line."),
    option("text_column", list, "COLUMN", "A name, or a number from 1. Repeatable."),
    option("label_column", str, "COLUMN", "A name, a number from 1, or none."),
    option("label_separator", str, "TEXT", "What divides several labels in a cell."),
    option("id_column", str, "COLUMN", "What identifies and names each row."),
    option("sheet", str, "SHEET", "The workbook's sheet, by name or number."),
    option("no_header", bool, "", "The table's first row is data."),
]


def command(*groups: Group, example: str) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Register a function. The groups' options arrive in its `**options`; its result is shown."""

    def register(function: Callable[..., Any]) -> Callable[..., Any]:
        prints_table = OUTPUT in groups

        def call(**arguments: Any) -> Any:
            given = {name: value for name, value in arguments.items() if value not in (None, [])}
            how = {
                each.name: given.pop(each.name)
                for each in OUTPUT
                if prints_table and each.name in given
            }
            if "output" in how:
                _spare_inputs(check_output(how["output"]), given)
            if (result := function(**given)) is not None:
                show(result, **how)
            return result

        own = [
            p for p in inspect.signature(function).parameters.values() if p.kind != p.VAR_KEYWORD
        ]
        parameters = [*own, *(parameter for group in groups for parameter in group)]
        call.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        call.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        examples = "\n".join(f"  tcfs {line}" for line in example.split("\n"))
        call.__doc__ = f"{inspect.getdoc(function)}\n\n\b\nExample:\n{examples}"
        COMMANDS[function.__name__] = call
        return function

    return register


def _spare_inputs(output: Path, given: dict[str, Any]) -> None:
    """Refuse to save over a file that this command reads, or that its index was built from."""
    if not output.exists():
        return
    paths = [*given.get("sources", ()), *given.get("stopwords", ())]
    paths += filter(None, map(given.get, ("user_dict", "class_names", "model")))
    with suppress(TcfsError):  # a first build has no index yet
        paths += opened(given["index"]).info()["sources"].values() if "index" in given else ()
    # A table in a corpus's folder is no document, so it may be an earlier result.
    places = [output, *(output.resolve().parents if output.suffix.lower() == ".txt" else ())]
    inputs = filter(os.path.exists, map(os.path.expanduser, paths))
    if any(place.samefile(path) for path in inputs for place in places):
        raise TcfsError(f"{output} is one of the inputs, so it was left alone. Name another file.")


def opened(path: str) -> Index:
    """The index at its newest commit. The shell's commands share it, and so its caches."""
    return _open(path, os.getcwd()).refresh()


@functools.lru_cache(maxsize=1)
def _open(path: str, seen_from: str) -> Index:
    return Index(path)

"""The other ways in, and the commands that need no index."""

import sys
from typing import Annotated, Any

import typer

import tcfs
from tcfs.api.rendering import harmless
from tcfs.cli.commands import (
    ANALYSIS,
    OUTPUT,
    SCOPE,
    IndexPath,
    command,
    opened,
    option,
    selection_options,
)
from tcfs.cli.output import show

LANGUAGE = [option("language", ("zh", "en"), "", "Of the page. Default: the browser's.")]


@command(example="shell indexes/demo")
def shell(index: IndexPath) -> None:
    """Explore an open index, with history and completion.

    Type any command without INDEX, or a bare word for its statistics. It also reads a pipe.
    """
    from tcfs.cli.shell import run

    raise typer.Exit(run(index))


@command(
    [
        option("host", str, "ADDRESS", "Where to listen. Default: 127.0.0.1, this machine only."),
        option("port", int, "N", "Default: 8000; 0 is any free port."),
        option("allow_host", list, "NAME", "Also answer to this host name. Repeatable."),
        option(
            "browser", bool, "", "Open the page. Default: on a terminal.", "--browser/--no-browser"
        ),
    ],
    LANGUAGE,
    SCOPE,
    example="serve indexes/demo --port 8000",
)
def serve(index: IndexPath, **options: Any) -> None:
    """Explore an index in the browser."""
    opened(index).serve(**options)


@command(LANGUAGE, selection_options(), SCOPE, example="report indexes/demo -o report.html")
def report(
    index: IndexPath,
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="FILE", help="The file to write.")
    ] = "report.html",
    **options: Any,
) -> Any:
    """Write one self-contained HTML file for a colleague."""
    return opened(index).report(output, **options)


@command(
    ANALYSIS,
    [option("index", str, "INDEX", "Cut as this index does."), *OUTPUT],
    example="cut 南京市长江大桥",
)
def cut(
    text: Annotated[list[str], typer.Argument(metavar="TEXT", help="Or - for standard input.")],
    **options: Any,
) -> None:
    """Show the terms of a text."""
    how = {name: options.pop(name) for name in ("format", "output") if name in options}
    lines = [
        tcfs.cut(line, **options) for line in (sys.stdin if text == ["-"] else [" ".join(text)])
    ]
    if how in ({}, {"format": "table"}):
        sys.stdout.writelines(harmless(" ".join(terms)) + "\n" for terms in lines)
    else:
        show(tcfs.Table({"term": [term for terms in lines for term in terms]}), **how)


@command(OUTPUT, example="methods")
def methods() -> Any:
    """List the selection methods, weightings and classifiers."""
    return tcfs.methods()

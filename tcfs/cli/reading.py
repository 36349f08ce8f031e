"""The commands that read an index."""

import sys
from typing import Annotated, Any

import typer

from tcfs.api.formats import to_json
from tcfs.cli.commands import (
    OUTPUT,
    SCOPE,
    WHERE,
    IndexPath,
    command,
    opened,
    option,
    selection_options,
)

LIMIT = [option("limit", int, "N", "The most rows; 0 is all. Default: 10, or 20 for kwic.")]


@command(SCOPE, OUTPUT, example="info indexes/demo")
def info(index: IndexPath, **options: Any) -> Any:
    """Count the documents, terms and classes."""
    return opened(index).info(**options)


@command(
    selection_options("top", "classes"), SCOPE, OUTPUT, example="term indexes/demo 比赛 机器学习"
)
def term(
    index: IndexPath,
    terms: Annotated[list[str], typer.Argument(metavar="TERM...", help="Words or phrases.")],
    **options: Any,
) -> Any:
    """Show a word's counts in each class, and why it is selected or not.

    A and B count the documents that hold it, in the class and elsewhere; C and D those that lack
    it. Its rank is the one that select gives with the same options.
    """
    return opened(index).term(*terms, explain=True, **options)


@command(
    selection_options(),
    SCOPE,
    OUTPUT,
    example="select indexes/demo --top 10\n"
    "select indexes/demo --method ichi --combine max -o terms.xlsx",
)
def select(index: IndexPath, **options: Any) -> Any:
    """List the terms that define each class."""
    return opened(index).select(**options)


@command(
    LIMIT, SCOPE, OUTPUT, example="""search indexes/demo '"人民币汇率" OR 利率 NOT year:2023'"""
)
def search(
    index: IndexPath,
    query: Annotated[
        list[str], typer.Argument(metavar="QUERY", help="In Whoosh's query language.")
    ],
    **options: Any,
) -> Any:
    """Find documents, ranked by BM25.

    A query may hold AND, OR, NOT, brackets, "a phrase", prefix*, wild?card, fuzzy~, classname:X,
    and FIELD:VALUE for kept metadata.
    """
    return opened(index).search(" ".join(query), **options)


@command(
    LIMIT,
    [option("width", int, "N", "Characters on each side. Default: 20.")],
    SCOPE,
    OUTPUT,
    example="kwic indexes/demo 市场 --where classname:财经",
)
def kwic(
    index: IndexPath,
    term: Annotated[str, typer.Argument(metavar="TERM", help="A word or phrase.")],
    **options: Any,
) -> Any:
    """Line up a word's occurrences in their contexts."""
    return opened(index).kwic(term, **options)


@command(LIMIT, SCOPE, OUTPUT, example="similar indexes/demo demo:1")
def similar(
    index: IndexPath,
    filename: Annotated[str, typer.Argument(metavar="FILENAME", help="As search shows it.")],
    **options: Any,
) -> Any:
    """Find the documents most like one."""
    return opened(index).similar(filename, **options)


@command(
    [option("list", str, "FINDING", "Name the documents of one kind of finding, such as damaged.")],
    SCOPE,
    OUTPUT,
    example="audit indexes/demo",
)
def audit(index: IndexPath, **options: Any) -> Any:
    """Find duplicates, leaks and boilerplate, and say how to mend them."""
    return opened(index).audit(**options)


@command(OUTPUT, example="check indexes/demo")
def check(index: IndexPath) -> Any:
    """Verify every checksum and count."""
    import tcfs

    return tcfs.check(index)


@command(
    [
        option("output", str, "FILE", "A .jsonl file. Default: standard output.", "--output", "-o"),
        option("whoosh", str, "FOLDER", "Write a stock Whoosh index instead."),
    ],
    WHERE,
    example="export indexes/demo --where year:2024 -o recent.jsonl",
)
def export(
    index: IndexPath,
    file: Annotated[str | None, typer.Argument(metavar="[FILE]", help="The same as -o.")] = None,
    **options: Any,
) -> Any:
    """Write out the documents, as JSON Lines or a stock Whoosh index."""
    if file:
        options["output"] = file
    if "output" in options or "whoosh" in options:
        return opened(index).export(**options)
    sys.stdout.writelines(map(to_json, opened(index).documents(**options)))
    return None

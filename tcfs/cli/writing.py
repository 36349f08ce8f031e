"""The commands that make or change an index."""

from typing import Annotated, Any

import typer

import tcfs
from tcfs.api.table import Table
from tcfs.cli.commands import ANALYSIS, OUTPUT, READING, WHERE, IndexPath, command, opened, option
from tcfs.cli.output import progress_bar, show

DRY_RUN = [option("dry_run", bool, "", "Say what would change, and change nothing.")]
UPDATING = [
    option("keep", list, "COLUMN", "Keep this column as a field. Repeatable."),
    option("set", list, "FIELD=VALUE", "Give every document this field. Repeatable."),
    option("source_name", str, "NAME", "The source's identity. Default: its base name."),
    option("prune", bool, "", "Drop the documents that are gone from these sources."),
    option("rebuild", bool, "", "Cut every stored document again, as a new analyzer needs."),
    option("reset", bool, "", "Forget these sources' earlier options and deletes."),
    option("jobs", int, "N", "Threads. Default: one for each core."),
    option("memory", str, "SIZE", "The memory budget. Default: 1GB."),
    option("scheduler", str, "ADDRESS", "Have a Dask cluster write the segments."),
]


@command(
    READING,
    ANALYSIS,
    UPDATING,
    DRY_RUN,
    OUTPUT,
    example="build indexes/news corpus/\n"
    "build indexes/shop reviews.xlsx --label-column 类别 --keep 年份",
)
def build(
    index: IndexPath,
    sources: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="SOURCE...", help="Folders, archives, tables, or - for standard input."
        ),
    ] = None,
    **options: Any,
) -> Any:
    """Create an index, or bring it up to date.

    Run again, it adds what is new, replaces what changed and skips the rest. With no SOURCE, it
    reads again those that the index knows.
    """
    with progress_bar() as progress:
        return tcfs.build(index, *sources or (), progress=progress, **options)


@command(
    WHERE,
    [
        option("classes", list, "NAME", "Documents of this class. Repeatable."),
        option("duplicates", bool, "", "All but one copy of a text with the same labels."),
        option("conflicts", bool, "", "Every copy of a text that has different labels."),
        option("empty", bool, "", "Documents with no terms."),
        option("damaged", bool, "", "Documents with bytes that could not be decoded."),
    ],
    DRY_RUN,
    OUTPUT,
    example="delete indexes/demo --duplicates\ndelete indexes/demo year:2023 --dry-run",
)
def delete(
    index: IndexPath,
    query: Annotated[str | None, typer.Argument(metavar="[QUERY]", help="As in search.")] = None,
    **options: Any,
) -> Any:
    """Delete documents. Later builds leave them out."""
    return opened(index).delete(query, **options)


@command(OUTPUT, example="relabel indexes/demo 健康=生活 旅游=生活")
def relabel(
    index: IndexPath,
    renames: Annotated[
        list[str], typer.Argument(metavar="OLD=NEW...", help="A class and its new name.")
    ],
) -> Any:
    """Rename or merge classes. Later builds follow suit."""
    return opened(index).relabel(*renames)


@command(example="demo")
def demo(
    index: Annotated[
        str, typer.Argument(metavar="[INDEX]", help="Where to build it.")
    ] = "indexes/demo",
) -> None:
    """Build and explore a small sample corpus."""
    sample = tcfs.demo(index)
    print(f"{index} holds 150 short news items. A model wrote and labelled them as an example.")
    terms: dict[str, list[str]] = {}
    for row in sample.select(top=10):
        terms.setdefault(row["class"], []).append(row["term"])
    steps = {
        "select {} --top 10   (abridged)": Table(
            {"class": terms, "terms": map(" ".join, terms.values())}
        ),
        "term {} 市场": sample.term("市场", explain=True),
        "select {} --class 科技 --phrases --min-length 4 --top 5": sample.select(
            classes="科技", phrases=True, min_length=4, top=5
        ),
        "search {} 人民币汇率 --limit 3": sample.search("人民币汇率", limit=3),
    }
    for line, result in steps.items():
        print(f"\n$ tcfs {line.format(index)}")
        show(result)
    print(f"\nNext: tcfs shell {index}, or tcfs build INDEX CORPUS for a corpus of your own.")

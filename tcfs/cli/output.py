"""Results go to standard output; warnings and progress to standard error."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from tcfs.api.rendering import harmless
from tcfs.api.table import Table, plural


def show(result: Any, format: str = "table", output: str | None = None) -> None:
    """Print a Table or a Summary, or save it."""
    if output:
        result.save(output)
        if isinstance(result, Table):  # the file has no room for its notes
            warn([f"Wrote {output}: {plural(len(result), 'row')}.", *result.notes])
    elif format != "table":
        sys.stdout.write(result.to_format(format))
    else:
        width = os.get_terminal_size().columns if sys.stdout.isatty() else None
        colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.name != "nt"
        if text := result.to_text(colour, width):
            print(text)
    sys.stdout.flush()
    warn(result.warnings)


def warn(messages: Iterable[str]) -> None:
    with suppress(BrokenPipeError):  # with nobody to read it, the exit status must still tell
        for message in messages:
            print(harmless(message), file=sys.stderr)


@contextmanager
def progress_bar() -> Iterator[Callable[[int, int | None], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress
    from rich.console import Console

    columns = (
        "Indexing",
        progress.BarColumn(),
        progress.DownloadColumn(),
        progress.TimeElapsedColumn(),
    )
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("", total=None)
        yield lambda done, total: bar.update(task, completed=min(done, total or done), total=total)

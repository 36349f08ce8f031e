"""Run one command line, and turn every expected failure into one line and an exit status."""

import errno
import importlib
from collections.abc import Iterable
from typing import Any

import typer

from tcfs.cli.commands import COMMANDS
from tcfs.cli.output import warn
from tcfs.errors import TcfsError, UsageError

# Each command's module, in the order of the help. Only the one that runs is imported.
MODULES = {
    "writing": ("demo", "build", "delete", "relabel"),
    "reading": ("info", "term", "select", "search", "kwic", "similar", "audit", "check", "export"),
    "learning": ("evaluate", "train", "predict", "vectors"),
    "tools": ("shell", "serve", "report", "cut", "methods"),
}
HOMES = {name: module for module, names in MODULES.items() for name in names}
ONE_ONLY = ("QUERY", "FIELD", "COLUMN", "SHEET", "FILE", "NAME", "REGEX", "TEXT")
ABOUT = """Find the words that define each class of a labelled corpus.

\b
Example:
  tcfs demo
  tcfs build indexes/news corpus/
  tcfs select indexes/news --top 10
"""


def application(names: Iterable[str] = HOMES) -> Any:
    app = typer.Typer(add_completion=False, rich_markup_mode=None, no_args_is_help=True)
    settings = {"help_option_names": ["-h", "--help"], "max_content_width": 100}
    app.callback(help=ABOUT, context_settings=settings)(_options)
    for name in names:
        importlib.import_module(f"tcfs.cli.{HOMES[name]}")
        app.command(name)(COMMANDS[name])
    return typer.main.get_command(app)


def run(words: list[str]) -> tuple[int, Any]:
    """The exit status, and what the command returned."""
    words = words or ["--help"]
    try:
        command = application(words[:1] if words[0] in HOMES else HOMES)
        if words[0] in HOMES:
            _refuse_repeats(command.commands[words[0]], words)
        with command.make_context("tcfs", list(words)) as context:
            return 0, command.invoke(context)
    except typer.Exit as exit:
        return exit.exit_code, None
    except typer.TyperException as error:
        name = f"{words[0]} " if words[0] in HOMES else ""
        warn([f"{error.format_message().rstrip('.')}. See: tcfs {name}--help".replace("?.", "?")])
        return 2, None
    except TcfsError as error:
        warn([str(error)])
        return 2 if isinstance(error, UsageError) else 1, None
    except BrokenPipeError:
        raise
    except OSError as error:
        remedy = "Free some space" if error.errno in (errno.ENOSPC, errno.EDQUOT) else "Mend that"
        place = f"{error.filename}: " if error.filename else ""
        warn([f"{place}{error.strerror or error}. {remedy}, and try again."])
        return 1, None
    except MemoryError:
        warn(["There is not enough memory for this. Ask for less, or lower --memory or --jobs."])
        return 1, None


def _refuse_repeats(command: Any, words: list[str]) -> None:
    """A second query, sheet or column would silently take the place of the first."""
    flags = [word.partition("=")[0] for word in words if word.startswith("-")]
    for option in command.params:
        takes_one = option.metavar in ONE_ONLY and not option.multiple
        if takes_one and sum(map(flags.count, option.opts)) > 1:
            raise UsageError(f"{option.opts[0]} is given more than once, and takes one value.")


def _show_version(wanted: bool) -> None:
    if wanted:
        import tcfs

        print(f"tcfs {tcfs.__version__}")
        raise typer.Exit


def _options(
    version: bool = typer.Option(
        False, "--version", callback=_show_version, is_eager=True, help="Show the version."
    ),
) -> None:
    pass

"""Write docs/commands.md from the commands themselves. A test fails when it is out of date."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tcfs.cli.application import HOMES, application

PAGE = Path(__file__).parents[1] / "docs" / "commands.md"
OPENING = """# Commands

`tcfs COMMAND --help` prints the same. `scripts/reference.py` writes this page.

- Results go to standard output; progress and warnings go to standard error.
- The exit status is 0, or 2 for a wrong call, or 1 for a failure, which one line explains.
- JSON is a list of row objects with numbers in full precision; a summary is one object.
- In CSV and TSV, text that a spreadsheet would run as a formula gets a leading apostrophe, and
  control characters become spaces. Saved files begin with a byte-order mark, which Excel needs;
  standard output never does. A workbook has a sheet for each class.
- `TCFS_CACHE_DIR` moves the per-user cache of compiled code, dictionary tables and shell history.
  It is safe to delete. `NO_COLOR` turns colour off.
"""


def page() -> str:
    commands = application().commands
    seen: dict[str, str] = {}
    sections = (line for name in HOMES for line in _section(name, commands[name], seen))
    return "\n".join([OPENING, *sections])


def _section(name: str, command: Any, seen: dict[str, str]) -> Iterator[str]:
    """An option that an earlier command has in the same words is only named."""
    about, examples = command.help.split("\n\n\b\nExample:\n")
    arguments = [each.metavar for each in command.params if not each.opts[0].startswith("-")]
    yield from (f"## {name}", "", f"`{' '.join(['tcfs', name, *arguments])}`", "", about, "")
    yield from ("```sh", *map(str.strip, examples.split("\n")), "```", "")
    rows, shared = [], dict[str, list[str]]()
    for option in (each for each in command.params if each.opts[0].startswith("-")):
        flags = ", ".join([*option.opts, *option.secondary_opts])
        value = (option.metavar or "").replace("|", "\\|")
        row = f"| `{f'{flags} {value}'.strip()}` | {option.help} |"
        if seen.setdefault(row, name) == name:
            rows.append(row)
        else:
            shared.setdefault(seen[row], []).append(f"`{option.opts[0]}`")
    if rows:
        yield from ("| Option | |", "|---|---|", *rows, "")
    for home, flags in shared.items():
        yield from (f"As in [{home}](#{home}): {', '.join(flags)}.", "")


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8", newline="\n")

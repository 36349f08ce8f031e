"""The shell: the same commands on one open index, from a terminal or a pipe."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

from tcfs.api.rendering import harmless
from tcfs.api.table import Table, some
from tcfs.cli import application
from tcfs.cli.commands import opened
from tcfs.cli.output import warn

WITHOUT_INDEX = ("cut", "methods", "predict")
COMMANDS = [name for name in application.HOMES if name not in ("shell", "demo")]
LEAVING = ("exit", "quit")
HELP = f"""Commands: {", ".join(COMMANDS)}
Leave out INDEX. A bare word shows its statistics. Options alone, such as --min-df 5, change the
last select. `help COMMAND` lists a command's options, Tab completes, and `exit` leaves."""

WORD = re.compile(r"""(?:"[^"]*"|'[^']*'|\S)+""")


class Session:
    def __init__(self, index: str) -> None:
        self.index = index
        self._selecting: list[str] = []  # the last select's options
        self._selected: Table | None = None

    def execute(self, line: str) -> int:
        words = self._arguments(line)
        if not words:
            return 0
        status, result = application.run(words)
        if words[0] == "select" and isinstance(result, Table):
            if self._selected is not None:
                # Beside a table it is part of the answer; beside JSON it must not be.
                is_table = not {"--format", "--output", "-o"} & {w.partition("=")[0] for w in words}
                changes = map(harmless, _changes(self._selected, result))
                print(*changes, sep="\n", file=sys.stdout if is_table else sys.stderr)
            self._selecting, self._selected = words[2:], result
        return status

    def _arguments(self, line: str) -> list[str]:
        typed = WORD.findall(line)
        typed = typed[typed[:1] == ["tcfs"] and len(typed) > 1 :]
        words = list(map(_unquoted, typed))
        if not words or words[0].startswith("#"):
            return []
        name, *rest = words
        if name in ("help", "?", "--help"):
            if not rest:
                print(HELP)
            return [rest[0], "--help"] if rest else []
        if name.startswith("--"):
            return ["select", self.index, *_unless_given(self._selecting, words), *words]
        if name not in COMMANDS:
            return ["term", self.index, *words]
        if name == "search":  # its double quotes mark phrases, so they stay
            end = next((n for n, word in enumerate(rest) if re.match("--|-o$", word)), len(rest))
            rest[:end] = [_query_part(word) for word in typed[1 : end + 1]]
        if name in WITHOUT_INDEX:
            return [name, *["--index", self.index] * (name == "cut"), *rest]
        return [name, self.index, *rest[rest[:1] == [self.index] :]]


def run(index: str | Path) -> int:
    """The exit status: from a pipe, that of the last command that failed."""
    session, status = Session(str(index)), 0
    opened(session.index)
    interactive = sys.stdin.isatty()
    if interactive:
        from tcfs.cli.prompt import typed_lines
    for line in typed_lines(session.index, COMMANDS) if interactive else sys.stdin:
        line = line.strip().removeprefix("\ufeff")
        if line in LEAVING:
            break
        try:
            status = session.execute(line) or status
        except KeyboardInterrupt:
            if not interactive:
                raise
            warn(["Interrupted."])
    return 0 if interactive else status


def _unquoted(word: str) -> str:
    """As a shell would, except that a backslash is itself and a lone quote is kept."""
    if re.fullmatch(r'\w+:"[^"]*"', word):
        return word
    return re.sub(r""""([^"]*)"|'([^']*)'""", lambda match: match[1] or match[2] or "", word)


def _query_part(word: str) -> str:
    """Quotes around a whole query, typed from habit, are not a phrase's."""
    whole = word[0] == "'" or re.fullmatch(r'"[^"]*(\b(AND|OR|NOT)\b|\w:\w|\w\*)[^"]*"', word)
    return _unquoted(word) if whole else word


def _unless_given(earlier: list[str], now: list[str]) -> Iterator[str]:
    """The earlier options, without an output file or any that is given again."""
    dropped = {word.partition("=")[0] for word in now} - {"--hide"} | {"--output", "-o"}
    keeping = True
    for word in earlier:
        if re.match("--|-o$", word):
            keeping = word.partition("=")[0] not in dropped
        if keeping:
            yield word


def _changes(before: Table, after: Table) -> Iterator[str]:
    old, new = (dict.fromkeys(zip(t["class"], t["term"], strict=True)) for t in (before, after))
    if old.keys() == new.keys():
        yield "The same terms as before."
    for verb, these, others in (("Came", new, old), ("Went", old, new)):
        if terms := [term for label, term in these if (label, term) not in others]:
            yield f"{verb} ({len(terms):,}): {some(terms, 20)}"

"""The shell's line editor: history, and completion of commands, options, classes and terms."""

import functools
from collections.abc import Iterable, Iterator
from contextlib import suppress

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.history import FileHistory, History, InMemoryHistory

import tcfs
from tcfs.api.rendering import harmless
from tcfs.arrays.cache import cache_folder
from tcfs.cli.application import application
from tcfs.cli.commands import opened
from tcfs.errors import TcfsError

KINDS = {"--method": "selection", "--weighting": "weighting", "--classifier": "classifier"}


def typed_lines(index: str, commands: list[str]) -> Iterator[str]:
    print(opened(index).info().text[0], "Type a word, a command, or help.")
    completer = Suggestions(index, commands)
    session = PromptSession[str](
        "tcfs> ", history=_history(), completer=completer, complete_while_typing=False
    )
    with suppress(EOFError):
        while True:
            with suppress(KeyboardInterrupt):
                yield session.prompt()


class Suggestions(Completer):
    def __init__(self, index: str, commands: list[str]) -> None:
        self.index, self.commands = index, commands

    def get_completions(self, document: Document, event: CompleteEvent) -> Iterator[Completion]:
        *before, word = document.text_before_cursor.lstrip().split(" ")
        field, colon, start = word.rpartition(":")
        with suppress(TcfsError):
            for text in self._values(field) if colon else self._candidates(before, start):
                if text.lower().startswith(start.lower()):
                    yield Completion(harmless(f'"{text}"' if " " in text else text), -len(start))

    def _candidates(self, before: list[str], start: str) -> Iterable[str]:
        index = opened(self.index)
        options = _options(before[0] if before and before[0] in self.commands else "select")
        previous = before[-1] if before else ""
        if start.startswith("-"):
            return options
        if previous == "--class":
            return self._values("classname")
        if previous == "--by":
            return list(index.info()["fields"])
        if previous in KINDS:
            return [row["name"] for row in tcfs.methods() if row["kind"] == KINDS[previous]]
        if "|" in options.get(previous, ""):
            return options[previous].split("|")
        commands = [*self.commands, "help", "exit"] if before in ([], ["help"]) else []
        return [*commands, *(index.complete(start) if start else ())]

    def _values(self, field: str) -> list[str]:
        return list(opened(self.index).info(by=field.lstrip("'\"("))["classes"])


@functools.cache
def _options(name: str) -> dict[str, str]:
    """Each flag of a command, and how its help shows its value."""
    flags = [
        (flag, p.metavar) for p in application([name]).commands[name].params for flag in p.opts
    ]
    return {flag: value or "" for flag, value in flags if flag.startswith("--")}


def _history() -> History:
    path = cache_folder() / "history"
    with suppress(OSError):
        path.touch(0o600)  # queries can be private
        path.open("ab").close()
        return FileHistory(path)
    return InMemoryHistory()

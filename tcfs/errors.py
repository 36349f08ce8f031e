"""The failures that tcfs explains in one line: where, what, and what to do next."""

import importlib
from collections.abc import Collection, Iterable
from types import ModuleType


class TcfsError(Exception):
    """The job cannot be done. The command line prints the message and exits with 1."""


class UsageError(TcfsError, ValueError):
    """The call itself is wrong: an unknown name, a value out of range. Exit status 2."""


class DamagedError(TcfsError):
    """A stored file is not as it was written."""


def unknown(kind: str, name: object, known: Iterable[str], shown: int = 30) -> UsageError:
    """The error for a name that is not among the known ones, nearest first when they are many."""
    names = list(known)
    if len(names) > shown:
        from difflib import get_close_matches

        names = [*get_close_matches(str(name), names, shown // 3, cutoff=0), "..."]
    return UsageError(f'There is no {kind} "{name}". Choose from: {", ".join(names)}.')


def one_of(kind: str, name: object, known: Collection[str]) -> str:
    """The known name, whatever its capitals and hyphens: papers write TF-GINI for tfgini."""
    if isinstance(name, str):
        if name in known:
            return name
        for each in known:
            if _bare(each) == _bare(name):
                return each
    raise unknown(kind, name, known)


def _bare(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))


def pointing(cause: str, text: str, at: int, context: int = 30) -> UsageError:
    """The error for a fault in a query or formula, with a mark where it lies."""
    before, after = text[max(0, at - context) : at], text[at : at + context]
    return UsageError(f"{cause}, at character {at + 1}: {' '.join(f'{before}▶{after}'.split())}")


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a module that an optional extra provides, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise TcfsError(
            f'This needs {error.name or module}. Install it with: pip install "tcfs[{extra}]"'
        ) from error

"""The files of a folder or an archive, without those that are never documents."""

import fnmatch
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from tcfs.corpus.names import listed

_TABLE_SUFFIXES = (
    *(".csv", ".tsv", ".jsonl", ".ndjson", ".parquet"),
    *(".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
)
_BINARY_SUFFIXES = (
    *(".jpg", ".jpeg", ".png", ".gif", ".bmp", ".webp", ".ico", ".tif", ".tiff", ".mp3", ".mp4"),
    *(".pdf", ".doc", ".docx", ".ppt", ".pptx", ".exe", ".pyc", ".pkl", ".npy"),
    *(".zip", ".rar", ".7z", ".tar", ".tgz", ".gz", ".bz2", ".xz", ".zst"),
)
_SYSTEM_NAMES = ("thumbs.db", "desktop.ini", "__macosx", "__pycache__")
_INDEX_FILE = re.compile(r"^(?:_MAIN_.*\.toc|MAIN_WRITELOCK)$", re.MULTILINE)

ABOUT_THE_CORPUS = re.compile(r"(?:readme|licen[cs]e)(?:\.\w+)?", re.IGNORECASE)

TABLES = "tables (give each as a source of its own)"
INDEXES = "indexes"
STRAYS = "stray files that belong to no class"


@dataclass
class Folder:
    """A node of the tree. `files` maps each name to whatever its reader needs to open it."""

    path: str = ""  # within the source; ends in a slash unless it is the root
    files: dict[str, Any] = field(default_factory=dict)
    folders: dict[str, "Folder"] = field(default_factory=dict)

    @cached_property
    def count(self) -> int:
        """The files at any depth. Ask only once the tree is whole."""
        return len(self.files) + sum(folder.count for folder in self.folders.values())

    def walk(self) -> Iterator["Folder"]:
        yield self
        for folder in self.folders.values():
            yield from folder.walk()


def is_index(names: Sequence[str]) -> bool:
    return _INDEX_FILE.search("\n".join(names)) is not None


class Sieve:
    """Decides by name what is left out, and remembers it for the notes."""

    def __init__(self, exclude: Sequence[str]) -> None:
        globs = (glob.replace("\\", "/").removeprefix("./").rstrip("/") for glob in exclude)
        patterns = "|".join(map(fnmatch.translate, globs))
        # A glob may match from any level down, so a bare name matches at any depth.
        self._excluded = re.compile(f"(?:.*/)?(?:{patterns})") if exclude else None
        self.skipped: dict[str, list[str]] = defaultdict(list)

    def admits(self, parent: str, name: str, is_folder: bool) -> bool:
        lower = name.lower()
        if lower.startswith((".", "~$")) or lower in _SYSTEM_NAMES:
            reason = "hidden and system files"
        elif self._excluded and self._excluded.match(parent + name):
            reason = "what --exclude matches"
        elif is_folder:
            return True
        elif lower.endswith(_BINARY_SUFFIXES):
            reason = "files that are not text"
        elif lower.endswith(_TABLE_SUFFIXES):
            reason = TABLES
        else:
            return True
        self.skip(reason, parent + name)
        return False

    def skip(self, reason: str, path: str) -> None:
        self.skipped[reason].append(path)

    def notes(self) -> list[str]:
        return [
            f"Skipped {reason}: {listed(sorted(paths))}."
            for reason, paths in sorted(self.skipped.items())
            if paths
        ]

"""The one writer of a folder, and how it replaces one commit by the next.

New files get new names. A commit is: write, fsync, add one numbered table of contents, fsync the
folder. Whatever no commit names is rubbish, which this writer or the next removes.
"""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from tcfs.arrays import Array
from tcfs.arrays.files import write_arrays
from tcfs.errors import TcfsError
from tcfs.index import toc

HARMLESS = {".DS_Store", ".gitkeep", ".gitignore", "Thumbs.db", "desktop.ini"}


def generation_of(folder: Path) -> int:
    """The newest commit's number, or 0."""
    with suppress(toc.NoIndexError):
        return toc.latest_generation(folder)
    return 0


def require_empty(folder: Path) -> None:
    """Refuse a place for a new index that holds anything but an unfinished one."""
    if folder.is_dir():
        foreign = set(os.listdir(folder)) - HARMLESS - {toc.LOCK_NAME}
        if all(map(toc.DATA_NAME.fullmatch, foreign)):
            return
    if folder.exists():
        raise TcfsError(
            f"{folder} is neither a tcfs index nor an empty folder, so it was left alone. "
            "The index comes first: tcfs build INDEX CORPUS"
        )


class Transaction:
    """Holds the write lock, having checked that `generation` is still the newest commit."""

    def __init__(self, folder: Path, generation: int) -> None:
        from whoosh.util.filelock import FileLock

        self.folder = folder
        self._generation = generation
        self._lock = FileLock(str(folder / toc.LOCK_NAME))

    def __enter__(self) -> Self:
        self.folder.mkdir(parents=True, exist_ok=True)
        locked = self._lock.acquire(blocking=False)
        if not locked or generation_of(self.folder) != self._generation:
            if locked:
                self._lock.release()
            raise TcfsError(f"Another writer is changing {self.folder}. Try again when it is done.")
        self._sweep()
        return self

    def __exit__(self, *_: object) -> None:
        try:
            self._sweep()
        finally:
            self._lock.release()

    def commit(
        self, manifest: Mapping[str, Any], arrays: Mapping[str, Array], packed: list[str]
    ) -> None:
        name = toc.new_name("commit")
        generation = self._generation + 1
        stored = (name, write_arrays(self.folder / name, arrays, packed))
        pending = self.folder / toc.new_name("pending")
        with open(pending, "xb") as file:
            identity = {"format": toc.FORMAT, "generation": generation, "commit": stored}
            file.write(toc.encode({**manifest, **identity}))
            file.flush()
            os.fsync(file.fileno())
        _sync_folder(self.folder)
        pending.rename(toc.toc_path(self.folder, generation))
        _sync_folder(self.folder)
        if generation == 1:
            _sync_folder(self.folder.resolve().parent)

    def _sweep(self) -> None:
        """Remove our files that the newest commit does not name; nothing, if it is unreadable."""
        with suppress(OSError, TcfsError):
            generation = generation_of(self.folder)
            kept = {toc.toc_path(self.folder, generation).name}
            if generation:
                kept |= {name for name, _ in toc.files_of(toc.read(self.folder, generation))}
            for name in sorted(set(os.listdir(self.folder)) - kept):
                if toc.TOC_NAME.fullmatch(name) or toc.DATA_NAME.fullmatch(name):
                    with suppress(OSError):  # Windows keeps a mapped file; the next writer tries
                        os.unlink(self.folder / name)


def _sync_folder(folder: Path) -> None:
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)

"""A folder as a source: one scandir for each folder and one stat for each file."""

import os
from pathlib import Path

from tcfs.corpus.entries import Entry, Source
from tcfs.corpus.layout import Layout
from tcfs.corpus.names import legible
from tcfs.corpus.options import ReadOptions
from tcfs.corpus.tree import INDEXES, Folder, Sieve, is_index
from tcfs.errors import TcfsError

_MASK = (1 << 64) - 1
_MIXER = 0x9E3779B97F4A7C15  # odd, so a change in any one number changes the stamp


def open_folder(path: str, options: ReadOptions, name: str, labelled: bool) -> Source:
    location = os.path.realpath(path)
    layout = Layout(name, options, labelled)
    root = _scan(location, "", layout.sieve, (location,))
    if root is None:
        raise TcfsError(
            f"{path} is an index, not a corpus. The index comes first: tcfs build INDEX SOURCE"
        )
    root_name = legible(os.path.basename(location))
    placed = layout.place(root, root_name, lambda file: Path(file[0]).read_bytes())
    entries = (
        Entry(key, f"{name}/{key}", labels, fields, stamp, size, file_path)
        for key, labels, fields, (file_path, size, stamp) in placed
    )
    total = sum(file[1] for _, _, _, file in placed)
    return Source(name, location, False, total, entries, layout.notes)


def file_stamp(status: os.stat_result) -> int:
    """The change time catches an edit that keeps the size and puts the modification time back."""
    return ((status.st_size * _MIXER + status.st_mtime_ns) * _MIXER + status.st_ctime_ns) & _MASK


def _scan(path: str, relative: str, sieve: Sieve, ancestors: tuple[str, ...]) -> Folder | None:
    """The tree under a real path, without empty folders. None if it is an index."""
    with os.scandir(path) as listing:
        items = list(listing)
    if is_index([item.name for item in items]):
        return None
    folder = Folder(relative)
    for item in items:
        name = legible(item.name)
        if item.is_symlink() and not os.path.exists(item.path):
            sieve.skip("broken links", relative + name)
        elif item.is_file():
            if sieve.admits(relative, name, False):
                status = item.stat()
                folder.files[name] = (item.path, status.st_size, file_stamp(status))
        elif not item.is_dir():
            sieve.skip("pipes and devices", relative + name)
        elif sieve.admits(relative, name, True):
            target = os.path.realpath(item.path)
            if any(Path(ancestor).is_relative_to(target) for ancestor in ancestors):
                sieve.skip("links that loop", relative + name)
            elif not (child := _scan(target, f"{relative}{name}/", sieve, (*ancestors, target))):
                sieve.skip(INDEXES, relative + name)
            elif child.count:
                folder.folders[name] = child
    return folder

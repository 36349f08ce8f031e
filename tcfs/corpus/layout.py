"""What the shape of a tree says about its files: their classes and splits, and which are strays."""

import re
from collections.abc import Callable, Iterator, Mapping
from operator import itemgetter
from typing import Any, NamedTuple

from tcfs.corpus.decoding import WIDE_WINDOW, decode
from tcfs.corpus.names import class_labels, listed
from tcfs.corpus.options import ReadOptions
from tcfs.corpus.splits import is_split_name, split_folders
from tcfs.corpus.tree import ABOUT_THE_CORPUS, STRAYS, TABLES, Folder, Sieve
from tcfs.errors import TcfsError

# A file's relative path, its labels, its fields, and what its reader needs to open it.
Placed = tuple[str, tuple[str, ...], Mapping[str, tuple[str, ...]], Any]

_CATEGORIES = "cats.txt"
_MOST_STRAYS = 10  # more loose files than this, outnumbering those in folders, are the corpus
_LABEL_IN_NAME = r"([^/]+)[_-]\d+[^/]*$"


class _Shelf(NamedTuple):
    """A folder whose own files are documents."""

    folder: Folder
    label: str | None
    split: str | None


class Layout:
    """Places the files of one source. The work is per folder, but for patterns and cats.txt."""

    def __init__(self, source: str, options: ReadOptions, labelled: bool) -> None:
        self.source = source
        self.options = options
        self.labelled = labelled
        self.sieve = Sieve(options.exclude)
        self.notes: list[str] = []
        self._class_names = dict(options.class_names)

    def place(self, root: Folder, root_name: str, read: Callable[[Any], bytes]) -> list[Placed]:
        """Every document under the root, sorted by path."""
        split = root_name if is_split_name(root_name) else None
        top = root
        while _CATEGORIES not in top.files and len(top.folders) == 1:
            (top,) = top.folders.values()
        if self.options.label_pattern:
            placed = self._by_path(root, split, self._pattern_labels(self.options.label_pattern))
        elif _CATEGORIES in top.files and (table := self._categories(top, read)):
            self.notes.append(f"Labels come from {top.path}{_CATEGORIES}.")
            placed = self._by_path(root, split, table.get)
        else:
            placed = self._by_folder(root, split)
        if not placed:
            raise self._nothing_found()
        placed.sort(key=itemgetter(0))
        self._describe(placed)
        return placed

    def _by_folder(self, root: Folder, split: str | None) -> list[Placed]:
        shelves = {shelf.folder.path: shelf for shelf in _shelves(root, split)}
        placed: list[Placed] = []
        for folder in root.walk():
            path, files = folder.path, folder.files
            shelf = shelves.get(path)
            if shelf is None or shelf.label is None:
                strays = set(filter(ABOUT_THE_CORPUS.fullmatch, files) if shelf else files)
                self.sieve.skipped[STRAYS] += [path + name for name in strays]
                files = {name: file for name, file in files.items() if name not in strays}
            if shelf:
                labels, fields = self._labels(shelf.label), self._fields(shelf.split)
                placed += [(path + name, labels, fields, file) for name, file in files.items()]
        return placed

    def _by_path(
        self, root: Folder, split: str | None, labels_of: Callable[[str], tuple[str, ...] | None]
    ) -> list[Placed]:
        splits = {shelf.folder.path: shelf.split for shelf in _shelves(root, split)}
        placed: list[Placed] = []
        for folder in root.walk():
            fields = self._fields(splits.get(folder.path, split))
            for name, file in folder.files.items():
                path = folder.path + name
                if (labels := labels_of(path)) is None:
                    self.sieve.skip(STRAYS, path)
                else:
                    placed.append((path, labels, fields, file))
        return placed

    def _pattern_labels(self, pattern: str) -> Callable[[str], tuple[str, ...] | None]:
        regex = re.compile(pattern)
        group = "label" if "label" in regex.groupindex else min(regex.groups, 1)
        known: dict[str, tuple[str, ...]] = {}

        def labels_of(path: str) -> tuple[str, ...] | None:
            # The bare name goes first, or ^(.+)_ would take the folders into the label.
            match = regex.search(path.rpartition("/")[2]) if "/" not in pattern else None
            match = match or regex.search(path)
            if match is None:
                return None
            if match[group] not in known:
                known[match[group]] = self._labels(match[group], self.options.label_separator)
            return known[match[group]]

        return labels_of

    def _categories(self, top: Folder, read: Callable[[Any], bytes]) -> dict[str, tuple[str, ...]]:
        """NLTK's list of paths and their labels. Empty if cats.txt is only a text about cats."""
        name = f"{self.source}/{top.path}{_CATEGORIES}"
        text = decode(read(top.files[_CATEGORIES]), name, self.options.encoding, WIDE_WINDOW).text
        rows = filter(None, map(str.split, text.replace("\\", "/").splitlines()))
        table = {top.path + path: self._labels(labels) for path, *labels in rows}
        paths = (folder.path + name for folder in top.walk() for name in folder.files)
        return table if any(path in table for path in paths) else {}

    def _labels(self, cell: object, separator: str | None = None) -> tuple[str, ...]:
        return class_labels(cell, self._class_names, separator)

    def _fields(self, split: str | None) -> dict[str, tuple[str, ...]]:
        return ({"split": (split,)} if split else {}) | self.options.fixed_fields()

    def _describe(self, placed: list[Placed]) -> None:
        folders = {id(fields): fields for _, _, fields, _ in placed}.values()
        if splits := sorted({split for fields in folders for split in fields.get("split", ())}):
            self.notes.append(f'The field "split" holds: {listed(splits)}.')
        is_labelled = self.options.set or any(labels for _, labels, _, _ in placed)
        if self.labelled and not is_labelled:
            matches = [re.search(_LABEL_IN_NAME, path) for path, *_ in placed[:100]]
            advice = (
                f'If the file names hold the classes, add --label-pattern "{_LABEL_IN_NAME}".'
                if all(matches)
                else "Put each class in a folder of its own, or use --label-pattern. If the files "
                "are tables, give each as a source."
            )
            self.notes.append(f"The documents have no labels. {advice}")
        self.notes += self.sieve.notes()

    def _nothing_found(self) -> TcfsError:
        if tables := self.sieve.skipped[TABLES]:
            remedy = f"Give each of its tables as a source of its own: {listed(sorted(tables))}."
        elif self.options.label_pattern and (strays := self.sieve.skipped[STRAYS]):
            remedy = f"--label-pattern matches none of its paths, such as {min(strays)}."
        else:
            remedy = " ".join([*self.sieve.notes(), "Give a folder of text files, or a table."])
        return TcfsError(f"{self.source} holds no documents. {remedy}")


def _shelves(folder: Folder, split: str | None) -> Iterator[_Shelf]:
    """Search downwards, through wrappers and splits, for the level of the classes."""
    if _is_flat(folder):
        yield _Shelf(folder, None, split)
    elif splits := split_folders(folder):
        for name in splits:
            yield from _shelves(folder.folders[name], name)
    elif wrapper := _wrapper(folder):
        yield from _shelves(wrapper, split)
    else:
        for label, child in folder.folders.items():
            yield from _class_shelves(child, label, split)


def _is_flat(folder: Folder) -> bool:
    loose = len(folder.files)
    return not folder.folders or loose > max(_MOST_STRAYS, folder.count - loose)


def _wrapper(folder: Folder) -> Folder | None:
    """The only subfolder, unless it holds the documents itself and so is a class."""
    if len(folder.folders) > 1:
        return None
    (only,) = folder.folders.values()
    if _is_flat(only):
        return None
    is_deep = any(child.folders for child in only.folders.values())
    return only if len(only.folders) > 1 or is_deep or not only.files else None


def _class_shelves(folder: Folder, label: str, split: str | None) -> Iterator[_Shelf]:
    yield _Shelf(folder, label, split)
    splits = split_folders(folder) if folder.folders and split is None else []
    for name, child in folder.folders.items():
        yield from _class_shelves(child, label, name if name in splits else split)

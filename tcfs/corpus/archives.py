"""Zip and tar archives as trees of files, read where they are."""

from collections.abc import Callable, Iterator
from typing import IO, Any, NamedTuple

from tcfs.corpus.entries import Entry
from tcfs.corpus.layout import Layout, Placed
from tcfs.corpus.names import decode_name, legible
from tcfs.corpus.reading import check_size
from tcfs.corpus.streams import check_expansion, parsing, peek, size_of
from tcfs.corpus.tree import ABOUT_THE_CORPUS, INDEXES, TABLES, Folder, Sieve, is_index
from tcfs.errors import TcfsError

_ZIP_ENCRYPTED = 0x1
_ZIP_UTF8_NAMES = 0x800


class Member(NamedTuple):
    path: str
    size: int
    handle: Any  # the library's description of it


class Archive(NamedTuple):
    members: list[Member]
    open: Callable[[Any], Any]  # from a handle to a binary stream

    def read(self, member: Member) -> bytes:
        check_size(member.path, member.size)
        with self.open(member.handle) as stream:
            return stream.read(member.size)


def open_archive(file: IO[bytes], name: str, sieve: Sieve) -> Archive | None:
    """The files in an archive. None if the file is not one."""
    head = peek(file, 512)
    with parsing(name, "an archive"):
        if head.startswith((b"PK\3\4", b"PK\5\6")):
            archive = _zip(file, name, sieve)
        elif head[257:263] in (b"ustar\0", b"ustar "):
            archive = _tar(file, sieve)
        else:
            return None
    check_expansion(name, size_of(file), sum(member.size for member in archive.members))
    return archive


def _zip(file: IO[bytes], name: str, sieve: Sieve) -> Archive:
    import stat
    import zipfile

    archive = zipfile.ZipFile(file)
    members = []
    for info in archive.infolist():
        path = info.filename
        if not info.flag_bits & _ZIP_UTF8_NAMES and not path.isascii():
            path = decode_name(info.orig_filename.encode("cp437"))
        if info.flag_bits & _ZIP_ENCRYPTED:
            raise TcfsError(f"{name} is protected by a password. Unpack it first.")
        if stat.S_ISLNK(info.external_attr >> 16):
            sieve.skip("links and devices", path)
        elif not path.endswith(("/", "\\")):
            members.append(Member(_relative(path), info.file_size, info))
    return Archive(members, archive.open)


def _tar(file: IO[bytes], sieve: Sieve) -> Archive:
    import tarfile

    archive = tarfile.TarFile(fileobj=file, encoding="utf-8")
    members: dict[str, Member] = {}
    for info in archive:
        path = _relative(legible(info.name))
        if info.isfile():
            members[path] = Member(path, info.size, info)
        elif info.islnk() and (original := members.get(_relative(legible(info.linkname)))):
            members[path] = original._replace(path=path)
        elif not info.isdir():
            sieve.skip("links and devices", path)
    return Archive(list(members.values()), archive.extractfile)


def _relative(path: str) -> str:
    parts = path.replace("\\", "/").replace("\0", "").split("/")
    return "/".join(part for part in parts if part not in ("", ".", "..")) or "_"


def is_workbook(archive: Archive) -> bool:
    paths = {member.path for member in archive.members}
    return (
        bool(paths & {"xl/workbook.xml", "xl/workbook.bin"}) or {"mimetype", "content.xml"} <= paths
    )


def member_tree(archive: Archive, sieve: Sieve) -> Folder:
    root = Folder()
    for member in archive.members:
        *parents, name = member.path.split("/")
        folder = root
        for parent in parents:
            if parent not in folder.folders:
                folder.folders[parent] = Folder(f"{folder.path}{parent}/")
            folder = folder.folders[parent]
        folder.files[name] = member
    return _sifted(root, sieve)


def _sifted(folder: Folder, sieve: Sieve) -> Folder:
    path = folder.path
    if is_index(list(folder.files)):
        sieve.skip(INDEXES, path.rstrip("/") or ".")
        return Folder(path)
    files = {name: file for name, file in folder.files.items() if sieve.admits(path, name, False)}
    children = {
        name: _sifted(child, sieve)
        for name, child in folder.folders.items()
        if sieve.admits(path, name, True)
    }
    return Folder(path, files, {name: child for name, child in children.items() if child.count})


def only_member(archive: Archive, root: Folder, sieve: Sieve) -> Member | None:
    """The one file that was zipped, where the archive is no tree of documents."""
    texts = [
        folder.path + name
        for folder in root.walk()
        for name in folder.files
        if not ABOUT_THE_CORPUS.fullmatch(name)
    ]
    # A lone text in a folder is a class with one document.
    if len(texts) > 1 or any("/" in path and not path.endswith(".json") for path in texts):
        return None
    paths = sieve.skipped[TABLES] or texts
    return next((member for member in archive.members if [member.path] == paths), None)


def place_members(archive: Archive, root: Folder, stem: str, layout: Layout) -> list[Placed]:
    # news.zip usually holds the folder news, which is then the source itself and not a class.
    if not root.files and list(root.folders) == [stem]:
        root = root.folders[stem]
    with parsing(layout.source, "an archive"):
        return layout.place(root, stem, archive.read)


def member_entries(archive: Archive, placed: list[Placed], name: str) -> Iterator[Entry]:
    from xxhash import xxh3_64_intdigest

    with parsing(name, "an archive"):
        for key, labels, fields, member in placed:
            data = archive.read(member)
            stamp = xxh3_64_intdigest(data)
            yield Entry(key, f"{name}/{key}", labels, fields, stamp, len(data), None, data)

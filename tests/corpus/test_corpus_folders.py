"""Folders and archives: which files are documents, and of which class and split."""

import io
import os
import pickle
import shutil
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

from tcfs import limits
from tcfs.corpus import ReadOptions, open_source, read_entries, source_name
from tcfs.errors import TcfsError

posix_only = pytest.mark.skipif(sys.platform != "linux", reason="needs links and raw file names")


def tree(root, *paths):
    for path in paths:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(f"这是 {path}", encoding="utf-8")
    return root


def placed(thing, **options):
    """Each key's labels and split as one string, and the notes as another."""
    source = open_source(thing, ReadOptions(**options))
    found = {e.key: " ".join(e.labels + e.fields.get("split", ())) for e in source.entries}
    return found, " ".join(source.notes)


# None marks a file that is no document.
LAYOUTS = {
    "classes": {"体育/1.txt": "体育", "财经/1.TXT": "财经", "财经/2": "财经"},
    "one class": {"甲/1.txt": "甲"},
    "wrappers": {"a/b/x/1.txt": "x", "a/b/y/1.txt": "y", "a/codes.txt": None, "README": None},
    "deeper folders": {"x/2020/1.txt": "x", "x/2021/1.txt": "x", "y/1.txt": "y"},
    "splits": {"train/x/1.txt": "x train", "test/x/1.txt": "x test", "stop/words.txt": None},
    "splits in longer names": {"news-train/x/1": "x news-train", "news-test/y/1": "y news-test"},
    "Chinese splits": {"训练集/x/1": "x 训练集", "测试集/x/1": "x 测试集"},
    "a split under another name": {"train/x/1": "x train", "answer/x/1": "x answer"},
    "splits inside classes": {"x/train/1": "x train", "x/dev/1": "x dev", "y/train/1": "y train"},
    "split words in classes": {
        f"{name}/1": name for name in ("training_courses", "test_prep", "devices", "contest")
    },
    "a vehicle": {"train/1": "train", "car/1": "car"},
    "years under a class called dev": {f"{name}/2020/1": name for name in ("dev", "art", "law")},
    "junk": {
        "x/1.txt": "x",
        **dict.fromkeys(["x/.DS_Store", "x/Thumbs.db", "__MACOSX/x/._1.txt", "images/a.png"]),
        "all.csv": None,
    },
    "an index inside": {"x/1.txt": "x", "old/_MAIN_3.toc": None, "old/terms": None},
    "a text about cats": {"cats.txt": "", "dogs.txt": ""},
}


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
@pytest.mark.parametrize("packing", ["folder", "zip", "gztar", "xztar", "tar"])
def test_the_layout_is_inferred(tmp_path, layout, packing):

    path = tree(tmp_path / "c", *layout)
    if packing != "folder":
        path = shutil.make_archive(tmp_path / "packed", packing, path)
    found, notes = placed(path)
    assert found == {key: value for key, value in layout.items() if value is not None}
    assert list(found) == sorted(found)
    for skipped in layout.keys() - found.keys():
        assert skipped.split("/")[0] in notes


def test_a_split_given_as_the_source_is_still_a_split(tmp_path):
    tree(tmp_path, "train/体育/1.txt")
    assert placed(tmp_path / "train")[0] == {"体育/1.txt": "体育 train"}


def test_an_entry_is_named_after_its_source_and_can_travel(tmp_path):
    options = ReadOptions(set="year=2024", class_names={"C1": "体育"})
    source = open_source(tree(tmp_path / "news", "C1/1.txt"), options)
    (entry,) = pickle.loads(pickle.dumps(list(source.entries)))
    assert (entry.filename, entry.labels) == ("news/C1/1.txt", ("体育",))
    assert entry.fields == {"year": ("2024",)}
    assert (source.is_table, source.size) == (False, 15)
    assert read_entries([entry], options)[0].text == "这是 C1/1.txt"


def test_source_names():
    assert [source_name(thing) for thing in ("a/news/", "-", ["text"])] == [
        "news",
        "stdin",
        "python",
    ]


def test_the_stamp_follows_the_file(tmp_path):
    def stamp():
        return next(open_source(tmp_path, ReadOptions()).entries).stamp

    tree(tmp_path, "x/1.txt")
    before = stamp()
    assert stamp() == before
    os.utime(tmp_path / "x/1.txt", (1, 1))
    assert before != stamp() < 2**64


def test_the_pattern_suggested_for_a_flat_folder_works(tmp_path):
    tree(tmp_path, "sports_17.txt", "real_estate_2.txt", "README.md")
    found, notes = placed(tmp_path)
    assert found == {"real_estate_2.txt": "", "sports_17.txt": ""}
    pattern = notes.split('--label-pattern "')[1].split('"')[0]
    assert list(placed(tmp_path, label_pattern=pattern)[0].values()) == ["real_estate", "sports"]


def test_a_pattern_keeps_splits_and_says_when_nothing_matches(tmp_path):
    tree(tmp_path, "train/a_1.txt", "test/b_1.txt")
    assert list(placed(tmp_path, label_pattern="^(.+)_")[0].values()) == ["b test", "a train"]
    with pytest.raises(TcfsError, match="--label-pattern matches none"):
        placed(tmp_path, label_pattern="zzz")


def test_nltk_categories(tmp_path):
    tree(tmp_path, "r/training/1", "r/test/2", "r/README")
    (tmp_path / "r/cats.txt").write_bytes(b"training/1 corn grain corn\r\ntest/2 oil\r\n")
    assert placed(tmp_path)[0] == {"r/test/2": "oil test", "r/training/1": "corn grain training"}


def test_exclude_matches_names_and_paths(tmp_path):
    tree(tmp_path, "x/1.txt", "x/1.bak", "y/1.txt", "y/2.txt", "unsup/1.txt")
    assert list(placed(tmp_path, exclude=["*.bak", "unsup/", "y/2*"])[0]) == ["x/1.txt", "y/1.txt"]


@posix_only
def test_links_pipes_and_gbk_names(tmp_path):
    root = tree(tmp_path / "c", "x/1.txt")
    (root / "x/loop").symlink_to(tmp_path)
    (root / "x/broken").symlink_to("nowhere")
    (root / "x/self").symlink_to("self")
    (root / "y").symlink_to(tree(tmp_path / "elsewhere", "2.txt"))
    os.mkfifo(root / "x/pipe")
    folder = root / os.fsdecode("体育".encode("gbk"))
    folder.mkdir()
    (folder / "3.txt").touch()
    found, notes = placed(root)
    assert found == {"x/1.txt": "x", "y/2.txt": "y", "体育/3.txt": "体育"}
    assert all(name in notes for name in ("x/loop", "x/broken", "x/self", "x/pipe"))


def test_a_zip_with_gbk_names(tmp_path):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("QQQQ/1.txt", "足球比赛".encode("gbk"))
    (tmp_path / "c.zip").write_bytes(packed.getvalue().replace(b"QQQQ", "体育".encode("gbk")))
    (entry,) = open_source(tmp_path / "c.zip", ReadOptions()).entries
    assert (entry.filename, entry.labels) == ("c.zip/体育/1.txt", ("体育",))
    assert read_entries([entry], ReadOptions())[0].text == "足球比赛"


def test_the_folder_that_was_packed_is_no_class(tmp_path):
    with tarfile.open(tmp_path / "flat.tar.bz2", "w:bz2") as archive:
        archive.add(tree(tmp_path / "flat", "a.txt", "b.txt"), "flat")
    assert placed(tmp_path / "flat.tar.bz2")[0] == {"flat/a.txt": "", "flat/b.txt": ""}


@pytest.mark.parametrize("packing", ["zip", "gztar"])
def test_archives_that_are_cut_short_or_expand_too_far(tmp_path, monkeypatch, packing):

    (tree(tmp_path / "c", "x/1.txt") / "x/2.txt").write_bytes(b"a" * 3_000_000)
    path = Path(shutil.make_archive(tmp_path / "packed", packing, tmp_path / "c"))
    monkeypatch.setattr(limits, "EXPANSION_FLOOR_BYTES", 1_000)
    with pytest.raises(TcfsError, match="expands to more than"):
        placed(path)
    monkeypatch.undo()
    path.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(TcfsError, match="file is whole"):
        placed(path)


@pytest.mark.parametrize(
    ("paths", "message"),
    [
        ([], "does not exist"),
        (["x/.keep"], "holds no documents"),
        (["train.csv"], "tables as a source of its own: train.csv"),
        (["MAIN_WRITELOCK", "x/1.txt"], "is an index"),
    ],
)
def test_what_is_no_corpus_is_refused(tmp_path, paths, message):
    with pytest.raises(TcfsError, match=message):
        placed(tree(tmp_path / "c", *paths))

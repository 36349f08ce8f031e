"""Damaged, foreign and newer files are named and refused, and never believed or run."""

import os
import pickle
from contextlib import suppress

import pytest
from whoosh import fields
from whoosh import index as whoosh

import tcfs
from tcfs import DamagedError, TcfsError
from tcfs.index import toc

OLD = [("快递退款", "甲"), ("申请退款", "甲"), ("申请发票", "乙")]
NEW = [*OLD[1:], ("味道很好", "丙")]


@pytest.fixture
def folder(tmp_path):
    tcfs.build(tmp_path / "index", OLD)
    return tmp_path / "index"


def data_files(folder):
    return sorted(path for path in folder.iterdir() if path.name != toc.LOCK_NAME)


@pytest.mark.parametrize("share", [None, 0, 0.01, 0.5, 0.999])
@pytest.mark.parametrize("number", range(3))
def test_a_deleted_or_truncated_file_is_caught_on_opening(folder, number, share):
    path = data_files(folder)[number]
    content = path.read_bytes()
    path.unlink()
    if share is not None:
        path.write_bytes(content[: int(len(content) * share)])
    with pytest.raises(TcfsError, match=r"_MAIN_.\.toc" if number == 0 else path.name):
        tcfs.open(folder)


@pytest.mark.parametrize("number", range(3))
def test_a_flipped_bit_is_named_by_check_and_never_changes_an_answer(folder, number):
    def answers():
        index = tcfs.open(folder)
        return list(index.term("退款")), list(index.search('"申请退款"')), list(index.documents())

    path, right = data_files(folder)[number], answers()
    sound = path.read_bytes()
    for at in range(0, len(sound), 32):
        path.unlink()
        path.write_bytes(sound[:at] + bytes([sound[at] ^ 1 << at // 32 % 8]) + sound[at + 1 :])
        with pytest.raises(DamagedError, match=path.name):
            tcfs.check(folder)
        with suppress(DamagedError):
            assert answers() == right


@pytest.mark.skipif(os.name != "posix", reason="writes to a mapped file")
def test_check_finds_damage_done_after_an_earlier_check(folder):
    index = tcfs.open(folder)
    index.check()
    with open(data_files(folder)[2], "r+b") as file:
        file.write(b"\xff")
    with pytest.raises(DamagedError):
        index.check()


@pytest.mark.parametrize("number", range(3))
def test_the_remedy_for_damage_works(folder, number):
    data_files(folder)[number].write_bytes(b"rubbish")
    with pytest.raises(DamagedError, match="CORPUS --rebuild"):
        tcfs.build(folder, NEW)
    assert "only these sources" in tcfs.build(folder, NEW, rebuild=True).warnings[0]
    assert (tcfs.check(folder)["documents"], len(data_files(folder))) == (3, 3)


class MakesAFolder:
    def __init__(self, path):
        self.path = str(path)

    def __reduce__(self):
        return os.mkdir, (self.path,)


@pytest.mark.parametrize("keep_ours", [False, True])
def test_a_foreign_pickle_is_refused_and_never_run(folder, tmp_path, keep_ours):
    path, foreign = toc.toc_path(folder, 1), pickle.dumps(MakesAFolder(tmp_path / "ran"), 2)
    ours = path.read_bytes()[len(toc.WHOOSH_HEADER) : -toc.CHECKSUM_BYTES]
    content = toc.WHOOSH_HEADER + toc._varint(len(foreign)) + foreign + ours * keep_ours
    path.write_bytes(content + toc.xxh3_64_digest(content))
    for call in (tcfs.open, tcfs.check, lambda folder: tcfs.build(folder, NEW)):
        with pytest.raises(DamagedError, match="did not write it"):
            call(folder)
    assert not (tmp_path / "ran").exists()


def test_another_programs_whoosh_index_is_left_alone(tmp_path):
    whoosh.create_in(str(tmp_path), fields.Schema(text=fields.TEXT)).writer().commit()
    before = os.listdir(tmp_path)
    with pytest.raises(TcfsError, match="another program"):
        tcfs.build(tmp_path, NEW, rebuild=True)
    assert os.listdir(tmp_path) == before


def test_a_newer_format_is_refused_even_by_a_rebuild(folder):
    newer = toc.read(folder, 1) | {"format": toc.FORMAT + 1}
    toc.toc_path(folder, 1).write_bytes(toc.encode(newer))
    for call in (tcfs.open, lambda folder: tcfs.build(folder, NEW, rebuild=True)):
        with pytest.raises(TcfsError, match="Upgrade tcfs"):
            call(folder)

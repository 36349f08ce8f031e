"""Kills, failed writes and rivals: the index is always the old one or the new."""

import builtins
import errno
import itertools
import os
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import suppress

import pytest

import tcfs
from tcfs import TcfsError
from tcfs.cli.application import run
from tcfs.index import toc
from tcfs.index.transaction import Transaction

OLD = [("快递退款", "甲"), ("申请退款", "甲"), ("申请发票", "乙")]
NEW = [*OLD[1:], ("味道很好", "丙")]
CHANGES = {
    "first build": lambda folder: tcfs.build(folder, NEW),
    "update": lambda folder: tcfs.build(folder, NEW, prune=True),
    "rebuild": lambda folder: tcfs.build(folder, rebuild=True, analyzer="bigram"),
    "delete": lambda folder: tcfs.open(folder).delete("快递"),
    "relabel": lambda folder: tcfs.open(folder).relabel("甲=丁"),
}
KILLED = 9
WRITES_APART = 1 if os.environ.get("TCFS_EXHAUSTIVE") else 10

posix = pytest.mark.skipif(os.name != "posix", reason="needs fork and signals")


@pytest.fixture
def folder(tmp_path):
    tcfs.build(tmp_path / "index", OLD)
    return tmp_path / "index"


def state(folder):
    try:
        index = tcfs.open(folder)
    except toc.NoIndexError:
        return None
    index.check()
    return list(index.documents()), index.info()["terms"]


def leftovers(folder):
    return len(os.listdir(folder)) - tcfs.check(folder)["files"] - 1  # the lock


def interfere(patch, before):
    """Call `before` ahead of every operation that creates, writes, flushes, renames or removes."""

    def guarded(function):
        def call(*arguments, **options):
            before(function.__name__)
            return function(*arguments, **options)

        return call

    def guarded_open(path, mode="r", *arguments, real=open, **options):
        if mode != "xb":
            return real(path, mode, *arguments, **options)
        before("create")
        file = real(path, mode, buffering=0)
        file.write = guarded(file.write)
        return file

    patch.setattr(builtins, "open", guarded_open)
    for name in ("mkdir", "open", "fsync", "rename", "replace", "unlink"):
        patch.setattr(os, name, guarded(getattr(os, name)))


def at_step(step, act):
    steps = itertools.count()
    return lambda _: next(steps) == step and act()


def no_space():
    raise OSError(errno.ENOSPC, "No space left on device")


def killed(change, folder, step):
    if not (child := os.fork()):
        try:
            interfere(pytest.MonkeyPatch(), at_step(step, lambda: os._exit(KILLED)))
            change(folder)
        finally:
            os._exit(0)
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == KILLED


def failed(change, folder, step):
    with pytest.MonkeyPatch.context() as patch, suppress(OSError):
        interfere(patch, at_step(step, no_space))
        change(folder)


@pytest.mark.filterwarnings("ignore:.*multi-threaded.*fork")
@pytest.mark.parametrize("mishap", [pytest.param(killed, marks=posix), failed])
@pytest.mark.parametrize("name", CHANGES)
def test_a_mishap_at_any_file_operation_leaves_the_old_or_the_new(folder, tmp_path, name, mishap):
    def start(label):
        copy = tmp_path / str(label)
        return copy if name == "first build" else shutil.copytree(folder, copy)

    change, operations = CHANGES[name], []
    old = state(start("old"))
    change(start("new"))
    new, counted = state(tmp_path / "new"), start("counted")
    with pytest.MonkeyPatch.context() as patch:
        interfere(patch, operations.append)
        change(counted)
    # A file's many writes are alike, so those in the middle of a run are sampled.
    steps = [n for n in range(len(operations)) if set(operations[n - 1 : n + 2]) != {"write"}]
    outcomes = []
    for step in sorted({*steps, *range(0, len(operations), WRITES_APART)}):
        mishap(change, copy := start(step), step)
        outcomes.append(state(copy))
        assert outcomes[-1] in (old, new), operations[: step + 1]
        tcfs.build(copy, [("下次", "甲")], source_name="next")
        assert leftovers(copy) == 0
    assert old != new and old in outcomes and new in outcomes


def test_everything_is_flushed_before_the_commit_and_nothing_removed_until_after(
    folder, monkeypatch
):
    operations = []
    interfere(monkeypatch, operations.append)
    CHANGES["update"](folder)
    switch = operations.index("rename")
    assert operations[:switch].count("fsync") >= operations.count("create") > 0
    assert operations.index("unlink") > switch


def test_a_full_disk_is_one_line(folder, monkeypatch, capsys):
    old = state(folder)
    interfere(monkeypatch, lambda operation: operation == "write" and no_space())
    assert run(["delete", str(folder), "快递"])[0] == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "No space left" in line
    assert (state(folder), leftovers(folder)) == (old, 0)


def test_a_users_own_files_survive_a_commit(folder):
    (folder / "MAIN_notes.txt").write_text("mine")
    CHANGES["update"](folder)
    assert (folder / "MAIN_notes.txt").read_text() == "mine"


def test_a_second_writer_is_told_and_readers_go_on(folder, run_tcfs):
    with Transaction(folder, 1):
        result = run_tcfs("delete", folder, "快递")
        assert tcfs.open(folder).doc_freq("退款") == 2
    assert result.returncode == 1 and result.stderr.startswith("Another writer")


def test_a_writer_that_was_overtaken_loses_no_commit(folder):
    def rows():
        CHANGES["delete"](folder)
        yield from NEW

    with pytest.raises(TcfsError, match="Another writer"):
        tcfs.build(folder, rows())
    assert tcfs.open(folder).doc_freq("快递") == 0


def test_an_open_index_keeps_its_commit_until_refreshed(folder):
    index = tcfs.open(folder)
    CHANGES["update"](folder)
    assert [row["text"] for row in index.documents()] == [text for text, _ in OLD]
    assert [row["text"] for row in index.refresh().documents()] == [text for text, _ in NEW]


READER = """
import sys, tcfs
seen = set()
while "200" not in seen:
    index = tcfs.open(sys.argv[1])
    (version,) = {row["text"].split()[0] for row in index.documents()}
    assert index.info()["classes"] == {"a": 1, version: 1}
    if not seen:
        print("reading", flush=True)
    seen.add(version)
print(len(seen))
"""


def test_readers_in_other_processes_see_only_whole_commits(tmp_path):
    def commit(version):
        rows = [(f"{version} one", "a"), (f"{version} two", version)]
        tcfs.build(tmp_path, rows, prune=True, analyzer="whitespace")

    commit(0)
    command = [sys.executable, "-c", READER, tmp_path]
    readers = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    try:
        assert [reader.stdout.readline() for reader in readers] == ["reading\n"] * 2
        for version in range(1, 201):
            commit(version)
        versions_seen = [reader.communicate(timeout=60)[0] for reader in readers]
        assert [reader.returncode for reader in readers] == [0, 0]
        assert min(map(int, versions_seen)) > 2
    finally:
        for reader in readers:
            reader.kill()


@posix
def test_ctrl_c_stops_the_workers_at_their_next_step(folder):
    old, steps, main = state(folder), [], threading.main_thread().ident
    rows = [(f"{number}" + "申请退款，" * 20_000, "甲") for number in range(40)]

    def interrupt_once(done, total):
        if done and not any(steps):
            signal.pthread_kill(main, signal.SIGINT)
        steps.append(done)

    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            tcfs.build(folder, rows, progress=interrupt_once, jobs=1)
    finally:
        signal.signal(signal.SIGINT, handler)
    assert max(steps) < sum(len(text.encode()) for text, _ in rows) / 2
    assert (state(folder), leftovers(folder)) == (old, 0)


@posix
def test_an_index_may_have_more_segments_than_the_default_limit_of_open_files(tmp_path, run_tcfs):
    import resource

    def lower_the_limit():
        resource.setrlimit(
            resource.RLIMIT_NOFILE, (64, resource.getrlimit(resource.RLIMIT_NOFILE)[1])
        )

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("tcfs.index.workers.Workers.share_of", lambda *_: 1)
        tcfs.build(tmp_path, [(f"w{number}", "甲") for number in range(80)])
    assert "82 files" in run_tcfs("check", tmp_path, preexec_fn=lower_the_limit).stdout

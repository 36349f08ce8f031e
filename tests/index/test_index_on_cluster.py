"""Builds on a real Dask scheduler with two worker processes, all on loopback."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import tcfs
from tcfs.index import cluster, workers

distributed = pytest.importorskip("distributed")

ROWS = [
    (f"第{number}次申请{'退款' * (number % 3)}发票", "甲乙丙"[number % 3]) for number in range(300)
]
WORKER = """
import asyncio, sys
from distributed import Worker

async def work():
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    async with Worker(sys.argv[1], nthreads=1, **local) as worker:
        await worker.finished()

asyncio.run(work())
"""


@pytest.fixture(scope="module")
def scheduler():
    """Its address, and its workers' processes."""
    local = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=0, **local) as running:
        command = [sys.executable, "-c", WORKER, running.scheduler_address]
        processes = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            running.wait_for_workers(2, timeout=60)
            yield running.scheduler_address, processes
        finally:
            for process in processes:
                process.kill()
                process.wait()


@pytest.fixture(autouse=True)
def small_tasks(monkeypatch):
    monkeypatch.setattr(workers.Workers, "share_of", lambda self, total: 1000)


def contents(folder):
    index = tcfs.open(folder)
    assert index.check()["ok"]
    return list(index.documents()), list(index.select(top=0, min_length=1, keep_numbers=True))


def test_a_cluster_builds_what_threads_build(scheduler, index_of, tmp_path):
    tcfs.build(tmp_path / "far", ROWS, scheduler=scheduler[0])
    assert contents(tmp_path / "far") == contents(index_of(ROWS).path)


def test_a_folder_that_workers_cannot_see_is_explained(scheduler, index_of, monkeypatch):
    folder = index_of(ROWS[:9]).path
    before = os.listdir(folder)
    monkeypatch.setattr(Path, "touch", lambda path: None)  # what is written here never arrives
    with pytest.raises(tcfs.TcfsError, match="every worker shares"):
        tcfs.build(folder, ROWS, scheduler=scheduler[0])
    assert os.listdir(folder) == before


def test_a_worker_killed_midway_changes_nothing(scheduler, index_of, tmp_path):
    address, (victim, _) = scheduler

    def kill(done, total):
        victim.kill()

    tcfs.build(tmp_path / "far", ROWS, scheduler=address, progress=kill)
    assert victim.wait(10) != 0
    assert contents(tmp_path / "far") == contents(index_of(ROWS).path)


def test_an_unreachable_scheduler_is_explained(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(tcfs.TcfsError, match=f"No Dask scheduler answers at {address}"):
            tcfs.build(tmp_path / "index", ROWS, scheduler=address)
    assert not (tmp_path / "index").exists()

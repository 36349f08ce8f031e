import os
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import tcfs

settings.register_profile(
    "quick",
    max_examples=40,
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    """corpus("sogou") is the folder that this archive of TCFS_CORPORA unpacks to."""
    unpacked = tmp_path_factory.mktemp("corpora")

    def unpack(name):
        if not os.environ.get("TCFS_CORPORA"):
            pytest.skip("TCFS_CORPORA does not name a folder of real corpora")
        home = Path(os.environ["TCFS_CORPORA"])
        if (home / name).is_dir():
            return home / name
        if not (unpacked / name).exists():
            with tarfile.open(home / f"{name}.tar.xz") as archive:
                archive.extractall(unpacked, filter="data")
        return unpacked / name

    return unpack


@pytest.fixture
def index_of(tmp_path):
    """index_of(rows, **build options) is a new open index of (text, label) pairs or dicts."""
    made = []

    def build(rows, **options):
        made.append(tmp_path / f"index{len(made)}")
        tcfs.build(made[-1], rows, **options)
        return tcfs.open(made[-1])

    return build


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The sample corpus's index. Tests must not change it."""
    return tcfs.demo(tmp_path_factory.mktemp("demo") / "index")


@pytest.fixture(scope="session")
def run_tcfs():
    """run_tcfs(*words, input=..., cwd=..., env=...) runs the command line in a new process."""

    def run(*words, env=(), **options):
        return subprocess.run(
            [sys.executable, "-m", "tcfs", *map(str, words)],
            capture_output=True,
            encoding="utf-8",
            env=os.environ | dict(env),
            timeout=170,
            **options,
        )

    return run

"""The per-user cache of what is slow to derive: compiled kernels and dictionary tables."""

import functools
import os
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from xxhash import xxh3_128_hexdigest

from tcfs.arrays import Array
from tcfs.arrays.files import ArrayFile, replacing, write_arrays
from tcfs.errors import DamagedError

# Kernels load under this lock too. Deriving a table runs kernels, so two locks could deadlock.
DERIVING = threading.RLock()


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("TCFS_CACHE_DIR") or user_cache_path("tcfs", appauthor=False))


def cached(name: str, key: object, derive: Callable[[], Mapping[str, Array]]) -> dict[str, Array]:
    """The arrays that `derive` returns, kept under its source and the repr of its other inputs."""
    key = definition(derive.__module__), key
    path = cache_folder() / f"{name}-{xxh3_128_hexdigest(repr(key).encode())}"
    with DERIVING:
        with suppress(OSError, DamagedError):
            return dict(ArrayFile(path))
        _announce(path.parent)
        arrays = dict(derive())
        with suppress(OSError), replacing(path) as draft:
            write_arrays(draft, arrays)
        return arrays


@functools.cache
def definition(module: str) -> str:
    """A hash of a module's source and constants, its imports' in tcfs, and this package's."""
    homes = {getattr(value, "__module__", None) for value in vars(sys.modules[module]).values()}
    ours = {module} | {name for name in homes if name and name.startswith("tcfs.")}
    modules = [sys.modules[name] for name in sorted(ours)]
    files = {*(Path(str(each.__file__)) for each in modules), *Path(__file__).parent.glob("*.py")}
    names = [item for each in modules for item in vars(each).items()]
    constants = [(name, value) for name, value in names if isinstance(value, int | float)]
    sources = [file.read_bytes() for file in sorted(files)]
    return xxh3_128_hexdigest(b"".join([repr(constants).encode(), *sources]))


@functools.cache
def _announce(folder: Path) -> None:
    import logging

    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    logging.getLogger("tcfs").warning(
        "Compiling for this machine. It takes some seconds, "
        + (
            "the first time only."
            if os.path.isdir(folder) and os.access(folder, os.W_OK)
            else f"each time: {folder} cannot be written. Set TCFS_CACHE_DIR to a writable folder."
        )
    )

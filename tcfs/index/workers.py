"""Where tasks run: on threads, within a memory budget."""

import re
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from typing import Any, Self, TypeVar

from tcfs.arrays.threads import cores
from tcfs.errors import UsageError

Result = TypeVar("Result")

DEFAULT_MEMORY = "1GB"
LEAST_MEMORY = 256 << 20
FIXED_MEMORY = 128 << 20  # the interpreter, its libraries and the dictionary
MEMORY_PER_BYTE = 14  # a task's peak for each byte that it reads, with room for the queue
SMALLEST_TASK, LARGEST_TASK = 1 << 20, 32 << 20

UNITS = {"K": 1 << 10, "M": 1 << 20, "G": 1 << 30, "T": 1 << 40}


def parse_memory(memory: str | int) -> int:
    """Bytes, from `512MB`, `2g` or a number of bytes."""
    match = re.fullmatch(r"\s*([0-9]*\.?[0-9]+)\s*(?:([KMGT])I?)?B?\s*", str(memory).upper())
    size = int(float(match[1]) * UNITS.get(match[2], 1)) if match else 0
    if size < LEAST_MEMORY * 0.95:
        raise UsageError(f'--memory is a size of at least 256MB, such as 2GB, not "{memory}".')
    return size


class Workers:
    """Runs tasks whose last argument is a monitor. Leaving the block stops them."""

    def __init__(
        self,
        jobs: int | None = None,
        memory: str | int = DEFAULT_MEMORY,
        advance: Callable[[int], None] = lambda done: None,
    ) -> None:
        if jobs is not None and jobs < 1:
            raise UsageError(f"--jobs is at least 1, not {jobs}.")
        room = (parse_memory(memory) - FIXED_MEMORY) // MEMORY_PER_BYTE
        self.jobs = self.threads = min(jobs or cores(), room // SMALLEST_TASK)
        self.task_bytes = min(LARGEST_TASK, room // self.jobs)
        self.advance = advance
        self._stopping = threading.Event()
        self._pool = ThreadPoolExecutor(self.threads)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._stopping.set()
        self._pool.shutdown(cancel_futures=True)

    def share_of(self, total: int | None) -> int:
        """The task size that divides this many bytes evenly between the workers."""
        if total is None:
            return self.task_bytes // 4
        rounds = total // (self.task_bytes * self.jobs) + 1
        return max(total // (rounds * self.jobs) + 1, SMALLEST_TASK)

    def submit_here(self, task: Callable[..., Result], *arguments: Any) -> Future[Result]:
        return self._pool.submit(task, *arguments, self._monitor)

    def submit(self, task: Callable[..., Result], *arguments: Any) -> Future[Result]:
        """For a task that could run on another machine."""
        return self.submit_here(task, *arguments)

    def result(self, future: Future[Result]) -> Result:
        return future.result()

    def _monitor(self, done: int) -> None:
        if self._stopping.is_set():
            raise CancelledError
        self.advance(done)

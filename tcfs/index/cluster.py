"""Workers on a Dask cluster. They write segments into the index's folder, which all must share."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any, Self

from tcfs.errors import TcfsError, import_extra
from tcfs.index import toc
from tcfs.index.workers import Result, Workers

CONNECT_SECONDS = 10
IDLE_SECONDS = 60  # how long a build waits on a cluster that has no workers


class Cluster(Workers):
    """Connects at once, so that a wrong address fails before the index is touched."""

    def __init__(self, address: str, folder: Path, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._address = address
        self._token = folder.resolve() / toc.new_name("pending")
        self._distributed = import_extra("distributed", "cluster")
        try:
            self._client = self._distributed.Client(
                address, timeout=CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise TcfsError(
                f"No Dask scheduler answers at {address}. Start one, or leave out --scheduler."
            ) from error

    def __enter__(self) -> Self:
        self.jobs = max(self.jobs, sum(self._client.nthreads().values()))
        return self

    def close(self) -> None:
        self._client.close()
        super().close()

    def submit(self, task: Callable[..., Result], *arguments: Any) -> Future[Result]:
        self._token.touch()
        # Wrapped, so that Dask does not search 65,536 entries for tasks of its own.
        call = _Call(self._token, task, arguments)
        future: Future[Result] = self._client.submit(call, pure=False, key=toc.new_name("segment"))
        return future

    def result(self, future: Future[Any]) -> Any:
        last_seen = time.monotonic()
        while time.monotonic() - last_seen < IDLE_SECONDS:
            try:
                result, done = future.result(timeout=1)
            except TimeoutError:
                if self._client.nthreads():
                    last_seen = time.monotonic()
            except (TcfsError, OSError):
                raise
            except Exception as error:
                raise TcfsError(
                    f"The cluster at {self._address} failed: {error!r}. The index is unchanged."
                ) from error
            else:
                self.advance(done)
                return result
        raise TcfsError(f"The cluster at {self._address} has no workers. Start some.")


class _Call:
    def __init__(self, token: Path, task: Callable[..., Any], arguments: tuple[Any, ...]) -> None:
        self.token, self.task, self.arguments = token, task, arguments

    def __call__(self) -> tuple[Any, int]:
        if not self.token.exists():
            raise TcfsError(
                f"A worker cannot see {self.token.parent}. Put the index in a folder that every "
                "worker shares, under the same path."
            )
        steps: list[int] = []
        return self.task(*self.arguments, steps.append), sum(steps)

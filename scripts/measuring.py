"""What the benchmarks share: timing calls and processes, and printing Markdown tables."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil

TCFS = [str(Path(sys.executable).with_name("tcfs"))]
PEERS = [sys.executable, str(Path(__file__).with_name("peers.py"))]

# Without stored bytecode, imports take several times as long, and for every side.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


class Run(NamedTuple):
    seconds: float
    output: str


def run(*words: Any) -> Run:
    """One whole process."""
    started = time.perf_counter()
    done = subprocess.run(list(map(str, words)), capture_output=True, encoding="utf-8")
    if done.returncode:
        sys.exit(f"{' '.join(map(str, words))} failed: {done.stderr[-2000:]}")
    return Run(time.perf_counter() - started, done.stdout)


def peak_megabytes(*words: Any) -> float:
    """The most memory that a process held, apart from mapped files. Watching it slows it."""
    with tempfile.TemporaryFile() as output:
        process, peak = psutil.Popen(list(map(str, words)), stdout=output, stderr=output), 0
        while process.poll() is None:
            with suppress(psutil.Error):
                memory = process.memory_info()
                peak = max(peak, memory.rss - getattr(memory, "shared", 0))
            time.sleep(0.005)
    if process.returncode:
        sys.exit(f"{' '.join(map(str, words))} failed.")
    return peak / 1e6


def seconds(call: Callable[[], Any]) -> float:
    started = time.perf_counter()
    call()
    return time.perf_counter() - started


def alternating(sides: dict[str, Callable[[], float]], rounds: int) -> dict[str, float]:
    """Each side's median. They take turns, so that a noisy spell falls on all."""
    results = [{name: measure() for name, measure in sides.items()} for _ in range(rounds)]
    return {name: statistics.median(each[name] for each in results) for name in sides}


def megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(_cell, row))} |", flush=True)


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
    return f"{value:,}" if isinstance(value, int) else "" if value is None else str(value)

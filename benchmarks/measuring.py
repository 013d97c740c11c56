"""Helpers that the benchmarks share: timers, peak memory, and Markdown tables."""

import subprocess
import sys
import time
import timeit
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import psutil

HERE = Path(__file__).resolve().parent
PIECES = HERE / "pieces"
KINE = (sys.executable, "-m", "kinescript")

Command = Sequence[str | Path]


def seconds(work: Callable[..., object], *arguments: Any, **options: Any) -> float:
    began = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - began


def fastest(work: Callable[[], object], repeat: int = 25) -> float:
    """Return the shortest time of several calls, in seconds, after one call to warm up."""
    work()
    return min(timeit.repeat(work, number=1, repeat=repeat))


def run(command: Command, **options: Any) -> str:
    """Run a command and return its output. Its error output is shown only if it fails."""
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", **options)
    if done.returncode:
        sys.stderr.write(done.stdout + done.stderr)
        done.check_returncode()
    return done.stdout


def peak_memory_until(process: psutil.Process, is_done: Callable[[], bool]) -> int:
    """Poll a process until `is_done`, and return its peak resident memory in bytes."""
    peak = 0
    while not is_done():
        peak = max(peak, process.memory_info().rss)
        time.sleep(0.01)
    return peak


def peak_memory(command: Command) -> int:
    with psutil.Popen(command) as process:
        peak = peak_memory_until(process, lambda: process.poll() is not None)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return peak


def print_header(*titles: str) -> None:
    print_row(*titles)
    print("|---" * len(titles) + "|")


def print_row(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def figure(value: float) -> str:
    """Format a number to about three significant digits."""
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}"


def at_least(value: float, target: float, unit: str = "×") -> str:
    return figure(value) + unit + ("" if value >= target else f" **(misses {target:g}{unit})**")


def at_most(value: float, target: float, unit: str = "×") -> str:
    return figure(value) + unit + ("" if value <= target else f" **(misses {target:g}{unit})**")

"""Runs kernels on all cores."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(thread_name_prefix="kinescript")


def in_parallel(threads: int, work: Callable[[int], object]) -> None:
    """Call `work(0)` to `work(threads - 1)` side by side, and wait for all of them."""
    others = [_pool().submit(work, share) for share in range(1, threads)]
    try:
        work(0)
    finally:
        for other in others:
            other.result()

"""Measures how cost grows with the number of shapes, and with time. Each run has a process of its own."""

import os
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from statistics import fmean, median
from time import perf_counter
from typing import Any

import psutil
from measuring import PIECES, at_most, figure, peak_memory_until, print_header, print_row
from timed_player import TimedPlayer

import kinescript as ks

MEGABYTE = 1e6
COUNTS = (10_000, 100_000, 1_000_000)
GROWTH_TARGET = 11
MEGABYTE_TARGETS = {100_000: 500}

SESSION_FRAMES = 100_000
INTERVALS = 5
FRAMES_PER_MOVE, FRAMES_PER_CLICK, FRAMES_PER_EDIT = 10, 100, 1000
FLAT_MEMORY, FLAT_TIME = 1.1, 1.25


def in_new_process(work: Callable[..., Any], *arguments: object) -> tuple[Any, float]:
    """Return the result of `work`, and the peak memory of its process in megabytes."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        process = psutil.Process(pool.submit(os.getpid).result())
        future = pool.submit(work, *arguments)
        peak = peak_memory_until(process, future.done)
        return future.result(), peak / MEGABYTE


def play_crowd(count: int) -> tuple[float, float]:
    """Return the seconds for the first frame's script, in the baseline tier, and for a whole later frame."""
    limits = ks.Limits(loop=count, steps=20 * count)
    ours = TimedPlayer(PIECES / "crowd.kine", PIECES, params={"count": count}, limits=limits)
    ours.play(1)
    first = ours.script[0]
    ours.warm_up(4)
    ours.play(max(15, 2_000_000 // count))
    return first, median(ours.whole)


def shapes() -> None:
    print(
        "Small circles at 1920×1080. *Growth* is over the row above. The first frame's script runs before its loop "
        "is compiled. Memory is the peak of the whole process.\n"
    )
    print_header("shapes", "first script, ms", "growth", "later frames, ms", "growth", "memory, MB", "growth")
    in_new_process(play_crowd, COUNTS[0])  # Fills the cache of kernels, whose compiler needs much memory.
    previous = None
    for count in COUNTS:
        (first, later), megabytes = in_new_process(play_crowd, count)
        costs = 1000 * first, 1000 * later, megabytes
        growth = [at_most(cost / previous[i], GROWTH_TARGET) if previous else "" for i, cost in enumerate(costs)]
        memory = at_most(megabytes, MEGABYTE_TARGETS.get(count, float("inf")), unit="")
        print_row(f"{count:,}", figure(costs[0]), growth[0], figure(costs[1]), growth[1], memory, growth[2])
        previous = costs


def play_session() -> list[tuple[float, float, float]]:
    """Return, for each interval, the median and mean milliseconds of a frame and the megabytes held at its end."""
    source = (PIECES / "session.kine").read_text("utf-8")
    player, intervals, times = ks.compile(source).play(), [], []
    for index in range(1, SESSION_FRAMES + 1):
        if index % FRAMES_PER_EDIT == FRAMES_PER_EDIT // 2:
            player.reload(ks.compile(source.replace("pitch = 60", f"pitch = {60 + index / SESSION_FRAMES}")))
        if index % FRAMES_PER_MOVE == 0:
            kind = "move" if index % FRAMES_PER_CLICK else "click"
            player.send({"t": player.settings.time_of(index - 1), "type": kind, "x": index % 601, "y": 100})
        began = perf_counter()
        _ = player.step().pixels
        times.append(1000 * (perf_counter() - began))
        if len(times) == SESSION_FRAMES // INTERVALS:
            intervals.append((median(times), fmean(times), psutil.Process().memory_info().rss / MEGABYTE))
            times.clear()
    return intervals


def endurance() -> None:
    print(
        f"An interactive, animated piece at 640×360, with a pointer move every {FRAMES_PER_MOVE} frames, a click "
        f"every {FRAMES_PER_CLICK} and a live edit every {FRAMES_PER_EDIT:,}.\n"
    )
    print_header("up to frame", "median frame, ms", "mean frame, ms", "memory, MB")
    intervals, _ = in_new_process(play_session)
    for number, costs in enumerate(intervals, 1):
        print_row(f"{number * SESSION_FRAMES // INTERVALS:,}", *map(figure, costs))
    ends = zip(intervals[0], intervals[-1], (FLAT_TIME, FLAT_TIME, FLAT_MEMORY), strict=True)
    print_row("last over first", *(at_most(last / first, target) for first, last, target in ends))

"""Samples a curve's table at many times at once, by compiling the scalar solver with Numba.

Times are processed in blocks. Each round of the solver is vectorised over a whole block, and the few samples that have
not converged are then solved one by one. Consecutive blocks within one segment reuse its coefficients.
"""

from array import array
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kinescript.curves.solver import ROUNDS, cubic, gradient, guess, refine, search, solve
from kinescript.curves.table import ROW, clamp, slope_in_row
from kinescript.machine.kernel import inlined, kernel
from kinescript.machine.threads import core_count, in_parallel

Floats = NDArray[np.float64]

BLOCK = 256
"""A block is small enough for its coefficients to stay in the L1 cache."""

SAMPLES_PER_THREAD = 100_000
"""With fewer samples than this, waking a thread costs more than it saves."""

# These stay plain Python functions for other callers. A loop is vectorised only if all that it calls is inlined.
for _function in (clamp, cubic, gradient, guess, refine, search, slope_in_row, solve):
    inlined(_function)


def values(edges: "array[float]", rows: "array[float]", low: float, high: float, times: Floats) -> Floats:
    flat, result = _flat(times), np.empty(times.size)
    threads = max(1, min(core_count(), flat.size // SAMPLES_PER_THREAD))

    def work(thread: int) -> None:
        part = slice(flat.size * thread // threads, flat.size * (thread + 1) // threads)
        _values(np.frombuffer(edges), np.frombuffer(rows), low, high, flat[part], result[part])

    in_parallel(threads, work)
    return result.reshape(times.shape)


def slopes(edges: "array[float]", rows: "array[float]", times: Floats) -> Floats:
    result = np.empty(times.size)
    _slopes(np.frombuffer(edges), np.frombuffer(rows), _flat(times), result)
    return result.reshape(times.shape)


def _flat(times: Floats) -> Floats:
    """Return a flat, read-only view, so that Numba sees one array type and compiles each kernel once."""
    flat = np.require(times, requirements=("C", "A")).reshape(-1).view()
    flat.flags.writeable = False
    return flat


@inlined
def _find_rows(edges: Floats, times: Floats, found: NDArray[np.uint32]) -> None:
    """Run `bisect_right` for all the times together, level by level, so that no branch is mispredicted."""
    found[:] = 0
    count = len(edges) + 1
    while count > 1:
        half = np.uint64(count // 2)
        for i in range(len(times)):
            found[i] += half * np.uint64(edges[found[i] + half - np.uint64(1)] <= times[i])
        count -= count // 2


@inlined
def _lie_in_row(edges: Floats, row: int, times: Floats) -> bool:
    opens = edges[row - 1] if row > 0 else -np.inf
    closes = edges[row] if row < len(edges) else np.inf
    inside = 0
    for i in range(len(times)):
        inside += (times[i] >= opens) & (times[i] < closes)
    return inside == len(times)


@kernel
def _values(edges: Floats, rows: Floats, low: float, high: float, times: Floats, result: Floats) -> None:
    found = np.zeros(BLOCK, np.uint32)
    columns = np.empty((ROW, BLOCK))
    start, width, xa, xb, xc = columns[0], columns[1], columns[2], columns[3], columns[4]
    first, ya, yb, yc = columns[5], columns[6], columns[7], columns[8]
    x, t, solved = np.empty(BLOCK), np.empty(BLOCK), np.empty(BLOCK, np.bool_)
    only_row = -1
    for begin in range(0, len(times), BLOCK):
        block, out = times[begin : begin + BLOCK], result[begin : begin + BLOCK]
        count = len(block)
        if only_row < 0 or not _lie_in_row(edges, only_row, block):
            _find_rows(edges, block, found)
            for i in range(count):
                for column in range(ROW):
                    columns[column, i] = rows[found[i] * np.uint64(ROW) + np.uint64(column)]
            only_row = int(found[0]) if found.min() == found.max() else -1
        # Short loops, one after another, let the processor overlap the divisions of many samples.
        for i in range(count):
            x[i] = clamp((block[i] - start[i]) / width[i], 0.0, 1.0)
            t[i] = guess(xa[i], xb[i], xc[i], x[i])
        for _ in range(ROUNDS - 1):
            for i in range(count):
                t[i] = refine(xa[i], xb[i], xc[i], x[i], t[i], 1)[0]
        unsolved = 0
        for i in range(count):
            solved[i] = refine(xa[i], xb[i], xc[i], x[i], t[i], 1)[1]
            unsolved += not solved[i]
        for i in range(count if unsolved else 0):
            if not solved[i]:
                t[i] = search(xa[i], xb[i], xc[i], x[i])
        for i in range(count):
            out[i] = clamp(first[i] + cubic(ya[i], yb[i], yc[i], t[i]), low, high)


@kernel
def _slopes(edges: Floats, rows: Any, times: Floats, result: Floats) -> None:
    found = np.empty(len(times), np.uint32)
    _find_rows(edges, times, found)
    for i in range(len(times)):
        result[i] = slope_in_row(rows, int(found[i]), times[i])

"""Samples a curve's table at many times, with the solver of single samples compiled.

Times go through in blocks. The solver's fixed steps run over a whole block in vector registers, and the few samples
that they leave unsolved are then taken one by one. A block that lies within one row skips the search for rows.
"""

from array import array

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from kinescript.curves.solver import cubic, estimate, gradient, search, solve
from kinescript.curves.table import ROW, clamp, slope_in_row, value_in_row
from kinescript.kernel import kernel
from kinescript.threads import core_count, in_parallel

Floats = NDArray[np.float64]

BLOCK = 256
"""Small enough that a block's coefficients stay in the first-level cache."""

SAMPLES_A_THREAD = 100_000
"""Fewer do not pay for waking one."""

for _function in (clamp, cubic, estimate, gradient, search, slope_in_row, solve, value_in_row):
    register_jitable(error_model="numpy", forceinline=_function in (clamp, cubic, estimate))(_function)


def values(edges: "array[float]", rows: "array[float]", low: float, high: float, times: Floats) -> Floats:
    flat, result = _flat(times), np.empty(times.size)
    threads = max(1, min(core_count(), flat.size // SAMPLES_A_THREAD))

    def work(share: int) -> None:
        part = slice(flat.size * share // threads, flat.size * (share + 1) // threads)
        _values(np.frombuffer(edges), np.frombuffer(rows), low, high, flat[part], result[part])

    in_parallel(threads, work)
    return result.reshape(times.shape)


def slopes(edges: "array[float]", rows: "array[float]", times: Floats) -> Floats:
    result = np.empty(times.size)
    _slopes(np.frombuffer(edges), np.frombuffer(rows), _flat(times), result)
    return result.reshape(times.shape)


def _flat(times: Floats) -> Floats:
    """Always the same type to Numba, so that each kernel is compiled once."""
    flat = np.require(times, requirements=("C", "A")).reshape(-1).view()
    flat.flags.writeable = False
    return flat


@kernel
def _row_of(edges: Floats, time: float) -> int:
    """`bisect_right` without a branch to mispredict. NaN finds row 0."""
    base, count = np.uint64(0), np.uint64(len(edges))
    while count > 1:
        half = count >> np.uint64(1)
        base += half * np.uint64(edges[base + half] <= time)
        count -= half
    return int(base) + int(edges[base] <= time)


@kernel
def _value(
    start: float, width: float, xa: float, xb: float, xc: float,
    first: float, ya: float, yb: float, yc: float, time: float,
) -> float:  # fmt: skip
    """`value_in_row`, or NaN where the fixed steps are not enough."""
    t = estimate(xa, xb, xc, clamp((time - start) / width, 0.0, 1.0))
    return first + cubic(ya, yb, yc, t) if t >= 0.0 else np.nan


@kernel
def _values(edges: Floats, rows: Floats, low: float, high: float, times: Floats, result: Floats) -> None:
    g = np.empty((ROW, BLOCK))
    for begin in range(0, len(times), BLOCK):
        block, out = times[begin : begin + BLOCK], result[begin : begin + BLOCK]
        row = _row_of(edges, block[0])
        opens = edges[row - 1] if row > 0 else -np.inf
        closes = edges[row] if row < len(edges) else np.inf
        inside = 0
        for i in range(len(block)):
            inside += (block[i] >= opens) & (block[i] < closes)
        if inside == len(block):
            start, width, xa, xb, xc, first, ya, yb, yc = rows[row * ROW : (row + 1) * ROW]
            for i in range(len(block)):
                out[i] = clamp(_value(start, width, xa, xb, xc, first, ya, yb, yc, block[i]), low, high)
        else:
            for i in range(len(block)):
                k = np.uint64(_row_of(edges, block[i]) * ROW)
                for column in range(ROW):
                    g[column, i] = rows[k + np.uint64(column)]
            for i in range(len(block)):
                value = _value(
                    g[0, i], g[1, i], g[2, i], g[3, i], g[4, i], g[5, i], g[6, i], g[7, i], g[8, i], block[i]
                )
                out[i] = clamp(value, low, high)
        for i in range(len(block)):
            if np.isnan(out[i]):
                out[i] = clamp(value_in_row(rows, _row_of(edges, block[i]), block[i]), low, high)


@kernel
def _slopes(edges: Floats, rows: Floats, times: Floats, result: Floats) -> None:
    for i in range(len(times)):
        result[i] = slope_in_row(rows, _row_of(edges, times[i]), times[i])

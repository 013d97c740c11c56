"""Stacks of float32 planes: scratch space, sharing them among threads, and reaching their rows from kernels."""

import threading
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from numba.extending import intrinsic
from numpy.typing import NDArray

from kinescript.kernel import kernel
from kinescript.raster.effects.maths import inlined
from kinescript.threads import in_parallel

F = TypeVar("F", bound=Callable[..., None])
Planes: TypeAlias = NDArray[np.float32]
"""Shape (count, height, width), with contiguous rows."""
Row: TypeAlias = Any
"""A pointer to float32s. Nothing checks an index into it, and a negative one does not wrap."""

LANES = 16
"""Floats in a cache line, and in the widest vector."""
SCRATCH_BUDGET = 256 << 20
"""Bytes that a thread keeps between calls. Fresh memory costs more in page faults than most passes take."""
FLOATS_PER_THREAD = 100_000
"""Less work than this is done before another thread has woken."""


class _Scratch(threading.local):
    def __init__(self) -> None:
        self.buffers: dict[Hashable, NDArray[np.float32]] = {}


_scratch = _Scratch()


def scratch(purpose: Hashable, count: int, height: int, width: int) -> Planes:
    """Planes of leftovers, good until this thread next asks with the same purpose. Rows start on cache lines."""
    pitch = (width + LANES - 1) // LANES * LANES
    size = count * height * pitch
    buffers = _scratch.buffers
    buffer = buffers.get(purpose)
    if buffer is None or buffer.size < size:
        buffer = np.empty(size + LANES, np.float32)
        buffer = buffer[-buffer.ctypes.data // 4 % LANES :]
        buffers.pop(purpose, None)
        if buffer.nbytes + sum(kept.nbytes for kept in buffers.values()) <= SCRATCH_BUDGET:
            buffers[purpose] = buffer
    return buffer[:size].reshape(count, height, pitch)[:, :, :width]


def worthwhile(threads: int, planes: Planes) -> int:
    return max(1, min(threads, planes.size // FLOATS_PER_THREAD))


def in_strips(threads: int, work: Callable[..., None], planes: Planes, *arguments: Any) -> None:
    """Call `work(planes, top, bottom, *arguments)` on one run of rows for each thread."""
    count, height = worthwhile(threads, planes), planes.shape[1]
    in_parallel(count, lambda share: work(planes, height * share // count, height * (share + 1) // count, *arguments))


def plane_kernel(function: F) -> F:
    """A kernel that is compiled once, where Numba would do so for each mix of whole arrays and padded views."""
    compiled: Any = kernel(function)
    lock = threading.Lock()
    ready = False

    @wraps(function)
    def call(*arguments: Any) -> None:
        nonlocal ready
        if not ready:
            with lock:
                if not ready:
                    compiled.compile(tuple(map(_general_type, arguments)))
                    compiled.disable_compile()
                    ready = True
        compiled(*arguments)

    return cast(F, call)


def _general_type(argument: Any) -> Any:
    found = numba.typeof(argument)
    return found.copy(layout="A") if getattr(found, "ndim", 0) == 3 else found


@intrinsic  # type: ignore[untyped-decorator]
def row(_typing: Any, planes: Any, plane: Any, y: Any) -> Any:
    """`planes[plane, y]` as a `Row`. Loops over a slice would not be vectorised, its stride being unknown."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(planes)(context, builder, arguments[0])
        down = [builder.mul(arguments[1 + axis], builder.extract_value(array.strides, axis)) for axis in range(2)]
        return numba.core.cgutils.pointer_add(builder, array.data, builder.add(*down))

    return numba.types.CPointer(numba.float32)(planes, numba.intp, numba.intp), generate


@inlined
def channels(surface: Planes, y: int) -> tuple[Row, Row, Row, Row]:
    return row(surface, 0, y), row(surface, 1, y), row(surface, 2, y), row(surface, 3, y)


@inlined
def row_or(planes: Planes, plane: int, y: int, outside: Row) -> Row:
    return row(planes, plane, y) if 0 <= y < planes.shape[1] else outside

"""Records that Python and the kernels share. A class's annotations give its layout in memory.

In Python it is a `ctypes.Structure`. In a kernel, a value of its type is a reference to one.
"""

import ctypes
from math import prod
from typing import TYPE_CHECKING, Annotated, Any, Generic, NamedTuple, TypeVar, get_args, get_origin

import numpy as np
from numpy.typing import NDArray

T = TypeVar("T")
S = TypeVar("S", bound=type)

LANES = 16
CACHE_LINE = 64
_NO_BYTES = ctypes.c_char * 0

# Narrow types are for storage only: kernels read every number as a 64-bit `int` or `float`.
U8 = Annotated[int, ctypes.c_uint8]
I32 = Annotated[int, ctypes.c_int32]
F32 = Annotated[float, ctypes.c_float]

# Vectors of LANES elements, which only kernels can hold: see `kernels.lanes`.
Floats = Annotated[Any, ctypes.c_float * LANES]
Ints = Annotated[Any, ctypes.c_int32 * LANES]
Bytes = Annotated[Any, ctypes.c_uint8 * LANES]

REFERENCE = "reference"
Ref = Annotated[T, REFERENCE]
"""A field that holds the address of a struct. A field of the struct's bare type holds the struct itself."""


class Pointer(Generic[T]):
    """The address of a run of elements. Nothing checks an index."""

    if TYPE_CHECKING:

        def __getitem__(self, index: int) -> T: ...
        def __setitem__(self, index: int, value: T) -> None: ...
        def __add__(self, count: int) -> "Pointer[T]": ...


class Inline(NamedTuple):
    """`Annotated[Pointer[T], Inline(n)]` is a field that holds its n elements itself."""

    length: int


def c_type(annotation: Any) -> Any:
    """How a field with this annotation is stored."""
    if get_origin(annotation) is Annotated:
        base, note = get_args(annotation)
        if isinstance(note, Inline):
            return c_type(get_args(base)[0]) * note.length
        return ctypes.c_void_p if note == REFERENCE else note
    if get_origin(annotation) is Pointer:
        return ctypes.c_void_p
    return {int: ctypes.c_int64, float: ctypes.c_double}.get(annotation, annotation)


def struct(cls: S) -> S:
    """Lay out a subclass of `ctypes.Structure` by its annotations."""
    fields = [(name, c_type(annotation)) for name, annotation in cls.__annotations__.items()]
    cls._fields_ = fields  # type: ignore[attr-defined]
    return cls


def address(array: NDArray[Any]) -> Any:
    """What to put in a `Pointer` field. The caller keeps the array alive."""
    if array.flags.writeable:  # This way takes a third of the time, which a light frame notices.
        return ctypes.addressof(_NO_BYTES.from_buffer(array))  # type: ignore[arg-type]
    return array.ctypes.data


def location(record: ctypes.Structure | ctypes.Array[Any] | ctypes.c_int64) -> Any:
    """What to put in a `Ref` field. The caller keeps the record alive."""
    return ctypes.addressof(record)


def aligned(size: int, zeroed: bool = False) -> NDArray[np.uint8]:
    """Bytes that start on a cache line. Their pages cost nothing until they are touched."""
    memory = (np.zeros if zeroed else np.empty)(size + CACHE_LINE, np.uint8)
    start = -address(memory) % CACHE_LINE
    return memory[start : start + size]


class Block:
    """Memory for kernels to work in, which can grow."""

    def __init__(self, size: int = 0, zeroed: bool = False) -> None:
        self._zeroed = zeroed
        self.size = -1
        self.reserve(size)

    def reserve(self, size: int) -> Any:
        """The address of at least this many bytes. If the block has to grow, what it held is lost."""
        if size > self.size:
            self._memory = aligned(size, self._zeroed)
            self.size, self._address = size, address(self._memory)
        return self._address

    def floats(self, shape: tuple[int, ...]) -> NDArray[np.float32]:
        """As `reserve`, for an array. It keeps its memory even if the block grows."""
        self.reserve(prod(shape) * ctypes.sizeof(ctypes.c_float))
        return np.ndarray(shape, np.float32, self._memory)

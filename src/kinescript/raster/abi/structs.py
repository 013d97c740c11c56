"""Declares structs that Python and the kernels share. A class's annotations give its layout in memory.

In Python such a class is a `ctypes.Structure`. In a kernel, a value of its type is a pointer to one.
"""

import ctypes
from inspect import get_annotations
from typing import TYPE_CHECKING, Annotated, Any, Generic, NamedTuple, TypeVar, get_args, get_origin

T = TypeVar("T")

LANES = 16
CACHE_LINE = 64

Address = ctypes.c_uint64
"""An element of an array of addresses. Layouts are the same on every platform, so an address always takes 8 bytes."""
_PADDING = ctypes.sizeof(Address) - ctypes.sizeof(ctypes.c_void_p)
"""The bytes that follow a pointer in a struct: 4 in WebAssembly, and otherwise none."""

# Narrow types are for storage only: kernels read every number as a 64-bit `int` or `float`.
U8 = Annotated[int, ctypes.c_uint8]
I32 = Annotated[int, ctypes.c_int32]
F32 = Annotated[float, ctypes.c_float]

# SIMD vectors of LANES elements, which only kernels can hold: see `kernels.dsl.lanes`.
Floats = Annotated[Any, ctypes.c_float * LANES]
Ints = Annotated[Any, ctypes.c_int32 * LANES]
Bytes = Annotated[Any, ctypes.c_uint8 * LANES]

REFERENCE = "reference"
Ref = Annotated[T, REFERENCE]
"""A field that holds the address of a struct. A field of the struct's bare type holds the struct itself."""


class Pointer(Generic[T]):
    """The address of an array of elements. Nothing checks an index."""

    if TYPE_CHECKING:

        def __getitem__(self, index: int) -> T: ...
        def __setitem__(self, index: int, value: T) -> None: ...
        def __add__(self, count: int) -> "Pointer[T]": ...


class Inline(NamedTuple):
    """`Annotated[Pointer[T], Inline(n)]` is an array of n elements within the struct itself."""

    length: int


def c_type(annotation: Any) -> Any:
    """Return the ctypes type that stores a field with this annotation."""
    if get_origin(annotation) is Annotated:
        base, note = get_args(annotation)
        if isinstance(note, Inline):
            element = c_type(get_args(base)[0])
            return (Address if element is ctypes.c_void_p else element) * note.length
        return ctypes.c_void_p if note == REFERENCE else note
    if get_origin(annotation) is Pointer:
        return ctypes.c_void_p
    return {int: ctypes.c_int64, float: ctypes.c_double}.get(annotation, annotation)


if TYPE_CHECKING:
    from _ctypes import _PyCStructType
else:
    _PyCStructType = type(ctypes.Structure)


class _Layout(_PyCStructType):
    """The metaclass that turns a `Struct`'s annotations into the fields of a ctypes structure."""

    is_lane: bool

    def __init__(cls, *arguments: Any) -> None:
        super().__init__(*arguments)
        fields = []
        for name, annotation in get_annotations(cls).items():
            fields.append((name, c_type(annotation)))
            if _PADDING and c_type(annotation) is ctypes.c_void_p:
                fields.append((f"_{name}_padding", ctypes.c_uint32))
            if cls.is_lane:
                fields.append((f"_{name}_other_lanes", c_type(annotation) * (LANES - 1)))
        if fields:
            cls._fields_ = fields


class Struct(ctypes.Structure, metaclass=_Layout):
    """The base of all shared structs. A subclass's annotations are its fields."""

    is_lane = False
    """If this is set, the fields lie a vector apart, so the struct views one lane of a struct of vectors."""

    if _PADDING and not TYPE_CHECKING:

        def __init__(self, *values, **named):
            super().__init__(**dict(zip(get_annotations(type(self)), values, strict=False)), **named)

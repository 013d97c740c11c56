"""Loads the rasteriser's machine code, one routine at a time, as scenes come to need it.

Numba compiles a routine once, to a plain C function that depends on no runtime. From then on it is read from the user's
cache as an object file, so drawing a frame does not even import Numba.
"""

import ctypes
from collections.abc import Callable
from functools import cache
from threading import Lock
from typing import Any

from kinescript.raster import object_files
from kinescript.raster.abi.routines import RoutineId
from kinescript.raster.abi.structs import Address

_SIGNATURE = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.c_void_p)  # Such a call releases the GIL.
_ALL = sum(1 << routine for routine in RoutineId if routine.module)

Entry = Callable[[Any, Any], int]

table = (Address * len(RoutineId))()
"""The address of each routine that is loaded, through which they call one another."""

_loaded = 0
_addresses: dict[str, int] = {}
_lock = Lock()


def require(wanted: int) -> None:
    """Load a set of routines, given as bits."""
    global _loaded
    if not wanted & ~_loaded & _ALL:
        return
    for routine in RoutineId:
        if (wanted & ~_loaded & _ALL) >> routine & 1:
            table[routine] = address_of(f"{routine.module}.{routine.name.lower()}")
    with _lock:
        _loaded |= wanted


def address_of(name: str) -> int:
    """Return the address of a function in `kernels`, loading it if need be."""
    if name not in _addresses:
        with _lock:
            if name not in _addresses:
                _addresses[name] = object_files.load(name)
    return _addresses[name]


@cache
def entry(number: int) -> Entry:
    """Return a routine as a function that Python can call with two addresses."""
    require(1 << number)
    return ctypes.cast(table[number], _SIGNATURE)


@cache
def named(name: str) -> Entry:
    """Return a kernel as `entry` does, by its name. This is for those that no other routine calls."""
    return ctypes.cast(address_of(name), _SIGNATURE)

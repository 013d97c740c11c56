"""Loads the rasteriser's machine code, one routine at a time, as scenes come to need it.

Numba compiles a routine once, to a plain C function that depends on no runtime. From then on it is read from the user's
cache as an object file, so drawing a frame does not even import Numba.
"""

import ctypes
import hashlib
import os
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from threading import Lock, get_ident
from typing import Any

import llvmlite
import llvmlite.binding as llvm

from kinescript.machine import kernel
from kinescript.raster.abi.routines import RoutineId

_HERE = Path(__file__).parent
_SOURCES = (
    *sorted(package.parent for package in (_HERE / "kernels").rglob("__init__.py")),
    _HERE / "abi",
    *(kernel.PACKAGE / "scene" / f"{name}.py" for name in ("commands", "resources")),
)
_SIGNATURE = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p, ctypes.c_void_p)  # Such a call releases the GIL.
_CHECKSUM_SIZE = 32
_ALL = sum(1 << routine for routine in RoutineId if routine.module)

Entry = Callable[[Any, Any], int]

table = (ctypes.c_void_p * len(RoutineId))()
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
                engine = _engine()
                engine.add_object_file(llvm.ObjectFileRef.from_data(_object_code(name)))
                engine.finalize_object()
                _addresses[name] = engine.get_function_address(_symbol(name))
    return _addresses[name]


@cache
def entry(number: int) -> Entry:
    """Return a routine as a function that Python can call with two addresses."""
    require(1 << number)
    return ctypes.cast(table[number], _SIGNATURE)  # type: ignore[arg-type]


@cache
def named(name: str) -> Entry:
    """Return a kernel as `entry` does, by its name. This is for those that no other routine calls."""
    return ctypes.cast(address_of(name), _SIGNATURE)


def _symbol(name: str) -> str:
    return "kinescript_" + name.replace(".", "_")


def _object_code(name: str) -> bytes:
    folder = kernel.cache_folder(*_SOURCES)
    path = folder / f"{name}-{_platform_key()}.o" if folder else None
    if path and path.exists():
        stored = path.read_bytes()
        checksum, code = stored[:_CHECKSUM_SIZE], stored[_CHECKSUM_SIZE:]
        if checksum == hashlib.sha256(code).digest():  # LLVM aborts the process on a damaged file.
            return code

    kernel.announce_compile()
    from kinescript.raster.kernels.dsl.compiler import compile_routine

    code = compile_routine(name, _symbol(name), _machine())
    if path:
        with suppress(OSError):  # A full disk costs only the next start's time.
            partial = path.with_suffix(f".{os.getpid()}-{get_ident()}")
            partial.write_bytes(hashlib.sha256(code).digest() + code)
            partial.replace(path)
    return code


@cache
def processor() -> tuple[str, str]:
    """Return the processor's name and features, as LLVM spells them."""
    try:
        features = llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot tell on every system; the processor's name then implies them.
        features = ""
    return llvm.get_host_cpu_name(), features


@cache
def _platform_key() -> str:
    description = repr((llvm.get_process_triple(), processor(), llvmlite.__version__))
    return hashlib.blake2b(description.encode(), digest_size=6).hexdigest()


def _machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    name, features = processor()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(cpu=name, features=features, opt=2, codemodel="jitdefault", jit=True)


@cache
def _engine() -> Any:
    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), _machine())

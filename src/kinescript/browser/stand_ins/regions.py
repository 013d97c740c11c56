"""Finds the code of a region among those that the exporter compiled ahead, since a page has no LLVM."""

import ctypes
from array import array
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import shell
from pyodide.ffi import to_js

from kinescript.jit.errors import Bailout
from kinescript.jit.llvm.relocation import relocatable

SIGNATURE = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_char_p, ctypes.c_void_p, ctypes.c_void_p)


class MachineCode(NamedTuple):
    call: Callable[[bytes, int, int], int]


def compile_ir(text: str, optimise_fully: bool = False) -> MachineCode:
    region = relocatable(text)
    module = Path("/regions", region.key)
    if not module.exists():
        raise Bailout("it was not compiled ahead for these values")
    addresses = array("Q", region.addresses).tobytes()
    return MachineCode(SIGNATURE(shell.link(to_js(module.read_bytes()), to_js(addresses))))

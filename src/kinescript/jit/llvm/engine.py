"""Compiles the LLVM IR of a region to a function that Python can call."""

import ctypes
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

from kinescript.machine import llvm

SIGNATURE = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_char_p, ctypes.c_void_p, ctypes.c_void_p)

compiled_texts: list[str] | None = None
"""The exporter of a web page sets this to a list, to which the IR of each compile is then added."""


class MachineCode(NamedTuple):
    call: Callable[[bytes, int, int], int]
    """Takes the packed inputs, the address for the outputs and that of the pools, and returns the status."""
    loader: llvm.Loader
    """The owner of the memory that `call` runs in."""


@lru_cache(maxsize=24)
def compile_ir(text: str, optimise_fully: bool = False) -> MachineCode:
    """Compile a module: quickly or, for a region that is heavy enough to repay it, with full optimisation.

    The cache, at about 1 MB an entry, serves other players, and live edits that leave a region as it was.
    """
    if compiled_texts is not None:
        compiled_texts.append(text)
    machine, context = llvm.target_machine(2 if optimise_fully else 1), llvm.binding().create_context()
    module = llvm.binding().parse_assembly(text, context)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    llvm.optimise(module, machine, 3 if optimise_fully else 1, unroll=optimise_fully, slp=False)
    loader = llvm.Loader(machine)
    call = SIGNATURE(loader.load_module(module, "region"))
    module.close()  # The module is far larger than its machine code.
    context.close()
    return MachineCode(call, loader)

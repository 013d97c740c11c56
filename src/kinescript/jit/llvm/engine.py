"""Compiles LLVM IR to machine code. This is the JIT's only use of llvmlite."""

import ctypes
import sys
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, NamedTuple

SIGNATURE = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_char_p, ctypes.c_void_p, ctypes.c_void_p)


LIBM_FUNCTIONS = (
    *("sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh"),
    *("exp", "expm1", "log", "log1p", "log2", "log10", "cbrt", "pow", "fmod"),
)
"""Python's `math` calls these in the C library, so native code that calls them too gets the same bits."""
LOWERED_INTRINSICS = ("floor", "ceil", "trunc", "round", "fma", "memcpy", "memmove", "memset")
"""The C functions that LLVM may call of its own accord."""


class MachineCode(NamedTuple):
    call: Callable[[bytes, int, int], int]
    """Takes the packed inputs, the address for the outputs and that of the pools, and returns the status."""
    engine: Any
    """The owner of the memory that `call` runs in."""


@cache
def _llvm() -> Any:
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    if sys.platform == "win32":
        for name, address in windows_symbols(ctypes.CDLL).items():
            llvm.add_symbol(name, address)
    return llvm


def windows_symbols(load: Callable[[str], Any]) -> dict[str, int]:
    """Return the address of every function that compiled code may call on Windows. `load` opens a DLL by name.

    Left to itself, LLVM takes a symbol from whichever loaded DLL has it. The old `msvcrt` has a `sin` that differs from
    the one that Python calls, and the stack probe that LLVM emits for a large frame may not be found at all.
    """
    exports = {"ucrtbase": (*LIBM_FUNCTIONS, *LOWERED_INTRINSICS), "ntdll": ("__chkstk",)}
    return {
        name: ctypes.cast(getattr(load(library), name), ctypes.c_void_p).value or 0
        for library, names in exports.items()
        for name in names
    }


@lru_cache(maxsize=24)
def compile_ir(text: str, optimise_fully: bool = False) -> MachineCode:
    """Compile a module. The cache, at about 1 MB an entry, serves other players and edits that spare a loop."""
    llvm = _llvm()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    features = llvm.get_host_cpu_features().flatten()
    machine = target.create_target_machine(llvm.get_host_cpu_name(), features, opt=2 if optimise_fully else 1, jit=True)
    context = llvm.create_context()
    module = llvm.parse_assembly(text, context)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    tuning = llvm.create_pipeline_tuning_options(speed_level=3 if optimise_fully else 1)
    tuning.loop_vectorization = tuning.slp_vectorization = False  # Vectorising costs more time than it saves.
    tuning.loop_unrolling = optimise_fully
    passes = llvm.create_pass_builder(machine, tuning)
    manager = passes.getModulePassManager()
    manager.run(module, passes)
    # llvmlite's own `close` frees nothing, which would leak with every live edit.
    llvm.newpassmanagers.NewPassManager._dispose(manager)
    manager.detach()
    engine = llvm.create_mcjit_compiler(module, machine)
    engine.finalize_object()
    call = SIGNATURE(engine.get_function_address("region"))
    engine.remove_module(module)  # The module is far larger than its machine code.
    module.close()
    context.close()
    return MachineCode(call, engine)

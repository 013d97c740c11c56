"""Our one use of LLVM as a back end: it optimises IR, and loads the result into this process.

The rasteriser loads object files from the cache, and the JIT loads modules that it has just built. llvmlite is imported
on first use, so that a script which stays in the baseline tier and draws nothing plays without it.
"""

import ctypes
import sys
from collections.abc import Callable
from functools import cache
from typing import Any

LIBM_FUNCTIONS = (
    *("sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh"),
    *("exp", "expm1", "log", "log1p", "log2", "log10", "cbrt", "pow", "fmod"),
)
"""Python's `math` calls these in the C library, so native code that calls them too gets the same bits."""
LOWERED_INTRINSICS = ("floor", "ceil", "trunc", "round", "fma", "memcpy", "memmove", "memset")
"""The C functions that LLVM may call of its own accord."""


@cache
def binding() -> Any:
    """Return `llvmlite.binding`, ready to generate code for this machine."""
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


@cache
def processor() -> tuple[str, str]:
    """Return the processor's name and features, as LLVM spells them."""
    try:
        features = binding().get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot tell on every system; the processor's name then implies them.
        features = ""
    return binding().get_host_cpu_name(), features


def target_machine(level: int) -> Any:
    """Return a new code generator for this processor, at an optimisation level from 0 to 3."""
    target = binding().Target.from_triple(binding().get_process_triple())
    return target.create_target_machine(*processor(), opt=level, jit=True)


def optimise(module: Any, machine: Any, level: int, *, unroll: bool, slp: bool) -> None:
    """Run LLVM's standard passes. Loops are never vectorised: kernels use vectors already, and the JIT is in haste."""
    llvm = binding()
    tuning = llvm.create_pipeline_tuning_options(speed_level=level)
    tuning.loop_vectorization, tuning.slp_vectorization, tuning.loop_unrolling = False, slp, unroll
    passes = llvm.create_pass_builder(machine, tuning)
    manager = passes.getModulePassManager()
    manager.run(module, passes)
    # llvmlite's own `close` frees nothing, which would leak with every live edit.
    llvm.newpassmanagers.NewPassManager._dispose(manager)
    manager.detach()


class Loader:
    """Links machine code into this process. The code is freed with its loader, which also owns `machine`."""

    def __init__(self, machine: Any) -> None:
        placeholder = binding().parse_assembly("")
        self._engine = binding().create_mcjit_compiler(placeholder, machine)
        self._engine.remove_module(placeholder)  # An engine must start with a module, but need not compile it.

    def load_object(self, code: bytes, symbol: str) -> int:
        """Load an object file, and return the address of one of its functions."""
        self._engine.add_object_file(binding().ObjectFileRef.from_data(code))
        return self._link(symbol)

    def load_module(self, module: Any, symbol: str) -> int:
        """Generate code for a module, which the caller may then close, and return the address of a function."""
        self._engine.add_module(module)
        address = self._link(symbol)
        self._engine.remove_module(module)
        return address

    def _link(self, symbol: str) -> int:
        self._engine.finalize_object()
        return int(self._engine.get_function_address(symbol))

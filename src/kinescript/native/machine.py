"""LLVM text to machine code, through llvmlite."""

import ctypes
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any, NamedTuple

SIGNATURE = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_char_p, ctypes.c_void_p, ctypes.c_void_p)


class Compiled(NamedTuple):
    call: Callable[[bytes, int, int], int]
    engine: Any
    """Owns the memory that `call` runs in."""


@cache
def _llvm() -> Any:
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm


@cache
def has_fma() -> bool:
    llvm = _llvm()
    return bool(llvm.get_process_triple().startswith("aarch64") or llvm.get_host_cpu_features().get("fma"))


@lru_cache(maxsize=24)
def compile_text(text: str, is_thorough: bool = False) -> Compiled:
    """The cache serves other players of one sketch, and edits that leave a loop as it was. An entry is about 1 MB."""
    llvm = _llvm()
    target = llvm.Target.from_triple(llvm.get_process_triple())
    features = llvm.get_host_cpu_features().flatten()
    machine = target.create_target_machine(llvm.get_host_cpu_name(), features, opt=2 if is_thorough else 1, jit=True)
    context = llvm.create_context()
    module = llvm.parse_assembly(text, context)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    tuning = llvm.create_pipeline_tuning_options(speed_level=3 if is_thorough else 1)
    tuning.loop_vectorization = tuning.slp_vectorization = False  # They cost more than they gain.
    tuning.loop_unrolling = is_thorough
    passes = llvm.create_pass_builder(machine, tuning)
    manager = passes.getModulePassManager()
    manager.run(module, passes)
    # llvmlite's own `close` frees nothing, which would leak with every live edit.
    llvm.newpassmanagers.NewPassManager._dispose(manager)
    manager.detach()
    engine = llvm.create_mcjit_compiler(module, machine)
    engine.finalize_object()
    call = SIGNATURE(engine.get_function_address("loop"))
    engine.remove_module(module)  # It is far larger than the code that was made of it.
    module.close()
    context.close()
    return Compiled(call, engine)

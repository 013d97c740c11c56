"""Compiles `@native` functions to object code.

A function's annotations are its signature, so it is typed only once. Numba takes each function only as far as LLVM IR.
A routine and all that it calls are then optimised together, which takes a fraction of the time that optimising at every
level of call would.
"""

import importlib
import inspect
import pkgutil
from collections.abc import Callable
from enum import EnumType
from functools import cache, cached_property
from types import FunctionType, ModuleType
from typing import Any, TypeVar, cast

import llvmlite.binding as llvm
from llvmlite import ir
from numba.core import compiler, types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.core.typing.templates import make_concrete_template, signature

from kinescript.machine.llvm import optimise
from kinescript.raster.abi.bands import Band
from kinescript.raster.kernels.dsl.pointers import value_type

F = TypeVar("F", bound=Callable[..., Any])


class _Unoptimised(JITCodeLibrary):  # type: ignore[misc]
    """A Numba code library that only collects the IR that Numba emits."""

    def __init__(self, name: str) -> None:
        super().__init__(cpu_target.target_context.codegen(), name)
        self.sources: list[str] = []
        self.callees: list[Any] = []

    def add_ir_module(self, module: Any) -> None:
        self.sources.append(str(module))

    def add_linking_library(self, library: Any) -> None:
        self.callees.append(library)

    def finalize(self) -> None:
        pass


@cache
def _constants_of(enum: Any) -> ModuleType:
    module = ModuleType(enum.__name__)
    vars(module).update({member.name: int(member) for member in enum})
    return module


def _with_plain_enums(function: Any) -> FunctionType:
    """Return a copy of a function that sees each enum as a module of ints, which Numba compiles faster."""
    names = {name: _constants_of(it) if isinstance(it, EnumType) else it for name, it in function.__globals__.items()}
    return FunctionType(function.__code__, names, closure=function.__closure__)


class _Native:
    """A function that is compiled when Numba first meets a call to it."""

    def __init__(self, function: Callable[..., Any], inline: bool) -> None:
        self.function = function
        self.inline = inline

    @cached_property
    def compiled(self) -> Any:
        declared = inspect.signature(self.function)
        flags = compiler.Flags()
        flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = flags.no_rewrites = True
        flags.nrt = False
        flags.error_model = "numpy"
        flags.forceinline = self.inline
        return compiler.compile_extra(
            cpu_target.typing_context,
            cpu_target.target_context,
            _with_plain_enums(self.function),
            tuple(value_type(parameter.annotation) for parameter in declared.parameters.values()),
            value_type(declared.return_annotation),
            flags,
            locals={},
            library=_Unoptimised(self.function.__name__),
        )

    @cached_property
    def _numba_type_(self) -> Any:
        result = self.compiled
        cpu_target.target_context.insert_user_function(self, result.fndesc, [result.library])
        cases = [signature(result.signature.return_type, *result.signature.args)]
        return types.Function(make_concrete_template(self.function.__name__, self, cases))


def native(function: F) -> F:
    """Declare a kernel. Only other kernels can call it directly; Python calls it through `raster.routines`."""
    return cast(F, _Native(function, inline=False))


def inlined(function: F) -> F:
    """Declare a kernel that is always inlined into its callers."""
    return cast(F, _Native(function, inline=True))


def compile_routine(name: str, symbol: str, machine: Any) -> bytes:
    """Compile the kernel `name` to object code that defines `int64 symbol(void *, void *)`."""
    with global_compiler_lock:
        return bytes(machine.emit_object(routine_module(name, symbol, machine)))


def routine_module(name: str, symbol: str, machine: Any) -> Any:
    """Return the optimised LLVM module from which `compile_routine` generates code."""
    module_name, function_name = name.rsplit(".", 1)
    with global_compiler_lock:
        result = getattr(importlib.import_module(f"kinescript.raster.kernels.{module_name}"), function_name).compiled
        module = llvm.parse_assembly(str(_entry_point(result, symbol)))
        module.triple, module.data_layout = machine.triple, str(machine.target_data)
        _link(module, result.library, set())
        for value in (*module.functions, *module.global_variables):
            if not value.is_declaration and value.name != symbol:
                value.linkage = "internal"

        # Only the filters have long loops; elsewhere, unrolled code is larger and slower.
        optimise(module, machine, 2, unroll=name.startswith("filters."), slp=False)
        return module


def filter_stages() -> list[str]:
    """Return the name of every kernel that a `FilterChain` can run: those that take a band, and return nothing."""
    names = []
    for module in pkgutil.iter_modules(importlib.import_module("kinescript.raster.kernels.filters").__path__):
        found = importlib.import_module(f"kinescript.raster.kernels.filters.{module.name}")
        for name, kernel in vars(found).items():
            if isinstance(kernel, _Native) and not kernel.inline and kernel.function.__module__ == found.__name__:
                *parameters, result = kernel.function.__annotations__.values()
                if parameters[0] is Band and len(parameters) <= 2 and result is None:
                    names.append(f"filters.{module.name}.{name}")
    return names


def _entry_point(result: Any, symbol: str) -> Any:
    """Return a module with the C function that passes on as many of its two arguments as the kernel takes."""
    context = cpu_target.target_context
    module = context.create_module(symbol)
    word, pointer = ir.IntType(64), ir.IntType(8).as_pointer()
    function = ir.Function(module, ir.FunctionType(word, [pointer, pointer]), symbol)
    builder = ir.IRBuilder(function.append_basic_block())
    arguments = function.args[: len(result.signature.args)]
    callee = context.declare_function(module, result.fndesc)
    _, value = context.call_conv.call_function(
        builder, callee, result.signature.return_type, result.signature.args, arguments
    )
    builder.ret(value if value.type == word else word(0))
    return module


def _link(module: Any, library: Any, seen: set[Any]) -> None:
    if library in seen:
        return
    seen.add(library)
    if isinstance(library, _Unoptimised):
        for source in library.sources:
            module.link_in(llvm.parse_assembly(source))
        for callee in library.callees:
            _link(module, callee, seen)
    else:  # One of Numba's own functions.
        module.link_in(llvm.parse_assembly(library.get_llvm_str()))

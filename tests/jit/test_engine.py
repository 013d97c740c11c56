"""Compiled code calls the C library that Python does, on Windows too."""

import ctypes
import math
import re
import struct
from array import array

import llvmlite.binding as llvm
import pytest

from kinescript.jit.llvm.builder import IRBuilder
from kinescript.jit.llvm.engine import compile_ir
from kinescript.jit.translate.arithmetic import Arithmetic
from kinescript.machine.llvm import LIBM_FUNCTIONS, windows_symbols

BINARY = ("atan2", "pow", "fmod")


@pytest.mark.parametrize("name", ["sin", "cos"])
def test_sines_have_pythons_bits(name):
    angles = [0.0, -0.0, 5e-324, 1e-9, 1e22, -1e300, *(n * math.tau / 1024 for n in range(-2048, 2048))]
    angles += [n * 19.99 for n in range(10_000)]
    ir = IRBuilder()
    with ir.counted_loop(str(len(angles))) as index:
        (angle,) = ir.load(ir.at("%inputs", index), "d")
        ir.store(ir.at("%outputs", index), "d", [Arithmetic(ir).c_function(name, angle)])
    ir.finish()
    results = array("d", angles)
    assert compile_ir(ir.text()).call(struct.pack(f"{len(angles)}d", *angles), results.buffer_info()[0], 0) == 0
    assert results.tobytes() == array("d", map(getattr(math, name), angles)).tobytes()


def test_every_function_that_windows_code_calls_is_bound():
    ir = IRBuilder()
    maths, (x, y), (size,) = Arithmetic(ir), ir.load("%inputs", "dd"), ir.load("%inputs", "q")
    results = [maths.c_function(name, *(x, y)[: 1 + (name in BINARY)]) for name in LIBM_FUNCTIONS]
    results += [maths.intrinsic(name, x) for name in ("floor", "ceil", "trunc", "round", "sqrt", "fabs")]
    results += [maths.intrinsic("fma", x, y, x), maths.intrinsic("copysign", x, y)]
    frame = ir.stack_slots("d" * 2_000)  # A frame larger than a page needs the stack probe.
    ir.store(frame, "d" * len(results), results)
    ir.call("void", "llvm.memcpy.p0.p0.i64", ("ptr", "%outputs"), ("ptr", frame), ("i64", size), ("i1", "false"))
    ir.finish()
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    machine = llvm.Target.from_triple("x86_64-pc-windows-msvc").create_target_machine()
    called = set(
        re.findall(
            r"(?:callq\s+|movabsq\s+\$)([a-z_]\w*)(?![\w@])", machine.emit_assembly(llvm.parse_assembly(ir.text()))
        )
    )

    class Library:
        def __init__(self, name):
            self.address = ctypes.c_void_p({"ucrtbase": 1, "ntdll": 2}[name])

        def __getattr__(self, symbol):
            return self.address

    bound = windows_symbols(Library)
    assert called - bound.keys() == set()
    assert {"sin", "pow", "__chkstk"} <= called
    assert (bound["sin"], bound["pow"], bound["__chkstk"]) == (1, 1, 2)

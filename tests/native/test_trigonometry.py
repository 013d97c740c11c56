"""Native sines and cosines have the C library's bits."""

import math
import struct
from array import array

import pytest

from kinescript.native.arithmetic import Arithmetic
from kinescript.native.code import Code
from kinescript.native.machine import compile_text

COUNT = 100_000


def natively(name, angles):
    code = Code()
    with code.counting(str(len(angles))) as index:
        (angle,) = code.load(code.at("%inputs", index), "d")
        code.store(code.at("%outputs", index), "d", [Arithmetic(code).c_function(name, angle)])
    code.finish()
    results = array("d", angles)
    assert compile_text(code.text()).call(struct.pack(f"{len(angles)}d", *angles), results.buffer_info()[0], 0) == 0
    return results


@pytest.mark.parametrize("name", ["sin", "cos"])
def test_they_are_the_librarys(name):
    spans = [(-0.13, 0.13), (-0.9, 0.9), (0.8, 2.5), (-100, 100), (1e3, 2e6)]
    spans += [(0.12, 0.14), (math.pi / 2 - 0.14, math.pi / 2 - 0.12)]  # Here glibc is least exact.
    angles = [low + (high - low) * n / COUNT for low, high in spans for n in range(COUNT)]
    angles += [0.0, -0.0, 5e-324, 1e-9, 1e22, -1e300, *(n * math.tau / 1024 for n in range(-2048, 2048))]
    assert natively(name, angles).tobytes() == array("d", map(getattr(math, name), angles)).tobytes()

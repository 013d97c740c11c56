"""Reads a surface at scattered points, bilinearly.

Planes suit every other pass, but here they would cost sixteen loads a pixel. A copy with its channels side by side
costs four. The copy has a transparent rim, which spares the loop any test for the edge.
"""

from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from kinescript.raster.effects.maths import ONE, ZERO, clamp, transformed
from kinescript.raster.effects.planes import Planes, channels, plane_kernel, row, scratch
from kinescript.raster.effects.table import Linear, Target


def interleaved_copy(target: Target) -> Planes:
    _, height, width = target.surface.shape
    copy = scratch("copy", 1, height + 3, 4 * (width + 3))
    copy[0, 0] = copy[0, -2:] = copy[0, :, :4] = copy[0, :, -8:] = 0
    target.each_strip(_interleave, copy[:, 1:, 4:])
    return copy


@plane_kernel
def _interleave(surface: Planes, top: int, bottom: int, copy: Planes) -> None:
    for y in range(top, bottom):
        red, green, blue, alpha = channels(surface, y)
        out = row(copy, 0, y)
        for x in range(surface.shape[2]):
            out[4 * x], out[4 * x + 1], out[4 * x + 2], out[4 * x + 3] = red[x], green[x], blue[x], alpha[x]


@plane_kernel
def sample(surface: Planes, top: int, copy: Planes, points: Planes, to_pixels: Linear, center: Linear) -> None:
    """Fill rows from `top` with the copy's colours at `points`, which are offsets from a centre, and are used up."""
    width, pitch, pixels = surface.shape[2], copy.strides[1] // 4, row(copy, 0, 0)
    right, bottom = np.float32(width + 1), np.float32(surface.shape[1] + 1)
    for y in range(points.shape[1]):
        xs, ys = row(points, 0, y), row(points, 1, y)
        for x in range(width):
            dx, dy = transformed(to_pixels, xs[x], ys[x])
            xs[x], ys[x] = clamp(dx + center[0] + ONE, ZERO, right), clamp(dy + center[1] + ONE, ZERO, bottom)
        red, green, blue, alpha = channels(surface, top + y)
        for x in range(width):
            left, above = np.floor(xs[x]), np.floor(ys[x])
            at = np.intp(above) * pitch + 4 * np.intp(left)
            red[x], green[x], blue[x], alpha[x] = _bilinear(pixels, at, pitch, xs[x] - left, ys[x] - above)


@intrinsic  # type: ignore[untyped-decorator]
def _bilinear(_typing: Any, pixels: Any, at: Any, pitch: Any, across: Any, down: Any) -> Any:
    """Blend the square of pixels at `pixels[at]`, with each as one vector, which Numba would not think of."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pixels, at, pitch, across, down = arguments
        rgba = ir.VectorType(ir.FloatType(), 4)
        lanes = [ir.IntType(32)(lane) for lane in range(4)]

        def mix(a: Any, b: Any, amount: Any) -> Any:
            amounts = rgba(None)
            for lane in lanes:
                amounts = builder.insert_element(amounts, amount, lane)
            return builder.fadd(a, builder.fmul(builder.fsub(b, a), amounts))

        def mix_pair(index: Any) -> Any:
            pair = builder.bitcast(builder.gep(pixels, [index]), rgba.as_pointer())
            return mix(builder.load(pair, align=4), builder.load(builder.gep(pair, [lanes[1]]), align=4), across)

        color = mix(mix_pair(at), mix_pair(builder.add(at, pitch)), down)
        return context.make_tuple(
            builder, signature.return_type, [builder.extract_element(color, lane) for lane in lanes]
        )

    return numba.types.UniTuple(numba.float32, 4)(pixels, numba.intp, numba.intp, across, down), generate

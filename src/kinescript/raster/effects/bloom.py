"""Bloom. The bright parts are picked out while they are halved, and added back while they are doubled."""

from kinescript.raster.effects import blur
from kinescript.raster.effects.maths import ONE, TINY, ZERO, Single, clamp, inlined, larger
from kinescript.raster.effects.planes import Planes, Row, channels, in_strips, plane_kernel, row, scratch
from kinescript.raster.effects.table import Target, effect, singles
from kinescript.scene import effects


@effect(effects.BLOOM, reach=lambda threshold, intensity, sigma: (blur.REACH + 0.5) * max(sigma, 0))
def bloom(target: Target, threshold: float, intensity: float, sigma: float) -> None:
    if threshold >= 1 or intensity <= 0:
        return
    surface, width = target.surface, target.surface.shape[2]
    sigma *= target.scale
    halved = sigma > blur.WIDEST_DIRECT
    glow = scratch("copy", 3, *(blur.halved_size(surface) if halved else surface.shape[1:]))
    level, gain = singles(max(threshold, 0), intensity)

    def pick(glow: Planes, top: int, bottom: int) -> None:
        if halved:
            _pick_halved(glow, top, bottom, surface, level, scratch("ring", 3, 4, width), blur.line_buffers(1, width))
        else:
            _pick(glow, top, bottom, surface, level)

    def add(surface: Planes, top: int, bottom: int) -> None:
        _add(surface, top, bottom, glow, halved, gain, blur.line_buffers(4, width))

    in_strips(target.threads, pick, glow)
    blur.gaussian(glow, blur.halved_sigma(sigma) if halved else sigma, target.threads)
    target.each_strip(add)


@inlined
def _pick_row(surface: Planes, y: int, threshold: Single, glow: Planes, at: int) -> None:
    red, green, blue = row(surface, 0, y), row(surface, 1, y), row(surface, 2, y)
    out_red, out_green, out_blue = row(glow, 0, at), row(glow, 1, at), row(glow, 2, at)
    for x in range(surface.shape[2]):
        r, g, b = red[x], green[x], blue[x]
        brightest = larger(larger(r, g), larger(b, TINY))
        share = larger(brightest - threshold, ZERO) / brightest
        out_red[x], out_green[x], out_blue[x] = r * share, g * share, b * share


@plane_kernel
def _pick(glow: Planes, top: int, bottom: int, surface: Planes, threshold: Single) -> None:
    for y in range(top, bottom):
        _pick_row(surface, y, threshold, glow, y)


@plane_kernel
def _pick_halved(
    glow: Planes, top: int, bottom: int, surface: Planes, threshold: Single, ring: Planes, lines: Planes
) -> None:
    _, height, width = surface.shape
    for y in range(2 * top - 3, 2 * bottom - 1):
        if 0 <= y < height:
            _pick_row(surface, y, threshold, ring, y % 4)
        else:
            for plane in range(3):
                outside = row(ring, plane, y % 4)
                for x in range(width):
                    outside[x] = ZERO
        if y % 2 == 0 and y >= 2 * top:
            for plane in range(3):
                a, b = row(ring, plane, (y - 3) % 4), row(ring, plane, (y - 2) % 4)
                c, d = row(ring, plane, (y - 1) % 4), row(ring, plane, y % 4)
                blur.halve_rows(a, b, c, d, width, row(lines, 0, 0), row(glow, plane, y // 2))


@plane_kernel
def _add(surface: Planes, top: int, bottom: int, glow: Planes, halved: bool, gain: Single, lines: Planes) -> None:
    for y in range(top, bottom):
        if halved:
            for plane in range(3):
                blur.double_row(glow, plane, y, surface.shape[2], row(lines, 0, 3), row(lines, 0, plane))
            light = row(lines, 0, 0), row(lines, 0, 1), row(lines, 0, 2)
        else:
            light = row(glow, 0, y), row(glow, 1, y), row(glow, 2, y)
        _add_row(surface, y, light, gain)


@inlined
def _add_row(surface: Planes, y: int, light: tuple[Row, Row, Row], gain: Single) -> None:
    red, green, blue, alpha = channels(surface, y)
    for x in range(surface.shape[2]):
        r = clamp(red[x] + gain * light[0][x], ZERO, ONE)
        g = clamp(green[x] + gain * light[1][x], ZERO, ONE)
        b = clamp(blue[x] + gain * light[2][x], ZERO, ONE)
        # Over transparency, the glow takes the least alpha that can carry its light.
        red[x], green[x], blue[x], alpha[x] = r, g, b, larger(larger(alpha[x], r), larger(g, b))

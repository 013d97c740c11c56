"""Effects that move pixels about."""

import math

from kinescript.raster.brushes import NOTHING
from kinescript.raster.chain import new_sheet, sheet_size
from kinescript.raster.effect_layout import TEXEL_RIM, Warp
from kinescript.raster.effects.table import SMALLEST, Target, effect, finite
from kinescript.raster.layout import TILE
from kinescript.raster.structs import address
from kinescript.scene import effects


@effect(effects.SWIRL, reach=None)
def swirl(target: Target, x: float, y: float, radius: float, angle: float) -> None:
    if radius > SMALLEST and angle:
        _warp(target, x, y, "swirl", 1 / radius, angle / math.tau)


@effect(effects.RIPPLE, reach=lambda x, y, wavelength, amplitude, phase: abs(amplitude))
def ripple(target: Target, x: float, y: float, wavelength: float, amplitude: float, phase: float) -> None:
    if wavelength > SMALLEST and amplitude:
        _warp(target, x, y, "ripple", 1 / wavelength, amplitude, phase % 1)


@effect(effects.KALEIDOSCOPE, reach=None)
def kaleidoscope(
    target: Target, x: float, y: float, segments: float, branches: float, angle: float, radius: float
) -> None:
    # Distance is folded to and fro within the first ring; one branch makes that ring wider than any picture.
    period = 2 * max(radius / branches, SMALLEST) if branches > 1 else 2e12
    segments, start = max(segments, 1), (angle / math.tau % 1, math.cos(angle), math.sin(angle))
    _warp(target, x, y, "kaleidoscope", segments, 1 / segments, period, 1 / period, *start)


@effect(effects.MIRROR_X, reach=None)
def mirror_x(target: Target, x: float) -> None:
    _warp(target, x, 0, "mirror", False)


@effect(effects.MIRROR_Y, reach=None)
def mirror_y(target: Target, y: float) -> None:
    _warp(target, 0, y, "mirror", True)


def _warp(target: Target, x: float, y: float, name: str, *numbers: float) -> None:
    chain = target.chain
    pitch = chain.tiles * TILE + 2 * TEXEL_RIM
    texels = chain.memory("texels", chain.bands * TILE + 3, pitch, 2)
    texels[0] = texels[-2:] = 0
    picture = new_sheet(chain.window, chain.memory("tints", sheet_size(chain.window, with_words=False)))
    first = address(texels[1, TEXEL_RIM:])
    warp = Warp(picture, first, pitch, target.frame(x, y), finite(*target.matrix[:4]), finite(*numbers))
    chain.give_alpha()
    chain.trim(NOTHING)
    chain.add("sampling.write_texels", warp)
    chain.sweep()
    chain.add(f"warps.{name}", warp)

"""Effects that resample the picture at displaced positions."""

import math

from kinescript.raster.abi.filters import TEXEL_RIM, Warp
from kinescript.raster.abi.geometry import TILE
from kinescript.raster.chain import new_surface, surface_size
from kinescript.raster.effects.table import SMALLEST, EffectTarget, effect, finite
from kinescript.raster.fine import TRANSPARENT
from kinescript.raster.memory import address
from kinescript.scene import effects


@effect(effects.SWIRL, reach=None)
def swirl(target: EffectTarget, x: float, y: float, radius: float, angle: float) -> None:
    if radius > SMALLEST and angle:
        _warp(target, x, y, "swirl", 1 / radius, angle / math.tau)


@effect(effects.RIPPLE, reach=lambda x, y, wavelength, amplitude, phase: abs(amplitude))
def ripple(target: EffectTarget, x: float, y: float, wavelength: float, amplitude: float, phase: float) -> None:
    if wavelength > SMALLEST and amplitude:
        _warp(target, x, y, "ripple", 1 / wavelength, amplitude, phase % 1)


@effect(effects.KALEIDOSCOPE, reach=None)
def kaleidoscope(
    target: EffectTarget, x: float, y: float, segments: float, branches: float, angle: float, radius: float
) -> None:
    segments, cos, sin = max(segments, 1), math.cos(angle), math.sin(angle)
    if branches <= 1:
        _warp(target, x, y, "kaleidoscope", segments, angle / math.tau % 1, cos, sin)
        return
    normal = math.cos(math.pi / segments / 2), math.sin(math.pi / segments / 2)
    _warp(target, x, y, "branching_kaleidoscope", segments, radius / branches * normal[0], cos, sin, *normal)


@effect(effects.MIRROR_X, reach=None)
def mirror_x(target: EffectTarget, x: float) -> None:
    _warp(target, x, 0, "mirror", False)


@effect(effects.MIRROR_Y, reach=None)
def mirror_y(target: EffectTarget, y: float) -> None:
    _warp(target, 0, y, "mirror", True)


@effect(effects.DISPLACE, reach=lambda amount, wide, tall: abs(amount) * math.sqrt(2))
def displace(target: EffectTarget, amount: float, wide: float, tall: float) -> None:
    if target.bitmap and amount and wide and tall:
        pixels = target.bitmap.pixels
        height, width, _ = pixels.shape
        warp = begin_warp(target, 0, 0, amount / 255, width, height, width / wide, height / tall)
        warp.map = address(pixels)
        target.chain.add("warps.displace", warp, pixels)


def _warp(target: EffectTarget, x: float, y: float, name: str, *numbers: float) -> None:
    warp = begin_warp(target, x, y, *numbers)
    target.chain.add(f"warps.{name}", warp)


def begin_warp(target: EffectTarget, x: float, y: float, *numbers: float) -> Warp:
    """End a sweep by saving the picture, so that the next can sample it anywhere. (x, y) is the warp's centre."""
    chain = target.chain
    pitch = chain.tiles * TILE + 2 * TEXEL_RIM
    texels = chain.memory("texels", chain.bands * TILE + 3, pitch, 2)
    texels[0] = texels[-2:] = 0
    picture = new_surface(chain.window, chain.memory("colors", surface_size(chain.window, with_words=False)))
    first = address(texels[1, TEXEL_RIM:])
    warp = Warp(picture, first, pitch, target.space(x, y), finite(*target.matrix[:4]), finite(*numbers))
    chain.add_alpha()
    chain.trim(TRANSPARENT)
    chain.add("sampling.write_texels", warp)
    chain.sweep()
    return warp

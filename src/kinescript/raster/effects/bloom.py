"""Bloom: the picture is saved, its bright parts are blurred, and the two are added."""

from kinescript.raster.abi.filters import RGB, BloomSettings
from kinescript.raster.effects import blur
from kinescript.raster.effects.table import EffectTarget, effect, singles
from kinescript.scene import effects


@effect(effects.BLOOM, reach=lambda threshold, intensity, sigma: (blur.REACH + 0.5) * max(sigma, 0))
def bloom(target: EffectTarget, threshold: float, intensity: float, sigma: float) -> None:
    if threshold >= 1 or intensity <= 0:
        return
    chain = target.chain
    picture = chain.keep()
    chain.add("colors.pick_bright", singles(max(threshold, 0)))
    blur.gaussian(chain, max(sigma, 0) * target.scale, range(RGB))
    chain.add("bloom.add_picture", BloomSettings(picture, chain.is_opaque, intensity))

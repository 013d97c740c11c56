"""Rasterises what commands cannot draw, such as filters and patterns, at the size at which it is shown.

A script knows only the bounds that it draws in, so those choose the first resolution. Once a frame is finished, its
transforms are known too, and `sharpened` corrects it. Resolutions rise in steps of √2, so a zoom needs only a few.
"""

import io
import math
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from kinescript.base.diagnostics import Fault
from kinescript.base.memo import Memo
from kinescript.base.replay import replayable
from kinescript.media.svg.artwork import Artwork, Fallback
from kinescript.scene import commands
from kinescript.scene.display_list import DisplayList
from kinescript.scene.resources import Bitmap
from kinescript.scene.visit import Shape, walk

STEPS_PER_DOUBLING = 2
MAX_PIXELS = 16_000_000
"""The fallbacks of one file have at most this many pixels together."""
MAX_SIDE = 8192
TRIAL_PIXELS, TRIAL_FUEL = 50_000, 20_000_000_000
FUEL = 100_000_000_000
"""The resolution is lowered until one file's fallbacks should take no more instructions than this."""
LEEWAY = 0.15
"""A bitmap may be enlarged by this fraction of a step, which does not show."""

Fallbacks = tuple[Fallback, ...]


@dataclass(frozen=True, eq=False)
class Rendition(Bitmap):
    """The pixels of one of a file's fallbacks, with all that is needed to make them at another level."""

    fallbacks: Fallbacks
    index: int
    level: int


_renditions: Memo[list[Rendition]] = Memo(budget=384 << 20)


def level_for(fallbacks: Fallbacks, scale: float) -> int:
    """Return the level for a number of device pixels to each of the file's."""
    area = sum(each.width * each.height for each in fallbacks)
    side = max(max(each.width, each.height) for each in fallbacks)
    most = math.floor(STEPS_PER_DOUBLING * math.log2(min(math.sqrt(MAX_PIXELS / area), MAX_SIDE / side)))
    return min(math.ceil(STEPS_PER_DOUBLING * math.log2(min(max(scale, 16 / side), 1e300)) - LEEWAY), most)


def pixels_at(fallbacks: Fallbacks, level: int) -> int:
    return sum(map(math.prod, _sizes_at(fallbacks, level)))


def _sizes_at(fallbacks: Fallbacks, level: int) -> list[tuple[int, int]]:
    scale = 2 ** (level / STEPS_PER_DOUBLING)
    return [(max(round(each.width * scale), 1), max(round(each.height * scale), 1)) for each in fallbacks]


def rasterised(artwork: Artwork, level: int) -> DisplayList:
    """Return an artwork's display list, with its fallbacks' bitmaps."""
    fallbacks, resources = artwork.fallbacks, artwork.display_list.resources.copy()
    for fallback, rendition in zip(fallbacks, _at_level(fallbacks, level), strict=True):
        resources[fallback.resource] = rendition
    return replace(artwork.display_list, resources=resources)


def sharpened(scene: DisplayList, scale: float) -> DisplayList:
    """Return a finished list in which each rendition suits the matrix that it is drawn with."""
    is_wanted = scene.commands["kind"] == commands.IMAGE
    is_wanted[is_wanted] = [type(scene.resources[n]) is Rendition for n in scene.commands["resource"][is_wanted]]
    if not is_wanted.any():
        return scene
    resources = scene.resources.copy()
    for node in walk(scene, is_wanted):
        if isinstance(node, Shape):
            old, (a, b, c, d, _, _) = node.command.resource, node.matrix
            zoom = max(math.hypot(a, b), math.hypot(c, d)) * scale
            level = level_for(old.fallbacks, zoom) if math.isfinite(zoom) else old.level
            if level > old.level:
                place = scene.commands["resource"][node.command.position]
                with suppress(Fault):  # A web page has only the levels that its export recorded.
                    resources[place] = _at_level(old.fallbacks, level)[old.index]
    return replace(scene, resources=resources)


def _at_level(fallbacks: Fallbacks, level: int) -> list[Rendition]:
    if known := _renditions.get((fallbacks, level)):
        return known
    bitmaps = _rasterise(fallbacks, level)
    made = [Rendition(bitmap.pixels, bitmap.opaque, fallbacks, index, level) for index, bitmap in enumerate(bitmaps)]
    return _renditions.put((fallbacks, level), made, sum(each.pixels.nbytes for each in made))


@replayable("an SVG's filter or pattern")
def _rasterise(fallbacks: Fallbacks, level: int) -> list[Bitmap]:
    """A small trial comes first. It refuses a hopeless file quickly, and finds a resolution for a slow one."""
    area = sum(each.width * each.height for each in fallbacks)
    trial_level = min(level_for(fallbacks, math.sqrt(TRIAL_PIXELS / area)), level)
    bitmaps, used = _run_resvg(fallbacks, trial_level, TRIAL_FUEL)
    level = min(level, trial_level + math.floor(STEPS_PER_DOUBLING * math.log2(FUEL / used) / 2))
    if level > trial_level:
        with suppress(Fault):
            bitmaps, _ = _run_resvg(fallbacks, level, FUEL + FUEL // 2)
    return bitmaps


def _run_resvg(fallbacks: Fallbacks, level: int, fuel: int) -> tuple[list[Bitmap], int]:
    """Return the bitmaps, and the fuel that they took."""
    from PIL import Image

    from kinescript.media.svg import sandbox

    bitmaps, left = [], fuel
    for fallback, (width, height) in zip(fallbacks, _sizes_at(fallbacks, level), strict=True):
        opening = f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'.encode()
        markup = fallback.markup.replace(b"<svg", opening, 1)
        png, left = sandbox.run("resvg", [], markup, left)
        if b"<image" in markup:
            # The WebAssembly build has no image decoders. The native one has no limits, but the markup has just kept
            # within ours, and usvg has left no link in it.
            from resvg_py import svg_to_bytes

            png = svg_to_bytes(markup.decode(), skip_system_fonts=True)
        bitmaps.append(Bitmap(np.array(Image.open(io.BytesIO(png)).convert("RGBA").convert("RGBa")), opaque=False))
    return bitmaps, fuel - left

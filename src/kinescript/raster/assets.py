"""Lays a display list out for the kernels, and supplies the glyphs and mips that they ask for."""

from array import array
from collections.abc import Iterable
from itertools import accumulate
from typing import Any

import numpy as np

from kinescript.paths.path import Path
from kinescript.raster import glyphs
from kinescript.raster.abi.binning import HostRequest, RequestKind
from kinescript.raster.abi.passes import RenderPass
from kinescript.raster.bitmaps import mips_of, provide_mip
from kinescript.raster.glyphs import CacheTable, Rasterise, pack_path
from kinescript.raster.memory import address
from kinescript.scene.display_list import DisplayList
from kinescript.scene.resources import GLYPH, Bitmap, GlyphRun, VideoFrame

MANY_GLYPHS = 200
"""A scene with this many glyphs is text-heavy: a glyph mask is likely to be used again within it."""


class GlyphCache:
    """One renderer's caches of glyph artwork and glyph masks."""

    def __init__(self, rasterise: Rasterise) -> None:
        self.rasterise = rasterise
        self.artwork = CacheTable()
        self.glyph_masks = CacheTable()


class SceneAssets:
    """Keeps alive everything whose address the kernels hold while one scene is drawn."""

    def __init__(self, scene: DisplayList, cache: GlyphCache) -> None:
        self.scene = scene
        self._cache = cache
        self._commands = np.ascontiguousarray(scene.commands)
        self._numbers = np.ascontiguousarray(scene.numbers)
        self._held: list[object] = []
        self._use_masks = True
        if scene.resources:
            self._pack(scene.resources)

    def _pack(self, resources: list[Any]) -> None:
        packed: dict[object, bytes] = {}
        parts = [
            resource.glyphs if isinstance(resource, GlyphRun) else self._pack_other(resource, packed)
            for resource in resources
        ]
        self._offsets = array("q", accumulate(map(len, parts), initial=0))
        self._resources = np.frombuffer(bytearray().join(parts), np.uint8)
        if self._cache.artwork.size > glyphs.BUDGET:
            self._cache.artwork = CacheTable()

    def _pack_other(self, resource: object, packed: dict[object, bytes]) -> bytes:
        """Pack a path or a bitmap as the address of its `PackedPath` or `Texture`. Markers need nothing."""
        if not isinstance(resource, Path | Bitmap | VideoFrame):
            return b""
        if resource not in packed:
            if isinstance(resource, Bitmap | VideoFrame):
                mips = mips_of(resource)
                self._held.append(mips)
                place = mips.address
            else:
                outline = np.frombuffer(pack_path(resource), np.uint8)
                self._held.append(outline)
                place = address(outline)
            packed[resource] = array("Q", [place]).tobytes()
        return packed[resource]

    def describe(self, rpass: RenderPass) -> None:
        """Point a pass at the scene's commands and resources."""
        rpass.commands, rpass.numbers = address(self._commands), address(self._numbers)
        if self.scene.resources:
            rpass.resources, rpass.offsets = address(self._resources), self._offsets.buffer_info()[0]  # type: ignore[assignment]
            rpass.glyphs = self._cache.artwork.address
            rpass.text_heavy = self._offsets[-1] >= MANY_GLYPHS * GLYPH.itemsize
            rpass.glyph_masks = self._cache.glyph_masks.address if self._use_masks else None  # type: ignore[assignment]

    def provide(self, requests: Iterable[HostRequest]) -> None:
        """Make the mips, glyphs and glyph masks that the coarse pass found missing."""
        cache = self._cache
        glyph_masks = {}
        for (kind, key), command in {(request.kind, request.key): request.command for request in requests}.items():
            if kind == RequestKind.MIP:
                provide_mip(key)
                continue
            source = self.scene.resources[self._commands["resource"][command]].source
            if kind == RequestKind.GLYPH:
                glyphs.add_glyph(cache.artwork, key, source)
            elif kind == RequestKind.GLYPH_MASK:
                glyph_masks[key] = source

        # Pixels must not depend on what is cached, so masks are given up only if they overflow an empty cache.
        if cache.glyph_masks.size + sum(map(glyphs.mask_cost, glyph_masks)) > glyphs.BUDGET:
            self._use_masks = cache.glyph_masks.size > 0
            self._held.append(cache.glyph_masks)
            cache.glyph_masks = CacheTable()
        else:
            for key, source in glyph_masks.items():
                glyphs.add_mask(cache.glyph_masks, key, source, cache.rasterise)

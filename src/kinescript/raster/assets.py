"""A display list as kernels read it, and the answers to what they ask about its resources."""

from array import array
from collections.abc import Iterable
from itertools import accumulate
from typing import Any

import numpy as np

from kinescript.raster import glyphs
from kinescript.raster.bitmaps import mips_of, provide_mip
from kinescript.raster.glyphs import Entries, Rasterise, pack_path
from kinescript.raster.layout import WANT_GLYPH, WANT_MIP, WANT_STAMP, Pass, Request
from kinescript.raster.structs import address
from kinescript.scene.display_list import DisplayList
from kinescript.scene.resources import GLYPH, Bitmap, GlyphRun, Path

MANY_GLYPHS = 200


class GlyphCache:
    """One renderer's glyph tables."""

    def __init__(self, rasterise: Rasterise) -> None:
        self.rasterise = rasterise
        self.artwork = Entries()
        self.stamps = Entries()


class Assets:
    """Keeps alive everything whose address the kernels hold while one scene is drawn."""

    def __init__(self, scene: DisplayList, cache: GlyphCache) -> None:
        self.scene = scene
        self._cache = cache
        self._rows = np.ascontiguousarray(scene.rows)
        self._numbers = np.ascontiguousarray(scene.numbers)
        self._held: list[object] = []
        self._stamping = True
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
            self._cache.artwork = Entries()

    def _pack_other(self, resource: Path | Bitmap, packed: dict[object, bytes]) -> bytes:
        """A path or a bitmap is stood for by the address of its `Outline` or `Picture`."""
        if resource not in packed:
            if isinstance(resource, Bitmap):
                mips = mips_of(resource)
                self._held.append(mips)
                place = mips.address
            else:
                outline = np.frombuffer(pack_path(resource), np.uint8)
                self._held.append(outline)
                place = address(outline)
            packed[resource] = array("Q", [place]).tobytes()
        return packed[resource]

    def describe(self, job: Pass) -> None:
        job.rows, job.numbers = address(self._rows), address(self._numbers)
        if self.scene.resources:
            job.resources, job.offsets = address(self._resources), self._offsets.buffer_info()[0]  # type: ignore[assignment]
            job.glyphs, job.wordy = self._cache.artwork.address, self._offsets[-1] >= MANY_GLYPHS * GLYPH.itemsize
            job.stamps = self._cache.stamps.address if self._stamping else None  # type: ignore[assignment]

    def provide(self, requests: Iterable[Request]) -> None:
        cache = self._cache
        stamps = {}
        for (kind, key), row in {(request.kind, request.key): request.row for request in requests}.items():
            if kind == WANT_MIP:
                provide_mip(key)
                continue
            source = self.scene.resources[self._rows["resource"][row]].source
            if kind == WANT_GLYPH:
                glyphs.add_glyph(cache.artwork, key, source)
            elif kind == WANT_STAMP:
                stamps[key] = source

        # Pixels must not depend on what is cached, so only what a pass asks of an empty table can be too much.
        if cache.stamps.size + sum(map(glyphs.stamp_cost, stamps)) > glyphs.BUDGET:
            self._stamping = cache.stamps.size > 0
            self._held.append(cache.stamps)
            cache.stamps = Entries()
        else:
            for key, source in stamps.items():
                glyphs.add_stamp(cache.stamps, key, source, cache.rasterise)

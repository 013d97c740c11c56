"""Runs the painting kernels on a plan, and owns each thread's working memory."""

from collections.abc import Callable
from ctypes import sizeof

from kinescript.raster import routines
from kinescript.raster.band_layout import Band, Cell, Column, Level, Run, band_size
from kinescript.raster.buffers import Output, Surface
from kinescript.raster.layout import PACK_SURFACE, PAINT_BANDS, TILE, WRITE_SURFACE, Pass, tiles_in
from kinescript.raster.planner import Planner
from kinescript.raster.structs import I32, LANES, Block, Floats, address, c_type, location
from kinescript.threads import in_parallel

TILES_PER_THREAD = 256
"""A thread is worth waking for this many tiles, or for as many pixels of shapes as they hold."""
SCRATCH_VECTORS = 4 * TILE

Premultiplied = tuple[float, float, float, float]
Window = tuple[int, int, int, int]
"""Left, top, right, bottom."""

NOTHING: Premultiplied = (0.0, 0.0, 0.0, 0.0)


class _Brush:
    """One thread's `Band` and its memory."""

    def __init__(self) -> None:
        self.band = Band()
        self.address = location(self.band)
        self._blocks: dict[str, Block] = {}
        self._tiles = self._depth = -1

    def prepare(self, tiles: int, depth: int) -> None:
        if tiles <= self._tiles and depth <= self._depth:
            return
        self._tiles, self._depth = tiles, depth = max(tiles, self._tiles), max(depth, self._depth)
        columns, vector = (tiles + 1) * TILE, sizeof(c_type(Floats))
        sizes = {
            "levels": (depth + 1) * sizeof(Level),
            "level_memory": (depth + 1) * band_size(tiles),
            "coverage": columns * vector,
            "runs": (columns + 1) * sizeof(Run),
            "cells": columns * sizeof(Cell),
            "lids": (tiles + LANES) * sizeof(c_type(I32)),
            "marks": columns,
            "windings": columns * LANES * LANES,
            "tile": TILE * sizeof(Column),
            "scratch": SCRATCH_VECTORS * vector,
        }
        for name, size in sizes.items():
            setattr(self.band, name, self._blocks.setdefault(name, Block(zeroed=True)).reserve(size))


class Brushes:
    def __init__(self, threads: int) -> None:
        self._threads = threads
        self._brushes: list[_Brush] = []

    def paint(
        self,
        plan: Planner,
        target: Output | Surface | None,
        backdrop: Premultiplied = NOTHING,
        store: int | None = None,
        fade: float = 1.0,
        window: Window | None = None,
    ) -> None:
        """Paint a plan over the faded bands at the address `store`, or else over nothing, and copy it to `target`.

        A surface may hold just a `window`, which starts on a tile. Only its bands are painted then.
        """
        job = plan.job
        job.window = window = window or (0, 0, job.width, job.height)  # type: ignore[assignment]
        job.store, job.fade, job.backdrop = store, fade, backdrop  # type: ignore[assignment]
        job.output = job.surface = None  # type: ignore[assignment]
        if isinstance(target, Output):
            job.output, job.plain = target.pixels, target.plain
        elif target is not None:
            routines.require(1 << WRITE_SURFACE)
            job.surface = address(target)

        first, end = window[1] // TILE, tiles_in(window[3])
        tiles = (end - first) * tiles_in(window[2] - window[0])
        work = tiles + int(sum([share.covered for share in plan.shares])) // TILE**2
        count = max(min(self._threads, end - first, work // TILES_PER_THREAD), 1)
        while len(self._brushes) < count:
            self._brushes.append(_Brush())
        brushes, depth = self._brushes, max([share.deepest for share in plan.shares])
        for brush in brushes[:count]:
            brush.prepare(job.tiles, depth)
            brush.band.job = location(job)
        paint_bands = routines.entry(PAINT_BANDS)
        _share_bands(job, first, end, count, lambda share: paint_bands(brushes[share].address, None))

    def pack(self, surface: Surface, output: Output, backdrop: Premultiplied) -> None:
        """Turn a surface of the output's size into its bytes."""
        _, height, width = surface.shape
        job = Pass(width=width, height=height, tiles=tiles_in(width), backdrop=backdrop, surface=address(surface))
        job.output, job.plain = output.pixels, output.plain
        count = min(self._threads, job.tiles * tiles_in(height) // TILES_PER_THREAD)
        pack_surface = routines.entry(PACK_SURFACE)
        _share_bands(job, 0, tiles_in(height), count, lambda _: pack_surface(location(job), None))


def _share_bands(job: Pass, first: int, end: int, threads: int, work: Callable[[int], int]) -> None:
    """Call `work` on each thread until it has no more bands to take."""
    job.next_band[0], job.end_band = first, end

    def keep_working(share: int) -> None:
        try:
            while work(share):
                pass
        except BaseException:  # Ctrl-C: the other threads stop after the band that they are in.
            job.end_band = 0
            raise

    in_parallel(threads, keep_working)

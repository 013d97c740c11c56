"""Runs the fine pass (`kernels.fine`) on a thread pool, and owns each thread's working memory."""

from ctypes import Array, sizeof
from typing import NamedTuple

from kinescript.raster import routines
from kinescript.raster.abi.bands import (
    AreaCell,
    Band,
    Column,
    CoverageSpan,
    Level,
    MaskColor,
    band_size,
    workspace_size,
)
from kinescript.raster.abi.geometry import TILE, tiles_in
from kinescript.raster.abi.passes import FilterStage, RenderPass
from kinescript.raster.abi.routines import RoutineId
from kinescript.raster.abi.structs import I32, LANES, Address, Floats, c_type
from kinescript.raster.buffers import FloatArray, FrameBuffer
from kinescript.raster.coarse import CoarseRasteriser
from kinescript.raster.memory import MemoryBlock, address, location
from kinescript.raster.pool import ThreadPool
from kinescript.raster.windows import Window, area

TILES_PER_THREAD = 256
"""Another thread is worth waking for each this many tiles of painting."""
EMPTY_TILE = 1 / 32
"""The work that a tile counts for, apart from its shapes, when its fingerprint may let it be skipped."""
SCRATCH_VECTORS = 10 * TILE

Premultiplied = tuple[float, float, float, float]

TRANSPARENT: Premultiplied = (0.0, 0.0, 0.0, 0.0)


def premultiplied(*color: float) -> Premultiplied:
    """Clamp a straight colour, and premultiply it."""
    red, green, blue, alpha = (min(max(channel, 0.0), 1.0) for channel in color)
    return red * alpha, green * alpha, blue * alpha, alpha


class StageList(NamedTuple):
    """The filter stages that each band goes through once it is painted."""

    records: Array[FilterStage]
    key: object
    """Two lists with equal keys have the same effect on the same pixels."""
    skips_shapes: bool
    """Whether the stages fill the bands themselves, so that no shape is painted."""


NO_STAGES = StageList((FilterStage * 0)(), None, False)


def is_opaque(coarse: CoarseRasteriser, backdrop: Premultiplied, retained: int | None) -> bool:
    """Return whether the backdrop can be painted first, so that the bands need no alpha."""
    return backdrop[3] == 1 and not retained and not coarse.has_blending


class _BandWorker:
    """One thread's `Band` and its memory."""

    def __init__(self, number: int) -> None:
        self.band = Band(upward=number % 2)
        self._blocks: dict[str, MemoryBlock] = {}
        self._tiles = self._depth = -1

    def prepare(self, tiles: int, depth: int) -> None:
        if tiles <= self._tiles and depth <= self._depth:
            return
        self._tiles, self._depth = tiles, depth = max(tiles, self._tiles), max(depth, self._depth)
        columns, vector = (tiles + 1) * TILE, sizeof(c_type(Floats))
        sizes = {
            "levels": (depth + 1) * sizeof(Level),
            "level_memory": (depth + 1) * band_size(tiles),
            "mask_colors": tiles * sizeof(MaskColor),
            "masks": columns * vector,
            "coverage": columns * vector,
            "spans": (columns + 1) * sizeof(CoverageSpan),
            "cells": columns * sizeof(AreaCell),
            "occluders": (tiles + LANES) * sizeof(c_type(I32)),
            "unchanged": (tiles + LANES) * sizeof(c_type(I32)),
            "steps": (tiles + 1) * sizeof(c_type(int)),
            "marks": columns + LANES,
            "windings": columns * LANES * LANES,
            "tile": TILE * sizeof(Column),
            "scratch": SCRATCH_VECTORS * vector,
            "workspace": workspace_size(tiles) * vector,
        }
        for name, size in sizes.items():
            setattr(self.band, name, self._blocks.setdefault(name, MemoryBlock(zeroed=True)).reserve(size))


class FineRasteriser:
    """Paints what a `CoarseRasteriser` has binned."""

    def __init__(self, pool: ThreadPool) -> None:
        self._pool = pool
        self._addresses = (Address * pool.size)()
        self._workers: list[_BandWorker] = []
        self._bands: list[Band] = []
        self._setting: object = None

    def paint(
        self,
        coarse: CoarseRasteriser,
        target: FrameBuffer | FloatArray | None,
        backdrop: Premultiplied = TRANSPARENT,
        retained: int | None = None,
        window: Window | None = None,
        stages: StageList = NO_STAGES,
    ) -> None:
        """Paint the bins, over the bands at the address `retained` if there is one, and write them to `target`.

        A `window`, which must start on a tile, limits the bands that are painted and the tiles that stages work on.
        """
        rpass = coarse.rpass
        _, top, _, bottom = window = window or (0, 0, rpass.width, rpass.height)
        is_compared = isinstance(target, FrameBuffer) and bool(rpass.tracked or retained) and not stages.skips_shapes
        weight = EMPTY_TILE if is_compared and not stages.key else 1
        work = (area(window) * weight + coarse.covered) / TILE**2
        count = min(self._pool.size, int(work) // TILES_PER_THREAD) or 1
        setting = rpass, rpass.width, window, backdrop, retained, coarse.has_blending, coarse.deepest, count
        if setting != self._setting:
            self._setting = None
            rpass.window, rpass.retained, rpass.backdrop = window, retained, backdrop  # type: ignore[assignment]
            rpass.opaque = is_opaque(coarse, backdrop, retained)
            self._prepare_workers(rpass, range(top // TILE, tiles_in(bottom)), coarse.deepest, count)
            self._setting = setting

        rpass.output = rpass.planar = rpass.fingerprints = None  # type: ignore[assignment]
        rpass.stages, rpass.stage_count = location(stages.records), len(stages.records)
        rpass.skips_shapes = stages.skips_shapes
        if isinstance(target, FrameBuffer):
            rpass.output, rpass.flat_colors = target.pixels, target.flat_colors
            rpass.seed = target.seed((rpass.opaque, not retained, stages.key) if is_compared else None)
            if is_compared:
                rpass.fingerprints = target.fingerprints
        elif target is not None:
            routines.require(1 << RoutineId.WRITE_PLANAR)
            rpass.planar = address(target)

        for band in self._bands:
            band.reserved = band.listed = band.painted = 0
            band.untaken = rpass.bands
        self._run_on_bands(RoutineId.PAINT_BANDS, self._addresses, len(self._bands), rpass)

    @property
    def skipped(self) -> float:
        """The fraction of the last tracked pass's items that did not have to be painted."""
        return 1 - sum(band.painted for band in self._bands) / (sum(band.listed for band in self._bands) or 1)

    def _prepare_workers(self, rpass: RenderPass, bands: range, depth: int, threads: int) -> None:
        count = min(threads, len(bands)) or 1
        while len(self._workers) < count:
            self._workers.append(_BandWorker(len(self._workers)))
            self._addresses[len(self._workers) - 1] = location(self._workers[-1].band)
        for worker in self._workers[:count]:
            worker.prepare(rpass.tiles, depth)
            worker.band.rpass = location(rpass)
        self._bands = [worker.band for worker in self._workers[:count]]
        rpass.queue.first, rpass.queue.end, rpass.queue.threads = bands.start, bands.stop, count

    def pack(self, planar: FloatArray, output: FrameBuffer) -> None:
        """Convert planar floats to the bytes of a frame buffer of the same size."""
        _, height, width = planar.shape
        rpass = RenderPass(width=width, height=height, tiles=tiles_in(width), planar=address(planar))
        rpass.output, rpass.flat_colors = output.pixels, output.flat_colors
        count = max(min(self._pool.size, rpass.tiles * tiles_in(height) // TILES_PER_THREAD), 1)
        arguments = (Address * count)(*[location(rpass)] * count)
        rpass.queue.end = tiles_in(height)
        output.seed(None)
        self._run_on_bands(RoutineId.PACK_PLANAR, arguments, count, rpass)

    def _run_on_bands(self, routine: int, arguments: Array[Address], count: int, rpass: RenderPass) -> None:
        queue = rpass.queue
        queue.next[0] = queue.stopped = 0

        def stop() -> None:  # Each thread stops after its current band.
            queue.stopped = 1

        self._pool.run(routine, arguments, count, stop)

"""Runs the painting kernels on a plan, and owns each thread's working memory."""

from ctypes import Array, c_void_p, sizeof
from typing import NamedTuple

from kinescript.raster import routines
from kinescript.raster.band_layout import Band, Cell, Column, Ink, Level, Run, band_size, workspace_size
from kinescript.raster.buffers import Output, Surface
from kinescript.raster.crew import Crew
from kinescript.raster.layout import (
    PACK_SURFACE,
    PAINT_BANDS,
    TILE,
    WRITE_SURFACE,
    Pass,
    Stage,
    tiles_in,
)
from kinescript.raster.planner import Planner
from kinescript.raster.structs import I32, LANES, Block, Floats, address, c_type, location
from kinescript.raster.windows import Window, area

TILES_PER_THREAD = 256
"""A thread is worth waking for as many pixels of shapes as this many tiles hold."""
EMPTY_TILE = 1 / 32
"""What a tile counts for towards that, apart from its shapes, if fingerprints may spare it."""
SCRATCH_VECTORS = 10 * TILE

Premultiplied = tuple[float, float, float, float]

NOTHING: Premultiplied = (0.0, 0.0, 0.0, 0.0)


class Stages(NamedTuple):
    """What each band goes through once it is painted."""

    records: Array[Stage]
    key: object
    """Equal for stages that do the same to the same pixels."""
    are_all: bool
    """Whether they make the bands themselves, so that no shape is painted."""


NO_STAGES = Stages((Stage * 0)(), None, False)


def is_opaque(plan: Planner, backdrop: Premultiplied, store: int | None) -> bool:
    """Whether the backdrop can be painted first, so that the bands hold no alpha."""
    return backdrop[3] == 1 and not store and not plan.mixes


class _Brush:
    """One thread's `Band` and its memory."""

    def __init__(self, number: int) -> None:
        self.band = Band(upward=number % 2)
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
            "inks": tiles * sizeof(Ink),
            "tints": columns * vector,
            "coverage": columns * vector,
            "runs": (columns + 1) * sizeof(Run),
            "cells": columns * sizeof(Cell),
            "lids": (tiles + LANES) * sizeof(c_type(I32)),
            "unchanged": (tiles + LANES) * sizeof(c_type(I32)),
            "steps": (tiles + 1) * sizeof(c_type(int)),
            "marks": columns + LANES,
            "windings": columns * LANES * LANES,
            "tile": TILE * sizeof(Column),
            "scratch": SCRATCH_VECTORS * vector,
            "workspace": workspace_size(tiles) * vector,
        }
        for name, size in sizes.items():
            setattr(self.band, name, self._blocks.setdefault(name, Block(zeroed=True)).reserve(size))


class Brushes:
    def __init__(self, crew: Crew) -> None:
        self._crew = crew
        self._addresses = (c_void_p * crew.size)()
        self._brushes: list[_Brush] = []
        self._bands: list[Band] = []
        self._setting: object = None

    def paint(
        self,
        plan: Planner,
        target: Output | Surface | None,
        backdrop: Premultiplied = NOTHING,
        store: int | None = None,
        fade: float = 1.0,
        window: Window | None = None,
        stages: Stages = NO_STAGES,
    ) -> None:
        """Paint a plan over the faded bands at the address `store`, or else over nothing, and copy it to `target`.

        With a `window`, which starts on a tile, only its bands are painted, and stages work only within it.
        """
        job = plan.job
        _, top, _, bottom = window = window or (0, 0, job.width, job.height)
        is_compared = isinstance(target, Output) and bool(job.tracked or store) and not stages.are_all
        share = EMPTY_TILE if is_compared and not stages.key else 1
        work = (area(window) * share + plan.covered) / TILE**2
        count = min(self._crew.size, int(work) // TILES_PER_THREAD) or 1
        setting = job, job.width, window, backdrop, store, fade, plan.mixes, plan.deepest, count
        if setting != self._setting:
            self._setting = None
            job.window, job.store, job.fade, job.backdrop = window, store, fade, backdrop  # type: ignore[assignment]
            job.opaque = is_opaque(plan, backdrop, store)
            self._equip(job, range(top // TILE, tiles_in(bottom)), plan.deepest, count)
            self._setting = setting

        job.output = job.surface = job.fingerprints = None  # type: ignore[assignment]
        job.stages, job.stage_count, job.blank = location(stages.records), len(stages.records), stages.are_all
        if isinstance(target, Output):
            job.output, job.plain = target.pixels, target.plain
            job.seed = target.seed((job.opaque, not store, stages.key) if is_compared else None)
            if is_compared:
                job.fingerprints = target.fingerprints
        elif target is not None:
            routines.require(1 << WRITE_SURFACE)
            job.surface = address(target)

        for band in self._bands:
            band.reserved = band.listed = band.painted = 0
            band.untaken = job.bands
        self._share_bands(PAINT_BANDS, self._addresses, len(self._bands), job)

    @property
    def spared(self) -> float:
        """The part of the latest tracked plan's items that did not have to be painted."""
        return 1 - sum(band.painted for band in self._bands) / (sum(band.listed for band in self._bands) or 1)

    def _equip(self, job: Pass, bands: range, depth: int, threads: int) -> None:
        count = min(threads, len(bands)) or 1
        while len(self._brushes) < count:
            self._brushes.append(_Brush(len(self._brushes)))
            self._addresses[len(self._brushes) - 1] = location(self._brushes[-1].band)
        for brush in self._brushes[:count]:
            brush.prepare(job.tiles, depth)
            brush.band.job = location(job)
        self._bands = [brush.band for brush in self._brushes[:count]]
        job.queue.first, job.queue.end, job.queue.threads = bands.start, bands.stop, count

    def pack(self, surface: Surface, output: Output) -> None:
        """Turn a surface of the output's size into its bytes."""
        _, height, width = surface.shape
        job = Pass(width=width, height=height, tiles=tiles_in(width), surface=address(surface))
        job.output, job.plain = output.pixels, output.plain
        count = max(min(self._crew.size, job.tiles * tiles_in(height) // TILES_PER_THREAD), 1)
        arguments = (c_void_p * count)(*[location(job)] * count)
        job.queue.end = tiles_in(height)
        output.seed(None)
        self._share_bands(PACK_SURFACE, arguments, count, job)

    def _share_bands(self, routine: int, arguments: Array[c_void_p], count: int, job: Pass) -> None:
        queue = job.queue
        queue.next[0] = queue.stopped = 0

        def stop() -> None:  # After the band that each thread is in.
            queue.stopped = 1

        self._crew.run(routine, arguments, count, stop)

"""Runs the planning kernels on a stretch of a display list, and owns the memory that the plan lives in."""

import itertools
from ctypes import addressof, c_int32, c_int64, c_void_p, sizeof
from typing import NamedTuple

from kinescript.diagnostics import Fault
from kinescript.raster import routines
from kinescript.raster.assets import Assets
from kinescript.raster.band_layout import band_size
from kinescript.raster.crew import Crew
from kinescript.raster.layout import (
    ARENA_FULL,
    OVER_LIMIT,
    PLAN_SHARE,
    POINTS_FULL,
    WANT_EFFECT,
    WANT_OFFSCREEN,
    Bin,
    Item,
    Offscreen,
    Opened,
    Pass,
    Point,
    Request,
    Saved,
    Share,
    tiles_in,
)
from kinescript.raster.structs import LANES, Block

ITEM_SIZE = sizeof(Item)
FIRST_ARENA = 1 << 20
ARENA_PER_ROW = 256
ARENA_PER_POINT = 192
FIRST_POINTS = 1 << 14
GROWTHS = (2.0, 1.5, 1.25)
"""Memory that is too small grows by the first of these that the budget allows."""
MEMORY_BUDGET = 2 << 30
"""For one plan, over all threads."""
WORK_PER_SHARE = 16 << 10
"""A thread is worth waking for this many bytes of plan."""

_serials = itertools.count(1)

Transform = tuple[float, float, float, float, float, float]


class Stretch(NamedTuple):
    """Rows to draw, the state that they start in, and the size of the area in which they count."""

    first_row: int
    end_row: int
    matrix: Transform
    home: Transform
    blend: int
    width: int
    height: int
    tracked: bool = False
    """Whether shapes get fingerprints."""


class TooMuchCoverage(Exception):
    pass


class _Worker:
    """One share and its memory."""

    def __init__(self, job: Pass) -> None:
        self.share = Share(job=addressof(job))
        self.address = addressof(self.share)
        self.arena, self.points = Block(FIRST_ARENA), Block(FIRST_POINTS * sizeof(Point))
        self._bins, self._saved, self._opened, self._lids, self._lasting = (Block() for _ in range(5))
        self._rows = self._bands = -1

    def prepare(self, rows: int, bands: int, tiles: int) -> None:
        self.share.lids = self._lids.reserve((bands * tiles + LANES) * sizeof(c_int32))
        if rows > self._rows or bands > self._bands:
            self._rows, self._bands = max(2 * rows, self._rows), max(bands, self._bands)
            self.share.bins = self._bins.reserve(self._bands * sizeof(Bin))
            self.share.saved = self._saved.reserve((2 * self._rows + 1) * sizeof(Saved))
            self.share.lasting = self._lasting.reserve(self._rows * sizeof(c_int32))
            self.share.opened = self._opened.reserve(self._rows * sizeof(Opened))
            self._resize(max(self.arena.size, rows * ARENA_PER_ROW), self.points.size)

    def demand(self, growth: float) -> float:
        """About how many bytes the share may use once it has grown."""
        share = self.share
        arena = share.arena_size * growth if share.failure & ARENA_FULL else share.used
        return arena + (share.point_count * growth * ARENA_PER_POINT if share.failure & POINTS_FULL else 0)

    def grow(self, growth: float) -> None:
        failure = self.share.failure
        self._resize(
            int(self.arena.size * (growth if failure & ARENA_FULL else 1)),
            int(self.points.size * (growth if failure & POINTS_FULL else 1)),
        )

    def _resize(self, arena: int, points: int) -> None:
        share = self.share
        share.arena, share.arena_size = self.arena.reserve(arena), arena
        share.points, share.point_capacity = self.points.reserve(points), points // sizeof(Point)


class Planner:
    """Holds one plan at a time, in `job`."""

    def __init__(self, crew: Crew) -> None:
        self._crew = crew
        self._addresses = (c_void_p * crew.size)()
        self.job = Pass(routines=addressof(routines.table), shares=addressof(self._addresses))
        self._workers: list[_Worker] = []
        self._scopes, self._refused = Block(), Block(zeroed=True)
        self._stretch: Stretch | None = None
        self._size = 0
        self.shares: list[Share] = []
        self.covered = 0.0
        """How many pixels the shapes cover, by their bounds."""
        self.deepest = 0
        """The most groups that are open at once."""
        self.mixes = 0
        """Whether any shape erases, or blends in a mode other than the normal one."""
        self.effects: list[int] = []
        """The rows of the stretch's own effects."""
        self.offscreens: list[Offscreen] = []

    def plan(self, assets: Assets, stretch: Stretch, allowance: float) -> float:
        """Gives how many pixels the shapes cover, which may be at most `allowance`."""
        job, rows = self.job, stretch.end_row - stretch.first_row
        expected = max(self._size, rows * ITEM_SIZE)  # A frame is usually like the last one.
        count = min(self._crew.size, rows, expected // WORK_PER_SHARE) or 1
        if stretch != self._stretch or count != len(self.shares):
            self._divide(stretch, count)
        job.allowance = allowance
        job.serial = next(_serials)
        assets.describe(job)
        if count > 1:
            routines.named("lasting.list_lasting")(addressof(job), None)
        while True:
            self._crew.run(PLAN_SHARE, self._addresses, count)
            if self._is_complete(assets):
                return self.covered
            assets.describe(job)

    def _divide(self, stretch: Stretch, count: int) -> None:
        job, (first, end, *_), self._stretch = self.job, stretch, None
        job.first_row, job.end_row, job.matrix, job.home, job.blend, job.width, job.height, job.tracked = stretch  # type: ignore[assignment]
        job.bands, job.tiles = tiles_in(stretch.height), tiles_in(stretch.width)
        job.band_size = band_size(job.tiles)
        job.scopes = self._scopes.reserve(end * sizeof(c_void_p))
        job.refused = self._refused.reserve(end * sizeof(c_int64))
        while len(self._workers) < count:
            self._workers.append(_Worker(job))
            self._addresses[len(self._workers) - 1] = self._workers[-1].address
        for index, worker in enumerate(self._workers[:count]):
            worker.prepare(end - first, job.bands, job.tiles)
            worker.share.first_row = first + (end - first) * index // count
            worker.share.end_row = first + (end - first) * (index + 1) // count
        job.share_count, self.shares = count, [worker.share for worker in self._workers[:count]]
        self._stretch = stretch

    def _is_complete(self, assets: Assets) -> bool:
        """Add up the shares, and supply whatever they lacked. If there was anything, they must plan again."""
        needs = failure = lacking = size = self.mixes = self.deepest = 0
        self.covered, self.effects, self.offscreens = 0.0, [], []
        missing: list[Request] = []
        for share in self.shares:
            needs |= share.needs
            failure |= share.failure
            lacking |= share.lacking
            size += share.used
            self.covered += share.covered
            self.mixes |= share.mixes
            self.deepest = max(self.deepest, share.deepest)
            if share.requests:
                missing += self._sort_requests(share)
        if self.covered > self.job.allowance:
            raise TooMuchCoverage
        if failure & ~OVER_LIMIT:
            self._grow()
            return False
        if missing:
            assets.provide(missing)
        routines.require(needs)
        self._size = size
        return not (missing or lacking)

    def _sort_requests(self, share: Share) -> list[Request]:
        """Note a share's effects and offscreens, and give its other requests."""
        requests, place = [], share.requests
        while place:
            requests.append(Request.from_address(place))  # type: ignore[arg-type]
            place = requests[-1].previous  # type: ignore[assignment]
        requests.reverse()
        self.effects += [request.row for request in requests if request.kind == WANT_EFFECT]
        self.offscreens += [
            Offscreen.from_address(addressof(request)) for request in requests if request.kind == WANT_OFFSCREEN
        ]
        return [request for request in requests if request.kind not in (WANT_EFFECT, WANT_OFFSCREEN)]

    def _grow(self) -> None:
        workers = self._workers[: len(self.shares)]
        for growth in GROWTHS:
            if sum(worker.demand(growth) for worker in workers) <= MEMORY_BUDGET:
                for worker in workers:
                    worker.grow(growth)
                return
        raise Fault("this frame's shapes are too intricate to draw", "use fewer points, dashes or shapes")

"""Runs the coarse pass (`kernels.coarse`) on a thread pool, and owns the memory that its bins live in.

Kernels cannot allocate, compile or load fonts. One that lacks something records that in its `BinState`; Python then
supplies it and runs the whole pass again. A steady animation needs one run a frame.
"""

import itertools
from ctypes import addressof, c_int32, c_int64, sizeof
from typing import NamedTuple

from kinescript.base.diagnostics import Fault
from kinescript.raster import routines
from kinescript.raster.abi.bands import band_size
from kinescript.raster.abi.binning import (
    ARENA_FULL,
    OVER_LIMIT,
    POINTS_FULL,
    BinState,
    HostRequest,
    OffscreenRequest,
    RequestKind,
    SavedGroup,
    SavedTransform,
)
from kinescript.raster.abi.geometry import PathPoint, tiles_in
from kinescript.raster.abi.items import Bin, DrawItem
from kinescript.raster.abi.passes import RenderPass
from kinescript.raster.abi.routines import RoutineId
from kinescript.raster.abi.structs import LANES, Address
from kinescript.raster.assets import SceneAssets
from kinescript.raster.memory import MemoryBlock
from kinescript.raster.pool import ThreadPool

ITEM_SIZE = sizeof(DrawItem)
FIRST_ARENA = 1 << 20
ARENA_PER_COMMAND = 256
ARENA_PER_POINT = 192
FIRST_POINTS = 1 << 14
GROWTHS = (2.0, 1.5, 1.25)
"""A block that is too small grows by the first of these factors that the budget allows."""
MEMORY_BUDGET = 2 << 30
"""The most bytes that one pass may take, over all threads."""
WORK_PER_THREAD = 16 << 10
"""Another thread is worth waking for each this many bytes of draw items."""

_serials = itertools.count(1)

Transform = tuple[float, float, float, float, float, float]


class CommandRange(NamedTuple):
    """A range of commands to draw, the state that they start in, and the size of their target."""

    first_command: int
    end_command: int
    matrix: Transform
    base: Transform
    blend: int
    width: int
    height: int
    tracked: bool = False
    """Whether shapes get fingerprints."""


class TooMuchCoverage(Exception):
    """The shapes' bounds add up to more pixels than the pass allows."""


class _BinWorker:
    """One thread's `BinState` and its memory."""

    def __init__(self, rpass: RenderPass) -> None:
        self.state = BinState(rpass=addressof(rpass))
        self.address = addressof(self.state)
        self.arena, self.points = MemoryBlock(FIRST_ARENA), MemoryBlock(FIRST_POINTS * sizeof(PathPoint))
        self._bins, self._saved, self._opened, self._occluders, self._inherited = (MemoryBlock() for _ in range(5))
        self._commands = self._bands = -1

    def prepare(self, commands: int, bands: int, tiles: int) -> None:
        self.state.occluders = self._occluders.reserve((bands * tiles + LANES) * sizeof(c_int32))
        if commands > self._commands or bands > self._bands:
            self._commands, self._bands = max(2 * commands, self._commands), max(bands, self._bands)
            self.state.bins = self._bins.reserve(self._bands * sizeof(Bin))
            self.state.saved = self._saved.reserve((2 * self._commands + 1) * sizeof(SavedTransform))
            self.state.inherited = self._inherited.reserve(self._commands * sizeof(c_int32))
            self.state.opened = self._opened.reserve(self._commands * sizeof(SavedGroup))
            self._resize(max(self.arena.size, commands * ARENA_PER_COMMAND), self.points.size)

    def demand(self, growth: float) -> float:
        """Estimate the bytes that this thread will use once what overflowed has grown."""
        state = self.state
        arena = state.arena_size * growth if state.failure & ARENA_FULL else state.used
        return arena + (state.point_count * growth * ARENA_PER_POINT if state.failure & POINTS_FULL else 0)

    def grow(self, growth: float) -> None:
        failure = self.state.failure
        self._resize(
            int(self.arena.size * (growth if failure & ARENA_FULL else 1)),
            int(self.points.size * (growth if failure & POINTS_FULL else 1)),
        )

    def _resize(self, arena: int, points: int) -> None:
        state = self.state
        state.arena, state.arena_size = self.arena.reserve(arena), arena
        state.points, state.point_capacity = self.points.reserve(points), points // sizeof(PathPoint)


class CoarseRasteriser:
    """Bins a range of commands, and holds the result until it is next used."""

    def __init__(self, pool: ThreadPool) -> None:
        self._pool = pool
        self._addresses = (Address * pool.size)()
        self.rpass = RenderPass(routines=addressof(routines.table), states=addressof(self._addresses))
        self._workers: list[_BinWorker] = []
        self._scopes, self._refused = MemoryBlock(), MemoryBlock(zeroed=True)
        self._range: CommandRange | None = None
        self._size = 0
        self.states: list[BinState] = []
        self.covered = 0.0
        """The total area of the shapes' bounds, in pixels."""
        self.deepest = 0
        """The most groups that are open at once."""
        self.has_blending = 0
        """Whether any shape erases, or blends in a mode other than the normal one."""
        self.effects: list[int] = []
        """The indices of this pass's own EFFECT commands."""
        self.offscreens: list[OffscreenRequest] = []

    def bin(self, assets: SceneAssets, command_range: CommandRange, allowance: float) -> float:
        """Run the coarse pass. Returns the area of the shapes' bounds, which may be at most `allowance`."""
        rpass, commands = self.rpass, command_range.end_command - command_range.first_command
        expected = max(self._size, commands * ITEM_SIZE)  # A frame is usually like the last one.
        count = min(self._pool.size, commands, expected // WORK_PER_THREAD) or 1
        if command_range != self._range or count != len(self.states):
            self._divide(command_range, count)
        rpass.allowance = allowance
        rpass.serial = next(_serials)
        assets.describe(rpass)
        if count > 1:
            routines.named("coarse.inherited.list_inherited")(addressof(rpass), None)
        while True:
            self._pool.run(RoutineId.BIN_COMMANDS, self._addresses, count)
            if self._is_complete(assets):
                return self.covered
            assets.describe(rpass)

    def _divide(self, command_range: CommandRange, count: int) -> None:
        """Share the commands evenly among `count` threads."""
        rpass, (first, end, *_), self._range = self.rpass, command_range, None
        (
            rpass.first_command,
            rpass.end_command,
            rpass.matrix,
            rpass.base,
            rpass.blend,
            rpass.width,
            rpass.height,
            rpass.tracked,
        ) = command_range  # type: ignore[assignment]
        rpass.bands, rpass.tiles = tiles_in(command_range.height), tiles_in(command_range.width)
        rpass.band_size = band_size(rpass.tiles)
        rpass.scopes = self._scopes.reserve(end * sizeof(Address))
        rpass.refused = self._refused.reserve(end * sizeof(c_int64))
        while len(self._workers) < count:
            self._workers.append(_BinWorker(rpass))
            self._addresses[len(self._workers) - 1] = self._workers[-1].address
        for index, worker in enumerate(self._workers[:count]):
            worker.prepare(end - first, rpass.bands, rpass.tiles)
            worker.state.first_command = first + (end - first) * index // count
            worker.state.end_command = first + (end - first) * (index + 1) // count
        rpass.state_count, self.states = count, [worker.state for worker in self._workers[:count]]
        self._range = command_range

    def _is_complete(self, assets: SceneAssets) -> bool:
        """Total the threads' results and supply whatever they lacked. Returns False if the pass must run again."""
        needs = failure = must_retry = size = self.has_blending = self.deepest = 0
        self.covered, self.effects, self.offscreens = 0.0, [], []
        missing: list[HostRequest] = []
        for state in self.states:
            needs |= state.needs
            failure |= state.failure
            must_retry |= state.must_retry
            size += state.used
            self.covered += state.covered
            self.has_blending |= state.has_blending
            self.deepest = max(self.deepest, state.deepest)
            if state.requests:
                missing += self._sort_requests(state)
        if not self.covered <= self.rpass.allowance:  # The area is NaN if an outline has overflowed.
            raise TooMuchCoverage
        if failure & ~OVER_LIMIT:
            self._grow()
            return False
        if missing:
            assets.provide(missing)
        routines.require(needs)
        self._size = size
        return not (missing or must_retry)

    def _sort_requests(self, state: BinState) -> list[HostRequest]:
        """Record a thread's effects and offscreen passes, and return its other requests."""
        requests, place = [], state.requests
        while place:
            requests.append(HostRequest.from_address(place))  # type: ignore[arg-type]
            place = requests[-1].previous  # type: ignore[assignment]
        requests.reverse()
        self.effects += [request.command for request in requests if request.kind == RequestKind.EFFECT]
        self.offscreens += [
            OffscreenRequest.from_address(addressof(request))
            for request in requests
            if request.kind == RequestKind.OFFSCREEN
        ]
        return [request for request in requests if request.kind not in (RequestKind.EFFECT, RequestKind.OFFSCREEN)]

    def _grow(self) -> None:
        workers = self._workers[: len(self.states)]
        for growth in GROWTHS:
            if sum(worker.demand(growth) for worker in workers) <= MEMORY_BUDGET:
                for worker in workers:
                    worker.grow(growth)
                return
        raise Fault("this frame's shapes are too intricate to draw", "use fewer points, dashes or shapes")

"""Occlusion culling: skips tiles that a later opaque shape, an *occluder*, will hide. It never changes a pixel."""

from kinescript.raster.abi.bands import Band
from kinescript.raster.abi.binning import BinState
from kinescript.raster.abi.geometry import TILE, TILE_SHIFT
from kinescript.raster.abi.items import NO_SCOPE, BlendMode, DrawItem
from kinescript.raster.abi.structs import LANES
from kinescript.raster.kernels.core.bins import order_of
from kinescript.raster.kernels.core.matrix import ALMOST_ONE
from kinescript.raster.kernels.dsl.compiler import inlined, native
from kinescript.raster.kernels.dsl.lanes import clamp, maximum, splat, where
from kinescript.raster.kernels.dsl.pointers import as_ints, view
from kinescript.scene.commands import ALPHA, OPACITY

AFTER_ALL = (1 << 31) - 1
"""An order later than any item's. A tile with this as its occluder is not painted."""


@native
def record_occluder(state: BinState, item: DrawItem, left: float, top: float, right: float, bottom: float) -> None:
    """Record the item just submitted as an occluder, if it is opaque. It must wholly cover these bounds."""
    values, rpass = state.command.values, state.rpass
    opaque = values[OPACITY] >= 1.0 and (state.opaque != 0 if state.shader else values[ALPHA] >= 1.0)
    hides = opaque and state.blend == BlendMode.NORMAL and state.scope == NO_SCOPE
    if not (hides and right - left >= TILE <= bottom - top):
        return
    if not state.has_occluders:
        if not order_of(state, item):  # It could hide only earlier threads' items, which seldom pays.
            return
        state.has_occluders = 1
        for tile in range(0, rpass.bands * rpass.tiles, LANES):
            as_ints(state.occluders + tile)[0] = splat(0)
    first, end = int(clamp(left / TILE + ALMOST_ONE, 0, rpass.tiles)), int(clamp(right / TILE, 0, rpass.tiles))
    for band in range(int(clamp(top / TILE + ALMOST_ONE, 0, rpass.bands)), int(clamp(bottom / TILE, 0, rpass.bands))):
        for tile in range(band * rpass.tiles + first, band * rpass.tiles + end):
            state.occluders[tile] = order_of(state, item)


@native
def find_occluders(band: Band, number: int) -> None:
    """Gather the occluders over the items that thread `number` binned: its own, later threads', and unchanged tiles."""
    rpass = band.rpass
    band.has_occluders = bool(rpass.fingerprints)
    for tile in range(0, rpass.tiles if rpass.fingerprints else 0, LANES):
        as_ints(band.occluders + tile)[0] = as_ints(band.unchanged + tile)[0]
    for later in range(number, rpass.state_count):
        state = view(BinState, rpass.states[later])
        for tile in range(0, rpass.tiles if state.has_occluders else 0, LANES):
            occluders = as_ints(state.occluders + (band.index * rpass.tiles + tile))[0]
            occluders = where(occluders > 0, AFTER_ALL, occluders) if later > number else occluders
            found = as_ints(band.occluders + tile)
            found[0] = maximum(found[0], occluders) if band.has_occluders else occluders
        band.has_occluders |= state.has_occluders


@inlined
def is_occluded(band: Band, tile: int) -> bool:
    return band.has_occluders != 0 and band.occluders[tile] > band.order


@inlined
def all_occluded(band: Band, left: int, right: int) -> bool:
    tile, end = left >> TILE_SHIFT, (right + TILE - 1) >> TILE_SHIFT
    while tile < end and is_occluded(band, tile):
        tile += 1
    return tile == end

"""Prepares a CLIP_PATH. Its coverage is that of a fill, which the fine pass then uses as it does a box clip's."""

from kinescript.raster.abi.binning import BinState
from kinescript.raster.abi.items import DrawItem
from kinescript.raster.abi.passes import DrawCommand
from kinescript.raster.abi.resources import PackedPath
from kinescript.raster.kernels.core.bins import charge, resource_of
from kinescript.raster.kernels.core.matrix import LARGEST, determinant
from kinescript.raster.kernels.dsl.compiler import native
from kinescript.raster.kernels.dsl.pointers import null, view
from kinescript.raster.kernels.paths.fills import new_fill
from kinescript.raster.kernels.paths.flatten import POINT_COST, add_path, measure_ctm


@native
def bin_clip_path(state: BinState, command: DrawCommand) -> None:
    """Narrow the clip to a path's bounds. A thread that inherits the command flattens it too, to get the same ones."""
    state.command, state.ctm, state.point_count = command, state.matrix, 0
    item = null(DrawItem)
    if 0.0 < abs(determinant(state.ctm)) < LARGEST:
        measure_ctm(state)
        add_path(state, view(PackedPath, resource_of(state, command)), 0.0, 0.0)
        charge(state, state.point_count * POINT_COST)
        if state.point_count > 1 and not state.failure:
            item = new_fill(state, command)
    if not item:
        state.clip.right = state.clip.left
        return
    state.clip = item.bounds
    if state.index >= state.first_command:
        state.rpass.scopes[state.index].clip = item
